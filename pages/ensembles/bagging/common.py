"""What the experiments on the 1-D target share."""

from textwrap import dedent
from typing import Any

import numpy as np

from components.colors import INK, series_color
from components.figures import Axis
from components.layers import Lines
from components.scripts import script
from data.shapes import wave
from models.arrays import Floats
from models.bagging import MEMBERS, PLACES, SETS, Repeats, repeat_bagging
from services.settings import Choice, Integer, Number, Values
from services.stages import job

NAMES = {"tree": "Deep tree", "stump": "Stump", "cubic": "Cubic", "logistic": "Logistic"}
SINGLE, BAGGED = series_color(1), series_color(0)
X_AXIS, BAGS_AXIS = Axis("x", (0, 1)), Axis("Samples B", (0.5, MEMBERS + 0.5))
TRUTH = wave(PLACES)

_repeat = job(repeat_bagging, "Drawing fresh training sets")


def repeats_of(s: Values, learner: str, *, fresh: bool = False) -> Repeats:
    return _repeat(wave, learner, s.rows, s.sigma, s.seed, fresh)


def y_axis(noise: float) -> Axis:
    return Axis("y", (-1.5, 1.9) if noise <= 0.4 else (-3, 3.4))


def truth_line(name: str = "Truth") -> Lines:
    return Lines(PLACES, TRUTH, INK, width=1.75, dash="dash", name=name)


def many_lines(curves: Floats, color: str, **style: Any) -> Lines:
    """(curves, places), as one layer."""
    y = np.column_stack([curves, np.full(len(curves), np.nan)]).astype(np.float32)
    x = np.tile(np.append(PLACES, np.nan).astype(np.float32), len(curves))
    return Lines(x, y.ravel(), color, width=1, hover=False, **style)


_MODELS = {
    "tree": "DecisionTreeRegressor().fit(x[:, None], y).predict(places[:, None])",
    "stump": "DecisionTreeRegressor(max_depth=1).fit(x[:, None], y).predict(places[:, None])",
    "cubic": "np.polyval(np.polyfit(x, y, 3), places)",
}


def wave_script(title: str, s: Values, body: str) -> str:
    """`body` finds `target`, `places`, `random`, `draw_rows()` and `fit(x, y)`."""
    opening = f"""
        n, noise, random = {s.rows}, {s.sigma}, np.random.default_rng({s.seed})
        places = np.linspace(0, 1, {len(PLACES)})

        def target(x):
            return np.sin(6 * np.pi * x) * np.exp(-2 * x) + 0.4 * x

        def draw_rows():
            x = random.uniform(size=n)
            return x, target(x) + noise * random.normal(size=n)

        def fit(x, y):
            return {_MODELS[s.learner]}
    """
    imports = "" if s.learner == "cubic" else "from sklearn.tree import DecisionTreeRegressor"
    return script(title, imports, dedent(opening) + dedent(body))


def repeats_source(*, fresh: bool = False) -> str:
    sample = "draw_rows()" if fresh else "resample(x, y)"
    return dedent(f"""
        def resample(x, y):
            drawn = random.integers(n, size=n)
            return x[drawn], y[drawn]

        singles, members = [], []
        for _ in range({SETS}):
            x, y = draw_rows()
            singles.append(fit(x, y))
            members.append([fit(*{sample}) for _ in range({MEMBERS})])
        singles, members = np.array(singles), np.array(members)  # (sets, places) and (sets, members, places)
    """)


_HERE = ("samples", "decomposition", "identity")
SETTINGS = [
    Choice(
        "learner",
        "Learner",
        "tree",
        {name: NAMES[name] for name in _MODELS},
        help="A tree grown until each leaf has one row, a tree with one split, or a least-squares cubic.",
        tabs=_HERE,
    ),
    Integer("rows", "Training rows", 60, 20, 300, log=True, help="The size of a training set.", tabs=_HERE),
    Number("sigma", "Noise", 0.3, 0, 1, help="The standard deviation of the noise on y.", tabs=_HERE),
]
