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
from models.progress import Progress, Steps, finish, part_of
from models.scaling import fit_scaler
from models.trees import Ensemble

CHECKPOINT = 10  # trees between the surfaces that are kept
COPY_NOISE = 0.1  # in standard deviations of the original, which leaves a correlation of 0.995
BUDGET = 20  # seconds, by the formula of `within_budget`
FEWEST_TREES = 10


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


def within_budget(data: Dataset, spec: ForestSpec, forests: float = 1) -> ForestSpec:
    """With fewer trees, if that many such forests would take too long. Every server comes to the same number.

    A noisy target makes trees ten times as dear as a plain one, so the work is counted on a first tree.
    """
    pilot = finish(grow_forest(data.train, len(data.classes), replace(spec, trees=1)))
    tree, Z = pilot.trees[0], pilot.Z
    # A split sorts its node's rows by each column that it tries, which is quick for a column with few values.
    sorting = 4e-9 * np.mean([np.log2(len(np.unique(column)) + 1) for column in Z.T])
    seconds = tree.weight[~tree.is_leaf].sum() * spec.tried(Z.shape[1]) * sorting
    if forests * spec.trees * seconds <= BUDGET:
        return spec
    if (trees := int(BUDGET / (forests * seconds))) < FEWEST_TREES:
        raise CannotFit("The trees grow so deep on these rows that even a small forest takes too long. Use fewer rows.")
    return replace(spec, trees=trees)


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
    columns = count_columns(data.train)
    # By the whole sweep, so that a count which is asked for later gets as many trees. Extra trees add a quarter.
    trees = within_budget(data, replace(spec, method="bagging"), 1.25 * sum(sweep_counts(columns)) / columns).trees
    plan = list(product(counts, ("forest", "extra")))
    shares = np.cumsum([0, *(count for count, _ in plan)]) / (2 * sum(counts))
    sweep: Sweep = {}
    for (count, method), (start, end) in zip(plan, pairwise(shares.tolist()), strict=True):
        own = replace(spec, method=method, trees=trees, features=count)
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
    trees: int


def weigh_features(data: Dataset, spec: ForestSpec, group: tuple[int, ...]) -> Steps[Importances]:
    spec = within_budget(data, spec)
    forest = yield from part_of(grow_forest(data.train, len(data.classes), spec), 0, 0.7)
    if forest.left_out.sum(axis=1).max() < 2:
        raise CannotFit("No tree left two rows out of its sample, so there is nothing to shuffle. Use more rows.")
    d = len(data.features)
    rises = permutation_importance(forest, [*([feature] for feature in range(d)), group])
    error = out_of_bag(forest).error
    return Importances(impurity_importance(forest, d), rises[:d], float(rises[d]), error, spec.trees)
