"""The experiments of the forest lab: trees added one by one, features per split, and planted columns."""

from dataclasses import dataclass, replace
from itertools import pairwise, product
from math import isqrt

import numpy as np

from models.arrays import Floats
from models.dataset import TRAIN, Dataset, Rows
from models.errors import CannotFit
from models.forest import Forest, ForestSpec, OutOfBag, grow_forest, out_of_bag, staged_errors
from models.grid import Grid
from models.importance import impurity_importance, permutation_importance
from models.progress import Progress, Steps, part_of
from models.scaling import fit_scaler
from models.trees import Ensemble

CHECKPOINT = 10  # trees between the surfaces that are kept
COPY_NOISE = 0.1  # in standard deviations of the original, which leaves a correlation of 0.995


@dataclass(frozen=True)
class StagedSurface:
    """The surface of the first b trees, for any b: a kept sum, plus the few trees after it."""

    trees: Ensemble
    grid: Grid
    kept: Floats  # (B // CHECKPOINT + 1, K, size, size): the sums over 0, 10, 20, … trees

    @staticmethod
    def of(trees: Ensemble, grid: Grid) -> "StagedSurface":
        return StagedSurface(trees, grid, trees.surfaces(grid, np.arange(0, len(trees) + 1, CHECKPOINT)))

    def at(self, count: int) -> Floats:
        """(K, size, size): the mean output."""
        checkpoint, further = divmod(count, CHECKPOINT)
        rest = Ensemble(self.trees.nodes, self.trees.starts[count - further : count + 1])
        total = rest.surfaces(self.grid, [further])[0]
        total += self.kept[checkpoint]
        total /= count
        return total


@dataclass(frozen=True)
class PlaneForest:
    forest: Forest
    surface: StagedSurface
    bag: OutOfBag
    train_errors: Floats  # (B,), with the first 1, 2, … trees
    test_errors: Floats


def grow_on_plane(data: Dataset, grid: Grid, spec: ForestSpec, vote: bool) -> Steps[PlaneForest]:
    forest = yield from part_of(grow_forest(data.train, len(data.classes), spec), 0, 0.8)
    forest = forest.voting() if vote else forest
    train, test = (staged_errors(forest, rows) for rows in (data.train, data.test))
    yield Progress(0.85)
    bag = out_of_bag(forest)
    yield Progress(0.9)
    return PlaneForest(forest, StagedSurface.of(forest.trees, grid), bag, train, test)


@dataclass(frozen=True)
class Scores:
    bag: OutOfBag
    test_errors: Floats  # (B,)


Sweep = dict[tuple[str, int], Scores]  # by method and features per split


def count_columns(rows: Rows) -> int:
    """What a split chooses among: the numeric features, and an indicator for each category."""
    return len(fit_scaler(rows.X, "none", rows.categorical).sources)


def sweep_counts(columns: int) -> tuple[int, ...]:
    """From one column to all in about even ratios, with √d among them."""
    return tuple(sorted({isqrt(columns), *np.rint(np.geomspace(1, columns, 5)).astype(int).tolist()}))


def sweep_features(data: Dataset, spec: ForestSpec, counts: tuple[int, ...]) -> Steps[Sweep]:
    """All the forests draw the same bootstrap samples. Their trees are dropped, or a sweep would fill the cache."""
    plan = list(product(counts, ("forest", "extra")))
    shares = np.cumsum([0, *(count for count, _ in plan)]) / (2 * sum(counts))
    sweep: Sweep = {}
    for (count, method), (start, end) in zip(plan, pairwise(shares.tolist()), strict=True):
        own = replace(spec, method=method, features=count)
        forest = yield from part_of(grow_forest(data.train, len(data.classes), own), start, end)
        sweep[method, count] = Scores(out_of_bag(forest), staged_errors(forest, data.test))
    return sweep


def with_noise(data: Dataset, seed: int) -> Dataset:
    """A last feature that is unrelated to everything."""
    return _with_columns(data, np.random.default_rng([seed, 2]).normal(size=(len(data.y), 1)), ["Pure noise"], ())


def with_copies(data: Dataset, feature: int, copies: int, seed: int) -> Dataset:
    """Further features that repeat one: a number with a little noise, a category exactly."""
    columns = np.tile(data.X[:, [feature]], copies)
    if feature not in data.categorical:
        known = columns[(data.split == TRAIN) & ~np.isnan(data.X[:, feature]), 0]
        jitter = np.random.default_rng([seed, 3]).normal(size=(copies, len(columns))).T
        columns += COPY_NOISE * (known.std() if len(known) else 0) * jitter
    names = [f"Copy {number}" for number in range(1, copies + 1)]
    return _with_columns(data, columns, names, data.levels[feature] if data.levels else ())


def _with_columns(data: Dataset, columns: Floats, names: list[str], levels: tuple[str, ...]) -> Dataset:
    return replace(
        data,
        X=np.hstack([data.X, columns]),
        features=(*data.features, *names),
        titles=(*(data.titles or data.features), *names),
        levels=(data.levels or ((),) * len(data.features)) + (levels,) * len(names),
    )


@dataclass(frozen=True)
class Importances:
    impurity: Floats  # (d,), summing to 1
    permutation: Floats  # (d,): each feature shuffled alone
    together: float  # the features of the group, shuffled as one
    oob_error: float


def weigh_features(data: Dataset, spec: ForestSpec, group: tuple[int, ...]) -> Steps[Importances]:
    forest = yield from part_of(grow_forest(data.train, len(data.classes), spec), 0, 0.7)
    if forest.left_out.sum(axis=1).max() < 2:
        raise CannotFit("No tree left two rows out of its sample, so there is nothing to shuffle. Use more rows.")
    d = len(data.features)
    rises = permutation_importance(forest, [*([feature] for feature in range(d)), group])
    return Importances(impurity_importance(forest, d), rises[:d], float(rises[d]), out_of_bag(forest).error)
