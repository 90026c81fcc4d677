"""Four scores for one tree. Two of them use rows that the tree was grown on."""

from dataclasses import dataclass

import numpy as np

from models.arrays import Floats
from models.dataset import Dataset, Rows
from models.metrics import accuracy
from models.splitting import Fold, make_folds
from models.trees import Grower, Tree

DEEPEST = 14
FOLDS = 5


@dataclass(frozen=True)
class Scored:
    tree: Tree  # grown on all the training rows
    refits: tuple[Tree, ...]  # each grown without one fold
    train_accuracy: float
    test_accuracy: float
    seen: Floats  # (FOLDS,): `tree` on each fold, which it has seen
    unseen: Floats  # (FOLDS,): each refit on the fold that it has not


@dataclass(frozen=True)
class DepthStudy:
    folds: list[Fold]
    depths: tuple[Scored, ...]  # for depth 1, 2, …


def score_depths(data: Dataset, seed: int) -> DepthStudy:
    train = data.train
    folds = make_folds(train.y, FOLDS, seed)
    parts = [Rows(train.X[held], train.y[held]) for _, held in folds]
    depths = []
    for depth in range(1, DEEPEST + 1):
        grower = Grower(train.X, len(data.classes), max_depth=depth)
        tree = grower.grow(train.y)
        refits = tuple(grower.grow(train.y, np.bincount(fit, minlength=len(train))) for fit, _ in folds)
        seen, unseen = np.array([_score(tree, part) for part in parts]), np.array(list(map(_score, refits, parts)))
        depths.append(Scored(tree, refits, _score(tree, train), _score(tree, data.test), seen, unseen))
    return DepthStudy(folds, tuple(depths))


def _score(tree: Tree, rows: Rows) -> float:
    return accuracy(rows.y, tree.predict(rows.X).argmax(axis=1))
