"""Which features does a forest rely on? Two answers, which need not agree."""

from collections.abc import Sequence

import numpy as np

from models.arrays import Floats
from models.forest import Forest


def impurity_importance(forest: Forest, n_features: int) -> Floats:
    """(d,): each feature's share of the impurity that the splits remove from the training rows. It sums to 1."""
    shares = np.zeros(forest.Z.shape[1])
    for tree, _ in forest.members():
        gains = tree.importances(len(shares))
        shares += gains / (gains.sum() or 1)
    return np.bincount(forest.prepare.sources, shares, minlength=n_features) / (shares.sum() or 1)


def permutation_rises(forest: Forest, groups: Sequence[Sequence[int]]) -> Floats:
    """(trees, groups): how far a tree's error on its own out-of-bag rows rises when a group of features is shuffled.

    The features of a group, and the indicators of a category, move together. Trees that saw every row are left out.
    """
    random = np.random.default_rng(forest.spec.seed)
    columns = [np.flatnonzero(np.isin(forest.prepare.sources, group)) for group in groups]
    rises = []
    for tree, rows in forest.members():
        if not len(rows):
            continue
        Z, y, order = forest.Z[rows], forest.y[rows], random.permutation(len(rows))
        intact, errors = forest.error(tree.predict(Z), y), []
        for moved in columns:
            kept = Z[:, moved]
            Z[:, moved] = kept[order]
            errors.append(forest.error(tree.predict(Z), y))
            Z[:, moved] = kept
        rises.append(np.array(errors) - intact)
    return np.array(rises).reshape(-1, len(groups))


def permutation_importance(forest: Forest, groups: Sequence[Sequence[int]]) -> Floats:
    """(groups,): the mean rise over the trees. `[[j] for j in range(d)]` gives one for each feature."""
    rises = permutation_rises(forest, groups)
    return rises.sum(axis=0) / (len(rises) or np.nan)
