"""Impurity importance beside out-of-bag permutation importance, with planted columns."""

from dataclasses import dataclass

import numpy as np

from components.colors import MUTED, series_color
from components.figures import Axis, Figure
from components.layers import Boxes, Labels, Layer, Rule
from components.scores import existing, rows_axis
from components.scripts import literal
from components.table_settings import ColumnChoice, chosen_table
from models.dataset import Dataset
from models.forest import ForestSpec
from models.forest_study import Importances, weigh_features, with_copies, with_noise
from models.scaling import fit_scaler
from pages.ensembles.forest.common import TREES, error_format, forest_script, table_notices, table_rows
from services.lab import Challenge, Preset, Tab
from services.settings import Choice, Integer, Toggle, Values, shorten
from services.stages import job, stage
from services.view import Readout, View, show

_weigh = job(weigh_features, "Shuffling features")
_with_copies, _with_noise = stage(with_copies), stage(with_noise)
_MOST_BARS = 20
_NOISE, _FAMILY, _OTHER = series_color(1), series_color(2), series_color(0)


@dataclass(frozen=True)
class _Bar:
    name: str
    impurity: float
    permutation: float
    color: str


def view(s: Values) -> View:
    data = table_rows(s)
    own, watched = len(data.features), data.features.index(s.feature)
    family = (watched, *range(own, own + s.copies))
    data = _with_copies(data, watched, s.copies, s.seed) if s.copies else data
    data = _with_noise(data, s.seed) if s.junk else data
    spec, style = ForestSpec(s.method, TREES, leaf=s.leaf, seed=s.seed), error_format(data)
    weighed = _weigh(data, spec, family)
    together = bool(s.copies) and s.shuffle == "together"
    bars = _bars(data, weighed, family, together, s.junk)
    ours = next(bar for bar in bars if bar.color == _FAMILY)
    if not together:
        ours = _Bar(s.feature, weighed.impurity[watched], weighed.permutation[watched], _FAMILY)
    readouts = [
        Readout("feature_impurity", f"{shorten(s.feature, 10)}: impurity", ours.impurity, ".1%"),
        Readout("feature_permutation", f"{shorten(s.feature, 10)}: shuffled", ours.permutation, style),
        Readout("oob_error", "Out-of-bag error", existing(weighed.oob_error), style),
    ]
    if s.junk:
        readouts += [
            Readout("noise_impurity", "Noise: impurity", weighed.impurity[-1], ".1%"),
            Readout("noise_permutation", "Noise: shuffled", weighed.permutation[-1], style),
        ]
    shown = [bar for rank, bar in enumerate(bars) if rank < _MOST_BARS or bar.color != _OTHER]
    cut = f"The bars are the {_MOST_BARS} features that rank highest by impurity, and the watched and planted ones."
    rise = Axis("Rise in error" if data.classes else "Rise in squared error", None, format=".3~%" * bool(data.classes))
    return View(
        _figure("Impurity removed from the training rows", Axis("Share", None, format=".0%"), shown, "impurity", ".1%"),
        sentence=_sentence(s, weighed, ours, data.features[:own], style),
        readouts=readouts,
        side={"permutation": _figure("Shuffled in each tree's out-of-bag rows", rise, shown, "permutation", style)},
        equation=r"\frac{1}{«all_trees»}\sum_{b}\left(\text{error}_b^{\text{shuffled}}-\text{error}_b\right) \qquad "
        r"=«feature_permutation»",
        slots={"all_trees": TREES, "source": data.source, "watched": ours.name},
        notices=[*table_notices(data), *[cut] * (len(shown) < len(bars))],
        data=data,
        script=lambda: _script(data, spec, {"feature": family if together else family[:1]}, s.junk),
    )


def _bars(data: Dataset, weighed: Importances, family: tuple[int, ...], together: bool, junk: bool) -> list[_Bar]:
    """In falling order of impurity importance."""
    bars = []
    for feature, name in enumerate(data.features):
        color = _FAMILY if feature in family else _NOISE if junk and feature == len(data.features) - 1 else _OTHER
        if not (together and feature in family):
            bars.append(_Bar(shorten(name, 20), weighed.impurity[feature], weighed.permutation[feature], color))
    if together:
        name = f"{shorten(data.features[family[0]], 14)} + {len(family) - 1} {'copies' if family[2:] else 'copy'}"
        bars.append(_Bar(name, float(weighed.impurity[list(family)].sum()), weighed.together, _FAMILY))
    return sorted(bars, key=lambda bar: -bar.impurity)


def _sentence(s: Values, weighed: Importances, ours: _Bar, real: tuple[str, ...], style: str) -> str:
    name, rise = shorten(s.feature), show(ours.permutation, style)
    if s.copies and s.shuffle == "together":
        return f"Shuffled as one, {name} and its copies raise the error by {rise}: no copy is left to stand in."
    if s.copies:
        return (
            f"{name} shares its credit with its copies. Shuffled alone it costs {rise}; together they "
            f"cost {show(weighed.together, style)}."
        )
    if s.junk:
        outranked = np.sum(weighed.impurity[: len(real)] < weighed.impurity[-1])
        top = weighed.permutation[: len(real)].argmax()
        return (
            f"By impurity, pure noise outranks {outranked} of the {len(real)} real features. Shuffling it adds "
            f"{show(weighed.permutation[-1], style)} to the error; shuffling {shorten(real[top], 20)} adds "
            f"{show(weighed.permutation[top], style)}."
        )
    return f"{name} gets {ours.impurity:.1%} of the impurity importance, and shuffling it changes the error by {rise}."


def _figure(title: str, axis: Axis, bars: list[_Bar], score: str, style: str) -> Figure:
    values, rows = np.array([getattr(bar, score) for bar in bars]), np.arange(len(bars))
    low, high = min(values.min(), 0), max(values.max(), 0)
    span = high - low or 1
    style = style or (f".{max(2 - int(np.floor(np.log10(span))), 0)}f" if 1e-3 < span < 1e3 else "")  # one precision
    layers: list[Layer] = [
        Boxes(np.zeros(len(bars)), rows - 0.36, values, rows + 0.36, [bar.color for bar in bars]),
        Rule(x=0, color=MUTED, dash="solid", width=1),
        Labels(values.clip(0), rows, [show(value, style) for value in values], size=11, align="left", shift=(4, 0)),
    ]
    across = Axis(axis.title, (low - 0.02 * span, high + 0.2 * span), format=axis.format)
    return Figure(title, across, rows_axis([bar.name for bar in bars]), layers, weight=max(len(bars) / 12, 1))


def _script(data: Dataset, spec: ForestSpec, groups: dict[str, tuple[int, ...]], junk: bool) -> str:
    sources = fit_scaler(data.train.X, "none", data.categorical).sources
    groups = groups | ({"noise": (len(data.features) - 1,)} if junk else {})
    columns = ", ".join(f'"{name}": {literal(np.flatnonzero(np.isin(sources, each)))}' for name, each in groups.items())
    body = f"""
        for name, columns in {{{columns}}}.items():  # a category is several columns
            random, rises = np.random.default_rng({spec.seed}), []
            for tree, unseen in zip(forest.estimators_, left_out):
                if unseen.any():
                    X, y = X_train[unseen], y_train[unseen]
                    intact = error(outputs(tree, X), y)
                    X[:, columns] = X[random.permutation(len(y))][:, columns]
                    rises.append(error(outputs(tree, X), y) - intact)
            print(f"{{name}}_impurity:", forest.feature_importances_[columns].sum())
            print(f"{{name}}_permutation:", np.mean(rises))
    """
    return forest_script("Two kinds of feature importance", data, spec, len(sources), body)


def _features(s: Values) -> dict[str, str]:
    return {name: shorten(name) for name in chosen_table(s).chosen if name != s.target}


_HERE = ("importance",)
SETTINGS = [
    Toggle(
        "junk",
        "Add a noise column",
        True,
        help="Random numbers, unrelated to everything.",
        tabs=_HERE,
        group="Data options",
    ),
    ColumnChoice(
        "feature",
        "Watch",
        lambda s: next(iter(_features(s)), ""),
        {},
        help="The feature that the readouts follow, and that is copied.",
        style="select",
        narrow=_features,
        tabs=_HERE,
        resets_with=("table", "target"),
    ),
    Integer("copies", "Correlated copies", 0, 0, 5, help="Near repeats of the watched feature.", tabs=_HERE),
    Choice(
        "shuffle",
        "Score the copies",
        "alone",
        {"alone": "One by one", "together": "Together"},
        help="Together, the feature and its copies count as one, and are shuffled in the same order.",
        tabs=_HERE,
        when=lambda s: s.copies > 0,
    ),
]

_BILLS = {"table": "penguins", "feature": "bill_length_mm", "junk": False}
TAB = Tab(
    "importance",
    "Importance",
    view,
    wide_side=True,
    presets=[
        Preset("Copies share the credit", _BILLS | {"copies": 4}, "The best feature sinks under both measures."),
        Preset(
            "Shuffle them together",
            _BILLS | {"copies": 4, "shuffle": "together"},
            "As one group, the feature is back on top.",
        ),
        Preset("Larger leaves", {"leaf": 30}, "With fewer chance splits, the noise column gets less credit."),
    ],
    challenges=[
        Challenge(
            "Cut the noise column's impurity importance to under 4%.",
            free=("leaf", "method"),
            solved=lambda r: r.noise_impurity < 0.04,
            solution={"leaf": 40},
            hint="Where in a tree does a useless column win a split?",
            explanation="In a small node some threshold on any finely measured column separates the rows by chance.",
        )
    ],
)
