"""Losses of two weights, each beside its gradient. The least value of each is 0, so that a log axis suits them all."""

import math
from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import ArrayLike

from models.arrays import Floats
from models.compiled import VECTOR, compiled, inlined

BOWL, ROSENBROCK, SADDLE, PLATEAU, MINIMA = range(5)


class Surface(NamedTuple):
    kind: int
    kappa: float = 1.0  # the bowl's curvature along its first axis; along the second it is 1
    cos: float = 1.0  # of the angle by which the bowl is turned
    sin: float = 0.0


SURFACE = numba.typeof(Surface(BOWL))

# Where the loss is 0
LOWEST_POINTS = {
    BOWL: [(0, 0)],
    ROSENBROCK: [(1, 1)],
    SADDLE: [(0, 3), (0, -3)],
    PLATEAU: [(0, 0)],
    MINIMA: [(0, 0)],
}


def bowl(kappa: float, degrees: float = 0) -> Surface:
    return Surface(BOWL, float(kappa), math.cos(math.radians(degrees)), math.sin(math.radians(degrees)))


@inlined
def loss_and_gradient(surface: Surface, w1: float, w2: float) -> tuple[float, float, float]:
    """L, ∂L/∂w₁ and ∂L/∂w₂."""
    kind, kappa, cos, sin = surface
    if kind == BOWL:
        u, v = cos * w1 + sin * w2, cos * w2 - sin * w1  # across the valley, and along it
        return (kappa * u * u + v * v) / 2, cos * kappa * u - sin * v, sin * kappa * u + cos * v
    if kind == ROSENBROCK:
        gap = w2 - w1 * w1
        return (1 - w1) ** 2 + 100 * gap * gap, -2 * (1 - w1) - 400 * w1 * gap, 200 * gap
    if kind == SADDLE:
        return w1 * w1 / 2 + (w2 * w2 - 9) ** 2 / 20, w1, w2 * (w2 * w2 - 9) / 5
    if kind == PLATEAU:
        fall = -(w1 * w1 + w2 * w2) / 4
        return -4 * math.expm1(fall), 2 * w1 * math.exp(fall), 2 * w2 * math.exp(fall)
    sin1, sin2 = math.sin(w1), math.sin(w2)
    loss = (w1 * w1 + w2 * w2) / 10 + sin1 * sin1 + sin2 * sin2
    return loss, w1 / 5 + 2 * sin1 * math.cos(w1), w2 / 5 + 2 * sin2 * math.cos(w2)


@compiled(SURFACE, VECTOR, VECTOR)
def _evaluate(surface: Surface, w1: Floats, w2: Floats) -> Floats:
    found = np.empty((3, w1.size))
    for i in range(w1.size):
        found[0, i], found[1, i], found[2, i] = loss_and_gradient(surface, w1[i], w2[i])
    return found


def evaluate(surface: Surface, w1: ArrayLike, w2: ArrayLike) -> Floats:
    """(3, ...): the loss and its two derivatives, at arrays of points of one shape."""
    across, up = np.array(w1, dtype=float), np.array(w2, dtype=float)
    return _evaluate(surface, across.ravel(), up.ravel()).reshape(3, *across.shape)


def sharpest_curvature(surface: Surface) -> float:
    """λmax: the Hessian's largest eigenvalue at the lowest point, by central differences of the gradient."""
    if surface.kind == BOWL:
        return max(surface.kappa, 1)
    centre, nudges = np.array(LOWEST_POINTS[surface.kind][0]), 1e-5 * np.eye(2)
    hessian = (evaluate(surface, *(centre + nudges).T) - evaluate(surface, *(centre - nudges).T))[1:] / 2e-5
    return float(np.linalg.eigvalsh(hessian)[-1])
