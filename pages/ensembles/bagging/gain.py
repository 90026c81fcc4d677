"""The gain from bagging for three classifiers."""

import numpy as np

from components.colors import ACCENT, series_color
from components.data_settings import load_plane
from components.drawable import drawable
from components.figures import Axis, Click, Figure
from components.layers import Layer, Lines, Rule
from components.regions import regions, surface_of
from components.rounds import ceiling
from components.scores import columns_axis, fewer_folds_notice, paired_bars
from components.scripts import script
from components.surface import boundary, data_points, plane_figure
from models.bagging import MEMBERS
from models.bagging_gain import CLASSIFIERS, FOLDS, REPEATS, Gains, measure_gains, staged_surfaces
from models.dataset import Dataset
from pages.ensembles.bagging.common import BAGGED, BAGS_AXIS, NAMES, SINGLE
from services.lab import Preset, Tab
from services.settings import Choice, Values
from services.stages import job
from services.view import Readout, View, show

_measure, _surfaces = job(measure_gains, "Cross-validating"), job(staged_surfaces, "Bagging")
_MODELS = {
    "tree": "DecisionTreeClassifier(random_state=seed)",
    "stump": "DecisionTreeClassifier(max_depth=1, random_state=seed)",
    "logistic": 'LogisticRegression(solver="newton-cholesky")',
}


@drawable
def view(s: Values) -> View:
    plane = load_plane(s)
    data, grid = plane.data, plane.grid
    gains, surfaces = _measure(data, s.seed), _surfaces(s.classifier, data, grid, s.seed)
    single, bagged = gains.errors[s.classifier][[0, s.bags]].tolist()
    gained = {name: float(errors[0] - errors[s.bags]) for name, errors in gains.errors.items()}
    tree, stump, logistic = (show(100 * gained[name], ".1f") for name in CLASSIFIERS)
    layers = [
        *regions(grid, surfaces[s.bags], name="Bagged"),
        boundary(grid, surface_of(surfaces[0]), ACCENT, dash="dot", width=2, name="Single fit"),
        *data_points(data, held_out=False),
    ]
    top = ceiling(1.15 * max(0.08, *(errors.max() for errors in gains.errors.values())))
    error = Axis("Error", (0, top), format=".0%")
    return View(
        plane_figure(f"{NAMES[s.classifier]}: the mean of {s.bags}", plane, layers),
        sentence=f"In points of cross-validated accuracy, bagging with B = {s.bags} gains {tree} for the deep tree, "
        f"{stump} for the stump and {logistic} for logistic regression.",
        readouts=[Readout(f"gain_{name}", f"Gain: {name}", gained[name], "+.1%") for name in CLASSIFIERS],
        side={"errors": _bars(gains, s.bags, error), "sizes": _against_size(gains, s.bags, error)},
        equation=r"\text{gain}=\text{error}_{\text{single}}-\text{error}_{\text{bagged}} \qquad "
        r"=«single»-«bagged»=«gain»",
        slots={
            "single": show(single, ".1%"),
            "bagged": show(bagged, ".1%"),
            "gain": show(single - bagged, ".1%"),
            "folds": gains.folds,
            "repeats": REPEATS,
        },
        notices=[*data.notices, *fewer_folds_notice(gains.folds, FOLDS)],
        data=data,
        script=lambda: _script(s, data, gains.folds),
    )


def _bars(gains: Gains, bags: int, error: Axis) -> Figure:
    layers: list[Layer] = []
    for side, (stage, color, name) in enumerate(((0, SINGLE, "Single"), (bags, BAGGED, "Bagged"))):
        errors = np.array([each[stage] for each in gains.errors.values()])
        layers += paired_bars(side, errors, [f"{100 * each:.1f}" for each in errors], color, name)
    return Figure("Cross-validated error", columns_axis([NAMES[name] for name in CLASSIFIERS]), error, layers)


def _against_size(gains: Gains, bags: int, error: Axis) -> Figure:
    layers: list[Layer] = [Rule(x=bags, color=ACCENT)]
    for index, (name, errors) in enumerate(gains.errors.items(), 2):
        layers.append(Lines(np.arange(1, MEMBERS + 1), errors[1:], series_color(index), name=name.capitalize()))
    return Figure("As samples are added", BAGS_AXIS, error, layers, click=Click("bags"))


def _script(s: Values, data: Dataset, folds: int) -> str:
    logistic = s.classifier == "logistic"
    imports = ["from sklearn.model_selection import StratifiedKFold"]
    if logistic:
        imports += [
            "from sklearn.linear_model import LogisticRegression",
            "from sklearn.preprocessing import StandardScaler",
        ]
    else:
        imports += ["from sklearn.tree import DecisionTreeClassifier"]
    scaling = "X = StandardScaler().fit(X_train[fit]).transform(X_train)" if logistic else "X = X_train"
    body = f"""
        def shares(X, y, counts, new, seed):
            drawn, found = counts > 0, np.zeros((len(new), len(CLASSES)))
            present = np.unique(y[drawn])  # a sample may miss a class
            model = {_MODELS[s.classifier]}
            found[:, present] = 1
            if len(present) > 1:
                found[:, present] = model.fit(X[drawn], y[drawn], counts[drawn]).predict_proba(new)
            return found

        gained = 0
        for repeat in range({REPEATS}):
            folds = StratifiedKFold({folds}, shuffle=True, random_state={1000 * s.seed} + repeat)
            for fit, held in folds.split(X_train, y_train):
                {scaling}
                n, bagged = len(fit), 0
                single = shares(X[fit], y_train[fit], np.ones(n), X[held], {s.seed})
                for seed in np.random.RandomState({s.seed}).randint(2**31 - 1, size={s.bags}):
                    counts = np.bincount(np.random.RandomState(seed).randint(0, n, n), minlength=n)
                    bagged += shares(X[fit], y_train[fit], counts, X[held], seed)
                gained += np.sum(bagged.argmax(axis=1) == y_train[held])
                gained -= np.sum(single.argmax(axis=1) == y_train[held])
        print("gain_{s.classifier}:", gained / ({REPEATS} * len(y_train)))
    """
    return script("The gain from bagging", "\n".join(sorted(imports)), body, data)


SETTINGS = [
    Choice(
        "classifier",
        "Classifier on show",
        "tree",
        {name: NAMES[name] for name in CLASSIFIERS},
        help="All three are scored. This one is drawn.",
        tabs=("gain",),
    )
]

TAB = Tab(
    "gain",
    "Who gains",
    view,
    presets=[
        Preset("Bagged stumps", {"classifier": "stump"}, "Some cut across and some up, and their mean turns a corner."),
        Preset("A stable learner", {"classifier": "logistic"}, "The bagged line lies on the single one."),
    ],
)
