"""The one decision-surface figure: a model's regions and boundary under the data, in the data's own units."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from components.colors import (
    BAD,
    INK,
    SIGNED,
    SIGNED_SOLID,
    ColorScale,
    class_symbol,
    evenly,
    series_color,
)
from components.figures import Axis, Figure, Scene, Trace, dots_trace, path_trace, surface_trace
from components.layers import Field, Layer, Lines, Points, contours
from data.plane import Plane
from models.arrays import Floats, Ints, Mask
from models.dataset import SPLIT_NAMES, TRAIN, Dataset
from models.grid import Grid

MOST_IN_A_SCENE = 250  # points: without a graphics card, each one adds to the wait
_CLASS_OPACITY = evenly("@ink/0.1", "@ink/0.5")


def plane_figure(title: str, plane: Plane, layers: Sequence[Layer], *, bare: bool = False, **more: Any) -> Figure:
    """`bare` leaves out the axes and the legend, for a small copy beside the main picture.

    As a lab's main picture it lets the student edit the points, unless it is given `editing=None`.
    """
    x, y = (replace(axis, grid=False, hidden=bare) for axis in plane_axes(plane))
    if bare:
        more["layout"] = {"showlegend": False}
    more.setdefault("editing", None if bare else plane.editing)
    return Figure(title, x, y, layers, equal=plane.same_units, **more)


def plane_axes(plane: Plane) -> tuple[Axis, Axis]:
    return Axis(plane.data.title(0), plane.grid.x_range), Axis(plane.data.title(1), plane.grid.y_range)


def shading(grid: Grid, surface: Floats, limit: float, title: str = "") -> Field:
    """Colour by predicted class, at full strength from `limit`.

    `surface` is (size, size) for two classes, positive for class 1; or (K, size, size), positive for the class
    predicted there. `models.grid.lead` gives that form from scores or probabilities.
    """
    if surface.ndim == 2:
        return Field(surface, grid.x_range, grid.y_range, ColorScale(SIGNED, -limit, limit, title))
    scale = ColorScale(_CLASS_OPACITY, 0, limit, title)
    return Field(surface.max(axis=0), grid.x_range, grid.y_range, scale, classes=surface.argmax(axis=0))


def boundary(grid: Grid, surface: Floats, color: str = INK, **style: Any) -> Lines:
    return contours(grid, surface, [0], color, **{"width": 2.25, "name": "Boundary"} | style)


def data_points(data: Dataset, size: Floats | float | None = None, *, held_out: bool = True) -> list[Layer]:
    """Training points are filled and held-out ones hollow. `size` is in pixels: one for all, or one for each row."""
    sizes = np.broadcast_to(point_size(data) if size is None else size, len(data.y))
    layers: list[Layer] = []
    for part in np.flatnonzero(np.bincount(data.split))[::-1] if held_out else [TRAIN]:
        for label in range(len(data.classes)):
            rows = (data.y == label) & (data.split == part)
            points = Points(
                data.X[rows, 0],
                data.X[rows, 1],
                series_color(label),
                symbol=class_symbol(label),
                size=sizes[rows] if isinstance(size, np.ndarray) else float(sizes[0]) - (part != TRAIN),
                hollow=bool(part != TRAIN),
                name=data.class_title(label) if part == TRAIN else "",
                notes=f"{data.class_title(label)}, {SPLIT_NAMES[part]}",
            )
            layers.append(points)
    if held_out and (data.split != TRAIN).any():
        layers.append(Points([], [], "@muted", hollow=True, name="Hollow: held out", size=6))
    return layers


def point_size(data: Dataset) -> float:
    return 11 if len(data.y) <= 60 else 8 if len(data.y) <= 600 else 5.5


def rings(data: Dataset, X: Floats, name: str) -> Points:
    """A ring round each of these points."""
    size = point_size(data) + 6.5
    return Points(X[:, 0], X[:, 1], "@ink/0.7", size=size, hollow=True, width=1, name=name, hover=False)


def mistakes(data: Dataset, predicted: Ints) -> Points:
    wrong: Mask = predicted != data.y
    X = data.X[wrong]
    return Points(X[:, 0], X[:, 1], BAD, symbol="x", size=point_size(data) + 3, name="Mistake", hover=False)


def surface_scene(
    title: str,
    plane: Plane,
    surface: Floats,
    limit: float,
    z_title: str,
    extra: Sequence[Trace] = (),
    *,
    height: Floats | None = None,
    fine: bool = False,
    **more: Any,
) -> Scene:
    """The same `surface` as a landscape, cut off at ±`limit`, with the training points on the plane at zero.

    Give the `height` where it is not the winning class's own value. Each vertex of the sheet takes time to paint, so
    it is coarser than the grid: less so with more classes, whose colours change at vertices, or if it must be `fine`.
    """
    data, grid = plane.data, plane.grid
    side = min(100 if fine else 50 if surface.ndim == 2 else 67, grid.size)
    kept = np.linspace(0, grid.size - 1, side).round().astype(int)
    x, y, cells = grid.x[kept], grid.y[kept], np.ix_(kept, kept)
    if height is None:
        height = surface if surface.ndim == 2 else surface.max(axis=0)
    height = np.clip(height[cells], -limit, limit).astype(np.float32)
    if surface.ndim == 2:
        scale = ColorScale(SIGNED_SOLID, -0.6 * limit, 0.6 * limit)
        sheet = surface_trace(x, y, height, scale, opacity=0.85)
    else:
        count = len(surface)
        stops = [((label + edge) / count, series_color(label)) for label in range(count) for edge in (0, 1)]
        winner = surface.argmax(axis=0).astype(np.uint8)[cells]
        scale = ColorScale(stops, -0.5, count - 0.5)
        sheet = surface_trace(x, y, height, scale, surfacecolor=winner, opacity=0.7)
    # The boundary floats a little, or the sheet would bury it.
    traces = [sheet, level_trace(boundary(grid, surface), 0.03 * limit), *extra]
    shown = scene_sample(data.train.y)
    for label in range(len(data.classes)):
        X = data.train.X[shown & (data.train.y == label)]
        style: dict[str, Any] = {"symbol": class_symbol(label), "name": data.class_title(label), "size": 3}
        traces.append(dots_trace(X[:, 0], X[:, 1], np.zeros(len(X)), series_color(label), **style))
    z = Axis(z_title, (-1.02 * limit if surface.ndim == 2 else -0.05 * limit, 1.02 * limit))
    more.setdefault("eye", (1.35, -1.7, 1.15))
    return Scene(title + sample_remark(shown), *plane_axes(plane), z, traces, **more)


def scene_sample(y: Ints) -> Mask:
    """The points to draw in 3-D: all, or a fixed random sample that has each class in proportion."""
    if len(y) <= MOST_IN_A_SCENE:
        return np.ones(len(y), dtype=bool)
    by_class = np.lexsort((np.random.default_rng(0).random(len(y)), y))
    return np.isin(np.arange(len(y)), by_class[np.linspace(0, len(y) - 1, MOST_IN_A_SCENE).astype(int)])


def sample_remark(shown: Mask) -> str:
    """For a scene's title."""
    return "" if shown.all() else f" · {shown.sum()} of {len(shown):,} points drawn"


def level_trace(lines: Lines, height: float) -> Trace:
    """A contour, lifted into a scene."""
    z = np.full(np.size(lines.x), height, dtype=np.float32)
    return path_trace(lines.x, lines.y, z, lines.color, width=2.5 * lines.width, name=lines.name)
