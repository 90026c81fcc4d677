// Runs before anything is drawn, so that a dark page never flashes white.
{
  let theme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  try {
    theme = JSON.parse(localStorage.getItem("glassbox:theme")) ?? theme;
  } catch {
    // Storage is refused in some embedded frames.
  }
  document.documentElement.dataset.bsTheme = theme;
}
