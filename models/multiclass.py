"""Three ways to make one classifier for K classes out of linear machines."""

import time
from dataclasses import dataclass
from itertools import combinations
from math import comb

import numpy as np

from models.arrays import Floats, Ints, Mask
from models.convex import matrix, minimize
from models.dataset import Rows
from models.margin import Margin, Problem, fit_margin
from models.progress import Progress, Steps
from models.scaling import fit_scaler
from models.svm import tally

SCHEMES = ("ovo", "ovr", "joint")  # one-vs-one, one-vs-rest and Crammer–Singer


@dataclass(frozen=True)
class Duel:
    """One binary machine."""

    against: tuple[int, ...]  # the classes with y = −1
    label: int  # the class with y = +1
    rows: Mask
    margin: Margin


@dataclass(frozen=True)
class Scheme:
    name: str
    n_classes: int
    w: Floats  # (P, d), for the features in their original units
    b: Floats  # (P,)
    duels: tuple[Duel, ...]  # none for the joint problem

    def decide(self, X: Floats) -> Floats:
        return self.w @ X.T + self.b[:, None]

    def scores(self, X: Floats) -> Floats | Ints:
        """(K, n): votes for one-vs-one, otherwise each class's own f."""
        return tally(self.decide(X), self.n_classes) if self.name == "ovo" else self.decide(X)

    def predict(self, X: Floats) -> Ints:
        """A tie goes to the earliest class."""
        return self.scores(X).argmax(axis=0)

    def undecided(self, X: Floats) -> Mask:
        """Where the machines' yes-or-no answers do not name exactly one class."""
        scores = self.scores(X)
        claims = scores > 0 if self.name == "ovr" else scores == scores.max(axis=0)
        return claims.sum(axis=0) != 1

    def borders(self) -> tuple[Floats, Floats]:
        """w and b of every line across which the prediction can change."""
        if self.name == "ovo":
            return self.w, self.b
        first, second = np.triu_indices(self.n_classes, 1)
        return self.w[second] - self.w[first], self.b[second] - self.b[first]


def fit_scheme(train: Rows, name: str, C: float) -> Scheme:
    """Every class from 0 to K − 1 needs a training row."""
    scaler, classes = fit_scaler(train.X), range(int(train.y.max()) + 1)
    Z, duels = scaler(train.X), []
    if name == "joint":
        w, b = _crammer_singer(Z, train.y, len(classes), C)
    else:
        if name == "ovo":
            sides: list[tuple[tuple[int, ...], int]] = [
                ((first,), second) for first, second in combinations(classes, 2)
            ]
        else:
            sides = [(tuple(other for other in classes if other != label), label) for label in classes]
        for against, label in sides:
            rows = np.isin(train.y, (*against, label))
            margin = fit_margin(Z[rows], (train.y[rows] == label).astype(int), Problem(C))
            duels.append(Duel(against, label, rows, margin))
        w, b = np.array([duel.margin.w for duel in duels]), np.array([duel.margin.b for duel in duels])
    w = w / scaler.scale
    return Scheme(name, len(classes), w, b - w @ scaler.offset, tuple(duels))


def _crammer_singer(Z: Floats, y: Ints, K: int, C: float) -> tuple[Floats, Floats]:
    """Minimize ½ Σₖ ‖wₖ‖² + C Σ ξᵢ with f_yᵢ(xᵢ) − fₖ(xᵢ) + ξᵢ ≥ 1 for each wrong class k, and ≥ 0 for the right one.

    As in liblinear, b is the weight of a constant feature, and is penalized with the others.
    """
    X = np.column_stack([Z, np.ones(len(Z))])
    n, d = X.shape
    point, rival = np.divmod(np.arange(n * K), K)
    rows, weights = np.arange(n * K), np.arange(d)
    A = matrix(
        (n * K, K * d + n),
        (rows[:, None], d * y[point, None] + weights, X[point]),
        (rows[:, None], d * rival[:, None] + weights, -X[point]),
        (rows, K * d + point, 1.0),
    )
    is_weight = (np.arange(K * d + n) < K * d).astype(float)
    solution, _ = minimize(is_weight, C * (1 - is_weight), A, (rival != y[point]).astype(float))
    W = np.round(solution[: K * d].reshape(K, d), 9)  # so that what is zero at the optimum is not rounding noise
    return W[:, :-1], W[:, -1]


@dataclass(frozen=True)
class Bill:
    problems: int
    rows_each: float
    functions: int  # that are stored, and evaluated for each prediction
    work: float  # if a problem costs the square of its number of multipliers


def bill(name: str, K: int, n: int) -> Bill:
    """For n rows in K equal classes."""
    if name == "ovo":
        return Bill(comb(K, 2), 2 * n / K, comb(K, 2), comb(K, 2) * (2 * n / K) ** 2)
    return Bill(K, n, K, K * n**2) if name == "ovr" else Bill(1, n, K, (n * K) ** 2)


def time_schemes(samples: tuple[Rows, ...], predictions: int) -> Steps[Floats]:
    """(2, schemes, samples): processor seconds to fit, and to predict that many rows. NaN until measured."""
    seconds = np.full((2, len(SCHEMES), len(samples)), np.nan)
    for column, train in enumerate(samples):
        X = np.resize(train.X, (predictions, train.X.shape[1]))
        for row, name in enumerate(SCHEMES):
            started = time.thread_time()
            scheme = fit_scheme(train, name, 1.0)
            fitted = time.thread_time()
            scheme.predict(X)
            seconds[:, row, column] = fitted - started, time.thread_time() - fitted
        yield Progress(((column + 1) / len(samples)) ** 3, seconds.copy)
    return seconds
