"""A table once it has been read: typed columns, and the part that each one plays."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from models.arrays import Floats, Ints

ColumnType = Literal["number", "category", "date", "text"]
Task = Literal["classes", "number"]

MOST_CATEGORIES = 100
FEW_VALUES = 10  # a target of whole numbers with no more distinct values than this is taken for classes


@dataclass(frozen=True)
class Column:
    name: str
    type: ColumnType
    source: Floats | Callable[[], Floats]  # its values, or a way to fetch them
    levels: tuple[str, ...] = ()

    @property
    def values(self) -> Floats:
        """(n,): numbers, seconds since 1970, or indices into `levels`. NaN is a missing cell."""
        return self.source() if callable(self.source) else self.source.astype(float, copy=False)

    def compact(self) -> "Column":
        """In fewer bits where that loses nothing, as with categories and counts."""
        values = self.values
        for kind in (np.float16, np.float32):
            with np.errstate(over="ignore", under="ignore"):
                narrow: NDArray[Any] = values.astype(kind)
            if np.array_equal(narrow, values, equal_nan=True):
                return replace(self, source=narrow)
        return self

    @cached_property
    def size(self) -> int:
        return len(self.values)

    @cached_property
    def missing(self) -> int:
        return int(np.isnan(self.values).sum())

    @cached_property
    def distinct(self) -> int:
        return len(pd.unique(self.values)) - bool(self.missing)

    @cached_property
    def whole(self) -> bool:
        return not (self.values % 1 > 0).any()

    @cached_property
    def by_frequency(self) -> tuple[str, ...]:
        """Its values as text, the commonest first."""
        return tuple(map(self.label, self.commonest()[0]))

    @cached_property
    def frequencies(self) -> Ints:
        """How many rows have each of those values."""
        return self.commonest()[1]

    def commonest(self, rows: Ints | slice = slice(None)) -> tuple[Floats, Ints]:
        """The values in these rows and how often each occurs, the commonest first."""
        present = self.values[rows]
        values, sizes = np.unique(present[~np.isnan(present)], return_counts=True)
        order = np.argsort(-sizes, kind="stable")
        return values[order], sizes[order]

    @property
    def likely_task(self) -> Task:
        few = self.distinct <= FEW_VALUES and self.whole and 2 * self.distinct <= self.size
        return "classes" if self.type == "category" or few else "number"

    def label(self, value: float) -> str:
        """One value as text."""
        if np.isnan(value):
            return ""
        if self.type == "date":
            return str(np.datetime64(int(value), "s")).removesuffix("T00:00:00").replace("T", " ")
        return self.levels[int(value)] if self.levels else repr(float(value) + 0).removesuffix(".0")

    def cells(self, rows: Ints | slice = slice(None)) -> NDArray[Any]:
        """Numbers, datetime64, or strings with None for a missing one."""
        values = self.values[rows]
        if self.type == "date":
            return values.astype("datetime64[s]")
        if self.type == "number":
            return values
        return np.array([*self.levels, None])[np.nan_to_num(values, nan=-1).astype(int)]


@dataclass(frozen=True)
class Roles:
    target: str
    features: tuple[str, ...]
    task: Task
    ordered: bool = False  # the rows are a series in time
    time: str | None = None  # the column that orders them; without one, they are in order already


@dataclass(frozen=True)
class Table:
    title: str
    columns: tuple[Column, ...]
    roles: Roles
    credit: str = ""
    key: str = ""  # stands for it in links

    def __len__(self) -> int:
        return self.columns[0].size

    def __getitem__(self, name: str) -> Column:
        return self._by_name[name]

    def __contains__(self, name: str) -> bool:
        return name in self._by_name

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @cached_property
    def chosen(self) -> tuple[str, ...]:
        """The target and the features, in the table's order."""
        wanted = {self.roles.target, *self.roles.features}
        return tuple(column.name for column in self.columns if column.name in wanted)

    def task_for(self, target: str) -> Task:
        return self.roles.task if target == self.roles.target else self[target].likely_task
