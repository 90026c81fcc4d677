"""The one splitter: held-out rows and cross-validation folds."""

import numpy as np
from sklearn.model_selection import KFold, StratifiedKFold

from models.arrays import Floats, Ints
from models.dataset import TEST, TRAIN, VALIDATION, Dataset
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


def possible_folds(y: Ints, most: int) -> int:
    """Fewer than `most` if the smallest class could not give each fold a row."""
    return int(np.clip(np.bincount(y).min(), 2, most))


def repeated_folds(y: Ints | Floats, folds: int, repeats: int, seed: int, *, stratify: bool = True) -> list[Fold]:
    """k folds, dealt afresh for each repeat."""
    deals = [make_folds(y, folds, 1000 * seed + repeat, stratify=stratify) for repeat in range(repeats)]
    return [fold for deal in deals for fold in deal]


def moment_numbers(data: Dataset) -> Ints:
    """For rows in time order: 0, 1, 2 … with one number for all the rows of a moment."""
    return np.arange(len(data.y)) if data.times is None else np.unique(data.times, return_inverse=True)[1]


def split_in_time(times: Floats | Ints, test: float = 0.25, validation: float = 0) -> Ints:
    """For rows in time order: the latest are held out. Rows of the same moment stay together."""
    split = np.full(len(times), TRAIN)
    for part, share in ((VALIDATION, test + validation), (TEST, test)):
        if (first := int((1 - share) * len(times))) < len(times):
            split[times >= times[first]] = part
    if split[0] != TRAIN:
        raise CannotFit("Most rows have the same time, so no earlier ones are left to learn from. Drop the time order.")
    return split


def chronological_folds(times: Floats | Ints, folds: int) -> list[Fold]:
    """For rows in time order: cut them into folds + 1 blocks, and score each block after the first on all before it."""
    n = len(times)
    return _forward(
        times, [(n * block // (folds + 1), n * (block + 1) // (folds + 1)) for block in range(1, folds + 1)]
    )


def rolling_origins(times: Floats | Ints, origins: int = 6, start: float = 0.4, horizon: int = 40) -> list[Fold]:
    """Fit on all before an origin and score on the next `horizon` rows. The origins run evenly to the series' end."""
    first, last = int(start * len(times)), len(times) - horizon
    if last - first < origins - 1:
        raise CannotFit(
            f"{origins} origins with a horizon of {horizon} rows do not fit in the last {len(times) - first} rows of "
            "this series. Shorten the horizon."
        )
    return _forward(times, [(origin, origin + horizon) for origin in np.linspace(first, last, origins).astype(int)])


def _forward(times: Floats | Ints, windows: list[tuple[int, int]]) -> list[Fold]:
    """A window's edge moves back to the first row of its moment, so that no moment is both fitted and scored."""
    edges = np.append(np.searchsorted(times, times), len(times))
    folds = [(np.arange(edges[start]), np.arange(edges[start], edges[end])) for start, end in windows]
    if any(len(past) < 2 or not len(future) for past, future in folds):
        raise CannotFit(f"This series has too few distinct moments for {len(windows)} folds in time order.")
    return folds
