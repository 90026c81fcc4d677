// Where each part of a network diagram (components/network_diagram.py) lies, in pixels, and which is under the pointer.
import { clamp } from "./dom.mjs";
import { fontFamily, magnification } from "./theme.mjs";

const ruler = new OffscreenCanvas(1, 1).getContext("2d");
export const font = (size, weight = 450) => `${weight} ${size * magnification()}px ${fontFamily()}`;
export function textWidth(text, size) {
  ruler.font = font(size);
  return Math.max(...text.split("\n").map((line) => ruler.measureText(line).width));
}

// The box that holds an edge's numbers: short of the middle, where edges cross
function withChip(link, type) {
  const { gap, row, at, target, isBias } = link;
  const text = gap.texts[row][at];
  const [width, height] = [textWidth(text, type) + 10, (text.split("\n").length * type * 1.25 + 5) * magnification()];
  const crown = target.y - target.size / 2;
  const ends = isBias ? [target.x, crown - 12 - height / 2, target.x, crown] : link.ends;
  const [x, y] = isBias ? ends : along(link, link.source.y === target.y ? 0.5 : gap.values.length > 1 ? 0.35 : 0.42, true);
  return { ...link, ends, chip: { text, x, y, width, height } };
}

// The largest type at which this many columns, and the numbers between them, fit side by side
const fittingType = (width, columns) => (width - 35 - 16 * (columns - 1)) / (10.9 * columns - 5.2);
const SMALLEST_TYPE = 9;

// The three columns around what is lit, or around the chosen edge when everything is. Arrows point to the others.
function closeUp({ columns, edges }) {
  const gap = edges.findLastIndex(edges.every(({ lit }) => lit) ? ({ chosen }) => chosen : ({ lit }) => lit);
  const from = clamp(Math.max(columns.findLastIndex(({ lit }) => lit), gap + 1) - 2, 0, columns.length - 3);
  const [first, middle, last] = columns.slice(from);
  const before = from ? { title: `← ${first.title}` } : {};
  const after = from + 3 < columns.length ? { title: `${last.title} →` } : {};
  return { columns: [{ ...first, ...before }, middle, { ...last, ...after }], edges: edges.slice(from, from + 2) };
}

function arrange(layer, to) {
  const zoom = magnification();
  const [width, height] = [to.right - to.left, to.bottom - to.top];
  // With numbers written on the edges, each unit has its bias above it, where the number cannot meet another.
  const annotated = layer.edges.some(({ texts }) => texts.length);
  const cramped = annotated && layer.columns.length > 3 && fittingType(width, layer.columns.length) < SMALLEST_TYPE;
  const { columns, edges } = cramped ? closeUp(layer) : layer;
  const type = annotated ? Math.min(fittingType(width, columns.length) / zoom, 14) : width < 480 ? 10.5 : 12;
  const steppers = columns.some(({ more, fewer }) => more || fewer);
  // Annotated units sit low: the bias above one takes more room than the δ below it. An output also has its target there.
  const targetLine = columns.at(-1).units.length > 1 ? 14 : 0;
  const [top, foot] = [to.top + (steppers ? 46 : annotated ? 35 : 24) * zoom, to.bottom - (annotated ? targetLine - 18 : 30) * zoom];
  const widest = (column) => Math.max(0, ...column.units.map(({ label }) => textWidth(label, type)));
  const left = to.left + Math.min(widest(columns[0]), width / 4) + 10;
  const room = Math.min(((to.right - left) / columns.length) * 0.62, 84 * zoom);
  const sizes = columns.map(({ units, maps }, index) => {
    const pitch = (foot - top) / units.length;
    const isOutput = index === columns.length - 1;
    const under = annotated ? 58 + (isOutput ? targetLine : 0) : isOutput ? 16 : 0;
    const largest = maps ? (index ? 84 : 46) : annotated ? 5.7 * type : 30;
    return Math.max(Math.round(Math.min(room, largest * zoom, pitch * 0.88 - under * zoom)), 3);
  });
  const first = left + sizes[0] / 2;
  const last = to.right - Math.max(sizes.at(-1), Math.min(widest(columns.at(-1)), width / 4), 44) / 2 - 6;
  const spacing = (last - first) / (columns.length - 1);

  const places = columns.map((column, index) => {
    const [x, size] = [Math.round(first + index * spacing), sizes[index]];
    const pitch = Math.min((foot - top) / column.units.length, Math.max((annotated ? 3.4 : 2.6) * size, (foot - top) / 5));
    const y = (row) => Math.round((top + foot) / 2 + (row - (column.units.length - 1) / 2) * pitch);
    const nodes = column.units.map((unit, row) => ({ unit, column, index, row, x, y: y(row), size }));
    const bias = { unit: { name: "Bias" }, index, x, y: foot + 16 * zoom, size: 16 * zoom, shown: index < edges.length && !annotated };
    return { column, x, nodes, bias };
  });

  const links = edges.flatMap((gap, index) => {
    const sources = [...places[index].nodes.filter(({ unit }) => !unit.off), places[index].bias];
    return places[index + 1].nodes.flatMap((target, row) =>
      sources.map((source, at) => {
        const isBias = at === sources.length - 1;
        const link = { gap, source, target, row, at, isBias, value: gap.values[row][at], click: gap.clicks[row]?.[at] };
        link.ends = [source.x + source.size / 2, source.y, target.x - target.size / 2, target.y];
        return annotated ? withChip(link, type) : link;
      }),
    );
  });

  const radius = Math.min(10 * zoom, spacing / 4 - 3);
  const buttons = places.flatMap(({ column, x }) =>
    column.more || column.fewer
      ? [["−", column.fewer, -1, "Remove a unit"], ["+", column.more, 1, "Add a unit"]].map(([sign, click, side, name]) => ({
          ...{ sign, click, name, radius },
          ...{ x: x + side * (radius + 2), y: to.top + 31 * zoom },
        }))
      : [],
  );
  return { places, links, buttons, spacing, type, size: `${width} ${height} ${zoom}`, curved: links.length < 500 };
}

const arranged = new WeakMap();
export function layoutOf(layer, to) {
  const size = `${to.right - to.left} ${to.bottom - to.top} ${magnification()}`;
  if (arranged.get(layer)?.size !== size) arranged.set(layer, arrange(layer, to));
  return arranged.get(layer);
}

export const BEND = 0.42; // how far along an edge its control points lie

// The point a share t of the way along an edge
export function along({ ends: [x0, y0, x1, y1] }, t, curved) {
  if (!curved) return [x0 + t * (x1 - x0), y0 + t * (y1 - y0)];
  const [early, late] = [3 * t * (1 - t) ** 2, 3 * t * t * (1 - t)];
  return [x0 + (x1 - x0) * (early * BEND + late * (1 - BEND) + t ** 3), y0 + (y1 - y0) * (late + t ** 3)];
}

// A node, a button or an edge
export function partAt({ places, links, buttons, curved }, x, y) {
  const button = buttons.find((each) => Math.hypot(each.x - x, each.y - y) <= each.radius + 2);
  if (button) return { button };
  const node = places.flatMap(({ nodes }) => nodes).find((each) => Math.max(Math.abs(each.x - x), Math.abs(each.y - y)) <= each.size / 2 + 1);
  if (node) return { node };
  const labelled = links.find(({ chip }) => chip && Math.abs(chip.x - x) <= chip.width / 2 && Math.abs(chip.y - y) <= chip.height / 2);
  if (labelled) return { link: labelled };
  let best = [7, null];
  for (const link of links.filter(({ ends }) => ends[0] < x && x < ends[2])) {
    const share = (x - link.ends[0]) / (link.ends[2] - link.ends[0]);
    for (let t = share - 0.1; t <= share + 0.1; t += 0.01) {
      const [across, down] = along(link, clamp(t, 0, 1), curved);
      const distance = Math.hypot(across - x, down - y);
      if (distance < best[0]) best = [distance, link];
    }
  }
  return { link: best[1] };
}
