"""The one metrics module. scikit-learn's versions check their input for longer than a whole refit takes."""

from dataclasses import dataclass

import numpy as np

from models.arrays import Floats, Ints, Mask


def accuracy(y: Ints, predicted: Ints) -> float:
    """NaN when there are no rows."""
    return np.count_nonzero(y == predicted) / len(y) if len(y) else float("nan")


def confusion(y: Ints, predicted: Ints, n_classes: int) -> Ints:
    """(K, K) counts: true class by row, predicted class by column."""
    return np.bincount(y * n_classes + predicted, minlength=n_classes**2).reshape(n_classes, n_classes)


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
