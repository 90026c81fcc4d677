"""AdaBoost: each tree is grown on weights that stress the last one's mistakes, and votes by how well it did."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar

from models.arrays import Floats, Ints, Mask
from models.boosting import batch_size, check_classes, part_means, prepared_width
from models.dataset import TRAIN, Dataset
from models.errors import CannotFit
from models.grid import Grid
from models.progress import Progress, Steps
from models.scaling import Scaler, fit_scaler
from models.trees import Ensemble, Grower, Tree, as_features, member_seeds, tree_cost

VARIANTS = ("textbook", "breiman", "freund", "samme")
LIGHTEST = float(np.finfo(float).eps)  # scikit-learn's floor: a weight that reached 0 could never grow again
OVERRULING = 1e9  # stands in for the infinite vote of a tree with no mistake


@dataclass(frozen=True)
class AdaSpec:
    variant: str = "textbook"
    depth: int = 1
    seed: int = 0


def coefficient(variant: str, error: Any, n_classes: int) -> Any:
    """α, the vote of a tree whose weighted error is ε."""
    log_odds = np.log((1 - error) / error)
    if variant == "samme":
        return log_odds + np.log(n_classes - 1.0)
    return log_odds if variant == "freund" else log_odds / 2


def error_limit(variant: str, n_classes: int) -> float:
    """The ε at which α falls to 0."""
    return 1 - 1 / n_classes if variant == "samme" else 0.5


def stress(variant: str, alpha: Any) -> Any:
    """ln of the factor by which a mistake gains on the others. The textbook's e^(−αyh) also shrinks those by e^α."""
    return 2 * alpha if variant == "textbook" else alpha


class Round(NamedTuple):
    tree: Tree  # each leaf holds the vote for its class
    weights: Floats  # that it was grown on
    wrong: Mask
    error: float
    alpha: float


def reweigh(X: Floats, y: Ints, n_classes: int, spec: AdaSpec, rounds: int) -> Iterator[Round]:
    """Ends early after a tree with no mistake, and before one that has earned no vote."""
    grower = Grower(X, n_classes, max_depth=spec.depth)
    weights = np.ones(len(y)) / len(y)
    for seed in member_seeds(spec.seed, rounds):
        weights = np.maximum(weights, LIGHTEST)
        tree = grower.grow(y, weights, seed)
        wrong = tree.value.argmax(axis=1)[tree.leaves(grower.X)] != y
        error = float((weights * wrong).sum() / weights.sum())
        if error == 0:
            yield Round(tree.voting(OVERRULING), weights, wrong, 0.0, math.inf)
            return
        if error > error_limit(spec.variant, n_classes) - 1e-12:
            return
        alpha = coefficient(spec.variant, error, n_classes)
        yield Round(tree.voting(alpha), weights, wrong, error, alpha)
        weights = np.exp(np.log(weights) + stress(spec.variant, alpha) * wrong)
        weights /= weights.sum()  # or they would overflow


@dataclass(frozen=True)
class AdaBoosted:
    """Arrays run over the rounds, from the first. The model after m rounds is the first m trees."""

    spec: AdaSpec
    prepare: Scaler
    trees: Ensemble
    epsilons: Floats  # each tree's weighted error
    alphas: Floats
    weights: Floats  # (rounds, training rows): what each tree was grown on
    wrong: Mask  # (rounds, training rows): each tree's mistakes
    errors: Floats  # (3, rounds): the vote's share of mistakes on train, validation and test rows; NaN if none
    exponential_loss: Floats  # the mean of e^(−Σ step·agreement) on the training rows
    ending: str  # "" while rounds are still to come; then "budget", "perfect" or "chance"

    @property
    def rounds(self) -> int:
        return len(self.alphas)

    @property
    def finished(self) -> bool:
        return bool(self.ending)

    def shares(self, X: Floats, rounds: int | None = None) -> Floats:
        """(n, K): each class's share of the votes."""
        votes = self.trees.sums(self.prepare(X), [min(rounds or self.rounds, self.rounds)])[0]
        return votes / votes.sum(axis=1, keepdims=True)

    def predict(self, X: Floats, rounds: int | None = None) -> Ints:
        return self.shares(X, rounds).argmax(axis=1)

    def surfaces(self, grid: Grid, stops: Ints | list[int]) -> Floats:
        """(stops, K, size, size): `shares` on a grid."""
        votes = self.trees.surfaces(grid, stops)
        return votes / votes.sum(axis=1, keepdims=True)

    def margins(self, X: Floats, y: Ints, rounds: int) -> Floats:
        """(n,): the true class's share of the votes, less its best rival's."""
        shares = self.shares(X, rounds)
        own = y[:, None] == np.arange(shares.shape[1])
        return shares[own] - np.where(own, 0, shares).max(axis=1)

    def bound(self) -> Floats:
        """Π Z: by the trees' errors alone, a ceiling on the exponential loss and so on the training error."""
        return np.cumprod(round_loss(self.epsilons, loss_step(self.spec.variant, np.minimum(self.alphas, OVERRULING))))

    def unnormalized_exponent(self, rounds: int) -> float:
        """ln of the weight that is furthest from 1, had they all begun at 1 and never been rescaled."""
        alphas = np.nan_to_num(self.alphas[:rounds], posinf=0)
        exponents = stress(self.spec.variant, alphas) @ self.wrong[:rounds]
        if self.spec.variant == "textbook":
            exponents -= alphas.sum()
        return float(exponents[np.abs(exponents).argmax()])


def loss_step(variant: str, alpha: Any) -> Any:
    """The step along the exponential loss that reweighs as this α does."""
    return stress(variant, alpha) / 2


def round_loss(error: Any, step: Any, n_classes: int = 2) -> Any:
    """Z = (1 − ε)e^(−step) + εe^step: the factor by which a round multiplies the exponential loss.

    SAMME's loss for K classes rewards a right answer K − 1 times as much as it punishes a wrong one.
    """
    rise = 2 * step / n_classes
    return (1 - error) * np.exp(-(n_classes - 1) * rise) + error * np.exp(np.minimum(rise, 700))


def line_search(weights: Floats, wrong: Mask, n_classes: int = 2) -> tuple[float, Floats]:
    """The step that minimizes the weighted loss, found with no knowledge of the closed form; and the steps tried."""
    tried = []

    def log_loss(step: float) -> float:
        tried.append(step)
        return np.log(weights @ round_loss(wrong.astype(float), step, n_classes))

    found = minimize_scalar(log_loss, bounds=(-1, 25), options={"xatol": 1e-8})
    return float(found.x), np.array(tried)


def adaboost(data: Dataset, spec: AdaSpec, rounds: int) -> Steps[AdaBoosted]:
    check_classes(data)
    prepare = fit_scaler(data.train.X, "none", data.categorical)
    X, train = as_features(prepare(data.X)), data.split == TRAIN
    done: list[Round] = []
    batches: list[Ensemble] = []
    errors: list[Floats] = []
    losses: list[Floats] = []
    votes = np.zeros((1, len(X), len(data.classes)))

    def so_far(ending: str = "") -> AdaBoosted:
        _, weights, wrong, epsilons, alphas = zip(*done, strict=True)
        per_round = np.array(epsilons), np.array(alphas), np.array(weights, np.float32), np.array(wrong)
        return AdaBoosted(
            spec, prepare, Ensemble.joined(batches), *per_round, np.hstack(errors), np.hstack(losses), ending
        )

    growing = reweigh(X[train], data.train.y, len(data.classes), spec, rounds)
    while batch := list(islice(growing, batch_size(ada_round_cost(data, spec)))):
        done += batch
        batches.append(Ensemble.of([each.tree for each in batch]))
        votes = votes[-1] + batches[-1].sums(X, np.arange(1, len(batch) + 1))
        errors.append(part_means(data, votes.argmax(axis=2) != data.y))
        against = votes[:, 0].sum(axis=1)[:, None] - 2 * votes[:, train, data.train.y]
        losses.append(np.exp(np.minimum(loss_step(spec.variant, against), 700)).mean(axis=1))
        yield Progress(len(done) / rounds, so_far)
    if not done:
        raise CannotFit(_no_start(spec, len(data.classes)))
    return so_far("perfect" if done[-1].error == 0 else "budget" if len(done) == rounds else "chance")


def _no_start(spec: AdaSpec, n_classes: int) -> str:
    learner = "stump" if spec.depth == 1 else "tree"
    if n_classes > 2 and spec.variant != "samme":
        return (
            f"The first {learner} gets at least half of the rows wrong, so this rule gives it no vote and boosting "
            f"cannot start. With {n_classes} classes use deeper trees, or SAMME, which only needs to beat chance."
        )
    return (
        f"The first {learner} is no better than guessing, so it gets no vote and boosting cannot start. This happens "
        "where no single cut helps, as on an exact XOR. Choose deeper trees."
    )


def ada_round_cost(data: Dataset, spec: AdaSpec) -> float:
    """Roughly in seconds."""
    return 4e-5 + 2e-8 * len(data.y) * len(data.classes) + tree_cost(len(data.train), prepared_width(data), spec.depth)
