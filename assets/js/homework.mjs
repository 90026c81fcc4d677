// Homework: the student's own seed, their answers, and the one report that they hand in. None of it reaches the server.
import { optionButtons } from "./activities.mjs";
import { button, download, element, prose, setText } from "./dom.mjs";
import { keep, recall } from "./storage.mjs";
import { figuresOf } from "./take-home.mjs";

let typedName = null; // for a browser that refuses storage
let attaching = null; // a report waits for it, on whichever step it is asked for
const sheets = new Map();

export const student = () => typedName ?? recall("student", "");

// FNV-1a of the name and the sheet, so that a student gets the same seed on any device
export function seedOf(lesson) {
  const text = `${student().normalize().toLowerCase().split(/\s+/).join(" ")}/${lesson.name}`;
  return [...text].reduce((hash, letter) => Math.imul(hash ^ letter.codePointAt(0), 16777619) >>> 0, 2166136261) % 10_000;
}

function sheetOf(lesson) {
  // By seed, so that on a shared computer nobody hands in pictures of the last student's data
  const key = `homework:${lesson.name}:${seedOf(lesson)}`;
  if (!sheets.has(key)) sheets.set(key, recall(key, {}));
  const answers = sheets.get(key);
  // Answers are filed by title, so that they survive the instructor's adding a step.
  const entry = (step) => (answers[`${step.title}#${lesson.steps.filter(({ title }) => title === step.title).indexOf(step)}`] ??= {});
  return { entry, save: () => keep(key, answers) };
}

// Everything is read before the first wait, since the click that ends an answer may be the one on Next.
async function capture(lab) {
  const { readouts, sentence, panels } = lab.shown.view;
  const tables = panels.filter(({ kind }) => kind === "table").map(({ title, table }) => ({ title, rows: [table.header, ...table.rows] }));
  const words = { link: lab.link(), readouts: readouts.map(([, label, text]) => `${label}: ${text}`), sentence, tables };
  return { ...words, images: await Promise.all(figuresOf(lab).map(([, { content }]) => content.image("jpeg", 1.25))) };
}

function tableOf({ title, rows }) {
  const cells = rows.map((row, index) => element("tr", {}, ...row.map((text) => element(index ? "td" : "th", {}, text))));
  return element("table", {}, element("caption", {}, title), ...cells);
}

const REPORT_STYLE = `body{font:16px/1.5 system-ui,sans-serif;max-width:52rem;margin:2rem auto;padding:0 1rem}
h2{border-top:1px solid #ccc;padding-top:1rem}img{max-width:100%;max-height:26rem}a{overflow-wrap:anywhere}
table{margin:1rem 0;border-collapse:collapse}caption{font-weight:600}td,th{padding:.1rem .6rem;border:1px solid #ccc}
blockquote{margin:1rem 0;padding:.6rem 1rem;background:#f1f2f8;white-space:pre-wrap}`;

function report(lesson) {
  const page = document.implementation.createHTMLDocument(`${lesson.title}: ${student()}`);
  page.head.prepend(element("meta", { charset: "utf-8" }), element("style", {}, REPORT_STYLE));
  page.body.append(element("h1", {}, lesson.title), element("p", {}, `${student()} · seed ${seedOf(lesson)} · ${new Date().toLocaleString()}`));
  for (const [index, step] of lesson.steps.entries()) {
    const { text, option, picture } = sheetOf(lesson).entry(step);
    const answer = [option ? prose(option) : "", text || (option ? "" : "No answer.")];
    page.body.append(element("h2", {}, /^\d/.test(step.title) ? step.title : `${index + 1}. ${step.title}`), prose(step.notes), element("blockquote", {}, ...answer));
    if (!picture) continue;
    page.body.append(element("p", {}, element("a", { href: picture.link }, picture.link)), element("p", {}, picture.readouts.join(" · ")));
    page.body.append(...picture.images.map((src) => element("img", { src, alt: picture.sentence })), ...(picture.tables ?? []).map(tableOf));
  }
  const file = new Blob([`<!DOCTYPE html>\n${page.documentElement.outerHTML}`], { type: "text/html" });
  download(URL.createObjectURL(file), `${lesson.name}-report.html`);
}

function askName(bar) {
  const name = element("input", { class: "form-control form-control-sm", placeholder: "Your name or student number", "aria-label": "Your name or student number", required: "", pattern: ".*\\S.*" });
  const form = element("form", { class: "copyable" }, name, element("button", { class: "btn btn-sm tool" }, "Get my data"));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    keep("student", (typedName = name.value.trim()));
    bar.go(bar.index);
  });
  return form;
}

export function homeworkParts(bar) {
  if (!student()) return [askName(bar)];
  const { lab, lesson, index } = bar;
  const step = lesson.steps[index];
  const sheet = sheetOf(lesson);
  const entry = sheet.entry(step);
  const note = element("span", { role: "status" });
  const save = (changes) => {
    Object.assign(entry, changes);
    const kept = !changes || sheet.save();
    setText(note, kept ? (entry.picture ? "✓ Picture attached" : "") : "This browser cannot store your work: download the report before you leave.");
  };
  save();
  const attach = async () => (lab.shown?.view && lab.root.dataset.state === "ready" ? save({ picture: await capture(lab) }) : setText(note, "Wait for the picture to finish."));
  const box = element("textarea", { class: "form-control form-control-sm", rows: 2, placeholder: "Your answer", "aria-label": "Your answer" }, entry.text ?? "");
  box.addEventListener("input", () => save({ text: box.value }));
  // An answer without its picture is of little use, so the first one is attached unasked.
  box.addEventListener("change", () => entry.picture || (attaching = attach()));
  const options = optionButtons(step.options.map((html) => prose(html, "span")), undefined, (picked) => (save({ option: step.options[picked] }), entry.picture || (attaching = attach())));
  step.options.forEach((option, at) => options.children[at].setAttribute("aria-pressed", option === entry.option));
  const rename = button(`${student()}: seed ${seedOf(lesson)}`, () => ((typedName = ""), bar.go(index)), { title: "Change the name" });
  const actions = [
    button("Attach picture", () => (attaching = attach()), { "data-homework": "attach" }),
    button("Download the report", async () => (await attaching, report(lesson)), { "data-homework": "report" }),
  ];
  return [options, box, element("div", { class: "options" }, ...actions, rename, note)];
}
