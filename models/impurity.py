"""How mixed a node is, and how much of that a cut removes. Class shares run along the last axis."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import entr

from models.arrays import Floats, Ints


def gini(shares: Floats) -> Floats:
    return 1 - (shares**2).sum(axis=-1)


def entropy(shares: Floats) -> Floats:
    """In bits."""
    return entr(shares).sum(axis=-1) / np.log(2)


def misclassification(shares: Floats) -> Floats:
    return 1 - shares.max(axis=-1)


MEASURES: dict[str, Callable[[Floats], Floats]] = {each.__name__: each for each in (gini, entropy, misclassification)}


def shares_of(counts: Ints) -> Floats:
    return counts / np.maximum(counts.sum(axis=-1, keepdims=True), 1)


@dataclass(frozen=True)
class Cuts:
    """Every distinct way to cut the rows along one feature. Cut i has the i lowest values on its left."""

    values: Floats  # (m,): the feature's distinct values, rising
    counts: Ints  # (m + 1, 2, K): the rows of each class on the left and on the right

    def index(self, threshold: float) -> int:
        return int(np.searchsorted(self.values, threshold, side="right"))

    def gains(self, measure: str) -> Floats:
        """(m + 1,): the parent's impurity, less the mean of its children's weighted by their sizes."""
        impurity, sizes = MEASURES[measure], self.counts.sum(axis=-1)
        children = (sizes * impurity(shares_of(self.counts))).sum(axis=-1) / sizes[0].sum()
        gains = children[0] - children  # cut 0 leaves the parent whole
        return np.where(gains > 1e-12, gains, 0)

    def best(self, measure: str) -> tuple[float | None, float]:
        """The threshold that gains most, midway between two values, and its gain. None if no cut gains anything."""
        gains = self.gains(measure)
        best = int(gains.argmax())
        return (float(self.values[best - 1 : best + 1].mean()) if best else None), float(gains[best])


def all_cuts(x: Floats, y: Ints, n_classes: int) -> Cuts:
    values, rank = np.unique(x, return_inverse=True)
    left = np.zeros((len(values) + 1, n_classes), int)
    np.add.at(left, (rank + 1, y), 1)
    left = left.cumsum(axis=0)
    return Cuts(values, np.stack([left, left[-1] - left], axis=1))
