"""The grid on which a model is evaluated for drawing."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from models.arrays import Floats

Range = tuple[float, float]


@dataclass(frozen=True)
class Grid:
    """Values on it have shape (size, size): the first index runs along y, the second along x."""

    x_range: Range
    y_range: Range
    size: int = 100

    @cached_property
    def x(self) -> Floats:
        return np.linspace(*self.x_range, self.size)

    @cached_property
    def y(self) -> Floats:
        return np.linspace(*self.y_range, self.size)

    @property
    def mesh(self) -> tuple[Floats, Floats]:
        """The x and the y of every point, as views."""
        return np.broadcast_to(self.x, self.shape), np.broadcast_to(self.y[:, None], self.shape)

    @property
    def shape(self) -> tuple[int, int]:
        return self.size, self.size

    def points(self) -> Floats:
        """(size², 2), in the order that `reshape(grid.shape)` undoes."""
        return np.column_stack([axis.ravel() for axis in self.mesh])


def padded(values: Floats, share: float = 0.08) -> Range:
    """The range of the values, with room at both ends."""
    low, high = (float(values.min()), float(values.max())) if values.size else (0.0, 0.0)
    room = share * (high - low) or 1.0
    return low - room, high + room


def lead(scores: Floats) -> Floats:
    """From a score per class, (K, ...), each class's lead over its best rival. It is 0 on that class's boundary."""
    second, best = np.sort(scores, axis=0)[-2:]
    return scores - np.where(scores == best, second, best)
