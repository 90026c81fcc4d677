"""Outside the range of its data, what does each kind of model do?"""

import numpy as np

from components.colors import INK, MUTED, faded, series_color
from components.figures import Axis, Figure
from components.layers import Boxes, Dash, Layer, Lines, Rule
from components.network_script import network_source
from components.scripts import literal, script
from models.approximation import RIVAL_ITERATIONS, Rivals, fit_rivals
from models.arrays import Floats
from models.metrics import rmse
from pages.networks.approximation.common import TRUTH_COLOR
from services.lab import Preset, Question, Tab
from services.settings import Integer, Number, Setting, Values
from services.stages import stage
from services.view import Readout, View, show

POINTS = 200
MODELS = {"tanh": "Tanh", "relu": "ReLU", "forest": "Forest"}

_fit = stage(fit_rivals)

SETTINGS: list[Setting] = [
    Number("seen", "Train on 0 to", 100, 10, 200, help="The range of the training points."),
    Number(
        "horizon",
        "Predict up to",
        200,
        200,
        2000,
        log=True,
        help="Far enough out, every unit is saturated or straight.",
    ),
    Integer("hidden", "Hidden units", 4, 1, 32, help="The width of both networks."),
]


def view(s: Values) -> View:
    x = np.linspace(0, s.seen, POINTS)
    rivals = _fit(x, np.sqrt(x), s.hidden, s.seed)
    # Midpoints, so that the error inside is not measured on the training points themselves
    inside, outside = (
        (x[:-1] + x[1:]) / 2,
        np.linspace(s.seen, s.horizon, POINTS + 1)[1:] if s.horizon > s.seen else x[:0],
    )
    grid = np.append(inside, outside)
    predictions, truth = rivals(grid), np.sqrt(grid)
    errors = {
        part: {name: rmse(truth[rows], predicted[rows]) for name, predicted in predictions.items()}
        for part, rows in (("inside", slice(len(inside))), ("outside", slice(len(inside), None)))
    }
    top = 1.4 * np.sqrt(s.horizon)
    curves = _curves(grid, predictions, named=True)
    misses = {name: np.abs(predicted - truth) for name, predicted in predictions.items()}
    return View(
        _figure(
            "Learning √x",
            s,
            Axis("y", (-0.02 * top, top)),
            [Lines(grid, truth, TRUTH_COLOR, width=8, name="√x"), *curves],
        ),
        sentence=_sentence(s, errors["inside"], {name: each[-1] for name, each in predictions.items()}),
        readouts=[
            Readout(f"{name}_{part}", f"{label} {part}", errors[part][name], ".2g")
            for part in errors
            for name, label in MODELS.items()
        ],
        side={
            "error": _figure(
                "The size of each error",
                s,
                Axis("|ŷ − √x|", (1e-3, 200), log=True, format="~g"),
                _curves(grid, misses, named=False),
            )
        },
        equation=r"\hat y(x)=c+\sum_{j=1}^{«hidden»}v_j\,f(w_jx+b_j)\qquad\text{trained on }0\le x\le «seen»",
        slots={"iterations": RIVAL_ITERATIONS, "highest_seen": np.sqrt(s.seen)},
        data=lambda: {"x": grid, "y": truth, **predictions},
        script=lambda: _script(s, rivals),
    )


def _curves(grid: Floats, values: dict[str, Floats], *, named: bool) -> list[Layer]:
    dashes: dict[str, Dash] = {"tanh": "solid", "relu": "dash", "forest": "dot"}
    return [
        Lines(
            grid,
            values[name],
            series_color(index),
            width=2.5 if named else 1.5,
            dash=dashes[name] if named else "solid",
            name=label,
        )
        for index, (name, label) in enumerate(MODELS.items())
    ]


def _figure(title: str, s: Values, y: Axis, layers: list[Layer]) -> Figure:
    unseen = [
        Boxes(s.seen, 1e-9 if y.log else -1e3, s.horizon, 1e3, faded(INK, 0.05)),
        Rule(x=s.seen, color=MUTED, label="The data end"),
    ]
    return Figure(title, Axis("x", (0, s.horizon)), y, [*unseen, *layers], weight=1.4)


def _sentence(s: Values, inside: dict[str, float], at_end: dict[str, float]) -> str:
    worst = show(max(inside.values()), ".2g")
    if s.horizon <= s.seen:
        return f"The data cover every x that is asked for, and the largest RMSE is {worst}."
    return (
        f"The largest RMSE inside is {worst}. At x = {s.horizon:,.0f} the truth is {show(np.sqrt(s.horizon))}: "
        f"tanh says {show(at_end['tanh'])}, ReLU {show(at_end['relu'])} and the forest {show(at_end['forest'])}."
    )


def _script(s: Values, rivals: Rivals) -> str:
    parts = []
    for name, trained in rivals.networks.items():
        parts.append(f"{network_source(trained.network)}\nreport({name!r}, in_own_units(network))")
    networks = "\n\n\n".join(parts)
    body = f"""
x = np.linspace(0, {literal(s.seen)}, {POINTS})
y = np.sqrt(x)
ranges = {{"inside": (x[:-1] + x[1:]) / 2}}
{f'ranges["outside"] = np.linspace({literal(s.seen)}, {literal(s.horizon)}, {POINTS + 1})[1:]' * (s.horizon > s.seen)}


def report(name, predict):
    for part, at in ranges.items():
        print(f"{{name}}_{{part}}:", np.sqrt(np.mean((predict(at[:, None]) - np.sqrt(at)) ** 2)))


def in_own_units(network):  # it was trained on standardized x and y
    return lambda X: network((X - x.mean()) / x.std())[:, 0] * y.std() + y.mean()


report("forest", RandomForestRegressor({rivals.forest.spec.trees}, random_state={s.seed}).fit(x[:, None], y).predict)


{networks}
"""
    return script(
        "Three models, inside and outside their data", "from sklearn.ensemble import RandomForestRegressor", body
    )


TAB = Tab(
    "range",
    "Extrapolation",
    view,
    presets=[
        Preset(
            "Far out",
            {"horizon": 2000},
            "Tanh and the forest are flat, and ReLU is a straight line. None is a square root.",
        ),
        Preset(
            "More units",
            {"hidden": 16, "seed": 2},
            "As good inside, and anything at all outside. Draw a few new samples.",
        ),
        Preset("Cover the range", {"seen": 200}, "With data wherever a prediction is asked for, all three agree."),
    ],
    questions=[
        Question(
            "The ReLU network gets 32 units in place of 4. What happens to its error outside the data?",
            ("It becomes as small as inside", "It stays many times larger than inside"),
            answer=1,
            after={"hidden": 32},
            holds=lambda before, after: after.relu_outside > 5 * after.relu_inside,
            explanation="The loss never looks outside the data, so nothing there can tell the extra units what to do.",
        )
    ],
)
