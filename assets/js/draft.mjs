// The points as the student has just left them, which may be ahead of the server's picture.
// Each change appends a record to the `edits` text (docs/links.md), and the server shortens that text.
import { clamp } from "./dom.mjs";

const digits = (number, width) => number.toString(36).padStart(width, "0");

export class Draft {
  #done;
  #moving = ""; // a drag rewrites one record, until `drop`

  constructor(editing) {
    const { text, numbers, x, y, labels } = editing;
    Object.assign(this, { editing, nextNumber: editing.nextNumber });
    this.#done = text;
    this.points = Array.from(numbers, (number, row) => ({ number, at: [x[row], y[row]], label: labels[row] }));
  }

  get text() {
    return this.#done + this.#moving;
  }

  add(at, label, heldOut) {
    const number = this.nextNumber++;
    const kind = !heldOut ? "a" : this.editing.validation && number % 2 ? "v" : "t";
    const point = { number, label };
    this.#done += kind + digits(label, 1) + this.#place(point, at);
    this.points.push(point);
  }

  move(point, at) {
    this.#moving = `m${digits(point.number, 3)}${this.#place(point, at)}`;
  }

  drop() {
    [this.#done, this.#moving] = [this.text, ""];
  }

  relabel(point) {
    point.label = (point.label + 1) % this.editing.inUse;
    this.#done += `l${digits(point.number, 3)}${digits(point.label, 1)}`;
  }

  erase(point) {
    this.points.splice(this.points.indexOf(point), 1);
    this.#done += `e${digits(point.number, 3)}`;
  }

  // Strictly inside the window, so that the axes never have to move
  #place(point, at) {
    const { axes } = this.editing;
    const codes = axes.map(({ zero, step, window: [low, high] }, axis) => {
      const steps = clamp(Math.round(at[axis] / step), Math.ceil(low / step) + 1, Math.floor(high / step) - 1);
      return clamp(zero + steps, 0, 36 ** 3 - 1);
    });
    point.at = codes.map((code, axis) => (code - axes[axis].zero) * axes[axis].step);
    return codes.map((code) => digits(code, 3)).join("");
  }
}
