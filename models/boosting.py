"""Gradient boosting: gradient descent on the predictions, with a small tree standing in for each gradient."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from sklearn.ensemble._gradient_boosting import _random_sample_mask

from models.arrays import Floats, Ints, Mask
from models.boosting_losses import Leaves, Loss, Squared, Targets, loss_named
from models.dataset import SPLIT_NAMES, TRAIN, VALIDATION, Dataset, Rows
from models.errors import CannotFit
from models.grid import Grid
from models.progress import Progress, Steps, finish
from models.scaling import Scaler, fit_scaler
from models.trees import Ensemble, Grower, Tree, as_features, tree_cost

LARGEST_TARGET = 1e18


@dataclass(frozen=True)
class BoostSpec:
    loss: str = "squared"  # or "absolute"; for classes "logistic" or "exponential"
    depth: int = 3
    rate: float = 0.05
    subsample: float = 1  # the share of the training rows that each round sees
    seed: int = 0


def descend(X: Floats, y: Floats | Ints, loss: Loss, spec: BoostSpec) -> Iterator[tuple[list[Tree], Mask]]:
    """Round after round: the new tree of each output, with its steps already shrunk, and which rows it saw."""
    grower = Grower(X, max_depth=spec.depth)
    random = np.random.RandomState(spec.seed)
    targets = loss.targets(y)
    F = np.repeat(loss.start(y)[:, None], len(y), axis=1)
    seen = np.ones(len(y), bool)
    while True:
        if spec.subsample < 1:
            seen = _random_sample_mask(len(y), max(int(spec.subsample * len(y)), 1), random)
        rows = seen if spec.subsample < 1 else slice(None)
        trees = []
        for target, score, residual in zip(targets, F, loss.residual(y, F), strict=True):
            tree = grower.grow(residual, seen if spec.subsample < 1 else None, random)
            leaf_of = tree.leaves(grower.X)
            steps = tree.value[:, 0]  # each leaf's mean residual, which is already the best step for the squared loss
            if not isinstance(loss, Squared):
                nodes = tree.is_leaf.nonzero()[0]
                steps[nodes] = loss.steps(Leaves(nodes, leaf_of[rows]), target[rows], score[rows], residual[rows])
            steps *= spec.rate
            score += steps[leaf_of]
            trees.append(tree)
        yield trees, seen


@dataclass(frozen=True)
class Curves:
    errors: Floats  # (3, rounds + 1): the mean loss on the train, validation and test rows; NaN where there are none
    finished: bool  # False while further rounds are still to come

    @property
    def rounds(self) -> int:
        return self.errors.shape[1] - 1

    def best_round(self, within: int) -> int | None:
        """The first round, from 1 to `within`, with the least validation error. Test rows have no say."""
        validation = self.errors[VALIDATION, 1 : within + 1]
        least = np.fmin.reduce(validation, initial=np.nan)
        return None if np.isnan(least) else int((validation == least).argmax()) + 1

    def diverged_at(self, within: int) -> int | None:
        """The first round whose training error is ten times the start's: a Newton step where the loss is flat."""
        over = self.errors[TRAIN, : within + 1] > 10 * self.errors[TRAIN, 0]
        return int(over.argmax()) if over.any() else None


@dataclass(frozen=True)
class Move:
    """One round, as the training rows saw it."""

    scores: Floats  # (outputs, n), before the round
    residuals: Floats  # (outputs, n)
    seen: Mask
    trees: tuple[Tree, ...]  # one for each output, with its steps already shrunk


@dataclass(frozen=True)
class Boosted(Curves):
    """After m rounds the model is the start plus the first m trees, so one fit holds every shorter one."""

    loss: Loss
    prepare: Scaler
    start: Floats  # (outputs,)
    trees: tuple[Ensemble, ...]  # one for each output
    seen: Mask  # (rounds, training rows)
    accuracies: Floats  # like `errors`: the share of rows whose prediction is exactly right

    def scores(self, X: Floats, rounds: int) -> Floats:
        """(outputs, n)"""
        return self.start[:, None] + self.added(X, [rounds])[0]

    def added(self, X: Floats, counts: Ints | list[int], after: int = 0) -> Floats:
        """(counts, outputs, n): what each of these rising numbers of rounds adds to the scores of round `after`."""
        prepared = as_features(self.prepare(X))
        return np.stack([trees.after(after).sums(prepared, counts)[..., 0] for trees in self.trees], axis=1)

    def predict(self, X: Floats, rounds: int | None = None) -> Targets:
        """(n,): numbers, or classes."""
        return self.loss.prediction(self.scores(X, self.rounds if rounds is None else rounds))

    def move(self, train: Rows, number: int) -> Move:
        scores = self.scores(train.X, number - 1)
        trees = tuple(own[number - 1] for own in self.trees)
        return Move(scores, self.loss.residual(train.y, scores), self.seen[number - 1], trees)

    def surfaces(self, grid: Grid, stops: Ints | list[int]) -> Floats:
        """(stops, outputs, size, size): `scores` on a grid, for a model of two numeric features."""
        if max(np.abs(trees.nodes.value).max() for trees in self.trees) > 1e30:  # beyond single precision
            return np.array([self.scores(grid.points(), stop).reshape(-1, *grid.shape) for stop in stops])
        each = [trees.surfaces(grid, stops) for trees in self.trees]
        sums = np.concatenate(each, axis=1) if len(each) > 1 else each[0]
        sums += self.start.astype(np.float32)[:, None, None]
        return sums

    def importances(self, n_features: int, rounds: int) -> Floats:
        """(d,): each feature's share of the variance that the splits took out of the pseudo-residuals."""
        sources = self.prepare.sources
        gains = sum(trees.importances(len(sources), rounds) for trees in self.trees)
        totals = np.bincount(sources, gains, minlength=n_features)
        return totals / (totals.sum() or 1)


def check_classes(data: Dataset) -> None:
    counts = np.bincount(data.train.y, minlength=len(data.classes))
    if not counts.all():
        raise CannotFit(f"{data.class_title(int(counts.argmin()))} has no training row, so there is nothing to learn.")
    if len(data.classes) == 1:
        raise CannotFit("Every row has the same class, so there is nothing to learn. Choose another target.")


def loss_for(data: Dataset, name: str) -> Loss:
    if data.classes:
        check_classes(data)
    elif np.abs(data.y).max() > LARGEST_TARGET:
        raise CannotFit(f"{data.target} has values beyond 10¹⁸, too large to square and draw. Use a larger unit.")
    return loss_named(name, len(data.classes))


def part_means(data: Dataset, values: Floats | Mask) -> Floats:
    """From (stages, n), the mean over the train, validation and test rows: (3, stages), NaN where there are none."""
    parts = (values[:, data.split == part] for part in range(len(SPLIT_NAMES)))
    return np.array([part.mean(axis=1) if part.size else np.full(len(part), np.nan) for part in parts])


def mean_losses(data: Dataset, loss: Loss, scores: Floats) -> Floats:
    """From every row's scores at some stages, (stages, outputs, n), the mean loss of each part: (3, stages)."""
    return part_means(data, loss.value(data.y, scores))


def _accuracies(data: Dataset, loss: Loss, scores: Floats) -> Floats:
    return part_means(data, loss.prediction(scores.swapaxes(0, 1)) == data.y)


def batch_size(round_seconds: float) -> int:
    """Quick rounds are scored together, since scoring each by itself would take as long as growing its tree."""
    return int(np.clip(0.005 / round_seconds, 1, 25))


def boost(data: Dataset, spec: BoostSpec, rounds: int) -> Steps[Boosted]:
    loss = loss_for(data, spec.loss)
    prepare = fit_scaler(data.train.X, "none", data.categorical)
    X = as_features(prepare(data.X))
    start = loss.start(data.train.y)
    scores = np.repeat(start[None, :, None], len(X), axis=2)
    errors, accuracies = [mean_losses(data, loss, scores)], [_accuracies(data, loss, scores)]
    batches: list[list[Ensemble]] = []
    seen: list[Mask] = []

    def so_far() -> Boosted:
        trees = tuple(Ensemble.joined(own) for own in zip(*batches, strict=True))
        finished = len(seen) == rounds
        return Boosted(np.hstack(errors), finished, loss, prepare, start, trees, np.array(seen), np.hstack(accuracies))

    descent = descend(X[data.split == TRAIN], data.train.y, loss, spec)
    while count := min(batch_size(round_cost(data, spec)), rounds - len(seen)):
        grown, masks = zip(*(next(descent) for _ in range(count)), strict=True)
        batches.append([Ensemble.of(own) for own in zip(*grown, strict=True)])
        seen += masks
        added = [trees.sums(X, np.arange(1, count + 1))[..., 0] for trees in batches[-1]]
        scores = scores[-1] + np.stack(added, axis=1)
        errors.append(mean_losses(data, loss, scores))
        accuracies.append(_accuracies(data, loss, scores))
        yield Progress(len(seen) / rounds, so_far)
    return so_far()


def prepared_width(data: Dataset) -> int:
    """At most this many columns, once each category has its own."""
    return len(data.features) + sum(len(names) for names in data.levels)


def outputs(data: Dataset) -> int:
    return len(data.classes) if len(data.classes) > 2 else 1


def round_cost(data: Dataset, spec: BoostSpec) -> float:
    """Roughly in seconds."""
    n = len(data.train)
    line_searches = 0 if spec.loss == "squared" else 3e-5 + 6e-8 * n
    return outputs(data) * (tree_cost(n, prepared_width(data), spec.depth) + line_searches)


@dataclass(frozen=True)
class RateSweep:
    rates: Floats
    validation: Floats  # (rates, rounds + 1); NaN for a rate that is still to come

    @property
    def finished(self) -> bool:
        return not np.isnan(self.validation[:, 0]).any()

    @property
    def rounds(self) -> int:
        return self.validation.shape[1] - 1

    def valley(self) -> tuple[Floats, Ints, Floats]:
        """The rates fitted so far, the best round of each, and its error."""
        fitted = ~np.isnan(self.validation[:, 0])
        errors = self.validation[fitted, 1:]
        return self.rates[fitted], errors.argmin(axis=1) + 1, errors.min(axis=1)


def sweep_rates(data: Dataset, spec: BoostSpec, rates: Floats, rounds: int) -> Steps[RateSweep]:
    validation = np.full((len(rates), rounds + 1), np.nan)
    for done, row in enumerate(reversed(range(len(rates))), start=1):
        fitted: Boosted = finish(boost(data, replace(spec, rate=float(rates[row])), rounds))
        validation[row] = fitted.errors[VALIDATION]
        yield Progress(done / len(rates), lambda: RateSweep(rates, validation.copy()))
    return RateSweep(rates, validation)
