// Turns the server's colour roles ("@ink", "@c0/0.5") into the current theme's colours.
import { keep } from "./storage.mjs";

let resolved = new Map();

function variable(name) {
  if (!resolved.has(name)) resolved.set(name, getComputedStyle(document.documentElement).getPropertyValue(name).trim());
  return resolved.get(name);
}

export function channels(role) {
  const hex = variable(`--gb-${role}`);
  return [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
}

export function color(text) {
  if (text[0] !== "@") return text;
  const [role, opacity] = text.slice(1).split("/");
  return opacity ? `rgba(${channels(role)},${opacity})` : variable(`--gb-${role}`);
}

export const fontFamily = () => variable("--gb-font");

// How much larger than usual type, lines and points are drawn
export const magnification = () => Number(variable("--gb-magnification"));

export function forgetTheme() {
  resolved = new Map();
}

export function switchTheme() {
  const page = document.documentElement.dataset;
  page.bsTheme = page.bsTheme === "dark" ? "light" : "dark";
  keep("theme", page.bsTheme);
}

// The look of every Plotly figure
export function plotlyTemplate({ main, narrow }) {
  const small = narrow || !main;
  // At the full magnification, a side figure's words would leave no room for its curves.
  const size = (small ? 11 : 12.5) * magnification() ** (main ? 1 : 0.5);
  const axis = {
    gridcolor: color("@ink/0.07"),
    linecolor: color("@ink/0.25"),
    tickcolor: color("@ink/0.25"),
    zeroline: false,
    title: { font: { size: size + 0.5, color: color("@ink") } },
  };
  const flat = { ...axis, showline: true, ticks: "outside", ticklen: 3, automargin: true };
  flat.title = { ...axis.title, standoff: small ? 4 : 8 };
  const solid = { ...axis, gridcolor: color("@faint"), showbackground: false, showspikes: false, tickfont: { size: size - 1 } };
  return {
    layout: {
      font: { family: fontFamily(), size, color: color("@muted") },
      paper_bgcolor: "rgba(0,0,0,0)",
      plot_bgcolor: "rgba(0,0,0,0)",
      colorway: [0, 1, 2, 3, 4, 5, 6, 7].map((index) => color(`@c${index}`)),
      margin: { l: 6, r: 10, t: 6, b: 6 },
      minreducedheight: 24,
      xaxis: flat,
      yaxis: flat,
      scene: { xaxis: solid, yaxis: solid, zaxis: solid },
      hovermode: "closest",
      hoverlabel: { bgcolor: color("@ink"), bordercolor: color("@ink"), font: { color: color("@paper") } },
      legend: { font: { size: size / magnification() ** (main ? 0.4 : 0) }, orientation: "h", x: 0, y: 1, yanchor: "bottom", itemclick: false, itemdoubleclick: false, bgcolor: "rgba(0,0,0,0)" },
      modebar: { bgcolor: color("@paper/0.8"), color: color("@muted"), activecolor: color("@accent"), orientation: "v" },
    },
  };
}
