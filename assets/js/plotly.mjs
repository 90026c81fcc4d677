// Loading Plotly, and preparing the server's figures for it.
import { color, plotlyTemplate } from "./theme.mjs";

// Two partial bundles, each a third of the whole library. The document loads the 2-D one; the 3-D one comes on demand.
const flat = new Promise((resolve) => {
  if (window.Plotly) resolve(window.Plotly);
  else document.getElementById("plotly").addEventListener("load", () => resolve(window.Plotly));
});
let solid = null;

export function loadPlotly(scene) {
  if (!scene) return flat;
  return (solid ??= flat.then(
    (library) =>
      new Promise((resolve, reject) => {
        const script = Object.assign(document.createElement("script"), { src: new URL("../vendor/plotly-gl3d.min.js", import.meta.url) });
        script.onload = () => {
          resolve(window.Plotly);
          window.Plotly = library;
        };
        script.onerror = () => {
          solid = null;
          reject(new Error("The 3-D code could not be loaded."));
        };
        document.head.append(script);
      }),
  ));
}

let webgl;
let inSoftware = false;
export function hasWebgl() {
  if (webgl === undefined) {
    const context = document.createElement("canvas").getContext("webgl");
    const facts = context?.getExtension("WEBGL_debug_renderer_info");
    inSoftware = /swiftshader|llvmpipe|basic render/i.test(facts ? context.getParameter(facts.UNMASKED_RENDERER_WEBGL) : "");
    context?.getExtension("WEBGL_lose_context")?.loseContext();
    webgl = Boolean(context);
  }
  return webgl;
}

const TEXT = /^(text|name|ticktext|hovertext|x|y|labels)$/;
export const escaped = (text) => text.replace(/[&<>$]/g, (mark) => `&#${mark.charCodeAt(0)};`).replaceAll("\n", "<br>");

// A copy, since Plotly writes into what it is given, with the theme's colours and with text kept as text
function prepare(value, key = "") {
  if (typeof value === "string") return /color/.test(key) ? color(value) : TEXT.test(key) ? escaped(value) : value;
  if (value === null || typeof value !== "object" || ArrayBuffer.isView(value)) return value;
  if (Array.isArray(value)) return value.map((each) => prepare(each, key));
  return Object.fromEntries(Object.entries(value).map(([name, each]) => [name, prepare(each, name)]));
}

// Left to itself, Plotly calls a scene's axes x, y and z, and gives seven digits.
function nameAxesOnHover(data, scene) {
  for (const axis of [scene.xaxis, scene.yaxis, scene.zaxis]) axis.hoverformat ??= axis.tickformat?.endsWith("%") ? ".1%" : ".4~g";
  const line = (part) => (part === "text" ? "%{text}" : `${scene[`${part}axis`].title.text.replaceAll("%", "&#37;") || part}: %{${part}}`);
  for (const trace of data) {
    const parts = trace.hoverinfo?.match(/\b(text|[xyz])\b/g);
    if (parts) trace.hovertemplate ??= `${parts.map(line).join("<br>")}<extra></extra>`;
  }
}

export function plotlyFigure(plot, { main, width, height }) {
  const { data, layout } = prepare(plot);
  layout.showlegend ??= data.some((trace) => trace.showlegend ?? trace.name);
  // Plotly sets a wrapped legend in columns as wide as its longest entry, but groups each at their own width.
  data.forEach((trace, index) => (trace.legendgroup ??= String(index)));
  layout.legend = { traceorder: "grouped", tracegroupgap: 0, ...layout.legend };
  if (layout.scene) nameAxesOnHover(data, layout.scene);
  // A finger on a 2-D figure scrolls the page.
  if (!layout.scene && (!main || matchMedia("(pointer: coarse)").matches)) layout.dragmode = false;
  // A scene is fitted to its height, so a narrow one would lose the labels at its sides.
  const box = layout.scene?.aspectratio ?? {};
  for (const side of Object.keys(box)) box[side] *= Math.min(width / height / (width < 480 ? 1.5 : 1.2), 1);
  const buttons = layout.scene ? ["resetCameraDefault3d"] : ["zoom2d", "pan2d", "resetScale2d"];
  return {
    data: data.length ? data : [{ x: [], y: [] }],
    layout: { ...layout, width, height, template: plotlyTemplate({ main, narrow: width < 480 }) },
    config: {
      displayModeBar: main && layout.dragmode !== false && "hover",
      modeBarButtons: [buttons],
      displaylogo: false,
      showSendToCloud: false,
      showTips: false,
      doubleClick: "reset",
      plotGlPixelRatio: inSoftware ? 1 : 2, // without a graphics card, each further pixel is a wait
      scrollZoom: Boolean(layout.scene),
    },
  };
}

// Plotly resamples every surface to between 120 and 720 points a side, which takes most of a redraw and adds nothing
// to a grid that is fine already. It has no setting for that, so the rule is replaced once a surface gives access to it.
const SURFACE_SIDE = 64;
const AS_IT_IS = 1 + 1e-9; // at exactly 1 it would pick the point before the one under the mouse
export function resampleLess(graph) {
  const surface = Object.values(graph._fullLayout.scene?._scene.traces ?? {}).find((trace) => trace.estimateScale);
  if (surface) Object.getPrototypeOf(surface).estimateScale = (points) => Math.max(Math.floor(SURFACE_SIDE / points), AS_IT_IS);
}

// Browsers allow only a few WebGL contexts, and free one only when it is collected.
export function discardPlot(library, graph) {
  const context = graph._fullLayout?.scene?._scene?.glplot?.gl;
  library?.purge(graph);
  context?.getExtension("WEBGL_lose_context")?.loseContext();
}
