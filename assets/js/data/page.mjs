// The data page: takes a file or pasted text, or shows the table that the address names.
import { appPath, button, element, navigate, setShown, setText } from "../dom.mjs";
import { ownList, savedTable, tableAddress } from "./saved.mjs";
import { describe } from "./server.mjs";
import { Upload } from "./upload.mjs";

let page = null;
const showing = () => page?.root.isConnected && location.pathname.replace(/\/$/, "") === appPath("/data");

class DataPage {
  constructor(root) {
    this.root = root;
    this.spec = JSON.parse(root.dataset.tables);
    this.status = element("p", { class: "progress-note", role: "status", tabindex: -1 });
    this.fault = element("p", { class: "refusal", role: "alert" });
    this.work = element("div");
    this.own = element("section");
    root.replaceChildren(this.sources(), this.status, this.fault, this.work, this.own);
  }

  sources() {
    const picker = element("input", { type: "file", id: "file", class: "visually-hidden" });
    picker.addEventListener("change", () => {
      if (picker.files.length) this.take(picker.files[0]);
      picker.value = ""; // so that the same file can be chosen again once it is mended
    });
    const text = element("textarea", { id: "pasted", class: "form-control", rows: 5, wrap: "off", spellcheck: false, placeholder: "length,width,species\n5.1,3.5,setosa\n7.0,3.2,versicolor" });
    const read = button("Read the pasted table", () => this.takeText(text.value), { id: "read-pasted" });
    return element(
      "div",
      { class: "sources" },
      element("label", { class: "drop box" }, picker, element("strong", {}, "Choose a file, or drop it here"), element("span", { class: "muted" }, this.spec.limits)),
      element("div", { class: "paste box" }, element("label", { for: "pasted" }, "Or paste cells from a spreadsheet"), text, read),
    );
  }

  say(text, state = "ready") {
    this.root.dataset.state = state;
    setText(this.status, state === "error" ? "" : text);
    setText(this.fault, state === "error" ? text : "");
    if (state === "error") this.fault.scrollIntoView({ block: "nearest" });
  }

  // What is on show, so that an answer about anything else is dropped
  show(subject, ...content) {
    this.subject?.request?.abort();
    this.subject = subject;
    this.work.replaceChildren(...content);
    this.own.replaceChildren(...ownList((table) => this.deleted(table)));
    setShown(this.own, this.own.children.length);
  }

  takeText(text) {
    if (text.trim()) this.take(new File([`\ufeff${text}`], "Pasted table"));
    else this.say("Paste a table into the box first.", "error");
  }

  take(file) {
    if (location.search) history.pushState({}, "", appPath("/data"));
    if (file.size > this.spec.mostBytes) return this.show(null), this.say(this.spec.tooLarge, "error");
    const upload = new Upload(file, this.spec, this);
    this.show(upload, upload.host);
    upload.read().then(() => this.subject === upload && upload.report && this.status.scrollIntoView({ block: "nearest" }));
  }

  open(key) {
    navigate(tableAddress(key));
    this.status.focus({ preventScroll: true });
  }

  async followAddress() {
    const key = new URLSearchParams(location.search).get("table")?.trim();
    if (key && key === this.subject) return;
    this.show(key);
    if (!key) return this.say("");
    this.say("Opening the table…", "busy");
    const report = await describe(key);
    if (this.subject !== key) return;
    if (report.error) return (this.subject = null), this.say(report.error, "error");
    this.work.replaceChildren(savedTable(report, (table) => this.deleted(table)));
    this.say(`${report.title} is ready for the labs.`);
  }

  deleted({ key, title }) {
    if (key === this.subject) {
      history.replaceState({}, "", appPath("/data"));
      this.show(null);
    } else this.own.replaceChildren(...ownList((table) => this.deleted(table)));
    this.say(`Deleted ${title}.`);
    this.status.focus();
  }
}

export function start(root) {
  page = new DataPage(root);
  page.followAddress();
}

for (const type of ["popstate", "_dashprivate_pushstate"]) addEventListener(type, () => showing() && page.followAddress());

// A file may be dropped, and a table pasted, anywhere on the page.
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    if (!showing() || !event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    page.root.classList.toggle("dropping", type === "dragover");
    if (type === "drop" && event.dataTransfer.files.length) page.take(event.dataTransfer.files[0]);
  });
}
addEventListener("paste", (event) => {
  if (!showing() || event.target.closest?.("input, textarea")) return;
  const text = event.clipboardData.getData("text/plain"); // a spreadsheet also offers a picture of its cells
  if (text.trim().includes("\n")) page.takeText(text);
  else if (event.clipboardData.files.length) page.take(event.clipboardData.files[0]);
});
