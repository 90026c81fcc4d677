"""Panels with axes. They are plain dicts on the wire: `go.Figure` validates for longer than a model takes to fit.

Text is always shown as text: the browser escapes whatever Plotly would read as markup.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from components.colors import ColorScale, class_symbol, series_color
from components.layers import Layer, plotly_scale
from data.edits import FIRST_ADDED, MIDDLE, Editing
from models.grid import Range
from services.wire import Part

Trace = dict[str, Any]


@dataclass(frozen=True)
class Axis:
    """Give a range that holds still while sliders move: changing an axis costs a Plotly redraw and resets the zoom."""

    title: str
    range: Range | None  # in real units, on a log axis too; None lets Plotly fit the traces
    _: KW_ONLY
    log: bool = False
    ticks: Mapping[float, str] | None = None
    format: str = ""  # d3's notation, such as ".0%"
    grid: bool = True
    hidden: bool = False

    def plotly(self) -> dict[str, Any]:
        axis: dict[str, Any] = {"title": {"text": self.title}, "showgrid": self.grid, "visible": not self.hidden}
        if self.range:
            axis["range"] = [math.log10(end) for end in self.range] if self.log else list(self.range)
            axis["type"] = "linear"
        if self.log:
            axis |= {"type": "log", "exponentformat": "power"}
            if self.range and not self.ticks:  # whole decades only
                decades = abs(axis["range"][1] - axis["range"][0])
                axis["dtick"] = math.ceil(decades / 7) if decades >= 2 else "D2"
        if self.ticks:
            axis |= {"tickvals": list(self.ticks), "ticktext": list(self.ticks.values())}
        if self.format:
            axis["tickformat"] = self.format
        return axis


@dataclass(frozen=True)
class Click:
    """A click or tap on the figure writes its position to the named settings, and sets those in `also`."""

    x: str = ""
    y: str = ""
    also: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Figure:
    """Plotly's axes, legend and `traces`, over a canvas with the `layers`."""

    title: str
    x: Axis
    y: Axis
    layers: Sequence[Layer] = ()
    _: KW_ONLY
    traces: Sequence[Trace] = ()
    equal: bool = False  # one unit is equally long on both axes
    click: Click | None = None
    stamp: str = ""  # a warning written across the picture
    layout: Mapping[str, Any] = field(default_factory=dict)  # further Plotly layout
    weight: float = 1  # its share of the column or row
    editing: Editing | None = None  # as the main picture, it then has the tools of assets/js/editor.mjs

    def wire(self) -> dict[str, Any]:
        x, y = self.x.plotly(), self.y.plotly()
        if self.equal:
            x["constrain"] = y["constrain"] = "domain"
            y["scaleanchor"] = "x"
        # Plotly keeps the student's zoom for as long as `uirevision` stays the same.
        revision = f"{self.x.title}{self.x.range}{self.y.title}{self.y.range}"
        layout = {"xaxis": x, "yaxis": y, "uirevision": revision, **self.layout}
        keys = [key for layer in self.layers if (key := layer.legend())]
        return {
            "kind": "figure",
            "title": self.title,
            "weight": self.weight,
            "plot": Part({"data": [*self.traces, *keys], "layout": layout}),
            "layers": [Part(layer.wire()) for layer in self.layers],
            "click": self.click and vars(self.click),
            "stamp": self.stamp,
            "editing": self.editing and Part(self._editing(self.editing)),
        }

    def _editing(self, editing: Editing) -> dict[str, Any]:
        return {
            "text": editing.text,
            "axes": [
                {"zero": MIDDLE - ruler.centre, "step": 10.0**ruler.power, "window": axis.range}
                for ruler, axis in zip(editing.rulers, (self.x, self.y), strict=True)
            ],
            "numbers": editing.numbers.astype(np.float32),
            "nextNumber": int(editing.numbers.max(initial=FIRST_ADDED - 1)) + 1,
            "x": editing.X[:, 0],
            "y": editing.X[:, 1],
            "labels": editing.y.astype(np.uint8),
            "classes": [(name, series_color(k), class_symbol(k)) for k, name in enumerate(editing.classes)],
            "inUse": editing.in_use,
            "validation": editing.validation,
            "invites": editing.invites,
        }


@dataclass(frozen=True)
class Scene:
    """A 3-D view. Use it as the solid half of a `Twin`."""

    title: str
    x: Axis
    y: Axis
    z: Axis
    traces: Sequence[Trace]
    _: KW_ONLY
    eye: tuple[float, float, float] = (1.3, -1.5, 0.9)
    aspect: tuple[float, float, float] = (1.25, 1.25, 0.75)
    click: Click | None = None
    stamp: str = ""

    def wire(self) -> dict[str, Any]:
        scene = {
            "xaxis": self.x.plotly(),
            "yaxis": self.y.plotly(),
            "zaxis": self.z.plotly(),
            "aspectmode": "manual",
            "aspectratio": dict(zip("xyz", self.aspect, strict=True)),
            "camera": {"eye": dict(zip("xyz", self.eye, strict=True)), "center": {"x": 0, "y": 0, "z": -0.15}},
        }
        layout = {"scene": scene, "uirevision": 1, "legend": {"itemsizing": "constant"}}  # small dots, legible keys
        return {
            "kind": "figure",
            "title": self.title,
            "plot": Part({"data": [Part(trace) for trace in self.traces], "layout": layout}),
            "layers": [],
            "click": self.click and vars(self.click),
            "stamp": self.stamp,
        }


def surface_trace(x: ArrayLike, y: ArrayLike, z: ArrayLike, scale: ColorScale, **more: Any) -> Trace:
    """z is (len(y), len(x))."""
    return {
        "type": "surface",
        "x": x,
        "y": y,
        "z": z,
        "visible": bool(np.isfinite(z).any()),  # a surface without any height breaks Plotly's scene for good
        "lighting": {"ambient": 0.85, "diffuse": 0.35, "specular": 0.05},
        "contours": {axis: {"highlight": False} for axis in "xyz"},
        "hoverinfo": "x+y+z",
        **plotly_scale(scale),
        **more,
    }


def path_trace(x: ArrayLike, y: ArrayLike, z: ArrayLike, color: str, *, width: float = 5, name: str = "") -> Trace:
    return _scatter3d(x, y, z, name) | {"mode": "lines", "line": {"color": color, "width": width}}


def dots_trace(
    x: ArrayLike, y: ArrayLike, z: ArrayLike, color: str, *, size: float = 4, symbol: str = "circle", name: str = ""
) -> Trace:
    # WebGL has no triangles or stars.
    shape = {"triangle-up": "diamond", "diamond": "cross", "triangle-down": "square-open", "cross": "diamond-open"}
    marker = {"color": color, "size": size, "symbol": "x" if symbol == "star" else shape.get(symbol, symbol)}
    return _scatter3d(x, y, z, name) | {"mode": "markers", "marker": marker}


def _scatter3d(x: ArrayLike, y: ArrayLike, z: ArrayLike, name: str) -> Trace:
    return {"type": "scatter3d", "x": x, "y": y, "z": z, "name": name, "showlegend": bool(name), "hoverinfo": "x+y+z"}
