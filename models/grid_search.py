"""Cross-validating an RBF SVM over a grid of C and γ, with the errors that GridSearchCV gives."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial.distance import cdist

from models.arrays import Floats, Mask
from models.dataset import TEST, TRAIN, Dataset, Rows
from models.errors import CannotFit
from models.kernels import Kernel
from models.progress import Progress, Steps, part_of
from models.scaling import fit_scaler
from models.splitting import Fold
from models.svm import solve

Cell = tuple[int, int]  # the index of C, then of γ

# In solver iterations × rows, as in models/svm.py
FIT_BUDGET = 400_000_000
SEARCH_BUDGET = 12_000_000_000
MOST_KERNEL_VALUES = 3e9  # fits × rows²
TOO_CLOSE_TO_CALL = 0.01  # in units of f: ten times the solver's tolerance


@dataclass(frozen=True)
class Landscape:
    """Scores are (C, γ, fold). NaN marks a fit that has not been made yet, or that ran out of iterations."""

    Cs: Floats
    gammas: Floats
    held_out_accuracy: Floats
    train_accuracy: Floats
    support: Floats  # the number of support vectors
    solved: int  # how many of the fits needed the solver
    finished: bool = True

    @classmethod
    def blank(cls, Cs: Floats, gammas: Floats, folds: int) -> "Landscape":
        """Before the first fit."""
        unknown = np.full((len(Cs), len(gammas), folds), np.nan)
        return cls(Cs, gammas, unknown, unknown, unknown, solved=0, finished=False)

    @cached_property
    def error(self) -> Floats:
        """(C, γ): the mean over the folds."""
        return 1 - self.held_out_accuracy.mean(axis=2)

    @cached_property
    def train_error(self) -> Floats:
        return 1 - self.train_accuracy.mean(axis=2)

    @cached_property
    def standard_error(self) -> Floats:
        """(C, γ): s/√k over the k folds."""
        return self.held_out_accuracy.std(axis=2, ddof=1) / np.sqrt(self.held_out_accuracy.shape[2])

    @cached_property
    def best(self) -> Cell:
        """The first of the highest mean accuracies, as in GridSearchCV: the smallest C, then the smallest γ."""
        first = int(np.nan_to_num(self.held_out_accuracy.mean(axis=2), nan=-1).argmax())
        return divmod(first, len(self.gammas))

    @cached_property
    def near_best(self) -> Mask:
        """(C, γ): the cells within one standard error of the optimum."""
        return self.error <= self.error[self.best] + self.standard_error[self.best] + 1e-12

    def at(self, cell: Cell) -> tuple[float, float]:
        return float(self.Cs[cell[0]]), float(self.gammas[cell[1]])

    def nearest(self, C: float, gamma: float) -> Cell:
        return int(np.abs(np.log(self.Cs / C)).argmin()), int(np.abs(np.log(self.gammas / gamma)).argmin())


def log_spaced(low: float, high: float, count: int) -> Floats:
    """Exact at whole powers of two, which `np.geomspace` is not."""
    return 2.0 ** np.linspace(np.log2(low), np.log2(high), count)


def search_grid(
    rows: Rows, Cs: Floats, gammas: Floats, folds: Sequence[Fold], scale: str = "standard"
) -> Steps[Landscape]:
    """Score every pair in every fold, one γ after another. `Cs` must rise. Each fold learns its own scaling."""
    shape = len(Cs), len(gammas), len(folds)
    if np.prod(shape) * np.mean([len(fitted) ** 2 for fitted, _ in folds]) > MOST_KERNEL_VALUES:
        raise CannotFit(
            f"{np.prod(shape):,} fits on up to {len(rows):,} training rows would take minutes. "
            "Use a coarser grid, fewer folds or fewer points."
        )
    scores = np.full((3, *shape), np.nan)
    solved = 0

    def so_far(finished: bool = False) -> Landscape:
        held_out, train, support = scores.copy()
        return Landscape(Cs, gammas, held_out, train, support, solved, finished)

    prepared = []
    for fitted, held in folds:
        prepare = fit_scaler(rows.X[fitted], scale, rows.categorical)
        prepared.append((Rows(prepare(rows.X[fitted]), rows.y[fitted]), Rows(prepare(rows.X[held]), rows.y[held])))
    budget, paths = SEARCH_BUDGET, len(gammas) * len(folds)
    for done, (column, fold) in enumerate(np.ndindex(*shape[1:])):
        allowance = min(4 * budget // (paths - done), budget)  # some γ need far more than an even share
        for row, (score, work) in enumerate(_raise_C(*prepared[fold], Cs, float(gammas[column]), allowance)):
            scores[:, row, column, fold] = score
            solved += work > 0
            budget -= work
            yield Progress((done + (row + 1) / len(Cs)) / paths, so_far)
    return so_far(finished=True)


def _raise_C(
    fitted: Rows, held: Rows, Cs: Floats, gamma: float, budget: int
) -> Iterator[tuple[tuple[float, float, float], int]]:
    """For each C in turn, its three scores and the work that it took. One Gram matrix serves them all."""
    n = len(fitted)
    gram = Kernel("rbf", gamma)(fitted.X, fitted.X)
    # Without the kernel's floor: where b = 0, the faintest kernel value decides the class of a distant point.
    to_held = np.exp(-gamma * cdist(fitted.X, held.X, "sqeuclidean"))
    to_all, y = np.hstack([gram, to_held]), np.append(fitted.y, held.y)
    settled, score = False, (np.nan, np.nan, np.nan)
    for C in Cs:
        if settled:
            yield score, 0
            continue
        machines = solve(gram, fitted.y, C, max_iter=max(min(budget, FIT_BUDGET) // n, 1))
        work = max(machines.iterations, 1) * n
        budget -= work
        if not machines.finished:  # a larger C is harder still
            yield (np.nan, np.nan, np.nan), work
            return
        decisions = machines.decide(to_all[machines.support])
        right = machines.vote(decisions) == y
        score = np.count_nonzero(right[n:]) / len(held), np.count_nonzero(right[:n]) / n, len(machines.support)
        # C is only a cap on α. Once no α reaches it, a higher cap changes nothing beyond the solver's tolerance.
        settled = np.abs(machines.weights).max() < C and np.abs(decisions[:, n:]).min() > TOO_CLOSE_TO_CALL
        yield score, work


@dataclass(frozen=True)
class AlongC:
    """The errors, (C,), of models fitted on all the training rows."""

    train_error: Floats
    test_error: Floats


def errors_along_C(data: Dataset, Cs: Floats, gamma: float, scale: str = "standard") -> Steps[AlongC]:
    if not len(data.test):
        raise CannotFit("There are too few points to hold any out for testing.")
    whole = np.flatnonzero(data.split == TRAIN), np.flatnonzero(data.split == TEST)
    rows = Rows(data.X, data.y, data.categorical)
    found = yield from part_of(search_grid(rows, Cs, np.array([gamma]), [whole], scale), 0, 1)
    return AlongC(found.train_error[:, 0], found.error[:, 0])
