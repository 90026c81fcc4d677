"""Running an optimizer down a loss surface, and telling what becomes of the run."""

import math
from dataclasses import dataclass

import numpy as np
from numba import float64

from models.arrays import Floats, Ints
from models.compiled import MATRIX, VECTOR, compiled
from models.loss_surfaces import SURFACE, Surface, loss_and_gradient
from models.optimizers import MOMENTUM, RULE, Rule, update
from models.progress import Progress, Steps

Point = tuple[float, float]

CONVERGING, OSCILLATING, DIVERGING = range(3)
FATES = ("converging", "oscillating", "diverging")
RUNAWAY = 100  # times the starting loss, or times 1 if that is more
HOPELESS = 1e100  # a run stops at this loss, before its numbers overflow
SWINGS = 3  # a slope that changes sign this often is an oscillation; once or twice may be a bend in the valley


@dataclass(frozen=True)
class Run:
    """Row t is the state after t steps. Rows are NaN once the loss has passed HOPELESS."""

    path: Floats  # (steps + 1, 2)
    loss: Floats  # (steps + 1,)
    gradient: Floats  # (steps + 1, 2), without noise
    fate: int
    diverged_at: int | None  # the step from which the loss stays above RUNAWAY times its start


def descend(surface: Surface, rule: Rule, start: Point, steps: int, noise: float = 0, seed: int = 0) -> Run:
    """Normal noise is added to every gradient. It depends on the seed alone, so that all rules meet the same."""
    jitter = noise * np.random.default_rng(seed).standard_normal((steps, 2))
    record = np.empty((steps + 1, 5))
    _walk(surface, rule, np.array(start, dtype=float), jitter, record)
    loss, fate = record[:, 2], _fate(surface, record)
    diverged_at = int(np.flatnonzero(loss <= RUNAWAY * max(loss[0], 1))[-1]) + 1 if fate == DIVERGING else None
    return Run(record[:, :2], loss, record[:, 3:], fate, diverged_at)


@compiled(SURFACE, RULE, VECTOR, MATRIX, MATRIX)
def _walk(surface: Surface, rule: Rule, start: Floats, jitter: Floats, record: Floats) -> None:
    """Fill each row of `record` with w₁, w₂, L, ∂L/∂w₁ and ∂L/∂w₂."""
    theta, g, memory = start.copy(), np.empty(2), np.zeros((2, 2))
    for t in range(len(record)):
        loss, g1, g2 = loss_and_gradient(surface, theta[0], theta[1])
        if not loss < HOPELESS:
            record[t:] = np.nan
            return
        record[t, 0], record[t, 1], record[t, 2], record[t, 3], record[t, 4] = theta[0], theta[1], loss, g1, g2
        if t < len(jitter):
            g[0], g[1] = g1 + jitter[t, 0], g2 + jitter[t, 1]
            update(rule, theta, g, memory, t + 1)


@compiled(SURFACE, MATRIX)
def _fate(surface: Surface, record: Floats) -> int:
    """Diverging: the loss ends far above its start, and is still growing. Oscillating: a slope keeps changing sign."""
    loss = record[:, 2]
    if math.isnan(loss[-1]) or (loss[-1] > RUNAWAY * max(loss[0], 1) and loss[-1] > 5 * loss[: len(loss) // 2].max()):
        return DIVERGING
    faint = 1e-10 * math.hypot(record[0, 3], record[0, 4])  # below this, a sign may be rounding error
    for across, up in ((surface.cos, surface.sin), (-surface.sin, surface.cos)):  # the surface's own axes
        swings, before = 0, 0.0
        for t in range(len(record)):
            slope = across * record[t, 3] + up * record[t, 4]
            if abs(slope) > faint:
                swings += slope * before < 0
                before = slope
        if swings >= SWINGS:
            return OSCILLATING
    return CONVERGING


@dataclass(frozen=True)
class StabilityMap:
    """One run of momentum for each pair, (β, η)."""

    fate: Ints
    final_loss: Floats


def map_stability(surface: Surface, start: Point, etas: Floats, betas: Floats, steps: int) -> Steps[StabilityMap]:
    fate, final_loss = np.empty((betas.size, etas.size), int), np.empty((betas.size, etas.size))
    origin, no_noise = np.array(start, dtype=float), np.zeros((steps, 2))
    for row, beta in enumerate(betas):
        fate[row], final_loss[row] = _at_each_rate(surface, origin, etas.copy(), beta, no_noise)
        yield Progress((row + 1) / betas.size)
    return StabilityMap(fate, final_loss)


@compiled(SURFACE, VECTOR, VECTOR, float64, MATRIX)
def _at_each_rate(surface: Surface, start: Floats, etas: Floats, beta: float, jitter: Floats) -> tuple[Ints, Floats]:
    fate, final_loss = np.empty(etas.size, np.int64), np.empty(etas.size)
    record = np.empty((len(jitter) + 1, 5))
    for column in range(etas.size):
        _walk(surface, Rule(MOMENTUM, etas[column], beta, 0.0, 0.0), start, jitter, record)
        fate[column], final_loss[column] = _fate(surface, record), record[-1, 2]
    return fate, final_loss


# Along an axis of curvature λ, momentum's error is a mix of the powers of the roots of z² − (1 + β − ηλ)z + β.


def stability_limit(curvature: float, beta: Floats | float = 0) -> Floats | float:
    """Above this η, a root lies below −1. SGD is the case β = 0."""
    return 2 * (1 + beta) / curvature


def overshoot_limit(curvature: float, beta: Floats | float = 0) -> Floats | float:
    """Above this η, the roots are complex or negative, so the error changes sign again and again."""
    return (1 - beta**0.5) ** 2 / curvature


def fastest_momentum(kappa: float) -> tuple[float, float]:
    """Polyak's η and β for curvatures from 1 to κ: they make the largest root as small as it can be."""
    root = math.sqrt(kappa)
    return 4 / (root + 1) ** 2, ((root - 1) / (root + 1)) ** 2
