// The full-screen view for a projector, and the keys that drive a lab from a clicker.
import { appPath, navigate } from "./dom.mjs";

const page = document.documentElement;
const presenting = () => page.classList.contains("presenting");

function setPresenting(on, lab) {
  page.classList.toggle("presenting", on);
  scrollTo({ top: 0, behavior: "instant" });
  lab?.restyle();
}

export function togglePresenting(lab) {
  setPresenting(!presenting(), lab);
  document.activeElement?.blur(); // or Space would press the button again
  // Full screen may be refused, as in a frame; the large view works without it.
  if (presenting()) page.requestFullscreen?.().catch(() => {});
  else if (document.fullscreenElement) document.exitFullscreen();
}

function step(lab, by) {
  const player = lab.players.find(({ host }) => !host.hidden);
  if (player) return player.step(by);
  const sliders = [...lab.root.querySelectorAll(".controls [type=range]")].filter((slider) => slider.offsetParent);
  const slider = sliders.find((each) => each === lab.controls.lastSlider) ?? sliders[0];
  if (!slider) return;
  slider.stepUp(by * Math.max(Math.round(slider.max / 30), 1));
  slider.dispatchEvent(new Event("input"));
}

function press(lab, { key, target }) {
  const forwards = { ArrowRight: 1, ArrowLeft: -1, PageDown: 1, PageUp: -1, ".": 1, ",": -1 }[key];
  const arrow = key.startsWith("Arrow");
  const onSlider = target.matches("[type=range]");
  if (key === "/") navigate(appPath("/search"));
  else if (!lab) return false;
  else if (key.toLowerCase() === "p" || (key === "Escape" && presenting())) togglePresenting(lab);
  else if (key === " " && (presenting() || target.closest(".player")) && !target.matches("button:focus-visible, summary, [type=checkbox]")) {
    lab.players.find(({ host }) => !host.hidden)?.toggle();
  } else if (!forwards || (arrow && onSlider)) return false;
  else if (lab.lessonBar.lesson && key.length > 1) lab.lessonBar.click(forwards);
  else if (presenting() || key.length === 1) step(lab, forwards);
  else return false;
  return true;
}

export function watchKeys(currentLab) {
  addEventListener("keydown", (event) => {
    // A clicker goes on working after a value has been typed or picked.
    const clicked = event.key.startsWith("Page") && (presenting() || currentLab()?.lessonBar.lesson) && event.target.matches(".control :is(input, select)");
    if (clicked && !event.target.matches("[type=range]")) event.target.blur();
    const typing = !clicked && event.target.matches("textarea, select, input:not([type=range], [type=checkbox]), dialog *");
    if (typing || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    if (press(currentLab(), event)) event.preventDefault();
  });
  // What the lecturer's mouse has used gives the keys back, or Space and a clicker's arrows would go to it.
  addEventListener("click", ({ detail, target }) => {
    const used = document.activeElement;
    if (detail && presenting() && !target.closest("dialog") && used.matches(".screen :is(button, summary, [type=checkbox], [type=range])")) used.blur();
  });
  document.addEventListener("fullscreenchange", () => document.fullscreenElement || setPresenting(false, currentLab()));
}
