"""Stacking for two classes: three members, and a logistic meta-learner that weighs their scores.

Every score lies in [−1, 1] and is positive for class 1, so the meta-learner's weights can be compared.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from models.arrays import Floats, Ints, Mask
from models.dataset import Dataset, Rows
from models.errors import CannotFit
from models.forest import ForestSpec, grow_forest
from models.grid import Grid
from models.progress import Progress, Steps, finish
from models.scaling import fit_scaler
from models.splitting import make_folds
from models.svm import SvmSpec, fit_svm

FOLDS = 5
MemberSpec = SvmSpec | ForestSpec | None  # None is logistic regression, which has nothing to set


def _logistic(X: Floats, y: Ints) -> LogisticRegression:
    return LogisticRegression(solver="newton-cholesky", tol=1e-8).fit(X, y)


def _fit(spec: MemberSpec, rows: Rows) -> tuple[Callable[[Floats], Floats], Callable[[Grid], Floats]]:
    """The member's score at rows, and on a grid."""
    if isinstance(spec, SvmSpec):
        svm = fit_svm(rows, spec)
        if svm.status != "converged":
            raise CannotFit("The SVM did not converge, so there is nothing sound to stack. Lower C or γ.")
        return lambda X: np.tanh(svm.decide(X)[0]), lambda grid: np.tanh(svm.decide_on_grid(grid)[0])
    if isinstance(spec, ForestSpec):
        forest = finish(grow_forest(rows, 2, spec))
        return (
            lambda X: 2 * forest.scores(X)[1] - 1,
            lambda grid: 2 * forest.trees.surfaces(grid, [spec.trees])[0, 1] / spec.trees - 1,
        )
    scale = fit_scaler(rows.X)
    line = _logistic(scale(rows.X), rows.y)

    def score(X: Floats) -> Floats:
        return 2 * expit(scale(X) @ line.coef_[0] + line.intercept_[0]) - 1

    return score, lambda grid: score(grid.points()).reshape(grid.shape)


@dataclass(frozen=True)
class Member:
    out_of_fold: Floats  # (train,): each row's score from a fit that did not see it
    in_sample: Floats  # (train,): from the final fit, which saw them all
    test: Floats  # (test,): from the final fit
    surface: Floats  # (size, size)


def count_folds(y: Ints) -> int:
    return int(np.clip(np.bincount(y).min(), 2, FOLDS))


def fit_member(spec: MemberSpec, data: Dataset, grid: Grid, seed: int) -> Steps[Member]:
    train = data.train
    folds = make_folds(train.y, count_folds(train.y), seed)
    out_of_fold = np.empty(len(train))
    for done, (fit, held) in enumerate(folds, 1):
        score, _ = _fit(spec, Rows(train.X[fit], train.y[fit]))
        out_of_fold[held] = score(train.X[held])
        yield Progress(done / (len(folds) + 1))
    score, on_grid = _fit(spec, train)
    return Member(out_of_fold, score(train.X), score(data.test.X), on_grid(grid))


@dataclass(frozen=True)
class Stack:
    weights: Floats  # (members,)
    bias: float

    def log_odds(self, scores: Sequence[Floats]) -> Floats:
        return np.tensordot(self.weights, np.array(scores), 1) + self.bias

    def log_loss(self, scores: Sequence[Floats], y: Ints) -> float:
        return float(np.logaddexp(0, (1 - 2 * y) * self.log_odds(scores)).mean()) if len(y) else float("nan")

    @property
    def trust(self) -> Floats:
        """Each member's share of the weights' total size."""
        return np.abs(self.weights) / (np.abs(self.weights).sum() or np.nan)


def fit_stack(scores: Sequence[Floats], y: Ints) -> Stack:
    """`scores` holds each member's, for the training rows."""
    meta = _logistic(np.column_stack(scores), y)
    return Stack(meta.coef_[0], float(meta.intercept_[0]))


def mistakes_of(members: Sequence[Member], y: Ints) -> Mask:
    """(members, train): wrong out of fold."""
    return np.array([(member.out_of_fold > 0) != y for member in members])
