// Challenges, which the server checks against the live model, and predict-then-reveal questions.
import { button, element, setAttribute, setShown, setText } from "./dom.mjs";
import { keep, recall } from "./storage.mjs";

// Buttons for the options. Once one is picked they show which is right, if that is known.
export function optionButtons(options, right, onPick) {
  const buttons = options.map((option, index) =>
    button(option, () => {
      for (const [at, each] of buttons.entries()) {
        each.setAttribute("aria-pressed", at === index);
        if (right !== undefined) each.dataset.verdict = at === right ? "right" : at === index ? "wrong" : "";
      }
      onPick(index);
    }),
  );
  return element("div", { class: "options", role: "group", "aria-label": "Answers" }, ...buttons);
}

export class Activities {
  challenge = null; // [tab, position] of the open one
  #banner = null;
  #onReply = null;

  constructor(lab) {
    this.lab = lab;
    this.key = `done:${lab.spec.path}`;
    this.cards = [...lab.root.querySelectorAll("[data-challenge], [data-question]")];
    for (const card of this.cards) card.addEventListener("click", () => this.#open(card));
    lab.root.addEventListener("glassbox:reply", ({ detail }) => detail.current && this.#onReply?.(detail.reply));
    this.#tick();
  }

  close() {
    this.#banner?.remove();
    this.lab.root.classList.remove("solved");
    this.challenge = this.#onReply = null;
  }

  #tick(card) {
    const text = (each) => each.lastElementChild.textContent;
    const done = new Set(recall(this.key, []));
    if (card) keep(this.key, [...done.add(text(card))]);
    for (const each of this.cards) each.classList.toggle("done", done.has(text(each)));
  }

  #open(card) {
    this.close();
    const [tab, position] = JSON.parse(card.dataset.challenge ?? card.dataset.question);
    const { challenges, questions } = this.lab.spec.tabs[tab];
    if (card.dataset.challenge) this.challenge = [tab, position];
    const [text, controls] = card.dataset.challenge ? this.#challenge(card, tab, challenges[position]) : this.#question(card, tab, questions[position]);
    const close = button("Close", () => (this.close(), card.focus({ preventScroll: true })));
    this.#banner = element("section", { class: "banner box", tabindex: -1, "aria-label": card.firstElementChild.textContent }, element("div", {}, ...text), element("div", { class: "tools" }, ...controls, close));
    this.lab.banners.append(this.#banner);
    this.#banner.focus({ preventScroll: true });
    scrollTo({ top: 0, behavior: "instant" });
  }

  #challenge(card, tab, { goal, start, free, hint, explanation }) {
    const state = element("p", { role: "status" });
    const advice = element("p", { hidden: "" }, hint);
    const restart = () => this.lab.open({ tab, ...start });
    const allowed = `You may change: ${free.map((name) => this.lab.settings[name].label).join(", ")}.`;
    this.#onReply = ({ challenge }) => {
      if (!challenge) return;
      const { solved, strayed } = challenge;
      setAttribute(this.#banner, "data-solved", solved);
      this.lab.root.classList.toggle("solved", solved);
      setText(state, solved ? `Solved. ${explanation}` : strayed.length ? `This challenge holds these fixed: ${strayed.join(", ")}. Put them back, or restart.` : allowed);
      if (solved) this.#tick(card);
    };
    setText(state, allowed);
    restart();
    return [[element("h2", {}, goal), state, advice], [button("Hint", () => setShown(advice, advice.hidden)), button("Restart", restart)]];
  }

  #question(card, tab, { prompt, options, answer, before, after, explanation }) {
    const verdict = element("p", { role: "status" });
    this.lab.open({ tab, ...before });
    const choices = optionButtons(options, answer, (picked) => {
      setText(verdict, `${picked === answer ? "Right." : "Not so."} ${explanation}`);
      this.lab.open({ tab, ...before, ...after });
      if (picked === answer) this.#tick(card);
    });
    return [[element("h2", {}, prompt), choices, verdict], []];
  }
}
