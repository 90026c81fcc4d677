"""Scaling before the split."""

from textwrap import dedent

import numpy as np

from components.colors import INK, MUTED
from components.figures import Axis, Figure
from components.layers import Boxes, Layer, Lines, Rule
from components.scripts import script
from components.strips import strips
from models.dataset import SPLIT_NAMES, TEST
from models.series_leakage import WOBBLE_MEMORY, ScalingStudy, compare_scalings
from pages.evaluation.leakage.common import AR1_SOURCE, procedure_colors
from services.lab import Preset, Tab
from services.settings import Number, Values
from services.stages import job
from services.view import Readout, View

_compare = job(compare_scalings, "Repeating", when=lambda rise, n, repeats, seed: repeats > 100)


def view(s: Values) -> View:
    study = _compare(s.rise, s.length, s.repeats, s.seed)
    errors = [np.array([each.rmse for each in forecasts]) for forecasts in (study.leaky, study.honest)]
    leaky, honest = (float(np.median(each)) for each in errors)
    repeats = Figure(
        f"Test error in {s.repeats} repeats",
        Axis("Scale learned from", (-0.5, 1.5), ticks={0: "All rows", 1: "Training rows"}, grid=False),
        Axis("RMSE", (0, 8.3)),
        strips(errors, [leaky, honest], procedure_colors(s), (0, 8), ".2f"),
    )
    scores = f"the median test error is {leaky:.2f} with the leak and {honest:.2f} without"
    return View(
        _example(study, procedure_colors(s)),
        sentence=f"Scaling on all rows tells the neuron how high the future goes: {scores}."
        if leaky < 0.95 * honest
        else f"The future keeps close to the range of the past, so the leak gains little or nothing: {scores}.",
        readouts=[
            Readout("rmse_leaky", "Scaled on all rows", leaky, ".2f"),
            Readout("rmse_honest", "On training rows", honest, ".2f"),
        ],
        side={"repeats": repeats},
        equation=r"z=\frac{x-\min}{\max-\min} \qquad "
        r"\max_{\text{all}}=«max_all» \qquad \max_{\text{train}}=«max_train»",
        slots={"max_all": study.leaky[0].high, "max_train": study.honest[0].high},
        data=lambda: {
            "repeat": np.repeat(np.arange(s.repeats), s.length),
            "time": np.tile(np.arange(s.length), s.repeats),
            "y": study.series.ravel(),
            "split": np.tile(np.array(SPLIT_NAMES)[study.split], s.repeats),
        },
        script=lambda: _script(s, int(np.sum(study.split != TEST))),
    )


def _example(study: ScalingStudy, colors: tuple[str, str]) -> Figure:
    series, future = study.series[0], np.flatnonzero(study.split == TEST)
    n, bottom, top = len(series), -4, 34
    layers: list[Layer] = [
        Boxes([future[0]], [bottom], [n], [top], f"{MUTED}/0.12", name="Test rows"),
        Lines(np.arange(n), series, INK, width=1.5, name="Series"),
    ]
    for forecast, color, rows in zip(
        (study.leaky[0], study.honest[0]), colors, ("all rows", "training rows"), strict=True
    ):
        layers.append(Rule(y=forecast.high, color=color))
        layers.append(Lines(future, forecast.predicted, color, width=2.75, name=f"Scaled on {rows}"))
    title = "One neuron forecasts the next value. Dashed: the value scaled to 1"
    return Figure(title, Axis("Time", (0, n)), Axis("Value", (bottom, top)), layers)


def _script(s: Values, n_train: int) -> str:
    imports = """
        from scipy.optimize import leastsq
        from scipy.signal import lfilter
        from scipy.special import expit
    """
    body = f"""\
        def test_error(series, seen):
            low, span = seen.min(), np.ptp(seen)
            z = (series - low) / span
            today, tomorrow = z[: n_train - 1], z[1:n_train]
            bias, slope = leastsq(lambda w: expit(w[0] + w[1] * today) - tomorrow, [-2.0, 4.0])[0]
            predicted = low + span * expit(bias + slope * z[n_train - 1 : -1])
            return np.sqrt(np.mean((predicted - series[n_train:]) ** 2))

        n, n_train = {s.length}, {n_train}
        repeats = np.linspace(0, {s.rise}, n) + ar1({WOBBLE_MEMORY}, ({s.repeats}, n), np.random.default_rng({s.seed}))
        print("rmse_leaky:", np.median([test_error(series, seen=series) for series in repeats]))
        print("rmse_honest:", np.median([test_error(series, seen=series[:n_train]) for series in repeats]))
    """
    return script("Scaling before the split", imports, AR1_SOURCE + dedent(body))


SETTINGS = [
    Number("rise", "Trend", 25, 0, 30, help="How far the series climbs from start to end.", tabs=("scaling",)),
]

TAB = Tab(
    "scaling",
    "Scaling first",
    view,
    presets=[
        Preset("No trend", {"rise": 0}, "The test rows bring no new range, and the two errors all but agree."),
        Preset("A steep trend", {"rise": 30}, "The honest forecast stays under the highest value that it has seen."),
    ],
)
