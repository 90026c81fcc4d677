"""The account of a table that the data page shows and `glassbox inspect` prints."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from data.reading.guesses import choose_roles, likely_time, suspected_codes
from data.reading.options import Options, Unreadable
from data.reading.reader import Reading
from data.table import MOST_CATEGORIES, Column, Table

PREVIEW_ROWS = 8
HISTOGRAM_BINS = 24


def reading_report(reading: Reading, options: Options) -> dict[str, Any]:
    notices = list(reading.notices)
    try:
        roles = vars(choose_roles(reading.columns, reading.unused, options))
    except Unreadable as problem:
        if options.target is not None:  # a guess that fails is a notice, and a choice that fails is an error
            raise
        notices.append(str(problem))
        time = likely_time(reading.columns)
        roles = {"target": None, "features": (), "task": None, "ordered": bool(time), "time": time}
    return _report(reading.columns, reading.unused, **roles, notices=notices, form=reading.form)


def table_report(table: Table) -> dict[str, Any]:
    kept = [column for column in table.columns if column.name in (*table.chosen, table.roles.time)]
    return _report(kept, {}, **vars(table.roles), key=table.key, title=table.title, credit=table.credit)


def _report(columns: Sequence[Column], unused: Mapping[str, str], **facts: Any) -> dict[str, Any]:
    return {
        "rows": len(columns[0].values),
        "missing": sum(column.missing for column in columns),
        **facts,
        "columns": [_describe(column, unused.get(column.name, "")) for column in columns],
    }


def _describe(column: Column, unused: str) -> dict[str, Any]:
    present = column.values[~np.isnan(column.values)]
    about: dict[str, Any] = {
        "name": column.name,
        "type": column.type,
        "missing": column.missing,
        "distinct": column.distinct,
        "unused": unused,
        "task": column.likely_task,
        "first": [column.label(value)[:80] for value in column.values[:PREVIEW_ROWS]],
        "suspected_codes": {} if unused in ("row number", "ID") else suspected_codes(column),
    }
    if column.type == "category" or (column.type == "number" and column.distinct <= MOST_CATEGORIES and column.whole):
        values, counts = np.unique(present, return_counts=True)
        about["counts"] = dict(zip(map(column.label, values), counts.tolist(), strict=True))
    if column.type in ("number", "date") and len(present):
        low, high = present.min(), present.max()
        bins = np.minimum((present - low) / (high - low or 1) * HISTOGRAM_BINS, HISTOGRAM_BINS - 1).astype(int)
        about |= {"min": column.label(low), "max": column.label(high), "histogram": np.bincount(bins).tolist()}
    return about
