"""Shuffling a time series."""

from textwrap import dedent

import numpy as np

from components.colors import MUTED
from components.figures import Axis, Figure
from components.layers import Lines, Points, Rule, Segments
from components.scripts import literal, script
from components.strips import strips
from models.dataset import SPLIT_NAMES, TEST
from models.series_leakage import MODELS, NEIGHBOURS, SPLITS, SplitStudy, compare_splits
from pages.evaluation.leakage.common import AR1_SOURCE, procedure_colors
from services.lab import Challenge, Preset, Question, Tab
from services.settings import Choice, Integer, Number, Values
from services.stages import job
from services.view import Readout, View, show

_compare = job(
    compare_splits,
    "Repeating",
    when=lambda phi, n, predictors, repeats, seed: repeats * (n + 200) * (predictors + 1) > 2.5e5,
)
_CASES = [(model, split) for model in MODELS for split in SPLITS]


def view(s: Values) -> View:
    study = _compare(s.phi, s.length, s.predictors, s.repeats, s.seed)
    medians = {case: float(np.median(study.r2[case])) for case in _CASES}
    colors = dict(zip(SPLITS, procedure_colors(s), strict=True))
    dots = strips(
        [study.r2[case] for case in _CASES], list(medians.values()), [colors[by] for _, by in _CASES], (-3, 1), ".2f"
    )
    names = [f"{model.capitalize()}, {_short(split)}" for model, split in _CASES]
    ticks: dict[float, str] = {place: name.replace(", ", ",\n") for place, name in enumerate(names)}
    main = Figure(
        f"Test R² in {s.repeats} repeats, when there is nothing to predict",
        Axis("Model and split", (-0.5, 3.5), ticks=ticks, grid=False),
        Axis("R² on the held-out rows", (-3.15, 1.15)),
        [Rule(y=0, label="No skill"), *dots],
    )
    return View(
        main,
        sentence=_sentence(s.model, medians[s.model, "random"], medians[s.model, "chronological"]),
        readouts=[
            Readout(f"r2_{model}_{split}", names[place], medians[model, split], ".2f")
            for place, (model, split) in enumerate(_CASES)
        ],
        side={split: _example(study, s.model, split, colors[split]) for split in SPLITS},
        equation=r"x_t=«phi»\,x_{t-1}+«shock»\,\varepsilon_t \qquad "
        r"n_{\text{effective}}\approx n\,\frac{1-\varphi^2}{1+\varphi^2}=«effective»",
        slots={
            "shock": (1 - s.phi**2) ** 0.5,
            "effective": s.length * (1 - s.phi**2) / (1 + s.phi**2),
            "neighbours": NEIGHBOURS,
        },
        data=lambda: _columns(study),
        script=lambda: _script(s, study),
    )


def _short(split: str) -> str:
    return "shuffled" if split == "random" else "in order"


def _sentence(model: str, shuffled: float, ordered: float) -> str:
    scores = f"a median R² of {show(shuffled, '.2f')} on a random split and {show(ordered, '.2f')} on the future"
    if shuffled > 0.05:
        return f"The series are unrelated, yet shuffling makes the {model} model look skilful: it gets {scores}."
    return f"The series are unrelated, and here neither split claims much else: the {model} model gets {scores}."


def _example(study: SplitStudy, model: str, split: str, color: str) -> Figure:
    target, predicted = study.series[0, 0], study.predicted[model, split][0]
    held = np.flatnonzero(study.splits[split] == TEST)
    layers = [
        Lines(np.arange(len(target)), target, MUTED, width=1.5),
        Segments(held, target[held], held, predicted, color, width=1),
        Points(held, predicted, color, size=5, notes="Prediction"),
    ]
    title = f"One repeat, {_short(split)}: R² = {show(study.r2[model, split][0], '.2f')}"
    return Figure(title, Axis("Time", (0, len(target))), Axis("Target, predictions", (-3.5, 3.5)), layers)


def _columns(study: SplitStudy) -> dict[str, np.ndarray]:
    repeats, _, n = study.series.shape
    target, *predictors = study.series.transpose(1, 0, 2).reshape(-1, repeats * n)
    return {
        "repeat": np.repeat(np.arange(repeats), n),
        "time": np.tile(np.arange(n), repeats),
        **{f"x{number}": values for number, values in enumerate(predictors, 1)},
        "y": target,
        "split": np.tile(np.array(SPLIT_NAMES)[study.splits["chronological"]], repeats),
        "random_split": np.tile(np.array(SPLIT_NAMES)[study.splits["random"]], repeats),
    }


def _script(s: Values, study: SplitStudy) -> str:
    imports = """
        from scipy.signal import lfilter
        from sklearn.linear_model import LinearRegression
        from sklearn.neighbors import KNeighborsRegressor
    """
    shuffled, ordered = (np.flatnonzero(study.splits[split] == TEST) for split in SPLITS)
    body = f"""\
        # Each repeat is a target and {s.predictors} predictors, all drawn independently.
        repeats = ar1({s.phi}, {study.series.shape}, np.random.default_rng({s.seed}))
        time = np.arange({s.length})
        splits = {{"random": np.isin(time, {literal(shuffled)}), "chronological": time >= {ordered[0]}}}

        for name, model in {{"linear": LinearRegression(), "flexible": KNeighborsRegressor({NEIGHBOURS})}}.items():
            for split, test in splits.items():
                scores = []
                for series in repeats:
                    X, y = series[1:].T, series[0]
                    scores.append(model.fit(X[~test], y[~test]).score(X[test], y[test]))
                print(f"r2_{{name}}_{{split}}:", np.median(scores))
    """
    return script("Shuffling a time series", imports, AR1_SOURCE + dedent(body))


_HERE = ("series",)
SETTINGS = [
    Number("phi", "Memory φ", 0.95, 0, 0.999, help="How much of each value carries over to the next.", tabs=_HERE),
    Integer("predictors", "Predictors", 5, 1, 12, help="Unrelated series to predict the target from.", tabs=_HERE),
    Choice(
        "model",
        "Model in the example",
        "flexible",
        {"linear": "Linear", "flexible": "Flexible"},
        help="Least squares, or the mean of the nearest training rows.",
        tabs=_HERE,
    ),
]

TAB = Tab(
    "series",
    "Shuffled series",
    view,
    presets=[
        Preset("No memory", {"phi": 0}, "Independent rows: the two splits agree, and neither finds any skill."),
        Preset("Nearly a random walk", {"phi": 0.999}, "Even a straight line looks good on shuffled rows."),
        Preset(
            "More junk, better score",
            {"predictors": 12},
            "Each further predictor helps to tell the time, so the shuffled score rises.",
        ),
    ],
    challenges=[
        Challenge(
            "Make the linear model reach a median R² of 0.7 on a shuffled split of unrelated series.",
            free=("phi", "predictors"),
            solved=lambda r: r.r2_linear_random >= 0.7,
            solution={"phi": 0.995, "predictors": 12},
            hint="A slow series is close to a few smooth curves. What makes it easy to imitate with others?",
            explanation="Long memory leaves few independent values, and many predictors can fit those few. The "
            "held-out rows lie between training rows, so they inherit the fit.",
        )
    ],
    questions=[
        Question(
            "φ rises from 0 to 0.98. The series stay unrelated. What does the flexible model's shuffled R² do?",
            ("It stays at or below 0", "It rises far above 0", "It falls"),
            answer=1,
            before={"phi": 0},
            after={"phi": 0.98},
            holds=lambda before, after: before.r2_flexible_random < 0 and after.r2_flexible_random > 0.5,
            explanation="A held-out day's nearest rows are the days before and after it, which have nearly its target.",
        )
    ],
)
