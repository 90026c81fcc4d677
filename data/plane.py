"""The shared 2-D classification data: a generated shape, two columns of a real table, or points placed by hand."""

from dataclasses import dataclass, replace

import numpy as np

from data.bundled import MEASURED, load_table
from data.edits import Editing, apply_edits, edits_for
from data.selection import select_rows
from data.shapes import NINE, REACH, SHAPES
from data.table import Table
from models.arrays import Floats, Ints
from models.dataset import TRAIN, Dataset
from models.grid import Grid, padded
from models.splitting import split_rows

ASPECT = 1.5  # of the window, which then fills a landscape panel at equal scales
MOST_POINTS = 1000  # of a table: more would hide each other, and slow the sliders
MOST_CLASSES = 8  # each has a colour of its own


@dataclass(frozen=True)
class Plane:
    data: Dataset
    grid: Grid  # the window in which the data and any model of it are drawn
    same_units: bool  # both axes measure the same thing, so distances and angles in the picture are true
    editing: Editing | None = None  # lets a student edit the points wherever this plane is the main picture


def generated_plane(shape: str, n: int, noise: float, classes: int, seed: int, validation: float = 0) -> Plane:
    X, y = SHAPES[shape](n, noise, classes, np.random.default_rng(seed))
    names = tuple(map(str, range(classes if shape == "blobs" else 2)))
    data = Dataset(*_split_and_shuffled(X, y, seed, validation), ("x1", "x2"), names, ("x₁", "x₂"))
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
    data = Dataset(*_split_and_shuffled(X, y, seed, validation), columns, classes, titles, _doubled(titles))
    return Plane(data, Grid(padded(X[:, 0]), padded(X[:, 1])), same_units=False)


def table_plane(
    table: Table, target: str, columns: tuple[str, str], classes: tuple[str, ...], seed: int, validation: float = 0
) -> Plane:
    """Any table's rows that have both columns. With no `classes`, the largest ones."""
    data = select_rows(
        table,
        target,
        features=columns,
        task="classes",
        seed=seed,
        max_rows=MOST_POINTS,
        max_classes=MOST_CLASSES,
        classes=classes,
        validation=validation,
        complete=True,
    )
    numbered = [
        f"{name} is a category, numbered from 0 along its axis: {', '.join(levels[:6])}{', …' * (len(levels) > 6)}."
        for name, levels in dict(zip(columns, data.levels, strict=True)).items()
        if levels
    ]
    data = replace(data, levels=(), times=None, notices=(*data.notices, *numbered, *_doubled(columns)))
    return Plane(data, Grid(padded(data.X[:, 0]), padded(data.X[:, 1])), same_units=False)


def _split_and_shuffled(X: Floats, y: Ints, seed: int, validation: float) -> tuple[Floats, Ints, Ints]:
    """Shapes are made in order along their curves, where unshuffled folds would hold out whole arcs."""
    order = np.random.default_rng(0).permutation(len(y))  # for any seed: edits name a real table's rows by number
    return X[order], y[order], split_rows(y, seed, validation=validation)[order]


def _doubled(titles: tuple[str, ...]) -> tuple[str, ...]:
    twice = f"{titles[0]} is on both axes, so every point lies on the diagonal. Pick another column for one of them."
    return (twice,) if titles[0] == titles[1] else ()


def nine_plane() -> Plane:
    """All nine are training points."""
    X, y = NINE
    data = Dataset(X, y, np.full(len(y), TRAIN), ("x1", "x2"), ("-1", "+1"), ("x₁", "x₂"))
    return Plane(data, Grid((-3.5, 14.5), (-0.5, 11.5)), same_units=True)


def empty_plane(classes: int) -> Plane:
    names = tuple(map(str, range(classes)))
    data = Dataset(np.zeros((0, 2)), np.zeros(0, int), np.zeros(0, int), ("x1", "x2"), names, ("x₁", "x₂"))
    return Plane(data, Grid((-3.0, 3.0), (-2.0, 2.0)), same_units=True)


def edited_plane(base: Plane, text: str, sample: str, validation: bool = False) -> Plane:
    """`base` after the edits in `text`. `sample` must change whenever a row's number comes to mean another point."""
    edits, notices = edits_for(text, sample, base.grid, len(base.data.y), len(base.data.classes))
    data, numbers = apply_edits(base.data, edits, validation)
    offered = tuple(map(data.class_title, range(len(data.classes))))
    if not len(base.data.y):  # a drawing has as many classes as have been used, and one more is on offer
        used = max(2, data.y.max(initial=0) + 1)
        data, offered = replace(data, classes=data.classes[:used]), offered[: used + 1]
    data = replace(data, notices=(*data.notices, *notices))
    few = len(base.data.y) < 10
    editing = Editing(edits.text(), edits.rulers, numbers, data.X, data.y, offered, len(data.classes), validation, few)
    return replace(base, data=data, grid=_holding(base.grid, data.X), editing=editing)


def _holding(window: Grid, X: Floats) -> Grid:
    """Points can be placed inside the window only, but it may have been larger at the time."""
    low, high = np.transpose([window.x_range, window.y_range])
    centre, reach = (low + high) / 2, (high - low) / 2
    excess = np.max(np.abs(X - centre) / reach, initial=0)
    if excess <= 1:
        return window
    reach = reach * 1.25 ** np.ceil(np.log(excess) / np.log(1.25))
    x_range, y_range = map(tuple, np.column_stack([centre - reach, centre + reach]).tolist())
    return replace(window, x_range=x_range, y_range=y_range)
