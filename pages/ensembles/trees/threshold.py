"""One cut, placed by hand, and the impurity that it gains."""

import math
from contextlib import suppress
from typing import Any

import numpy as np

from components.colors import ACCENT, INK, MUTED, faded, series_color
from components.data_settings import load_plane, plane_as_drawn
from components.drawable import drawable
from components.figures import Axis, Click, Figure
from components.layers import Boxes, Dash, Handle, Labels, Layer, Lines, Points, Rule, Segments
from components.rounds import ceiling
from components.scripts import literal, script
from components.surface import data_points, plane_figure
from components.tables import Table
from components.tree_picture import threshold_text
from data.plane import Plane
from models.arrays import Ints
from models.dataset import Dataset
from models.errors import CannotFit
from models.grid import Range
from models.impurity import MEASURES, Cuts, all_cuts, shares_of
from services.lab import Challenge, Preset, Tab
from services.settings import Choice, Number, Text, Values, shorten
from services.stages import stage
from services.view import Readout, View, show

NAMES = {"gini": "Gini", "entropy": "Entropy", "misclassification": "Errors"}
FORMULAS = {"gini": r"1-\sum_k p_k^2", "entropy": r"-\sum_k p_k\log_2 p_k", "misclassification": r"1-\max_k p_k"}
SOURCES = {
    "gini": "1 - np.sum(p**2)",
    "entropy": "-np.sum(p * np.log2(p))",
    "misclassification": "1 - p.max(initial=0)",
}
DASHES: tuple[Dash, ...] = ("solid", "dash", "dot")
OPENING_CUT = 0.6
_HERE = ("cut",)
_NEW_AXIS = ("data", "x1", "x2", "table", "target", "feature")

_cuts = stage(all_cuts)


class Dragged(Text):
    """A number that only a gesture writes. Its range depends on the data, so it can have no slider of its own."""

    def widget(self) -> dict[str, Any]:
        return super().widget() | {"min": -1e300, "max": 1e300}


def _finite(text: str) -> None:
    with suppress(ValueError):
        if math.isfinite(float(text or 0)):
            return
    raise ValueError("a number")


def _feature(s: Values) -> int:
    return int(s.feature == "up")


def _span(plane: Plane, feature: int) -> Range:
    return (plane.grid.x_range, plane.grid.y_range)[feature]


def _dragged_cut(s: Values) -> float:
    """A slider needs fixed ends, and a drag on the picture is in the data's units. So the drag sets its default."""
    if s.tab != "cut" or not s.dragged_to:
        return OPENING_CUT
    try:
        low, high = _span(plane_as_drawn(s), _feature(s))
    except CannotFit:
        return OPENING_CUT
    return float(np.clip((float(s.dragged_to) - low) / (high - low), 0, 1))


SETTINGS = [
    Choice("feature", "Cut on", "up", {"across": "Across", "up": "Up"}, help="The feature to ask about.", tabs=_HERE),
    Dragged(
        "dragged_to",
        "Dragged threshold",
        "",
        check=_finite,
        help="Where the cut was dragged to, in the feature's units.",
        tabs=_HERE,
        resets_with=_NEW_AXIS,
        hidden=True,
    ),
    Number(
        "cut",
        "Position of the cut",
        _dragged_cut,
        0,
        1,
        help="From one end of the axis to the other. You can also drag the cut itself.",
        tabs=_HERE,
        resets_with=("dragged_to",),
    ),
    Choice("measure", "Impurity", "gini", NAMES, help="Errors is the misclassification rate.", tabs=_HERE),
]


@drawable
def view(s: Values) -> View:
    plane, feature = load_plane(s), _feature(s)
    data, (low, high) = plane.data, _span(plane, feature)
    threshold = low + s.cut * (high - low)
    both = [_cuts(data.train.X[:, each], data.train.y, len(data.classes)) for each in (0, 1)]
    cuts = both[feature]
    counts, gain = cuts.counts[cuts.index(threshold)], cuts.gains(s.measure)[cuts.index(threshold)]
    groups = np.vstack([counts.sum(axis=0), counts])  # the parent, then its two sides
    sizes = groups.sum(axis=1)
    impurities = np.where(sizes > 0, MEASURES[s.measure](shares_of(groups)), 0)
    bests = [each.best(s.measure) for each in both]
    winner = int(bests[1][1] > bests[0][1])
    best_threshold, best_gain = bests[winner]
    asked = f"{shorten(data.title(feature), 24)} ≤ {threshold_text(threshold, plane.grid, feature)}"
    if best_threshold is None:
        verdict = "By this measure no single cut gains anything here."
    elif gain >= best_gain - 1e-12:
        verdict = "No cut on either feature gains more."
    else:
        place = f"{shorten(data.title(winner), 24)} ≤ {threshold_text(best_threshold, plane.grid, winner)}"
        verdict = f"The best cut, “{place}”, gains {show(best_gain)}."
    rows = [
        [name, *group, show(impurity, ".3f")]
        for name, group, impurity in zip(("Before", "Yes", "No"), groups.tolist(), impurities, strict=True)
    ]
    header = ["", *(shorten(data.class_title(label), 10) for label in range(len(data.classes))), NAMES[s.measure]]
    return View(
        plane_figure("Drag the cut", plane, _layers(plane, feature, threshold, counts)),
        sentence=f"“{asked}” parts the training points {sizes[1]:,} to {sizes[2]:,}, and gains {show(gain)}. {verdict}",
        readouts=[
            Readout("threshold", "Threshold", threshold, ".4g"),
            Readout("gain", "Gain", gain, ".4f"),
            Readout("best_gain", "Best gain", best_gain, ".4f"),
        ],
        side={"impurity": _impurity_curves(groups, s.measure), "counts": Table("Training points", header, rows)},
        under={"gains": _gains(plane, feature, cuts, s.measure, (threshold, gain), best_gain)},
        equation=r"\text{gain}=«parent»-\frac{«n_yes»}{«n_train»}\cdot«yes»-\frac{«n_no»}{«n_train»}\cdot«no»=«gain» "
        rf"\qquad I={FORMULAS[s.measure]}",
        slots=dict(zip(("parent", "yes", "no", "n_train", "n_yes", "n_no"), [*impurities, *sizes], strict=True))
        | {"n_cuts": sum(len(each.values) - 1 for each in both)},
        notices=data.notices,
        marks={"cut": {} if (own := bests[feature][0]) is None else {(own - low) / (high - low): "best"}},
        data=data,
        script=lambda: _script(data, feature, threshold, s.measure),
    )


def _layers(plane: Plane, feature: int, threshold: float, counts: Ints) -> list[Layer]:
    window = np.array([plane.grid.x_range, plane.grid.y_range])
    sides = np.array([window, window])
    sides[0, feature, 1] = sides[1, feature, 0] = threshold
    shares = shares_of(counts)
    fills = [faded(series_color(int(side.argmax())), round(0.4 * side.max() ** 3, 2)) for side in shares]
    grip = window @ [0.92, 0.08]
    grip[feature] = threshold
    return [
        Boxes(sides[:, 0, 0], sides[:, 1, 0], sides[:, 0, 1], sides[:, 1, 1], fills),
        *data_points(plane.data, held_out=False),
        Rule(x=None if feature else threshold, y=threshold if feature else None, color=ACCENT, width=3, dash="solid"),
        Handle(grip[0], grip[1], ("", "dragged_to") if feature else ("dragged_to", "")),
    ]


def _gains(plane: Plane, feature: int, cuts: Cuts, measure: str, here: tuple[float, float], best: float) -> Figure:
    low, high = _span(plane, feature)
    edges = np.repeat([low, *cuts.values, high], 2)[1:-1]
    layers = [Lines(edges, np.repeat(cuts.gains(measure), 2), INK, width=1.75), Handle(*here, ("dragged_to", ""))]
    top = ceiling(1.1 * best)
    x, y = Axis(plane.data.title(feature), (low, high)), Axis("Gain", (-0.08 * top, top))
    return Figure("The gain of every threshold", x, y, layers, click=Click(x="dragged_to"))


def _impurity_curves(groups: Ints, measure: str) -> Figure:
    """Along the straight line of class mixtures on which the parent and its two sides lie."""
    shares = shares_of(groups)
    shares[groups.sum(axis=1) == 0] = shares[0]
    two = shares.shape[1] == 2
    along = np.linspace(0, 1, 101)
    start, end = np.eye(2) if two else shares[1:]
    mixtures = start + along[:, None] * (end - start)
    x = shares[:, 1] if two else np.array([groups[2].sum() / groups[0].sum(), 0, 1])
    y = MEASURES[measure](shares)
    mean = groups[1:].sum(axis=1) @ y[1:] / groups[0].sum()
    layers: list[Layer] = [
        Lines(
            along,
            MEASURES[key](mixtures),
            INK if key == measure else MUTED,
            width=2.25 if key == measure else 1.25,
            dash=dash,
            name=name,
        )
        for (key, name), dash in zip(NAMES.items(), DASHES, strict=True)
    ]
    layers += [
        Segments(x[1], y[1], x[2], y[2], faded(ACCENT, 0.55), width=1.5),
        Segments(x[0], mean, x[0], y[0], ACCENT, width=4, name="Gain"),
        Points(x, y, ACCENT, size=9),
        Labels(x, y, ["Before", "Yes", "No"], shift=(0, 13)),
    ]
    title = "Share of the second class" if two else "Mixture of the two sides"
    top = 1.12 * np.log2(shares.shape[1])
    axes = Axis(title, (-0.04, 1.04)), Axis("Impurity", (0, top))
    return Figure("The gain is the drop to the chord", *axes, layers, weight=1.4)


def _script(data: Dataset, feature: int, threshold: float, measure: str) -> str:
    body = f"""
        def impurity(y):
            p = np.unique(y, return_counts=True)[1] / len(y)
            return {SOURCES[measure]}

        def gain(feature, threshold):
            yes = X_train[:, feature] <= threshold
            return impurity(y_train) - sum(side.mean() * impurity(y_train[side]) for side in (yes, ~yes))

        print("gain:", gain({feature}, {literal(threshold)}))
        print("best_gain:", max(gain(feature, value) for feature in (0, 1) for value in X_train[:, feature]))
    """
    return script("The gain of a cut", "", body, data)


TAB = Tab(
    "cut",
    "Choose a cut",
    view,
    presets=[
        Preset(
            "Errors cannot see it",
            {"data": "imbalanced", "noise": 0.6, "measure": "misclassification", "feature": "across", "cut": 0.6},
            "Both sides keep the same majority, so the gain is zero. Switch to Gini.",
        ),
        Preset("No good first cut", {"data": "xor", "cut": 0.5}, "The cut that XOR needs gains next to nothing."),
        Preset(
            "Three species", {"data": "penguins", "feature": "across", "cut": 0.4}, "One cut sets one species apart."
        ),
    ],
    challenges=[
        Challenge(
            "On the penguins, find a cut that gains at least 98% of what the best one does.",
            start={"data": "penguins"},
            free=("cut", "dragged_to", "feature"),
            solved=lambda r: r.gain >= 0.98 * r.best_gain,
            solution={"feature": "across", "cut": 0.39},
            hint="Try both features, and watch the curve under the picture.",
            explanation="A tree does just this at every node: it tries every threshold of every feature.",
        )
    ],
)
