"""What the tabs on the shared 1-D target have in common."""

from collections.abc import Sequence

import numpy as np

from components.colors import INK, faded
from components.figures import Axis, Figure
from components.layers import Layer, Lines
from data.shapes import wave

X = np.linspace(0, 1, 400)
TRUTH = wave(X)
TRUTH_COLOR = faded(INK, 0.22)

WAVE_SOURCE = """
def wave(x):
    return np.sin(6 * np.pi * x) * np.exp(-2 * x) + 0.4 * x


def rmse(errors):
    return np.sqrt(np.mean(errors**2))
"""


def units_source(count: int, seed: int) -> str:
    return f"w, b = np.random.default_rng([{seed}, 4]).uniform([-25, -12], [25, 12], ({count}, 2)).T"


def wave_figure(title: str, layers: Sequence[Layer]) -> Figure:
    truth = Lines(X, TRUTH, TRUTH_COLOR, width=8, name="Truth")
    return Figure(title, Axis("x", (-0.01, 1.01)), Axis("y", (-0.9, 1.3)), [truth, *layers])
