"""2-D regression data: a height to predict over the plane."""

from collections.abc import Callable

import numpy as np

from data.bundled import MEASURED, load_table
from data.plane import Plane
from models.arrays import Floats
from models.dataset import Dataset
from models.grid import Grid, padded
from models.splitting import split_rows

REACH = 3.0
HEIGHTS: dict[str, Callable[[Floats, Floats], Floats]] = {
    "slope": lambda x1, x2: (x1 + 0.5 * x2) / 3,
    "saddle": lambda x1, x2: x1 * x2 / 5,
    "hills": lambda x1, x2: 2 * (np.exp(-(np.hypot(x1 - 1, x2 - 1) ** 2)) - np.exp(-(np.hypot(x1 + 1, x2 + 1) ** 2))),
    "ripple": lambda x1, x2: np.cos(2 * np.hypot(x1, x2)),
}


def terrain(name: str, n: int, noise: float, seed: int, validation: float) -> Plane:
    """One of HEIGHTS, or `penguins`: body mass from the lengths of bill and flipper."""
    if name == "penguins":
        return _penguin_mass(seed, validation)
    random = np.random.default_rng(seed)
    X = random.uniform(-0.97 * REACH, 0.97 * REACH, (n, 2))
    y = HEIGHTS[name](*X.T) + random.normal(0, noise, n)
    split = split_rows(y, seed, validation=validation, stratify=False)
    window = Grid((-REACH, REACH), (-REACH, REACH))
    return Plane(Dataset(X, y, split, ("x1", "x2"), titles=("x₁", "x₂")), window, same_units=True)


def _penguin_mass(seed: int, validation: float) -> Plane:
    columns, titles = ("bill_length_mm", "flipper_length_mm"), MEASURED["penguins"].titles
    table = load_table("penguins").dropna(subset=[*columns, "body_mass_g"])
    X, y = table[list(columns)].to_numpy(float), table["body_mass_g"].to_numpy(float)
    split = split_rows(y, seed, validation=validation, stratify=False)
    data = Dataset(X, y, split, columns, titles=tuple(map(titles.__getitem__, columns)), target=titles["body_mass_g"])
    return Plane(data, Grid(padded(X[:, 0]), padded(X[:, 1])), same_units=False)
