// A file that is not saved yet: the server's reading of it, and the student's corrections and choices.
import { button, element, setText } from "../dom.mjs";
import { checkbox, field, input, redraw, select } from "./fields.mjs";
import { card, columnTable, counted, firstRows, targetCard, totals } from "./report.mjs";
import { preview, save } from "./server.mjs";

const TYPES = ["number", "category", "date", "text"].map((type) => [type, type]);
const TASKS = [["classes", "Classes"], ["number", "A number"]];
const LAYOUT = ["sheet", "separator", "header", "encoding"]; // after a change in these, the columns are other ones
const usable = ({ type }) => type === "number" || type === "category";

export class Upload {
  constructor(file, spec, page) {
    Object.assign(this, { file, spec, page, options: {}, report: null, sheets: [], title: file.name.replace(/\.\w+$/, "").slice(0, 200) });
    this.forgetColumns();
    this.roles = element("div");
    this.corrections = element("div");
    this.fold = element("details", {}, element("summary", {}, "How the file is read"), this.corrections);
    this.refusal = element("p", { class: "refusal", role: "alert" });
    this.saver = button("Save and choose a lab", () => this.save(), { class: "btn primary", id: "save", disabled: "" });
    const name = field("Name", input(this.title, (title) => (this.title = title), { id: "title", maxlength: 200 }));
    const privacy = element("p", { class: "muted" }, "Only the chosen columns are stored, and only people with the link can open them.");
    [this.summary, this.results] = [element("div", { class: "results" }), element("div", { class: "results" })];
    this.host = element("div", { class: "workbench" }, this.summary, card("Set up", name, this.roles, this.fold, this.refusal, this.saver, privacy), this.results);
    this.drawCorrections();
  }

  forgetColumns() {
    this.types = new Map();
    this.ticks = new Map(); // column → whether it is a feature, where the student has said
    this.codes = new Map(); // missing-value code → {columns, cells}, once accepted
    this.chosen = {}; // target, task and time, likewise
  }

  column(name) {
    return this.report.columns.find((column) => column.name === name);
  }

  get target() {
    return [this.column(this.chosen.target), this.column(this.report.target), this.report.columns.findLast(usable)].find((each) => each && usable(each));
  }

  get task() {
    return this.target?.type === "category" ? "classes" : (this.chosen.task ?? this.target?.task);
  }

  // A column's name; true for the order of the rows; false for none
  get time() {
    const { time } = this.chosen;
    const stands = typeof time === "boolean" || ["date", "number"].includes(this.column(time)?.type);
    return stands ? time : (this.report.time ?? false);
  }

  get features() {
    const { target } = this;
    return this.report.columns.filter((column) => column !== target && usable(column) && (this.ticks.get(column.name) ?? !column.unused));
  }

  get readingOptions() {
    const missing = new Map();
    for (const [code, { columns }] of this.codes) for (const name of columns) missing.set(name, [...(missing.get(name) ?? []), code]);
    return { ...this.options, types: Object.fromEntries(this.types), missing_in: Object.fromEntries(missing) };
  }

  async read() {
    this.request?.abort();
    const request = (this.request = new AbortController());
    this.saver.disabled = true;
    this.page.say(`Reading ${this.file.name}…`, "busy");
    const answer = await preview(this.file, this.readingOptions, request.signal);
    if (request.signal.aborted) return;
    // With a type refused, the columns stay up, so that it can be changed back.
    if (!answer.error || answer.option !== "types") this.report = answer.error ? null : answer;
    this.sheets = answer.form?.sheets ?? (answer.sheets?.length ? answer.sheets : this.sheets);
    if (this.sheets.length > 1) this.fold.open = true;
    this.saver.disabled = Boolean(answer.error);
    this.drawCorrections();
    this.draw();
    if (!answer.error) return this.page.say(`Read ${this.file.name}: ${counted(answer.rows, "row")} and ${counted(answer.columns.length, "column")}.`);
    this.page.say(answer.error, "error");
    this.host.hidden = !answer.option && !this.report && answer.status === 400 && !Object.keys(this.options).length;
    const remedy = document.getElementById(answer.option);
    if (!this.corrections.contains(remedy)) return;
    this.fold.open = true;
    this.corrections.prepend(remedy.parentElement); // next to the question
    remedy.setAttribute("aria-invalid", true);
    remedy.focus({ preventScroll: true });
  }

  async save() {
    const { time } = this;
    const roles = { target: this.target?.name, features: this.features.map(({ name }) => name), task: this.task, ordered: time !== false };
    this.saver.disabled = true;
    this.page.say(`Saving ${this.file.name}…`, "busy");
    const answer = await save(this.file, { ...this.readingOptions, ...roles, title: this.title, time: typeof time === "string" ? time : null });
    if (!this.host.isConnected) return;
    if (!answer.error) return this.page.open(answer.key);
    this.page.say("Not saved.");
    setText(this.refusal, answer.error);
    this.saver.disabled = false;
    this.saver.focus();
  }

  correct(name, value) {
    this.options[name] = value;
    if (LAYOUT.includes(name)) this.forgetColumns();
    this.read();
  }

  choose(choices) {
    Object.assign(this.chosen, choices);
    this.draw();
  }

  drawCorrections() {
    const form = this.report?.form;
    const choice = (label, id, options, found) =>
      field(label, select([[undefined, found ? `Automatic (${found})` : "Automatic"], ...options], this.options[id], (value) => this.correct(id, value), { id }));
    const header = input(this.options.header ?? "", (line) => this.correct("header", line || undefined), {
      id: "header",
      inputmode: "numeric",
      placeholder: form ? `Automatic (${form.header || "none"})` : "Automatic",
    });
    const missing = input(this.options.missing?.join("; ") ?? "", (codes) => this.correct("missing", codes.split(/;|,\s|,(?!\d)/).filter((code) => code.trim())), {
      id: "missing",
      placeholder: "such as -9; unknown",
    });
    const pairs = (names) => names.map((name) => [name, name]);
    redraw(
      this.corrections,
      ...(this.sheets.length
        ? [choice("Sheet", "sheet", pairs(this.sheets), form?.sheet)]
        : [choice("Separator", "separator", pairs(this.spec.separators), form?.separator), choice("Encoding", "encoding", this.spec.encodings, form?.encoding)]),
      field("Header line (0 for none)", header),
      choice("Decimal mark", "decimal", [["point", "Point: 1,234.5"], ["comma", "Comma: 1.234,5"]]),
      choice("Order of dates", "dates", [["day-first", "Day first: 31/12/2024"], ["month-first", "Month first: 12/31/2024"], ["year-first", "Year first: 24/12/31"]]),
      choice("A date such as Jan-05", "months", [[true, "January 2005"], [false, "5 January, with no year"]]),
      field("Codes for missing cells", missing),
      checkbox(Boolean(this.options.match_case), (on) => this.correct("match_case", on), { id: "match_case" }, "Keep “yes” and “Yes” apart"),
      checkbox(Boolean(this.options.keep_na), (on) => this.correct("keep_na", on), { id: "keep_na" }, "“NA” and “?” are labels, not gaps"),
    );
  }

  draw() {
    setText(this.refusal, "");
    const { report } = this;
    if (!report) return [this.summary, this.roles, this.results].forEach((host) => host.replaceChildren());
    const { target, features } = this;
    const named = (columns, label) => columns.map(({ name }) => [name, label + name]);
    const clocks = ["date", "number"].flatMap((type) => report.columns.filter((column) => column.type === type && column !== target));
    const times = [[false, "None: rows are independent"], [true, "The order of the rows"], ...named(clocks, "By ")];
    redraw(
      this.roles,
      field("Predict", select(named(report.columns.filter(usable), ""), target?.name, (name) => this.choose({ target: name, task: undefined }), { id: "target" })),
      field("As", select(target?.type === "category" ? TASKS.slice(0, 1) : TASKS, this.task, (task) => this.choose({ task }), { id: "task" })),
      field("Time order", select(times, this.time, (time) => this.choose({ time }), { id: "time" })),
      this.time === false ? "" : element("p", { class: "muted" }, `Labs will hold out the latest rows${features.length ? "" : ", and predict each value from the one before"}.`),
    );
    const tickAll = (on) => () => (report.columns.forEach(({ name }) => this.ticks.set(name, on)), this.draw());
    const tools = element("div", { class: "options" }, element("span", { class: "muted" }, "Ticked columns are the features."), button("All", tickAll(true), { id: "all" }), button("None", tickAll(false), { id: "none" }));
    const [ticked, places] = [new Set(features), new Map(report.columns.map((column, place) => [column, place]))];
    const notices = report.notices.map((notice) => element("p", {}, notice));
    redraw(this.summary, totals(report, features.length), element("div", { class: "notices" }, ...this.offers(), ...notices));
    redraw(
      this.results,
      target ? targetCard(target, this.task) : "",
      card("Columns", tools, columnTable(report.columns, (column) => this.nameCell(column, places.get(column), column === target, ticked.has(column)), (column) => this.typeCell(column, places.get(column)))),
      firstRows(report),
    );
  }

  nameCell(column, place, isTarget, ticked) {
    const reason = column.unused === column.type ? "" : column.unused;
    const tag = isTarget ? element("small", { class: "tag target" }, "target") : reason && element("small", { class: "tag" }, reason);
    const attributes = { id: `feature-${place}`, ...(isTarget || !usable(column) ? { disabled: "" } : {}) };
    return checkbox(ticked, (on) => (this.ticks.set(column.name, on), this.draw()), attributes, column.name, " ", tag);
  }

  typeCell({ name, type }, place) {
    return select(TYPES, this.types.get(name) ?? type, (asked) => (this.types.set(name, asked), this.read()), { id: `type-${place}`, "aria-label": `Type of ${name}` });
  }

  offers() {
    const suspected = new Map(this.codes);
    for (const column of this.report.columns) {
      for (const [code, count] of Object.entries(column.suspected_codes)) {
        const { columns, cells } = suspected.get(code) ?? { columns: [], cells: 0 };
        if (!this.codes.has(code)) suspected.set(code, { columns: [...columns, column.name], cells: cells + count });
      }
    }
    return [...suspected].sort().map(([code, found]) => {
      const accept = (on) => (on ? this.codes.set(code, found) : this.codes.delete(code), this.read());
      const where = found.columns.length > 3 ? counted(found.columns.length, "column") : found.columns.join(", ");
      const why = ` It stands apart from the other values, in ${counted(found.cells, "cell")} of ${where}.`;
      return element("p", {}, checkbox(this.codes.has(code), accept, { id: `code${code}` }, element("strong", {}, `Treat ${code.replace("-", "−")} as missing?`), why));
    });
  }
}
