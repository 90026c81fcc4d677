"""The one metrics module. scikit-learn's versions check their input for longer than a whole refit takes."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv

from models.arrays import Floats, Ints, Mask


def accuracy(y: Ints, predicted: Ints) -> float:
    """NaN when there are no rows."""
    return np.count_nonzero(y == predicted) / len(y) if len(y) else float("nan")


def confusion(y: Ints, predicted: Ints, n_classes: int) -> Ints:
    """(K, K) counts: true class by row, predicted class by column."""
    return np.bincount(y * n_classes + predicted, minlength=n_classes**2).reshape(n_classes, n_classes)


def recall(counts: Ints) -> Floats:
    """(K,): the share of each class that is found. NaN for a class with no rows."""
    sizes = counts.sum(axis=1)
    return np.diag(counts) / np.where(sizes > 0, sizes, np.nan)


def kappa(counts: Ints) -> float:
    """Cohen's κ = (accuracy − chance)/(1 − chance). Chance is the accuracy of the same predictions, shuffled."""
    n = int(counts.sum())
    chance = int(counts.sum(axis=0) @ counts.sum(axis=1))  # times n²
    return _ratio(n * int(counts.trace()) - chance, n * n - chance)


def no_information_rate(counts: Ints) -> float:
    """The accuracy of always naming the commonest class of these rows."""
    return _ratio(counts.sum(axis=1).max(), counts.sum())


def exact_interval(right: int, n: int, level: float = 0.95) -> tuple[float, float]:
    """Clopper and Pearson's interval for a share: every value that the binomial test would not reject."""
    tail = (1 - level) / 2
    low = betaincinv(right, n - right + 1, tail) if right > 0 else 0.0
    high = betaincinv(right + 1, n - right, 1 - tail) if right < n else 1.0
    return float(low), float(high)


@dataclass(frozen=True)
class Roc:
    false_positive_rate: Floats
    true_positive_rate: Floats
    auc: float


def roc(positive: Mask, score: Floats) -> Roc | None:
    """The curve as the threshold falls through the scores. None unless both kinds of row are present."""
    if positive.all() or not positive.any():
        return None
    order = np.argsort(-score)
    ranked = score[order]
    last_of_tie = np.append(ranked[1:] != ranked[:-1], True)
    hits = np.append(0, np.cumsum(positive[order])[last_of_tie])
    alarms = np.append(0, np.cumsum(~positive[order])[last_of_tie])
    fpr, tpr = alarms / alarms[-1], hits / hits[-1]
    return Roc(fpr, tpr, float((fpr[1:] - fpr[:-1]) @ (tpr[1:] + tpr[:-1]) / 2))


def mean_auc(y: Ints, scores: Floats) -> float:
    """From a score per class, (K, n): class 1's AUC if K = 2, else the mean of each class's against the rest."""
    curves = [roc(y == label, scores[label]) for label in range(len(scores) == 2, len(scores))]
    areas = [curve.auc for curve in curves if curve]
    return _ratio(sum(areas), len(areas))


def rmse(y: Floats, predicted: Floats) -> float:
    error = y - predicted
    return math.sqrt(_ratio(error @ error, len(y)))


def mae(y: Floats, predicted: Floats) -> float:
    return _ratio(np.abs(y - predicted).sum(), len(y))


def r2(y: Floats, predicted: Floats) -> float:
    """1 − Σ(y − ŷ)²/Σ(y − ȳ)²: below 0 for a model worse than these rows' own mean. NaN if y is constant."""
    error, deviation = y - predicted, _centred(y)
    return 1 - _ratio(error @ error, deviation @ deviation)


@dataclass(frozen=True)
class RegressionScores:
    """A score that does not exist, such as the correlation with a constant, is NaN."""

    rmse: float
    mae: float
    r2: float
    correlation: float
    slope: float  # of the calibration line, observed ≈ intercept + slope × predicted
    intercept: float
    concordance: float  # Lin's: 2·cov / (var y + var ŷ + (ȳ − mean ŷ)²), with n − 1 moments


def regression_scores(y: Floats, predicted: Floats) -> RegressionScores:
    n, dy, dp = len(y), _centred(y), _centred(predicted)
    syy, spp, syp = float(dy @ dy), float(dp @ dp), float(dy @ dp)
    mean_y, mean_p = _ratio(y.sum(), n), _ratio(predicted.sum(), n)
    slope = _ratio(syp, spp)
    return RegressionScores(
        rmse(y, predicted),
        mae(y, predicted),
        r2(y, predicted),
        correlation=float(np.clip(_ratio(syp, math.sqrt(syy) * math.sqrt(spp)), -1, 1)),
        slope=slope,
        intercept=mean_y - slope * mean_p,
        concordance=_ratio(2 * syp, syy + spp + (n - 1) * (mean_y - mean_p) ** 2),
    )


def _centred(values: Floats) -> Floats:
    """Exactly zero for a constant, whose rounded mean can differ from it."""
    return values - values.mean() if len(values) and np.ptp(values) else np.zeros(len(values))


def _ratio(top: float | Floats, bottom: float | Floats) -> float:
    return float(top) / float(bottom) if bottom else math.nan
