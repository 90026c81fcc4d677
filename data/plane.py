"""The shared 2-D classification data: a generated shape, or two columns of a real table."""

from dataclasses import dataclass

import numpy as np

from data.bundled import MEASURED, load_table
from data.shapes import REACH, SHAPES
from models.dataset import Dataset
from models.grid import Grid, padded
from models.splitting import split_rows

ASPECT = 1.5  # of the window, which then fills a landscape panel at equal scales


@dataclass(frozen=True)
class Plane:
    data: Dataset
    grid: Grid  # the window in which the data and any model of it are drawn
    same_units: bool  # both axes measure the same thing, so distances and angles in the picture are true


def generated_plane(shape: str, n: int, noise: float, classes: int, seed: int, validation: float = 0) -> Plane:
    X, y = SHAPES[shape](n, noise, classes, np.random.default_rng(seed))
    names = tuple(map(str, range(classes if shape == "blobs" else 2)))
    data = Dataset(X, y, split_rows(y, seed, validation=validation), ("x1", "x2"), names, ("x₁", "x₂"))
    # The window holds still while a slider moves, and grows by a step only when a point would leave it.
    reach = REACH[shape]
    while reach < 1.02 * np.abs(X / [ASPECT, 1]).max():
        reach *= 1.25
    return Plane(data, Grid((-ASPECT * reach, ASPECT * reach), (-reach, reach)), same_units=True)


def measured_plane(
    name: str, columns: tuple[str, str], classes: tuple[str, ...], seed: int, validation: float = 0
) -> Plane:
    table = load_table(name).dropna(subset=list(columns))
    table = table[table["species"].isin(classes)]
    X = np.column_stack([table[column].to_numpy(float) for column in columns])
    y = np.searchsorted(classes, table["species"].to_numpy(str))
    titles = tuple(MEASURED[name].titles[column] for column in columns)
    twice = f"{titles[0]} is on both axes, so every point lies on the diagonal. Pick another column for one of them."
    notices = (twice,) if columns[0] == columns[1] else ()
    data = Dataset(X, y, split_rows(y, seed, validation=validation), columns, classes, titles, notices)
    return Plane(data, Grid(padded(X[:, 0]), padded(X[:, 1])), same_units=False)
