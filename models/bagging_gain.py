"""How much does bagging gain for a deep tree, a stump and logistic regression?"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import LogisticRegression

from models.arrays import Floats, Ints
from models.bagging import MEMBERS
from models.dataset import Dataset, Rows
from models.forest import bootstrap
from models.grid import Grid
from models.progress import Progress, Steps
from models.scaling import fit_scaler
from models.splitting import possible_folds, repeated_folds
from models.trees import Grower

CLASSIFIERS = ("tree", "stump", "logistic")
FOLDS, REPEATS = 5, 2


def _classifier(name: str, train: Rows, n_classes: int, X: Floats) -> Callable[[Ints, int], Floats]:
    """From how often each training row was drawn, and a seed, to the class shares at X: (len(X), K)."""
    if name != "logistic":
        grower = Grower(train.X, n_classes, max_depth=1 if name == "stump" else None)
        return lambda counts, seed: grower.grow(train.y, counts, seed).predict(X)
    scale = fit_scaler(train.X)
    Z, new = scale(train.X), scale(X)

    def logistic(counts: Ints, seed: int) -> Floats:
        drawn, shares = counts > 0, np.zeros((len(X), n_classes))
        present = np.unique(train.y[drawn])  # a class that the sample misses gets no share
        if len(present) == 1:
            shares[:, present] = 1
        else:
            model = LogisticRegression(solver="newton-cholesky").fit(Z[drawn], train.y[drawn], counts[drawn])
            shares[:, present] = model.predict_proba(new)
        return shares

    return logistic


def staged_shares(name: str, train: Rows, n_classes: int, X: Floats, seed: int) -> Floats:
    """(1 + MEMBERS, len(X), K): one fit to all the rows, then the mean of the first 1, 2, … bootstrap fits."""
    fit = _classifier(name, train, n_classes, X)
    members = [fit(counts, own_seed) for counts, own_seed in bootstrap(len(train), MEMBERS, seed)]
    bagged = np.cumsum(members, axis=0) / np.arange(1, MEMBERS + 1)[:, None, None]
    return np.concatenate([fit(np.ones(len(train), int), seed)[None], bagged])


def staged_surfaces(name: str, data: Dataset, grid: Grid, seed: int) -> Floats:
    """(1 + MEMBERS, K, size, size)"""
    shares = staged_shares(name, data.train, len(data.classes), grid.points(), seed)
    return shares.astype(np.float32).transpose(0, 2, 1).reshape(1 + MEMBERS, -1, *grid.shape)


@dataclass(frozen=True)
class Gains:
    errors: dict[str, Floats]  # (1 + MEMBERS,): cross-validated, for the single fit and then each size of bag
    folds: int


def measure_gains(data: Dataset, seed: int) -> Steps[Gains]:
    """On the training rows alone. A class of fewer than FOLDS rows makes the folds fewer."""
    X, y = data.train.X, data.train.y
    count = possible_folds(y, FOLDS)
    folds = repeated_folds(y, count, REPEATS, seed)
    wrong = {name: np.zeros(1 + MEMBERS) for name in CLASSIFIERS}
    for done, (fit, held) in enumerate(folds, 1):
        for name in CLASSIFIERS:
            shares = staged_shares(name, Rows(X[fit], y[fit]), len(data.classes), X[held], seed)
            wrong[name] += (shares.argmax(axis=2) != y[held]).sum(axis=1)
        yield Progress(done / len(folds))
    return Gains({name: each / (REPEATS * len(y)) for name, each in wrong.items()}, count)
