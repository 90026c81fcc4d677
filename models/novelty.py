"""The one-class SVM: a fence round most of the training points, where Σᵢ αᵢ K(xᵢ, x) reaches a level ρ."""

from dataclasses import dataclass

import numpy as np

from models.arrays import Floats, Mask
from models.errors import CannotFit
from models.grid import Grid
from models.kernels import Kernel
from models.scaling import fit_scaler
from models.svm import Status, iterations_within, solve_unlabelled

TOLERANCE = 1e-5  # of Σ αᵢ K(xᵢ, x), with each α at most 1


@dataclass(frozen=True)
class Fence:
    """Scores are Σ αᵢ K(xᵢ, x)/ρ − 1: zero on the fence, and −1 far from every training point."""

    support: Mask  # (n,) over all rows
    rho: float
    scores: Floats  # (n,)
    surface: Floats  # (size, size)
    status: Status

    @property
    def flagged(self) -> Mask:
        """Points that hold the fence lie on it, give or take the solver's tolerance."""
        return self.scores * self.rho < -2 * TOLERANCE


def fit_fence(X: Floats, learned: Mask, grid: Grid, gamma: float, nu: float, budget: int) -> Fence:
    """Learns from the rows that are marked, with no labels, and scores all of them."""
    if not learned.any():
        raise CannotFit("There are no normal training points yet. Pick the first class above the picture, and draw.")
    kernel, scaler = Kernel("rbf", gamma), fit_scaler(X[learned])
    Z = scaler(X[learned])
    max_iter = iterations_within(budget, len(Z))
    alpha, bias, finished = solve_unlabelled(
        kernel(Z, Z), np.zeros(len(Z)), "one class", nu=nu, tol=TOLERANCE, max_iter=max_iter
    )
    support = learned.copy()
    support[learned] = alpha > 0
    centres, weights = Z[alpha > 0], alpha[alpha > 0] / -bias
    scores = weights @ kernel(centres, scaler(X)) - 1
    surface = kernel.expand_on_grid(scaler.column(0, grid.x), scaler.column(1, grid.y), centres, weights[None])[0] - 1
    return Fence(support, -bias, scores, surface, "converged" if finished else "out of iterations")
