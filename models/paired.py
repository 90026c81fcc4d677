"""Is one model better than another? Tests on their scores in the same folds."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import stdtr, stdtrit

from models.arrays import Floats


@dataclass(frozen=True)
class Difference:
    """The first model's mean score less the second's. The 95% interval is for this pair taken alone."""

    first: int
    second: int
    mean: float
    low: float
    high: float
    p: float


def paired_differences(scores: Floats, overlap: float, rows: float = np.inf) -> list[Difference]:
    """A t-test for each pair of columns of `scores`, (folds, models).

    Folds share training rows, so their differences are not independent. Nadeau and Bengio give their mean the variance
    (1/folds + n_test/n_train)·s². `overlap` is that ratio; 0 gives the plain paired test.

    For accuracies, give the `rows` in a fold. A few folds can show the same gap d by chance, and s² = 0 would claim
    certainty. But each row's gap is −1, 0 or 1, so a fold's gap has a variance of at least |d|(1 − |d|)/rows.
    """
    folds, differences = len(scores), []
    for first, second in combinations(range(scores.shape[1]), 2):
        gaps = scores[:, first] - scores[:, second]
        mean = float(gaps.mean())
        variance = max(gaps.var(ddof=1), abs(mean) * (1 - abs(mean)) / rows)
        error = float(np.sqrt((1 / folds + overlap) * variance))
        p = 2 * stdtr(folds - 1, -abs(mean) / error) if error else float(mean == 0)
        reach = float(stdtrit(folds - 1, 0.975)) * error
        differences.append(Difference(first, second, mean, mean - reach, mean + reach, float(p)))
    return differences


def holm(p: Floats) -> Floats:
    """Adjust for making m tests at once: the smallest p is multiplied by m, the next by m − 1, and order is kept."""
    order = np.argsort(p)
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)
