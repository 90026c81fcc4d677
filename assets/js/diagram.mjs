// Paints a network diagram, and answers the pointer on it: exact values, an enlarged unit, clicks that write settings.
import { BEND, font, layoutOf, partAt, textWidth } from "./diagram-layout.mjs";
import { clamp, formatNumber } from "./dom.mjs";
import { PROBES } from "./hover.mjs";
import { PAINTERS, rasterize } from "./layers.mjs";
import { color, magnification } from "./theme.mjs";

const pointers = new WeakMap(); // a figure's context → where the pointer is on it, so that a film plays on under it

function write(context, text, x, y, size, fill, { align = "center", weight = 450, most } = {}) {
  Object.assign(context, { font: font(size, weight), textAlign: align, textBaseline: "middle", fillStyle: color(fill) });
  const lines = text.split("\n");
  lines.forEach((line, index) => context.fillText(line, x, y + (index - (lines.length - 1) / 2) * size * 1.25 * magnification(), most));
}

function shape(context, x, y, width, height, radius, fill, outline, thickness = 1) {
  context.beginPath();
  context.roundRect(x - width / 2, y - height / 2, width, height, radius);
  Object.assign(context, { fillStyle: color(fill || "@paper"), strokeStyle: color(outline || "@paper"), lineWidth: thickness });
  if (fill) context.fill();
  if (outline) context.stroke();
}

function paintLink(context, link, { curved, links }, emphasis) {
  const [x0, y0, x1, y1] = link.ends;
  const strength = 1 - Math.exp(-Math.abs(link.value) / 1.6); // never quite full, so that a large weight still grows
  const thickest = (links.length < 60 ? 7 : curved ? 4.5 : emphasis > 1 ? 3 : 1) * magnification();
  context.lineWidth = Math.max(strength * thickest * (link.isBias ? 0.45 : 1), link.chip ? 1.5 : 0.5);
  context.globalAlpha = Math.min((curved ? 0.16 + 0.7 * strength : 0.04 + 0.9 * strength ** 1.5) * emphasis * (link.chip ? 1.8 : link.isBias ? 0.6 : 1), 1);
  context.strokeStyle = color(link.value < 0 ? "@c0" : "@c1");
  context.setLineDash(link.isBias && curved && !link.chip ? [4, 4] : []);
  context.beginPath();
  context.moveTo(x0, y0);
  if (curved) context.bezierCurveTo(x0 + BEND * (x1 - x0), y0, x1 - BEND * (x1 - x0), y1, x1, y1);
  else context.lineTo(x1, y1);
  context.stroke();
}

function paintChip(context, { gap, row, at, chip: { text, x, y, width, height } }, { type }) {
  const chosen = gap.chosen?.[0] === row && gap.chosen[1] === at;
  shape(context, x, y, width, height, 6, "@paper", chosen ? "@ink" : gap.lit ? "@accent" : "@ink/0.2", chosen ? 2 : 1);
  write(context, text, x, y + 0.5, type, gap.lit ? "@accent" : "@ink");
}

function paintMap(context, layer, { unit, column, row }, x, y, size) {
  const image = rasterize({ values: column.maps[row], scale: { stops: unit.stops ?? layer.stops } });
  context.drawImage(image, x - size / 2, y - size / 2, size, size);
}

function paintNode(context, layer, node, { type }, hovered) {
  const { unit, column, index, x, y, size } = node;
  const outline = hovered ? "@ink" : column.lit ? "@accent" : unit.off ? "@faint" : "@ink/0.55";
  if (column.maps) {
    context.globalAlpha = unit.off && !hovered ? 0.22 : 1;
    paintMap(context, layer, node, x, y, size);
    context.globalAlpha = 1;
    shape(context, x, y, size + 1, size + 1, Math.min(4, size / 8), "", outline, hovered ? 2.5 : size > 24 ? 1.5 : 1);
  } else {
    shape(context, x, y, size, size, size / 2, "@paper");
    shape(context, x, y, size, size, size / 2, column.lit ? "@accent/0.1" : "@ink/0.04", outline, hovered || column.lit ? 2.5 : 1.5);
  }
  if (unit.text && size > 22) write(context, unit.text, x, y, Math.min(type, size / 3), "@ink", { most: size - 6 });
  const under = [index ? unit.label : "", unit.caption].filter(Boolean);
  under.forEach((text, line) => {
    const down = y + size / 2 + (type - 1 + 1.25 * type * line) * magnification();
    write(context, text, x, down, type, text === unit.caption ? "@accent" : "@ink", { weight: text === unit.caption ? 600 : 450 });
  });
  const fits = Math.min(type, Math.max(size * 1.1, 8));
  if (!index && unit.label && size > 6) write(context, unit.label, x - size / 2 - 6, y, fits, unit.off ? "@muted" : "@ink", { align: "right", most: x - size / 2 - 8 });
}

// A card beside the pointer's unit, with its map enlarged under the training points
function paintLoupe(context, layer, node, to, [pointerX, pointerY]) {
  const { unit, column, row } = node;
  const side = Math.round(clamp(Math.min((to.right - to.left) * 0.42, to.bottom - to.top - 100), 60, 250));
  const [low, high, reach] = column.extent.map((values) => values[row]);
  const map = column.maps[row];
  const share = [(pointerX - node.x) / node.size + 0.5, (pointerY - node.y) / node.size + 0.5].map((at) => clamp(at, 0, 0.999));
  const level = map[map.length - 1 - Math.floor(share[1] * map.length)][Math.floor(share[0] * map[0].length)];
  const digit = 10 ** Math.ceil(Math.log10(reach / column.shades)); // the last that the map's shades can tell
  const here = clamp(digit * Math.round((column.centre + (level / 127 - 1) * reach) / digit), low, high);
  const bias = node.index ? `Bias ${formatNumber(layer.edges[node.index - 1].values[row].at(-1))}` : "";
  const lines = [`From ${formatNumber(low, 3)} to ${formatNumber(high, 3)}; here ≈ ${formatNumber(here, 3)}`, bias, unit.note].filter(Boolean);
  const step = 15 * magnification();
  const [width, height] = [side + 16, side + 22 + step * (lines.length + 1)];
  const rightwards = node.x < (to.left + to.right) / 2;
  const x = clamp(node.x + (rightwards ? 1 : -1) * (node.size / 2 + 26 + width / 2), to.left + width / 2 + 2, to.right - width / 2 - 2);
  const top = Math.max(Math.min(node.y - height / 2, to.bottom - height - 4), to.top + 2);
  shape(context, x, top + height / 2 + 2, width + 4, height + 4, 12, "@ink/0.08");
  shape(context, x, top + height / 2, width, height, 10, "@paper", "@ink/0.3");
  write(context, unit.name, x, top + 5 + step / 2, 12, "@ink", { weight: 600, most: side });
  const [left, upper] = [x - side / 2, top + 8 + step];
  context.globalAlpha = 0.7; // paler, so that points of the same colour stand out
  paintMap(context, layer, node, x, upper + side / 2, side);
  context.globalAlpha = 1;
  const onMap = { x: (at) => left + (at / 255) * side, y: (at) => upper + (1 - at / 255) * side };
  for (const dots of layer.dots) PAINTERS.points(context, { ...dots, size: 5.5 }, onMap);
  shape(context, left + share[0] * side, upper + share[1] * side, 9, 9, 5, "", "@ink", 1.5);
  lines.forEach((line, index) => write(context, line, x, upper + side + 6 + (index + 0.5) * step, 11, "@muted", { most: side + 8 }));
}

PAINTERS.diagram = (context, layer, to) => {
  const layout = layoutOf(layer, to);
  const pointer = pointers.get(context);
  const { node, link, button } = pointer ? partAt(layout, ...pointer) : {};
  const anyLit = layer.edges.some(({ lit }) => lit);
  const inFocus = (each) => each === link || each.source === node || each.target === node;
  const focused = node && !node.unit.off;
  context.lineCap = "butt";
  for (const each of layout.links) if (!inFocus(each)) paintLink(context, each, layout, focused ? 0.25 : anyLit && !each.gap.lit ? 0.6 : 1);
  for (const each of layout.links.filter(inFocus)) paintLink(context, each, layout, each === link ? 9 : 1.8);
  context.globalAlpha = 1;
  context.setLineDash([]);
  for (const { column, x, nodes, bias } of layout.places) {
    const title = textWidth(column.title, layout.type) < layout.spacing - 4 ? column.title : column.title.split(" ").at(-1);
    write(context, title, x, to.top + 11 * magnification(), layout.type, column.lit ? "@accent" : "@muted", { weight: 550, most: layout.spacing });
    for (const each of nodes) paintNode(context, layer, each, layout, each === node);
    if (!bias.shown) continue;
    shape(context, x, bias.y, bias.size, bias.size, bias.size / 2, "@paper", "@ink/0.4");
    write(context, "1", x, bias.y + 0.5, 10, "@muted");
    if (!bias.index) write(context, "bias", x - bias.size / 2 - 5, bias.y, layout.type - 1, "@muted", { align: "right" });
  }
  for (const each of layout.links) if (each.chip) paintChip(context, each, layout);
  for (const each of layout.buttons) {
    const role = !each.click ? "@faint" : each === button ? "@accent" : "@muted";
    shape(context, each.x, each.y, 2 * each.radius, 2 * each.radius, each.radius, "@paper", each === button ? role : "@ink/0.2");
    write(context, each.sign, each.x, each.y, 13, role, { weight: 550 });
  }
  if (node?.column.maps) paintLoupe(context, layer, node, to, pointer);
};

PROBES.diagram = (layer, x, y, to) => {
  const { node, link, button } = partAt(layoutOf(layer, to), x, y);
  if (button?.click) return [0, [button.name]];
  if (node && !node.column.maps) return [0, [node.unit.name, node.unit.note]];
  if (!link) return null;
  const route = link.isBias ? link.target.unit.name : `${link.source.unit.name} → ${link.target.unit.name}`;
  return [0, [`${link.isBias ? "Bias" : "Weight"} ${formatNumber(link.value, 5)}`, route]];
};

export function watchDiagram(figure) {
  const { host, context, lab } = figure;
  const diagram = () => figure.spec?.layers.find(({ kind }) => kind === "diagram");
  let painting = null;
  function point(at) {
    pointers.set(context, at);
    painting ??= requestAnimationFrame(() => ((painting = null), figure.paint()));
  }
  function changeAt(event) {
    const to = figure.mapping();
    const { node, link, button } = to ? partAt(layoutOf(diagram(), to), ...figure.pointer(event)) : {};
    return (node?.unit ?? link ?? button)?.click;
  }
  host.addEventListener("pointermove", (event) => {
    if (!diagram() || event.pointerType !== "mouse") return;
    point(figure.pointer(event));
    host.dataset.cursor = changeAt(event) ? "pointer" : "";
  });
  host.addEventListener("pointerleave", ({ pointerType }) => pointerType === "mouse" && pointers.get(context) && point(null));
  host.addEventListener("pointerup", (event) => {
    if (!diagram() || event.button) return;
    const change = changeAt(event);
    point(change && event.pointerType !== "mouse" ? null : figure.pointer(event));
    if (change) lab.change(change);
  });
}
