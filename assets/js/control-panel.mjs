// All the controls of one lab: makes them, and shows those that apply with the values that the server has validated.
import { WIDGETS } from "./controls.mjs";
import { setAttribute, setShown, setText } from "./dom.mjs";
import { Player } from "./player.mjs";
import { hasWebgl } from "./plotly.mjs";

export class ControlPanel {
  lastSlider = null;

  constructor(lab) {
    const { root } = lab;
    this.lab = lab;
    this.setters = root.querySelectorAll("[data-sets]");
    this.groups = root.querySelectorAll(".controls details");
    this.all = [...root.querySelectorAll("[data-control]")].map((host) => this.#make(host));
    this.players = this.all.map(({ widget }) => widget).filter((widget) => widget instanceof Player);
    for (const type of ["pointerover", "focusin"]) {
      root.querySelector(".controls").addEventListener(type, ({ target }) => {
        setText(root.querySelector(".hint"), target.closest("[data-help]")?.dataset.help ?? "");
      });
    }
    root.addEventListener("focusin", ({ target }) => target.type === "range" && (this.lastSlider = target));
    root.addEventListener("click", ({ target }) => {
      const { sets, value, preset } = target.closest("button")?.dataset ?? {};
      if (sets) lab.change({ [sets]: value });
      if (preset) {
        lab.open(JSON.parse(preset));
        scrollTo({ top: 0 });
      }
    });
  }

  // Values are written only from a `current` reply, and never into the control that is being `dragged`.
  show({ controls, values, view }, { current, dragged }) {
    const { root, page, settings, lessonBar } = this.lab;
    // The address's `show` hides controls, and never a result.
    const chosen = (name) => page.show?.split(",").some((each) => each.trim() === name) ?? true;
    setShown(root.querySelector(".tabs"), settings.tab.choices.length > 1 && chosen("tab"));
    setShown(root.querySelector("[data-action=resample]"), controls.applicable.includes("seed") && !lessonBar.lesson?.homework);
    for (const { name, host, widget } of this.all) {
      setShown(host, controls.applicable.includes(name) && chosen(name));
      if (controls.options[name]) widget.offer(controls.options[name]);
      if (view && widget instanceof Player && controls.applicable.includes(name)) widget.limit(view.lastStep);
      if (current && !widget.playing && !(dragged && host.contains(document.activeElement))) widget.show(values[name]);
      if (view) widget.mark?.(view.marks[name]);
    }
    for (const group of this.groups) setShown(group, group.querySelector(".control:not([hidden])"));
    const shown = { ...values, view: values.view === "3d" && hasWebgl() ? "3d" : "2d" };
    for (const button of this.setters) setAttribute(button, "aria-pressed", shown[button.dataset.sets] === button.dataset.value);
  }

  unfold() {
    for (const group of this.groups) group.open = true;
  }

  #make(host) {
    const spec = this.lab.settings[host.dataset.control];
    const write = (value, how) => this.lab.change({ [spec.name]: value }, how);
    const widget = spec.player ? new Player(host, spec, this.lab) : WIDGETS[spec.kind](host, spec, write);
    for (const input of host.querySelectorAll("input, select, textarea, [role=group]")) input.setAttribute("aria-description", host.dataset.help);
    return { name: spec.name, host, widget };
  }
}
