"""Two ways in which the future of a series reaches a model: a shuffled split, and scaling before the split."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy.optimize import leastsq
from scipy.signal import lfilter
from scipy.spatial import KDTree
from scipy.special import expit

from models.arrays import Floats, Ints
from models.dataset import TRAIN
from models.metrics import r2, rmse
from models.scaling import fit_scaler
from models.splitting import split_in_time, split_rows

NEIGHBOURS = 3
WOBBLE_MEMORY = 0.8  # φ of the noise round a trend


def ar1(phi: float, shape: tuple[int, ...], random: Generator) -> Floats:
    """xₜ = φ·xₜ₋₁ + √(1 − φ²)·εₜ along the last axis: variance 1 at every step, whatever φ is."""
    shocks = random.normal(size=shape)
    shocks[..., 1:] *= np.sqrt(1 - phi**2)
    return lfilter([1], [1, -phi], shocks)


def _linear(X: Floats, y: Floats, new: Floats) -> Floats:
    centre = X.mean(axis=0)
    return y.mean() + (new - centre) @ np.linalg.lstsq(X - centre, y)[0]


def _neighbours(X: Floats, y: Floats, new: Floats) -> Floats:
    return y[KDTree(X).query(new, NEIGHBOURS)[1]].mean(axis=1)


MODELS: dict[str, Callable[[Floats, Floats, Floats], Floats]] = {"linear": _linear, "flexible": _neighbours}
SPLITS = ("random", "chronological")


@dataclass(frozen=True)
class SplitStudy:
    series: Floats  # (repeats, 1 + predictors, n): the target comes first
    splits: dict[str, Ints]  # (n,) for each of SPLITS
    predicted: dict[tuple[str, str], Floats]  # (model, split) → (repeats, test rows)
    r2: dict[tuple[str, str], Floats]  # (model, split) → (repeats,)


def compare_splits(phi: float, n: int, predictors: int, repeats: int, seed: int) -> SplitStudy:
    """Predict one series from others that are independent of it. No model can truly beat R² = 0."""
    series = ar1(phi, (repeats, 1 + predictors, n), np.random.default_rng(seed))
    splits = {"random": split_rows(np.zeros(n), seed, stratify=False), "chronological": split_in_time(np.arange(n))}
    predicted, scores = {}, {}
    for split, parts in splits.items():
        known, held = series[..., parts == TRAIN], series[..., parts != TRAIN]
        for model, predict in MODELS.items():
            guesses = [predict(old[1:].T, old[0], new[1:].T) for old, new in zip(known, held, strict=True)]
            predicted[model, split] = np.array(guesses)
            scores[model, split] = np.array(list(map(r2, held[:, 0], guesses)))
    return SplitStudy(series, splits, predicted, scores)


@dataclass(frozen=True)
class Forecast:
    """One sigmoid neuron predicts the next value from the current one, on the min–max scale."""

    low: float
    high: float  # the neuron's output cannot pass the value that is scaled to 1
    weights: Floats  # bias and slope
    predicted: Floats  # (test rows,), in the series' units
    rmse: float


def forecast(series: Floats, n_train: int, n_scaled: int) -> Forecast:
    """Fit on the first `n_train` values, with the scale learned from the first `n_scaled`."""
    scaler = fit_scaler(series[:n_scaled, None], "minmax")
    z = scaler.column(0, series)
    today, tomorrow = z[: n_train - 1], z[1:n_train]
    weights = leastsq(lambda w: expit(w[0] + w[1] * today) - tomorrow, [-2.0, 4.0])[0]
    predicted = scaler.inverse(expit(weights[0] + weights[1] * z[n_train - 1 : -1]))
    low = float(scaler.offset[0])
    return Forecast(low, low + float(scaler.scale[0]), weights, predicted, rmse(series[n_train:], predicted))


@dataclass(frozen=True)
class ScalingStudy:
    series: Floats  # (repeats, n)
    split: Ints  # (n,)
    leaky: tuple[Forecast, ...]  # one for each repeat
    honest: tuple[Forecast, ...]


def compare_scalings(rise: float, n: int, repeats: int, seed: int) -> ScalingStudy:
    """On series that climb by `rise` standard deviations of their noise."""
    series = np.linspace(0, rise, n) + ar1(WOBBLE_MEMORY, (repeats, n), np.random.default_rng(seed))
    split = split_in_time(np.arange(n))
    n_train = int(np.sum(split == TRAIN))
    leaky = tuple(forecast(each, n_train, n) for each in series)
    honest = tuple(forecast(each, n_train, n_train) for each in series)
    return ScalingStudy(series, split, leaky, honest)
