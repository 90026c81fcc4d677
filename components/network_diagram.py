"""The one picture of a network: columns of units, joined by edges as thick as their weights.

assets/js/diagram.mjs lays it out in pixels, so that units stay square in a panel of any shape.
"""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np

from components.colors import SIGNED_SOLID, Stops
from components.figures import Axis, Figure
from components.layers import Layer
from models.arrays import Floats
from models.network.network import Network
from services.settings import shorten
from services.wire import Part

Change = Mapping[str, Any]  # settings that a click writes


@dataclass(frozen=True)
class Unit:
    name: str  # on hover
    _: KW_ONLY
    label: str = ""  # beside an input or under an output
    text: str = ""  # inside the unit
    caption: str = ""  # under it
    note: str = ""  # on hover, after the name
    off: bool = False  # greyed out, with no edges
    click: Change | None = None
    stops: Stops | None = None  # its map's colours, in place of the signed ones


@dataclass(frozen=True)
class Column:
    title: str
    units: Sequence[Unit]
    _: KW_ONLY
    maps: Floats | None = None  # (units, rows, columns): each unit's output over the plane, bottom row first
    centre: float = 0.0  # the output that has no colour
    reach: float = 1.0  # colour is full this far from the centre, or at the map's own extreme if that is farther
    shades: int = 127  # each side of the centre. Fewer compress better, so that a film can afford more frames
    lit: bool = False
    fewer: Change | None = None  # the − and + buttons beside the title
    more: Change | None = None

    def wire(self) -> dict[str, Any]:
        plain = vars(self) | {"units": Part([vars(unit) for unit in self.units])}
        if self.maps is None:
            return plain
        low, high = self.maps.min(axis=(1, 2)), self.maps.max(axis=(1, 2))
        reach = np.maximum(self.reach, np.maximum(high - self.centre, self.centre - low))
        shade = np.rint((self.maps - self.centre) * (self.shades / reach)[:, None, None])
        levels = shade * (127 / self.shades) + 127.5
        extent = np.array([low, high, reach])
        return plain | {"maps": Part(levels.astype(np.uint8)), "extent": extent}


@dataclass(frozen=True)
class Edges:
    """From the units of one column that are not off, and from its bias node, to those of the next."""

    weights: Floats  # (units, inputs)
    biases: Floats  # (units,)
    _: KW_ONLY
    texts: Sequence[Sequence[str]] = ()  # (units, inputs + 1): written on the edges, the bias last
    clicks: Sequence[Sequence[Change]] = ()  # likewise
    chosen: tuple[int, int] | None = None  # likewise: one edge to mark
    lit: bool = False

    def wire(self) -> dict[str, Any]:
        values = np.column_stack([self.weights, self.biases]).astype(np.float32)
        return {"values": values, "texts": self.texts, "clicks": self.clicks, "chosen": self.chosen, "lit": self.lit}


@dataclass(frozen=True)
class Diagram(Layer):
    columns: Sequence[Column]
    edges: Sequence[Edges]
    _: KW_ONLY
    # Drawn over an enlarged map: x and y as shares of its sides, with a colour and a symbol for each group
    dots: Sequence[Mapping[str, Any]] = field(default_factory=list)

    def wire(self) -> dict[str, Any]:
        sizes = [sum(not unit.off for unit in column.units) for column in self.columns]
        return {
            "kind": "diagram",
            "columns": [column.wire() for column in self.columns],
            "edges": [edges.wire() for edges in self.edges],
            "dots": Part(self.dots),
            "stops": SIGNED_SOLID,
            "summary": f"Layers of {', '.join(map(str, sizes))} units, from the inputs to the outputs.",
        }


def diagram_figure(title: str, diagram: Diagram, **more: Any) -> Figure:
    axis = Axis("", (0, 1), hidden=True)
    layout = {"dragmode": False, "margin": {"l": 0, "r": 0, "t": 0, "b": 0}}
    return Figure(title, axis, axis, [diagram], layout=layout, **more)


def edges_of(network: Network) -> list[Edges]:
    return [Edges(W, b) for W, b in zip(network.weights, network.biases, strict=True)]


def network_diagram(title: str, network: Network, inputs: Sequence[str], outputs: Sequence[str], **more: Any) -> Figure:
    """A fitted network with its inputs and outputs named. `more` goes to the Figure."""
    hidden = [
        Column(f"Hidden {layer}", [Unit(f"Unit {unit + 1} of layer {layer}") for unit in range(size)])
        for layer, size in enumerate(network.architecture.sizes[1:-1], start=1)
    ]
    first, last = ([Unit(name, label=shorten(name, 16)) for name in names] for names in (inputs, outputs))
    columns = [Column("Inputs", first), *hidden, Column("Output", last)]
    return diagram_figure(title, Diagram(columns, edges_of(network)), **more)
