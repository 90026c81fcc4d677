// A Plotly figure over a canvas. Plotly is called only when the axes, the legend or a trace has changed.
import { watchDiagram } from "./diagram.mjs";
import { element, formatNumber, setAttribute, setShown, setText } from "./dom.mjs";
import { watchGestures } from "./gestures.mjs";
import { hoverText } from "./hover.mjs";
import { PAINTERS, paintStamp } from "./layers.mjs";
import { discardPlot, escaped, loadPlotly, plotlyFigure, resampleLess } from "./plotly.mjs";
import { summarize } from "./summary.mjs";
import { color, magnification } from "./theme.mjs";

const sameItems = (a, b) => a.length === b.length && a.every((each, index) => each === b[index]);

function axisMapping(axis, flipped) {
  const [low, high] = axis.range;
  const [start, length] = flipped ? [axis._offset + axis._length, -axis._length] : [axis._offset, axis._length];
  const scale = length / (high - low);
  const log = axis.type === "log";
  return [
    log ? (value) => start + (Math.log10(value) - low) * scale : (value) => start + (value - low) * scale,
    (pixel) => (log ? 10 ** (low + (pixel - start) / scale) : low + (pixel - start) / scale),
  ];
}

export class Figure {
  spec = null;
  #plotted = null; // what Plotly last drew, and at which size
  #size = "";
  #turn = Promise.resolve();
  #replots = 0; // those that wait or run
  #closed = false;

  constructor(host, lab, main) {
    Object.assign(this, { host, lab, main });
    this.canvas = element("canvas", { role: "img", "aria-label": "Figure" });
    this.graph = element("div", { class: "graph" });
    this.tip = element("div", { class: "tip", hidden: "" });
    host.append(this.canvas, this.graph, this.tip);
    this.context = this.canvas.getContext("2d", { alpha: false, willReadFrequently: true });
    this.observer = new ResizeObserver(() => this.#plotted && this.#size !== this.#measure() && this.restyle());
    this.observer.observe(host);
    host.addEventListener("pointermove", (event) => this.#hover(event));
    host.addEventListener("pointerup", (event) => this.#hover(event));
    host.addEventListener("pointerleave", ({ pointerType }) => pointerType === "mouse" && setShown(this.tip, false));
    watchGestures(this);
    watchDiagram(this);
  }

  isSlow(spec) {
    return spec.plot !== this.#plotted;
  }

  // Returns a promise if the drawing is not done at once.
  update(spec) {
    const before = this.spec;
    this.spec = spec;
    if (this.isSlow(spec) || this.#replots) return this.#replot();
    if (!sameItems(before.layers, spec.layers) || before.stamp !== spec.stamp) this.paint();
  }

  describeInWords(sentence) {
    if (this.spec) setAttribute(this.canvas, "aria-label", `${summarize(this.spec)} ${this.main ? sentence : ""}`.trim());
  }

  restyle() {
    this.#size = "";
    return this.#replot();
  }

  close() {
    this.#closed = true;
    this.observer.disconnect();
    this.#turn.then(() => discardPlot(this.library, this.graph));
  }

  #measure() {
    return `${this.host.clientWidth} ${this.host.clientHeight}`;
  }

  #replot() {
    const draw = async () => {
      const { plot } = this.spec;
      const library = await loadPlotly(plot.layout.scene);
      if (this.#closed) return;
      if (plot === this.#plotted && this.#size === this.#measure()) return this.paint();
      if (library !== this.library) discardPlot(this.library, this.graph);
      this.library = library;
      const fresh = !this.graph._fullLayout;
      const [width, height] = [Math.max(this.host.clientWidth, 40), Math.max(this.host.clientHeight, 40)];
      const figure = plotlyFigure(plot, { main: this.main, width, height });
      // The live camera, because Plotly records it only when the mouse is released over the scene
      const camera = this.graph._fullLayout?.scene?._scene?.getCamera();
      if (camera) figure.layout.scene.camera = camera;
      this.#size = this.#measure();
      await library.react(this.graph, figure);
      resampleLess(this.graph);
      this.#plotted = plot;
      if (fresh) for (const type of ["plotly_relayout", "plotly_relayouting"]) this.graph.on(type, () => this.paint());
      const pick = (detail) => this.host.dispatchEvent(new CustomEvent("pick", { detail }));
      if (fresh) for (const type of ["plotly_hover", "plotly_click"]) this.graph.on(type, ({ points }) => pick(points[0]));
      if (fresh) this.graph.on("plotly_unhover", () => pick(null));
      this.paint();
    };
    this.#replots++;
    return (this.#turn = this.#turn.then(draw).catch(reportError).finally(() => this.#replots--));
  }

  // Between axis units and the canvas's pixels, as Plotly has the axes now; null for a 3-D scene
  mapping() {
    const { xaxis, yaxis, scene } = this.graph._fullLayout ?? {};
    if (scene || !xaxis?._length) return null;
    const [[x, unitX], [y, unitY]] = [axisMapping(xaxis, false), axisMapping(yaxis, true)];
    const [left, right, top, bottom] = [xaxis._offset, xaxis._offset + xaxis._length, yaxis._offset, yaxis._offset + yaxis._length];
    const { layout } = this.#plotted ?? this.spec.plot;
    const say = ({ visible, title, tickvals, ticktext, tickformat }, value) => {
      const number = tickformat?.endsWith("%") ? `${formatNumber(100 * value, 3)}%` : formatNumber(value);
      const tick = ticktext?.[tickvals.findIndex((at) => Math.abs(at - value) <= 1e-6 * Math.max(Math.abs(at), 1e-6))];
      return visible ? [title.text, tick ?? number].filter(Boolean).join(": ") : "";
    };
    return {
      ...{ x, y, unitX, unitY, left, right, top, bottom },
      holds: (across, down) => across >= left - 1 && across <= right + 1 && down >= top - 1 && down <= bottom + 1,
      describe: (across, up) => [say(layout.xaxis, across), say(layout.yaxis, up)].filter(Boolean).join("\n"),
    };
  }

  paint(context = this.context, density = devicePixelRatio) {
    const { width, height } = this.graph._fullLayout ?? {};
    if (!width || this.spec.plot !== this.#plotted) return;
    const size = [Math.round(width * density), Math.round(height * density)];
    const { canvas } = context;
    if (canvas.width !== size[0] || canvas.height !== size[1]) {
      [canvas.width, canvas.height] = size;
      Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
    }
    context.reset();
    context.scale(density, density);
    context.fillStyle = color("@paper");
    context.fillRect(0, 0, width + 1, height + 1);
    context.lineJoin = context.lineCap = "round";
    const to = this.mapping();
    if (to) {
      context.beginPath();
      context.rect(...[to.left, to.top, to.right - to.left, to.bottom - to.top].map(Math.round));
      context.clip();
      for (const layer of this.spec.layers) PAINTERS[layer.kind](context, layer, to);
    }
    if (this.spec.stamp) paintStamp(context, to ?? { left: 0, right: width, top: 20, bottom: height }, this.spec.stamp);
  }

  // The figure with its title and all its layers, as a data address. `format` is "png", "svg" or "jpeg".
  async image(format, scale = format === "svg" ? 1 : 3) {
    await this.#turn;
    const { width, height, _size: area } = this.graph._fullLayout;
    const context = element("canvas").getContext("2d");
    this.paint(context, 3);
    const layers = {
      ...{ source: context.canvas.toDataURL(), layer: "below", sizing: "stretch", xref: "paper", yref: "paper" },
      ...{ x: -area.l / area.w, y: 1 + area.t / area.h, sizex: width / area.w, sizey: height / area.h },
    };
    // The margins are fixed as they are on screen, so that the layers still meet the axes.
    const heading = 30 * magnification();
    const title = { text: escaped(this.spec.title), x: 0.01, y: 1 - 8 / (height + heading), yanchor: "top", font: { color: color("@ink"), size: Math.min(heading / 2.2, (1.7 * width) / this.spec.title.length) } };
    const margin = { l: area.l, r: area.r, t: area.t + heading, b: area.b, autoexpand: false };
    const layout = { ...this.graph.layout, title, margin, paper_bgcolor: color("@paper"), images: this.mapping() ? [layers] : [] };
    if (layout.scene) layout.scene = { ...layout.scene, camera: this.graph._fullLayout.scene._scene.getCamera() };
    return this.library.toImage({ data: this.graph.data, layout }, { format, width, height: height + heading, scale });
  }

  pointer({ clientX, clientY }) {
    const { left, top } = this.host.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }

  #hover(event) {
    const to = this.spec && !event.buttons && this.mapping();
    const [x, y] = to ? this.pointer(event) : [];
    const text = to && to.holds(x, y) ? hoverText(this.spec.layers, x, y, to) : "";
    setShown(this.tip, text);
    if (!text) return;
    setText(this.tip, text);
    const [leftwards, upwards] = [x > to.right / 2, y > to.bottom / 2];
    this.tip.style.translate = `calc(${x}px + ${leftwards ? "-100% - 12px" : "12px"}) calc(${y}px + ${upwards ? "-100% - 10px" : "14px"})`;
  }
}
