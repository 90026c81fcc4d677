// Pin and compare: the pinned model's curves stay as ghosts, and each readout shows its change.
import { setAttribute, setText } from "./dom.mjs";

const axesOf = ({ plot }) => `${plot.layout.xaxis?.title.text} ${plot.layout.yaxis?.title.text} ${plot.layout.scene?.zaxis.title.text}`;

function ghostsOf(spec) {
  // Ink is the boundary's colour, and its ghost must not pass for a margin or a second boundary.
  const faint = (role) => (role.startsWith("@ink") ? "@accent/0.55" : role[0] === "@" ? `${role.split("/")[0]}/0.35` : "@accent/0.4");
  const layers = spec.layers.filter(({ kind, width, pinnable }) => pinnable || (kind === "lines" && width >= 1.75));
  const traces = spec.plot.data.filter(({ type, mode, line }) => type === "scatter3d" && mode === "lines" && line.width >= 5);
  const ghosts = {
    axes: axesOf(spec),
    plots: new WeakMap(), // Plotly redraws for a new plot, so each is haunted once
    layers: layers.map((layer) => ({ ...layer, color: faint(layer.color), width: layer.width + 2, dash: layer.pinnable ? "dash" : layer.dash, fill: "", hover: false, name: "" })),
    traces: traces.map((trace) => ({ ...trace, line: { ...trace.line, color: faint(trace.line.color) }, showlegend: false })),
  };
  const colors = new Set([...ghosts.layers, ...ghosts.traces.map(({ line }) => line)].map(({ color }) => color));
  if (spec.place === "main" && colors.size) {
    const [name, color] = colors.size > 1 ? ["Pale: pinned", "@ink/0.25"] : ["Pinned", ...colors];
    const kind = spec.plot.layout.scene ? { type: "scatter3d", z: [null] } : {};
    ghosts.traces.push({ ...kind, x: [null], y: [null], mode: "lines", line: { color, width: 3, dash: ghosts.layers[0]?.pinnable ? "dot" : "solid" }, name, hoverinfo: "skip", showlegend: true });
  }
  return ghosts;
}

export class Pin {
  readouts = {};
  #ghosts = new Map(); // by panel
  #tab = null;

  constructor(lab) {
    this.lab = lab;
    this.button = lab.root.querySelector("[data-action=pin]");
    setAttribute(this.button, "aria-pressed", false);
  }

  toggle() {
    const { view, values } = this.lab.shown ?? {};
    if (this.#tab !== null) this.#release();
    else if (view) {
      this.#tab = values.tab;
      this.readouts = Object.fromEntries(view.readouts.map(([name, , , value]) => [name, value]));
      this.#ghosts = new Map(view.panels.filter(({ kind }) => kind === "figure").map((spec) => [spec.name, ghostsOf(spec)]));
      this.#label();
    }
    this.lab.change({});
  }

  // The panels with their ghosts. A ghost is left out where the axes now mean something else.
  haunt(panels, tab) {
    if (this.#tab === null) return panels;
    if (tab !== this.#tab) {
      this.#release();
      return panels;
    }
    return panels.map((spec) => {
      const ghost = this.#ghosts.get(spec.name);
      if (spec.kind !== "figure" || ghost?.axes !== axesOf(spec)) return spec;
      const under = spec.layers.findLastIndex(({ kind }) => kind === "field" || kind === "boxes") + 1;
      if (ghost.traces.length && !ghost.plots.has(spec.plot)) ghost.plots.set(spec.plot, { ...spec.plot, data: [...spec.plot.data, ...ghost.traces] });
      const plot = ghost.plots.get(spec.plot) ?? spec.plot;
      return { ...spec, plot, layers: spec.layers.toSpliced(under, 0, ...ghost.layers) };
    });
  }

  #release() {
    [this.#tab, this.readouts, this.#ghosts] = [null, {}, new Map()];
    this.#label();
  }

  #label() {
    setText(this.button, this.#tab === null ? "Pin" : "Unpin");
    setAttribute(this.button, "aria-pressed", this.#tab !== null);
  }
}
