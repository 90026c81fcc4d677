"""From a table to the rows that a lab learns from: target, features, subsample and split."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from data.table import Column, Table, Task
from models.arrays import Floats, Ints
from models.dataset import TRAIN, Dataset
from models.errors import CannotFit
from models.splitting import split_in_time, split_rows

FEWEST_ROWS = 4
MOST_INPUTS = 2000  # numbers and category indicators together


class Sample(NamedTuple):
    rows: Ints  # (n,): of the table
    y: NDArray[Any]  # (n,)
    split: Ints  # (n,)
    classes: tuple[str, ...]
    notices: list[str]


def select_rows(
    table: Table,
    target: str,
    *,
    features: Sequence[str] | None = None,
    task: Task | None = None,
    seed: int = 0,
    max_rows: int = 2000,
    max_classes: int = 30,
    classes: Sequence[str] = (),
    test: float = 0.25,
    validation: float = 0,
    complete: bool = False,
) -> Dataset:
    """`classes` keeps only those. `complete` keeps only rows with every feature, as a picture of them needs."""
    goal = table[target]
    columns = [table[name] for name in features or (name for name in table.chosen if name != target)]
    _check(columns, goal, task)
    needed = columns if complete else []
    sample = sample_rows(table, target, needed, task, seed, max_rows, max_classes, classes, test, validation)
    rows, notices = sample.rows, list(sample.notices)
    X = np.column_stack([column.values[rows] for column in columns])
    if gaps := int(np.isnan(X).sum()):
        notices.append(f"{_count(gaps, 'missing cell')}: filled in from the training rows alone.")
    data = Dataset(
        X,
        sample.y,
        sample.split,
        tuple(column.name for column in columns),
        sample.classes,
        notices=tuple(notices),
        levels=tuple(column.levels for column in columns),
        target=target,
        ordered=table.roles.ordered,
        times=table[table.roles.time].cells(rows) if table.roles.time else None,
        source=f"{table.title}: {table.credit}" if table.credit else table.title,
    )
    _ = data.train, data.validation, data.test  # copies that are made later would escape the cache's bound
    return data


def sample_rows(
    table: Table,
    target: str,
    needed: Sequence[Column],
    task: Task | None,
    seed: int,
    max_rows: int,
    max_classes: int,
    classes: Sequence[str],
    test: float = 0.25,
    validation: float = 0,
) -> Sample:
    """Of the rows that have a target, a time and each `needed` column."""
    goal = table[target]
    labelled = task != "number" and table.task_for(target) == "classes"
    notices: list[str] = []

    rows: Ints = np.arange(len(table))
    clock = table[table.roles.time] if table.roles.time else None
    needed = [goal, *([clock] if clock else []), *needed]
    if gappy := {column.name: column for column in needed if column.missing}:
        rows = rows[~np.any([np.isnan(column.values) for column in gappy.values()], axis=0)]
        notices.append(f"Left out: {_count(len(table) - len(rows))} with no value for {' or '.join(gappy)}.")
    if clock:
        rows = rows[np.argsort(clock.values[rows], kind="stable")]
    if labelled:
        rows = _of_classes(rows, goal, classes, max_classes, notices)
    if len(rows) < FEWEST_ROWS:
        raise CannotFit(f"Only {_count(len(rows))} can be used, and a model needs {FEWEST_ROWS}. Choose other columns.")
    if len(rows) > max_rows:
        rows = _subsample(rows, goal.values[rows] if labelled else None, max_rows, table.roles.ordered, seed, notices)
    if not table.roles.ordered:  # files come sorted, and unshuffled folds must not hold out whole stretches
        rows = np.random.default_rng([seed, 3]).permutation(rows)

    y: NDArray[Any] = goal.values[rows]
    names: tuple[str, ...] = ()
    if labelled:
        values, y = np.unique(y, return_inverse=True)
        names = tuple(map(goal.label, values))
    if table.roles.ordered:
        split = split_in_time(clock.values[rows] if clock else rows, test, validation)
    else:
        split = split_rows(y, seed, test=test, validation=validation, stratify=labelled)
    if task == "classes" and not labelled:
        y, names = _cut_at_median(y, split, goal, notices)
    if len(np.unique(y[split == TRAIN])) < 2:
        raise CannotFit(f"{target} has one value in all the training rows, so there is nothing to learn.")
    return Sample(rows, y, split, names, notices)


def _check(columns: Sequence[Column], goal: Column, task: Task | None) -> None:
    if not columns:
        raise CannotFit(f"This table has no column from which to predict {goal.name}.")
    if task == "number" and goal.type != "number":
        raise CannotFit(f"This experiment predicts a number, and {goal.name} is a {goal.type}. Choose another target.")
    if (inputs := sum(len(column.levels) or 1 for column in columns)) > MOST_INPUTS:
        raise CannotFit(
            f"With an indicator for each category these features make {inputs:,} inputs, and the labs take "
            f"{MOST_INPUTS:,}. Save the table with fewer category columns."
        )


def _of_classes(rows: Ints, goal: Column, classes: Sequence[str], most: int, notices: list[str]) -> Ints:
    present, _ = goal.commonest(rows)
    kept = [value for value in present if goal.label(value) in classes] if classes else present[:most]
    if not classes and len(present) > most:
        notices.append(f"{goal.name} has {len(present)} classes. This lab uses the {most} largest.")
    return rows[np.isin(goal.values[rows], kept)]


def _subsample(rows: Ints, labels: Floats | None, size: int, ordered: bool, seed: int, notices: list[str]) -> Ints:
    of_all = f"{size:,} of the {len(rows):,} rows"
    if ordered:  # gaps would break the series
        notices.append(f"This lab uses the latest {of_all}.")
        return rows[-size:]
    random = np.random.default_rng([seed, 2])  # a stream apart from the split's
    if labels is None:
        notices.append(f"This lab uses {of_all}, drawn at random.")
        return np.sort(random.choice(rows, size, replace=False))
    notices.append(f"This lab uses {of_all}, drawn at random by class so that each keeps its share.")
    values, sizes = np.unique(labels, return_counts=True)
    drawn = [
        random.choice(rows[labels == value], quota, replace=False)
        for value, quota in zip(values, _quotas(sizes, size), strict=True)
    ]
    return np.sort(np.concatenate(drawn))


def _quotas(sizes: Ints, total: int) -> Ints:
    """In proportion to `sizes`, except that a rare class keeps enough rows for ten folds and a test row."""
    floor = min(14, total // len(sizes))
    quotas = np.zeros_like(sizes)
    rows_left = int(sizes.sum())
    for group in np.argsort(sizes, kind="stable"):  # the large classes pay for the small ones
        quotas[group] = min(max(round(total * sizes[group] / rows_left), floor), sizes[group], total)
        total, rows_left = total - int(quotas[group]), rows_left - int(sizes[group])
    return quotas


def _cut_at_median(y: Floats, split: Ints, goal: Column, notices: list[str]) -> tuple[Ints, tuple[str, str]]:
    known = y[split == TRAIN]
    cut = float(np.median(known))
    notices.append(f"{goal.name} is a number, so it is cut into two classes at its training median, {cut:g}.")
    if cut == known.max():
        return (y >= cut).astype(int), (f"{goal.name} < {cut:g}", f"{goal.name} ≥ {cut:g}")
    return (y > cut).astype(int), (f"{goal.name} ≤ {cut:g}", f"{goal.name} > {cut:g}")


def _count(number: int, noun: str = "row") -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
