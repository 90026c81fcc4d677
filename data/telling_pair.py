"""The two columns of a table that make the best picture of its classes."""

from itertools import combinations

import numpy as np

from data.plane import MOST_CLASSES, MOST_POINTS
from data.selection import Sample, sample_rows
from data.table import FEW_VALUES, Column, Table
from models.arrays import Floats, Ints
from models.dataset import TEST

MOST_CANDIDATES = 16  # of a wider table, those that say most on their own
FEWEST_ROWS = 12


def plain_pair(table: Table, target: str) -> tuple[str, str]:
    """Its first full, finely measured numbers. Links that name no columns rely on this choice staying as it is."""
    columns = sorted(_features(table, target), key=_drawbacks)
    return columns[0].name, columns[:2][-1].name


def telling_pair(table: Table, target: str, classes: tuple[str, ...], seed: int) -> tuple[str, str]:
    """The best on rows that its own picture does not hold out for testing. Raises CannotFit."""
    plain = plain_pair(table, target)
    bar = _drawbacks(table[plain[1]])
    candidates = [column for column in _features(table, target) if _drawbacks(column) <= bar]
    if len(candidates) <= 2:
        return plain

    def drawn(pair: tuple[str, ...]) -> Sample:
        columns = [table[name] for name in pair]
        return sample_rows(table, target, columns, "classes", seed, MOST_POINTS, MOST_CLASSES, classes)

    sample = drawn(())
    rows, y = sample.rows[sample.split != TEST], sample.y[sample.split != TEST]
    while len(rows) >= FEWEST_ROWS:
        pair = _best_pair(candidates, rows, y)
        # Rows with a gap in either column are not drawn, so such a pair has other test rows. Choose again without them.
        own = drawn(pair) if any(table[name].missing for name in pair) else sample
        unseen = ~np.isin(rows, own.rows[own.split == TEST])
        if unseen.all():
            return pair
        rows, y = rows[unseen], y[unseen]
    return plain


def _features(table: Table, target: str) -> list[Column]:
    return [table[name] for name in table.chosen if name != target]


def _drawbacks(column: Column) -> tuple[bool, bool, int]:
    return column.type != "number", 5 * column.missing > column.size, -min(column.distinct, FEW_VALUES)


def _best_pair(candidates: list[Column], rows: Ints, y: Ints) -> tuple[str, str]:
    """A coarse grid over each pair is the model, so rings and chessboards count as much as a straight boundary."""
    side = int(np.clip(np.sqrt(len(rows) / 12), 2, 5))
    bands = {column.name: _bands(column.values[rows], side) for column in candidates}
    best = set(sorted(bands, key=lambda name: _brier_score(bands[name], y))[:MOST_CANDIDATES])
    pairs = combinations((name for name in bands if name in best), 2)
    return min(pairs, key=lambda pair: _brier_score(bands[pair[0]] * (side + 1) + bands[pair[1]], y))


def _bands(values: Floats, count: int) -> Ints:
    """Numbers from 0 for bands with equally many rows, and `count` for a missing cell."""
    known = np.sort(values[~np.isnan(values)])
    edges = known[np.arange(1, count) * len(known) // count] if len(known) else known
    return np.where(np.isnan(values), count, np.searchsorted(edges, values))


def _brier_score(cells: Ints, y: Ints) -> float:
    """Of predicting each row's class from the other rows in its cell, with two rows' worth of the overall shares."""
    truth = np.eye(y.max() + 1)[y]
    counts = np.bincount(cells * truth.shape[1] + y, minlength=(cells.max() + 1) * truth.shape[1])
    votes = counts.reshape(-1, truth.shape[1])[cells] - truth + 2 * truth.mean(axis=0)
    return float(np.mean((votes / votes.sum(axis=1, keepdims=True) - truth) ** 2))
