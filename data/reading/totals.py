"""Rows that add up other rows. One of them left in a table is an outlier in every column."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from data.table import Column
from models.arrays import Floats, Ints

MOST_CHECKED = 200  # subtotals
LAST_ROWS = 6  # a total may have a mean, a count and so on under it

_LABEL = re.compile(r"tota+l|\bsum(me|m?a)?\b|gesamt|ergebnis", re.IGNORECASE)


def total_rows(columns: Sequence[Column]) -> list[int]:
    """Found by their sums, in any language: at either end of the table, or labelled anywhere in it."""
    numbers = [column.values for column in columns if column.type == "number"]
    count = len(columns[0].values)
    labelled = np.zeros(count, bool)
    for column in columns:
        labelled |= np.isin(column.values, [index for index, level in enumerate(column.levels) if _LABEL.search(level)])
    if not numbers or count < 4:
        return []

    def adds_up(row: int, parts: slice | Ints) -> bool:
        agree = [_is_sum(each[row], each[parts], labelled[row]) for each in numbers if abs(each[row]) > 0]
        return 2 * sum(agree) >= len(agree) > 0 and (labelled[row] or sum(agree) > 1 or all(agree))

    # Subtotals each follow their group. If one does not, "total" is a label like any other.
    named = np.flatnonzero(labelled).tolist()
    groups = [(row, slice(above + 1, row)) for above, row in pairwise([-1, *named]) if row > above + 1]
    several = [(row, parts) for row, parts in groups[:MOST_CHECKED] if row > parts.start + 1]
    found = [row for row, _ in groups] if several and all(adds_up(*group) for group in several) else []
    plain = np.ones(count, bool)
    plain[found] = False
    for row in range(max(count - LAST_ROWS, 2), count):
        if plain[row] and adds_up(row, np.flatnonzero(plain[:row])):
            found.append(row)
            plain[row] = False
    if adds_up(0, np.flatnonzero(plain)[1:]):
        found.insert(0, 0)
    return found


def _is_sum(total: float, parts: Floats, labelled: bool) -> bool:
    """Up to the rounding of the parts. Without a label, only many parts, which it dwarfs, rule out chance."""
    sizes = np.abs(parts)
    count = (sizes > 0).sum()
    telling = count >= 2 if labelled else count >= 8 and abs(total) > 2 * np.nanmax(sizes)
    return bool(telling and abs(np.nansum(parts) - total) <= 0.002 * abs(total))
