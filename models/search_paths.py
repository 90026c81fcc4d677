"""Three ways to spend the same number of evaluations on a grid of C and γ."""

from dataclasses import dataclass
from math import comb, isqrt

import numpy as np

from models.arrays import Floats, Ints
from models.grid_search import Cell


@dataclass(frozen=True)
class SearchPath:
    cells: Ints  # (evaluations, 2): the index of C and of γ, in the order tried
    errors: Floats  # (evaluations,); ∞ for a cell without a score

    @property
    def best_so_far(self) -> Floats:
        return np.minimum.accumulate(self.errors)

    def leader(self, evaluations: int) -> Cell:
        """The best of the first cells tried; of equals, the earliest."""
        row, column = self.cells[self.errors[:evaluations].argmin()]
        return int(row), int(column)


def evaluation_budget(size: int) -> int:
    """What one sweep of each setting costs on a size × size grid. The two sweeps share a cell."""
    return 2 * size - 1


def one_at_a_time(error: Floats, start: int) -> SearchPath:
    """Sweep C at the γ with index `start`, keep the best C, then sweep γ."""
    size = len(error)
    first = _tried(error, [(row, start) for row in range(size)])
    kept, _ = first.leader(size)
    return _tried(error, [*first.cells, *((kept, column) for column in range(size) if column != start)])


def random_search(error: Floats, seed: int) -> SearchPath:
    """Cells drawn without replacement."""
    drawn = np.random.default_rng(seed).permutation(error.size)[: evaluation_budget(len(error))]
    return _tried(error, [divmod(cell, len(error)) for cell in drawn])


def coarse_grid(error: Floats) -> SearchPath:
    """The largest even square grid that the budget pays for."""
    lines = np.linspace(0, len(error) - 1, isqrt(evaluation_budget(len(error)))).round().astype(int)
    return _tried(error, [(row, column) for row in lines for column in lines])


def chance_of_a_hit(cells: int, good: int, draws: int) -> float:
    """That random search draws at least one of the good cells."""
    return 1 - comb(cells - good, draws) / comb(cells, draws)


def _tried(error: Floats, cells: list[Cell]) -> SearchPath:
    rows, columns = np.array(cells).T
    return SearchPath(np.array(cells), np.nan_to_num(error[rows, columns], nan=np.inf))
