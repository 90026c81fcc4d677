// Every page loads this file, so the data page's own code is fetched only when Dash has rendered that page.
let root = null;

async function attach() {
  if (root?.isConnected) return;
  const found = (root = document.querySelector("[data-tables]"));
  if (found) (await import("./data/page.mjs")).start(found);
}

new MutationObserver(attach).observe(document.body, { childList: true, subtree: true });
attach();
