"""Pictures of what is left of a gradient: for every activation against depth, and layer by layer in one network."""

from collections.abc import Mapping

import numpy as np

from components.colors import FAINT, INK, MUTED, PAPER, ColorScale, faded, series_color
from components.figures import Axis, Click, Figure, Scene, dots_trace, path_trace, surface_trace
from components.layers import Boxes, Labels, Layer, Lines, Points, Rule
from models.activations import ACTIVATIONS
from models.arrays import Floats
from models.attenuation import DEPTHS
from services.view import show

# In the order of their mean slopes, so that the surface rises from front to back
COLORS = {
    "threshold": INK,
    "sigmoid": series_color(0),
    "gaussian": series_color(4),
    "relu": series_color(1),
    "gelu": series_color(6),
    "leaky_relu": series_color(5),
    "tanh": series_color(2),
    "elu": series_color(3),
    "linear": series_color(7),
}
LOWEST, HIGHEST = -36, 12  # decades
ZERO = -39.5  # the height that stands for an exact 0, which has no logarithm

_DECADES = {decade: show(10.0**decade, ".0e")[2:] if decade else "1" for decade in range(-30, 11, 10)}
_CHOSEN = "#e0195a"  # on the surface, whose colours are the same in both themes
_SET_DEPTH = Click(x="depth")


# For each activation, the share of the gradient that reaches the input at each of DEPTHS; NaN until it is known
Curves = Mapping[str, Floats]


def _heights(left: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        return np.where(left == 0, ZERO, np.log10(left))


def attenuation_figure(title: str, curves: Curves, chosen: str, depth: int) -> Figure:
    lines: list[Layer] = [
        Rule(y=1, color=MUTED, dash="dot"),
        Labels([1], [10.0 ** (HIGHEST - 2)], ["↑ Exploding"], MUTED, align="left"),
        Labels([1], [10.0 ** (LOWEST + 2.5)], ["↓ Vanishing"], MUTED, align="left"),
    ]
    zeros: list[Layer] = []
    for key, color in COLORS.items():
        curve, width = curves[key], 4.5 if key == chosen else 1.75
        is_zero = curve == 0
        lines.append(Lines([], [], color, width=2.5, name=ACTIVATIONS[key].title))
        lines.append(Lines(DEPTHS, np.where(is_zero, np.nan, curve), color, width=width))
        zeros.append(Lines(DEPTHS, np.where(is_zero, 10.0**ZERO, np.nan), color, width=width, hover=False))
    floor = [Boxes(0, 1e-50, 52, 10.0**LOWEST, fill) for fill in (PAPER, "@faint/0.55")]
    if names := [ACTIVATIONS[key].title for key in COLORS if (curves[key] == 0).any()]:
        words = f"Exactly zero: {', '.join(names)}"
        zeros.append(Labels([1], [10.0**ZERO], [words], MUTED, size=11.5, align="left", shift=(0, 14), halo=False))
    marker = _marker(curves[chosen], chosen, depth)
    ticks = {10.0**ZERO: "0"} | {10.0**decade: text for decade, text in _DECADES.items()}
    y = Axis("Gradient at the input ÷ at the last layer", (1e-41, 10.0**HIGHEST), log=True, ticks=ticks)
    layers = [*lines, *floor, Rule(x=depth), *zeros, *marker]
    return Figure(title, Axis("Depth: hidden layers", (0, 51)), y, layers, click=_SET_DEPTH)


def _at(curve: Floats, depth: int) -> tuple[float, float]:
    """The value, and a height for it that lies inside the picture."""
    left = float(curve[depth - 1])
    return left, ZERO if left == 0 else float(np.clip(np.log10(left), LOWEST, HIGHEST - 0.5))


def _marker(curve: Floats, key: str, depth: int) -> list[Layer]:
    left, height = _at(curve, depth)
    if np.isnan(left):
        return []
    at, side = ([depth], [10.0**height]), -1 if depth > 36 else 1
    return [
        Points(*at, PAPER, size=18, hover=False),
        Points(*at, COLORS[key], size=13, hover=False),
        Labels(
            *at,
            [f"{ACTIVATIONS[key].title}: {show(left)}"],
            size=14,
            bold=True,
            align="left" if side > 0 else "right",
            shift=(12 * side, 15 if side > 0 else -15),
        ),
    ]


def attenuation_scene(title: str, curves: Curves, chosen: str, depth: int) -> Scene:
    """Each activation is a terrace: there is nothing between one and the next."""
    heights = _heights(np.array([curves[key] for key in COLORS]))
    edges = np.repeat(np.arange(len(COLORS)), 2) + np.tile([-0.49, 0.49], len(COLORS))
    level = -ZERO / (HIGHEST - ZERO)
    stops = [
        (0, FAINT),
        (0.06, "#171a4a"),
        (0.35, "#2456b3"),
        (0.6, "#35a5d6"),
        (level, "#f5f1dc"),
        (0.87, "#f39a3b"),
        (1, "#c2213c"),
    ]
    scale = ColorScale(stops, ZERO, HIGHEST)
    traces = [surface_trace(DEPTHS, edges, np.repeat(heights, 2, axis=0), scale, hoverinfo="x+z")]
    for row, key in enumerate(COLORS):
        color, width = (_CHOSEN, 8) if key == chosen else ("rgba(20,24,42,0.45)", 2)
        traces.append(path_trace(DEPTHS, np.full(len(DEPTHS), row), heights[row] + 0.4, color, width=width))
    row, (_, height) = list(COLORS).index(chosen), _at(curves[chosen], depth)
    if not np.isnan(height):  # Plotly never shows a marker that began without a place
        traces.append(dots_trace([depth], [row], [height + 0.8], _CHOSEN, size=7))
    if heights[0, -1] == ZERO:
        words = {"mode": "text", "text": ["Exactly zero"], "textposition": "top left", "textfont": {"color": INK}}
        traces.append(dots_trace([38], [0.3], [ZERO + 1], INK) | words)
    names = {float(row): ACTIVATIONS[key].title for row, key in enumerate(COLORS)}
    return Scene(
        title,
        Axis("Depth", (0.5, 51)),
        Axis("", (-0.6, len(COLORS) - 0.4), ticks=names, grid=False),
        Axis("log₁₀ of what is left", (ZERO - 1, HIGHEST + 1), ticks={ZERO: "−∞"} | {d: show(d) for d in _DECADES}),
        traces,
        eye=(1.95, -1.1, 0.8),
        aspect=(1.2, 1.45, 0.85),
        click=_SET_DEPTH,
    )


def layers_figure(sizes: Floats, color: str, mean_slope: float) -> Figure:
    """Bars hang from 1, the size at the last hidden layer."""
    layer, low = np.arange(len(sizes)), 1e-16
    ends = np.clip(sizes, low / 10, 1e7)
    notes = [f"{f'Layer {index}' if index else 'Input'}: {show(size)}" for index, size in enumerate(sizes)]
    estimate = np.maximum(mean_slope ** (layer[-1] - layer), low / 10)
    layers: list[Layer] = [
        Boxes([], [], [], [], MUTED, name="Measured"),
        Boxes(layer - 0.4, 1, layer + 0.4, np.where(sizes > 0, ends, 1), faded(color, 0.85), notes=notes),
        Lines(layer, estimate if mean_slope else np.nan * layer, INK, width=1.5, dash="dash", name="Mean field"),
        Lines([-0.5, layer[-1] + 0.5], [1, 1], color, width=1.5, hover=False),
    ]
    if count := int((sizes == 0).sum()):
        layers.append(Labels([0], [1e-8], [f"Exactly zero below layer {count}"], MUTED, align="left"))
    y = Axis(
        "Relative size", (low, 1e6), log=True, ticks={1e-15: "10⁻¹⁵", 1e-10: "10⁻¹⁰", 1e-5: "10⁻⁵", 1: "1", 1e5: "10⁵"}
    )
    return Figure("Gradient at each layer", Axis("Layer (0 is the input)", (-1, 51)), y, layers, weight=1.1)
