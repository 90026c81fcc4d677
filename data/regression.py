"""Generated rows with a number to predict and a known truth, and outliers to spoil any rows with."""

from dataclasses import replace

import numpy as np

from data.shapes import wave
from models.arrays import Floats, Ints
from models.dataset import TRAIN, Dataset
from models.splitting import split_rows

VALIDATION_SHARE = 0.25


def trough(X: Floats) -> Floats:
    """x₁ + x₂². The other features are there to mislead."""
    return X[:, 0] + X[:, 1] ** 2


def trough_rows(n: int, noise: float, seed: int) -> Dataset:
    random = np.random.default_rng(seed)
    X = random.normal(size=(n, 5))
    y = trough(X) + noise * random.normal(size=n)
    return Dataset(X, y, _split(y, seed), ("x1", "x2", "x3", "x4", "x5"), titles=("x₁", "x₂", "x₃", "x₄", "x₅"))


def wave_rows(n: int, noise: float, seed: int) -> Dataset:
    random = np.random.default_rng(seed)
    x = random.uniform(size=n)
    y = wave(x) + noise * random.normal(size=n)
    return Dataset(x[:, None], y, _split(y, seed), ("x",))


def _split(y: Floats, seed: int) -> Ints:
    return split_rows(y, seed, validation=VALIDATION_SHARE, stratify=False)


def outlier_rows(data: Dataset, count: int, seed: int) -> Ints:
    """At most a third of the training rows. A larger count keeps the rows of a smaller one."""
    train = np.flatnonzero(data.split == TRAIN)
    return np.random.default_rng([seed, 2]).permutation(train)[: min(count, len(train) // 3)]


def with_outliers(data: Dataset, count: int, seed: int, jump: float = 0) -> Dataset:
    """Some training rows get the next class as their label, or a target that is `jump` too high or too low."""
    rows = outlier_rows(data, count, seed)
    y = data.y.copy()
    y[rows] = (y[rows] + 1) % len(data.classes) if data.classes else y[rows] + jump * (-1) ** np.arange(len(rows))
    capped = f"Only {len(rows)} outliers were made: they are kept to a third of the training rows."
    return replace(data, y=y, notices=(*data.notices, *[capped] * (len(rows) < count)))
