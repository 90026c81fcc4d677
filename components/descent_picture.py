"""Pictures of optimizers at work: their paths on contours and on the surface, and their curves per step."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from components.colors import INK, MUTED, PAPER, ColorScale, evenly, faded
from components.figures import Axis, Figure, Scene, Trace, dots_trace, path_trace, surface_trace
from components.layers import Field, Labels, Layer, Lines, Points, contours
from models.arrays import Floats, Mask
from models.descent import Run
from models.grid import Grid, Range
from models.loss_surfaces import LOWEST_POINTS, Surface, evaluate
from services.stages import stage

_SHADES = evenly("@accent/0", "@accent/0.05", "@accent/0.16", "@accent/0.36")
_SOLID = evenly("#fbfaff", "#dcdcf8", "#b9bbee", "#8d8fd9")  # pale in both themes, so that the paths stand out
_LEVELS = 14
_MOST_DOTS = 150  # steps; more would merge into a thicker line


@dataclass(frozen=True)
class Terrain:
    """A surface, and the part of it that is drawn."""

    surface: Surface
    grid: Grid
    top: float  # the highest loss that colours and heights tell apart
    power: float  # contours are evenly spaced in this power of the loss

    def height(self, w1: Floats, w2: Floats) -> Floats:
        return evaluate(self.surface, w1, w2)[0]

    def shade(self, w1: Floats, w2: Floats) -> Floats:
        """From 0 at the bottom to 1 at the top."""
        return (self.height(w1, w2) / self.top) ** self.power

    def holds(self, path: Floats) -> Mask:
        low, high = np.transpose([self.grid.x_range, self.grid.y_range])
        return ((path >= low) & (path <= high)).all(axis=1)


@dataclass(frozen=True)
class Runner:
    """A run as far as the player has come."""

    name: str
    color: str
    symbol: str
    run: Run
    step: int
    broad: bool = False  # it is drawn wide and underneath, so that it shows where another takes the same way

    @property
    def diverged(self) -> bool:
        return self.run.diverged_at is not None and self.run.diverged_at <= self.step

    def trail(self, terrain: Terrain) -> Floats:
        """A diverging path ends where it first leaves the picture: its later leaps would cross out the others."""
        path = self.run.path[: self.step + 1]
        if self.run.diverged_at is not None and not (inside := terrain.holds(path)).all():
            path = path[: inside.argmin() + 1]
        return path[np.isfinite(path).all(axis=1)]


@stage
def _ground(terrain: Terrain) -> tuple[Layer, ...]:
    grid = terrain.grid
    shade = terrain.shade(*grid.mesh)
    levels = ((np.arange(2 * _LEVELS) + 0.5) / _LEVELS).tolist()
    coarse = Field(shade[::2, ::2], grid.x_range, grid.y_range, ColorScale(_SHADES, 0, 1.3))
    return coarse, contours(grid, shade, levels, "@accent/0.28", width=1)


def paths_figure(
    title: str, terrain: Terrain, runners: Sequence[Runner], extra: Sequence[Layer] = (), **more: Any
) -> Figure:
    x, y = np.transpose(LOWEST_POINTS[terrain.surface.kind]).astype(float)
    layers = [*_ground(terrain), Points(x, y, INK, symbol="star", size=13, name="Lowest point", hover=False)]
    broad: list[Layer] = []
    narrow: list[Layer] = []
    heads: list[Layer] = []
    for place, runner in enumerate(runners):
        trail, lost = runner.trail(terrain), runner.run.diverged_at is not None
        w1, w2 = trail.T.astype(np.float32)
        color = faded(runner.color, 0.5) if lost else runner.color
        trails, width = (broad, 6) if runner.broad and not lost else (narrow, 2)
        trails.append(Lines(w1, w2, faded(color, 0.45) if trails is broad else color, width=width, hover=False))
        if len(trail) <= _MOST_DOTS + 1:
            trails.append(Points(w1, w2, color, size=4.5, notes=runner.name))
        here = slice(-1, None) if len(trail) > runner.step else slice(0)
        heads.append(Points(w1[here], w2[here], PAPER, symbol=runner.symbol, size=15, hover=False))
        heads.append(Points(w1[here], w2[here], runner.color, symbol=runner.symbol, size=11, name=runner.name))
        if runner.diverged:
            (left, right), bottom = terrain.grid.x_range, terrain.grid.y_range[0]
            words = [f"{runner.name} diverged at step {runner.run.diverged_at}"]
            lift = 14 + 18 * sum(each.diverged for each in runners[:place])
            at = [left + 0.02 * (right - left)], [bottom + 1e-6]
            heads.append(Labels(*at, words, runner.color, size=13, bold=True, align="left", shift=(0, lift)))
    return Figure(
        title, *_axes(terrain.grid, grid=False), [*layers, *broad, *narrow, *heads, *extra], equal=True, **more
    )


def _axes(window: Grid, *, grid: bool) -> tuple[Axis, Axis]:
    return Axis("Weight w₁", window.x_range, grid=grid), Axis("Weight w₂", window.y_range, grid=grid)


def paths_scene(title: str, terrain: Terrain, runners: Sequence[Runner], **more: Any) -> Scene:
    grid = Grid(terrain.grid.x_range, terrain.grid.y_range, 51)
    top = terrain.top
    rings = {"show": True, "color": "#8486cf", "highlight": False, "start": top / 24, "end": top, "size": top / 12}
    flat = {"highlight": False}
    sheet = surface_trace(
        grid.x,
        grid.y,
        terrain.height(*grid.mesh).astype(np.float32),
        ColorScale(_SOLID, 0, 1),
        surfacecolor=terrain.shade(*grid.mesh).astype(np.float32),
        contours={"x": flat, "y": flat, "z": rings},
    )
    traces = [sheet, *(trace for runner in runners for trace in _draped(terrain, runner))]
    ticks = {loss: f"{loss:g}" for loss in (top / 2, top)}
    z = Axis("Loss", (-0.01 * top, 1.03 * top), ticks=ticks)
    return Scene(title, *_axes(grid, grid=True), z, traces, aspect=(1.35, 1.05, 0.6), **more)


def _draped(terrain: Terrain, runner: Runner) -> list[Trace]:
    """Steps are cut into pieces that follow the ground, since a straight one would tunnel through a rise."""
    trail, lift = runner.trail(terrain), (0.012 if runner.broad else 0.03) * terrain.top
    times = np.linspace(0, len(trail) - 1, (len(trail) - 1) * max(300 // len(trail), 1) + 1)
    w1, w2 = (np.interp(times, np.arange(len(trail)), weights) for weights in trail.T)
    x, y, z = np.array([w1, w2, np.minimum(terrain.height(w1, w2), 1e30) + lift], dtype=np.float32)
    here = slice(-1, None) if len(trail) > runner.step else slice(0)
    return [
        path_trace(
            x, y, z, runner.color, width=3 if runner.run.diverged_at else 6 if runner.broad else 4.5, name=runner.name
        ),
        dots_trace(x[here], y[here], z[here] + lift, runner.color, size=6),
    ]


def per_step_figure(
    title: str, y_title: str, y_range: Range, steps: int, curves: Sequence[tuple[Runner, Floats]], **more: Any
) -> Figure:
    """Each curve ends at the runner's step. Zero, which a log axis lacks, and all below the axis run along its foot."""
    layers: list[Layer] = []
    for runner, values in curves:
        t = np.arange(runner.step + 1 - len(values), runner.step + 1, dtype=np.float32)
        y = np.clip(values, y_range[0], 1e30).astype(np.float32)
        layers.append(Lines(t, y, runner.color, width=1.75))
        layers.append(Points(t[-1:], y[-1:], runner.color, symbol=runner.symbol, size=8, notes=runner.name))
    if any((values <= y_range[0]).any() for _, values in curves):
        layers.append(Labels([0.02 * steps], [y_range[0]], ["or less"], MUTED, size=10, align="left", shift=(0, 8)))
    y_axis = Axis(y_title, (y_range[0] / 2, y_range[1]), log=True)
    return Figure(title, Axis("Step", (0, 1.03 * steps)), y_axis, layers, **more)
