"""One model, scored on a random split, on the latest rows and from rolling origins."""

import numpy as np

from components.colors import ACCENT, BAD, MUTED, TEST_COLOR, TRAIN_COLOR, faded
from components.figures import Axis, Figure
from components.layers import Boxes, Layer, Segments, band
from components.scores import existing, rows_axis
from components.strips import strips
from models.forecasting import SPLITS, Series, autocorrelation, folds_of, score_three_ways
from pages.cases.forecasting.common import MODEL_NAMES, load_series, series_notices, shared_slots, time_axis
from pages.cases.forecasting.scripts import splits_script
from services.lab import Challenge, Preset, Tab
from services.settings import Values
from services.stages import job
from services.view import Readout, View, show

NAMES = ("Random", "Latest", "Rolling")
LOWEST_R2 = -3

_score = job(score_three_ways, "Fitting for each split and seed")


def view(s: Values) -> View:
    series = load_series(s)
    data, held_out = series.data, _held_out_figure(series, s)
    found = _score(series, s.model, s.decay, s.horizon, tuple(range(s.seed, s.seed + s.seeds)))
    errors, explained = np.median(found.rmse, axis=1) / np.ptp(data.train.y), np.median(found.r2, axis=1)
    memory = autocorrelation(data.train.y, min(60, len(data.train) // 3))
    bottom = max(LOWEST_R2, np.floor(np.nanmin(np.append(found.r2, 0))))
    margin = 0.06 * (1 - bottom)
    layers = strips(list(found.r2), explained.tolist(), [BAD, ACCENT, ACCENT], (bottom, 1), "z.2f")
    across = Axis("", (-0.5, 2.6), ticks=dict(enumerate(NAMES)), grid=False)
    random, chronological, rolling = (show(each, "z.2f") for each in explained)
    tried = found.r2.shape[1]
    notices = series_notices(series, [f"{found.unconverged} of the fits"] if found.unconverged else [])
    if found.cut_short:
        notices.append(f"These fits are slow, so only {tried} of the {s.seeds} seeds ran. Raise the weight decay.")
    return View(
        Figure(
            f"{MODEL_NAMES[s.model]} · {data.source}",
            across,
            Axis("Held-out R²: seeds and median", (bottom - margin, 1 + margin)),
            layers,
        ),
        sentence=f"The median R² is {random} on a random split, {chronological} on the latest 25% and {rolling} "
        "from rolling origins.",
        readouts=[
            *(
                Readout(f"{split}_r2", f"{name} R²", existing(value), "z.3f")
                for split, name, value in zip(SPLITS, NAMES, explained, strict=True)
            ),
            *(
                Readout(f"{split}_rmse", f"{name} RMSE", value, ".3f")
                for split, name, value in zip(SPLITS, NAMES, errors, strict=True)
            ),
            Readout("autocorrelation", "Autocorrelation", float(memory[0]), ".3f"),
        ],
        side={"memory": _memory_figure(memory, len(data.train)), "held_out": held_out},
        equation=r"r_k=\frac{\sum_t (y_t-\bar y)(y_{t+k}-\bar y)}{\sum_t (y_t-\bar y)^2} \qquad r_1=«autocorrelation»",
        slots=shared_slots(series, s)
        | {
            "worst_seed": show(found.r2[1].min(), "z.2f"),
            "best_seed": show(found.r2[1].max(), "z.2f"),
        },
        notices=notices,
        data=data,
        script=lambda: splits_script(series, s, tried),
    )


def _memory_figure(memory: np.ndarray, n: int) -> Figure:
    lags, chance = np.arange(1, len(memory) + 1), 1.96 / np.sqrt(n)
    ends = (0, len(memory) + 1)
    layers = [
        band(ends, -chance, chance, faded(MUTED, 0.25)),
        Segments(lags, 0 * lags, lags, memory, ACCENT, width=2.5),
    ]
    y = Axis("", (min(-0.25, memory.min() - 0.1), 1.05))
    return Figure("Autocorrelation (grey: pure noise)", Axis("Steps apart", ends), y, layers)


def _held_out_figure(series: Series, s: Values) -> Figure:
    folds = [fold for split in SPLITS for fold in folds_of(series, split, s.horizon, s.seed)]
    layers: list[Layer] = []
    for part, (color, name) in enumerate(((faded(TRAIN_COLOR, 0.35), "Fitted"), (TEST_COLOR, "Scored"))):
        runs = [
            (run[0], run[-1] + 1, row)
            for row, fold in enumerate(folds)
            for run in np.split(fold[part], np.flatnonzero(np.diff(fold[part]) > 1) + 1)
        ]
        start, end, row = np.array(runs).T
        layers.append(Boxes(start, row - 0.38, end, row + 0.38, color, name=name))
    names = rows_axis([*NAMES, *[" "] * (len(folds) - 3)])
    return Figure("Which rows are scored", time_axis(series.data, 3), names, layers)


_ECONOMY = {"table": "economics"}
TAB = Tab(
    "splits",
    "Three splits",
    view,
    wide_side=True,
    presets=[
        Preset("The linear model", {"model": "linear"}, "Only the random split depends on the seed now."),
        Preset("The last value", {"model": "last"}, "It learns nothing, so shuffling has nothing to leak."),
    ],
    challenges=[
        Challenge(
            "On the US economy, get the linear model's rolling-origin R² above 0.85.",
            start=_ECONOMY | {"model": "linear"},
            free=("own_past", "lag"),
            solved=lambda r: r.rolling_r2 > 0.85,
            solution={"own_past": True},
            hint="Look at the autocorrelation.",
            explanation="The memory that makes a random split dishonest is also the best predictor there is.",
        )
    ],
)
