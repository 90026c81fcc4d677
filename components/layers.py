"""What is drawn on a figure's canvas, in the axes' own units. assets/js/layers.mjs has a painter for each.

Layers cost about a millisecond to redraw and Plotly traces ten or more, so whatever follows a slider is a layer.
A layer with a `name` gets a legend entry. `notes` are shown on hover, one for each item.
"""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

import numpy as np
from contourpy import FillType, LineType, SerialContourGenerator, ZInterp
from numpy.typing import ArrayLike

from components.colors import ACCENT, INK, MUTED, ColorScale
from models.arrays import Floats, Ints
from models.grid import Grid, Range

Colors = str | Sequence[str]  # one for all items, or one each
Dash = Literal["solid", "dash", "dot"]


class Layer:
    def wire(self) -> dict[str, Any]:
        return {"kind": type(self).__name__.lower(), **vars(self)}

    def legend(self) -> dict[str, Any] | None:
        """An empty Plotly trace that looks like this layer, so that the legend is Plotly's and is in its exports."""
        return None


def _legend_trace(name: str, **style: Any) -> dict[str, Any] | None:
    return {"x": [None], "y": [None], "name": name, "hoverinfo": "skip", "showlegend": True, **style} if name else None


def _first(colors: Colors) -> str:
    return colors if isinstance(colors, str) else next(iter(colors), INK)


@dataclass(frozen=True)
class Field(Layer):
    """A heat map. `values` is (rows, columns), bottom row first; the ranges run between the outer cells' centres."""

    values: Floats
    x_range: Range
    y_range: Range
    scale: ColorScale
    _: KW_ONLY
    smooth: bool = True
    exact: bool = False  # sends the values, for hover, in place of 255 levels: four times the bytes
    classes: Ints | None = None  # (rows, columns): each cell takes its class's colour, with the scale's opacity

    def wire(self) -> dict[str, Any]:
        scale = self.scale
        if self.exact:
            values = self.values.astype(np.float32)
        else:  # 255 stands for "no value"
            levels = (self.values - scale.low) * (254 / (scale.high - scale.low)) + 0.5
            values = np.fmin(np.clip(levels, 0, 254), 255).astype(np.uint8)
        classes = None if self.classes is None else self.classes.astype(np.uint8)
        return super().wire() | {"kind": "field", "values": values, "classes": classes, "scale": vars(scale)}

    def legend(self) -> dict[str, Any] | None:
        if not self.scale.bar:
            return None
        marker = {"color": [self.scale.low], "showscale": True, **plotly_scale(self.scale)}
        return {"x": [None], "y": [None], "mode": "markers", "marker": marker, "hoverinfo": "skip", "showlegend": False}


def plotly_scale(scale: ColorScale) -> dict[str, Any]:
    """The same scale as attributes of a Plotly trace or marker."""
    title = {"text": scale.title, "side": "right"}
    bar = {"title": title, "thickness": 10, "outlinewidth": 0, "xpad": 4, "ypad": 0, "tickformat": scale.format}
    return {"colorscale": scale.stops, "cmin": scale.low, "cmax": scale.high, "colorbar": bar, "showscale": scale.bar}


@dataclass(frozen=True)
class Lines(Layer):
    """A polyline. NaN breaks it."""

    x: ArrayLike
    y: ArrayLike
    color: str = INK
    _: KW_ONLY
    width: float = 2
    dash: Dash = "solid"
    fill: str = ""  # closes and fills each piece
    name: str = ""
    hover: bool = True

    def legend(self) -> dict[str, Any] | None:
        line = {"color": self.color, "width": self.width, "dash": self.dash}
        return _legend_trace(self.name, mode="lines", line=line if self.width else {"color": self.fill, "width": 9})


def band(x: ArrayLike, low: ArrayLike, high: ArrayLike, fill: str, name: str = "") -> Lines:
    """The area between two curves."""
    xs, lows, highs = np.broadcast_arrays(x, low, high)
    return Lines(np.append(xs, xs[::-1]), np.append(lows, highs[::-1]), width=0, fill=fill, name=name, hover=False)


def _tracer(grid: Grid, sheet: Floats) -> SerialContourGenerator:
    """`contourpy.contour_generator` takes longer to check and mesh its input than to trace it."""
    finite = np.isfinite(sheet)
    options = {"corner_mask": True, "quad_as_tri": False, "z_interp": ZInterp.Linear, "fill_type": FillType.OuterOffset}
    mask: Any = None if finite.all() else ~finite
    return SerialContourGenerator(*grid.mesh, sheet, mask, line_type=LineType.ChunkCombinedNan, **options)  # type: ignore[arg-type]


def contours(grid: Grid, values: Floats, levels: Sequence[float], color: str = INK, **style: Any) -> Lines:
    """Level curves of one array on the grid, or of each in a stack of them."""
    pieces = [np.empty((0, 2))]
    for sheet in values.reshape(-1, *grid.shape):
        low, high = sheet.min(), sheet.max()
        if crossed := [level for level in levels if not (level < low or level >= high)]:
            tracer = _tracer(grid, sheet)
            for level in crossed:
                points = tracer.lines(level)[0][0]
                pieces += [] if points is None else [np.asarray(points), np.full((1, 2), np.nan)]
    x, y = np.concatenate(pieces).T
    # Single precision halves the bytes, but cannot resolve a narrow range far from zero.
    narrow = any(high - low < 1e-3 * abs(high) for low, high in (grid.x_range, grid.y_range))
    precision = np.float64 if narrow else np.float32
    return Lines(x.astype(precision), y.astype(precision), color, hover=False, **style)


@dataclass(frozen=True)
class Points(Layer):
    x: ArrayLike
    y: ArrayLike
    color: Colors = INK
    _: KW_ONLY
    symbol: str = "circle"  # those of `class_symbol`, and "x"
    size: ArrayLike = 8  # pixels across
    hollow: bool = False
    width: float = 1.5  # of a hollow symbol's outline
    name: str = ""
    notes: Sequence[str] | str = ()
    hover: bool = True

    def legend(self) -> dict[str, Any] | None:
        symbol = "x-thin-open" if self.symbol == "x" else self.symbol + ("-open" if self.hollow else "")
        size = min(self.size, 14) if isinstance(self.size, int | float) else 9
        line = {"width": self.width if symbol.endswith("open") else 0}
        marker = {"color": _first(self.color), "symbol": symbol, "size": size, "line": line}
        return _legend_trace(self.name, mode="markers", marker=marker)


@dataclass(frozen=True)
class Handle(Layer):
    """A point that the student drags. Its position is written to the named settings; leave one empty to fix it."""

    x: float
    y: float
    writes: tuple[str, str]
    color: str = ACCENT


@dataclass(frozen=True)
class Segments(Layer):
    x0: ArrayLike
    y0: ArrayLike
    x1: ArrayLike
    y1: ArrayLike
    color: Colors = INK
    _: KW_ONLY
    width: ArrayLike = 1.5
    dash: Dash = "solid"
    arrow: bool = False
    pinnable: bool = False  # Pin keeps it as a ghost, as it does every thick curve
    name: str = ""
    notes: Sequence[str] = ()

    def legend(self) -> dict[str, Any] | None:
        return _legend_trace(self.name, mode="lines", line={"color": _first(self.color), "width": 2, "dash": self.dash})


@dataclass(frozen=True)
class Boxes(Layer):
    """Rectangles: bars, cells, the nodes of a diagram."""

    x0: ArrayLike
    y0: ArrayLike
    x1: ArrayLike
    y1: ArrayLike
    fill: Colors = ""
    _: KW_ONLY
    outline: Colors = ""
    width: float = 1.5
    radius: float = 0
    name: str = ""
    notes: Sequence[str] = ()

    def legend(self) -> dict[str, Any] | None:
        symbol = "square" if self.fill else "square-open"
        marker = {"color": _first(self.fill or self.outline), "symbol": symbol, "size": 11}
        return _legend_trace(self.name, mode="markers", marker=marker)


@dataclass(frozen=True)
class Labels(Layer):
    """Text, kept inside the axes. A newline breaks it."""

    x: ArrayLike
    y: ArrayLike
    text: Sequence[str]
    color: Colors = INK
    _: KW_ONLY
    size: float = 12
    align: Literal["left", "center", "right"] = "center"
    shift: tuple[float, float] = (0, 0)  # pixels to the right and up
    bold: bool = False
    halo: bool = True  # an outline in the paper's colour, for text over lines


@dataclass(frozen=True)
class Rule(Layer):
    """A line across the whole figure, at an x or at a y."""

    _: KW_ONLY
    x: float | None = None
    y: float | None = None
    color: str = MUTED
    width: float = 1.25
    dash: Dash = "dash"
    label: str = ""
