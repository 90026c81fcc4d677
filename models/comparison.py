"""Nested cross-validation: every method is tuned inside each outer fold, and all are scored on the same folds."""

from collections.abc import Callable, Generator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models.arrays import Floats, Ints
from models.boosting import outputs
from models.contenders import CONTENDERS, Candidate, Guess, Trial
from models.dataset import TRAIN, Dataset, Rows
from models.errors import CannotFit
from models.metrics import accuracy, rmse
from models.progress import Progress, Steps
from models.scaling import fit_scaler
from models.splitting import Fold, chronological_folds, make_folds, moment_numbers, repeated_folds

INNER_FOLDS = 3
MOST_SECONDS = 200  # by `cost`, which is the same on every server


@dataclass(frozen=True)
class Tuned:
    """A method's choice of settings, and what the model fitted with them says about the unseen rows."""

    chosen: Candidate
    predicted: NDArray[Any]  # (m,)
    scores: Floats  # (K, m); no rows for a numeric target
    unconverged: int  # among all the fits that this took


@dataclass(frozen=True)
class Comparison:
    scores: Floats  # (outer folds so far, methods): accuracy, or RMSE
    folds: int
    overlap: float  # scored rows for each fitted row
    fold_rows: float  # scored in each fold, on average
    final: tuple[Tuned, ...]  # tuned and fitted on all the training rows, for the test rows; empty until the end
    unconverged: int


def compare(data: Dataset, folds: int, repeats: int, seed: int) -> Steps[Comparison]:
    """A series can be cut in time in one way only, so it has no repeats."""
    train, n = data.train, len(data.train)
    if not len(data.test):
        raise CannotFit("There are too few rows to hold any out for testing.")
    if data.ordered:
        outer = chronological_folds(moments(data), folds)
    else:
        outer = repeated_folds(train.y, folds, repeats, seed, stratify=bool(data.classes))
    if (seconds := cost(data, outer)) > MOST_SECONDS:
        raise CannotFit(f"This would take about {seconds / 60:.0f} minutes. Use fewer rows, folds or repeats.")
    overlap = sum(len(scored) for _, scored in outer) / sum(len(fitted) for fitted, _ in outer)
    fold_rows = sum(len(scored) for _, scored in outer) / len(outer)
    scores: list[list[float]] = []
    final: list[Tuned] = []
    unconverged = 0

    def so_far() -> Comparison:
        table = np.reshape(scores, (-1, len(CONTENDERS)))
        return Comparison(table, len(outer), overlap, fold_rows, tuple(final), unconverged)

    for done, (fitted, scored) in enumerate([*outer, (np.arange(n), None)]):
        trial = Trial(_take(train, fitted), data.test.X if scored is None else train.X[scored], not data.classes, seed)
        inner, tuned = _inner_folds(data, trial), []
        for method in CONTENDERS:
            tuned.append((yield from _tune(method, trial, inner, len(data.classes), done / (len(outer) + 1), so_far)))
        unconverged += sum(each.unconverged for each in tuned)
        if scored is None:
            final = tuned
        else:
            scores.append([_score(trial, train.y[scored], each.predicted) for each in tuned])
    return so_far()


def moments(data: Dataset) -> Ints:
    """Of a series' training rows."""
    return moment_numbers(data)[data.split == TRAIN]


def _take(rows: Rows, chosen: Ints) -> Rows:
    return replace(rows, X=rows.X[chosen], y=rows.y[chosen])


def _inner_folds(data: Dataset, trial: Trial) -> list[Fold]:
    if data.ordered:  # an outer fold's rows are the start of the series
        return chronological_folds(moments(data)[: len(trial.rows)], INNER_FOLDS)
    return make_folds(trial.rows.y, INNER_FOLDS, trial.seed, stratify=not trial.numeric)


def _tune(
    method: str, trial: Trial, inner: list[Fold], n_classes: int, share: float, so_far: Callable[[], Comparison]
) -> Generator[Progress[Comparison], None, Tuned]:
    contender = CONTENDERS[method]
    results, unconverged = np.empty((len(contender.candidates), len(inner))), 0
    for fold, (fitted, scored) in enumerate(inner):
        part = replace(trial, rows=_take(trial.rows, fitted), unseen=trial.rows.X[scored])
        for candidate, guess in enumerate(contender.fit(part, contender.candidates)):
            results[candidate, fold] = _score(part, trial.rows.y[scored], _named(part, guess))
            unconverged += not guess.converged
        yield Progress(share, so_far)
    means = results.mean(axis=1)
    chosen = contender.candidates[int(means.argmin() if trial.numeric else means.argmax())]
    (guess,) = contender.fit(trial, [chosen])
    scores = np.full((n_classes, len(trial.unseen)), -np.inf)
    if not trial.numeric:
        scores[trial.labels] = guess.scores
    return Tuned(chosen, _named(trial, guess), scores, unconverged + (not guess.converged))


def _named(trial: Trial, guess: Guess) -> NDArray[Any]:
    return guess.predicted if trial.numeric else trial.labels[guess.predicted]


def _score(trial: Trial, y: NDArray[Any], predicted: NDArray[Any]) -> float:
    return rmse(y, predicted) if trial.numeric else accuracy(y, predicted)


def cost(data: Dataset, outer: list[Fold]) -> float:
    """Roughly in seconds. The trees take most of it, until the SVM's n² catches up.

    A tree sorts each column, at a cost for each row that follows the logarithm of its number of distinct values.
    """
    columns = fit_scaler(data.train.X, "none", data.categorical)(data.train.X).T
    n = np.array([len(data.train), *(len(fitted) for fitted, _ in outer)])
    sorting = n * sum(np.log2(len(np.unique(column))) for column in columns)
    svm, network = (1.4e-7 if data.classes else 3.5e-7) * n**2, 0.1
    forest, boosting = 6e-6 * sorting, outputs(data) * (0.04 + 4.5e-6 * sorting)
    return float(np.sum(svm + network + forest + boosting))
