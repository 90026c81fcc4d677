"""Pictures of a grid search: a value over C × γ as a heat map and as a surface, and the errors along C."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from plotly.colors import sequential

from components.colors import TEST_COLOR, TRAIN_COLOR, VALIDATION_COLOR, ColorScale, faded
from components.figures import Axis, Figure, Scene, Trace, dots_trace, surface_trace
from components.layers import Boxes, Field, Labels, Layer, Lines, Points, Rule, Segments, band
from models.arrays import Floats, Mask
from models.grid_search import AlongC, Cell, Landscape

# These lie on the heat map, whose colours are the same in both themes.
MARK, DARK, LIGHT = "#e0195a", "#14182a", "#ffffff"
_MOST_LABELLED = 17  # cells a side; beyond that the numbers would touch
_BRIGHT_TO_DARK = sequential.Viridis[::-1]


def error_scale(errors: Floats, classes: int, title: str = "CV error", colors: Sequence[str] = ()) -> ColorScale:
    """The darkest colour comes before the few hopeless cells, and the middle one at about the median error."""
    colors, guessing = colors or _BRIGHT_TO_DARK, 1 - 1 / classes
    scored = errors[np.isfinite(errors)]
    lowest, median, usual = np.quantile(scored, [0, 0.5, 0.85]) if scored.size else (0, guessing / 2, guessing)
    low = math.floor(200 * lowest) / 200
    high = max(min(math.ceil(100 * usual) / 100, guessing), low + 0.05)
    middle = float(np.clip((median - low) / (high - low), 0.25, 0.5))  # a level floor must not show mere noise
    places = np.linspace(0, 1, len(colors)) ** -math.log2(middle)
    stops = list(zip(places.tolist(), colors, strict=True))
    return ColorScale(stops, low, high, title, bar=True, format=".0%")


def count_scale(most: float, title: str) -> ColorScale:
    stops = [(index / (len(_BRIGHT_TO_DARK) - 1), color) for index, color in enumerate(_BRIGHT_TO_DARK)]
    return ColorScale(stops, 0, most, title, bar=True, format=".3~r")


def spell(value: float) -> str:
    """A grid value: 1/16 where that is exact, else three digits."""
    if 1 / 1024 <= value < 1 and math.log2(value).is_integer():
        return f"1/{1 / value:.0f}"
    return np.format_float_positional(value, 4 if value >= 1000 else 3, fractional=False, trim="-")


def spell_pair(C: float, gamma: float) -> str:
    return f"C\u00a0=\u00a0{spell(C)}, γ\u00a0=\u00a0{spell(gamma)}"


def _edges(values: Floats) -> Floats:
    """Of the cells centred on these values, on a log axis."""
    half = math.sqrt(values[1] / values[0])
    return np.append(values / half, values[-1] * half)


def _axis(title: str, values: Floats, most_ticks: int = 7, *, grid: bool = False) -> Axis:
    edges = _edges(values)
    ticks = {float(value): spell(value) for value in values[:: math.ceil((len(values) - 1) / (most_ticks - 1))]}
    return Axis(title, (float(edges[0]), float(edges[-1])), log=True, ticks=ticks, grid=grid)


def landscape_figure(
    title: str,
    landscape: Landscape,
    values: Floats,
    scale: ColorScale,
    extra: Sequence[Layer] = (),
    *,
    numbers: bool = True,
    **more: Any,
) -> Figure:
    """`values` is (C, γ). The optimum and its neighbourhood are marked once the search has finished."""
    Cs, gammas = landscape.Cs, landscape.gammas
    across, up = _edges(Cs), _edges(gammas)
    near = landscape.near_best & landscape.finished
    best = [landscape.best] if near.any() else []
    layers: list[Layer] = [
        Boxes(across[0], up[0], across[-1], up[-1], "@faint/0.6"),
        Field(values.T, (Cs[0], Cs[-1]), (gammas[0], gammas[-1]), scale, smooth=False, exact=True),
        _outline(near, across, up),
    ]
    if numbers and max(values.shape) <= _MOST_LABELLED:
        layers.append(_numbers(landscape, values, scale, but=best))
    x, y = np.reshape([landscape.at(cell) for cell in best], (-1, 2)).T
    layers += [Points(x, y, MARK, symbol="star", size=16, name="Lowest CV error", hover=False), *extra]
    return Figure(title, _axis("Penalty C", Cs), _axis("Kernel γ", gammas), layers, **more)


def _outline(inside: Mask, across: Floats, up: Floats) -> Segments:
    """The cell edges that have the region on one side only."""
    padded = np.pad(inside, 1)
    i, j = np.nonzero(padded[1:, 1:-1] != padded[:-1, 1:-1])  # upright edges
    k, m = np.nonzero(padded[1:-1, 1:] != padded[1:-1, :-1])  # level edges
    x0, y0, x1, y1 = across[np.append(i, k)], up[np.append(j, m)], across[np.append(i, k + 1)], up[np.append(j + 1, m)]
    return Segments(x0, y0, x1, y1, MARK, width=2.25, name="Within one standard error")


def _numbers(landscape: Landscape, values: Floats, scale: ColorScale, but: Sequence[Cell]) -> Labels:
    shown = np.isfinite(values)
    for cell in but:
        shown[cell] = False
    rows, columns = np.nonzero(shown)
    numbers = values[shown]
    dark_from = scale.low + (scale.high - scale.low) * scale.stops[len(scale.stops) // 2][0]
    colors = [LIGHT if number >= dark_from else DARK for number in numbers]
    text = [f"{100 * number if scale.format.endswith('%') else number:.0f}" for number in numbers]
    return Labels(landscape.Cs[rows], landscape.gammas[columns], text, colors, size=11, halo=False)


def cell_frame(landscape: Landscape, cell: Cell) -> list[Layer]:
    """Light within dark, so that it shows on any colour."""
    (left, right), (bottom, top) = _edges(landscape.Cs)[cell[0] :][:2], _edges(landscape.gammas)[cell[1] :][:2]
    return [
        Boxes(left, bottom, right, top, outline=color, width=width, radius=3)
        for color, width in ((DARK, 6), (LIGHT, 3))
    ]


def landscape_scene(
    title: str, landscape: Landscape, values: Floats, scale: ColorScale, extra: Sequence[Trace] = (), **more: Any
) -> Scene:
    Cs, gammas = landscape.Cs, landscape.gammas
    mesh = {"show": True, "color": "rgba(20,24,42,0.25)", "highlight": False}
    traces = [surface_trace(Cs, gammas, values.T.copy(), scale, contours={"x": mesh, "y": mesh}, showscale=False)]
    near = landscape.near_best & landscape.finished
    best = np.zeros_like(near)
    best[landscape.best] = near.any()
    marks = (near, 2.5, "circle", "Within one standard error"), (best, 7, "triangle-up", "Lowest CV error")
    for cells, size, symbol, name in marks:
        rows, columns = np.nonzero(cells)
        place = Cs[rows], gammas[columns], values[cells] + 0.01 * scale.high
        traces.append(dots_trace(*place, MARK, size=size, symbol=symbol, name=name))
    top = max(scale.high, np.nan_to_num(values).max())
    room = 0.08 * (top - scale.low)
    height = Axis(scale.title, (scale.low - room, top + room), format=scale.format)
    more = {"eye": (1.85, 1.2, 1.15)} | more  # from the corner of large C and γ, up the valley's open side
    x, y = _axis("Penalty C", Cs, 5, grid=True), _axis("Kernel γ", gammas, 5, grid=True)
    return Scene(title, x, y, height, [*traces, *extra], **more)


def along_C_figure(landscape: Landscape, cell: Cell | None, along: AlongC | None, **more: Any) -> Figure:
    """Train, CV and test error at the cell's γ. Whatever is None is not known yet, and is left out."""
    Cs, unknown = landscape.Cs, np.full(len(landscape.Cs), np.nan)
    error, spread = (landscape.error[:, cell[1]], landscape.standard_error[:, cell[1]]) if cell else (unknown, unknown)
    known = np.isfinite(error)
    layers: list[Layer] = [
        band(Cs[known], (error - spread)[known], (error + spread)[known], faded(VALIDATION_COLOR, 0.18)),
        Lines(Cs, along.train_error if along else unknown, TRAIN_COLOR, dash="dash", name="Train"),
        Lines(Cs, error, VALIDATION_COLOR, width=2.75, name="CV"),
        Lines(Cs, along.test_error if along else unknown, TEST_COLOR, name="Test"),
    ]
    title = "Error along C"
    if cell:
        C, gamma = landscape.at(cell)
        layers.append(Rule(x=C))
        title += f", at γ = {spell(gamma)}"
    # One range for every γ, with room for all but the highest slopes
    scored = landscape.error[np.isfinite(landscape.error)]
    top = max(math.ceil(24 * np.quantile(scored, 0.85)) / 20, 0.1) if cell and scored.size else 0.5
    y = Axis("Error", (-0.02 * top, min(top, 1)), format=".0%")
    return Figure(title, _axis("Penalty C", Cs, grid=True), y, layers, **more)
