// Native inputs for the settings that services/settings.py declares. Each has `show(value)`.
import { beforePaint, clamp, element, setAttribute, setText } from "./dom.mjs";

const POSITIONS = 300; // a coarser slider would cap the frame rate of a drag
const ARROWS = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1 };

// How a slider's whole-number positions stand for values
function track({ min, max, log, whole }) {
  if (log) {
    const round = (value) => (whole ? Math.round(value) : Number(value.toPrecision(3)));
    return {
      last: POSITIONS,
      value: (at) => (at >= POSITIONS ? max : clamp(round(min * (max / min) ** (at / POSITIONS)), min, max)),
      position: (value) => (POSITIONS * Math.log(value / min)) / Math.log(max / min),
    };
  }
  const decade = 10 ** Math.floor(Math.log10((max - min) / 200));
  const step = whole ? 1 : decade * [5, 2, 1].find((times) => (max - min) / (decade * times) >= 199.9);
  return {
    last: Math.ceil((max - min) / step - 1e-9),
    value: (at) => Math.min(Number((min + at * step).toFixed(10)), max),
    position: (value) => (value - min) / step,
  };
}

const spell = new Intl.NumberFormat("en-US", { useGrouping: false, maximumSignificantDigits: 6 }).format;

export function slider(host, spec, write) {
  let scale, value, shownMarks;
  const range = element("input", { type: "range", min: 0, step: 1, id: `set-${spec.name}` });
  const box = element("input", { type: "text", inputmode: spec.min < 0 ? "text" : "decimal", class: "value", autocomplete: "off", "aria-label": `${spec.label}, typed` });
  const marks = element("div", { class: "marks", "aria-hidden": true });
  const label = element("label", { for: range.id }, spec.label, spec.unit ? element("small", {}, ` ${spec.unit}`) : "");
  host.classList.add("slider");
  host.append(label, box, element("div", { class: "track" }, range, marks));

  function show(next, { typing = false } = {}) {
    if (typeof next !== "number") return;
    value = Math.min(next, spec.max);
    if (scale.value(range.valueAsNumber) !== value) range.value = Math.round(scale.position(value));
    if (!typing && box.value !== spell(value)) box.value = spell(value);
    setAttribute(range, "aria-valuetext", `${spell(value)} ${spec.unit}`.trim());
    range.style.setProperty("--filled", `${(100 * range.valueAsNumber) / (scale.last || 1)}%`);
  }

  function limit(max) {
    if (scale && max === spec.max) return;
    spec = { ...spec, max };
    scale = track(spec);
    range.max = scale.last;
    shownMarks = null;
  }

  // Several positions can round to one whole number, and an arrow key should always move on.
  function beyond(from, direction) {
    for (let at = Math.round(scale.position(from)); at >= 0 && at <= scale.last; at += direction) {
      if (direction * (scale.value(at) - from) > 0) return scale.value(at);
    }
    return from;
  }

  let grip = null; // where a mouse took hold of the slider
  range.addEventListener("keydown", (event) => {
    grip = null;
    const direction = ARROWS[event.key];
    if (!direction || event.altKey || event.metaKey) return;
    event.preventDefault();
    const next = beyond(value, direction);
    if (next === value) return;
    show(next);
    write(next, { moving: true, expected: beyond(next, direction) });
  });
  range.addEventListener("pointerdown", ({ pointerType, clientX }) => {
    // The thumb's centre travels the track's width less its own, which is about the track's height × 0.73.
    const travel = range.clientWidth - 0.73 * range.clientHeight;
    grip = pointerType === "mouse" ? { clientX, travel, position: null } : null;
  });
  range.addEventListener("lostpointercapture", () => (grip = null));
  // An input event waits for the next frame. The raw one comes at once, so its answer can be in that very frame.
  range.addEventListener("pointerrawupdate", ({ buttons, clientX }) => {
    if (!grip || buttons !== 1 || clientX === grip.clientX) return;
    grip.position ??= range.valueAsNumber;
    const next = scale.value(clamp(Math.round(grip.position + (scale.last * (clientX - grip.clientX)) / grip.travel), 0, scale.last));
    if (next === value) return;
    value = next;
    write(value, { moving: true });
    beforePaint(host, () => show(value));
  });
  range.addEventListener("input", () => {
    if (grip && grip.position !== null) return beforePaint(host, () => show(value));
    if (scale.value(range.valueAsNumber) === value) return;
    show(scale.value(range.valueAsNumber));
    write(value, { moving: true });
  });
  let typing = false;
  box.addEventListener("input", () => (typing = true));
  box.addEventListener("blur", () => (typing = false));
  box.addEventListener("change", () => {
    typing = false;
    write(box.value);
  });
  limit(spec.max);

  return {
    limit,
    show: (next) => show(next, { typing }),
    mark(points) {
      if (points === shownMarks) return;
      shownMarks = points;
      const inside = (points ?? []).filter(([at]) => at >= spec.min && at <= spec.max);
      marks.replaceChildren(
        ...inside.map(([at, text]) => element("span", { style: `--at:${scale.position(at) / scale.last}` }, element("b", {}, text))),
      );
    },
  };
}

function buttons(host, spec, write) {
  const group = element("div", { class: spec.kind === "pictures" ? "pictures" : "segmented", role: "group", "aria-label": spec.label });
  const chosen = element("span", { class: "chosen" });
  host.append(element("span", { class: "label" }, spec.label), chosen, group);
  let shown;
  function offer(options) {
    if (options === shown) return;
    shown = options;
    group.replaceChildren(
      ...options.map(([value, label]) => {
        const picture = spec.pictures[value];
        const button = picture
          ? element("button", { value, title: label, "aria-label": label }, element("img", { src: picture, alt: "" }))
          : element("button", { value }, label);
        button.addEventListener("click", () => write(value));
        return button;
      }),
    );
  }
  offer(spec.options);
  return {
    offer,
    show(value) {
      for (const button of group.children) setAttribute(button, "aria-pressed", button.value === value);
      if (spec.kind === "pictures") setText(chosen, shown.find(([key]) => key === value)?.[1] ?? "");
    },
  };
}

function select(host, spec, write) {
  const menu = element("select", { class: "form-select form-select-sm", id: `set-${spec.name}` });
  host.classList.add("inline");
  host.append(element("label", { for: menu.id }, spec.label), menu);
  menu.addEventListener("change", () => write(menu.value));
  let shown;
  function offer(options) {
    if (options !== shown) menu.replaceChildren(...options.map(([value, label]) => new Option(label, value)));
    shown = options;
  }
  offer(spec.options);
  return { offer, show: (value) => menu.value !== value && (menu.value = value) };
}

function toggle(host, spec, write) {
  const box = element("input", { type: "checkbox", role: "switch", class: "form-check-input", id: `set-${spec.name}` });
  host.append(element("label", { for: box.id }, spec.label), element("div", { class: "form-switch" }, box));
  box.addEventListener("change", () => write(box.checked));
  return { show: (value) => (box.checked = value) };
}

function text(host, spec, write) {
  const attributes = { class: "form-control form-control-sm", id: `set-${spec.name}`, maxlength: spec.max_length, spellcheck: false };
  const box = spec.lines > 1 ? element("textarea", { ...attributes, rows: spec.lines }) : element("input", attributes);
  host.append(element("label", { for: box.id }, spec.label), box);
  box.addEventListener("input", () => write(box.value, { moving: true }));
  return { show: (value) => document.activeElement !== box && (box.value = value) };
}

export const WIDGETS = { slider, buttons, pictures: buttons, select, switch: toggle, text };
