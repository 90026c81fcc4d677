"""The linear SVM as the lecture writes it: minimize ½‖w‖² + C Σ ξᵢ subject to yᵢ(w·xᵢ + b) ≥ 1 − ξᵢ and ξᵢ ≥ 0."""

import math
from dataclasses import dataclass, replace

import numpy as np

from models.arrays import Floats, Ints, Mask
from models.convex import Infeasible, matrix, minimize
from models.errors import CannotFit
from models.progress import Progress, Steps
from models.scaling import Scaler

NEGLIGIBLE = 1e-5  # in units of f, where the margin lies at 1


@dataclass(frozen=True)
class Problem:
    """The two switches make the two slips that are common in writing it down."""

    C: float
    squared: bool = True  # False: ‖w‖/2 in place of ½‖w‖²
    slack: bool = True  # False: ξ is paid for, but left out of the constraint, which makes the margin hard


@dataclass(frozen=True)
class Margin:
    problem: Problem
    w: Floats  # (d,); exactly 0 where no direction is worth its penalty
    b: float
    b_play: float  # b may move this far either way and still be optimal
    alpha: Floats  # (n,)
    signed: Floats  # (n,): y·f at each training point
    dual: float  # the dual objective, from α alone

    def decide(self, X: Floats) -> Floats:
        return X @ self.w + self.b

    def in_units(self, scaler: Scaler) -> tuple[Floats, float]:
        """w and b for the columns as they were before scaling: w·(x − offset)/scale + b."""
        w = self.w / scaler.scale
        return w, float(self.b - w @ scaler.offset)

    @property
    def norm(self) -> float:
        return float(np.linalg.norm(self.w))

    @property
    def width(self) -> float:
        return 2 / self.norm if self.norm else math.inf

    @property
    def slacks(self) -> Floats:
        return np.where(self.capped, np.maximum(1 - self.signed, 0), 0)

    @property
    def support(self) -> Mask:
        return self.alpha > 0

    @property
    def capped(self) -> Mask:
        return (self.alpha == self.problem.C) & self.problem.slack

    @property
    def penalty(self) -> float:
        return self.norm**2 / 2 if self.problem.squared else self.norm / 2

    @property
    def primal(self) -> float:
        return self.penalty + self.problem.C * float(self.slacks.sum())


def fit_margin(X: Floats, labels: Ints, problem: Problem) -> Margin:
    """`labels` are 0 and 1, which stand for y = −1 and +1."""
    y = 2.0 * labels - 1
    if not (y > 0).any() or not (y < 0).any():
        raise CannotFit("A boundary needs training points from both classes.")
    centred = X - X.mean(axis=0)
    w, alpha = _solve(centred, y, problem)
    if np.abs(centred @ w).max() < NEGLIGIBLE * min(1, problem.C):
        w = np.zeros_like(w)
    # Given w, the total slack is piecewise linear in b, with a slope that starts at −n₊ and rises by 1 wherever a point
    # crosses its margin. So it is least from the n₊-th crossing to the next.
    positives = np.count_nonzero(y > 0)
    low, high = np.sort(y - X @ w)[positives - 1 : positives + 1]
    b, play = float(low + high) / 2, float(high - low) / 2
    signed = y * (X @ w + b)
    alpha = _snapped(alpha, signed, problem)
    pull = (alpha * y) @ centred
    dual = alpha.sum() - (pull @ pull / 2 if problem.squared else 0)  # with ‖w‖/2, ‖pull‖ ≤ ½ is a constraint instead
    return Margin(problem, w, b, play if play > NEGLIGIBLE else 0.0, alpha, signed, float(dual))


def _solve(X: Floats, y: Floats, problem: Problem) -> tuple[Floats, Floats]:
    """w and α. The unknowns are w, b, ξ₁ … ξₙ and, only for the unsquared penalty, a bound t ≥ ‖w‖."""
    n, d = X.shape
    points, weights = np.arange(n), np.arange(d)
    cone, unknowns = (0, d + 1 + n) if problem.squared else (d + 1, d + 2 + n)
    squared, linear = np.zeros(unknowns), np.zeros(unknowns)
    linear[d + 1 + points] = problem.C
    blocks = [
        (points[:, None], weights, y[:, None] * X),  # y w·x
        (points, d, y),  # + y b
        (points, d + 1 + points, float(problem.slack)),  # + ξ ≥ 1
        (n + points, d + 1 + points, 1.0),  # ξ ≥ 0
    ]
    if problem.squared:
        squared[weights] = 1
    else:
        linear[-1] = 0.5
        blocks.append((2 * n + np.arange(cone), np.append(unknowns - 1, weights), 1.0))
    least = np.append(np.ones(n), np.zeros(n + cone))
    try:
        solution, multipliers = minimize(squared, linear, matrix((len(least), unknowns), *blocks), least, cone)
    except Infeasible:
        raise Infeasible(
            "No line has every point on its own side: the two hulls overlap. Without ξ in the constraint there is no "
            "solution, whatever C is. Put the slack back, or move the points apart."
        ) from None
    return solution[:d], multipliers[:n]


def _snapped(alpha: Floats, signed: Floats, problem: Problem) -> Floats:
    """The solver stops just inside the bounds. Of α and y·f − 1 one must be 0, and so must one of C − α and ξ."""
    size = alpha.max()
    alpha = np.where(alpha / size < np.maximum(signed - 1, 1e-8), 0, alpha)
    at_cap = problem.slack & (alpha > 0) & (1 - alpha / problem.C < np.maximum(1 - signed, 1e-8))
    return np.where(at_cap, problem.C, alpha)


def support_path(X: Floats, labels: Ints, problem: Problem, Cs: tuple[float, ...]) -> Floats:
    """(2, len(Cs)): the share of points with α > 0, and with α = C. NaN where the solver gave up."""
    shares = np.full((2, len(Cs)), np.nan)
    for index, C in enumerate(Cs):
        try:
            fit = fit_margin(X, labels, replace(problem, C=C))
        except CannotFit:
            continue
        shares[:, index:] = [[fit.support.mean()], [fit.capped.mean()]]
        if not fit.capped.any():  # the cap no longer binds, so a higher one changes nothing
            break
        shares[:, index + 1 :] = np.nan
    return shares


def influences(X: Floats, labels: Ints, problem: Problem) -> Steps[Floats]:
    """(n,): the root-mean-square change in f over the points when each is left out. NaN for a class's only point.

    Of the points with α = 0, only each class's nearest can matter, by bounding b where that is not unique.
    """
    fit = fit_margin(X, labels, problem)
    change = np.zeros(len(X))
    nearest = [np.flatnonzero(~fit.support & (labels == label)) for label in (0, 1)]
    edge = [rows[fit.signed[rows].argmin()] for rows in nearest if len(rows)]
    tried = [*np.flatnonzero(fit.support), *edge]
    for done, row in enumerate(tried, 1):
        if np.count_nonzero(labels == labels[row]) == 1:
            change[row] = np.nan
            continue
        without = fit_margin(np.delete(X, row, axis=0), np.delete(labels, row), problem)
        change[row] = np.sqrt(np.mean((without.decide(X) - fit.decide(X)) ** 2))
        yield Progress(done / len(tried))
    return np.where(change < NEGLIGIBLE, 0, change)
