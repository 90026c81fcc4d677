"""A table of examples, with the part of the split that each row belongs to."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models.arrays import Floats, Ints

TRAIN, VALIDATION, TEST = 0, 1, 2
SPLIT_NAMES = ("train", "validation", "test")


@dataclass(frozen=True)
class Rows:
    X: Floats
    y: NDArray[Any]
    categorical: tuple[int, ...] = ()  # the columns of X that hold category codes

    def __len__(self) -> int:
        return len(self.y)


@dataclass(frozen=True)
class Dataset:
    X: Floats  # (n, d), in original units; NaN is a missing cell, and a category is an index into its `levels`
    y: NDArray[Any]  # (n,): an index into `classes`, or a number to predict
    split: Ints  # (n,): TRAIN, VALIDATION or TEST
    features: tuple[str, ...]  # column names
    classes: tuple[str, ...] = ()  # in sorted order; empty for a numeric target
    titles: tuple[str, ...] = ()  # the features with their units, where the column names will not do for an axis
    notices: tuple[str, ...] = ()  # what a student should know about how these rows were chosen
    levels: tuple[tuple[str, ...], ...] = ()  # each feature's categories, or none for a number
    target: str = "y"
    ordered: bool = False  # the rows are in time order, and the held-out ones are the latest
    times: NDArray[Any] | None = None  # (n,): dates or numbers, where a column gives the order
    source: str = ""  # the table's title and credit

    @cached_property
    def categorical(self) -> tuple[int, ...]:
        return tuple(feature for feature, names in enumerate(self.levels) if names)

    @cached_property
    def clean(self) -> bool:
        """There is nothing to impute or encode."""
        return not self.categorical and not np.isnan(self.X).any()

    @cached_property
    def train(self) -> Rows:
        return self._rows(TRAIN)

    @cached_property
    def validation(self) -> Rows:
        return self._rows(VALIDATION)

    @cached_property
    def test(self) -> Rows:
        return self._rows(TEST)

    def _rows(self, part: int) -> Rows:
        return Rows(self.X[self.split == part], self.y[self.split == part], self.categorical)

    def title(self, feature: int) -> str:
        return (self.titles or self.features)[feature]

    def class_title(self, index: int) -> str:
        name = self.classes[index]
        return f"Class {name.replace('-', '−')}" if name.lstrip("+-").isdigit() else name

    def columns(self) -> dict[str, NDArray[Any]]:
        """Features, then `y` and `split`. A feature whose name is taken gets an underscore."""
        columns: dict[str, NDArray[Any]] = {}
        for feature, (name, column) in enumerate(zip(self.features, self.X.T, strict=True)):
            if feature in self.categorical:
                column = np.array([*self.levels[feature], ""])[np.nan_to_num(column, nan=-1).astype(int)]
            while name in columns or name in ("y", "split"):
                name += "_"
            columns[name] = column
        y = np.array(self.classes)[self.y] if self.classes else self.y
        return columns | {"y": y, "split": np.array(SPLIT_NAMES)[self.split]}
