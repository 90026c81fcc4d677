// A figure in words, for a screen reader: its axes, and the course of each named curve or set of points.
import { formatNumber } from "./dom.mjs";
import { count, item } from "./layers.mjs";

const say = (value) => formatNumber(value, 3);

function axisText(axis, direction) {
  if (!axis?.visible || !axis.title.text) return "";
  const range = axis.range?.map((end) => say(axis.type === "log" ? 10 ** end : end));
  return `${direction}: ${axis.title.text}${range ? `, ${range.join(" to ")}` : ""}.`;
}

function layerText(layer) {
  if (layer.summary) return layer.summary;
  if (layer.kind === "rule" && layer.label) return `Marked at ${say(layer.x ?? layer.y ?? NaN)}: ${layer.label}.`;
  if (layer.kind === "labels" && layer.text.length <= 30) return `Labels: ${layer.text.join("; ")}.`;
  if (layer.kind === "field" && layer.scale.title) return `Shaded by ${layer.scale.title}.`;
  if (layer.kind === "boxes" && layer.notes.length && layer.notes.length <= 30) return `${layer.notes.join("; ")}.`;
  if (layer.kind === "points" && layer.name && count(layer.x, layer.y)) return `${layer.name}: ${count(layer.x, layer.y)} marked.`;
  if (layer.kind !== "lines" || !layer.hover) return layer.kind === "lines" && layer.name ? `${layer.name} is drawn.` : "";
  const heights = Array.from(layer.y).filter(Number.isFinite);
  if (!heights.length) return "";
  const lowest = heights.reduce((a, b) => Math.min(a, b));
  const where = item(layer.x, Array.prototype.indexOf.call(layer.y, lowest));
  return `${layer.name || "A curve"} runs from ${say(heights[0])} to ${say(heights.at(-1))}, and is lowest, ${say(lowest)}, at ${say(where)}.`;
}

export function summarize({ title, plot, layers, stamp }) {
  const { xaxis, yaxis, zaxis } = plot.layout.scene ?? plot.layout;
  const traces = plot.data.filter(({ type, name }) => type && name).map(({ name }) => name);
  const parts = [`${title}.`, stamp, axisText(xaxis, "Across"), axisText(yaxis, zaxis ? "Deep" : "Up"), axisText(zaxis, "Up")];
  return [...parts, ...layers.map(layerText), traces.length && `Shows ${traces.join(", ")}.`].filter(Boolean).join(" ");
}
