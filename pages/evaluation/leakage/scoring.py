"""Scoring on training rows, plainly or under the name of cross-validation."""

from dataclasses import replace
from textwrap import dedent

import numpy as np

from components.colors import ACCENT, INK, MUTED
from components.data_settings import load_plane
from components.drawable import drawable
from components.figures import Axis, Click, Figure
from components.layers import Boxes, Labels, Layer, Lines, Rule
from components.regions import regions, surface_of
from components.scripts import script
from components.surface import boundary, data_points, mistakes, plane_figure
from models.dataset import TRAIN, VALIDATION, Dataset
from models.scoring_leakage import DEEPEST, FOLDS, DepthStudy, Scored, score_depths
from pages.evaluation.leakage.common import HONEST, LEAKY, procedure_colors
from services.lab import Challenge, Preset, Question, Tab
from services.settings import Integer, Player, Values
from services.stages import job
from services.view import Readout, View, show

_score = job(score_depths, "Growing trees", when=lambda data, seed: len(data.train) > 800)
_ACCURACY = Axis("Accuracy", (0.3, 1.08), format=".0%")


@drawable
def training_view(s: Values) -> View:
    plane = load_plane(s)
    data = plane.data
    study = _score(data, s.seed)
    scored = study.depths[s.depth - 1]
    predicted = scored.tree.predict(data.X).argmax(axis=1)
    layers = [*regions(plane.grid, scored.tree.surface(plane.grid)), *data_points(data), mistakes(data, predicted)]
    train, folded = scored.train_accuracy, float(scored.unseen.mean())
    verdict = "It is reciting" if train - folded > 0.05 else "It has little to recite here"
    tested = f", and the test rows {scored.test_accuracy:.1%}" if len(data.test) else ""
    return View(
        plane_figure(f"A tree of depth up to {s.depth}", plane, layers),
        sentence=f"The tree gets {train:.1%} of its own training rows right. {verdict}: cross-validation gives "
        f"{folded:.1%}{tested}.",
        readouts=[
            Readout("train_accuracy", "Training rows", train, ".1%"),
            Readout("cv_honest", "Five folds", folded, ".1%"),
            Readout("test_accuracy", "Test rows", scored.test_accuracy, ".1%"),
        ],
        side={"depths": _along_depth(study, s.depth)},
        equation=r"\text{optimism}=«train_accuracy»-«cv_honest»=«optimism»",
        slots={
            "optimism": show(train - folded, ".1%"),
            "depth_by_train": int(np.argmax([each.train_accuracy for each in study.depths])) + 1,
            "depth_by_cv": int(np.argmax([each.unseen.mean() for each in study.depths])) + 1,
        },
        notices=data.notices,
        data=data,
        script=lambda: _script(s, data, _TRAINING_BODY),
    )


def _along_depth(study: DepthStudy, depth: int) -> Figure:
    depths = np.arange(1, DEEPEST + 1)
    train, folded, test = np.transpose([(d.train_accuracy, d.unseen.mean(), d.test_accuracy) for d in study.depths])
    layers = [
        Rule(x=depth),
        Lines(depths, train, LEAKY, width=2.5, name="Training"),
        Lines(depths, folded, HONEST, width=2.5, name="CV"),
        Lines(depths, test, INK, dash="dash", width=1.5, name="Test"),
    ]
    return Figure(
        "Accuracy against depth", Axis("Depth", (0.5, DEEPEST + 0.5)), _ACCURACY, layers, click=Click("depth")
    )


@drawable
def folds_view(s: Values) -> View:
    plane = load_plane(s)
    data, grid = plane.data, plane.grid
    study = _score(data, s.seed)
    scored, held = study.depths[s.depth - 1], study.folds[s.fold - 1][1]
    refit, train = scored.refits[s.fold - 1], data.train
    split = np.where(np.isin(np.arange(len(train)), held), VALIDATION, TRAIN)
    folded = replace(data, X=train.X, y=train.y, split=split)
    judge, name = (scored.tree, "Already fitted") if s.focus == "mistake" else (refit, "Refitted")
    judged = np.where(split == TRAIN, train.y, judge.predict(train.X).argmax(axis=1))
    fitted = boundary(grid, surface_of(scored.tree.surface(grid)), ACCENT, dash="dot", name="Already fitted")
    layers = [
        *regions(grid, judge.surface(grid), name=name),
        *[fitted] * (s.focus == "both"),
        *data_points(folded),
        mistakes(folded, judged),
    ]
    leaky, honest = float(scored.seen.mean()), float(scored.unseen.mean())
    return View(
        plane_figure(f"Fold {s.fold} of {FOLDS} is held out", plane, layers),
        sentence=f"The fitted tree has seen every fold, so its “cross-validation” gives {leaky:.1%}, which is its "
        f"training score over again. Refitting without each fold gives {honest:.1%}.",
        readouts=[
            Readout("cv_leaky", "Already fitted", leaky, ".1%"),
            Readout("cv_honest", "Refitted", honest, ".1%"),
            Readout("train_accuracy", "Training rows", scored.train_accuracy, ".1%"),
        ],
        side={"folds": _fold_bars(scored, s.fold, *procedure_colors(s))},
        equation=r"\text{CV}=\frac{1}{5}\sum_{k=1}^{5}\text{accuracy}\left(f^{-k},\ \text{fold }k\right)=«cv_honest»",
        notices=data.notices,
        data=data,
        script=lambda: _script(s, data, _FOLDS_BODY),
    )


def _fold_bars(scored: Scored, fold: int, leaky: str, honest: str) -> Figure:
    places, floor = np.arange(1, FOLDS + 1), np.zeros(FOLDS)
    layers: list[Layer] = [Boxes([fold - 0.5], [0], [fold + 0.5], [1.1], f"{MUTED}/0.15")]
    for left, scores, color, name in (
        (-0.4, scored.seen, leaky, "Already fitted"),
        (0, scored.unseen, honest, "Refitted"),
    ):
        layers.append(Boxes(places + left, floor, places + left + 0.4, scores, color, name=name))
        layers.append(
            Labels(places + left + 0.2, scores, [f"{100 * each:.0f}" for each in scores], size=10, shift=(0, 8))
        )
    folds = Axis("Fold", (0.5, FOLDS + 0.5), ticks={place: str(place) for place in range(1, FOLDS + 1)}, grid=False)
    return Figure("Accuracy on each fold", folds, replace(_ACCURACY, range=(0, 1.1)), layers, click=Click("fold"))


_TRAINING_BODY = """
    print("train_accuracy:", tree.score(X_train, y_train))  # the mistake
    if len(y_test):
        print("test_accuracy:", tree.score(X_test, y_test))
"""
_FOLDS_BODY = """
    # The mistake: one fitted tree is scored on folds that it was grown on.
    seen = [tree.score(X_train[held], y_train[held]) for _, held in folds.split(X_train, y_train)]
    print("cv_leaky:", np.mean(seen))
"""
_HONEST_BODY = """
    # The fix: cross_val_score grows a fresh tree without each fold.
    print("cv_honest:", cross_val_score(tree, X_train, y_train, cv=folds).mean())
"""


def _script(s: Values, data: Dataset, mistake: str) -> str:
    imports = """
        from sklearn.model_selection import StratifiedKFold, cross_val_score
        from sklearn.tree import DecisionTreeClassifier
    """
    opening = f"""
        tree = DecisionTreeClassifier(max_depth={s.depth}, random_state=0).fit(X_train, y_train)
        folds = StratifiedKFold({FOLDS}, shuffle=True, random_state={s.seed})
    """
    body = "".join(map(dedent, (opening, mistake, _HONEST_BODY)))
    return script("Scoring a tree on rows that it has seen", imports, body, data)


TABS_WITH_PLANE = ("training", "folds")
SETTINGS = [
    Integer("depth", "Tree depth", 12, 1, DEEPEST, help="A deeper tree can memorize more.", tabs=TABS_WITH_PLANE),
    Player("fold", "Fold", 1, 1, FOLDS, help="The fold that is held out.", tabs=("folds",)),
]

TRAINING_TAB = Tab(
    "training",
    "Training rows",
    training_view,
    presets=[
        Preset(
            "Next to no signal",
            {"data": "overlap", "noise": 1, "depth": DEEPEST},
            "The labels are mostly chance, and the training score hardly notices.",
        ),
        Preset("Too small to memorize", {"depth": 2}, "With four leaves the three scores are close."),
    ],
    challenges=[
        Challenge(
            "Bring the training score within 4 points of the cross-validated one, and keep that above 75%.",
            free=("depth",),
            solved=lambda r: r.train_accuracy - r.cv_honest < 0.04 and r.cv_honest > 0.75,
            solution={"depth": 2},
            hint="The gap measures what the tree has memorized.",
            explanation="A shallow tree has too few leaves to give noisy points their own, so it scores alike on "
            "rows that it has and has not seen.",
        )
    ],
)

FOLDS_TAB = Tab(
    "folds",
    "Fitted, then folded",
    folds_view,
    presets=[
        Preset("Noisy labels", {"noise": 0.9}, "The refitted score drops. The other does not notice."),
        Preset("A stump", {"depth": 1}, "A model that cannot memorize hides the mistake, which is still there."),
    ],
    questions=[
        Question(
            "The noise rises from 0.1 to 0.6. What happens to the already fitted tree's “cross-validation” score?",
            ("It falls with the honest score", "It stays near 100%"),
            answer=1,
            before={"noise": 0.1, "depth": DEEPEST},
            after={"noise": 0.6},
            holds=lambda before, after: after.cv_leaky > 0.97 and after.cv_honest < before.cv_honest - 0.15,
            explanation="A deep tree memorizes noisy rows as easily as clean ones, and every fold is made of them.",
        )
    ],
)
