"""Three networks against a linear model, the mean and the last known value."""

import numpy as np

from components.colors import ACCENT, INK, TEST_COLOR, faded, series_color
from components.figures import Axis, Figure
from components.layers import Boxes, Layer, Lines, Points, Rule
from components.scores import calibration_lines, existing, regression_readouts
from components.tables import Note, Table
from models.arrays import Floats
from models.dataset import TEST, TRAIN
from models.forecasting import Series, forecast_with_all
from models.grid import Range, padded
from models.metrics import RegressionScores, r2, regression_scores
from models.scaling import fit_scaler
from pages.cases.forecasting.common import (
    MODEL_NAMES,
    SHUFFLED,
    fitted_diagram,
    load_series,
    series_notices,
    shared_slots,
    time_axis,
)
from pages.cases.forecasting.scripts import models_script
from services.lab import Challenge, Preset, Question, Tab
from services.settings import Values
from services.stages import job
from services.view import Readout, View, show

_forecast = job(forecast_with_all, "Fitting three networks")
_BASELINES = {
    "mean": "Always predicts the mean of the training rows.",
    "last": "Repeats the latest value that is known. It needs no predictors and no fitting.",
    "linear": "A weighted sum of the predictors, fitted by least squares: a network with no hidden layer.",
}


def view(s: Values) -> View:
    series = load_series(s).split_as(s.split, s.seed)
    data, fits = series.data, _forecast(series, s.decay, s.seed)
    scale, train, test = fit_scaler(data.train.y[:, None], "minmax"), data.split == TRAIN, data.split == TEST
    y = scale.column(0, data.y)
    predicted = {model: scale.column(0, fit.predicted) for model, fit in fits.items()}
    scores = {model: regression_scores(y[test], values[test]) for model, values in predicted.items()}
    rows = [
        ["Train R²", *(show(r2(y[train], values[train]), "z.2f") for values in predicted.values())],
        ["Test R²", *(show(each.r2, "z.2f") for each in scores.values())],
        ["Test RMSE", *(show(each.rmse, ".3f") for each in scores.values())],
    ]
    header = ["", *(name.replace("Network", "Net").replace(", ", ",") for name in MODEL_NAMES.values())]
    fills = [["", *(faded(ACCENT, 0.14) if model == s.model else "" for model in fits)]] * len(rows)
    network, limits = fits[s.model].network, _room_for(y, predicted[s.model])
    unconverged = [MODEL_NAMES[model] for model, fit in fits.items() if fit.network and not fit.network.converged]
    notices = series_notices(series, unconverged)
    if beyond := np.count_nonzero((predicted[s.model] < limits[0]) | (predicted[s.model] > limits[1])):
        notices.append(f"{beyond} predictions lie beyond the picture's edge. The scores count them all.")
    return View(
        _course(series, y, predicted[s.model], limits, s),
        sentence=_sentence(scores, series.ahead, s),
        readouts=[
            *regression_readouts(scores[s.model]),
            Readout("linear_rmse", "Linear RMSE", scores["linear"].rmse, ".3f"),
            Readout("linear_r2", "Linear R²", existing(scores["linear"].r2), ".3f"),
        ],
        side={
            "calibration": _calibration(y[test], predicted[s.model][test], scores[s.model], limits),
            "network": fitted_diagram(network, data) if network else Note(MODEL_NAMES[s.model], _BASELINES[s.model]),
        },
        under={"scores": Table("All six, on the same rows", header, rows, fills=fills)},
        equation=r"\hat y_t=f(x_{t-«ahead»}) \qquad \text{observed}\approx «intercept»+(«slope»)\times\text{predicted}",
        slots=shared_slots(series, s)
        | {
            "unit": float(scale.scale[0]),
            "last_rmse": show(scores["last"].rmse, ".3f"),
            "outside": _outside_training_range(series),
        },
        notices=notices,
        data=data,
        script=lambda: models_script(series, s),
    )


def _room_for(y: Floats, predicted: Floats) -> Range:
    """Room for the predictions too, unless they stray so far that the series itself would look flat."""
    return padded(np.append(y, predicted.clip(*padded(y, 1))), 0.05)


def _outside_training_range(series: Series) -> int:
    known, new = series.data.train.X, series.data.test.X
    return int(((new < np.fmin.reduce(known)) | (new > np.fmax.reduce(known))).any(axis=1).sum())


def _sentence(scores: dict[str, RegressionScores], ahead: int, s: Values) -> str:
    def named(model: str) -> str:
        return "the " + MODEL_NAMES[model].lower() + " model" * (model == "linear")

    best = min(scores, key=lambda model: scores[model].rmse)
    rows = "the latest 25%" if s.split == "chronological" else "a random 25%"
    task = f"Forecasting {ahead} step{'s' * (ahead > 1)} ahead" if ahead else "Nowcasting"
    own = f"{task}, {named(s.model)} has an RMSE of {scores[s.model].rmse:.3f} on {rows}"
    if best == s.model:
        return f"{own}, the lowest of the six."
    return f"{own}. The best is {named(best)}, with {scores[best].rmse:.3f}."


def _course(series: Series, y: Floats, predicted: Floats, limits: Range, s: Values) -> Figure:
    data, at = series.data, np.arange(len(y))
    test = data.split == TEST
    layers: list[Layer] = [Lines(at, y, INK, width=1.5, name="Observed")]
    if s.split == "chronological":
        first = len(data.train) - 0.5
        layers = [Boxes(first, limits[0], len(y), limits[1], faded(TEST_COLOR, 0.08)), Rule(x=first), *layers]
        held_out: Layer = Lines(at[test], predicted[test], TEST_COLOR, width=2.5, name="Predicted, held out")
    else:
        held_out = Points(at[test], predicted[test], TEST_COLOR, size=6, name="Predicted, held out")
    layers += [Lines(at[~test], predicted[~test], series_color(1), width=1.5, name="Fitted"), held_out]
    axis = Axis(f"{data.target}, scaled", limits)
    stamp = SHUFFLED if s.split == "random" else ""
    return Figure(f"{MODEL_NAMES[s.model]} · {data.source}", time_axis(data, 4), axis, layers, stamp=stamp)


def _calibration(y: Floats, predicted: Floats, scores: RegressionScores, limits: Range) -> Figure:
    layers = [Points(predicted, y, faded(TEST_COLOR, 0.6), size=5), *calibration_lines(scores, limits)]
    x, up = Axis("Predicted", limits), Axis("Observed", limits)
    return Figure("Held-out rows and their calibration line", x, up, layers, layout={"showlegend": False})


_ECONOMY = {"table": "economics"}
TAB = Tab(
    "models",
    "Six models",
    view,
    wide_side=True,
    presets=[
        Preset("Shuffle the rows", {"split": "random"}, "Each held-out row now has its neighbours in training."),
        Preset("A straight answer", {"model": "linear"}, "Compare its correlation with its R² and its slope."),
        Preset("A true forecast", {"lag": 7}, "The predictors and the last value are now seven steps old."),
        Preset("Deeper", {"model": "4-3-3"}, "Compare its training R² with its test R²."),
    ],
    challenges=[
        Challenge(
            "On the US economy, get the network (4) to an R² of 0.95 on the latest 25%, with no shuffling.",
            start=_ECONOMY,
            free=("own_past", "decay", "lag"),
            solved=lambda r: r.r2 >= 0.95,
            solution={"own_past": True, "decay": 0.1},
            hint="Which of the six does best, and what does it know that the network does not?",
            explanation="The series' own past says more than all four predictors. Weight decay keeps the tanh units "
            "nearly linear, so that they can follow it beyond the training range.",
        )
    ],
    questions=[
        Question(
            "On the US economy, a random 25% of the rows is held out in place of the latest. The network's R²…",
            ("falls", "hardly changes", "rises a lot"),
            answer=2,
            before=_ECONOMY | {"model": "1"},
            after={"split": "random"},
            holds=lambda before, after: after.r2 > before.r2 + 0.5,
            explanation="The network is no better. It is now asked about years that it has already seen.",
        )
    ],
)
