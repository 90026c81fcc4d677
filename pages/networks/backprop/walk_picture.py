"""One example's trip through the small network, stage by stage: the diagram and the arithmetic."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from components.figures import Figure
from components.network_diagram import Column, Diagram, Edges, Unit, diagram_figure
from components.tables import Note
from models.arrays import Floats
from models.network.network import Network, Trace
from pages.networks.backprop.common import PAIRS
from pages.networks.backprop.walk_settings import SUB, SUP, WIDTH, Place
from services.view import show

Kind = Literal["input", "sum", "activation", "loss", "error", "gradient", "recursion", "step"]
Stage = tuple[Kind, int]  # and its layer, counted from 1


@dataclass(frozen=True)
class Walk:
    network: Network
    X: Floats
    Y: Floats
    rate: float
    position: int
    place: Place  # the parameter that the student follows

    @property
    def depth(self) -> int:
        return len(self.network.weights)

    @cached_property
    def stages(self) -> list[Stage]:
        stages: list[Stage] = [("input", 0)]
        for layer in range(1, self.depth + 1):
            stages += [("sum", layer), ("activation", layer)]
        stages.append(("loss", self.depth))
        for layer in range(self.depth, 0, -1):
            stages += [("error" if layer == self.depth else "recursion", layer), ("gradient", layer)]
        return [*stages, ("step", 0)]

    @property
    def stage(self) -> Stage:
        return self.stages[min(self.position, len(self.stages) - 1)]

    def done(self, kind: Kind, layer: int) -> bool:
        return (kind, layer) in self.stages[: self.position + 1]

    @cached_property
    def trace(self) -> Trace:
        return self.network.trace(self.X, self.Y)

    @cached_property
    def stepped(self) -> Network:
        return self.network.at(self.network.theta - self.rate * self.trace.gradient)

    def a(self, layer: int) -> Floats:
        return self.trace.a[layer - 1][:, 0] if layer else self.X[0]

    def table(self, theta: Floats, layer: int) -> Floats:
        """(units, inputs + 1): a layer's share of θ or of a gradient, the biases last."""
        W, b, _ = self.network.architecture.split(theta)[layer - 1]
        return np.column_stack([W, b])


def diagram(walk: Walk) -> Figure:
    kind, current = walk.stage
    inputs = [
        Unit(f"Input x{index + 1}".translate(SUB), label=f"x{index + 1}".translate(SUB), text=show(value))
        for index, value in enumerate(walk.X[0])
    ]
    columns = [Column("Input", inputs, lit=kind == "input")]
    for layer in range(1, walk.depth + 1):
        units = [_unit(walk, layer, unit) for unit in range(len(walk.a(layer)))]
        title = "Output" if layer == walk.depth else f"Layer {layer}"
        columns.append(Column(title, units, lit=layer == current and kind != "gradient"))
    edges = [_edges(walk, layer) for layer in range(1, walk.depth + 1)]
    heading = {"input": "The example", "loss": "The loss", "step": "After one step"}.get(kind)
    way = "Forwards: z and a" if kind in ("sum", "activation") else "Backwards: δ, and ∂ = ∂L/∂w"
    return diagram_figure(heading or way, Diagram(columns, edges))


def _unit(walk: Walk, layer: int, unit: int) -> Unit:
    trace, name = walk.trace, f"Unit {unit + 1} of layer {layer}"
    if walk.stage[0] == "step":  # z, a and δ belonged to the old weights
        return Unit(name)
    known = {
        "z": trace.z[layer - 1][unit, 0] if walk.done("sum", layer) else None,
        "a": walk.a(layer)[unit] if walk.done("activation", layer) else None,
        "δ": trace.delta[layer - 1][unit, 0] if walk.done("error", layer) or walk.done("recursion", layer) else None,
    }
    lines = {symbol: f"{symbol} {show(value)}" for symbol, value in known.items() if value is not None}
    return Unit(
        name,
        text="\n".join(lines[symbol] for symbol in "za" if symbol in lines),
        caption=lines.get("δ", ""),
        label=f"y = {show(walk.Y[0, unit])}" if layer == walk.depth else "",
        note="\n".join(f"{symbol} = {show(known[symbol], '.6g')}" for symbol in lines),
    )


def _edges(walk: Walk, layer: int) -> Edges:
    kind, current = walk.stage
    weights = walk.table((walk.stepped if kind == "step" else walk.network).theta, layer)
    texts = [[f"{symbol} {show(value)}" for symbol, value in zip("wwb", row, strict=True)] for row in weights]
    if walk.done("gradient", layer) and kind != "step":
        slopes = walk.table(walk.trace.gradient, layer)
        texts = [
            [f"{text}\n∂ {show(slope)}" for text, slope in zip(*rows, strict=True)]
            for rows in zip(texts, slopes, strict=True)
        ]
    return Edges(
        weights[:, :-1],
        weights[:, -1],
        texts=texts,
        clicks=[
            [{"edit": Place(layer - 1, unit, source).name} for source in range(WIDTH + 1)]
            for unit in range(len(weights))
        ],
        chosen=(walk.place.unit, walk.place.source) if walk.place.layer == layer - 1 else None,
        lit=kind == "step" or (kind, current) in (("sum", layer), ("recursion", layer - 1), ("gradient", layer)),
    )


def equations(walk: Walk) -> Note:
    pair, (kind, layer) = PAIRS[walk.network.architecture.output], walk.stage
    at_output = kind == "activation" and layer == walk.depth
    lines = {
        "sum": r"z^l=W^l a^{l-1}+b^l",
        "activation": rf"a={pair.output}" if at_output else r"a^l=f(z^l)",
        "loss": f"L={pair.loss}",
        "error": r"\delta^{\text{out}}=a-y",
        "recursion": r"\delta^l=(W^{l+1})^\top\delta^{l+1}\odot f'(z^l)",
        "gradient": r"\nabla_{W^l}L=\delta^l(a^{l-1})^\top,\ \nabla_{b^l}L=\delta^l",
        "step": r"W\leftarrow W-\eta\,\nabla_W L",
    }
    rows = [f'<span class="line{" lit" * (name == kind)}">${latex}$</span>' for name, latex in lines.items()]
    return Note("The equation in use", "\n".join(rows))


def arithmetic(walk: Walk) -> str:
    """The stage worked out for one unit: the followed one, where this layer has it."""
    (kind, layer), trace, place = walk.stage, walk.trace, walk.place
    if kind == "input":
        return f"The example x = ({show(walk.X[0, 0])}, {show(walk.X[0, 1])}) goes in. Step forward to follow it."
    if kind == "loss":
        outputs, targets = (", ".join(map(show, values)) for values in (walk.a(layer), walk.Y[0]))
        return f"The output is {outputs} and should be {targets}, which costs L = {show(trace.loss)}."
    if kind == "step":
        old, slope, new = (
            float(place.of(walk.network.architecture, each))
            for each in (walk.network.theta, trace.gradient, walk.stepped.theta)
        )
        after = walk.stepped.loss(walk.X, walk.Y)
        verdict = "falls" if after < trace.loss else "overshoots, and rises" if after > trace.loss else "stays"
        return (
            f"{place.symbol} ← {show(old)} − {_product(walk.rate, slope)} = {show(new)}, and likewise for every other. "
            f"The loss {verdict}: from {show(trace.loss)} to {show(after)}."
        )
    unit = place.unit if place.layer == layer - 1 else 0
    index = str(layer).translate(SUP) + str(unit + 1).translate(SUB)
    z, a, delta = trace.z[layer - 1][unit, 0], walk.a(layer)[unit], trace.delta[layer - 1][unit, 0]
    below = np.append(walk.a(layer - 1), 1)
    if kind == "sum":
        terms = " + ".join(map(_product, walk.table(walk.network.theta, layer)[unit], below))
        return f"Each unit weighs its inputs and adds its bias: z{index} = {terms} = {show(z)}."
    if kind == "activation":
        architecture = walk.network.architecture
        name = architecture.output if layer == walk.depth else architecture.activation
        if name == "softmax":
            first, second = (show(each) for each in trace.z[-1][:, 0])
            return f"Softmax shares out 1: a{index} = exp({show(z)}) / (exp({first}) + exp({second})) = {show(a)}."
        return (
            f"A linear output is its sum: a{index} = {show(a)}."
            if name == "linear"
            else f"The activation bends the sum: a{index} = {name}({show(z)}) = {show(a)}."
        )
    if kind == "error":
        difference = f"{show(a)} − {_factor(walk.Y[0, unit])}"
        return f"δ is ∂L/∂z. At the output it is just the error: δ{index} = {difference} = {show(delta)}."
    if kind == "recursion":
        terms = " + ".join(map(_product, walk.network.weights[layer][:, unit], trace.delta[layer][:, 0]))
        return (
            f"δ comes back along the same weights, and through the unit's own slope f′: δ{index} = ({terms}) × "
            f"{_factor(trace.slope[layer - 1][unit, 0])} = {show(delta)}."
        )
    shown = place if place.layer == layer - 1 else Place(layer - 1, 0, 0)
    return (
        f"An edge's gradient is the δ at its head times the value at its tail: ∂L/∂{shown.symbol} = "
        f"{_product(delta, below[shown.source])} = {show(walk.table(trace.gradient, layer)[unit, shown.source])}."
    )


def _factor(value: float) -> str:
    return f"({show(value)})" if value < 0 else show(value)


def _product(left: float, right: float) -> str:
    return f"{_factor(left)} × {_factor(right)}"
