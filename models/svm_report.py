"""A fitted SVM, scored and evaluated on a grid: everything that its picture shows."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import morphological_gradient
from scipy.special import expit
from sklearn.calibration import _sigmoid_calibration

from models.arrays import Floats, Ints
from models.dataset import TEST, TRAIN, Dataset, Rows
from models.errors import CannotFit
from models.grid import Grid
from models.metrics import accuracy
from models.splitting import make_folds
from models.svm import FULL_BUDGET, Machines, Svm, SvmSpec, fit_svm, pair_signs


@dataclass(frozen=True)
class SvmReport:
    svm: Svm
    predicted: Ints  # (n,) for every row of the data set
    test_scores: Floats  # (K, n_test): each class's closest duel
    train_accuracy: float
    test_accuracy: float
    # (size, size) with two classes: f. (K, size, size) with more: positive for the class that wins the vote there.
    surface: Floats
    height: Floats  # (size, size): f, or the winner's closest duel, which is 0 where no class wins all its duels


def report_svm(data: Dataset, spec: SvmSpec, grid: Grid, budget: int = FULL_BUDGET) -> SvmReport:
    svm = fit_svm(data.train, spec, budget)
    machines = svm.machines
    predicted = np.zeros(len(data.y), dtype=int)
    trained = data.split == TRAIN
    predicted[trained] = machines.vote(svm.train_decisions)
    held_out = svm.decide(data.X[~trained])
    predicted[~trained] = machines.vote(held_out)
    tested = data.split == TEST
    on_grid = svm.decide_on_grid(grid)
    if len(data.classes) == 2:
        surface = height = on_grid[0]
    else:
        surface = np.full((len(data.classes), *grid.shape), -np.inf)
        surface[machines.labels] = _regions(machines, on_grid)
        height = np.maximum(machines.closest_duel(on_grid).max(axis=0), 0)
    precision = np.float32 if np.abs(on_grid).max() < 1e37 else np.float64
    return SvmReport(
        svm,
        predicted,
        machines.closest_duel(held_out[:, tested[~trained]]),
        accuracy(data.train.y, predicted[trained]),
        accuracy(data.test.y, predicted[tested]),
        surface.astype(precision),
        height.astype(precision),
    )


def _regions(machines: Machines, on_grid: Floats) -> Floats:
    """(K, size, size). A boundary is traced from the grid points beside it, so the others need only a sign."""
    winner = machines.vote(on_grid)
    beside = morphological_gradient(winner, size=3) > 0
    size = np.ones((len(machines.labels), *winner.shape))
    size[:, beside] = np.maximum(np.abs(machines.standing(on_grid[:, beside])), 1e-30)
    return np.where(winner == machines.labels[:, None, None], size, -size)


def nu_bounds(svm: Svm, y: Ints) -> tuple[float, float]:
    """The largest share of margin errors and the smallest share of support vectors in any machine. ν lies between."""
    signs = pair_signs(svm.machines, y)
    rows = np.abs(signs).sum(axis=1)
    inside = ((signs * svm.train_decisions < 0.95) & (signs != 0)).sum(axis=1)  # 0.95 allows for the solver's tolerance
    return float((inside / rows).max()), float((np.count_nonzero(svm.machines.weights, axis=1) / rows).min())


@dataclass(frozen=True)
class Platt:
    """P(class | x) ∝ σ(slope·score + offset), fitted for each class."""

    slope: Floats  # (K,)
    offset: Floats  # (K,)

    def probabilities(self, scores: Floats) -> Floats:
        """(K, ...) → (K, ...)."""
        each = np.maximum(expit(scores.T * self.slope + self.offset).T, 1e-300)
        return each / each.sum(axis=0)


def calibrate(train: Rows, spec: SvmSpec) -> Platt:
    """Platt scaling on out-of-fold scores: a machine is overconfident on the rows that it was trained on."""
    labels = np.unique(train.y)
    scores = np.zeros((len(labels), len(train)))
    for fitted, held in make_folds(train.y, 5):
        svm = fit_svm(Rows(train.X[fitted], train.y[fitted]), spec)
        if svm.status != "converged":
            raise CannotFit("One of the five calibration fits did not converge. Lower C, or scale the features.")
        scores[:, held] = svm.machines.closest_duel(svm.decide(train.X[held]))
    fits = [_sigmoid_calibration(score, train.y == label) for label, score in zip(labels, scores, strict=True)]
    slope, offset = -np.array(fits).T
    return Platt(slope, offset)
