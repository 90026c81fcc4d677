"""The polynomial kernel (1 + x·z/d)^p, and the explicit features that it saves us from building."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import combinations_with_replacement
from math import comb, factorial

import numpy as np

from models.arrays import Floats, Ints
from models.dataset import Rows
from models.kernels import Kernel
from models.progress import Progress, Steps
from models.splitting import Fold, make_folds
from models.svm import solve

DEGREES = tuple(range(1, 9))
MOST_FEATURES = 15_000  # more are counted, and not built
MAX_ITERATIONS = 200_000
WAYS = ("kernel", "weighted", "plain")


def n_monomials(d: int, degree: int) -> int:
    return comb(d + degree, degree)


def monomials(d: int, degree: int) -> tuple[Ints, Floats]:
    """Each feature's factors (F, degree), as columns of (1, x₁ … x_d), and its weight (F,).

    Multiplied out, the kernel has each product p!/(k₀! k₁! …) times, where kⱼ counts factor j. x and z each take the
    square root of that, and of 1/d for each factor that is not the 1.
    """
    factors = np.array(list(combinations_with_replacement(range(d + 1), degree)))
    repeats = np.ones(factors.shape)  # 1, 2, 3 … along each run of equal factors, so that a run's product is k!
    for place in range(1, degree):
        repeats[:, place] += repeats[:, place - 1] * (factors[:, place] == factors[:, place - 1])
    return factors, np.sqrt(factorial(degree) / repeats.prod(axis=1) * (1 / d) ** (factors > 0).sum(axis=1))


def polynomial_map(X: Floats, degree: int, weighted: bool = True) -> Floats:
    """(n, F)."""
    factors, weights = monomials(X.shape[1], degree)
    columns = np.vstack([np.ones(len(X)), X.T])
    features = columns[factors[:, 0]]
    for factor in factors.T[1:]:
        features *= columns[factor]
    return (features * weights[:, None] if weighted else features).T


@dataclass(frozen=True)
class Comparison:
    """By way and degree. NaN where the features were not built, or the solver did not finish."""

    seconds: Floats  # (ways, degrees) of processor time, to get from the rows to their Gram matrix
    errors: Floats  # (ways, degrees), by five-fold cross-validation
    differences: Floats  # (ways, degrees): the largest from the kernel's Gram matrix, over that matrix's largest entry


def compare_maps(rows: Rows, C: float) -> Steps[Comparison]:
    X, folds = rows.X, make_folds(rows.y, 5)
    results = np.full((3, len(WAYS), len(DEGREES)), np.nan)
    for column, degree in enumerate(DEGREES):
        makers: list[Callable[[], Floats]] = [partial(Kernel("poly", 1 / X.shape[1], degree, 1), X, X)]
        if n_monomials(X.shape[1], degree) <= MOST_FEATURES:
            makers += [partial(_explicit_gram, X, degree, weighted) for weighted in (True, False)]
        exact = makers[0]()
        for way, make in enumerate(makers):
            started = time.thread_time()
            gram = make()
            seconds = time.thread_time() - started
            difference = np.abs(gram - exact).max() / np.abs(exact).max()
            results[:, way, column] = seconds, _cv_error(gram, rows.y, C, folds), difference
        yield Progress((column + 1) / len(DEGREES), lambda: Comparison(*results.copy()))
    return Comparison(*results)


def _explicit_gram(X: Floats, degree: int, weighted: bool) -> Floats:
    features = polynomial_map(X, degree, weighted)
    return features @ features.T


def _cv_error(gram: Floats, y: Ints, C: float, folds: list[Fold]) -> float:
    errors = []
    for fitted, held in folds:
        machine = solve(gram[np.ix_(fitted, fitted)], y[fitted], C, max_iter=MAX_ITERATIONS)
        if not machine.finished:
            return np.nan
        errors.append(np.mean(machine.vote(machine.decide(gram[np.ix_(fitted[machine.support], held)])) != y[held]))
    return float(np.mean(errors))
