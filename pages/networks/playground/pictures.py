"""The playground's panels."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from components.colors import (
    ACCENT,
    MUTED,
    PAPER,
    SIGNED_SOLID,
    TRAIN_COLOR,
    VALIDATION_COLOR,
    VIRIDIS,
    ColorScale,
    class_symbol,
    evenly,
    faded,
    series_color,
)
from components.figures import Axis, Figure, Scene, dots_trace, surface_trace
from components.layers import Boxes, Field, Layer, Lines, Points, Rule, contours
from components.network_diagram import Column, Diagram, Edges, Unit, diagram_figure, edges_of
from components.regions import FROM_LOW_SIDE
from components.surface import boundary, data_points, plane_axes, plane_figure, shading, surface_scene
from data.plane import Plane
from models.arrays import Floats
from models.dataset import SPLIT_NAMES, TRAIN, VALIDATION, Dataset
from models.grid import Grid, padded
from models.network.assessment import ACCURACY, LOSS
from models.network.features import FEATURES, expand
from models.network.history import Plan
from models.network.snapshot import Snapshot
from models.scaling import fit_scaler
from pages.networks.playground.settings import MOST_UNITS
from services.settings import shorten

PROBABILITY = [(0, "@c0/0.4"), (0.5, "@c0/0.02"), (0.5, "@c1/0.02"), (1, "@c1/0.4")]
# Up to this many hidden units: the cells along a map's side, and its shades of each colour
MAP_DETAIL = {10: (36, 127), 16: (28, 127), 32: (24, 16), 64: (18, 16), math.inf: (16, 11)}
FULL_COLOR = 2  # standard deviations of a numeric target


def close_window(plane: Plane, size: int) -> Grid:
    """The plane's window, cut down to a square where that still holds every point."""
    x_range, y_range = plane.grid.x_range, plane.grid.y_range
    across = plane.data.X[:, 0]
    fits = plane.same_units and ((y_range[0] <= across) & (across <= y_range[1])).all()
    return Grid(y_range if fits else x_range, y_range, size)


def diagram(plane: Plane, shot: Snapshot, stamp: str = "", *, small: bool = False) -> Figure:
    """The maps are most of a film's bytes, so they are only about as fine as their squares are large."""
    plan, data = shot.history.plan, plane.data
    count = sum(plan.hidden)
    size, shades = next(detail for most, detail in MAP_DETAIL.items() if count <= most)
    grid = close_window(plane, 3 * size // 4 if small else size)
    hidden, output = shot.hidden_maps(grid), shot.outputs(replace(grid, size=min(2 * grid.size, 56)))
    columns = [_inputs(data, plan, grid)]
    for layer, (maps, dead) in enumerate(zip(hidden, shot.dead, strict=True), start=1):
        units = [
            Unit(f"Unit {unit + 1} of layer {layer}", text="dead" * gone, note="Dead: 0 on every training point" * gone)
            for unit, gone in enumerate(dead.tolist())
        ]
        fewer, more = (
            {f"units{layer}": size} if 1 <= size <= MOST_UNITS else None for size in (len(units) - 1, len(units) + 1)
        )
        half = plan.activation == "sigmoid"  # its outputs lie about ½, where one colour would hide their pattern
        centre, reach = (0.5, 0.5) if half else (0, 1)
        column = Column(f"Layer {layer}", units, maps=maps, fewer=fewer, more=more, centre=centre, reach=reach)
        columns.append(replace(column, shades=shades))
    columns.append(_outputs(shot, output))
    picture = Diagram(columns, edges_of(shot.network), dots=_dots(data, grid))
    return diagram_figure(f"Each unit at epoch {shot.epoch}" + f". {stamp}" * bool(stamp), picture, weight=2)


def without_inputs(plane: Plane, plan: Plan) -> Figure:
    """Only the features, to be clicked."""
    columns = [_inputs(plane.data, plan, close_window(plane, 28)), Column("Output", [Unit("Output")])]
    return diagram_figure("No inputs", Diagram(columns, [Edges(np.zeros((1, 0)), np.zeros(1))]))


def _inputs(data: Dataset, plan: Plan, grid: Grid) -> Column:
    units = []
    for name, feature in FEATURES.items():
        off = name not in plan.features
        note = f"Click to turn it {'on' if off else 'off'}"
        units.append(
            Unit(f"Input {feature.label}", label=feature.label, note=note, off=off, click={f"use_{name}": off})
        )
    maps = expand(fit_scaler(data.train.X)(grid.points()), list(FEATURES)).T.reshape(-1, *grid.shape)
    return Column("Inputs", units, maps=maps)


def _outputs(shot: Snapshot, maps: Floats) -> Column:
    data = shot.data
    if not data.classes:
        return Column("Output", [Unit(f"{data.target}, standardized", label="ŷ")], maps=maps, reach=FULL_COLOR)
    units = []
    for label in range(len(maps)) if len(maps) > 1 else [1]:
        stops = evenly("@neutral", series_color(label)) if len(maps) > 1 else None
        title = data.class_title(label)
        units.append(Unit(f"P({title})", label=f"P({shorten(title, 10)})", stops=stops))
    return Column("Output", units, maps=maps, centre=0.5, reach=0.5)


def _dots(data: Dataset, grid: Grid) -> list[dict[str, Any]]:
    low, high = np.transpose([grid.x_range, grid.y_range])
    at = np.rint(255 * np.clip((data.train.X - low) / (high - low), 0, 1)).astype(np.uint8)
    groups = [(data.train.y == label, series_color(label), class_symbol(label)) for label in range(len(data.classes))]
    return [
        {"x": at[rows, 0], "y": at[rows, 1], "color": color, "symbol": symbol}
        for rows, color, symbol in groups or [(np.ones(len(at), bool), "@ink/0.5", "circle")]
    ]


def decision(plane: Plane, shot: Snapshot, stamp: str, *, small: bool = False) -> Figure:
    if small:
        plane = replace(plane, grid=close_window(plane, 64))
    data, grid = plane.data, plane.grid
    surface = shot.surface(grid)
    lead = np.tanh(surface / 2)  # P − P(rival), as a share of their sum
    shade = shading(grid, lead, 1.3)
    if surface.ndim == 2:
        scale = ColorScale(PROBABILITY, 0, 1, f"P({data.class_title(1)})", format=".0%")
        shade = Field((lead + 1) / 2, grid.x_range, grid.y_range, scale)
    points = data_points(data, (6.0 if len(data.y) <= 600 else 4.0) if small else None)
    layers = [shade, boundary(grid, surface, width=2), *points]
    return plane_figure("The decision", plane, layers, bare=small, stamp=stamp, weight=1.5 if small else 1)


def decision_scene(plane: Plane, shot: Snapshot, stamp: str) -> Scene:
    height = "Log-odds against the runner-up" if len(plane.data.classes) > 2 else "Log-odds"
    surface = shot.surface(plane.grid)
    return surface_scene("The log-odds, cut off at ±10", plane, surface, 10, height, stamp=stamp, eye=FROM_LOW_SIDE)


def _height_scale(shot: Snapshot) -> ColorScale:
    low, high = shot.history.encoding.target.inverse(np.array([-FULL_COLOR, FULL_COLOR], float))
    return ColorScale(SIGNED_SOLID, float(low), float(high), shot.data.target, bar=True, format=".4~g")


def heights(plane: Plane, shot: Snapshot, stamp: str) -> Figure:
    """A point vanishes into the map where the prediction is right."""
    data, grid, target = plane.data, replace(plane.grid, size=56), shot.history.encoding.target
    surface, scale = target.inverse(shot.surface(grid)), _height_scale(shot)
    layers: list[Layer] = [
        Field(surface, grid.x_range, grid.y_range, scale),
        contours(grid, surface, np.linspace(scale.low, scale.high, 6).tolist(), "@ink/0.25", width=1),
    ]
    strengths = np.clip(np.rint(8 * target(data.y[:, None])[:, 0] / FULL_COLOR) / 8, -1, 1)
    for held_out, symbol, name in ((True, "diamond", "Held out"), (False, "circle", "Training")):
        rows = (data.split != TRAIN) == held_out
        x, y = data.X[rows].T
        size = (8.0 if len(data.y) <= 600 else 5.5) - 2 * held_out
        colors = [faded(series_color(int(each > 0)), abs(each)) for each in strengths[rows].tolist()]
        notes = [f"{data.target}: {value:.4g}" for value in data.y[rows].tolist()]
        layers += [
            Points(x, y, "@neutral", symbol=symbol, size=size, hover=False),
            Points(x, y, colors, symbol=symbol, size=size, notes=notes),
            Points(x, y, "@ink/0.5", symbol=symbol, size=size, hollow=True, width=0.75, name=name, hover=False),
        ]
    return plane_figure("Prediction and points", plane, layers, stamp=stamp)


def heights_scene(plane: Plane, shot: Snapshot, stamp: str) -> Scene:
    data, grid = plane.data, replace(plane.grid, size=60)
    z = Axis(data.target, padded(data.y, 0.25))
    surface = np.clip(shot.history.encoding.target.inverse(shot.surface(grid)), *padded(data.y, 0.25))
    traces = [
        surface_trace(
            grid.x,
            grid.y,
            surface.astype(np.float32),
            replace(_height_scale(shot), stops=VIRIDIS, bar=False),
            opacity=0.9,
        ),
        dots_trace(data.train.X[:, 0], data.train.X[:, 1], data.train.y, "@ink", size=2, name="Training"),
    ]
    return Scene("The prediction", *plane_axes(plane), z, traces, eye=(1.45, -1.7, 1.05), stamp=stamp)


def loss_curves(shot: Snapshot) -> Figure:
    losses = shot.history.scores[:, :, LOSS]
    # Whole decades, so that the axis seldom moves
    low = 10.0 ** math.floor(math.log10(np.clip(np.nanmin(losses), 1e-6, 1e-2)))
    high = 3 * 10.0 ** math.ceil(math.log10(np.clip(np.nanmax(losses) / 3, 1, 1e6)))
    return _curves(
        "Loss", shot, losses, Axis("", (low, high), log=True, format="~g" if low >= 1e-4 and high < 1e4 else "")
    )


def accuracy_curves(shot: Snapshot) -> Figure:
    return _curves("Accuracy", shot, shot.history.scores[:, :, ACCURACY], Axis("", (0, 1.04), format=".0%"))


def _curves(title: str, shot: Snapshot, values: Floats, axis: Axis) -> Figure:
    """The whole run is drawn once; a veil over what is still to come is all that moves."""
    history, epochs = shot.history, np.arange(len(values), dtype=np.float32)
    end = history.plan.epochs if history.ending in ("running", "finished") else max(len(values) - 1, 1)
    layers: list[Layer] = [
        Lines(epochs, values[:, part].astype(np.float32), color, name=SPLIT_NAMES[part].capitalize())
        for part, color in ((TRAIN, TRAIN_COLOR), (VALIDATION, VALIDATION_COLOR))
        if not np.isnan(values[0, part])
    ]
    layers.append(Boxes(shot.epoch, 1e-9, 1.02 * end, 1e9, faded(PAPER, 0.7)))
    if history.stops_early:
        layers.append(Rule(x=history.last_epoch, color=MUTED, label="Kept"))
    layers.append(Rule(x=shot.epoch, color=ACCENT, dash="solid"))
    layers.append(Points([shot.epoch] * 2, values[shot.epoch], [TRAIN_COLOR, VALIDATION_COLOR], size=7, hover=False))
    return Figure(title, Axis("Epoch", (-0.02 * end, 1.02 * end)), axis, layers)
