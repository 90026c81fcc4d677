"""Generated data: the shared 2-D shapes and the shared 1-D target."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from models.arrays import Floats, Ints

Sample = tuple[Floats, Ints]  # X (n, 2) and y (n,)


def _along_curves(n: int) -> tuple[Floats, Ints]:
    """Half of the points for each class, evenly spaced from 0 to 1."""
    sizes = (n - n // 2, n // 2)
    return np.concatenate([np.linspace(0, 1, size) for size in sizes]), np.repeat([0, 1], sizes)


def _polar(radius: Floats | float, angle: Floats) -> Floats:
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def moons(n: int, noise: float, classes: int, random: Generator) -> Sample:
    t, y = _along_curves(n)
    arc = _polar(1.0, np.pi * t) - [0.5, 0.25]
    return arc * (1 - 2 * y)[:, None] + random.normal(0, noise, (n, 2)), y


def rings(n: int, noise: float, classes: int, random: Generator) -> Sample:
    _, y = _along_curves(n)
    return _polar(np.where(y == 0, 1.6, 0.6), random.uniform(0, 2 * np.pi, n)) + random.normal(0, noise, (n, 2)), y


def xor(n: int, noise: float, classes: int, random: Generator) -> Sample:
    corners = np.array([[1, 1], [-1, 1], [-1, -1], [1, -1]])[np.arange(n) % 4]
    return corners * random.uniform(0.2, 1.8, (n, 2)) + random.normal(0, noise, (n, 2)), np.arange(n) % 2


def spiral(n: int, noise: float, classes: int, random: Generator) -> Sample:
    t, y = _along_curves(n)
    t = np.sqrt(0.02 + 0.98 * t)  # spaces the points evenly along the arm
    return _polar(4.5 * t, 3 * np.pi * t + np.pi * y) + random.normal(0, noise, (n, 2)), y


def blobs(n: int, noise: float, classes: int, random: Generator) -> Sample:
    y = np.arange(n) % classes
    return _polar(1.6, 2 * np.pi * y / classes + 0.6) + random.normal(0, 0.25 + 1.5 * noise, (n, 2)), y


def overlap(n: int, noise: float, classes: int, random: Generator) -> Sample:
    X = random.normal(size=(n, 2))
    return X, (X.sum(axis=1) + random.normal(0, 3 * noise, n) > 0).astype(int)


def imbalanced(n: int, noise: float, classes: int, random: Generator) -> Sample:
    y = (np.arange(n) >= round(0.9 * n)).astype(int)
    return np.where(y == 1, 0.9, -0.3)[:, None] + random.normal(0, 0.35 + 1.5 * noise, (n, 2)), y


SHAPES: dict[str, Callable[[int, float, int, Generator], Sample]] = {
    shape.__name__: shape for shape in (moons, rings, xor, spiral, blobs, overlap, imbalanced)
}
# Half the height of the window that holds each shape at moderate noise
REACH = {"moons": 1.5, "rings": 2.3, "xor": 2.4, "spiral": 5.0, "blobs": 3.3, "overlap": 3.5, "imbalanced": 2.8}

# Few enough to solve by hand: w = (4, 6)/13 and b = −59/13
NINE: Sample = (
    np.array([[1, 1], [4, 5], [3, 3], [2, 2], [4, 3], [8, 8], [6, 8], [10, 7], [9, 10]], dtype=float),
    np.repeat([0, 1], [5, 4]),
)


def wave(x: Floats) -> Floats:
    """The shared 1-D target on [0, 1]."""
    return np.sin(6 * np.pi * x) * np.exp(-2 * x) + 0.4 * x
