"""The series, and the names and axes that the tabs share."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from components.figures import Axis, Figure
from components.network_diagram import network_diagram
from components.table_settings import chosen_table, load_rows
from data.bundled import meanings_of
from data.socr import GOOGLE_TRENDS, TRENDS_COLUMNS
from models.dataset import Dataset
from models.errors import CannotFit
from models.forecasting import ITERATIONS, LEVELS, Series, look_back
from models.scaling import fit_scaler
from models.tanh_network import TanhFit
from services.settings import Values, shorten
from services.stages import stage

MODEL_NAMES = {
    "mean": "Mean",
    "last": "Last value",
    "linear": "Linear",
    "1": "Network (1)",
    "4": "Network (4)",
    "4-3-3": "Network (4, 3, 3)",
}
MOST_ROWS, MOST_INPUTS = 2000, 100
SHUFFLED = "Shuffled: the future leaks into training"

_look_back = stage(look_back)


def load_series(s: Values) -> Series:
    table = chosen_table(s)
    if not table.roles.ordered:
        raise CannotFit(
            f"The rows of {shorten(table.title)} have no time order. Choose a series, or give your table one on the "
            "data page."
        )
    features = None
    if table.key.casefold() == GOOGLE_TRENDS.casefold() and all(name in table for name in TRENDS_COLUMNS):
        features = tuple(name for name in TRENDS_COLUMNS if name != s.target)  # its moving averages hold the answer
    data = load_rows(s, seed=0, task="number", features=features, max_rows=MOST_ROWS)
    if (inputs := sum(len(names) or 1 for names in data.levels)) > MOST_INPUTS:
        raise CannotFit(
            f"These features make {inputs:,} inputs, and these small networks take {MOST_INPUTS}. Save the table with "
            "fewer columns."
        )
    if len(data.features) == 1 and data.features[0].rstrip("_") == f"Previous {data.target}":
        # The reader gave a lone series its last value as a feature. Here the lag decides how old that is.
        return _look_back(replace(data, X=data.X[:, :0], features=(), levels=()), s.lag, True)
    return _look_back(data, s.lag, s.own_past)


def _explained(column: str, s: Values) -> str:
    meanings = meanings_of(s.table)
    return f"{column} ({meanings[column]})" if column in meanings else column


def shared_slots(series: Series, s: Values) -> dict[str, Any]:
    data = series.data
    timing = (
        f"The predictors are {series.ahead} step{'s' * (series.ahead > 1)} old, so this is a true forecast."
        if series.ahead
        else "The predictors are from the same step as the target, so this is nowcasting, not forecasting. Raise the "
        "lag for a true forecast."
    )
    return {
        "source": data.source,
        "target_name": _explained(data.target, s),
        "predictors": shorten(", ".join(_explained(name, s) for name in data.features), 300),
        "n_rows": len(data.y),
        "n_train": len(data.train),
        "n_test": len(data.test),
        "timing": timing,
        "ahead": series.ahead,
        "iterations": ITERATIONS,
    }


def series_notices(series: Series, unconverged: Sequence[str]) -> list[str]:
    notices = list(series.data.notices)
    if series.moments[-1] + 1 < len(series.last):
        notices.append("Some rows share a time. An earlier value is that of the last row with an earlier time.")
    if unconverged:
        notices.append(f"Not converged after {ITERATIONS:,} iterations: {' and '.join(unconverged)}.")
    return notices


def time_axis(data: Dataset, ticks: int) -> Axis:
    """Rows are evenly spaced, and the ticks give their times."""
    n = len(data.y)
    if data.times is None:
        return Axis("Row", (0, n - 1))
    rows = np.unique(np.linspace(0, n - 1, 2 * ticks + 1).round().astype(int)[1::2])
    times = data.times[rows]
    if times.dtype.kind != "M":
        return Axis(
            "Time", (0, n - 1), ticks={row: f"{time:g}" for row, time in zip(rows.tolist(), times, strict=True)}
        )
    days = (times[-1] - times[0]) / np.timedelta64(1, "D")
    texts = np.datetime_as_string(times, "Y" if days > 4000 else "M" if days > 200 else "D" if days > 10 else "m")
    return Axis("", (0, n - 1), ticks=dict(zip(rows.tolist(), np.char.replace(texts, "T", " ").tolist(), strict=True)))


def fitted_diagram(fit: TanhFit, data: Dataset) -> Figure:
    """The indicators of a category all carry its name."""
    inputs = [data.features[feature] for feature in fit_scaler(data.train.X, "none", data.categorical).sources]
    outputs = [data.target] if fit.network.architecture.output == "linear" else LEVELS
    diagram = network_diagram("The fitted weights", fit.network, inputs, outputs)
    return replace(diagram, weight=1.3)
