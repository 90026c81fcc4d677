// The row of buttons with which points are edited.
import { element, setAttribute, setShown } from "./dom.mjs";

const ICONS = {
  open: "M3 13l1-4 7-7 3 3-7 7zM9.5 3.5l3 3",
  move: "M8 1v14M1 8h14M6 3l2-2 2 2M6 13l2 2 2-2M3 6L1 8l2 2M13 6l2 2-2 2",
  relabel: "M2 5h11l-3-3M14 11H3l3 3",
  erase: "M6 14L2 10l8-8 5 5-7 7zM6 6l5 5M8 14h6",
  held: "M8 3a5 5 0 1 0 .01 0z",
  undo: "M5 2L2 5l3 3M2 5h8a4 4 0 0 1 0 8H6",
  redo: "M11 2l3 3-3 3M14 5H6a4 4 0 0 0 0 8h4",
  clear: "M2 4h12M6 4V2h4v2M4 4l1 10h6l1-10",
  close: "M2 9l4 4 8-10",
  circle: "M8 3a5 5 0 1 0 .01 0z",
  "triangle-up": "M8 3l5.5 10h-11z",
  "triangle-down": "M8 13l5.5-10h-11z",
  square: "M3.5 3.5h9v9h-9z",
  diamond: "M8 2l6 6-6 6-6-6z",
  cross: "M6 2h4v4h4v4h-4v4H6v-4H2V6h4z",
  star: "M8 2l1.6 4.2H14l-3.5 2.9 1.3 4.4L8 11l-3.8 2.5 1.3-4.4L2 6.2h4.4z",
};

function button(name, label, { icon = name, caption = "", fill = "" } = {}) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 16 16");
  path.setAttribute("d", ICONS[icon]);
  if (fill) Object.assign(path.style, { fill, stroke: fill });
  svg.append(path);
  return element("button", { "data-edit": name, title: label, "aria-label": label }, svg, caption && element("span", {}, caption));
}

export class EditorTools {
  #classes = "";

  constructor(onPress) {
    this.opener = button("open", "Edit points", { caption: "Edit points" });
    this.adders = element("div", { class: "adders" });
    this.tray = element(
      "div",
      { class: "tray" },
      button("move", "Move points", { caption: "Move" }),
      this.adders,
      button("held", "Hold new points out of training"),
      button("relabel", "Relabel points", { caption: "Relabel" }),
      button("erase", "Erase points", { caption: "Erase" }),
      button("undo", "Undo (Ctrl+Z)"),
      button("redo", "Redo (Ctrl+Shift+Z)"),
      button("clear", "Discard all edits"),
      button("close", "Put the tools away"),
    );
    this.bar = element("div", { class: "editor", role: "group", "aria-label": "Point editing", hidden: "" }, this.opener, this.tray);
    this.bar.addEventListener("click", ({ target }) => {
      const name = target.closest("button")?.dataset.edit;
      if (name) onPress(name);
      if (name === "open") this.tray.firstChild.focus();
      if (name === "close") this.opener.focus();
    });
  }

  show({ classes, open, tool, heldOut, can }) {
    setShown(this.bar, classes);
    if (!classes) return;
    if (JSON.stringify(classes) !== this.#classes) {
      this.#classes = JSON.stringify(classes);
      const adder = ([name, role, icon], label) => button(`add-${label}`, `Add points: ${name}`, { icon, fill: `var(--gb-${role.slice(1)})` });
      this.adders.replaceChildren(...classes.map(adder));
    }
    setShown(this.opener, !open);
    setShown(this.tray, open);
    for (const each of this.tray.querySelectorAll("button")) {
      const name = each.dataset.edit;
      if (name in can) setAttribute(each, "aria-disabled", !can[name]);
      else if (name !== "close") setAttribute(each, "aria-pressed", name === "held" ? heldOut : name === tool);
    }
  }
}
