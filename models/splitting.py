"""The one splitter: held-out rows and cross-validation folds."""

import numpy as np
from sklearn.model_selection import KFold, StratifiedKFold

from models.arrays import Floats, Ints
from models.dataset import TEST, TRAIN, VALIDATION
from models.errors import CannotFit

Fold = tuple[Ints, Ints]  # rows to fit on, rows to score on


def split_rows(
    y: Ints | Floats, seed: int, *, test: float = 0.25, validation: float = 0, stratify: bool = True
) -> Ints:
    """TRAIN, VALIDATION or TEST for each row. Stratified, each class is split alike and keeps a training row."""
    random = np.random.default_rng([seed, 1])  # a stream apart from the one that made the data
    split = np.full(len(y), TRAIN)
    groups = [np.flatnonzero(y == label) for label in np.unique(y)] if stratify else [np.arange(len(y))]
    for group in groups:
        rows = random.permutation(group)
        n_test = min(round(test * len(rows)), len(rows) - 1)
        n_held = min(n_test + round(validation * len(rows)), len(rows) - 1)
        split[rows[:n_test]] = TEST
        split[rows[n_test:n_held]] = VALIDATION
    return split


def make_folds(y: Ints | Floats, folds: int, seed: int | None = None, *, stratify: bool = True) -> list[Fold]:
    """scikit-learn's k folds, shuffled if there is a seed."""
    smallest = int(np.unique(y, return_counts=True)[1].min()) if stratify and len(y) else len(y)
    if smallest < folds:
        whose = "the smallest class has" if stratify else "there are"
        remedy = f"Use at most {smallest} folds, or more points." if smallest > 1 else "Use more points."
        raise CannotFit(f"{folds} folds each need a training row to hold out, and {whose} only {smallest}. {remedy}")
    splitter = StratifiedKFold if stratify else KFold
    return list(splitter(folds, shuffle=seed is not None, random_state=seed).split(np.zeros(len(y)), y))
