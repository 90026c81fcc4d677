// Playing and scrubbing. Frames are fetched in batches and kept, so that neither costs a request per frame.
import { slider } from "./controls.mjs";
import { clamp, element, setAttribute, setText } from "./dom.mjs";
import { post } from "./wire.mjs";

const MOST_FRAMES = 120;
const MOST_BYTES = 2e6;
const SPEEDS = [1, 2, 0.25, 0.5];

export class Player {
  #frames = new Map(); // step → reply
  #plan = []; // the steps that the film has or will have, in order
  #filmOf = null; // the other settings, as text
  #loading = null;
  #playing = null;
  #speed = 0;

  constructor(host, spec, lab) {
    Object.assign(this, { host, spec, lab, last: spec.max, value: spec.min });
    const button = (name, label, press) => {
      const made = element("button", { class: `btn btn-sm tool ${name}`, "aria-label": label, title: label, "data-action": name });
      made.addEventListener("click", press);
      return made;
    };
    this.playButton = button("play", "Play", () => this.toggle());
    host.classList.add("player");
    host.append(this.playButton, button("back", "One step back", () => this.step(-1)), button("forward", "One step forward", () => this.step(1)));
    this.slider = slider(host, spec, (value, how) => this.#scrub(value, how));
    const speed = button("speed", "Playing speed", () => setText(speed, `${SPEEDS[(this.#speed = (this.#speed + 1) % SPEEDS.length)]}×`));
    host.append(speed);
    setText(speed, "1×");
    // Nothing is fetched for a student who never comes near the player.
    for (const type of ["pointerenter", "focusin"]) host.addEventListener(type, () => this.#load());
  }

  get playing() {
    return this.#playing !== null;
  }

  show(value) {
    this.value = Math.min(value, this.last);
    this.slider.show(this.value);
  }

  mark(points) {
    this.slider.mark(points);
  }

  limit(last) {
    this.last = clamp(last ?? this.spec.max, this.spec.min, this.spec.max);
    this.slider.limit(this.last);
  }

  // Called when a reply has settled: a student who is already at the player will want the new film.
  refresh() {
    if (this.playing || this.host.matches(":hover, :focus-within")) this.#load();
  }

  step(by) {
    this.stop();
    this.lab.change({ [this.spec.name]: clamp(this.value + by, this.spec.min, this.last) });
  }

  toggle() {
    if (this.playing) return this.pause();
    let share = this.value >= this.last ? 0 : this.#shareOf(this.value);
    let before = null;
    let drawn = null;
    const advance = (now) => {
      this.#playing = requestAnimationFrame(advance);
      const ahead = Math.min(share + ((now - (before ?? now)) / 1000 / this.spec.seconds) * SPEEDS[this.#speed], 1);
      before = now;
      const step = this.#nearest(this.#valueAt(ahead));
      if (!this.#frames.has(step)) return this.#load(); // the clock waits for the film
      share = ahead;
      if (step !== drawn && !this.lab.panels.drawing) this.#draw((drawn = step), step);
      if (share === 1 && drawn === step) this.pause();
    };
    this.#playing = requestAnimationFrame(advance);
    this.#label();
  }

  pause() {
    this.stop();
    this.lab.change({ [this.spec.name]: this.value });
  }

  stop() {
    cancelAnimationFrame(this.#playing);
    this.#playing = null;
    this.#label();
  }

  #label() {
    setAttribute(this.playButton, "aria-label", this.playing ? "Pause" : "Play");
    this.playButton.classList.toggle("pause", this.playing);
  }

  #scrub(value, how) {
    this.stop();
    const step = this.#nearest(value);
    // A key asks for one exact step; the mouse is content with the nearest frame until it rests.
    if (how?.moving && this.#frames.has(step) && (step === value || this.lab.pointerDown)) {
      this.#draw(step, value);
      this.lab.settleSoon();
    } else {
      this.lab.change({ [this.spec.name]: value }, how);
      this.#load();
    }
  }

  #draw(step, value) {
    this.show(value);
    this.lab.showFrame(this.#frames.get(step), { [this.spec.name]: value });
  }

  #valueAt(share) {
    const { min, log } = this.spec;
    return log ? min * (this.last / min) ** share : min + share * (this.last - min);
  }

  #shareOf(value) {
    const { min, log } = this.spec;
    return log ? Math.log(value / min) / Math.log(this.last / min) : (value - min) / (this.last - min);
  }

  #nearest(value) {
    if (this.#filmOf !== this.#subject()) return null;
    return this.#plan.reduce((best, step) => (Math.abs(step - value) < Math.abs(best - value) ? step : best), Infinity);
  }

  #subject() {
    const { settings, webgl, pinned } = this.lab.describe();
    return JSON.stringify([{ ...settings, [this.spec.name]: undefined }, webgl, pinned, this.last]);
  }

  #spread(count) {
    const steps = Array.from({ length: count }, (_, index) => Math.round(this.#valueAt(index / (count - 1))));
    return [...new Set(steps)];
  }

  // Of the steps still to be fetched, keeps as many as there is room for, evenly spread from the first to the last.
  #thin(room) {
    const whole = this.#spread(MOST_FRAMES);
    if (room >= whole.length - this.#frames.size) this.#plan = whole; // later frames have turned out cheaper
    const left = this.#plan.filter((step) => !this.#frames.has(step));
    if (room >= left.length) return;
    const kept = Array.from({ length: room }, (_, index) => left[Math.round((index * (left.length - 1)) / (room - 1))]);
    this.#plan = [...this.#frames.keys(), ...kept].sort((a, b) => a - b);
  }

  async #load() {
    const subject = this.#subject();
    if (!this.lab.fitted || this.#loading === subject) return;
    this.#loading = this.#filmOf = subject;
    this.#frames = new Map();
    this.#plan = this.#spread(MOST_FRAMES);
    let held = this.lab.loop.held;
    let bytes = 0;
    const from = this.value >= this.last ? -Infinity : this.#nearest(this.value);
    try {
      // The second batch is small too, so that a dear film is thinned before its opening has spent the budget.
      for (let batch = 6; ; batch = this.#frames.size > 6 ? 30 : 6) {
        const missing = this.#plan.filter((step) => !this.#frames.has(step));
        const steps = [...missing.filter((step) => step >= from), ...missing.filter((step) => step < from)].slice(0, batch);
        if (!steps.length) return;
        const answer = await post(this.lab.spec.live, { ...this.lab.describe(), player: this.spec.name, steps }, held);
        if (subject !== this.#subject() || !this.lab.root.isConnected) throw new Error("the film is out of date");
        if (answer.replies.some((reply) => reply.putOff || reply.job)) {
          this.lab.change({}); // the server has lost the fit, and a film does not start jobs
          throw new Error("the fit is gone");
        }
        answer.replies.forEach((reply, index) => this.#frames.set(steps[index], reply));
        held = answer.replies.at(-1).parts;
        bytes += answer.bytes;
        // The first batch holds parts that later frames share, so it overstates their cost.
        if (this.#frames.size > 6) this.#thin(Math.max(Math.floor(((MOST_BYTES - bytes) * this.#frames.size) / bytes), 2));
        if (answer.pauseMs) await new Promise((resolve) => setTimeout(resolve, answer.pauseMs));
      }
    } catch {
      setTimeout(() => this.#loading === subject && (this.#loading = null), subject === this.#subject() ? 1000 : 0);
    }
  }
}
