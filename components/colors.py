"""Colours by role.

The browser turns "@name" and "@name/opacity" into the theme's `--gb-name` (assets/css/theme.css).
"""

from collections.abc import Sequence
from dataclasses import dataclass

from plotly.colors import sequential

INK, MUTED, FAINT, PAPER, ACCENT = "@ink", "@muted", "@faint", "@paper", "@accent"
GOOD, BAD = "@good", "@bad"
TRAIN_COLOR, VALIDATION_COLOR, TEST_COLOR = "@c0", "@c1", "@c2"

_SYMBOLS = ("circle", "triangle-up", "square", "diamond", "triangle-down", "cross", "star")


def series_color(index: int) -> str:
    """Okabe and Ito's colour-blind-safe palette, for classes and for curves."""
    return f"@c{index % 8}"


def class_symbol(index: int) -> str:
    return _SYMBOLS[index % len(_SYMBOLS)]


def faded(color: str, opacity: float) -> str:
    return f"{color}/{opacity:.3g}"


Stops = Sequence[tuple[float, str]]


def evenly(*colors: str) -> Stops:
    return [(index / (len(colors) - 1), color) for index, color in enumerate(colors)]


# From class 0 through clear to class 1, for a field under points; and opaque, for a 3-D surface
SIGNED: Stops = [(0, "@c0/0.55"), (0.5, "@c0/0.04"), (0.5, "@c1/0.04"), (1, "@c1/0.55")]
SIGNED_SOLID = evenly("@c0", "@neutral", "@c1")
VIRIDIS = evenly(*sequential.Viridis)
TINT = evenly("@accent/0.02", "@accent/0.6")


@dataclass(frozen=True)
class ColorScale:
    """Fixed ends, so that a colour keeps its meaning while a slider moves."""

    stops: Stops
    low: float
    high: float
    title: str = ""  # names the value on hover
    bar: bool = False  # draws a colour bar
    format: str = ".3~g"  # d3's notation
