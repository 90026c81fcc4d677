// Everything on a lab's page that is words and numbers: readouts, the sentence, notices, the wait, the lesson.
import { element, fillSlots, setAttribute, setHtml, setShown, setText } from "./dom.mjs";

const NOTICEABLE_MS = 400;

export class Status {
  #waitTimer = null;
  #slots = null;
  #lessonTimer = null;

  constructor(root, spec) {
    Object.assign(this, { root, spec });
    for (const name of ["readouts", "caption", "sentence", "notices", "problem", "waiting", "equation", "lesson", "views"]) {
      this[name] = root.querySelector(`.${name}`);
    }
    this.sections = root.querySelectorAll("[data-tab]");
  }

  showTab(tab) {
    for (const section of this.sections) setShown(section, section.dataset.tab === tab);
    this.tab = tab;
    this.root.classList.toggle("wide-side", this.spec.tabs[tab].wideSide);
  }

  showView(view) {
    const readouts = view?.readouts ?? [];
    const names = readouts.map(([name]) => name).join();
    if (names !== this.names) {
      this.names = names;
      this.readouts.replaceChildren(...readouts.map(([name]) => element("div", {}, element("dt"), element("dd", { "data-readout": name }), element("dd", { class: "change" }))));
    }
    readouts.forEach(([, label, text, , change], index) => {
      const [term, value, difference] = this.readouts.children[index].children;
      setText(term, label);
      setText(value, text);
      setText(difference, change);
      setAttribute(value, "data-length", text.length > 10 ? "long" : text.length > 6 ? "middle" : "short");
    });
    setText(this.sentence, view?.sentence ?? "");
    setShown(this.views, view?.twin);
    // Laying out the lesson's mathematics again on every frame would slow a drag.
    this.#slots = [view?.equation ?? "", view?.slots ?? {}];
    // Before the first picture, its font would also compete with Plotly for the network.
    if (this.root.dataset.frame > 0) this.#lessonTimer ??= setTimeout(() => this.showLesson(), 500);
  }

  showLesson() {
    clearTimeout(this.#lessonTimer);
    this.#lessonTimer = null;
    if (!this.#slots) return;
    setHtml(this.lesson, this.spec.tabs[this.tab].lesson);
    setHtml(this.equation, this.#slots[0]);
    for (const wide of this.lesson.querySelectorAll(".math.block, table")) wide.tabIndex = 0; // they may scroll
    for (const text of [this.equation, this.lesson]) fillSlots(text, this.#slots[1]);
  }

  // Only at rest, since the picture gives up the room, and must hold still under a moving slider.
  fitCaption() {
    const needed = this.sentence.offsetHeight + this.notices.offsetHeight;
    this.caption.style.setProperty("--needed", `${needed}px`);
  }

  showNotices(notices, problem) {
    if (notices.join() !== this.shownNotices) this.notices.replaceChildren(...notices.map((notice) => element("p", {}, notice)));
    this.shownNotices = notices.join();
    setText(this.problem, problem);
    setShown(this.problem, problem);
  }

  // `message` is shown at once; a plain wait only once it is noticeable.
  showState(state, { message, share, button } = {}) {
    setAttribute(this.root, "data-state", state);
    if (state === "busy" && !message) {
      this.#waitTimer ??= setTimeout(() => this.waiting.hidden && this.#showWait("Working…"), NOTICEABLE_MS);
      return;
    }
    this.endWait();
    if (message) this.#showWait(message, share, button);
  }

  endWait() {
    clearTimeout(this.#waitTimer);
    this.#waitTimer = null;
    setShown(this.waiting, false);
  }

  #showWait(message, share, button = "") {
    const [text, progress, action] = this.waiting.children;
    setShown(this.waiting, true);
    setText(text, message);
    setShown(progress, share !== undefined);
    if (share > 0) progress.value = share;
    else progress.removeAttribute("value");
    setText(action, button);
    setShown(action, button);
  }
}
