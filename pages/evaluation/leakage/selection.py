"""Selecting features before the split."""

import numpy as np

from components.colors import INK, class_symbol, faded, series_color
from components.figures import Axis, Click, Figure
from components.layers import Layer, Lines, Points, Rule, band
from components.scripts import script
from models.selection_leakage import FOLDS, MOST_KEPT, REAL_FEATURES, REPEATS, SelectionStudy, compare_selections
from pages.evaluation.leakage.common import procedure_colors
from services.lab import Challenge, Preset, Tab
from services.settings import Integer, Number, Values
from services.stages import job
from services.view import Readout, View

_compare = job(compare_selections, "Cross-validating", when=lambda n, candidates, signal, seed: n * candidates > 1e5)


def view(s: Values) -> View:
    study = _compare(s.rows, s.candidates, s.signal, s.seed)
    kept = min(s.kept, s.candidates)
    leaky, honest, truth = (float(each[:, kept - 1].mean()) for each in (study.leaky, study.honest, study.truth))
    scores = f"{leaky:.1%}; picking in each fold gives {honest:.1%}, and the truth is {truth:.1%}"
    opening = "Every feature is noise. " if s.signal == 0 else ""
    return View(
        _curves(study, kept, *procedure_colors(s)),
        sentence=f"{opening}Picking {kept} of {s.candidates:,} on all rows reports {scores}.",
        readouts=[
            Readout("cv_leaky", "Picked first", leaky, ".1%"),
            Readout("cv_honest", "In each fold", honest, ".1%"),
            Readout("true_accuracy", "On new rows", truth, ".1%"),
        ],
        side={"best": _best_two(study)},
        equation=r"\text{largest chance correlation}\approx\sqrt{\frac{2\ln d}{n}}"
        r"=\sqrt{\frac{2\ln «candidates»}{«rows»}}=«chance»",
        slots={
            "chance": float(np.sqrt(2 * np.log(s.candidates) / s.rows)),
            "n_repeats": REPEATS,
            "n_real": REAL_FEATURES,
            "n_kept": kept,
        },
        notices=[f"There are only {kept} features, so all are kept."] if kept < s.kept else [],
        data=lambda: {f"x{number}": column for number, column in enumerate(study.X.T, 1)} | {"y": study.y},
        script=lambda: _script(s, kept),
    )


def _curves(study: SelectionStudy, kept: int, leaky: str, honest: str) -> Figure:
    counts = np.arange(1, study.leaky.shape[1] + 1)
    layers: list[Layer] = [Rule(x=kept)]
    for values, color, name in ((study.leaky, leaky, "Picked on all rows"), (study.honest, honest, "In each fold")):
        mean, (low, high) = values.mean(axis=0), np.quantile(values, [0.25, 0.75], axis=0)
        layers += [
            band(counts, low, high, faded(color, 0.15)),
            Lines(counts, mean, color, width=3, name=name),
            Points([kept], [mean[kept - 1]], color, size=11),
        ]
    layers.append(Lines(counts, study.truth.mean(axis=0), INK, dash="dash", name="Truth, on new rows"))
    return Figure(
        f"Cross-validated accuracy: mean and middle half of {REPEATS} samples",
        Axis("Features kept", (1, MOST_KEPT), log=True, ticks={k: str(k) for k in (1, 2, 5, 10, 20, 50, 100)}),
        Axis("Accuracy", (0.25, 1.02), format=".0%"),
        layers,
        click=Click(x="kept"),
    )


def _best_two(study: SelectionStudy) -> Figure:
    layers = []
    for label in (0, 1):
        across, up = study.X[np.ix_(study.y == label, study.ranked[:2])].T
        color = series_color(2 + label)  # the first two colours stand for the two procedures
        layers.append(Points(across, up, color, symbol=class_symbol(label), name=f"Class {label}"))
    best, second = Axis("Best feature", (-3.5, 4.5)), Axis("Second best", (-3.5, 4.5))
    return Figure("The two best features of one sample", best, second, layers, equal=True)


def _script(s: Values, kept: int) -> str:
    imports = """
        from sklearn.feature_selection import SelectKBest
        from sklearn.model_selection import StratifiedKFold, cross_val_score
        from sklearn.neighbors import NearestCentroid
        from sklearn.pipeline import make_pipeline
    """
    body = f"""
        y = np.arange({s.rows}) % 2
        samples = np.random.default_rng({s.seed}).normal(size=({REPEATS}, {s.rows}, {s.candidates}))
        samples[:, y == 1, :{REAL_FEATURES}] += {s.signal}  # the real signal, if any
        folds = StratifiedKFold({FOLDS}, shuffle=True, random_state={s.seed})

        leaky, honest = [], []
        for X in samples:
            picked = SelectKBest(k={kept}).fit_transform(X, y)  # the mistake: this sees every fold's labels
            leaky.append(cross_val_score(NearestCentroid(), picked, y, cv=folds))
            pipeline = make_pipeline(SelectKBest(k={kept}), NearestCentroid())  # the fix: pick again in each fold
            honest.append(cross_val_score(pipeline, X, y, cv=folds))
        print("cv_leaky:", np.mean(leaky))
        print("cv_honest:", np.mean(honest))
    """
    return script("Selecting features before the split", imports, body)


_HERE = ("selection",)
SETTINGS = [
    Integer("kept", "Features kept", 20, 1, MOST_KEPT, log=True, help="Those most like the class.", tabs=_HERE),
    Integer("candidates", "Candidates", 500, 10, 5000, log=True, help="The features to pick from.", tabs=_HERE),
    Integer("rows", "Rows", 60, 20, 400, log=True, help="Half of them are of each class.", tabs=_HERE),
    Number(
        "signal",
        "Real signal",
        0,
        0,
        2,
        help=f"How far the class moves {REAL_FEATURES} of the features, in standard deviations.",
        tabs=_HERE,
    ),
]

TAB = Tab(
    "selection",
    "Selecting first",
    view,
    wide_side=True,
    presets=[
        Preset("A gene study", {"candidates": 5000, "kept": 50}, "Few rows, many columns: noise looks near perfect."),
        Preset("A real signal", {"signal": 1}, "The honest curve follows the truth. The leak asks for more noise."),
        Preset("More rows", {"rows": 400}, "Chance correlations shrink, and the leak with them, but it stays."),
    ],
    challenges=[
        Challenge(
            "Get pure noise reported as 98% accurate.",
            free=("kept", "candidates", "rows"),
            solved=lambda r: r.cv_leaky >= 0.98,
            solution={"kept": 60, "candidates": 2000, "rows": 40},
            hint="When is the best of many chance correlations large?",
            explanation="Few rows and many candidates give strong chance correlations, which hold in every fold "
            "because every fold helped to find them.",
        )
    ],
)
