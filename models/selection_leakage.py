"""Choosing features before cross-validation, against choosing them again inside each fold."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from models.arrays import Floats, Ints
from models.splitting import Fold, make_folds

REAL_FEATURES = 5  # the first columns; the class moves their means apart by `signal`
MOST_KEPT = 100
FOLDS = 5
REPEATS = 10


def rank_features(X: Floats, y: Ints) -> Ints:
    """The best MOST_KEPT by size of correlation with the class, which is also the order of the F test."""
    centred = X - X.mean(axis=0)
    strength = np.abs(y @ centred) / np.sqrt(np.einsum("ij,ij->j", centred, centred))
    return np.argsort(-strength)[:MOST_KEPT]


def nearest_mean(X: Floats, y: Ints) -> tuple[Floats, Floats]:
    """Class 1's mean is the nearer one where Σⱼ wⱼ(xⱼ − cⱼ) > 0. Returns w and c, (d,) each."""
    first, second = X[y == 0].mean(axis=0), X[y == 1].mean(axis=0)
    return second - first, (first + second) / 2


def _fold_accuracy(X: Floats, y: Ints, fold: Fold, ranked: Ints) -> Floats:
    """The score is a sum over features, so one running sum gives it for every number kept."""
    fit, held = fold
    weight, centre = nearest_mean(X[np.ix_(fit, ranked)], y[fit])
    scores = np.cumsum(weight * (X[np.ix_(held, ranked)] - centre), axis=1)
    return ((scores > 0) == y[held, None]).mean(axis=0)


def true_accuracy(X: Floats, y: Ints, ranked: Ints, shift: Floats) -> Floats:
    """On endless new rows. Class 0 is N(0, I) and class 1 is N(shift, I), so each one's score is normal."""
    weight, centre = nearest_mean(X[:, ranked], y)
    spread = np.sqrt(np.cumsum(weight**2))
    return (ndtr(np.cumsum(weight * centre) / spread) + ndtr(np.cumsum(weight * (shift[ranked] - centre)) / spread)) / 2


@dataclass(frozen=True)
class SelectionStudy:
    """Each accuracy is (REPEATS, kept), for 1, 2, … features kept."""

    leaky: Floats
    honest: Floats
    truth: Floats
    X: Floats  # (n, d), of the first repeat
    y: Ints
    ranked: Ints  # of the first repeat, on all its rows


def compare_selections(n: int, candidates: int, signal: float, seed: int) -> SelectionStudy:
    y = np.arange(n) % 2
    shift = np.where(np.arange(candidates) < REAL_FEATURES, signal, 0.0)
    samples = np.random.default_rng(seed).normal(size=(REPEATS, n, candidates)) + np.outer(y, shift)
    folds = make_folds(y, FOLDS, seed)
    leaky, honest, truth = [], [], []
    for X in samples:
        ranked = rank_features(X, y)  # has seen the labels of every fold
        leaky.append(np.mean([_fold_accuracy(X, y, fold, ranked) for fold in folds], axis=0))
        inside = [_fold_accuracy(X, y, fold, rank_features(X[fold[0]], y[fold[0]])) for fold in folds]
        honest.append(np.mean(inside, axis=0))
        truth.append(true_accuracy(X, y, ranked, shift))
    first = samples[0].copy()
    return SelectionStudy(np.array(leaky), np.array(honest), np.array(truth), first, y, rank_features(first, y))
