"""What the schemes cost as classes are added."""

from contextlib import suppress
from functools import cache

import numpy as np

from components.colors import class_symbol, series_color
from components.figures import Axis, Figure
from components.layers import Labels, Layer, Lines, Points, Rule
from components.scores import existing
from components.scripts import script
from components.tables import Table
from data.shapes import blobs
from models.arrays import Floats
from models.dataset import Rows
from models.multiclass import SCHEMES, bill, time_schemes
from pages.svm.multiclass.common import NAMES
from services.lab import Challenge, Preset, Tab
from services.settings import Values
from services.stages import NothingYet, job
from services.view import Readout, View, show

MOST_CLASSES = 1000
_KS = np.unique(np.geomspace(2, MOST_CLASSES, 60).round().astype(int))
_TIMED = (3, 4, 6, 9, 13, 18, 26)
_PER_CLASS, _PREDICTIONS = 20, 10_000
_time = job(time_schemes, "Timing the schemes")


@cache
def _samples() -> tuple[Rows, ...]:
    return tuple(Rows(*blobs(_PER_CLASS * K, 0, K, np.random.default_rng(0))) for K in _TIMED)


def view(s: Values) -> View:
    bills = {name: bill(name, s.K, s.rows) for name in SCHEMES}
    seconds = np.full((2, len(SCHEMES), len(_TIMED)), np.nan)
    with suppress(NothingYet):
        seconds = _time(_samples(), _PREDICTIONS)
    curves = {name: [bill(name, int(K), s.rows).functions for K in _KS] for name in SCHEMES}
    layers: list[Layer] = [Rule(x=s.K)]
    for index, name in enumerate(SCHEMES):
        color, count = series_color(index), bills[name].functions
        layers += [
            Lines(_KS, curves[name], color, width=6 if name == "ovr" else 2.5, name=NAMES[name]),
            Points([s.K], [count], color, symbol=class_symbol(index), size=10),
        ]
    counts = [bills["ovo"].functions, bills["ovr"].functions]
    layers.append(
        Labels([s.K] * 2, counts, [show(count) for count in counts], size=14, bold=True, align="right", shift=(-10, 10))
    )
    rows = [
        [NAMES[name], each.problems, each.rows_each, show(each.work, ".1e"), each.functions]
        for name, each in bills.items()
    ]
    chosen, ratio = bills[s.scheme], counts[0] / counts[1]
    times = {0.5: "half", 1: "just"}.get(ratio, f"{show(ratio, ',g')} times")
    axes = (
        Axis("Classes K", (2, MOST_CLASSES), log=True, ticks={K: str(K) for K in (2, 5, 10, 30, 100, 300)}),
        Axis("Functions", (0.7, 1e6), log=True, ticks={1: "1", 100: "100", 1e4: "10,000", 1e6: "1 million"}),
    )
    return View(
        Figure("Functions behind every prediction", *axes, layers),
        sentence=f"With {s.K:,} classes, {NAMES[s.scheme]} evaluates {chosen.functions:,} linear "
        f"function{'s' * (chosen.functions > 1)} for each prediction. "
        f"One-vs-one needs {times} as many as the other two.",
        readouts=[
            Readout("n_problems", "Problems", chosen.problems),
            Readout("n_functions", "Functions", chosen.functions),
            Readout("rows_each", "Rows in each", chosen.rows_each),
            Readout(
                "predict_ms",
                f"ms to predict, {_TIMED[-1]} classes",
                existing(1000 * seconds[1, SCHEMES.index(s.scheme), -1]),
                timing=True,
            ),
        ],
        side={
            "fit": _timings(f"Measured: fit, {_PER_CLASS} rows a class", seconds[0], (1e-4, 10)),
            "predict": _timings(f"Measured: {_PREDICTIONS:,} predictions", seconds[1], (1e-5, 1)),
        },
        under={
            "bill": Table(
                f"{s.rows:,} rows in {s.K:,} equal classes",
                ["", "Problems", "Rows in each", "Training work", "Functions"],
                rows,
                strong=[SCHEMES.index(s.scheme)],
            )
        },
        equation=r"\frac{K(K-1)}{2}=\frac{«K»\times «others»}{2}=«n_pairs»",
        slots={"others": s.K - 1, "n_pairs": counts[0]},
        notices=[f"{s.rows:,} rows cannot fill {s.K:,} classes. Add rows."] * (s.rows < s.K),
        data=lambda: {"classes": _KS} | {f"{name}_functions": curve for name, curve in curves.items()},
        script=lambda: _script(s),
    )


def _timings(title: str, seconds: Floats, limits: tuple[float, float]) -> Figure:
    layers: list[Layer] = []
    for index, (name, taken) in enumerate(zip(SCHEMES, np.where(seconds > 0, seconds, np.nan), strict=True)):
        color = series_color(index)
        layers += [
            Lines(_TIMED, taken, color),
            Points(_TIMED, taken, color, symbol=class_symbol(index), size=6, notes=NAMES[name]),
        ]
    across = Axis("Classes K", (2.7, 29), log=True, ticks={K: str(K) for K in (3, 6, 13, 26)})
    return Figure(title, across, Axis("Seconds", limits, log=True), layers)


def _script(s: Values) -> str:
    estimator = {
        "ovo": 'SVC(kernel="linear").fit(X, y).coef_',
        "ovr": 'OneVsRestClassifier(SVC(kernel="linear")).fit(X, y).estimators_',
        "joint": 'LinearSVC(multi_class="crammer_singer").fit(X, y).coef_',
    }[s.scheme]
    body = f"""\
        K = {s.K}
        y = np.repeat(np.arange(K), 2)
        X = np.random.default_rng(0).normal(size=(len(y), 2))
        functions = {estimator}  # for K = 2, scikit-learn always keeps one
        print("n_functions:", len(functions))
    """
    imports = "from sklearn.multiclass import OneVsRestClassifier\nfrom sklearn.svm import SVC, LinearSVC"
    return script("Counting the functions of a multiclass SVM", imports, body)


TAB = Tab(
    "cost",
    "Cost",
    view,
    presets=[
        Preset("A thousand classes", {"K": 1000}, "Half a million machines, from one innocent call."),
        Preset("Three classes", {"K": 3}, "The counts are equal, which is why small examples hide the cost."),
    ],
    challenges=[
        Challenge(
            "Find the largest number of classes that one-vs-one can handle with at most 1,000 machines.",
            free=("K",),
            solved=lambda r: r.n_functions <= 1000 < r.n_functions + r.K,
            solution={"K": 45},
            hint="Each new class must meet every class that is already there.",
            explanation="45 classes need 990 machines, and one more class would add 45.",
        )
    ],
)
