"""The losses of gradient boosting. Each gives a start, a pseudo-residual −∂L/∂F, and the step for each leaf.

F is (outputs, n): one score per row, or one per class for more than two classes. Two classes are y = 0 and 1.
The arithmetic follows scikit-learn's to the last bit: two splits often tie, and rounding then picks between them.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import vectorize
from numpy.typing import NDArray
from scipy.special import logit, logsumexp

from models.arrays import Floats, Ints
from models.errors import CannotFit

Targets = NDArray[Any]


@vectorize(["float64(float64)"], cache=True)
def exp(x: Any) -> Any:
    """The C library's, held short of overflow. NumPy's own differs in the last bit from one processor to another."""
    return math.exp(min(max(x, -700.0), 700.0))


class Leaves:
    """Rows grouped by the leaf that they fall in. Each result has one entry for each leaf of `nodes`."""

    def __init__(self, nodes: Ints, leaf_of: Ints) -> None:
        # Each group starts with a dummy row of 0, which makes `reduceat` round exactly as `sum` does.
        self._keys = np.concatenate([nodes, leaf_of]).astype(np.min_scalar_type(nodes[-1]))
        self._order = self._keys.argsort(kind="stable")
        self._dummies = np.zeros(len(nodes))
        self._starts = (self._order < len(nodes)).nonzero()[0]
        self._sizes = np.bincount(leaf_of)[nodes]

    def mean(self, values: Floats) -> Floats:
        return np.add.reduceat(np.concatenate([self._dummies, values])[self._order], self._starts) / self._sizes

    def median(self, values: Floats) -> Floats:
        """The lower one, where there are two."""
        padded = np.concatenate([self._dummies - np.inf, values])
        return padded[np.lexsort((padded, self._keys))[self._starts + (self._sizes + 1) // 2]]


def newton_steps(leaves: Leaves, residual: Floats, curvature: Floats, damping: float = 1) -> Floats:
    """One Newton step for each leaf: the mean of −∂L/∂F over the mean of ∂²L/∂F². It is 0 where L is flat."""
    bend = leaves.mean(curvature)
    return damping * leaves.mean(residual) / np.where(bend < 1e-150, np.inf, bend)


@dataclass(frozen=True)
class Loss(ABC):
    @abstractmethod
    def start(self, y: Targets) -> Floats:
        """(outputs,): the best constant."""

    @abstractmethod
    def value(self, y: Targets, F: Floats) -> Floats:
        """(…, n), for F of shape (…, outputs, n)."""

    @abstractmethod
    def residual(self, y: Targets, F: Floats) -> Floats:
        """(outputs, n)"""

    @abstractmethod
    def steps(self, leaves: Leaves, target: Floats, F: Floats, residual: Floats) -> Floats:
        """argmin over γ of Σ L(y, F + γ), over the rows of each leaf, given one output's values."""

    def targets(self, y: Targets) -> Floats:
        """(outputs, n): what each output aims at."""
        return y[None].astype(float)

    def prediction(self, F: Floats) -> Targets:
        """(outputs, …) → (…)"""
        return F[0]


class ClassLoss(Loss):
    def prediction(self, F: Floats) -> Targets:
        return (F[0] >= 0).astype(int) if len(F) == 1 else F.argmax(axis=0)


class Squared(Loss):
    """L = ½(y − F)². It is reported without the half, as the mean squared error."""

    def start(self, y: Targets) -> Floats:
        return np.array([y.mean()])

    def value(self, y: Targets, F: Floats) -> Floats:
        return (y - F[..., 0, :]) ** 2

    def residual(self, y: Targets, F: Floats) -> Floats:
        return y - F

    def steps(self, leaves: Leaves, target: Floats, F: Floats, residual: Floats) -> Floats:
        return leaves.mean(residual)


class Absolute(Loss):
    """L = |y − F|"""

    def start(self, y: Targets) -> Floats:
        return np.percentile(y, [50])

    def value(self, y: Targets, F: Floats) -> Floats:
        return np.abs(y - F[..., 0, :])

    def residual(self, y: Targets, F: Floats) -> Floats:
        return np.where(y < F, -1.0, 1.0)

    def steps(self, leaves: Leaves, target: Floats, F: Floats, residual: Floats) -> Floats:
        return leaves.median(target - F)


class Logistic(ClassLoss):
    """L = ln(1 + e^F) − yF, where F is the log odds of class 1."""

    def start(self, y: Targets) -> Floats:
        return logit([y.mean()])

    def value(self, y: Targets, F: Floats) -> Floats:
        return np.logaddexp(0, (1 - 2 * y) * F[..., 0, :])

    def residual(self, y: Targets, F: Floats) -> Floats:
        odds_against = exp(-F)
        return (y * odds_against - (1 - y)) / (1 + odds_against)  # y − p, exact also where p is nearly 1

    def steps(self, leaves: Leaves, target: Floats, F: Floats, residual: Floats) -> Floats:
        p = target - residual
        return newton_steps(leaves, residual, p * (1 - p))


class Exponential(ClassLoss):
    """L = e^(−sF) with s = ±1, which is AdaBoost's loss. F is half the log odds."""

    def start(self, y: Targets) -> Floats:
        return logit([y.mean()]) / 2

    def value(self, y: Targets, F: Floats) -> Floats:
        return exp((1 - 2 * y) * F[..., 0, :])

    def residual(self, y: Targets, F: Floats) -> Floats:
        growth = exp(F)
        return np.where(y == 1, 1 / growth, -growth)

    def steps(self, leaves: Leaves, target: Floats, F: Floats, residual: Floats) -> Floats:
        return newton_steps(leaves, residual, np.abs(residual))


@dataclass(frozen=True)
class Softmax(ClassLoss):
    """The logistic loss for K classes: L = ln Σₖ e^Fₖ − F_y. Each round grows a tree for each class."""

    n_classes: int

    def start(self, y: Targets) -> Floats:
        shares = np.bincount(y, minlength=self.n_classes) / len(y)
        return np.log(shares / np.exp(np.log(shares).mean()))

    def value(self, y: Targets, F: Floats) -> Floats:
        return logsumexp(F, axis=-2) - F[..., y, np.arange(len(y))]

    def targets(self, y: Targets) -> Floats:
        return (y == np.arange(self.n_classes)[:, None]).astype(float)

    def residual(self, y: Targets, F: Floats) -> Floats:
        odds = exp(np.ascontiguousarray(F - F.max(axis=0)))
        return self.targets(y) - odds / odds.sum(axis=0)

    def steps(self, leaves: Leaves, target: Floats, F: Floats, residual: Floats) -> Floats:
        p = target - residual
        # All K trees step at once, so each goes only part of the way.
        return newton_steps(leaves, residual, p * (1 - p), (self.n_classes - 1) / self.n_classes)


def loss_named(name: str, n_classes: int) -> Loss:
    """`n_classes` is 0 for a numeric target."""
    if not n_classes:
        return {"squared": Squared, "absolute": Absolute}[name]()
    if n_classes == 2:
        return {"logistic": Logistic, "exponential": Exponential}[name]()
    if name != "logistic":
        raise CannotFit(f"The {name} loss is for two classes, and there are {n_classes}. Choose the logistic loss.")
    return Softmax(n_classes)
