"""Predicting one series from others: networks against a linear model and two baselines, scored in three ways."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from models.arrays import Floats, Ints
from models.dataset import TEST, TRAIN, Dataset
from models.errors import CannotFit
from models.metrics import r2, rmse
from models.progress import Progress, Steps
from models.scaling import fit_scaler
from models.splitting import Fold, moment_numbers, rolling_origins, split_rows
from models.tanh_network import TanhFit, fit_tanh_network

NETWORKS = {"1": (1,), "4": (4,), "4-3-3": (4, 3, 3)}
CLASSIFIERS = {"4": (4,), "4-5": (4, 5)}
MODELS = ("mean", "last", "linear", *NETWORKS)
SPLITS = ("random", "chronological", "rolling")
LEVELS = ("Low", "Middle", "High")
ITERATIONS = 8000
FEWEST_ROWS = 20
MOST_SECONDS = 280  # for all the seeds, by `_cost`: short of a job's time limit, which would leave nothing


@dataclass(frozen=True)
class Series:
    data: Dataset  # in time order; each row holds the features that were known when its prediction was made
    last: Floats  # (n,): the latest value of the target that was known then; NaN at the very start
    ahead: int  # how old the newest feature is; 0 is nowcasting

    @property
    def moments(self) -> Ints:
        return moment_numbers(self.data)

    def held_out(self, split: str, seed: int) -> Fold:
        """The latest quarter, or as many rows at random."""
        parts = self.data.split if split == "chronological" else split_rows(self.data.y, seed, stratify=False)
        return np.flatnonzero(parts == TRAIN), np.flatnonzero(parts == TEST)

    def split_as(self, split: str, seed: int) -> "Series":
        parts = np.full(len(self.last), TEST)
        parts[self.held_out(split, seed)[0]] = TRAIN
        return replace(self, data=replace(self.data, split=parts))


def look_back(data: Dataset, lag: int, own_past: bool) -> Series:
    """Pair each target with the features of `lag` moments earlier. Of several rows at one moment, the last serves."""
    moments = moment_numbers(data)

    def earlier(steps: int) -> Ints:
        """−1 where the series had not begun."""
        return np.searchsorted(moments, moments - steps, side="right") - 1

    before = earlier(max(lag, 1))
    last = np.where(before >= 0, data.y[before], np.nan)
    known = replace(data, X=data.X[earlier(lag)] if lag else data.X)
    if own_past:
        features, levels = (*data.features, f"earlier {data.target}"), (*data.levels, ()) if data.levels else ()
        known = replace(known, X=np.column_stack([known.X, last]), features=features, levels=levels)
    kept = np.flatnonzero(before >= 0) if lag or own_past else np.arange(len(last))
    if np.count_nonzero(data.split[kept] == TRAIN) < FEWEST_ROWS:
        remedy = "Shorten the lag, or use a longer series." if lag else "Use a longer series."
        raise CannotFit(f"Fewer than {FEWEST_ROWS} rows are left to learn from. {remedy}")
    if not np.ptp(data.y[kept][data.split[kept] == TRAIN]):
        raise CannotFit(f"{data.target} does not vary in the rows that are left to learn from. Shorten the lag.")
    times = None if data.times is None else data.times[kept]
    ahead = lag if data.features else max(lag, 1)
    return Series(
        replace(known, X=known.X[kept], y=data.y[kept], split=data.split[kept], times=times), last[kept], ahead
    )


def autocorrelation(y: Floats, lags: int) -> Floats:
    """rₖ = Σ (yₜ − ȳ)(yₜ₊ₖ − ȳ) / Σ (yₜ − ȳ)², for k = 1 … lags."""
    centred = y - y.mean()
    return np.array([centred[:-k] @ centred[k:] for k in range(1, lags + 1)]) / (centred @ centred or np.nan)


@dataclass(frozen=True)
class Forecast:
    predicted: Floats  # (n,) for every row, in the target's own units
    network: TanhFit | None = None


def _prepared(data: Dataset, fitted: Ints) -> Floats:
    return fit_scaler(data.X[fitted], "minmax", data.categorical)(data.X)


def forecast(series: Series, fitted: Ints, model: str, decay: float, seed: int) -> Forecast:
    """Learn the scaling and the model from the `fitted` rows alone."""
    data, y = series.data, series.data.y[fitted]
    if model == "mean":
        return Forecast(np.full(len(data.y), y.mean()))
    if model == "last":
        return Forecast(np.where(np.isnan(series.last), y.mean(), series.last))
    Z = _prepared(data, fitted)
    if model == "linear":
        centre = Z[fitted].mean(axis=0)
        weights = np.linalg.lstsq(Z[fitted] - centre, y - y.mean(), rcond=None)[0]
        return Forecast((Z - centre) @ weights + y.mean())
    scale = fit_scaler(y[:, None], "minmax")
    network = fit_tanh_network(Z[fitted], scale.column(0, y), 0, NETWORKS[model], decay, seed, ITERATIONS)
    return Forecast(scale.inverse(network.predict(Z)), network)


def forecast_with_all(series: Series, decay: float, seed: int) -> dict[str, Forecast]:
    fitted = np.flatnonzero(series.data.split == TRAIN)
    return {model: forecast(series, fitted, model, decay, seed) for model in MODELS}


@dataclass(frozen=True)
class Verdicts:
    """(splits, seeds so far). A seed picks the starting weights, and the rows of the random split."""

    rmse: Floats  # in the target's own units
    r2: Floats
    unconverged: int
    cut_short: bool  # the budget ran out before the seeds did


def folds_of(series: Series, split: str, horizon: int, seed: int) -> list[Fold]:
    return rolling_origins(series.moments, horizon=horizon) if split == "rolling" else [series.held_out(split, seed)]


def score_three_ways(series: Series, model: str, decay: float, horizon: int, seeds: Sequence[int]) -> Steps[Verdicts]:
    """The rolling origins' windows are scored together, as one set of predictions."""
    scores: list[tuple[float, float]] = []
    unconverged, spent = 0, 0.0

    def so_far(cut_short: bool = False) -> Verdicts:
        errors, explained = np.reshape(scores, (-1, len(SPLITS), 2)).T
        return Verdicts(errors, explained, unconverged, cut_short)

    for done, seed in enumerate(seeds, start=1):
        for split in SPLITS:
            folds = folds_of(series, split, horizon, seed)
            fits = [forecast(series, fitted, model, decay, seed) for fitted, _ in folds]
            y = np.concatenate([series.data.y[scored] for _, scored in folds])
            predicted = np.concatenate([fit.predicted[scored] for fit, (_, scored) in zip(fits, folds, strict=True)])
            scores.append((rmse(y, predicted), r2(y, predicted)))
            unconverged += sum(not fit.network.converged for fit in fits if fit.network)
            spent += sum(
                _cost(fit.network, len(rows)) for fit, (rows, _) in zip(fits, folds, strict=True) if fit.network
            )
        if done < len(seeds) and spent + spent / done > MOST_SECONDS:
            return so_far(cut_short=True)
        yield Progress(done / len(seeds), so_far)
    return so_far()


def _cost(fit: TanhFit, rows: int) -> float:
    """Roughly in seconds. It is worked out from the iterations, so that every server stops after the same seed."""
    return fit.iterations * (45e-6 + rows * (55e-9 + 0.6e-9 * fit.network.theta.size))


@dataclass(frozen=True)
class Graded:
    """The target as low, middle or high, and each model's class for every row."""

    cuts: Floats  # (2,): the quartiles of the training rows
    y: Ints
    predicted: dict[str, Ints]
    networks: dict[str, TanhFit]


def grade(series: Series, decay: float, seed: int) -> Graded:
    data, fitted = series.data, np.flatnonzero(series.data.split == TRAIN)
    cuts = np.quantile(data.train.y, [0.25, 0.75])
    y = np.searchsorted(cuts, data.y)
    sizes = np.bincount(y[fitted], minlength=len(LEVELS))
    if not sizes.all():
        raise CannotFit(f"{data.target} has too few distinct values to be cut at its quartiles. Choose another target.")
    Z = _prepared(data, fitted)
    networks = {
        name: fit_tanh_network(Z[fitted], y[fitted], len(LEVELS), hidden, decay, seed, ITERATIONS)
        for name, hidden in CLASSIFIERS.items()
    }
    commonest = np.full(len(y), sizes.argmax())
    baselines = {
        "commonest": commonest,
        "last": np.where(np.isnan(series.last), commonest, cuts.searchsorted(series.last)),
    }
    return Graded(cuts, y, baselines | {name: network.predict(Z) for name, network in networks.items()}, networks)
