"""Straight lines, strips and flat planes, drawn exactly from their coefficients in the axes' own units."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np

from components.colors import INK, faded
from components.figures import Trace
from components.layers import Layer, Lines
from models.arrays import Floats
from models.grid import Grid, Range


def cut(box: Sequence[Range], w: Floats, b: float) -> Floats:
    """The points (m, d) where w·x + b = 0 meets the edges of a box."""
    low, high = np.transpose(box)
    points = []
    for axis in np.flatnonzero(w):
        for corner in product(*(ends[:1] if other == axis else ends for other, ends in enumerate(box))):
            point = np.array(corner, dtype=float)
            point[axis] -= (w @ point + b) / w[axis]
            if low[axis] <= point[axis] <= high[axis]:
                points.append(point)
    return np.reshape(points, (-1, len(box)))


def _in_turn(points: Floats) -> Floats:
    """The corners of a flat convex polygon, in order round it."""
    if len(points) < 3:
        return points
    spread = np.ptp(points, axis=0)
    centred = (points - points.mean(axis=0)) / np.where(spread > 0, spread, 1)
    across, up = np.linalg.svd(centred)[2][:2] @ centred.T
    return points[np.argsort(np.arctan2(up, across))]


def level_lines(grid: Grid, w: Floats, b: float, levels: Sequence[float], color: str, **style: Any) -> Lines:
    """Where w·x + b equals each level."""
    pieces = [[*cut((grid.x_range, grid.y_range), w, b - level), (np.nan, np.nan)] for level in levels]
    x, y = np.concatenate(pieces).T
    return Lines(x, y, color, hover=False, **style)


def strip(grid: Grid, w: Floats, b: float, reach: float, fill: str) -> Lines:
    """Where |w·x + b| ≤ reach."""
    box = (grid.x_range, grid.y_range)
    corners = np.array(list(product(*box)))
    inside = corners[np.abs(corners @ w + b) <= reach]
    x, y = _in_turn(np.concatenate([cut(box, w, b - reach), cut(box, w, b + reach), inside])).T
    return Lines(x, y, width=0, fill=fill, hover=False)


def street(grid: Grid, w: Floats, b: float, color: str = INK, name: str = "Boundary") -> list[Layer]:
    """A linear SVM's boundary and margins. With w = 0 and b = ±1, the margin is the whole plane."""
    return [
        strip(grid, w, b, 1 + 1e-9, faded(INK, 0.07)),
        level_lines(grid, w, b, (-1, 1), faded(INK, 0.6), width=1.25, dash="dash", name="Margin"),
        level_lines(grid, w, b, (0,), color, width=2.25, name=name),
    ]


def plane_trace(box: Sequence[Range], w: Floats, b: float, color: str, opacity: float, name: str = "") -> Trace:
    """The part of the plane w·x + b = 0 that lies in a scene's box, as a fan of triangles."""
    x, y, z = _in_turn(cut(box, w, b)).T.tolist()
    fan = list(range(1, len(x) - 1))
    return {
        "type": "mesh3d",
        **{"x": x, "y": y, "z": z, "i": [0] * len(fan), "j": fan, "k": [corner + 1 for corner in fan]},
        **{"color": color, "opacity": opacity, "name": name, "showlegend": bool(name), "hoverinfo": "skip"},
        "lighting": {"ambient": 1, "diffuse": 0, "specular": 0},
    }
