// Labelled form controls. Each has an id, by which it gets the focus back after a redraw.
import { element } from "../dom.mjs";

// `options` are [value, label] pairs, and a value may be anything.
export function select(options, chosen, change, attributes) {
  const made = element("select", { class: "form-select form-select-sm", ...attributes }, ...options.map(([, label]) => element("option", {}, label)));
  made.selectedIndex = Math.max(options.findIndex(([value]) => value === chosen), 0);
  made.addEventListener("change", () => change(options[made.selectedIndex][0]));
  return made;
}

export function input(value, change, attributes) {
  const made = element("input", { class: "form-control form-control-sm", value, ...attributes });
  made.addEventListener("change", () => change(made.value.trim()));
  return made;
}

export function checkbox(checked, change, attributes, ...label) {
  const box = element("input", { type: "checkbox", class: "form-check-input", ...attributes });
  box.checked = checked;
  box.addEventListener("change", () => change(box.checked));
  return element("label", { class: "tick" }, box, element("span", {}, ...label));
}

export const field = (label, control) => element("div", { class: "field" }, element("label", { for: control.id }, label), control);

export function redraw(host, ...children) {
  const focused = host.contains(document.activeElement) && document.activeElement.id;
  const scrolled = [...host.querySelectorAll(".scrolling")].map((each) => [each.scrollLeft, each.scrollTop]);
  host.replaceChildren(...children);
  host.querySelectorAll(".scrolling").forEach((each, index) => scrolled[index] && each.scrollTo(...scrolled[index]));
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}
