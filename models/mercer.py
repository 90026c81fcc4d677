"""Mercer's test: a kernel is an inner product only if no Gram matrix of it has a negative eigenvalue."""

from dataclasses import dataclass

import numpy as np

from models.arrays import Floats, Ints
from models.dataset import Rows
from models.grid import Grid
from models.kernels import Kernel
from models.scaling import fit_scaler
from models.svm import LIVE_BUDGET, SvmSpec, fit_svm

ROUNDING = 1e-10  # of the largest eigenvalue
MOST_ROWS = 60
ORDERS = 5


def sample_of(train: Rows) -> Rows:
    """The first rows of each class, class by class and in order round the centre, so that neighbours are adjacent."""
    chosen = np.concatenate([np.flatnonzero(train.y == label)[: MOST_ROWS // 2] for label in (0, 1)])
    across, up = fit_scaler(train.X[chosen])(train.X[chosen]).T
    chosen = chosen[np.lexsort([np.arctan2(up, across), train.y[chosen]])]
    return Rows(train.X[chosen], train.y[chosen])


def scaling_for(kernel: Kernel) -> str:
    return "minmax" if kernel.name == "spline" else "standard"


@dataclass(frozen=True)
class Spectrum:
    gram: Floats
    eigenvalues: Floats  # falling, as shares of the largest in size
    conditional: bool  # cᵀKc ≥ 0 wherever Σc = 0, which is all that an SVM with a bias asks

    @property
    def n_negative(self) -> int:
        return int(np.count_nonzero(self.eigenvalues < -ROUNDING))

    @property
    def verdict(self) -> str:
        return "not refuted" if not self.n_negative else "conditional" if self.conditional else "refuted"


def spectrum(X: Floats, kernel: Kernel) -> Spectrum:
    Z = fit_scaler(X, scaling_for(kernel))(X)
    gram = kernel(Z, Z)
    values = np.linalg.eigvalsh(gram)[::-1]
    size = np.abs(values).max() or 1.0
    centred = gram - gram.mean(axis=0) - gram.mean(axis=1)[:, None] + gram.mean()
    return Spectrum(gram, values / size, bool(np.linalg.eigvalsh(centred)[0] >= -ROUNDING * size))


@dataclass(frozen=True)
class Reorderings:
    surfaces: Floats  # (orders, size, size)
    converged: bool

    @property
    def disputed(self) -> float:
        """The share of the window in which two of the fits name different classes, by more than solver tolerance."""
        return float(np.mean((self.surfaces.max(axis=0) > 0.02) & (self.surfaces.min(axis=0) < -0.02)))


def fit_in_orders(rows: Rows, kernel: Kernel, C: float, grid: Grid) -> Reorderings:
    """The same SVM on the same rows, shuffled. A concave dual has one summit; any other may have many."""
    orders: list[Ints] = [np.random.default_rng(seed).permutation(len(rows)) for seed in range(ORDERS)]
    spec = SvmSpec(kernel, C, scale=scaling_for(kernel))
    fits = [fit_svm(Rows(rows.X[order], rows.y[order]), spec, LIVE_BUDGET // ORDERS) for order in orders]
    return Reorderings(
        np.array([fit.decide_on_grid(grid)[0] for fit in fits]), all(fit.status == "converged" for fit in fits)
    )
