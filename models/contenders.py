"""The four methods of the comparison. Each fits all its candidate settings on some rows, and predicts other rows.

Fitting the candidates together lets them share work: one Gram matrix serves every C, and one run of boosting holds
every shorter run.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, islice, product
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_softmax
from sklearn.svm import SVR

from models.arrays import Floats, Ints
from models.boosting import BoostSpec, descend
from models.boosting_losses import loss_named
from models.dataset import Rows
from models.errors import CannotFit
from models.forest import ForestSpec, grow_forest
from models.pairwise import factor
from models.progress import finish
from models.scaling import fit_scaler
from models.svm import solve
from models.tanh_network import fit_tanh_network
from models.trees import Ensemble, as_features

Candidate = Mapping[str, Any]

SVM_ITERATIONS, NETWORK_ITERATIONS = 500_000, 100
SVR_TOLERANCE = 1e-5  # libsvm's usual 1e-3 leaves an RMSE's fourth digit to rounding errors
HIDDEN_UNITS, TREES, RATE = 8, 50, 0.1


@dataclass(frozen=True)
class Trial:
    """What a method may see: rows to fit on, and only the features of the rows to predict."""

    rows: Rows
    unseen: Floats
    numeric: bool  # the target is a number
    seed: int

    @cached_property
    def labels(self) -> Ints:
        """The classes among the fitted rows. The early part of a series may lack some."""
        labels = np.empty(0, int) if self.numeric else np.unique(self.rows.y)
        if len(labels) == 1:
            raise CannotFit("One fold has a single class to learn from. Use fewer folds, or more rows.")
        return labels

    @cached_property
    def y(self) -> NDArray[Any]:
        """The number, or a position in `labels`."""
        return self.rows.y if self.numeric else np.searchsorted(self.labels, self.rows.y)

    def prepared(self, scale: str) -> tuple[Floats, Floats]:
        prepare = fit_scaler(self.rows.X, scale, self.rows.categorical)
        return prepare(self.rows.X), prepare(self.unseen)


@dataclass(frozen=True)
class Guess:
    predicted: NDArray[Any]  # (m,): the number, or a position in the trial's labels
    scores: Floats | None = None  # (labels, m): higher for a likelier class
    converged: bool = True


def _svm(trial: Trial, candidates: Sequence[Candidate]) -> Iterator[Guess]:
    Z, unseen = trial.prepared("standard")
    for width, same_width in groupby(candidates, lambda candidate: candidate["γ·d"]):
        gamma = width / trial.rows.X.shape[1]
        fitted = factor(Z, gamma)
        gram, to_unseen = fitted.gram(fitted), fitted.gram(factor(unseen, gamma))
        for candidate in same_width:
            if trial.numeric:
                target = fit_scaler(trial.y[:, None])
                svr = SVR(kernel="precomputed", C=candidate["C"], tol=SVR_TOLERANCE, max_iter=SVM_ITERATIONS)
                svr.fit(gram, target.column(0, trial.y))
                f = svr.dual_coef_[0] @ to_unseen[svr.support_] + svr.intercept_
                yield Guess(target.inverse(f), converged=not svr.fit_status_)
            else:
                machines = solve(gram, trial.y, candidate["C"], max_iter=SVM_ITERATIONS)
                decisions = machines.decide(to_unseen[machines.support])
                yield Guess(machines.vote(decisions), machines.closest_duel(decisions), machines.finished)


def _network(trial: Trial, candidates: Sequence[Candidate]) -> Iterator[Guess]:
    Z, unseen = trial.prepared("standard")
    target = fit_scaler(trial.y[:, None])
    y = target.column(0, trial.y) if trial.numeric else trial.y
    for candidate in candidates:
        fit = fit_tanh_network(
            Z, y, len(trial.labels), (HIDDEN_UNITS,), candidate["decay"], trial.seed, NETWORK_ITERATIONS
        )
        # Its iteration limit is a form of early stopping, and part of the method that is being compared.
        yield (
            Guess(target.inverse(fit.predict(unseen)))
            if trial.numeric
            else Guess(fit.predict(unseen), fit.scores(unseen))
        )


def _forest(trial: Trial, candidates: Sequence[Candidate]) -> Iterator[Guess]:
    rows = Rows(trial.rows.X, trial.y, trial.rows.categorical)
    for candidate in candidates:
        method = "bagging" if candidate["features"] == "all" else "forest"
        spec = ForestSpec(method, TREES, leaf=candidate["leaf"], seed=trial.seed)
        forest = finish(grow_forest(rows, len(trial.labels), spec))
        scores = forest.scores(trial.unseen)
        yield Guess(forest.decide(scores.T), scores)


def _boosting(trial: Trial, candidates: Sequence[Candidate]) -> Iterator[Guess]:
    Z, unseen = map(as_features, trial.prepared("none"))
    name = "squared" if trial.numeric else "logistic"
    loss = loss_named(name, len(trial.labels))
    for depth, same_depth in groupby(candidates, lambda candidate: candidate["depth"]):
        stops = [candidate["rounds"] for candidate in same_depth]
        descent = descend(Z, trial.y, loss, BoostSpec(name, depth, RATE, seed=trial.seed))
        rounds = [trees for trees, _ in islice(descent, stops[-1])]
        sums = [Ensemble.of(trees).sums(unseen, stops)[..., 0] for trees in zip(*rounds, strict=True)]
        for F in np.stack(sums, axis=1) + loss.start(trial.y)[:, None]:
            yield Guess(loss.prediction(F), np.vstack([-F, F]) if len(F) == 1 else log_softmax(F, axis=0))


@dataclass(frozen=True)
class Contender:
    name: str
    fit: Callable[[Trial, Sequence[Candidate]], Iterator[Guess]]
    grid: Mapping[str, Sequence[Any]]  # the last setting varies fastest, and a tie goes to the earliest candidate

    @cached_property
    def candidates(self) -> list[Candidate]:
        return [dict(zip(self.grid, values, strict=True)) for values in product(*self.grid.values())]


CONTENDERS = {
    "svm": Contender("SVM", _svm, {"γ·d": (0.1, 0.5, 2.5), "C": (0.25, 2, 16)}),
    "network": Contender("Network", _network, {"decay": (10, 1, 0.1)}),
    "forest": Contender("Forest", _forest, {"features": ("√d", "all"), "leaf": (5, 1)}),
    "boosting": Contender("Boosting", _boosting, {"depth": (1, 3), "rounds": (25, 50, 100)}),
}
