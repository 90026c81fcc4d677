"""More units than points: how much weight decay, and who decides?"""

from dataclasses import dataclass

import numpy as np

from components.colors import ACCENT, INK, TEST_COLOR, TRAIN_COLOR, VALIDATION_COLOR
from components.figures import Axis, Click, Figure
from components.layers import Layer, Lines, Points, Rule
from components.scripts import literal, script
from data.shapes import wave
from models.approximation import Ridge, decompose
from models.arrays import Floats
from models.metrics import rmse
from pages.networks.approximation.common import TRUTH, WAVE_SOURCE, X, units_source, wave_figure
from services.lab import Challenge, Preset, Tab
from services.settings import Choice, Number, Setting, Values
from services.stages import stage
from services.view import Readout, View, show

POINTS, UNITS = 60, 120
DECAYS = np.logspace(-12, 1, 79)
TICKS = {1e-12: "10⁻¹²", 1e-8: "10⁻⁸", 1e-4: "10⁻⁴", 1: "1"}
ERRORS = {
    "train": ("Train", TRAIN_COLOR),
    "left_out": ("Left out", VALIDATION_COLOR),
    "truth": ("Truth", TEST_COLOR),
}

SETTINGS: list[Setting] = [
    Choice(
        "choose",
        "Choose λ by",
        "hand",
        {"hand": "Hand", "train": "Training error", "left_out": "Leave-one-out"},
        help="Set it yourself, or take the λ at which one of the errors is lowest.",
        style="select",
    ),
    Number(
        "decay",
        "Weight decay λ",
        0.001,
        DECAYS[0],
        DECAYS[-1],
        log=True,
        help="The price of large output weights.",
        when=lambda s: s.choose == "hand",
    ),
    Number("noise", "Noise", 0.12, 0, 0.4, help="The standard deviation of the points about the truth."),
]


@dataclass(frozen=True)
class Sample:
    x: Floats
    ridge: Ridge
    curves: Floats  # (len(ERRORS), len(DECAYS))


def _errors_at(ridge: Ridge, decay: float) -> list[float]:
    misses = (ridge.residuals(decay), ridge.left_out_residuals(decay), ridge.predict(decay) - TRUTH)
    return [rmse(each, np.zeros(len(each))) for each in misses]


@stage
def _sample(noise: float, seed: int) -> Sample:
    random = np.random.default_rng(seed)
    x = np.sort(random.random(POINTS))
    ridge = decompose(x, wave(x) + random.normal(0, noise, POINTS), X, UNITS, seed)
    return Sample(x, ridge, np.transpose([_errors_at(ridge, decay) for decay in DECAYS]))


def view(s: Values) -> View:
    sample = _sample(s.noise, s.seed)
    best = dict(zip(ERRORS, DECAYS[sample.curves.argmin(axis=1)].tolist(), strict=True))
    decay = best.get(s.choose, s.decay)
    errors = _errors_at(sample.ridge, decay)
    fit = [
        Lines(X, sample.ridge.predict(decay), ACCENT, width=2.5, name="Network"),
        Points(sample.x, sample.ridge.y, INK, size=7, name="Training points"),
    ]
    return View(
        wave_figure(f"{UNITS} units on {POINTS} noisy points", fit),
        sentence=_sentence(decay, errors, best["truth"], sample.curves[-1].min()),
        readouts=[
            *(
                Readout(f"{name}_rmse", f"{label} RMSE", error)
                for (name, (label, _)), error in zip(ERRORS.items(), errors, strict=True)
            ),
            Readout("decay_used", "λ", decay, ".1g"),
        ],
        side={"error": _against_decay(sample, decay, errors)},
        equation=r"\min_{v,c}\ \frac{1}{60}\sum_i(\hat y_i-y_i)^2+«decay_used»\sum_{j=1}^{120}v_j^2",
        slots={f"best_by_{name}": value for name, value in best.items()},
        data=lambda: {"x": sample.x, "y": sample.ridge.y, "split": ["train"] * POINTS},
        script=lambda: _script(s, decay),
    )


def _sentence(decay: float, errors: list[float], best_decay: float, best_error: float) -> str:
    train, _, truth = errors
    scores = f"its RMSE is {show(train)} on the training points and {show(truth)} against the truth"
    if truth < 1.25 * best_error:
        return f"About the right decay: {scores}."
    verdict = (
        "Too little decay, so the network chases its sample"
        if decay < best_decay
        else "Too much decay flattens the waves"
    )
    return f"{verdict}: {scores}, where the best λ gets {show(best_error)}."


def _against_decay(sample: Sample, decay: float, errors: list[float]) -> Figure:
    layers: list[Layer] = [Rule(x=decay)]
    for (name, color), curve, error in zip(ERRORS.values(), sample.curves, errors, strict=True):
        layers += [Lines(DECAYS, curve, color, name=name), Points([decay], [error], color, size=9, notes=name)]
    low = 0.02 if sample.curves.min() > 0.02 else 1e-3 if sample.curves.min() > 1e-3 else 1e-7
    x, y = (
        Axis("Weight decay λ", (DECAYS[0] / 2, 2 * DECAYS[-1]), log=True, ticks=TICKS),
        Axis("RMSE", (low, 10), log=True, format="~g"),
    )
    return Figure("Three errors against λ", x, y, layers, click=Click(x="decay", also={"choose": "hand"}), weight=1.4)


def _script(s: Values, decay: float) -> str:
    body = f"""{WAVE_SOURCE}

random = np.random.default_rng({s.seed})
x = np.sort(random.random({POINTS}))
y = wave(x) + random.normal(0, {literal(s.noise)}, {POINTS})
{units_source(UNITS, s.seed)}


def units(x):
    return np.tanh(np.outer(x, w) + b)


# Ridge sums the squared errors, so its alpha is n times λ.
model = Ridge(alpha={POINTS} * {literal(decay)}, solver="svd").fit(units(x), y)
grid = np.linspace(0, 1, 400)
print("train_rmse:", rmse(model.predict(units(x)) - y))
print("left_out_rmse:", rmse(cross_val_predict(model, units(x), y, cv=LeaveOneOut()) - y))
print("truth_rmse:", rmse(model.predict(units(grid)) - wave(grid)))
"""
    imports = """
        from sklearn.linear_model import Ridge
        from sklearn.model_selection import LeaveOneOut, cross_val_predict
    """
    return script("Weight decay on random tanh units", imports, body)


TAB = Tab(
    "decay",
    "Noise",
    view,
    presets=[
        Preset(
            "Trust the training error",
            {"choose": "train"},
            "It always picks the least decay, and the curve goes wild between points.",
        ),
        Preset(
            "Leave one out", {"choose": "left_out"}, "Without seeing the truth, it lands near the truth's own best λ."
        ),
        Preset("Too much", {"decay": 1}, "Both errors rise together: that is underfitting."),
    ],
    challenges=[
        Challenge(
            "Get the error against the truth under 0.07, which is less than the noise.",
            start={"decay": 1e-10},
            free=("decay",),
            solved=lambda r: r.truth_rmse < 0.07,
            solution={"decay": 0.005},
            hint="You will have to let the training error rise.",
            explanation="A good fit misses each point by about the noise, and averages that noise away.",
        )
    ],
)
