"""The surface as trees are added, with the newest trees beside it."""

from dataclasses import replace

import numpy as np

from components.colors import ACCENT, INK, TEST_COLOR, TRAIN_COLOR, VALIDATION_COLOR, class_symbol, series_color
from components.data_settings import load_plane
from components.drawable import drawable
from components.figures import Axis, Click, Figure
from components.layers import Labels, Layer, Lines, Points, Rule
from components.regions import FROM_LOW_SIDE, regions, surface_of
from components.scores import existing
from components.surface import data_points, plane_figure, rings, surface_scene
from data.plane import Plane
from models.arrays import Mask
from models.dataset import Dataset
from models.forest import Forest, ForestSpec
from models.forest_study import PlaneForest, grow_on_plane
from pages.ensembles.forest.common import METHODS, TREES, TREES_AXIS, errors_source, forest_readouts, forest_script
from services.lab import Challenge, Preset, Question, Tab
from services.settings import Choice, Values, shorten
from services.stages import job
from services.view import Readout, Twin, View

_grow = job(
    grow_on_plane, "Growing trees", when=lambda data, grid, spec, vote: len(data.train) * len(data.classes) > 700
)
_ON_SHOW = 2  # single trees


@drawable
def view(s: Values) -> View:
    plane = load_plane(s)
    data, count, vote = plane.data, s.trees, s.combine == "vote"
    spec = ForestSpec(s.method, TREES, leaf=s.leaf, depth=None if s.depth == "full" else int(s.depth), seed=s.seed)
    grown = _grow(data, plane.grid, spec, vote)
    shares, unscored = grown.surface.at(count), grown.bag.unscored(count)
    oob, train, test = (
        existing(errors[count - 1]) for errors in (grown.bag.errors, grown.train_errors, grown.test_errors)
    )
    title = f"{'Vote' if vote else 'Mean'} of {_trees(count)}"
    layers = [*regions(plane.grid, shares), *data_points(data), rings(data, data.train.X[unscored], "In every bag")]
    missing = _missing_classes(grown.forest)[:count]
    return View(
        Twin(
            lambda: plane_figure(title, plane, layers),
            lambda: surface_scene(title, plane, surface_of(shares), 1, "Lead", eye=FROM_LOW_SIDE),
        ),
        sentence=_sentence(count, oob, test, grown.bag.tree_error, int(unscored.sum())),
        readouts=forest_readouts(
            data, grown.bag, grown.test_errors, count, Readout("train_error", "Train error", train, ".1%")
        ),
        side={"trees": _newest(plane, grown.forest, count), "errors": _errors(grown, count)},
        equation=r"\hat y(x)=\underset{k}{\text{argmax}}\ \frac{1}{«trees»}\sum_{b=1}^{«trees»}"
        + (r"\mathbf{1}[T_b(x)=k]" if vote else r"p_{b,k}(x)")
        + r"\qquad P(\text{a row is in every bag})=\left(1-(1-1/«n_train»)^{«n_train»}\right)^{«trees»}=«always»",
        slots={
            "n_train": len(data.train),
            "always": (1 - (1 - 1 / len(data.train)) ** len(data.train)) ** count,
            "all_trees": TREES,
        },
        notices=[*data.notices, *_missing_notice(data, missing)],
        data=data,
        script=lambda: forest_script(
            METHODS[s.method], data, replace(spec, trees=count), 2, errors_source(data, vote=vote)
        ),
    )


def _trees(count: int) -> str:
    return "1 tree" if count == 1 else f"{count} trees"


def _sentence(count: int, oob: float | None, test: float | None, single: float, unscored: int) -> str:
    if oob is None:
        return "Every row is in every sample so far, so there is no out-of-bag error yet. Add trees or points."
    scores = f"{oob:.1%} out of bag" + ("" if test is None else f" and {test:.1%} on test points")
    if unscored:
        rows = "The ringed row is" if unscored == 1 else f"The {unscored} ringed rows are"
        return f"With {_trees(count)} the error is {scores}. {rows} in every bag, so out of bag cannot score " + (
            "it." if unscored == 1 else "them."
        )
    return f"A single tree is wrong on {single:.1%} of the rows that it has not seen. Together, {count} miss {scores}."


def _missing_classes(forest: Forest) -> Mask:
    """(B, K): the tree's sample has no row of that class."""
    return np.column_stack([forest.left_out[:, forest.y == label].all(axis=1) for label in range(forest.n_classes)])


def _missing_notice(data: Dataset, missing: Mask) -> list[str]:
    if not missing.any():
        return []
    counts = missing.sum(axis=0)
    return [
        f"{data.class_title(int(counts.argmax()))} is missing from {counts.max()} of the {len(missing)} bootstrap "
        "samples, and their trees never predict it."
    ]


def _errors(grown: PlaneForest, count: int) -> Figure:
    counts = np.arange(1, TREES + 1)
    curves = {
        "Train": (grown.train_errors, TRAIN_COLOR),
        "Out of bag": (grown.bag.errors, VALIDATION_COLOR),
        "Test": (grown.test_errors, TEST_COLOR),
    }
    highest = np.nanmax([errors for errors, _ in curves.values()])
    top = next(step for step in (0.3, 0.6, 1.02) if highest < step)
    layers: list[Layer] = [Rule(x=count, color=ACCENT)]
    layers += [Lines(counts, errors, color, name=name) for name, (errors, color) in curves.items()]
    error = Axis("Error", (-0.02 * top, top), format=".0%")
    return Figure("Error as trees are added", TREES_AXIS, error, layers, click=Click("trees"))


def _newest(plane: Plane, forest: Forest, count: int) -> Figure:
    """The last trees side by side, each under the rows of its own sample."""
    grid, train = replace(plane.grid, size=64), plane.data.train
    (left, right), (bottom, top) = grid.x_range, grid.y_range
    pitch = 1.04 * (right - left)
    layers: list[Layer] = []
    for place, member in enumerate(range(max(count - _ON_SHOW, 0), count)):
        shift, absent = place * pitch, []
        moved = replace(grid, x_range=(left + shift, right + shift))
        layers += regions(moved, forest.trees[member].surface(grid), color=INK, width=0.75, name="")
        for label in range(forest.n_classes):
            x, y = train.X[~forest.left_out[member] & (train.y == label)].T
            layers.append(Points(x + shift, y, series_color(label), symbol=class_symbol(label), size=4, hover=False))
            absent += [] if len(x) else [shorten(plane.data.class_title(label), 12)]
        name = f"Tree {member + 1}" + (f": no {', '.join(absent)}" if absent else "")
        layers.append(Labels([left + shift], [top], [name], size=11, align="left", shift=(3, -9), bold=True))
    across = Axis("", (left, right + (_ON_SHOW - 1) * pitch), hidden=True)
    up = Axis("", (bottom, top), hidden=True)
    return Figure("The newest trees, each alone", across, up, layers, weight=0.6)


_HERE = ("surface",)
SETTINGS = [
    Choice(
        "depth",
        "Depth limit",
        "full",
        {"1": "1", "2": "2", "4": "4", "full": "None"},
        help="A forest's trees are usually grown in full. Depth 1 gives stumps.",
        tabs=_HERE,
    ),
    Choice(
        "combine",
        "Combine by",
        "mean",
        {"mean": "Mean share", "vote": "Vote"},
        help="Average the leaves' class shares, as scikit-learn does, or give each tree one vote.",
        tabs=_HERE,
        group="Model",
    ),
]

TAB = Tab(
    "surface",
    "Adding trees",
    view,
    presets=[
        Preset("Three trees", {"trees": 3}, "A quarter of the rows are in all three bags. Press play: the rings go."),
        Preset("Extra trees", {"method": "extra"}, "Wilder single trees, and a rounder boundary from their mean."),
        Preset(
            "Stumps do not team up",
            {"data": "rings", "method": "bagging", "depth": "1"},
            "No stump knows of the others, so 200 of them still get training rows wrong. Boosting would not.",
        ),
        Preset(
            "A sample without a class",
            {"data": "imbalanced", "n": 20, "trees": 8},
            "A tree that never met the rare class paints everything one colour.",
        ),
        Preset(
            "Vote or mean?",
            {"leaf": 30, "combine": "vote"},
            "Mixed leaves vote as if they were sure. Switch to the mean share under Model.",
        ),
    ],
    challenges=[
        Challenge(
            "Give every training row an out-of-bag prediction with at most 20 trees.",
            start={"trees": 3},
            free=("trees",),
            solved=lambda r: r.never_out == 0 and r.trees <= 20,
            solution={"trees": 20},
            hint="Each new sample holds a row with chance 0.632. Watch the rings.",
            explanation="The share in every bag is 0.632 to the power B, which falls under 1 in 225 at twelve trees.",
        )
    ],
    questions=[
        Question(
            "The forest grows from 20 trees to 200. Does it begin to overfit?",
            ("Yes: the out-of-bag error climbs", "No: the error levels off"),
            answer=1,
            before={"trees": 20},
            after={"trees": 200},
            holds=lambda before, after: after.oob_error < before.oob_error + 0.01,
            explanation="More trees only estimate the same mean more exactly. No tree chases the others' mistakes.",
        )
    ],
)
