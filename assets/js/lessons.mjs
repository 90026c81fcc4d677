// Stepping through a lesson or a homework sheet, named by `lesson` and `slide` in the address.
import { optionButtons } from "./activities.mjs";
import { appPath, button, clamp, element, navigate, prose, setShown } from "./dom.mjs";
import { homeworkParts, seedOf, student } from "./homework.mjs";

let loaded = null; // the open lesson, kept while it moves from lab to lab

async function load(name) {
  if (loaded?.name === name) return loaded;
  const response = await fetch(appPath(`/lessons/${encodeURIComponent(name)}.json`));
  const content = await response.json();
  if (!response.ok) throw new Error(content.error);
  return (loaded = content);
}

export class LessonBar {
  lesson = null;
  #banner = null;
  #reveal = null; // shows this step's answer, until it is shown

  constructor(lab) {
    this.lab = lab;
  }

  get index() {
    return clamp(Math.trunc(this.lab.page.slide) || 1, 1, this.lesson.steps.length) - 1;
  }

  async follow() {
    const name = this.lab.page.lesson;
    this.lesson = this.#reveal = null;
    if (!name) return this.#show();
    try {
      const lesson = await load(name);
      if (this.lab.page.lesson !== name || !this.lab.root.isConnected) return;
      this.lesson = lesson;
      this.#draw();
      // A homework link is the same for all, so it cannot hold this student's seed.
      const { seed } = this.#settings(this.index);
      if (lesson.homework && seed !== undefined && String(seed) !== String(this.lab.given.seed)) this.lab.change({ seed });
    } catch (error) {
      this.#show(element("p", { role: "alert" }, `This lesson cannot be opened. ${error.message}`));
    }
  }

  // A clicker has no other button with which to show the answer.
  click(by) {
    if (by > 0 && this.#reveal) this.#reveal();
    else this.move(by);
  }

  move(by) {
    const index = this.index + by;
    if (this.lesson.steps[index]) this.go(index);
  }

  go(index) {
    const settings = this.#settings(index);
    const page = { ...this.lab.page, slide: index + 1 };
    const { path } = this.lesson.steps[index];
    this.lab.page = page; // at once, so that a second click counts even before the next lab has come
    this.#reveal = null;
    this.lab.activities.close();
    if (path !== this.lab.spec.path || location.pathname !== this.lab.path) {
      return navigate(`${appPath(path)}?${new URLSearchParams({ ...settings, ...page })}`);
    }
    this.lab.open(settings);
    this.#draw();
  }

  #settings(index) {
    const { settings, seeded } = this.lesson.steps[index];
    return this.lesson.homework && seeded && student() ? { ...settings, seed: seedOf(this.lesson) } : settings;
  }

  #draw() {
    const { lesson, index } = this;
    const step = lesson.steps[index];
    const text = [element("h2", {}, element("small", {}, `${lesson.title} · ${index + 1} of ${lesson.steps.length}`), step.title), prose(step.notes)];
    const tools = [button("Back", () => this.move(-1), { "data-slide": "back" }), button("Next", () => this.move(1), { "data-slide": "next" })];
    [tools[0].disabled, tools[1].disabled] = [index === 0, index === lesson.steps.length - 1];
    if (lesson.homework && !index) text.splice(1, 0, element("div", { class: "muted" }, prose(lesson.introduction)));
    if (!lesson.homework && (step.solution || step.options.length)) {
      const solution = Object.assign(prose(step.solution), { hidden: true });
      const reveal = () => {
        this.#reveal = null;
        setShown(solution, true);
        if (!step.options.length) setShown(asking, false);
        solution.scrollIntoView({ block: "nearest" });
      };
      const asking = step.options.length ? optionButtons(step.options.map((html) => prose(html, "span")), step.right[0], reveal) : button("Reveal", reveal);
      this.#reveal = step.options.length ? () => asking.children[step.right[0]].click() : reveal;
      text.push(asking, solution);
    }
    const leave = button("Leave", () => {
      this.lab.page = Object.fromEntries(Object.entries(this.lab.page).filter(([name]) => !["lesson", "slide"].includes(name)));
      loaded = null;
      this.follow();
      this.lab.change({});
    });
    const focused = this.#banner?.contains(document.activeElement) && document.activeElement.dataset.slide;
    const answer = lesson.homework ? element("div", { class: "answer" }, ...homeworkParts(this)) : "";
    this.#show(element("div", { tabindex: 0 }, ...text), answer, element("div", { class: "tools" }, ...tools, leave));
    if (focused) this.#banner.querySelector(`[data-slide=${focused}]`).focus();
  }

  #show(...content) {
    this.#banner?.remove();
    this.lab.root.classList.toggle("in-lesson", Boolean(this.lesson));
    this.#banner = content.length ? element("section", { class: "banner box slide", "aria-label": "Lesson" }, ...content) : null;
    if (this.#banner) this.lab.banners.prepend(this.#banner);
  }
}
