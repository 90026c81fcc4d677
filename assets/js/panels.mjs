// The panels of a view: makes and removes them, and keeps slow side figures from holding up the main picture.
import { element, fillSlots, setAttribute, setHtml, setText } from "./dom.mjs";
import { Figure } from "./figure.mjs";
import { color } from "./theme.mjs";

const SLOW_PANEL_MS = 300;
const QUICK_PANEL_MS = 150;

class Table {
  constructor(host) {
    this.table = host.appendChild(element("table"));
    host.tabIndex = 0;
  }

  update(spec) {
    if (spec.table === this.spec?.table) return;
    this.spec = spec;
    this.restyle();
  }

  restyle() {
    const { header, rows, fills, strong } = this.spec.table;
    const shape = [header, ...rows].map((row) => row.length).join();
    if (shape !== this.shape) {
      const cell = (row, column) => (row && column ? element("td") : element("th", { scope: row ? "row" : "col" }));
      this.table.replaceChildren(...[header, ...rows].map((cells, row) => element("tr", {}, ...cells.map((_, column) => cell(row, column)))));
      this.shape = shape;
    }
    [header, ...rows].forEach((cells, row) => {
      this.table.rows[row].classList.toggle("strong", strong.includes(row - 1));
      cells.forEach((text, column) => {
        const cell = this.table.rows[row].cells[column];
        setText(cell, text);
        cell.style.background = color(fills[row - 1]?.[column] ?? "");
      });
    });
  }
}

class Note {
  constructor(host) {
    this.host = host;
    host.tabIndex = 0;
  }

  update({ html, slots }) {
    setHtml(this.host, html);
    fillSlots(this.host, slots);
  }
}

const KINDS = { figure: Figure, table: Table, note: Note };

export class Panels {
  all = new Map(); // name → {section, title, kind, place, content}
  drawing = false; // the main picture is still being drawn
  #next = null;
  #held = new Map(); // panel → the spec that waits for its turn
  #timer = null;

  constructor(lab, onMainDrawn) {
    Object.assign(this, { lab, onMainDrawn });
  }

  // Resolves when the main picture shows these specs, or newer ones.
  // While `hurried`, as during a drag, the other panels wait their turn; otherwise only the slow ones do.
  show(specs, hurried) {
    if (this.drawing) {
      this.#next = [specs, hurried];
      return this.drawing;
    }
    this.#arrange(specs);
    let pending;
    for (const spec of specs) {
      const panel = this.all.get(spec.name);
      this.#held.delete(panel);
      if (spec.place === "main") pending = this.#update(panel, spec);
      else if (hurried || panel.content.isSlow?.(spec)) this.#held.set(panel, spec);
      else this.#update(panel, spec);
    }
    const slow = [...this.#held].some(([panel, spec]) => panel.content.isSlow?.(spec));
    if (this.#held.size) this.#timer ??= setTimeout(() => this.flush(), slow ? SLOW_PANEL_MS : QUICK_PANEL_MS);
    if (!pending) return this.onMainDrawn();
    return (this.drawing = pending.then(async () => {
      this.onMainDrawn();
      await new Promise((resolve) => setTimeout(resolve)); // lets the browser paint and read the mouse
      const next = this.#next;
      [this.drawing, this.#next] = [false, null];
      if (next) await this.show(...next);
    }));
  }

  flush() {
    clearTimeout(this.#timer);
    this.#timer = null;
    const held = [...this.#held];
    this.#held.clear();
    return Promise.all(held.map(([panel, spec]) => this.#update(panel, spec)));
  }

  get waiting() {
    return this.#held.size > 0;
  }

  restyle() {
    for (const { content } of this.all.values()) if (content.spec) content.restyle?.();
  }

  clear() {
    this.#next = null;
    this.#arrange([]);
  }

  #update(panel, spec) {
    setText(panel.title, spec.title);
    return panel.content.update(spec);
  }

  #arrange(specs) {
    for (const [name, panel] of this.all) {
      if (specs.some((spec) => spec.name === name && spec.kind === panel.kind && spec.place === panel.place)) continue;
      panel.content.close?.();
      panel.section.remove();
      this.all.delete(name);
      this.#held.delete(panel);
    }
    const under = specs.filter(({ place }) => place === "under");
    const figures = under.filter(({ kind }) => kind === "figure").length;
    setAttribute(this.lab.places.under.parentElement, "data-under", figures > 2 ? "gallery" : figures ? "figures" : "tables");
    const filled = {};
    for (const spec of specs) {
      if (!this.all.has(spec.name)) this.all.set(spec.name, this.#make(spec));
      const { section } = this.all.get(spec.name);
      setAttribute(section, "style", `--weight:${spec.weight ?? 1}`);
      const place = this.lab.places[spec.place];
      const index = (filled[spec.place] = (filled[spec.place] ?? -1) + 1);
      if (place.children[index] !== section) place.insertBefore(section, place.children[index] ?? null);
    }
  }

  #make({ name, kind, place, title: text }) {
    const title = element("h2", {}, text);
    const body = element("div", { class: "body" });
    const section = element("section", { class: `panel is-${kind} ${place === "main" ? "" : "box"}`, "data-panel": name }, title, body);
    return { section, title, kind, place, content: new KINDS[kind](body, this.lab, place === "main") };
  }
}
