"""A wide enough layer can fit the target. Does training find that fit?"""

import math
from contextlib import suppress

import numpy as np

from components.colors import ACCENT, VALIDATION_COLOR, faded, series_color
from components.figures import Axis, Click, Figure
from components.layers import Layer, Lines, Points, Rule
from components.network_script import network_source
from components.scripts import literal, script
from models import approximation
from models.approximation import MOST_UNITS, RANK_CUTOFF, WIDTHS, Descent, Solved, Trained
from models.arrays import Floats
from models.metrics import rmse
from pages.networks.approximation.common import TRUTH, WAVE_SOURCE, X, units_source, wave_figure
from services.lab import Challenge, Preset, Question, Tab
from services.settings import Choice, Integer, Number, Setting, Values
from services.stages import NothingYet, job, stage
from services.view import Readout, View, show

SOLVED, TRAINED = ACCENT, VALIDATION_COLOR
MOST_DRAWN = 40  # contributions

_solve, _solved_errors = stage(approximation.solve), stage(approximation.solved_errors)
_descend = job(approximation.descend, "Training", when=lambda x, y, count, how: (count + 20) * how.epochs > 40_000)
_descended_errors = job(approximation.descended_errors, "Training every width")

SETTINGS: list[Setting] = [
    Integer("units", "Hidden units N", 40, 1, MOST_UNITS, log=True, help="The width of both networks."),
    Integer("epochs", "Train for", 300, 10, 3000, log=True, unit="epochs", help="How long gradient descent runs."),
    Number("rate", "Learning rate η", 0.01, 0.0001, 0.3, log=True, help="Adam's step size."),
    Choice(
        "start",
        "Descent starts from",
        "small",
        {"small": "Small weights", "spread": "The random units"},
        help="The usual gentle slopes, or the same sharp, scattered steps that least squares is given.",
    ),
]


def view(s: Values) -> View:
    how, solved = Descent(s.epochs, s.rate, s.start == "spread", s.seed), _solve(X, TRUTH, s.units, s.seed)
    network, by_width = None, np.full(len(WIDTHS), math.nan)
    with suppress(NothingYet):
        network = _descend(X, TRUTH, s.units, how)
    with suppress(NothingYet):
        by_width = _descended_errors(X, TRUTH, how)
    trained = network(X) if network else np.full(len(X), math.nan)
    solved_error, trained_error = rmse(TRUTH, solved.fitted), rmse(TRUTH, trained)
    fits = [
        Lines(X, solved.fitted, SOLVED, width=2.5, name="Random units, least squares"),
        Lines(X, trained, TRAINED, width=2.5, name="Gradient descent"),
    ]
    return View(
        wave_figure(f"Two networks of {s.units} tanh unit{'s' * (s.units > 1)}", fits),
        sentence=_sentence(solved_error, trained_error),
        readouts=[
            Readout("solved_rmse", "RMSE, least squares", solved_error, ".2g"),
            Readout("trained_rmse", "RMSE, descent", trained_error, ".2g"),
        ],
        side={"error": _errors(s, by_width, solved_error, trained_error), "units": _contributions(solved)},
        equation=r"\hat y(x)=c+\sum_{j=1}^{«units»}v_j\tanh(w_jx+b_j)\qquad\text{RMSE}=«solved_rmse»",
        slots={"largest_weight": np.abs(solved.v).max()},
        data=lambda: {"x": X, "y": TRUTH, "least_squares": solved.fitted, "gradient_descent": trained},
        script=lambda: _script(s, network),
    )


def _sentence(solved: float, trained: float) -> str:
    if math.isnan(trained):
        return f"Least squares reaches an RMSE of {show(solved, '.2g')}. Gradient descent has yet to finish."
    if trained > 2 * solved:
        ratio = float(f"{trained / solved:.2g}")
        return (
            f"A network of this width with an RMSE of {show(solved, '.2g')} exists, and least squares found it. "
            f"Gradient descent got to {show(trained, '.2g')}, which is {show(ratio)} times as much."
        )
    scores = f"an RMSE of {show(trained, '.2g')} against {show(solved, '.2g')} for random units"
    if trained < 0.9 * solved:
        return f"Here it pays to move the units: gradient descent gets {scores}."
    return f"The two are close: gradient descent gets {scores}."


def _errors(s: Values, by_width: Floats, solved: float, trained: float) -> Figure:
    layers: list[Layer] = [
        Lines(WIDTHS, _solved_errors(X, TRUTH, s.seed), SOLVED),
        Lines(WIDTHS, by_width, TRAINED),
        Rule(x=s.units),
        Points(
            [s.units] * 2, np.array([solved, trained]), [SOLVED, TRAINED], size=9, notes=["Least squares", "Descent"]
        ),
    ]
    x = Axis("Hidden units N", (0.9, 1.1 * MOST_UNITS), log=True, ticks={at: str(at) for at in (1, 3, 10, 30, 100)})
    return Figure(
        "Error against width", x, Axis("RMSE", (1e-9, 10), log=True), layers, click=Click(x="units"), weight=1.15
    )


def _contributions(solved: Solved) -> Figure:
    """The axis is linear near 0 and logarithmic far from it, since terms of 1 and of 10,000 stand side by side."""
    sizes = np.abs(solved.contributions).max(axis=0)
    drawn = np.sort(np.argsort(-sizes)[:MOST_DRAWN])
    x, terms = X[::3].astype(np.float32), np.arcsinh(4 * solved.contributions[::3]).astype(np.float32)
    layers = [Lines(x, terms[:, unit], faded(series_color(int(unit)), 0.85), width=1.5, hover=False) for unit in drawn]
    title = "Each unit's term of the sum" if len(sizes) <= MOST_DRAWN else f"The {MOST_DRAWN} largest terms of the sum"
    ticks = {math.asinh(4 * term): show(term) for term in (-10_000, -100, -1, 1, 100, 10_000)}
    return Figure(title, Axis("x", (0, 1)), Axis("vⱼhⱼ, less its mean", (-14, 14), ticks=ticks), layers)


def _script(s: Values, trained: Trained | None) -> str:
    body = f"""{WAVE_SOURCE}

x = np.linspace(0, 1, 400)
y = wave(x)
{units_source(s.units, s.seed)}
H = np.tanh(np.outer(x, w) + b)
H -= H.mean(axis=0)  # centring both sides takes care of the constant c
v = np.linalg.lstsq(H, y - y.mean(), rcond={literal(RANK_CUTOFF)})[0]
print("solved_rmse:", rmse(y.mean() + H @ v - y))
"""
    if trained:
        body += f"""
# The network that gradient descent arrived at. It takes x standardized.
{network_source(trained.network)}
print("trained_rmse:", rmse(network((x[:, None] - x.mean()) / x.std())[:, 0] - y))
"""
    return script("Random tanh units with a least-squares output layer", "", body)


TAB = Tab(
    "width",
    "Width",
    view,
    presets=[
        Preset(
            "Three units",
            {"units": 3},
            "Few enough to see each term. Here trained units win, for they can move.",
        ),
        Preset(
            "Wider is no help",
            {"units": 200},
            "The fit that exists gets far better. The one that descent finds does not.",
        ),
        Preset("A better start", {"start": "spread"}, "The same width and steps, and descent now follows every wave."),
    ],
    challenges=[
        Challenge(
            "Bring gradient descent's RMSE under 0.03 within 300 epochs.",
            free=("units", "rate", "start"),
            solved=lambda r: r.trained_rmse < 0.03,
            solution={"start": "spread"},
            hint="Width is not what it lacks. How sharp are its units when it sets out?",
            explanation="Small weights make nearly straight units, which take many steps to sharpen. The network "
            "could represent the target all along.",
        )
    ],
    questions=[
        Question(
            "The width goes from 40 to 200 units. Which RMSE falls at least tenfold?",
            ("Both", "Only that of least squares", "Only that of gradient descent"),
            answer=1,
            after={"units": 200},
            holds=lambda before, after: (
                after.solved_rmse < before.solved_rmse / 10 and after.trained_rmse > before.trained_rmse / 10
            ),
            explanation="The theorem is about the weights that exist. It does not say that training will find them.",
        )
    ],
)
