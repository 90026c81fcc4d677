"""A tree grown split by split, beside its regions."""

import numpy as np

from components.colors import ACCENT, INK, TEST_COLOR, TRAIN_COLOR, faded
from components.data_settings import load_plane
from components.drawable import drawable
from components.figures import Axis, Click, Figure
from components.layers import Layer, Lines, Points, Rule
from components.scores import existing
from components.scripts import script
from components.surface import data_points, mistakes, plane_figure
from components.tree_picture import cut_lines, diagram, leaf_boxes, question
from data.plane import Plane
from models.dataset import TEST, TRAIN, Dataset
from models.tree_growth import MOST_SPLITS, Growth, grow
from services.lab import Challenge, Preset, Question, Tab
from services.settings import Choice, Integer, Player, Values
from services.stages import stage
from services.view import Readout, View, show

_grow = stage(grow)
_HERE = ("grow",)

SETTINGS = [
    Integer("depth", "Greatest depth", 3, 1, 20, help="The most questions on the way to a leaf.", tabs=_HERE),
    Integer("leaf", "Smallest leaf", 1, 1, 100, log=True, help="No cut may leave fewer points on a side.", tabs=_HERE),
    Choice(
        "impurity",
        "Impurity",
        "gini",
        {"gini": "Gini", "entropy": "Entropy"},
        help="The measure that each cut lowers as far as it can.",
        tabs=_HERE,
    ),
    Player("splits", "Splits", MOST_SPLITS, 0, MOST_SPLITS, help="How far the tree has grown.", tabs=_HERE),
]


@drawable
def view(s: Values) -> View:
    plane = load_plane(s)
    data, window = plane.data, plane.grid
    growth = _grow(data, s.depth, s.leaf, s.impurity, s.seed)
    splits = min(s.splits, growth.splits)
    tree, newest = growth.after(splits), growth.parents[:splits][-1:]
    layers = [
        leaf_boxes(tree, window),
        cut_lines(tree, window, faded(INK, 0.7), width=1.25, pinnable=True),
        cut_lines(tree, window, ACCENT, newest, width=3.5, name="Newest cut"),
        *data_points(data),
        mistakes(data, tree.predict(data.X).argmax(axis=1)),
    ]
    train, _, test = growth.accuracies[:, splits]
    impurity = tree.weight[tree.is_leaf] @ tree.impurity[tree.is_leaf] / tree.weight[0]
    capped = f"The tree stops at {MOST_SPLITS} splits here. Its other limits would allow more."
    return View(
        plane_figure("Each leaf is a rectangle", plane, layers),
        sentence=_sentence(plane, growth, splits),
        readouts=[
            Readout("train_accuracy", "Train accuracy", train, ".1%"),
            Readout("test_accuracy", "Test accuracy", existing(test), ".1%"),
            Readout("leaves", "Leaves", splits + 1),
            Readout("leaf_impurity", "Impurity left", impurity, ".3f"),
        ],
        side={"tree": diagram(tree, growth.tree, newest, data, window), "accuracy": _accuracy(growth, splits)},
        equation=r"\sum_{\ell=1}^{«leaves»}\frac{n_\ell}{«n_train»}\,I_\ell=«leaf_impurity» \qquad I_\ell="
        + (r"1-\sum_k p_{\ell k}^2" if s.impurity == "gini" else r"-\sum_k p_{\ell k}\log_2 p_{\ell k}"),
        slots={"n_train": len(data.train), "root_impurity": tree.impurity[0]},
        notices=[*[capped] * (growth.splits == MOST_SPLITS), *data.notices],
        last_step=growth.splits,
        data=data,
        script=lambda: _script(data, s, splits),
    )


def _sentence(plane: Plane, growth: Growth, splits: int) -> str:
    tree, (train, _, test) = growth.tree, growth.accuracies[:, splits]
    scores = f"{train:.1%} right in training" + ("" if np.isnan(test) else f" and {test:.1%} on new points")
    if not splits:
        stuck = "" if growth.splits else " No cut is possible: the points coincide, or the smallest leaf is too large."
        return f"With no split, every point gets the largest class: {scores}.{stuck}"
    if splits == growth.splits and _beyond_luck(train, test, plane.data):
        small = int((tree.weight[tree.is_leaf] <= 2).sum())
        cause = f" {small} of the {splits + 1} leaves hold only one or two points." if small > 1 else ""
        return f"Overfitting: {scores}.{cause}"
    node = growth.parents[splits - 1]
    children = [tree.left[node], tree.right[node]]
    after = tree.weight[children] @ tree.impurity[children] / tree.weight[node]
    return (
        f"Split {splits} asks {tree.weight[node]:,.0f} points “{question(tree, node, plane.data, plane.grid)}?”, and "
        f"takes their impurity from {show(tree.impurity[node], '.3f')} to {show(after, '.3f')}."
    )


def _beyond_luck(train: float, test: float, data: Dataset) -> bool:
    """Is the training accuracy well above the test accuracy, and by three standard errors of the difference?"""
    if not train - test > 0.06:
        return False
    sizes = np.array([len(data.train), len(data.test)])
    pooled = np.average([train, test], weights=sizes)
    return bool(train - test > 3 * np.sqrt(pooled * (1 - pooled) * (1 / sizes).sum()))


def _accuracy(growth: Growth, splits: int) -> Figure:
    layers: list[Layer] = [Rule(x=splits, color=INK, width=1, dash="solid")]
    for part, color, name in ((TRAIN, TRAIN_COLOR, "Train"), (TEST, TEST_COLOR, "Test")):
        scores = growth.accuracies[part]
        if not np.isnan(scores[0]):
            layers += [
                Lines(np.arange(len(scores)), scores, color, name=name),
                Points([splits], [scores[splits]], color),
            ]
    last = next(end for end in (4, 8, 16, 40, 80, MOST_SPLITS) if end >= growth.splits)
    low = np.floor(5 * np.nanmin(growth.accuracies)) / 5 - 0.02
    x = Axis("Splits", (0, 1.02 * last), ticks={tick: str(tick) for tick in range(0, last + 1, last // 4)})
    return Figure("Accuracy", x, Axis("", (low, 1.03), format=".0%"), layers, click=Click(x="splits"))


def _script(data: Dataset, s: Values, splits: int) -> str:
    limit = f"max_leaf_nodes={splits + 1}" if splits else "min_samples_split=len(y_train) + 1"
    body = f"""
        tree = DecisionTreeClassifier(
            criterion="{s.impurity}", max_depth={s.depth}, min_samples_leaf={s.leaf}, {limit}, random_state={s.seed}
        )
        tree.fit(X_train, y_train)
        print("leaves:", tree.get_n_leaves())
        print("train_accuracy:", tree.score(X_train, y_train))
        if len(y_test):
            print("test_accuracy:", tree.score(X_test, y_test))
    """
    return script("A decision tree", "from sklearn.tree import DecisionTreeClassifier", body, data)


TAB = Tab(
    "grow",
    "Grow a tree",
    view,
    wide_side=True,
    presets=[
        Preset("A stump", {"depth": 1}, "One question, two leaves: the weak learner of boosting."),
        Preset("Memorize", {"depth": 20, "noise": 0.45}, "Slivers reach out for single points. Try a new sample."),
        Preset("Larger leaves", {"depth": 20, "noise": 0.45, "leaf": 12}, "The same depth, and no room for slivers."),
        Preset("A diagonal", {"data": "overlap", "noise": 0, "depth": 8}, "A straight line costs a whole staircase."),
        Preset(
            "Greedy on XOR", {"data": "xor", "depth": 2}, "Two levels would do, but the right first cut gains nothing."
        ),
        Preset(
            "Penguins", {"data": "penguins", "depth": 2}, "Three questions in millimetres: a tree needs no scaling."
        ),
    ],
    challenges=[
        Challenge(
            "Bring the training and test accuracy within 5 points of each other, with both above 78%.",
            start={"depth": 20, "noise": 0.45},
            free=("depth", "leaf", "splits", "impurity"),
            solved=lambda r: (
                abs(r.train_accuracy - r.test_accuracy) < 0.05 and min(r.train_accuracy, r.test_accuracy) > 0.78
            ),
            solution={"splits": 3},
            hint="How many points stand behind the last cuts?",
            explanation="The early cuts rest on many points and carry over to new ones. The late ones describe noise.",
        )
    ],
    questions=[
        Question(
            "On noisy moons the greatest depth rises from 2 to 20. What happens?",
            ("Both accuracies reach 100%", "Only the training accuracy reaches 100%", "Both fall"),
            answer=1,
            before={"noise": 0.45, "depth": 2},
            after={"depth": 20},
            holds=lambda before, after: after.train_accuracy == 1 and after.test_accuracy < before.test_accuracy + 0.03,
            explanation="A deep tree can give every training point its own rectangle, which is no help with new ones.",
        )
    ],
)
