"""The one table reader."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from data.reading.columns import Habits, read_column
from data.reading.dates import orders_shown
from data.reading.guesses import choose_roles, why_unused
from data.reading.layout import BETWEEN, Cells, find_cells
from data.reading.lines import Source, open_source
from data.reading.numerals import marks_shown
from data.reading.options import ENCODINGS, MOST_BYTES, Options, Unreadable, listed, quoted
from data.reading.totals import summary_rows
from data.reading.words import tidy
from data.table import Column, Table


@dataclass(frozen=True)
class Reading:
    columns: tuple[Column, ...]
    unused: dict[str, str]  # column → why it starts unselected, or nothing
    notices: tuple[str, ...]
    form: dict[str, Any]  # the encoding, separator, header line and sheet that were used

    def table(self, options: Options, title: str) -> Table:
        roles = choose_roles(self.columns, self.unused, options)
        table = Table(tidy(options.title or "") or title, self.columns, roles)
        return table if roles.features else _with_own_past(table)


def read_file(path: Path) -> bytes:
    """No more of it than is needed to see that it is too large."""
    try:
        with path.open("rb") as file:
            return file.read(MOST_BYTES + 1)
    except OSError as error:
        raise Unreadable(f"{error.strerror}.") from None


def read(content: bytes, options: Options) -> Reading:
    """Raises Unreadable."""
    source = open_source(content, options)
    try:
        return _read_source(source, options)
    except Unreadable as problem:
        if len(source.sheets) < 2:
            raise
        option = "sheet" if problem.option in ("", "separator") else problem.option
        raise Unreadable(f"Sheet {quoted(source.sheet or '')}: {problem}", option, source.sheets) from None


def _read_source(source: Source, options: Options) -> Reading:
    cells = find_cells(source, options.header)
    habits = _habits(cells, source)
    columns, unused, remarks = _columns(cells, options, habits, [])
    totals, suspects = summary_rows(columns)
    if totals:
        columns, unused, remarks = _columns(cells, options, habits, totals)
        lines = listed([f"line {line}" for line in cells.lines[totals]])
        remarks.insert(0, f"Left out, as sums, means or other statistics of the rest: {lines}.")
    for line in np.unique(cells.lines[suspects]):
        remarks.insert(0, f"Line {line} is kept, but it may be the mean or sum of the other rows. If so, remove it.")

    notices = []
    if source.encoding != options.encoding and (options.encoding or not source.encoding.startswith("utf")):
        expected, used = (ENCODINGS.get(name, name) for name in (options.encoding or "utf-8", source.encoding))
        notices.append(
            f"This file is not {expected}, so it was read as {used}. If names look wrong, choose its encoding."
        )
    if len(source.sheets) > 1 and options.sheet is None:
        notices.append(f"Of the {len(source.sheets)} sheets, the largest was read: {quoted(source.sheet or '')}.")
    form = {name: getattr(source, name) for name in ("encoding", "separator", "sheet", "sheets")}
    return Reading(columns, unused, (*notices, *cells.notices, *remarks), form | {"header": cells.header})


def _columns(
    cells: Cells, options: Options, habits: Habits, left_out: list[int]
) -> tuple[tuple[Column, ...], dict[str, str], list[str]]:
    """The columns, why each starts unselected, and notices."""
    columns: dict[str, Column] = {}
    unused, notices = {}, []
    lines = np.delete(cells.lines, left_out)
    for index, heading in enumerate(cells.headings):
        texts = np.delete(cells.column(index), left_out)
        if not heading and not any(map(str.strip, texts)):  # a margin of the sheet, or a separator that ends each line
            continue
        name = base = heading or f"Column {len(columns) + 1}"
        copy = 1
        while name in columns or (name != heading and name in cells.headings):
            name = f"{base} ({(copy := copy + 1)})"
        if heading and name != heading:
            notices.append(f"More than one column is called {heading}, so one is now {name}.")
        columns[name], remarks = read_column(name, texts, lines, options, habits)
        unused[name] = why_unused(columns[name], first=len(columns) == 1, unnamed=bool(cells.header and not heading))
        notices += remarks
    if len(columns) < 2:
        raise Unreadable("This has a single column. A table needs a target and a feature.", "separator")
    if unknown := [name for name in (*options.types, *options.missing_in) if name not in columns]:
        raise Unreadable(f"There is no column {quoted(unknown[0])}.", "types")
    return tuple(columns.values()), unused, notices


def _with_own_past(table: Table) -> Table:
    """A series with no other column is predicted from its last value at an earlier time."""
    target, roles = table[table.roles.target], table.roles
    times = table[roles.time].values if roles.time else np.arange(len(table))
    order = np.argsort(times, kind="stable")
    earlier = np.searchsorted(times[order], times) - 1
    name = f"Previous {target.name}"
    while name in table:
        name += "_"
    past = replace(target, name=name, source=np.where(earlier < 0, np.nan, target.values[order[earlier]]))
    return replace(table, columns=(*table.columns, past), roles=replace(roles, features=(name,)))


def _habits(cells: Cells, source: Source) -> Habits:
    depth = max(5000 // len(cells.headings), 20)
    sample = {tidy(text[:80]) for parts in cells.parts for text in parts[0].split(BETWEEN, depth)[:depth]}
    marks, orders = marks_shown(sample), orders_shown(text for text in sample if len(text) > 5)
    plain_point = not marks and source.separator not in ("semicolon", "tab")  # as Europe saves and pastes
    return Habits(marks.pop() if len(marks) == 1 else None, plain_point, orders.pop() if len(orders) == 1 else None)
