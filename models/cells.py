"""The cells into which straight lines cut a window. A linear classifier's regions are made of them, exactly."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models.arrays import Floats, Mask
from models.grid import Grid

Polygon = list[tuple[float, float]]


@dataclass(frozen=True)
class Cells:
    polygons: list[Polygon]  # convex, anticlockwise
    centres: Floats  # (cells, 2)
    shares: Floats  # (cells,) of the window's area

    def outlines(self, chosen: Mask) -> Floats:
        """(2, m): the chosen cells' corners, with NaN after each cell."""
        corners = [corner for cell in np.flatnonzero(chosen) for corner in (*self.polygons[cell], (np.nan, np.nan))]
        return np.reshape(corners, (-1, 2)).T

    def walls(self, label: Callable[[Floats], NDArray[Any]]) -> Floats:
        """(2, m): the edges that have another label on each side, with NaN after each."""
        starts = np.array([corner for polygon in self.polygons for corner in polygon])
        ends = np.array([corner for polygon in self.polygons for corner in (*polygon[1:], polygon[0])])
        middles = (starts + ends) / 2
        inwards = 1e-6 * (np.repeat(self.centres, [len(polygon) for polygon in self.polygons], axis=0) - middles)
        differ = label(middles + inwards) < label(middles - inwards)
        return np.stack([starts, ends, np.full_like(starts, np.nan)], axis=1)[differ].reshape(-1, 2).T


def cut_window(grid: Grid, w: Floats, b: Floats) -> Cells:
    """By the lines wₚ·x + bₚ = 0."""
    (left, right), (bottom, top) = grid.x_range, grid.y_range
    polygons = [[(left, bottom), (right, bottom), (right, top), (left, top)]]
    for (across, up), offset in zip(w.tolist(), b.tolist(), strict=True):
        polygons = [part for polygon in polygons for part in _halves(polygon, across, up, offset)]
    centres = [[sum(column) / len(column) for column in zip(*polygon, strict=True)] for polygon in polygons]
    areas = np.array([_area(polygon) for polygon in polygons])
    return Cells(polygons, np.array(centres), areas / areas.sum())


def _halves(polygon: Polygon, across: float, up: float, offset: float) -> list[Polygon]:
    values = [across * x + up * y + offset for x, y in polygon]
    if min(values) > -1e-9 or max(values) < 1e-9:
        return [polygon]
    sides: list[Polygon] = [[], []]
    for index, ((x, y), f) in enumerate(zip(polygon, values, strict=True)):
        (x0, y0), f0 = polygon[index - 1], values[index - 1]
        if (f0 > 0) != (f > 0):
            along = f0 / (f0 - f)
            for side in sides:
                side.append((x0 + along * (x - x0), y0 + along * (y - y0)))
        sides[f > 0].append((x, y))
    return sides


def _area(polygon: Polygon) -> float:
    return (
        sum((x0 - x1) * (y0 + y1) for (x0, y0), (x1, y1) in zip(polygon, [*polygon[1:], polygon[0]], strict=True)) / 2
    )
