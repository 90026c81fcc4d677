"""Support vector classification: f(x) = Σᵢ αᵢ yᵢ K(xᵢ, x) + b, with one such machine for each pair of classes."""

from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np
from sklearn.svm import _libsvm  # SVC's own solver, without input checks that take longer than the fit

from models.arrays import Floats, Ints
from models.dataset import Rows
from models.errors import CannotFit
from models.grid import Grid
from models.kernels import Kernel
from models.scaling import Scaler, fit_scaler

# An iteration costs about one step per row, so these budgets are in iterations × rows.
LIVE_BUDGET = 12_000_000
FULL_BUDGET = 1_500_000_000
KKT_TOLERANCE = 0.05  # in units of f, where the margin lies at 1

Status = Literal["converged", "out of iterations", "imprecise"]


@dataclass(frozen=True)
class SvmSpec:
    kernel: Kernel
    C: float = 1.0
    nu: float | None = None  # ν-SVC in place of C-SVC
    balanced: bool = False  # gives class k the penalty C·n/(K·nₖ)
    scale: str = "standard"


@dataclass(frozen=True)
class Machines:
    """The solution of the dual problem for each of the P = K(K − 1)/2 pairs of classes."""

    labels: Ints  # (K,) the classes present
    support: Ints  # (m,) training rows with α > 0 in some machine
    weights: Floats  # (P, m): αᵢyᵢ, with y = +1 for the later class of the pair
    bias: Floats  # (P,)
    iterations: int  # of the slowest machine
    finished: bool

    @property
    def pairs(self) -> list[tuple[int, int]]:
        """Positions in `labels`."""
        return list(combinations(range(len(self.labels)), 2))

    def decide(self, kernel_values: Floats) -> Floats:
        """From K(support vector, row), (m, n), every machine's f: (P, n)."""
        return self.weights @ kernel_values + self.bias[:, None]

    def vote(self, decisions: Floats) -> Ints:
        """The class that wins most of its duels; a tie goes to the earliest. (P, ...) → (...)."""
        if len(self.labels) == 2:
            return self.labels[(decisions[0] >= 0).view(np.int8)]
        return self.labels[tally(decisions, len(self.labels)).argmax(axis=0)]

    def closest_duel(self, decisions: Floats) -> Floats:
        """Each class's worst decision value against any other: positive where it beats all. (P, ...) → (K, ...)."""
        worst = np.full((len(self.labels), *decisions.shape[1:]), np.inf)
        for (first, second), f in zip(self.pairs, decisions, strict=True):
            np.minimum(worst[first], -f, out=worst[first])
            np.minimum(worst[second], f, out=worst[second])
        return worst

    def standing(self, decisions: Floats) -> Floats:
        """Positive just where `vote` names the class, and with no jump where a tie decides. (P, n) → (K, n).

        A class has at least v votes when its v-th best decision value is positive. It wins if, for some v, it has v
        votes, no earlier class has as many, and no later one has more. With min for "and" and max for "or", that is
        a continuous function of the decision values.
        """
        K = len(self.labels)
        first, second = np.transpose(self.pairs)
        duels = np.full((K, K, decisions.shape[1]), -np.inf)  # no class has K votes
        duels[second, first], duels[first, second] = decisions, -decisions
        ranked = np.sort(duels, axis=1)[:, ::-1]
        at_least, more = ranked[:, :-1], ranked[:, 1:]  # (class, v, n)
        conditions = (np.concatenate([at_least[[k]], -at_least[:k], -more[k + 1 :]]) for k in range(K))
        return np.array([each.min(axis=0).max(axis=0) for each in conditions])


def tally(decisions: Floats, n_classes: int) -> Ints:
    """The number of duels that each class wins. (P, ...) → (K, ...)."""
    votes = np.zeros((n_classes, *decisions.shape[1:]), dtype=np.int16)
    for (first, second), f in zip(combinations(range(n_classes), 2), decisions, strict=True):
        votes[first] += f < 0
        votes[second] += f >= 0
    return votes


def iterations_within(budget: int, rows: int) -> int:
    return budget // max(rows, 150)


def solve(
    gram: Floats,
    y: Ints,
    C: float,
    *,
    max_iter: int,
    nu: float | None = None,
    class_weight: Floats | None = None,
    tol: float = 1e-3,
) -> Machines:
    """Solve the dual on a Gram matrix (n, n), exactly as scikit-learn's SVC and NuSVC do."""
    counts = np.bincount(y)
    labels = np.flatnonzero(counts)
    if len(labels) < 2:
        raise CannotFit("A boundary needs training points from at least two classes.")
    if nu is not None:
        _check_nu(nu, counts[labels])
    _libsvm.set_verbosity_wrap(0)
    support, _, per_class, coefficients, intercepts, _, _, ran_out, iterations = _libsvm.fit(
        gram,
        np.searchsorted(labels, y).astype(float),
        svm_type=0 if nu is None else 1,
        kernel="precomputed",
        C=C,
        nu=nu or 0.0,
        tol=tol,
        class_weight=np.empty(0) if class_weight is None else class_weight[labels],
        max_iter=max_iter,
    )
    # libsvm packs the pairs into K − 1 rows, and its positive side is the earlier class.
    starts = [0, *np.cumsum(per_class).tolist()]
    weights = np.zeros((len(intercepts), len(support)))
    for machine, (first, second) in enumerate(combinations(range(len(labels)), 2)):
        for own, row in ((first, second - 1), (second, first)):
            members = slice(starts[own], starts[own + 1])
            weights[machine, members] = -coefficients[row, members]
    return Machines(labels, support, weights, -intercepts, int(iterations.max()), not ran_out)


def solve_unlabelled(
    gram: Floats, y: Floats, kind: Literal["one class", "ε-SVR", "ν-SVR"], **options: float
) -> tuple[Floats, float, bool]:
    """The duals that have no classes: each row's weight (n,), the bias, and whether the solver finished."""
    _libsvm.set_verbosity_wrap(0)
    svm_type = {"one class": 2, "ε-SVR": 3, "ν-SVR": 4}[kind]
    support, _, _, coefficients, bias, _, _, ran_out, _ = _libsvm.fit(
        gram, y, svm_type=svm_type, kernel="precomputed", **options
    )
    weights = np.zeros(len(y))
    weights[support] = coefficients[0]
    return weights, float(bias[0]), not ran_out


def _check_nu(nu: float, counts: Ints) -> None:
    """Each class must carry half of Σα = νn with no α above 1, so ν ≤ 2·min(n₊, n₋)/n for every pair.

    At equality every α of the smaller class is 1, which leaves the margin undetermined.
    """
    few, many = int(counts.min()), int(counts.max())
    if nu * (few + many) / 2 >= few:
        limit = (2000 * few - 1) // (few + many) / 1000
        raise CannotFit(
            f"ν = {nu:g} is infeasible here. Each class must supply half of the ν·n support vectors, and one has only "
            f"{few} training points against {many}. Lower ν to {limit:g} or less."
        )


@dataclass(frozen=True)
class Svm:
    spec: SvmSpec
    scaler: Scaler
    machines: Machines
    vectors: Floats  # (m, d) the support vectors, scaled
    train_decisions: Floats  # (P, n)
    status: Status
    tol: float  # the solver tolerance that it took

    def decide(self, X: Floats) -> Floats:
        """Every machine's f at rows X (n, d) in original units: (P, n)."""
        return self.machines.decide(self.spec.kernel(self.vectors, self.scaler(X)))

    def decide_on_grid(self, grid: Grid) -> Floats:
        """(P, size, size)."""
        x, y = self.scaler.column(0, grid.x), self.scaler.column(1, grid.y)
        sums = self.spec.kernel.expand_on_grid(x, y, self.vectors, self.machines.weights)
        return sums + self.machines.bias[:, None, None]

    def predict(self, X: Floats) -> Ints:
        return self.machines.vote(self.decide(X))


def fit_svm(train: Rows, spec: SvmSpec, budget: int = FULL_BUDGET) -> Svm:
    """Learn the scaling and the machines from the training rows alone."""
    if not len(train):
        raise CannotFit("There are no training points yet.")
    scaler = fit_scaler(train.X, spec.scale)
    Z = scaler(train.X)
    gram = spec.kernel(Z, Z)
    if not (largest := max(gram.max(), -gram.min())) < 1e37:  # libsvm holds kernel values in single precision
        raise CannotFit(
            f"Kernel values reach {largest:.0e}, more than the solver's numbers can hold. "
            "Scale the features, or lower γ or the degree."
        )
    counts = np.bincount(train.y)
    class_weight = len(train) / (np.count_nonzero(counts) * np.maximum(counts, 1)) if spec.balanced else None
    status: Status = "imprecise"
    # ν-SVC divides f by the margin that it found, which magnifies the solver's tolerance when that margin is thin.
    for tol in (1e-3,) if spec.nu is None else (1e-3, 1e-6):
        max_iter = iterations_within(budget, len(train))
        machines = solve(gram, train.y, spec.C, max_iter=max_iter, nu=spec.nu, class_weight=class_weight, tol=tol)
        if not (np.isfinite(machines.weights).all() and np.isfinite(machines.bias).all()):
            raise CannotFit(
                "The margin has collapsed to nothing, so there is no boundary to draw. "
                + ("Raise ν, or try another kernel." if spec.nu else "Scale the features, or lower C, γ or the degree.")
            )
        decisions = machines.decide(gram[machines.support])
        if not machines.finished:
            status = "out of iterations"
            break
        if _kkt_violation(machines, decisions, train.y, spec, class_weight) < KKT_TOLERANCE:
            status = "converged"
            break
    return Svm(spec, scaler, machines, Z[machines.support], decisions, status, tol)


def pair_signs(machines: Machines, y: Ints) -> Floats:
    """(P, n): +1 or −1 for a row that takes part in a machine, else 0."""
    first, second = machines.labels[np.array(machines.pairs)].T
    return (y == second[:, None]).astype(float) - (y == first[:, None])


def _kkt_violation(machines: Machines, decisions: Floats, y: Ints, spec: SvmSpec, class_weight: Floats | None) -> float:
    """How far the solution is from optimal: α > 0 needs y·f ≤ 1, and α < C needs y·f ≥ 1.

    The solver's own test runs on rounded kernel values, and can pass on nonsense when those are huge.
    """
    signs = pair_signs(machines, y)
    alpha = np.zeros_like(signs)
    alpha[:, machines.support] = np.abs(machines.weights)
    if spec.nu is None:
        cap = spec.C * (1.0 if class_weight is None else class_weight[y])
    else:  # Σα = ν·n·cap
        cap = (alpha.sum(axis=1) / (spec.nu * np.abs(signs).sum(axis=1)))[:, None]
    excess = (signs * decisions - 1) * np.abs(signs)
    return float(max(np.max(excess * (alpha > 0)), np.max(-excess * (alpha < cap * (1 - 1e-9)))))
