"""Generated classes in many dimensions, which no flat boundary separates."""

import numpy as np

from models.dataset import TEST, TRAIN, Dataset, Rows


def curved_rows(n: int, d: int, seed: int) -> Rows:
    """The class is the sign of x₁x₂ + x₁/2 + noise. Any further features are there to mislead."""
    draws = np.random.default_rng(seed).normal(size=(n, d + 1))  # more rows keep the earlier ones
    X, noise = draws[:, :d], draws[:, d]
    return Rows(X.copy(), (X[:, 0] * X[:, 1] + X[:, 0] / 2 + 0.25 * noise > 0).astype(int))


def curved_data(n_train: int, n_test: int, d: int, seed: int) -> Dataset:
    """The test rows come first, so that they are the same for any number of training rows."""
    rows, names = curved_rows(n_test + n_train, d, seed), tuple(f"x{index + 1}" for index in range(d))
    return Dataset(rows.X, rows.y, np.repeat([TEST, TRAIN], [n_test, n_train]), names, ("0", "1"))
