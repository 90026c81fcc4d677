// Strings given as children become text nodes, so nothing here can turn a user's text into markup.
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

// Writing an unchanged value would still cost a layout.
export function setText(target, text) {
  if (target.textContent === text) return;
  if (target.firstChild?.nodeType === Node.TEXT_NODE && target.childNodes.length === 1) target.firstChild.data = text;
  else target.textContent = text;
}

export function setShown(target, shown) {
  if (target.hidden === Boolean(shown)) target.hidden = !shown;
}

export function setAttribute(target, name, value) {
  if (target.getAttribute(name) !== String(value)) target.setAttribute(name, value);
}

// Writes that wait for the next paint, the latest for each owner. Each mouse event after a write forces a layout.
const waiting = new Map();

export function beforePaint(owner, write) {
  if (!waiting.size) requestAnimationFrame(writeNow);
  waiting.set(owner, write);
}

export function writeNow() {
  const writes = [...waiting.values()];
  waiting.clear();
  for (const write of writes) write();
}

// For the project's own typeset text only.
export function setHtml(target, html) {
  if (target.shownHtml !== html) target.innerHTML = target.shownHtml = html;
}

// An instructor's text, which the server has escaped and typeset. Its links leave the lesson open.
export function prose(html, tag = "div") {
  const made = Object.assign(element(tag, { class: "notes" }), { innerHTML: html });
  for (const link of made.querySelectorAll("a")) link.target = "_blank";
  return made;
}

export function fillSlots(target, slots) {
  for (const slot of target.querySelectorAll("[data-slot]")) setText(slot, slots[slot.dataset.slot] ?? "—");
}

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export function formatNumber(value, digits = 4) {
  const size = Math.abs(value);
  const rounded = size >= 10 ** digits ? Math.round(value) : Number(value.toPrecision(digits));
  const text = size && (size < 1e-6 || size >= 1e12) ? value.toExponential(2) : String(rounded);
  return text.replaceAll("-", "−");
}

export function button(label, press, attributes = {}) {
  const made = element("button", { class: "btn btn-sm tool", ...attributes }, label);
  made.addEventListener("click", press);
  return made;
}

export function openDialog(title, ...content) {
  const close = button("Close", () => dialog.close());
  const dialog = element("dialog", { class: "box", "aria-label": title }, element("header", {}, element("h2", {}, title), close), ...content);
  dialog.addEventListener("close", () => dialog.remove());
  dialog.addEventListener("click", ({ target, offsetX, offsetY }) => {
    if (target === dialog && (offsetX < 0 || offsetY < 0 || offsetX > dialog.clientWidth || offsetY > dialog.clientHeight)) dialog.close();
  });
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

export function download(address, name) {
  element("a", { href: address, download: name }).click();
}

// An address within the app, under whatever prefix it is served
export const appPath = (path) => document.documentElement.dataset.prefix + path.slice(1);

// Opens another page as a Dash link does, without loading the app again.
export function navigate(address) {
  history.pushState({}, "", address);
  dispatchEvent(new CustomEvent("_dashprivate_pushstate"));
  scrollTo({ top: 0, behavior: "instant" });
}
