"""Bagged trees, random forests and extra trees: one loop over bootstrap samples, with more or less randomness.

The trees are those of scikit-learn's forests with the same `random_state`.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import isqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models.arrays import Floats, Ints, Mask
from models.dataset import Rows
from models.progress import Progress, Steps
from models.scaling import Scaler, fit_scaler
from models.trees import Ensemble, Grower, Tree, as_features, member_seeds


def bootstrap(n: int, samples: int, seed: int) -> Iterator[tuple[Ints, int]]:
    """For each sample of n draws with replacement: how often each row was drawn, and a seed for its learner."""
    random = np.random.RandomState()
    for own_seed in member_seeds(seed, samples):
        random.seed(own_seed)
        yield np.bincount(random.randint(0, n, n), minlength=n), own_seed


@dataclass(frozen=True)
class ForestSpec:
    method: str = "forest"  # "bagging" tries every column at each split; "extra" also draws the thresholds at random
    trees: int = 200
    features: int | None = None  # columns tried at each split; by default √d
    leaf: int = 1  # the fewest distinct rows in a leaf
    depth: int | None = None
    seed: int = 0

    def tried(self, columns: int) -> int:
        return columns if self.method == "bagging" else min(self.features or isqrt(columns), columns)


@dataclass(frozen=True)
class Forest:
    spec: ForestSpec
    n_classes: int  # 0 for a numeric target
    prepare: Scaler
    Z: Floats  # (n, columns): the training rows, with missing cells filled and categories as indicators
    y: NDArray[Any]
    trees: Ensemble
    left_out: Mask  # (B, n): the row is not in that tree's bootstrap sample

    def voting(self) -> "Forest":
        """Each tree casts one vote, in place of giving its leaf's class shares."""
        return replace(self, trees=self.trees.voting())

    def scores(self, X: Floats) -> Floats:
        """(K, n): the mean of the trees' outputs. K = 1 for a number."""
        return self.trees.sums(self.prepare(X), [len(self.trees)])[0].T / len(self.trees)

    def predict(self, X: Floats) -> NDArray[Any]:
        return self.decide(self.scores(X).T)

    def decide(self, outputs: Floats) -> NDArray[Any]:
        """(..., K) → (...): the likeliest class, the earliest in a tie; or the number."""
        return outputs.argmax(axis=-1) if self.n_classes else outputs[..., 0]

    def misses(self, outputs: Floats, y: NDArray[Any]) -> Floats:
        """1 for a wrong class and 0 for the right one, or the residual. Its mean square is the error."""
        return (self.decide(outputs) != y).astype(float) if self.n_classes else self.decide(outputs) - y

    def error(self, outputs: Floats, y: NDArray[Any]) -> float:
        """The share of wrong classes, or the mean squared error. NaN when there are no rows."""
        misses = self.misses(outputs, y)
        return float(misses @ misses) / len(y) if len(y) else float("nan")

    def members(self) -> Iterator[tuple[Tree, Ints]]:
        """Each tree, with the training rows that it has not seen."""
        return ((self.trees[member], np.flatnonzero(rows)) for member, rows in enumerate(self.left_out))


def grow_forest(rows: Rows, n_classes: int, spec: ForestSpec) -> Steps[Forest]:
    prepare = fit_scaler(rows.X, "none", rows.categorical)
    Z = as_features(prepare(rows.X))
    grower = Grower(
        Z,
        n_classes,
        max_depth=spec.depth,
        min_leaf=spec.leaf,
        max_features=spec.tried(Z.shape[1]),
        random_splits=spec.method == "extra",
    )
    trees: list[Tree] = []
    left_out: list[Mask] = []

    def so_far() -> Forest:
        return Forest(spec, n_classes, prepare, Z, rows.y, Ensemble.of(trees), np.array(left_out))

    for counts, seed in bootstrap(len(rows), spec.trees, spec.seed):
        trees.append(grower.grow(rows.y, counts, seed))
        left_out.append(counts == 0)
        yield Progress(len(trees) / spec.trees, so_far)
    return so_far()


@dataclass(frozen=True)
class OutOfBag:
    """Each row is predicted by the trees that did not see it. A row that every tree saw is not scored."""

    errors: Floats  # (B,), with the first 1, 2, … trees
    first: Ints  # (n,): the index of the first tree that left the row out; B if none did
    tree_error: float  # of a single tree, on average
    correlation: float  # between two trees' misses, over the rows that neither saw

    @property
    def error(self) -> float:
        return float(self.errors[-1])

    def unscored(self, trees: int) -> Mask:
        return self.first >= trees


def out_of_bag(forest: Forest) -> OutOfBag:
    y, left_out = forest.y, forest.left_out
    total, voters = np.zeros((len(y), forest.n_classes or 1)), np.zeros(len(y))
    current, own = np.zeros(len(y)), np.zeros(left_out.shape)  # the misses of the forest so far, and of each tree
    squares = np.empty(len(left_out))
    for member, (tree, rows) in enumerate(forest.members()):
        outputs = tree.predict(forest.Z[rows])
        total[rows] += outputs
        voters[rows] += 1
        own[member, rows] = forest.misses(outputs, y[rows])
        current[rows] = forest.misses(total[rows] / voters[rows, None], y[rows])
        squares[member] = current @ current
    first = np.where(voters > 0, left_out.argmax(axis=0), len(left_out))
    scored = np.cumsum(np.bincount(first, minlength=len(left_out) + 1))[:-1]
    tree_error = float(np.sum(own**2) / (left_out.sum() or np.nan))
    return OutOfBag(squares / np.where(scored, scored, np.nan), first, tree_error, _correlation(own, left_out))


def _correlation(misses: Floats, left_out: Mask) -> float:
    """Σ cov / Σ σσ′ over all pairs of trees, each pair on its own shared rows. `misses` is 0 on a tree's other rows."""
    unseen = left_out.astype(float)
    shared = np.maximum(unseen @ unseen.T, 1)
    mean = misses @ unseen.T / shared  # [a, b]: tree a's, on the rows that it shares with b
    deviation = np.sqrt(np.maximum(misses**2 @ unseen.T / shared - mean**2, 0))
    pairs = np.triu_indices(len(misses), 1)
    covariance = (misses @ misses.T / shared - mean * mean.T)[pairs].sum()
    return float(covariance / ((deviation * deviation.T)[pairs].sum() or np.nan))


def staged_errors(forest: Forest, rows: Rows) -> Floats:
    """(B,): the error on these rows with the first 1, 2, … trees."""
    counts = np.arange(1, len(forest.trees) + 1)
    if not len(rows):
        return np.full(len(counts), np.nan)
    means = forest.trees.sums(forest.prepare(rows.X), counts) / counts[:, None, None]
    return np.mean(forest.misses(means, rows.y) ** 2, axis=1)
