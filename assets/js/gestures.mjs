// Clicks and drags on a figure, which write settings: Click and Handle in components/.
import { clamp } from "./dom.mjs";
import { watchEdits } from "./editor.mjs";

const GRAB_PIXELS = 18;

export function watchGestures(figure) {
  const { host, lab } = figure;

  function write(names, values, how, also = {}) {
    const written = names.map((name, axis) => name && [name, lab.fit(name, values[axis])]).filter(Boolean);
    lab.change({ ...also, ...Object.fromEntries(written) }, how);
  }

  function unitsAt(event) {
    const to = figure.mapping();
    const [x, y] = figure.pointer(event);
    return [to.unitX(clamp(x, to.left, to.right)), to.unitY(clamp(y, to.top, to.bottom))];
  }

  function handleAt(event) {
    const handles = figure.spec?.layers.filter((layer) => layer.kind === "handle") ?? [];
    const to = handles.length && figure.mapping();
    if (!to) return null;
    const [x, y] = figure.pointer(event);
    const distance = (handle) => Math.hypot(to.x(handle.x) - x, to.y(handle.y) - y);
    return handles.filter((handle) => distance(handle) < GRAB_PIXELS).sort((a, b) => distance(a) - distance(b))[0];
  }

  const editor = figure.main ? watchEdits(figure) : null;
  let held = null;
  host.addEventListener("pointerdown", (event) => {
    held = handleAt(event);
    if (held || editor?.press(event)) return host.setPointerCapture(event.pointerId);
    const { click } = figure.spec ?? {};
    if (!click || event.button || event.target.closest(".modebar") || !figure.mapping()?.holds(...figure.pointer(event))) return;
    // Plotly covers the page while a button is down, so the release does not reach this element.
    const release = (end) => {
      const moved = Math.hypot(end.clientX - event.clientX, end.clientY - event.clientY);
      if (end.type === "pointerup" && moved < 5) write([click.x, click.y], unitsAt(event), {}, click.also);
      for (const type of ["pointerup", "pointercancel"]) removeEventListener(type, release, true);
    };
    for (const type of ["pointerup", "pointercancel"]) addEventListener(type, release, true);
  });
  // Keeps Plotly from zooming, and the page from scrolling, under a held handle or point
  for (const type of ["mousedown", "touchstart"]) {
    host.addEventListener(type, (event) => (held || editor?.busy) && (event.stopPropagation(), event.preventDefault()), { capture: true, passive: false });
  }
  host.addEventListener("pointermove", (event) => {
    if (held) return write(held.writes, unitsAt(event), { moving: true });
    if (editor?.busy) return editor.drag(event);
    const cursor = handleAt(event) ? "grab" : editor?.cursor(event) || (figure.spec?.click ? "pointer" : "");
    if (host.dataset.cursor !== cursor) host.dataset.cursor = cursor;
  });
  host.addEventListener("lostpointercapture", () => ((held = null), editor?.release()));

  // Plotly reports a click on a scene only if it draws while the button is down: that misses taps and quick clicks,
  // and includes every rotation. So a click is a still release, and its place is what the next drawing finds there.
  let picked = null;
  let pressed = null;
  host.addEventListener("pick", ({ detail }) => (picked = detail));
  host.addEventListener("pointerdown", (event) => (pressed = event), true);
  host.addEventListener("pointerup", async (event) => {
    const { click } = figure.spec ?? {};
    const still = pressed && Math.hypot(event.clientX - pressed.clientX, event.clientY - pressed.clientY) < 5;
    if (!click || !still || event.button || !event.target.closest(".gl-container")) return;
    for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
    if (picked) write([click.x, click.y], [picked.x, picked.y], {}, click.also);
  });
}
