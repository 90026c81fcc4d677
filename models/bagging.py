"""Bagging on the 1-D target, where the truth is known and fresh training sets are free."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.polynomial.polynomial import polyvander
from numpy.random import Generator

from models.arrays import Floats, Ints
from models.forest import bootstrap
from models.progress import Progress, Steps
from models.trees import Grower, as_features

Target = Callable[[Floats], Floats]
Fit = Callable[[Ints], Floats]  # from how often each row was drawn, (n,), to the predictions at PLACES

LEARNERS = ("tree", "stump", "cubic")
PLACES = np.linspace(0, 1, 101)  # where every curve is read
MEMBERS = 50
SETS = 200  # fresh training sets

_TREE_PLACES, _CUBIC_PLACES = as_features(PLACES[:, None]), polyvander(PLACES, 3)


def draw_rows(target: Target, n: int, noise: float, random: Generator) -> tuple[Floats, Floats]:
    x = random.uniform(size=n)
    return x, target(x) + noise * random.normal(size=n)


def fitter(learner: str, x: Floats, y: Floats) -> Fit:
    if learner == "cubic":
        powers = polyvander(x, 3)
        return lambda counts: _CUBIC_PLACES @ np.linalg.lstsq(powers.repeat(counts, axis=0), y.repeat(counts))[0]
    grower = Grower(x[:, None], max_depth=1 if learner == "stump" else None)
    return lambda counts: grower.grow(y, counts).predict(_TREE_PLACES)[:, 0]


def running_mean(members: Floats) -> Floats:
    """(..., B, places): the bagged curve of the first 1, 2, … members."""
    return members.cumsum(axis=-2, dtype=float) / np.arange(1, members.shape[-2] + 1)[:, None]


@dataclass(frozen=True)
class Bag:
    x: Floats  # (n,)
    y: Floats
    counts: Ints  # (MEMBERS, n): how often each sample drew each row
    single: Floats  # (places,): fitted once, to all the rows
    members: Floats  # (MEMBERS, places)


def bag_one_set(target: Target, learner: str, n: int, noise: float, seed: int) -> Bag:
    x, y = draw_rows(target, n, noise, np.random.default_rng(seed))
    fit, counts = fitter(learner, x, y), np.array([counts for counts, _ in bootstrap(n, MEMBERS, seed)])
    return Bag(x, y, counts, fit(np.ones(n, int)), np.array([fit(each) for each in counts]))


@dataclass(frozen=True)
class Decomposition:
    """Means over the places. bias² + variance + noise is what `measured` comes to, up to its sampling error."""

    bias2: float
    variance: float
    noise: float
    measured: float  # the squared error on new noisy targets


def decompose(curves: Floats, truth: Floats, new_targets: Floats, noise: float) -> Decomposition:
    """`curves` and `new_targets` are (sets, places)."""
    bias2 = np.mean((curves.mean(axis=0) - truth) ** 2)
    measured = np.mean((curves - new_targets) ** 2)
    return Decomposition(float(bias2), float(curves.var(axis=0).mean()), noise**2, float(measured))


@dataclass(frozen=True)
class Repeats:
    """One learner on each of SETS fresh training sets."""

    singles: Floats  # (SETS, places)
    members: Floats  # (SETS, MEMBERS, places)
    single: Decomposition
    bagged: tuple[Decomposition, ...]  # with 1, 2, … members


def repeat_bagging(target: Target, learner: str, n: int, noise: float, seed: int, fresh: bool) -> Steps[Repeats]:
    """With `fresh`, each member gets a new training set in place of a bootstrap sample, as only a simulation can."""
    random, everything = np.random.default_rng(seed), np.ones(n, int)
    singles, members = np.empty((SETS, len(PLACES))), np.empty((SETS, MEMBERS, len(PLACES)), np.float32)
    for repeat in range(SETS):
        fit = fitter(learner, *draw_rows(target, n, noise, random))
        singles[repeat] = fit(everything)
        for member in range(MEMBERS):
            if fresh:
                members[repeat, member] = fitter(learner, *draw_rows(target, n, noise, random))(everything)
            else:
                members[repeat, member] = fit(np.bincount(random.integers(n, size=n), minlength=n))
        yield Progress((repeat + 1) / SETS)
    truth = target(PLACES)
    new_targets = truth + noise * random.normal(size=singles.shape)
    bagged = tuple(decompose(curves, truth, new_targets, noise) for curves in running_mean(members).swapaxes(0, 1))
    return Repeats(singles, members, decompose(singles, truth, new_targets, noise), bagged)


def variance_share(rho: Floats | float, members: Floats | Ints | int) -> Floats:
    """Var(mean of B) / σ² = ρ + (1 − ρ)/B."""
    return np.asarray(rho + (1 - rho) / members)


@dataclass(frozen=True)
class Spread:
    """At one place, across the fresh training sets."""

    sigma2: float  # of one member
    rho: float  # between two members of the same bag
    variances: Floats  # (B,): of a mean of 1, 2, … members, over as many separate groups of that size as there are


def spread_at(members: Floats) -> Spread:
    """`members` is (sets, B): the predictions at one place."""
    count = members.shape[1]
    covariance = np.cov(members.T, bias=True)
    sigma2 = np.trace(covariance) / count
    shared = (covariance.sum() - np.trace(covariance)) / (count * (count - 1))
    groups = (members[:, : count - count % size].reshape(len(members), -1, size) for size in range(1, count + 1))
    variances = [group.mean(axis=2, dtype=float).var(axis=0).mean() for group in groups]
    return Spread(float(sigma2), float(shared / sigma2), np.array(variances))
