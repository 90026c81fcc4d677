// Adding, dragging, relabelling and erasing the points of the main picture, by mouse, touch or keyboard.
import { clamp, element, setShown } from "./dom.mjs";
import { Draft } from "./draft.mjs";
import { EditorTools } from "./editor-tools.mjs";

const REACH = { mouse: 11, other: 22 }; // pixels within which a point is picked
const SLACK = 3; // a press that moves no further is a click, and moves no point
const SPACING = 24; // between the points that one stroke adds
const HISTORY = 200;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const KEYS = "Point editing: arrow keys move the marker, and Enter uses the chosen tool, or picks up and drops a point";

const editors = new WeakMap(); // the tool and the history belong to the lab, which outlives its figures

export function watchEdits(figure) {
  if (!editors.has(figure.lab)) editors.set(figure.lab, new Editor(figure.lab));
  return editors.get(figure.lab).attach(figure);
}

class Editor {
  #draft = null; // null while it is not known which points the settings stand for
  #editing = null; // the server's latest word on them
  #values = null; // the settings that the draft began from
  #state = {}; // as the history keeps it, at the latest reply
  #stroke = null;
  #open = false;
  #tool = "move";
  #heldOut = false;
  #history = { undo: [], redo: [] };
  #caret = null; // the keyboard's place, in pixels

  constructor(lab) {
    this.lab = lab;
    this.tools = new EditorTools((name) => this.#command(name));
    this.marker = element("div", { class: "edit-marker", hidden: "" });
    lab.root.addEventListener("glassbox:reply", ({ detail }) => detail.current && this.#receive(detail.reply));
    lab.root.addEventListener("keydown", (event) => {
      const typing = event.target.matches("textarea, input:not([type=range], [type=checkbox])");
      if (typing || !this.#editing || !(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z") return;
      event.preventDefault();
      this.#command(event.shiftKey ? "redo" : "undo");
    });
  }

  attach(figure) {
    this.figure = figure;
    this.#stroke = null;
    figure.host.before(this.tools.bar);
    figure.host.append(this.marker);
    figure.host.addEventListener("keydown", (event) => this.#key(event));
    figure.host.addEventListener("blur", () => this.#stroke?.pointerId === undefined && this.release());
    return this;
  }

  get busy() {
    return this.#stroke?.pointerId !== undefined;
  }

  // The pointer, passed on by gestures.mjs. `press` says whether the gesture is an edit.

  press(event) {
    const at = this.figure.pointer(event);
    if (event.button || this.busy || event.target.closest(".modebar") || !this.#wants(at, event.pointerType)) return false;
    this.release();
    this.figure.host.focus({ preventScroll: true });
    this.#begin(at, REACH[event.pointerType] ?? REACH.other, event.pointerId);
    return true;
  }

  drag(event) {
    if (event.pointerId === this.#stroke.pointerId) this.#continue(this.figure.pointer(event));
  }

  release() {
    this.#draft?.drop();
    const wrote = this.#stroke?.wrote;
    this.#stroke = null;
    setShown(this.marker, false);
    if (wrote) this.lab.change({ edits: this.#draft.text }); // its reply renews the draft
  }

  cursor(event) {
    return this.#wants(this.figure.pointer(event), event.pointerType) && (this.#activeTool === "move" ? "grab" : "crosshair");
  }

  get #activeTool() {
    return this.#open ? this.#tool : "move";
  }

  // With the tools put away, a mouse can still drag a point, but a finger scrolls the page.
  #wants(at, pointerType) {
    if (!this.#draft || !this.figure.mapping()?.holds(...at)) return false;
    if (!this.#open && (pointerType !== "mouse" || this.figure.spec.click)) return false;
    return this.#activeTool !== "move" || Boolean(this.#nearest(at, REACH[pointerType] ?? REACH.other));
  }

  // Strokes, in pixels

  #begin(at, reach, pointerId) {
    const tool = this.#activeTool;
    const point = this.#nearest(at, reach);
    const grip = tool === "move" ? this.#pixels(point).map((pixel, axis) => pixel - at[axis]) : [0, 0];
    this.#stroke = { tool, point, grip, reach, pointerId, last: null, start: at, touched: new Set(), wrote: false };
    this.#continue(at);
  }

  #continue(pointer) {
    const [stroke, draft, to] = [this.#stroke, this.#draft, this.figure.mapping()];
    const at = [clamp(pointer[0] + stroke.grip[0], to.left, to.right), clamp(pointer[1] + stroke.grip[1], to.top, to.bottom)];
    const units = [to.unitX(at[0]), to.unitY(at[1])];
    const before = draft.text;
    this.#mark(at);
    if (stroke.tool === "move") {
      if (stroke.wrote || distance(pointer, stroke.start) > SLACK) draft.move(stroke.point, units);
    } else if (stroke.tool.startsWith("add")) {
      if (stroke.last && distance(at, stroke.last) < SPACING) return;
      draft.add(units, Number(stroke.tool.slice(4)), this.#heldOut);
    } else {
      // A click takes the nearest point. A sweep takes all on its way, however fast the pointer moves.
      if (stroke.last && distance(pointer, stroke.start) <= SLACK) return;
      const swept = (point) => distanceToSegment(this.#pixels(point), stroke.last, at) < stroke.reach;
      for (const point of stroke.last ? draft.points.filter(swept) : [stroke.point]) {
        if (point && !stroke.touched.has(point)) draft[stroke.tool](point);
        stroke.touched.add(point);
      }
    }
    stroke.last = at;
    if (draft.text === before) return;
    if (!stroke.wrote) this.#remember(this.#snapshot());
    stroke.wrote = true;
    // A 3-D tab shows the plane while it has no model. The first model must not take the plane from under the pen.
    const flat = this.#values.view === "3d" ? { view: "2d" } : {};
    this.lab.change({ edits: draft.text, ...flat }, { moving: true });
  }

  #pixels({ at }) {
    const to = this.figure.mapping();
    return [to.x(at[0]), to.y(at[1])];
  }

  #nearest(at, reach) {
    const to = this.figure.mapping();
    let found = null;
    for (const point of this.#draft.points) {
      const gap = distance([to.x(point.at[0]), to.y(point.at[1])], at);
      if (gap <= reach) [found, reach] = [point, gap];
    }
    return found;
  }

  #mark([x, y]) {
    this.marker.style.translate = `${x}px ${y}px`;
    setShown(this.marker, true);
  }

  #key(event) {
    const to = this.#open && this.#draft && !this.busy && this.figure.mapping();
    if (!to || event.target !== this.figure.host || !(event.key in ARROWS || event.key === "Enter")) return;
    event.preventDefault();
    event.stopPropagation();
    const [x, y] = this.#caret ?? [(to.left + to.right) / 2, (to.top + to.bottom) / 2];
    const [right, down] = (ARROWS[event.key] ?? [0, 0]).map((sign) => sign * (event.shiftKey ? 2 : 12));
    this.#caret = [clamp(x + right, to.left, to.right), clamp(y + down, to.top, to.bottom)];
    if (event.key !== "Enter") {
      if (this.#stroke) this.#continue(this.#caret);
    } else if (this.#stroke) this.release();
    else {
      const point = !this.#tool.startsWith("add") && this.#nearest(this.#caret, this.#tool === "move" ? Infinity : REACH.other);
      if (point) this.#caret = this.#pixels(point);
      if (point || this.#tool !== "move") this.#begin(this.#caret, REACH.other);
      if (this.#tool !== "move") this.release();
    }
    this.#mark(this.#caret);
  }

  // History. A state is the edits with the choice of data that they belong to, so undo also brings back a drawing
  // that another data set has replaced.

  get #names() {
    return ["edits", ...this.lab.settings.edits.resetsWith];
  }

  #snapshot(given = this.lab.given) {
    return Object.fromEntries(this.#names.filter((name) => given[name]).map((name) => [name, given[name]]));
  }

  #remember(state) {
    this.#history = { undo: [...this.#history.undo.slice(-HISTORY), state], redo: [] };
    this.#state = {};
  }

  #restore(state) {
    const others = Object.entries(this.lab.given).filter(([name]) => !this.#names.includes(name));
    [this.#draft, this.#state] = [null, {}];
    this.lab.open({ ...Object.fromEntries(others), ...state });
  }

  #command(name) {
    this.release();
    const now = this.#snapshot();
    if (name === "undo" || name === "redo") {
      if (!this.#history[name].length) return;
      this.#history[name === "undo" ? "redo" : "undo"].push(now);
      this.#restore(this.#history[name].pop());
    } else if (name === "clear") {
      if (!now.edits) return;
      this.#remember(now);
      this.#restore(this.#snapshot({ ...now, edits: "" }));
    } else if (name === "open" || name === "close") this.#open = name === "open";
    else if (name === "held") this.#heldOut = !this.#heldOut;
    else this.#tool = name;
    this.#show();
  }

  #receive({ view, values, given }) {
    if (!this.lab.settings.edits || this.#stroke) return;
    if (this.#state.edits && !values.edits) this.#remember(this.#state);
    this.#state = this.#snapshot(given);
    const changed = (name) => values[name] !== this.#values?.[name];
    const editing = view?.panels[0].editing;
    if (editing) {
      if (changed("data") && editing.invites) [this.#open, this.#tool] = [true, editing.numbers.length ? "move" : "add-0"];
      if (Number(this.#tool.slice(4)) >= editing.classes.length) this.#tool = "add-0";
      [this.#draft, this.#editing, this.#values] = [new Draft(editing), editing, values];
    } else if (view) this.#draft = this.#editing = null;
    else if (!values.edits || [...this.#names.slice(1), "n", "noise", "seed"].some(changed)) this.#draft = null;
    this.#show();
  }

  #show() {
    const { undo, redo } = this.#history;
    const can = { undo: undo.length > 0, redo: redo.length > 0, clear: Boolean(this.lab.given.edits) };
    this.tools.show({ classes: this.#editing?.classes, open: this.#open, tool: this.#tool, heldOut: this.#heldOut, can });
    const { host } = this.figure;
    const active = Boolean(this.#editing) && this.#open;
    host.classList.toggle("editing", active);
    if (this.#editing) host.tabIndex = active ? 0 : -1; // it takes the focus in a drag, so that Ctrl+Z is heard
    if (active) host.setAttribute("aria-description", KEYS);
    else host.removeAttribute("aria-description");
  }
}

const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

function distanceToSegment(point, start, end) {
  const [across, down] = [end[0] - start[0], end[1] - start[1]];
  const along = clamp(((point[0] - start[0]) * across + (point[1] - start[1]) * down) / (across ** 2 + down ** 2) || 0, 0, 1);
  return distance(point, [start[0] + along * across, start[1] + along * down]);
}
