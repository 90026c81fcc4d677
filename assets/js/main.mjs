// Attaches a Lab to whichever lab page Dash has rendered, and runs the navigation bar's buttons.
import { Lab } from "./lab.mjs";
import { switchTheme } from "./theme.mjs";

let lab = null;

function attach() {
  if (lab?.root.isConnected) return;
  lab?.close();
  const root = document.querySelector("[data-lab]");
  lab = root && new Lab(root);
  if (lab) root.lab = lab;
}

new MutationObserver(attach).observe(document.body, { childList: true, subtree: true });
attach();

// Dash does not see replaceState, so it keeps the page when a link or the back button changes only the settings.
for (const type of ["popstate", "_dashprivate_pushstate"]) {
  addEventListener(type, () => {
    document.querySelector(".top").classList.remove("open");
    lab?.followAddress();
  });
}
addEventListener("pagehide", () => lab?.leaveJobs());

document.addEventListener("click", ({ target }) => {
  const action = target.closest("[data-action]")?.dataset.action;
  if (action === "menu") target.closest(".top").classList.toggle("open");
  if (action === "theme") {
    switchTheme();
    lab?.restyle();
  }
});
