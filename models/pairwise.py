"""One-vs-one SVMs on many rows. Only support vectors shape a machine, so each is solved on the rows near its margin."""

import time
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from math import comb

import numpy as np

from models.arrays import Floats, Ints
from models.dataset import Dataset, Rows
from models.metrics import confusion
from models.progress import Progress, Steps
from models.scaling import fit_scaler
from models.svm import Machines, solve

TOLERANCE = 1e-4  # in units of f, where the margin lies at 1
ROUGH_TOLERANCE = 0.2  # while the working set is still changing
ROUGH_ROUNDS = 5
FIRST_ROWS = 120  # of each class, at least, in the first working set
ADDED_ROWS = 300  # at most in one round, unless there are more support vectors than that
NEAR_MARGIN = 1.2  # rows with y·f under this may yet become support vectors
MAX_ITERATIONS = 300_000  # for one solve


@dataclass(frozen=True)
class Factors:
    """Rows as two matrices whose product is the linear kernel, or the logarithm of the RBF kernel.

    −γ‖x − z‖² = (2γx, −γ‖x‖², 1)·(z, 1, −γ‖z‖²), and one matrix product is far quicker than n·m distances.
    """

    left: Floats
    right: Floats
    linear: bool

    def __getitem__(self, rows: Ints) -> "Factors":
        return Factors(self.left[rows], self.right[rows], self.linear)

    def gram(self, other: "Factors", precision: type = np.float64) -> Floats:
        product: Floats = self.left.astype(precision, copy=False) @ other.right.T.astype(precision, copy=False)
        # The floor keeps clear of subnormal numbers, which are very slow.
        return product if self.linear else np.exp(np.maximum(product, -60, out=product), out=product)

    def expand(self, weights: Floats, other: "Factors") -> Floats:
        """Σᵢ weightsᵢ K(xᵢ, z) at each of the other rows z, in the single precision that libsvm trains with."""
        if self.linear:
            return (weights @ self.left) @ other.right.T
        return weights.astype(np.float32) @ self.gram(other, np.float32)


def factor(Z: Floats, gamma: float | None) -> Factors:
    """No γ means the linear kernel."""
    if gamma is None:
        return Factors(Z, Z, linear=True)
    norm, one = -gamma * (Z**2).sum(axis=1), np.ones(len(Z))
    return Factors(np.column_stack([2 * gamma * Z, norm, one]), np.column_stack([Z, one, norm]), linear=False)


def solve_duel(rows: Factors, y: Ints, C: float) -> Machines:
    """One machine, for y in {0, 1}: solve on a few rows, add those that violate the margin, and repeat.

    When every row left out has y·f ≥ 1, α = 0 is optimal for it, and the solution is that of the whole problem.
    """
    working = np.zeros(len(y), dtype=bool)
    for label in (0, 1):
        members = np.flatnonzero(y == label)
        working[members[:: max(len(members) // FIRST_ROWS, 1)]] = True
    rough_rounds = 0 if working.all() else ROUGH_ROUNDS
    while True:
        chosen = np.flatnonzero(working)
        subset, tolerance = rows[chosen], ROUGH_TOLERANCE if rough_rounds else TOLERANCE
        found = solve(subset.gram(subset), y[chosen], C, max_iter=MAX_ITERATIONS, tol=tolerance)
        support = chosen[found.support]
        margin = (2 * y - 1) * (rows[support].expand(found.weights[0], rows) + found.bias[0])
        violators = np.count_nonzero(~working & (margin < 1 - tolerance))
        if rough_rounds:  # rows may still leave; afterwards the set only grows, so the loop must end
            rough_rounds = rough_rounds - 1 if violators >= 10 else 0
            working[:] = False
            working[support] = True
        elif not violators or not found.finished:
            return Machines(found.labels, support, found.weights, found.bias, found.iterations, found.finished)
        near = np.flatnonzero(~working & (margin < NEAR_MARGIN))
        working[near[np.argsort(margin[near])[: max(ADDED_ROWS, len(support))]]] = True


@dataclass(frozen=True)
class Tournament:
    """The machines for the first `n_classes` classes, scored on those classes' test rows."""

    n_classes: int
    predicted: Ints  # (test rows,); −1 for a row of a later class
    counts: Ints  # (K, K)
    support: Ints  # the training rows with α > 0 in some machine
    support_per_machine: float
    unconverged: int
    seconds: float  # of processor time, to fit and predict

    @property
    def accuracy(self) -> float:
        return float(self.counts.trace() / self.counts.sum())

    @property
    def finished(self) -> bool:
        return self.n_classes == len(self.counts)


def run_tournament(data: Dataset, C: float, gamma: float | None) -> Steps[Tournament]:
    """The classes join one at a time, so that each partial result is a whole classifier for fewer classes."""
    started, n_classes = time.thread_time(), len(data.classes)
    scale = fit_scaler(data.train.X)
    train, test = factor(scale(data.train.X), gamma), factor(scale(data.test.X), gamma)
    members = [np.flatnonzero(data.train.y == label) for label in range(n_classes)]
    duels: dict[tuple[int, int], tuple[Ints, Machines]] = {}

    def score(entered: int) -> Tournament:
        pairs = [duels[pair] for pair in combinations(range(entered), 2)]
        scored = np.flatnonzero(data.test.y < entered)
        predicted = np.full(len(data.test), -1)
        machines = _gather(pairs, entered)
        predicted[scored] = machines.vote(_decide(machines, data.train, train, test[scored]))
        counts = confusion(data.test.y[scored], predicted[scored], n_classes)
        size = float(np.mean([len(support) for support, _ in pairs]))
        unconverged = sum(not machine.finished for _, machine in pairs)
        return Tournament(entered, predicted, counts, machines.support, size, unconverged, time.thread_time() - started)

    for second in range(1, n_classes):
        for first in range(second):
            rows = np.append(members[first], members[second])
            machine = solve_duel(train[rows], (data.train.y[rows] == second).astype(int), C)
            duels[first, second] = rows[machine.support], machine
        if second + 1 < n_classes:
            yield Progress(len(duels) / comb(n_classes, 2), partial(score, second + 1))
    return score(n_classes)


def _gather(pairs: list[tuple[Ints, Machines]], n_classes: int) -> Machines:
    support = np.unique(np.concatenate([rows for rows, _ in pairs]))
    weights = np.zeros((len(pairs), len(support)))
    for row, (rows, machine) in zip(weights, pairs, strict=True):
        row[np.searchsorted(support, rows)] = machine.weights[0]
    bias = np.array([machine.bias[0] for _, machine in pairs])
    iterations, finished = max(each.iterations for _, each in pairs), all(each.finished for _, each in pairs)
    return Machines(np.arange(n_classes), support, weights, bias, iterations, finished)


def _decide(machines: Machines, rows: Rows, train: Factors, test: Factors) -> Floats:
    """(P, test rows). A class's support vectors serve only its own K − 1 machines, which share their kernel values."""
    decisions = np.repeat(machines.bias[:, None], len(test.right), axis=1)
    pairs = np.array(machines.pairs)
    for label in machines.labels:
        own, its = np.flatnonzero(rows.y[machines.support] == label), np.flatnonzero((pairs == label).any(axis=1))
        decisions[its] += train[machines.support[own]].expand(machines.weights[np.ix_(its, own)], test)
    return decisions


def repeats_training_row(data: Dataset) -> Ints:
    """The test rows whose features also occur among the training rows."""
    seen = {row.tobytes() for row in data.train.X}
    return np.flatnonzero([row.tobytes() in seen for row in data.test.X])
