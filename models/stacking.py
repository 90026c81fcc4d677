"""Stacking: three members, and a logistic meta-learner that weighs their scores.

A member scores each class by its lead over its best rival, from −1 to 1, so the meta-learner's weights can be compared.
Scores are (K, …). With two classes each is the other's negative.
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
from models.grid import Grid, lead
from models.progress import Progress, Steps, finish
from models.scaling import fit_scaler
from models.splitting import make_folds, possible_folds
from models.svm import SvmSpec, fit_svm

FOLDS = 5
MemberSpec = SvmSpec | ForestSpec | None  # None is logistic regression, which has nothing to set


def _logistic(X: Floats, y: Ints | Mask) -> LogisticRegression:
    return LogisticRegression(solver="newton-cholesky", tol=1e-8).fit(X, y)


def _fit(spec: MemberSpec, rows: Rows, n_classes: int) -> tuple[Callable[[Floats], Floats], Callable[[Grid], Floats]]:
    """The member's scores at rows, and on a grid."""
    if isinstance(spec, SvmSpec):
        svm = fit_svm(rows, spec)
        if svm.status != "converged":
            raise CannotFit("The SVM did not converge, so there is nothing sound to stack. Lower C or γ.")
        return (
            lambda X: np.tanh(svm.machines.closest_duel(svm.decide(X))),
            lambda grid: np.tanh(svm.machines.closest_duel(svm.decide_on_grid(grid))),
        )
    if isinstance(spec, ForestSpec):
        forest = finish(grow_forest(rows, n_classes, spec))
        return (
            lambda X: lead(forest.scores(X)),
            lambda grid: lead(forest.trees.surfaces(grid, [spec.trees])[0] / spec.trees),
        )
    scale = fit_scaler(rows.X)
    line = _logistic(scale(rows.X), rows.y)

    def score(X: Floats) -> Floats:
        return lead(line.predict_proba(scale(X)).T) if len(X) else np.empty((n_classes, 0))

    return score, lambda grid: score(grid.points()).reshape(-1, *grid.shape)


@dataclass(frozen=True)
class Member:
    out_of_fold: Floats  # (K, train): each row's score from a fit that did not see it
    in_sample: Floats  # (K, train): from the final fit, which saw them all
    test: Floats  # (K, test): from the final fit
    surface: Floats  # (K, size, size)


def fit_member(spec: MemberSpec, data: Dataset, grid: Grid, seed: int) -> Steps[Member]:
    train, n_classes = data.train, len(data.classes)
    folds = make_folds(train.y, possible_folds(train.y, FOLDS), seed)
    out_of_fold = np.empty((n_classes, len(train)))
    for done, (fit, held) in enumerate(folds, 1):
        score, _ = _fit(spec, Rows(train.X[fit], train.y[fit]), n_classes)
        out_of_fold[:, held] = score(train.X[held])
        yield Progress(done / (len(folds) + 1))
    score, on_grid = _fit(spec, train, n_classes)
    return Member(out_of_fold, score(train.X), score(data.test.X), on_grid(grid))


@dataclass(frozen=True)
class Stack:
    weights: Floats  # (members,)
    bias: float

    def chances(self, scores: Sequence[Floats]) -> Floats:
        """(K, …), from each member's scores."""
        each = expit(np.tensordot(self.weights, np.array(scores), 1) + self.bias)
        return np.stack([1 - each[1], each[1]]) if len(each) == 2 else each / each.sum(axis=0)

    def log_loss(self, scores: Sequence[Floats], y: Ints) -> float:
        return float(-np.log(self.chances(scores)[y, np.arange(len(y))]).mean()) if len(y) else float("nan")

    @property
    def trust(self) -> Floats:
        """Each member's share of the weights' total size."""
        return np.abs(self.weights) / (np.abs(self.weights).sum() or np.nan)


def fit_stack(scores: Sequence[Floats], y: Ints) -> Stack:
    """`scores` holds each member's, for the training rows.

    Each row is an example of "is it class k?" for every k, so a member has one weight. Two classes ask one question.
    """
    asked = np.arange(len(scores[0])) if len(scores[0]) > 2 else np.array([1])
    meta = _logistic(np.column_stack([each[asked].ravel() for each in scores]), (asked[:, None] == y).ravel())
    return Stack(meta.coef_[0], float(meta.intercept_[0]))


def mistakes_of(members: Sequence[Member], y: Ints) -> Mask:
    """(members, train): wrong out of fold."""
    return np.array([member.out_of_fold.argmax(axis=0) != y for member in members])
