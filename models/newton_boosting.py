"""Histogram Newton boosting, the family of XGBoost and LightGBM, as scikit-learn implements it."""

from dataclasses import dataclass

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from models.arrays import Floats
from models.boosting import Curves, loss_for, mean_losses, outputs, prepared_width
from models.dataset import Dataset
from models.progress import Progress, Steps
from models.scaling import fit_scaler

FITTING = 0.7  # its share of the work: the library fits all the rounds in one call


@dataclass(frozen=True)
class NewtonSpec:
    depth: int
    rate: float
    l2: float  # λ in a leaf's value −G / (H + λ)
    bins: int


@dataclass(frozen=True)
class NewtonBoosted(Curves):
    probed: Floats  # (rounds, probes): the first output on the probe rows after each round


def newton_loss(data: Dataset) -> str:
    """The absolute loss has no curvature to use, and the library has no exponential one."""
    return "logistic" if data.classes else "squared"


def newton_boost(data: Dataset, spec: NewtonSpec, rounds: int, probes: Floats) -> Steps[NewtonBoosted]:
    """The trees have the limits of the plain ones, so that only the bins and the penalty differ."""
    loss = loss_for(data, newton_loss(data))
    prepare = fit_scaler(data.train.X, "none", data.categorical)
    model = HistGradientBoostingClassifier() if data.classes else HistGradientBoostingRegressor()
    model.set_params(max_iter=rounds, max_depth=spec.depth, learning_rate=spec.rate, l2_regularization=spec.l2)
    model.set_params(max_bins=spec.bins, min_samples_leaf=1, max_leaf_nodes=None, early_stopping=False)
    model.fit(prepare(data.train.X), data.train.y)

    n = len(data.y)
    errors = [mean_losses(data, loss, np.repeat(loss.start(data.train.y)[None, :, None], n, axis=2))]
    probed = []
    staged = model.staged_decision_function if data.classes else model.staged_predict
    for stage in staged(prepare(np.vstack([data.X, probes]))):
        scores = stage.reshape(len(stage), -1).T
        errors.append(mean_losses(data, loss, scores[None, :, :n]))
        probed.append(scores[0, n:].copy())
        yield Progress(FITTING + (1 - FITTING) * len(probed) / rounds)
    return NewtonBoosted(np.hstack(errors), True, np.array(probed))


def newton_round_cost(data: Dataset, spec: NewtonSpec) -> float:
    """Roughly in seconds. On a narrow table most of it is Python's overhead for each node."""
    n, d = len(data.train), prepared_width(data)
    leaves = min(2**spec.depth, n / 4)
    return outputs(data) * (1e-4 + leaves * (2e-5 + 2e-8 * d * spec.bins) + 2e-9 * n * (d + 10) * spec.depth)
