"""Support vector regression: f(x) = Σᵢ (αᵢ − αᵢ*) K(xᵢ, x) + b, which pays only for errors beyond ±ε."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve

from models.arrays import Floats, Mask
from models.dataset import Rows
from models.kernels import Kernel
from models.svm import Status, iterations_within, solve_unlabelled

TOLERANCE = 1e-4  # in units of y
KKT_TOLERANCE = 5e-3


@dataclass(frozen=True)
class TubeSpec:
    kernel: Kernel
    C: float
    epsilon: float = 0.0
    nu: float | None = None  # ν-SVR, which finds its own ε


@dataclass(frozen=True)
class Expansion:
    kernel: Kernel
    centres: Floats  # (m, d)
    weights: Floats  # (m,)
    bias: float

    def __call__(self, X: Floats) -> Floats:
        return self.weights @ self.kernel(self.centres, X) + self.bias


@dataclass(frozen=True)
class Tube:
    f: Expansion
    epsilon: float
    weights: Floats  # (n,): α − α*, positive above the tube
    residuals: Floats  # (n,): y − f
    status: Status
    max_iter: int

    @property
    def support(self) -> Mask:
        return self.weights != 0

    @property
    def outside(self) -> Mask:
        return np.abs(self.residuals) > self.epsilon + KKT_TOLERANCE


def fit_tube(train: Rows, spec: TubeSpec, budget: int) -> Tube:
    gram = spec.kernel(train.X, train.X)
    max_iter = iterations_within(budget, 2 * len(train))  # each row has two multipliers
    options = {"C": spec.C, "tol": TOLERANCE, "max_iter": max_iter}
    if spec.nu is None:
        weights, bias, finished = solve_unlabelled(gram, train.y, "ε-SVR", epsilon=spec.epsilon, **options)
    else:
        weights, bias, finished = solve_unlabelled(gram, train.y, "ν-SVR", nu=spec.nu, **options)
    residuals, support = train.y - gram @ weights - bias, weights != 0
    epsilon = spec.epsilon if spec.nu is None else _best_epsilon(residuals, spec.nu)
    # A weight needs a point on or beyond its own edge of the tube, and a point beyond it needs the full weight.
    too_near = (epsilon - np.sign(weights) * residuals)[support]
    too_far = (np.abs(residuals) - epsilon)[np.abs(weights) < spec.C * (1 - 1e-9)]
    optimal = np.append(too_near, too_far).max() < KKT_TOLERANCE
    status: Status = "out of iterations" if not finished else "converged" if optimal else "imprecise"
    f = Expansion(spec.kernel, train.X[support], weights[support], bias)
    return Tube(f, epsilon, weights, residuals, status, max_iter)


def _best_epsilon(residuals: Floats, nu: float) -> float:
    """libsvm does not return it. νnε + Σ max(0, |r| − ε) is least where νn residuals lie beyond ε."""
    sizes, count = np.append(np.sort(np.abs(residuals))[::-1], 0), nu * len(residuals)
    return float(sizes[math.ceil(count - 1e-9) - 1] + sizes[math.floor(count + 1e-9)]) / 2


def fit_squared(train: Rows, kernel: Kernel, C: float) -> Expansion:
    """The same model with the squared loss, ½‖w‖² + C Σ r², for comparison: weights = 2C·r, and they sum to 0."""
    ridged = kernel(train.X, train.X) + np.eye(len(train)) / (2 * C)
    of_y, of_one = solve(ridged, np.column_stack([train.y, np.ones(len(train))]), assume_a="pos").T
    bias = of_y.sum() / of_one.sum()
    return Expansion(kernel, train.X, of_y - bias * of_one, float(bias))
