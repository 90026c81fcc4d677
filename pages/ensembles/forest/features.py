"""Out-of-bag error against the features that a split may try, on any table."""

from dataclasses import replace
from math import isqrt

import numpy as np

from components.colors import ACCENT, INK, series_color
from components.figures import Axis, Click, Figure
from components.layers import Labels, Layer, Lines, Points, Rule
from components.scores import existing
from models.dataset import Dataset
from models.forest import ForestSpec
from models.forest_study import Sweep, count_columns, sweep_counts, sweep_features
from models.grid import padded
from pages.ensembles.forest.common import (
    METHODS,
    TREES,
    TREES_AXIS,
    error_axis,
    error_format,
    errors_source,
    forest_readouts,
    forest_script,
    table_columns,
    table_notices,
    table_rows,
)
from services.lab import Challenge, Preset, Question, Tab
from services.settings import Integer, Values
from services.stages import job
from services.view import Readout, View, show

_sweep = job(sweep_features, "Growing forests")
_COLORS = {"forest": series_color(0), "extra": series_color(2), "bagging": series_color(1)}
_SYMBOLS = {"forest": "circle", "extra": "triangle-up"}


def view(s: Values) -> View:
    data = table_rows(s)
    columns, spec, last = count_columns(data.train), ForestSpec(trees=TREES, leaf=s.leaf, seed=s.seed), s.trees - 1
    tried = min(s.features, columns)
    sweep = _sweep(data, spec, sweep_counts(columns))
    if ("forest", tried) not in sweep:
        sweep = sweep | _sweep(data, spec, (tried,))
    chosen, bagged, style = sweep["forest", tried], sweep["forest", columns], error_format(data)
    spec = replace(spec, trees=s.trees, features=tried)
    capped = f"This table has only {columns} columns to choose from, so every split tries them all: that is bagging."
    return View(
        _against_features(data, sweep, tried, s.trees),
        sentence=_sentence(sweep, tried, columns, last, style),
        readouts=forest_readouts(
            data,
            chosen.bag,
            chosen.test_errors,
            s.trees,
            Readout("bagging_error", "Bagging's error", existing(bagged.bag.errors[last]), style),
        ),
        side={
            "strength": _strength_against_correlation(data, sweep, tried),
            "trees": _against_trees(data, sweep, tried, columns, s.trees),
        },
        equation=r"P(\text{a column is on offer}) \qquad =\frac{m}{d}=\frac{«tried»}{«columns»}=«offered»",
        slots={
            "tried": tried,
            "columns": columns,
            "offered": show(tried / columns, ".0%"),
            "bagging_correlation": show(bagged.bag.correlation, ".2f"),
            "bagging_tree_error": show(bagged.bag.tree_error, style),
            "source": data.source,
            "all_trees": TREES,
        },
        notices=[*table_notices(data), *[capped] * (s.features > columns)],
        marks={"features": {isqrt(columns): "√d", columns: "all"}},
        data=data,
        script=lambda: forest_script("A random forest, scored out of bag", data, spec, columns, errors_source(data)),
    )


def _sentence(sweep: Sweep, tried: int, columns: int, last: int, style: str) -> str:
    ours, bagged = sweep["forest", tried].bag, sweep["forest", columns].bag
    if np.isnan(ours.errors[last]):
        return "Every row is in every sample so far, so there is no out-of-bag error yet. Add trees or rows."
    error = show(ours.errors[last], style)
    if tried == columns:
        return f"Every split tries every column, which is plain bagging. Its out-of-bag error is {error}."
    return (
        f"Trying {tried} of {columns} columns at each split gives an out-of-bag error of {error}, against "
        f"{show(bagged.errors[last], style)} for bagging. The trees' mistakes correlate at "
        f"{show(ours.correlation, '.2f')}, against {show(bagged.correlation, '.2f')}."
    )


def _curves(places: dict[tuple[str, int], tuple[float, float]], *, named: bool) -> list[Layer]:
    """A line for each method, through the place of each of its forests."""
    counts = sorted({count for _, count in places})
    layers: list[Layer] = []
    for method, symbol in _SYMBOLS.items():
        (x, y), color = np.array([places[method, count] for count in counts]).T, _COLORS[method]
        layers.append(Lines(x, y, color, width=2.5, hover=False))
        layers.append(Points(x, y, color, symbol=symbol, size=9, name=METHODS[method] * named))
    x, y = places["forest", counts[-1]]
    return [*layers, Points([x], [y], _COLORS["bagging"], symbol="square", size=12, name="Bagging" * named)]


def _against_features(data: Dataset, sweep: Sweep, tried: int, trees: int) -> Figure:
    places = {key: (float(key[1]), float(scores.bag.errors[trees - 1])) for key, scores in sweep.items()}
    # The first few trees err so much that an axis which held them would flatten the finished curves.
    fewest = max(step for step in (1, 10, 100) if step <= trees)
    reached = np.array([scores.bag.errors[fewest - 1 :] for scores in sweep.values()])
    columns = max(count for _, count in sweep)
    ticks = {float(count): str(count) for count in sweep_counts(columns)}
    return Figure(
        f"Forests of {trees} tree{'s' * (trees > 1)}",
        Axis("Columns tried at each split", (0.88, 1.14 * columns), log=True, ticks=ticks),
        error_axis(data, "out-of-bag", reached, from_zero=False),
        [Rule(x=tried, color=ACCENT), *_curves(places, named=True)],
        click=Click("features"),
    )


def _strength_against_correlation(data: Dataset, sweep: Sweep, tried: int) -> Figure:
    places = {key: (scores.bag.correlation, scores.bag.tree_error) for key, scores in sweep.items()}
    correlations, errors = np.array(list(places.values())).T
    ours = {count: place for (method, count), place in places.items() if method == "forest"}
    x, y = np.array(list(ours.values())).T
    layers = [
        *_curves(places, named=False),
        Points([ours[tried][0]], [ours[tried][1]], ACCENT, size=18, hollow=True),
        Labels(x, y, [str(count) for count in ours], size=11, shift=(11, 11)),
    ]
    across = Axis("Correlation of mistakes", padded(correlations[~np.isnan(correlations)], 0.15))
    up = error_axis(data, "", errors, from_zero=False)
    return Figure("Single trees, by columns tried", across, up, layers)


def _against_trees(data: Dataset, sweep: Sweep, tried: int, columns: int, trees: int) -> Figure:
    counts, chosen = np.arange(1, TREES + 1), sweep["forest", tried]
    shown = {"bagging": sweep["forest", columns], "extra": sweep["extra", tried], "forest": chosen}
    layers: list[Layer] = [Rule(x=trees, color=ACCENT)]
    layers += [Lines(counts, scores.bag.errors, _COLORS[method]) for method, scores in shown.items()]
    layers.append(Lines(counts, chosen.test_errors, INK, width=1.25, dash="dash", name="Forest on test rows"))
    reached = np.array([chosen.test_errors, *(scores.bag.errors for scores in shown.values())])
    title = "Out of bag, as trees are added"
    return Figure(title, TREES_AXIS, error_axis(data, "", reached), layers, click=Click("trees"))


SETTINGS = [
    Integer(
        "features",
        "Features per split",
        lambda s: isqrt(table_columns(s)),
        1,
        100,
        log=True,
        help="How many columns each split chooses among, drawn afresh. Each category counts as a column.",
        tabs=("features",),
        resets_with=("table", "target"),
    )
]

TAB = Tab(
    "features",
    "Features per split",
    view,
    presets=[
        Preset("One feature", {"features": 1}, "The least alike trees, but each is too weak."),
        Preset("All features", {"features": 16}, "Bagging has the best single trees, and not the best forest."),
        Preset(
            "Predict a number",
            {"table": "penguins", "target": "body_mass_g"},
            "The trees' outputs are averaged, and the error is a mean square.",
        ),
    ],
    challenges=[
        Challenge(
            "Beat bagging's out-of-bag error with trees that are each wrong more than 40% of the time.",
            start={"features": 16},
            free=("features",),
            solved=lambda r: r.oob_error < r.bagging_error and r.tree_error > 0.4,
            solution={"features": 4},
            hint="Weak trees can win if they go wrong on different rows.",
            explanation="The trees' wrong answers scatter over 25 letters, while their right answers agree.",
        )
    ],
    questions=[
        Question(
            "Each split may try 2 columns in place of all 16. What happens to the single trees?",
            ("They get better and more alike", "They get worse and less alike", "Nothing: only the speed changes"),
            answer=1,
            before={"features": 16},
            after={"features": 2},
            holds=lambda before, after: after.tree_error > before.tree_error and after.correlation < before.correlation,
            explanation="The best split is often not on offer, so each tree takes its own second-best route.",
        )
    ],
)
