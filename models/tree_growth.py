"""One tree, split by split, and the rectangles that its nodes cover."""

from dataclasses import dataclass, fields, replace

import numpy as np

from models.arrays import Floats, Ints
from models.boosting import part_means
from models.dataset import Dataset
from models.grid import Grid
from models.trees import Grower, Tree, as_features

MOST_SPLITS = 200


@dataclass(frozen=True)
class Growth:
    """The leaf whose split gains most is always split next, so split k makes nodes 2k − 1 and 2k."""

    tree: Tree
    parents: Ints  # (splits,): the node that each split divides
    accuracies: Floats  # (3, splits + 1): on the train, validation and test rows; NaN where there are none

    @property
    def splits(self) -> int:
        return len(self.parents)

    def after(self, splits: int) -> Tree:
        early = Tree(*(getattr(self.tree, field.name)[: 2 * splits + 1] for field in fields(Tree)))
        later = early.left > 2 * splits
        return replace(early, left=np.where(later, -1, early.left), right=np.where(later, -1, early.right))


def grow(data: Dataset, depth: int, min_leaf: int, impurity: str, seed: int) -> Growth:
    grower = Grower(
        data.train.X,
        len(data.classes),
        max_depth=depth,
        min_leaf=min_leaf,
        max_leaves=MOST_SPLITS + 1,
        impurity=impurity,
    )
    tree = grower.grow(data.train.y, seed=seed)
    inner = np.flatnonzero(~tree.is_leaf)
    parents = inner[tree.left[inner].argsort()]
    X, labels = as_features(data.X), tree.value.argmax(axis=1)
    nodes = np.zeros((len(parents) + 1, len(X)), int)  # where each row is after each split
    for split, node in enumerate(parents, start=1):
        child = np.where(X[:, tree.feature[node]] <= tree.threshold[node], tree.left[node], tree.right[node])
        nodes[split] = np.where(nodes[split - 1] == node, child, nodes[split - 1])
    return Growth(tree, parents, part_means(data, labels[nodes] == data.y))


def cells(tree: Tree, window: Grid) -> Floats:
    """(nodes, 2, 2): for each node and feature, the two ends of the node's rectangle."""
    box = np.empty((len(tree.left), 2, 2))
    box[0] = window.x_range, window.y_range
    for node in np.flatnonzero(~tree.is_leaf).tolist():
        low, high, along = tree.left[node], tree.right[node], tree.feature[node]
        box[low] = box[high] = box[node]
        box[low, along, 1] = box[high, along, 0] = tree.threshold[node]
    return box
