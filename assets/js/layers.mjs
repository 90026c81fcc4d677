// A painter for each layer of components/layers.py. `to` maps axis units to pixels: see Figure.mapping.
import { clamp } from "./dom.mjs";
import { channels, color, fontFamily, magnification } from "./theme.mjs";

// An attribute is one value for all items, or one for each.
export const item = (attribute, index) => (typeof attribute === "object" && attribute !== null ? attribute[index] : attribute);
export const count = (...attributes) => attributes.find((each) => typeof each === "object" && each !== null)?.length ?? 1;

const DASHES = { solid: [], dash: [6, 4], dot: [1.5, 3.5] };
const FAR = 1e5; // canvases drop a path that has a much larger coordinate
const near = (pixels) => clamp(pixels, -FAR, FAR);

function pen(context, stroke, width, dash = "solid") {
  context.strokeStyle = color(stroke);
  context.lineWidth = width * magnification();
  context.setLineDash(DASHES[dash].map((length) => length * magnification()));
}

const polygon = (corners, radius, turn = 0) =>
  Array.from({ length: corners }, (_, index) => {
    const angle = turn + (2 * Math.PI * index) / corners;
    return [item(radius, index % 2) * Math.sin(angle), -item(radius, index % 2) * Math.cos(angle)];
  });

const OUTLINES = {
  "triangle-up": polygon(3, 1.3),
  "triangle-down": polygon(3, 1.3, Math.PI),
  square: polygon(4, 1.25, Math.PI / 4),
  diamond: polygon(4, 1.3),
  star: polygon(10, [1.4, 0.6]),
  cross: [[-3, -1], [-1, -1], [-1, -3], [1, -3], [1, -1], [3, -1], [3, 1], [1, 1], [1, 3], [-1, 3], [-1, 1], [-3, 1]].map((corner) => corner.map((at) => at * 0.38)),
};

function traceSymbol(context, symbol, x, y, radius) {
  context.beginPath();
  if (symbol === "circle") return context.arc(x, y, radius, 0, 2 * Math.PI);
  if (symbol === "x") {
    for (const slope of [1, -1]) {
      context.moveTo(x - radius * 0.8, y - radius * 0.8 * slope);
      context.lineTo(x + radius * 0.8, y + radius * 0.8 * slope);
    }
    return;
  }
  for (const [across, down] of OUTLINES[symbol]) context.lineTo(x + across * radius, y + down * radius);
  context.closePath();
}

function canvasOf(width, height) {
  return new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
}

// Copying a ready-made symbol is several times quicker than filling and stroking its outline for each point.
const sprites = new Map();
function sprite({ symbol, hollow, width }, role, size, scale) {
  const radius = Math.min(Math.round(2 * size) / 4, 100);
  if (!(radius > 0)) return null;
  const key = [symbol, hollow, width, color(role), color("@paper"), radius, scale].join();
  if (sprites.size > 3000) sprites.clear();
  if (!sprites.has(key)) {
    const half = Math.ceil((1.4 * radius + (width ?? 1)) * scale) + 1;
    const context = canvasOf(2 * half, 2 * half);
    const outlined = hollow || symbol === "x";
    context.setTransform(scale, 0, 0, scale, half, half);
    Object.assign(context, { lineJoin: "round", lineCap: "round", lineWidth: outlined ? width : 1.25 });
    Object.assign(context, { strokeStyle: color(outlined ? role : "@paper/0.9"), fillStyle: color(role) });
    traceSymbol(context, symbol, 0, 0, radius);
    if (outlined || radius > 2.5) context.stroke();
    if (!outlined) context.fill();
    sprites.set(key, context.canvas.transferToImageBitmap());
  }
  return sprites.get(key);
}

// 256 packed colours along the scale; the last is clear, for "no value".
const ramps = new Map();
function ramp(stops, tint) {
  const key = `${stops.map(([at, role]) => at + color(role))}${tint}`;
  if (!ramps.has(key)) {
    const context = canvasOf(255, 1);
    const gradient = context.createLinearGradient(0, 0, 255, 0);
    for (const [at, role] of stops) gradient.addColorStop(at, color(role));
    context.fillStyle = gradient;
    context.fillRect(0, 0, 255, 1);
    const bytes = context.getImageData(0, 0, 256, 1).data;
    if (tint) for (let level = 0; level < 255; level++) bytes.set(tint, 4 * level);
    ramps.set(key, new Uint32Array(bytes.buffer));
  }
  return ramps.get(key);
}

const rasters = new Map(); // one scratch canvas for each size
export function rasterize({ values, classes, scale, exact }) {
  const [rows, columns] = [values.length, values[0].length];
  const key = `${rows} ${columns}`;
  if (!rasters.has(key)) rasters.set(key, [canvasOf(columns, rows), new ImageData(columns, rows)]);
  const [context, image] = rasters.get(key);
  const pixels = new Uint32Array(image.data.buffer);
  const colors = classes ? [0, 1, 2, 3, 4, 5, 6, 7].map((index) => ramp(scale.stops, channels(`c${index}`))) : [ramp(scale.stops)];
  const levelOf = (value) => (Number.isNaN(value) ? 255 : Math.round(254 * clamp((value - scale.low) / (scale.high - scale.low), 0, 1)));
  for (let row = 0; row < rows; row++) {
    const [line, labels, start] = [values[row], classes?.[row], (rows - 1 - row) * columns];
    for (let column = 0; column < columns; column++) {
      pixels[start + column] = colors[labels ? labels[column] % 8 : 0][exact ? levelOf(line[column]) : line[column]];
    }
  }
  context.putImageData(image, 0, 0);
  return context.canvas;
}

// The pixel rectangle that a field's cells cover: left, top, width and height
export function fieldBox({ values, x_range, y_range }, to) {
  const [left, right, bottom, top] = [...x_range.map(to.x), ...y_range.map(to.y)];
  const cell = [(right - left) / (values[0].length - 1 || 1), (bottom - top) / (values.length - 1 || 1)];
  return [left - cell[0] / 2, top - cell[1] / 2, right - left + cell[0], bottom - top + cell[1]];
}

function write(context, to, text, x, y, { fill, size, align, bold, halo }) {
  const height = size * magnification() * 1.2;
  context.font = `${bold ? 600 : 450} ${size * magnification()}px ${fontFamily()}`;
  context.textAlign = align;
  context.textBaseline = "middle";
  context.fillStyle = color(fill);
  pen(context, "@paper/0.85", 3);
  const lines = text.split("\n");
  const half = (lines.length * height) / 2;
  const middle = clamp(y, to.top + half, to.bottom - half);
  lines.forEach((line, index) => {
    const width = context.measureText(line).width;
    const before = width * { left: 0, center: 0.5, right: 1 }[align];
    const at = [clamp(x, to.left + before + 2, to.right - width + before - 2), middle - half + (index + 0.5) * height];
    if (halo) context.strokeText(line, ...at);
    context.fillText(line, ...at);
  });
}

export const PAINTERS = {
  field(context, layer, to) {
    const [left, top, width, height] = fieldBox(layer, to);
    context.imageSmoothingEnabled = layer.smooth;
    context.save();
    context.transform(width, 0, 0, height, left, top); // a reversed axis has a negative extent
    context.drawImage(rasterize(layer), 0, 0, 1, 1);
    context.restore();
  },

  lines(context, layer, to) {
    context.beginPath();
    let joined = false;
    for (let index = 0; index < layer.x.length; index++) {
      const [x, y] = [near(to.x(layer.x[index] ?? NaN)), near(to.y(layer.y[index] ?? NaN))];
      if (Number.isNaN(x + y)) joined = false;
      else if (joined) context.lineTo(x, y);
      else {
        context.moveTo(x, y);
        joined = true;
      }
    }
    if (layer.fill) {
      context.fillStyle = color(layer.fill);
      context.fill();
    }
    pen(context, layer.color, layer.width, layer.dash);
    if (layer.width) context.stroke();
  },

  points(context, layer, to) {
    const density = context.getTransform().a;
    context.save();
    context.resetTransform();
    let [role, size, image] = [];
    for (let index = 0, items = count(layer.x, layer.y); index < items; index++) {
      if (role !== item(layer.color, index) || size !== item(layer.size, index)) {
        [role, size] = [item(layer.color, index), item(layer.size, index)];
        image = sprite(layer, role, size, density * magnification());
      }
      const [x, y] = [to.x(item(layer.x, index) ?? NaN), to.y(item(layer.y, index) ?? NaN)];
      if (image) context.drawImage(image, Math.round(x * density - image.width / 2), Math.round(y * density - image.width / 2));
    }
    context.restore();
  },

  handle(context, layer, to) {
    for (const [size, fill] of [[26, `${layer.color}/0.2`], [13, layer.color]]) {
      PAINTERS.points(context, { ...layer, size, color: fill, symbol: "circle" }, to);
    }
  },

  segments(context, layer, to) {
    for (let index = 0, items = count(layer.x0, layer.y0, layer.x1, layer.y1); index < items; index++) {
      const [x0, y0, x1, y1] = corners(layer, index, to);
      const width = item(layer.width, index);
      if (!(width > 0)) continue;
      pen(context, item(layer.color, index), width, layer.dash);
      context.beginPath();
      context.moveTo(x0, y0);
      context.lineTo(x1, y1);
      for (const side of layer.arrow ? [-0.45, 0.45] : []) {
        const [angle, length] = [Math.atan2(y0 - y1, x0 - x1) + side, Math.min(5 + 2 * width, Math.hypot(x1 - x0, y1 - y0))];
        context.moveTo(x1, y1);
        context.lineTo(x1 + length * Math.cos(angle), y1 + length * Math.sin(angle));
      }
      context.stroke();
    }
  },

  boxes(context, layer, to) {
    for (let index = 0, items = count(layer.x0, layer.y0, layer.x1, layer.y1); index < items; index++) {
      const [x0, y0, x1, y1] = corners(layer, index, to);
      const [fill, outline] = [item(layer.fill, index), item(layer.outline, index)];
      context.beginPath();
      context.roundRect(x0, y0, x1 - x0, y1 - y0, layer.radius);
      if (fill) {
        context.fillStyle = color(fill);
        context.fill();
      }
      if (outline) {
        pen(context, outline, layer.width);
        context.stroke();
      }
    }
  },

  labels(context, layer, to) {
    layer.text.forEach((text, index) => {
      const [x, y] = [to.x(item(layer.x, index)), to.y(item(layer.y, index))];
      const [right, up] = layer.shift.map((pixels) => pixels * magnification());
      if (to.holds(x, y)) write(context, to, text, x + right, y - up, { ...layer, fill: item(layer.color, index) });
    });
  },

  rule(context, layer, to) {
    const upright = layer.x !== null;
    const [x, y] = upright ? [to.x(layer.x), to.top] : [to.right, to.y(layer.y ?? NaN)];
    if (!to.holds(x, y)) return;
    pen(context, layer.color, layer.width, layer.dash);
    context.beginPath();
    context.moveTo(x, y);
    context.lineTo(upright ? x : to.left, upright ? to.bottom : y);
    context.stroke();
    const leftwards = !upright || x > (to.left + 2 * to.right) / 3;
    const style = { fill: layer.color, size: 11.5, align: leftwards ? "right" : "left", halo: true };
    if (layer.label) write(context, to, layer.label, x + (leftwards ? -5 : 5), y + (upright ? 9 : -9) * magnification(), style);
  },
};

export function corners(layer, index, to) {
  return [to.x(item(layer.x0, index)), to.y(item(layer.y0, index)), to.x(item(layer.x1, index)), to.y(item(layer.y1, index))].map(near);
}

export function paintStamp(context, to, text) {
  const style = { fill: "@bad", size: 17, align: "center", bold: true, halo: true };
  write(context, to, text, (to.left + to.right) / 2, to.top + 22, style);
}
