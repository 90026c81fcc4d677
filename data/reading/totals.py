"""Rows that sum up other rows. A total left in a table is an outlier in every column, and a mean is a made-up case."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise, takewhile
from math import comb, prod
from typing import Any

import numpy as np

from data.table import Column
from models.arrays import Floats, Ints, Mask

MOST_GROUPS = 200  # whose subtotals are checked
MOST_COLUMNS = 10  # whose statistics are compared: more would add time and no certainty
LAST_ROWS = 8  # a total may have a mean, a count and so on under it

# Bounds on the chance that ordinary rows would agree so well with the statistics of the others
PROOF, PROOF_IF_ODD, SUSPICION = 1e-7, 1e-3, 1e-2

_TOTAL = re.compile(r"tota+l|\bsum(me|m?a)?\b|gesamt|ergebnis", re.IGNORECASE)
_MEAN = re.compile(r"\b(mean|average|avg|mittelwert|durchschnitt|moyenne|promedio|gemiddelde)\b", re.IGNORECASE)

Statistics = Sequence[Callable[..., Any]]
_USUAL: Statistics = (np.mean, np.sum)  # a row may have the one in some columns, and the other in the rest
_OTHERS: Sequence[Statistics] = ([np.median], [np.std, partial(np.std, ddof=1)], [np.var, partial(np.var, ddof=1)])
_EXTREMES: Sequence[Statistics] = ([np.min], [np.max], [len])  # as the last row of a rising series is too


def summary_rows(columns: Sequence[Column]) -> tuple[list[int], list[int]]:
    """Those that are found by their values, in any language; and those that may or may not be rows of means."""
    if len(columns[0].values) < 4 or not any(column.type == "number" for column in columns):
        return [], []
    search = _Search(columns)
    for find in (search.subtotals, search.footer, search.top):
        for row in find():
            search.plain[row] = False
    return np.flatnonzero(~search.plain).tolist(), [row for row in search.suspects if search.plain[row]]


class _Search:
    def __init__(self, columns: Sequence[Column]) -> None:
        self.columns = columns
        self.numbers = [column.values for column in columns if column.type == "number"]
        self.count = len(columns[0].values)
        self.plain: Mask = np.ones(self.count, bool)
        self.suspects: list[int] = []
        self.called_total = self._labelled(_TOTAL)

    def subtotals(self) -> list[int]:
        """Each follows its group. If one does not, "total" is a label like any other, or the gap is just a gap."""
        for marked in (self.called_total, self._labelled(_MEAN), np.isnan(self.columns[0].values)):
            ends = pairwise([-1, *np.flatnonzero(marked).tolist()])
            groups = [(row, np.arange(above + 1, row)) for above, row in ends if row > above + 1]
            chances = []
            for row, parts in (group for group in groups[:MOST_GROUPS] if len(group[1]) > 1):
                chances.append(0 if self._adds_up(row, parts) else self._chance(row, parts, _USUAL, odd=True))
                if chances[-1] == 1:
                    break
            if max(chances, default=1) < 1 and prod(chances) < PROOF_IF_ODD ** (1 if len(chances) < 2 else 2):
                return [row for row, _ in groups]
        return []

    def footer(self) -> Iterator[int]:
        for start in range(max(self.count - LAST_ROWS, 2), self.count):
            if self.plain[start]:
                parts = np.flatnonzero(self.plain[:start])
                rows = [row for row in range(start, self.count) if self.plain[row]]
                yield from self._statistics(rows, parts)
                if self.plain[start] and self._adds_up(start, parts):
                    yield start

    def top(self) -> list[int]:
        parts = np.flatnonzero(self.plain)[1:]
        return [0] if self._adds_up(0, parts) else self._statistics([0], parts)

    def _statistics(self, rows: list[int], parts: Ints) -> list[int]:
        """The first of the rows and those after it, as far as they are statistics of the parts."""
        odd = self._is_odd(rows[0], parts)
        labels = [column.values for column in self.columns if column.type != "number"]
        filled = {row: sum(not np.isnan(each[row]) for each in labels) for row in rows}
        rows = list(takewhile(lambda row: filled[row] >= filled[rows[0]], rows))  # a real row above them has more
        usual = [self._chance(row, parts, _USUAL, odd) for row in rows]
        if not odd and min(usual) == 1:
            return []
        chances: list[float] = []
        for row, least in zip(rows, usual, strict=True):
            least = min(least, *(self._chance(row, parts, each, odd) for each in _OTHERS))
            if least == 1 and all(self._chance(row, parts, each, odd) == 1 for each in _EXTREMES):
                break
            chances.append(least)
        found = rows[: len(chances)]
        # An ordinary last row may well be the lowest in every column, or the median, but not the highest as well.
        begins = odd or usual[0] < 1 or self._is_range(rows[:2], parts)
        if begins and prod(chances) < (PROOF_IF_ODD if odd else PROOF):
            return found
        at_an_end = rows[0] == 0 or not self.plain[rows[0] + len(found) :].any()
        if at_an_end and min(usual) < (1 if odd else SUSPICION):
            self.suspects.append(rows[int(np.argmin(usual))])
        return []

    def _adds_up(self, row: int, parts: Ints) -> bool:
        labelled = self.called_total[row]
        agree = [_is_sum(each[row], each[parts], labelled) for each in self.numbers if abs(each[row]) > 0]
        return 2 * sum(agree) >= len(agree) > 0 and (labelled or sum(agree) > 1 or all(agree))

    def _chance(self, row: int, parts: Ints, statistics: Statistics, odd: bool) -> float:
        """That an ordinary row would agree so well; 1 if this one does not agree.

        The centre point of a designed experiment is the mean of all but the response, so every column must agree,
        unless the row is odd: then a ratio or a weighted mean may be among its cells.
        """
        filled = [each for each in self.numbers if not np.isnan(each[row]) and not _counts_rows(each, row)]
        filled = filled[:: len(filled) // MOST_COLUMNS + 1]
        chances, misses, alike = [], 0, np.ones(len(parts), bool)
        for column in filled:
            values = column[parts]
            near = np.abs(values - column[row]) <= _rounding(column[row])
            alike &= near
            if (chance := _agreement(column[row], values[~np.isnan(values)], near.mean(), statistics)) is not None:
                chances.append(chance)
            elif (misses := misses + 1) > odd * len(filled) / 3:
                return 1
        return min(comb(len(filled), misses) * prod(chances) + alike.mean(), 0.99) if chances else 1

    def _is_odd(self, row: int, parts: Ints) -> bool:
        """It has a gap, a label or a decimal place that the others never have."""
        sample = parts[:: len(parts) // 1000 + 1]
        for column in self.columns[:: len(self.columns) // 100 + 1]:
            value, others = column.values[row], column.values[sample]
            if np.isnan(value):
                odd = not np.isnan(others).any()
            elif column.type == "number":
                coarser = np.round(others, (places := _decimals(value)) - 1)
                odd = places > 0 and np.array_equal(coarser, others, equal_nan=True)
            else:
                labels, sizes = np.unique(others, return_counts=True)
                odd = column.type == "category" and value not in labels and (sizes == 1).sum() <= len(others) / 50
            if odd:
                return True
        return False

    def _is_range(self, rows: list[int], parts: Ints) -> bool:
        extremes = [[self._chance(row, parts, [each], odd=False) < 1 for each in (np.min, np.max)] for row in rows]
        return sorted(extremes) == [[False, True], [True, False]]

    def _labelled(self, label: re.Pattern[str]) -> Mask:
        found = np.zeros(self.count, bool)
        for column in self.columns:
            if codes := [index for index, level in enumerate(column.levels) if label.search(level)]:
                found |= np.isin(column.values, codes)
        return found


def _is_sum(total: float, parts: Floats, labelled: bool) -> bool:
    """Up to the rounding of the parts. Without a label, only many parts, which it dwarfs, rule out chance."""
    sizes = np.abs(parts)
    count = (sizes > 0).sum()
    telling = count >= 2 if labelled else count >= 8 and abs(total) > 2 * np.nanmax(sizes)
    return bool(telling and abs(np.nansum(parts) - total) <= 0.002 * abs(total))


def _agreement(value: float, values: Floats, share_near: float, statistics: Statistics) -> float | None:
    """The chance of being this close to one of the statistics by accident, or None if the value is close to none."""
    if len(values) < 2:
        return None
    # A spreadsheet works from more decimals than it saves, and their errors partly cancel.
    room = _rounding(value) + 2 * min(map(_rounding, values[:20])) / len(values) ** 0.5 * bool((values[:20] % 1).any())
    if all(abs(statistic(values) - value) > room for statistic in statistics):
        return None
    if not values.min() <= value <= values.max():  # as one row in n is
        return min(room / abs(value - values.mean()), 1) / len(values)
    spread = float(np.subtract(*np.quantile(values, [0.75, 0.25])) or values.std())
    return min(max(share_near, len(statistics) * room / spread), 1) if spread else 1


def _counts_rows(values: Floats, row: int) -> bool:
    around = values[max(row - 4, 0) : row + 1] if row else values[:5]
    return bool((np.diff(around) == 1).all())


def _decimals(value: float) -> int:
    return min(len(np.format_float_positional(value, 10, fractional=False).partition(".")[2]), 30)


def _rounding(value: float) -> float:
    """Half a unit of its last decimal place."""
    return 0.5001 * 10.0 ** -_decimals(value)
