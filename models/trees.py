"""Decision trees, grown by scikit-learn's tree builder and kept as a few small arrays.

An ensemble grows hundreds of trees on the same rows. `DecisionTreeClassifier.fit` spends longer checking its input
than growing a small tree, so `Grower` prepares the rows once and calls the builder directly. The trees are the same.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.tree import _criterion, _splitter, _tree

from models import tree_walk
from models.arrays import Floats, Ints, Mask
from models.grid import Grid

LARGEST_INT = np.iinfo(np.int32).max
LARGEST_SINGLE = float(np.finfo(np.float32).max)
IMPURITIES = {"gini": _criterion.Gini, "entropy": _criterion.Entropy}


def as_features(X: Floats) -> Floats:
    """scikit-learn's trees compare features in single precision. Convert once what many trees will read."""
    if X.dtype != np.float32:
        X = np.clip(X, -LARGEST_SINGLE, LARGEST_SINGLE)
    return np.ascontiguousarray(X, dtype=np.float32)


def member_seeds(seed: int, count: int) -> list[int]:
    """The seeds that scikit-learn's forests and AdaBoost hand to their members."""
    return np.random.RandomState(seed).randint(LARGEST_INT, size=count).tolist()


def tree_cost(n: int, d: int, depth: int) -> float:
    """Roughly the seconds that one tree takes. It is a formula, so that every server has the same budget of rounds."""
    return 25e-6 + 7e-9 * n * d * depth * math.log2(n + 1)


@dataclass(frozen=True)
class Tree:
    """One entry per node. Node 0 is the root, and a child comes after its parent."""

    left: Ints  # where a row goes if x[feature] ≤ threshold; −1 at a leaf
    right: Ints
    feature: Ints
    threshold: Floats
    impurity: Floats
    weight: Floats  # of the training rows that reach the node: their number, if they are unweighted
    value: Floats  # (nodes, K) shares of the classes, or (nodes, 1) for a number

    @property
    def is_leaf(self) -> Mask:
        return self.left < 0

    @property
    def splits(self) -> tuple[Ints, Ints, Ints, Floats]:
        return self.left, self.right, self.feature, self.threshold

    def leaves(self, X: Floats) -> Ints:
        """(n,): the leaf that each row falls in."""
        return tree_walk.leaves(*self.splits, as_features(X))

    def predict(self, X: Floats) -> Floats:
        """(n, K)"""
        return self.value[self.leaves(X)]

    def surface(self, grid: Grid) -> Floats:
        """(K, size, size)"""
        return self._alone().surfaces(grid, [1])[0]

    def with_value(self, value: Floats) -> "Tree":
        """The same splits with other outputs: (nodes,) or (nodes, K)."""
        return replace(self, value=np.ascontiguousarray(value, dtype=float).reshape(len(self.left), -1))

    def voting(self, say: float = 1.0) -> "Tree":
        """Each node gives `say` to its largest class and nothing to the others."""
        return self.with_value(say * (self.value.argmax(axis=1)[:, None] == np.arange(self.value.shape[1])))

    def importances(self, n_features: int) -> Floats:
        """(d,): the impurity that each feature's splits remove, weighted by their shares of the rows."""
        return self._alone().importances(n_features, 1)

    def _alone(self) -> "Ensemble":
        return Ensemble(self, np.array([0, len(self.left)]))


class Grower:
    """Grows trees on the rows X, (n, d), which must hold no NaN. With `n_classes` they classify, else they regress."""

    def __init__(
        self,
        X: Floats,
        n_classes: int = 0,
        *,
        max_depth: int | None = None,
        min_leaf: int = 1,
        max_features: int | None = None,  # tried at each split
        max_leaves: int | None = None,  # if given, the split that gains most is always made next
        impurity: str = "gini",  # for classes; numbers use the variance
        random_splits: bool = False,  # extra trees: one random threshold for each feature tried
    ) -> None:
        self.X = as_features(X)
        n, d = self.X.shape
        if not n or not d or np.isnan(self.X).any():
            raise ValueError("A tree needs at least one row and one feature, and no missing cell.")
        self._n_classes = n_classes
        self._outputs = np.array([n_classes or 1], dtype=np.intp)
        self._criterion = IMPURITIES[impurity](1, self._outputs) if n_classes else _criterion.MSE(1, n)
        self._splitter = _splitter.RandomSplitter if random_splits else _splitter.BestSplitter
        self._max_features = min(max_features or d, d)
        self._min_leaf = min_leaf
        self._builder = _tree.BestFirstTreeBuilder if max_leaves else _tree.DepthFirstTreeBuilder
        self._limits = [LARGEST_INT if max_depth is None else max_depth] + ([max_leaves] if max_leaves else [])
        self._random = np.random.RandomState(0)  # reseeding one is twenty times quicker than making one

    def grow(self, y: NDArray[Any], weights: NDArray[Any] | None = None, seed: int | np.random.RandomState = 0) -> Tree:
        """y is (n,). A row of weight 0 is left out, so a bootstrap sample is its counts as weights.

        `seed` is scikit-learn's `random_state`. A class that no row has keeps its column, with share 0.
        """
        if not isinstance(seed, np.random.RandomState):
            self._random.seed(seed)
            seed = self._random
        target = np.ascontiguousarray(y, dtype=float).reshape(len(self.X), 1)
        if self._n_classes and not 0 <= target.min() <= target.max() < self._n_classes:
            raise ValueError("A label is not the index of a class.")  # the builder would write out of bounds
        if weights is not None:
            weights = np.ascontiguousarray(weights, dtype=float).reshape(len(self.X))
        splitter = self._splitter(self._criterion, self._max_features, self._min_leaf, 0.0, seed, None)
        grown = _tree.Tree(self.X.shape[1], self._outputs, 1)
        builder = self._builder(splitter, 2 * self._min_leaf, self._min_leaf, 0.0, *self._limits, 0.0)
        builder.build(grown, self.X, target, weights)
        state = grown.__getstate__()
        nodes = state["nodes"]
        return Tree(
            nodes["left_child"].astype(np.int32),
            nodes["right_child"].astype(np.int32),
            nodes["feature"].astype(np.int32),
            nodes["threshold"].copy(),
            nodes["impurity"].copy(),
            nodes["weighted_n_node_samples"].copy(),
            state["values"][:, 0].copy(),
        )


@dataclass(frozen=True)
class Ensemble:
    """Trees in a row, whose outputs add up. "The first m members" is a partial sum, so it never needs a refit."""

    nodes: Tree  # every member's nodes, end to end
    starts: Ints  # (members + 1,): where each member begins

    @staticmethod
    def of(trees: Sequence[Tree]) -> "Ensemble":
        return Ensemble(_end_to_end(trees), np.cumsum([0] + [len(tree.left) for tree in trees]))

    @staticmethod
    def joined(parts: Sequence["Ensemble"]) -> "Ensemble":
        sizes = np.concatenate([[0], *(np.diff(part.starts) for part in parts)])
        return Ensemble(_end_to_end([part.nodes for part in parts]), np.cumsum(sizes))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, member: int) -> Tree:
        member = range(len(self))[member]
        own = slice(self.starts[member], self.starts[member + 1])
        return Tree(*(getattr(self.nodes, field.name)[own] for field in fields(Tree)))

    def after(self, members: int) -> "Ensemble":
        return Ensemble(self.nodes, self.starts[members:])

    def voting(self) -> "Ensemble":
        """The sums count votes, in place of adding up class shares."""
        return Ensemble(self.nodes.voting(), self.starts)

    def each(self, X: Floats) -> Floats:
        """(members, n, K): every member's own output."""
        return self.nodes.value[tree_walk.leaves_of_each(*self.nodes.splits, self.starts, as_features(X))]

    def sums(self, X: Floats, stops: Sequence[int] | Ints) -> Floats:
        """(stops, n, K): the summed output of the first m members, for each m of the rising `stops`."""
        return tree_walk.sums(*self.nodes.splits, self.nodes.value, self.starts, self._checked(stops), as_features(X))

    def surfaces(self, grid: Grid, stops: Sequence[int] | Ints) -> Floats:
        """(stops, K, size, size): `sums` on a grid, for trees grown on two features, in single precision."""
        if self.nodes.feature.max() > 1:
            raise ValueError("Only trees on two features have a surface.")
        x, y = as_features(grid.x), as_features(grid.y)
        return tree_walk.surfaces(*self.nodes.splits, self.nodes.value, self.starts, self._checked(stops), x, y)

    def importances(self, n_features: int, members: int) -> Floats:
        """(d,): `Tree.importances`, summed over the first members."""
        nodes, starts = self.nodes, self.starts
        inner = np.flatnonzero(nodes.left[: starts[members]] >= 0)
        root = starts[np.searchsorted(starts, inner, side="right") - 1]
        mass = nodes.weight * nodes.impurity
        gains = (mass[inner] - mass[root + nodes.left[inner]] - mass[root + nodes.right[inner]]) / nodes.weight[root]
        return np.bincount(nodes.feature[inner], gains, minlength=n_features).astype(float)

    def _checked(self, stops: Sequence[int] | Ints) -> Ints:
        ends = np.array([0, *stops, len(self)], dtype=np.int64)
        if (ends[1:] < ends[:-1]).any():
            raise ValueError(f"Stops must rise from 0 to at most {len(self)}.")
        return ends[1:-1]


def _end_to_end(trees: Sequence[Tree]) -> Tree:
    return Tree(*(np.concatenate([getattr(tree, field.name) for tree in trees]) for field in fields(Tree)))
