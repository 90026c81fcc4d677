"""The same series as three classes, whose shares shift over time."""

import numpy as np

from components.colors import INK, MUTED, TEST_COLOR, TRAIN_COLOR, class_symbol, faded, series_color
from components.figures import Axis, Figure
from components.layers import Boxes, Labels, Layer, Lines, Points
from components.scores import existing, interval_text
from components.tables import confusion_table
from models.dataset import TEST, TRAIN, Dataset
from models.forecasting import LEVELS, Graded, grade
from models.grid import padded
from models.metrics import accuracy, confusion, kappa, no_information_rate
from pages.cases.forecasting.common import (
    SHUFFLED,
    fitted_diagram,
    load_series,
    series_notices,
    shared_slots,
    time_axis,
)
from pages.cases.forecasting.scripts import classes_script
from services.lab import Preset, Tab
from services.settings import Values
from services.stages import job
from services.view import Readout, View, show

CLASSIFIER_NAMES = {"4": "Network (4)", "4-5": "Network (4, 5)"}

_grade = job(grade, "Fitting two networks")


def view(s: Values) -> View:
    series = load_series(s).split_as(s.split, s.seed)
    data, found = series.data, _grade(series, s.decay, s.seed)
    test = data.split == TEST
    y, predicted = found.y[test], {model: classes[test] for model, classes in found.predicted.items()}
    right = {model: accuracy(y, classes) for model, classes in predicted.items()}
    counts = confusion(y, predicted[s.classifier], len(LEVELS))
    shares = np.array([np.bincount(found.y[data.split == part], minlength=3) for part in (TRAIN, TEST)], float)
    shares /= shares.sum(axis=1, keepdims=True)
    moved, baseline = int(np.abs(shares[1] - shares[0]).argmax()), no_information_rate(counts)
    return View(
        _course(data, found, s),
        sentence=f"{LEVELS[moved]} is {shares[0, moved]:.0%} of the training rows and {shares[1, moved]:.0%} of the "
        f"held-out ones. The networks get {right['4']:.0%} and {right['4-5']:.0%} of those right; always naming "
        f"their commonest class would get {baseline:.0%}.",
        readouts=[
            Readout("shallow_accuracy", "Network (4)", right["4"], ".1%"),
            Readout("deep_accuracy", "Network (4, 5)", right["4-5"], ".1%"),
            Readout("kappa", "Cohen's κ", existing(kappa(counts)), "z.3f"),
            Readout("last_accuracy", "Last class", right["last"], ".1%"),
            Readout("commonest_accuracy", "Usual class", right["commonest"], ".1%"),
            Readout("no_information_rate", "No information", baseline, ".1%"),
        ],
        side={"shift": _shift_figure(shares), "network": fitted_diagram(found.networks[s.classifier], data)},
        under={"confusion": confusion_table(counts, LEVELS, f"{CLASSIFIER_NAMES[s.classifier]}, held out")},
        equation=r"\text{low}\le «low_cut» \lt \text{middle} \le «high_cut» \lt \text{high}",
        slots=shared_slots(series, s)
        | {
            "low_cut": found.cuts[0],
            "high_cut": found.cuts[1],
            "interval": interval_text(int(counts.trace()), len(y)),
            "shown_accuracy": show(right[s.classifier], ".0%"),
        },
        notices=series_notices(
            series, [CLASSIFIER_NAMES[name] for name, fit in found.networks.items() if not fit.converged]
        ),
        data=lambda: data.columns() | {"y": np.array(LEVELS)[found.y]},
        script=lambda: classes_script(series, s),
    )


def _course(data: Dataset, found: Graded, s: Values) -> Figure:
    at, predicted, test = np.arange(len(data.y)), found.predicted[s.classifier], data.split == TEST
    limits, colors = padded(data.y), [series_color(level) for level in range(len(LEVELS))]
    edges, left = np.array([limits[0], *found.cuts, limits[1]]), np.zeros(len(LEVELS))
    layers: list[Layer] = [
        Boxes(left, edges[:-1], left + len(at), edges[1:], [faded(color, 0.12) for color in colors]),
        Lines(at, data.y, MUTED, width=1, hover=False),
        Labels(left, edges[1:], LEVELS, colors, align="left", shift=(6, -10), bold=True),
    ]
    for level, name in enumerate(LEVELS):
        rows, symbol = test & (predicted == level), class_symbol(level)
        called = f"Called {name.lower()}"
        layers.append(Points(at[rows], data.y[rows], colors[level], symbol=symbol, size=6, hollow=True, name=called))
    title, stamp = f"{CLASSIFIER_NAMES[s.classifier]} · {data.source}", SHUFFLED if s.split == "random" else ""
    return Figure(title, time_axis(data, 4), Axis(data.target, limits), layers, stamp=stamp)


def _shift_figure(shares: np.ndarray) -> Figure:
    layers: list[Layer] = []
    for part, (name, color) in enumerate((("Training", TRAIN_COLOR), ("Held out", TEST_COLOR))):
        left = np.arange(len(LEVELS)) - 0.38 * (1 - part)
        layers += [
            Boxes(left, 0 * left, left + 0.36, shares[part], faded(color, 0.7), name=name),
            Labels(left + 0.18, shares[part], [f"{share:.0%}" for share in shares[part]], INK, size=11, shift=(0, 8)),
        ]
    x = Axis("", (-0.5, 2.5), ticks=dict(enumerate(LEVELS)), grid=False)
    return Figure("Class shift", x, Axis("", (0, 1.15), format=".0%"), layers)


TAB = Tab(
    "classes",
    "Three classes",
    view,
    wide_side=True,
    presets=[
        Preset("Shuffle the rows", {"split": "random"}, "The class shift vanishes, and with it the real difficulty."),
        Preset("A second layer", {"classifier": "4-5"}, "More weights. Change the seed before you believe a gap."),
    ],
)
