// Attaches a Lab to whichever lab page Dash has rendered, and runs the buttons that stand around it.
import { setText } from "./dom.mjs";
import { Lab } from "./lab.mjs";
import { togglePresenting, watchKeys } from "./present.mjs";
import { share } from "./share.mjs";
import { recall } from "./storage.mjs";
import { takeHome } from "./take-home.mjs";
import { switchTheme } from "./theme.mjs";

let lab = null;

function attach() {
  if (lab?.root.isConnected) return;
  lab?.close();
  const root = document.querySelector("[data-lab]");
  lab = root && new Lab(root);
  if (lab) root.lab = lab;
  for (const badge of document.querySelectorAll("[data-progress]")) {
    const done = Math.min(recall(`done:${badge.dataset.progress}`, []).length, badge.dataset.of);
    setText(badge, done ? `✓ ${done} of ${badge.dataset.of}` : "");
  }
}

new MutationObserver(attach).observe(document.body, { childList: true, subtree: true });
attach();
watchKeys(() => lab);

// Dash does not see replaceState, so it keeps the page when a link or the back button changes only the settings.
for (const type of ["popstate", "_dashprivate_pushstate"]) {
  addEventListener(type, () => {
    document.querySelector(".top").classList.remove("open");
    lab?.followAddress();
  });
}
addEventListener("pagehide", () => lab?.leaveJobs());

const ACTIONS = {
  menu: () => document.querySelector(".top").classList.toggle("open"),
  theme: () => (switchTheme(), lab?.restyle()),
  present: () => togglePresenting(lab),
  share: () => share(lab),
  export: () => takeHome(lab),
  pin: () => lab.pin.toggle(),
  job: () => lab.toggleJob(),
  reset: () => lab.reset(),
  resample: () => lab.change({ seed: lab.fit("seed", (lab.reply.values.seed + 1 + Math.floor(Math.random() * lab.settings.seed.max)) % (lab.settings.seed.max + 1)) }),
};
document.addEventListener("click", ({ target }) => ACTIONS[target.closest("[data-action]")?.dataset.action]?.());
