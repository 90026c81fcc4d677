// What lies under the pointer on a figure's canvas. Each probe gives [distance in pixels, text], or nothing.
import { clamp, formatNumber } from "./dom.mjs";
import { corners, count, fieldBox, item } from "./layers.mjs";

const REACH = 12;

function nearest(items, distanceTo) {
  let best = [REACH, -1];
  for (let index = 0; index < items; index++) {
    const distance = distanceTo(index);
    if (distance < best[0]) best = [distance, index];
  }
  return best[1] < 0 ? null : best;
}

function vertex(layer, x, y, to) {
  const at = (index) => [item(layer.x, index) ?? NaN, item(layer.y, index) ?? NaN];
  const found = layer.hover && nearest(count(layer.x, layer.y), (index) => Math.hypot(to.x(at(index)[0]) - x, to.y(at(index)[1]) - y));
  return found && [found[0], [item(layer.notes, found[1]) || layer.name, to.describe(...at(found[1]))]];
}

const sides = (layer) => (layer.notes.length ? count(layer.x0, layer.y0, layer.x1, layer.y1) : 0);

export const PROBES = {
  points: vertex,
  lines: vertex,

  segments(layer, x, y, to) {
    const found = nearest(sides(layer), (index) => {
      const [x0, y0, x1, y1] = corners(layer, index, to);
      const along = clamp(((x - x0) * (x1 - x0) + (y - y0) * (y1 - y0)) / ((x1 - x0) ** 2 + (y1 - y0) ** 2), 0, 1);
      return Math.hypot(x0 + along * (x1 - x0) - x, y0 + along * (y1 - y0) - y) + 4;
    });
    return found && [found[0], [layer.notes[found[1]]]];
  },

  boxes(layer, x, y, to) {
    const found = nearest(sides(layer), (index) => {
      const [x0, y0, x1, y1] = corners(layer, index, to);
      return (x - x0) * (x - x1) <= 0 && (y - y0) * (y - y1) <= 0 ? 3 : Infinity;
    });
    return found && [found[0], [layer.notes[found[1]]]];
  },

  field(layer, x, y, to) {
    const { values, scale, exact } = layer;
    const [left, top, width, height] = fieldBox(layer, to);
    const [row, column] = [Math.floor((1 - (y - top) / height) * values.length), Math.floor(((x - left) / width) * values[0].length)];
    const cell = values[row]?.[column];
    if (!scale.title || cell === undefined || (exact ? Number.isNaN(cell) : cell === 255)) return null;
    const value = exact ? cell : scale.low + (cell / 254) * (scale.high - scale.low);
    const relation = exact ? "=" : cell === 0 ? "≤" : cell === 254 ? "≥" : "≈";
    const digits = exact ? 4 : 2;
    const shown = scale.format.endsWith("%") ? `${formatNumber(100 * value, digits)}%` : formatNumber(value, digits);
    const centre = [left + ((column + 0.5) * width) / values[0].length, top + height - ((row + 0.5) * height) / values.length];
    return [REACH, [`${scale.title} ${relation} ${shown}`, to.describe(to.unitX(centre[0]), to.unitY(centre[1]))]];
  },
};

export function hoverText(layers, x, y, to) {
  const found = layers.map((layer) => PROBES[layer.kind]?.(layer, x, y, to)).filter(Boolean);
  const closest = found.reduce((best, each) => (each[0] <= best[0] ? each : best), [Infinity, []]);
  return closest[1].filter(Boolean).join("\n");
}
