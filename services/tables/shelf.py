"""The tables that one process has open.

A slider needs only a table's names and counts, since its sample of rows is cached. So those are kept for many tables,
and the cells for as few as fit: a class whose members each bring a large table neither fills nor reloads the memory.
"""

import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from cachetools import LRUCache

from data.table import Table
from models.arrays import Floats
from models.errors import CannotFit
from services.keys import label
from services.turnstile import holding

CELL_BYTES = 32 << 20  # a larger table is kept alone
MOST_NAMES = 100_000  # of columns and their labels

Stamp = tuple[tuple[Path, int, int], ...]  # each of a table's files, with its time and size
Load = Callable[[], tuple[Table, str]]  # the table, and a digest of its content. Raises CannotFit.


@dataclass(frozen=True)
class _Loaded:
    table: Table
    digest: str

    def size(self) -> int:
        return min(sum(np.asarray(column.source).nbytes for column in self.table.columns), CELL_BYTES)


def _names(table: Table | str) -> int:
    return 20 if isinstance(table, str) else min(sum(10 + len(each.levels) for each in table.columns), MOST_NAMES)


_outlines: LRUCache[Stamp, Table | str] = LRUCache(MOST_NAMES, getsizeof=_names)  # or why there is none
_cells: LRUCache[Stamp, _Loaded] = LRUCache(CELL_BYTES, getsizeof=_Loaded.size)
_lock = threading.Lock()
_loading = threading.Lock()


def take(stamp: Stamp, load: Load) -> Table:
    """Raises CannotFit."""
    with _lock:
        table = _outlines.get(stamp)
    if table is None:
        try:
            table = _outline(stamp, load)
        except CannotFit as problem:
            if isinstance(problem.__cause__, OSError):  # it may pass
                raise
            table = str(problem)
        with _lock:
            _outlines[stamp] = table
    if isinstance(table, str):
        raise CannotFit(table)
    return table


def drop(path: Path) -> None:
    with _lock:
        for kept in (_outlines, _cells):
            for stamp in [stamp for stamp in kept if stamp[0][0] == path]:
                del kept[stamp]


def _outline(stamp: Stamp, load: Load) -> Table:
    def values(index: int) -> Floats:
        return _loaded(stamp, load).table.columns[index].values

    loaded = _loaded(stamp, load)
    columns = (replace(column, source=partial(values, index)) for index, column in enumerate(loaded.table.columns))
    table = replace(loaded.table, columns=tuple(columns))
    label(table, f"table {loaded.digest}")  # so that a stage never hashes its cells
    return table


def _loaded(stamp: Stamp, load: Load) -> _Loaded:
    with _lock:
        loaded = _cells.get(stamp)
    if loaded:
        return loaded
    with holding(_loading):  # a class that opens one link together loads it once
        with _lock:
            loaded, problem = _cells.get(stamp), _outlines.get(stamp)
        if isinstance(problem, str):
            raise CannotFit(problem)
        try:
            loaded = loaded or _Loaded(*load())
        except OSError as error:
            raise CannotFit(f"The server cannot read its file: {error.strerror}.") from error
        with _lock:
            _cells[stamp] = loaded
    return loaded
