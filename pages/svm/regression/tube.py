"""ε-SVR and ν-SVR on the shared 1-D target."""

from dataclasses import replace
from functools import partial
from textwrap import dedent

import numpy as np

from components.colors import ACCENT, BAD, INK, MUTED, TRAIN_COLOR, faded, series_color
from components.figures import Axis, Figure
from components.kernel_settings import KERNEL_EQUATIONS
from components.layers import Layer, Lines, Points, Rule, Segments, band
from components.scripts import script
from components.surface import rings
from components.svm_picture import NOT_CONVERGED, quick_then_full
from components.svm_script import kernel_source
from data.regression import wave_rows, with_outliers
from data.shapes import wave
from models.dataset import TEST, TRAIN, Dataset
from models.kernels import Kernel
from models.metrics import rmse
from models.svm import LIVE_BUDGET
from models.tube import TOLERANCE, Tube, TubeSpec, fit_squared, fit_tube
from services.lab import Challenge, Preset, Question, Tab
from services.settings import Values
from services.stages import job, stage
from services.view import Readout, View, show

_X = np.linspace(0, 1, 400)
_ACROSS = Axis("x", (0, 1))
_JUMP = 1.5  # of an outlier

_fit = job(fit_tube, "Solving", when=lambda train, spec, budget: budget > LIVE_BUDGET or len(train) > 600)
_squared = job(fit_squared, "Solving", when=lambda train, kernel, C: len(train) > 600)


@stage
def _rows(n: int, noise: float, outliers: int, seed: int) -> Dataset:
    data = with_outliers(wave_rows(n, noise, seed), outliers, seed, _JUMP)
    return replace(data, split=np.where(data.split == TRAIN, TRAIN, TEST))


def view(s: Values) -> View:
    data, by_nu = _rows(s.n, s.noise, s.outliers, s.seed), s.variant == "nu"
    kernel = Kernel(s.kernel, s.gamma) if s.kernel in ("rbf", "laplacian") else Kernel(s.kernel)
    spec = TubeSpec(kernel, s.C, nu=s.nu) if by_nu else TubeSpec(kernel, s.C, s.epsilon)
    tube = quick_then_full(partial(_fit, data.train, spec), lambda fit: fit.status)
    curve, converged = tube.f(_X[:, None]), tube.status == "converged"
    layers = _layers(data, tube, curve)
    readouts = [
        Readout("n_support", "Support vectors", int(tube.support.sum())),
        Readout("test_rmse", "Test RMSE", rmse(data.test.y, tube.f(data.test.X)), ".3f"),
        Readout("truth_rmse", "RMSE to the truth", rmse(wave(_X), curve), ".3f"),
    ]
    if by_nu:
        readouts += [
            Readout("outside_share", "Outside", float(tube.outside.mean()), ".1%"),
            Readout("nu", "≤ ν ≤", s.nu, ".1%"),
            Readout("support_share", "Support share", float(tube.support.mean()), ".1%"),
            Readout("fitted_epsilon", "Fitted ε", tube.epsilon, ".3f"),
        ]
    sentence = _sentence(tube, by_nu)
    if s.squared:
        rival = _squared(data.train, kernel, s.C)(_X[:, None])
        layers.append(Lines(_X, rival, series_color(1), name="Squared loss"))
        readouts.append(Readout("squared_truth_rmse", "With squared loss", rmse(wave(_X), rival), ".3f"))
        sentence += f" It is {readouts[2].text} from the truth; with the squared loss, {readouts[-1].text}."
    reach = 1.5  # holds still while a slider moves, and grows by a step only when a point would leave it
    while reach < 1.03 * np.abs(data.y - 0.2).max():
        reach *= 1.5
    up = Axis("y", (0.2 - reach, 0.2 + reach))
    return View(
        Figure("The tube", _ACROSS, up, layers, stamp="" if converged else NOT_CONVERGED),
        sentence=sentence,
        readouts=readouts,
        side={"loss": _loss(tube), "weights": _weights(data, tube, s.C)},
        equation=r"\min\ \frac{1}{2}\|w\|^2+«C»\sum_i\max(0,\,|y_i-f(x_i)|-«half_width»)"
        + (r"+«C»\times «nu»\,n\,\varepsilon" if by_nu else "")
        + r"\qquad "
        + KERNEL_EQUATIONS[s.kernel],
        slots={"half_width": tube.epsilon, "n_train": len(data.train), "n_outside": int(tube.outside.sum())},
        notices=[
            *data.notices,
            *([] if converged else ["The solver has not reached the optimum. Lower C, or widen the tube."]),
        ],
        data=data,
        script=lambda: _script(data, spec, tube),
    )


def _layers(data: Dataset, tube: Tube, curve: np.ndarray) -> list[Layer]:
    x, y, epsilon = data.train.X[:, 0], data.train.y, tube.epsilon
    size, out = 8 if len(x) <= 300 else 5, tube.outside
    edge = y - tube.residuals + np.sign(tube.residuals) * epsilon
    return [
        band(_X, curve - epsilon, curve + epsilon, faded(ACCENT, 0.18), "Tube: f ± ε"),
        Lines(_X, wave(_X), MUTED, width=1.5, dash="dash", name="Truth"),
        Segments(x[out], y[out], x[out], edge[out], BAD, name="Slack"),
        Lines(_X, curve, ACCENT, width=2.5, name="Fit"),
        Points(data.test.X[:, 0], data.test.y, faded(MUTED, 0.6), size=size - 3, hollow=True, width=1, name="Held out"),
        Points(x, y, TRAIN_COLOR, size=size, name="Training"),
        rings(data, np.column_stack([x, y])[tube.support], "Support vector"),
    ]


def _sentence(tube: Tube, by_nu: bool) -> str:
    count, n = int(tube.support.sum()), len(tube.weights)
    if tube.status != "converged":
        return "The solver has not reached the optimum. The scores are those of the unfinished curve drawn here."
    if not count:
        return (
            "The tube is wide enough to hold every point while flat, so there is no support vector and "
            "nothing is learned."
        )
    start = f"ν chose ε = {show(tube.epsilon)}. " if by_nu else ""
    if count == n:
        return f"{start}No point lies inside the tube, so the curve rests on all {n} of them."
    return f"{start}The curve rests on the {count} points on or outside the tube; the other {n - count} cost nothing."


def _loss(tube: Tube) -> Figure:
    r, epsilon = np.linspace(-1, 1, 81), tube.epsilon
    layers = [
        Lines(r, r**2, series_color(1), width=1.25, dash="dot", name="r²"),
        Lines([-epsilon - 2, -epsilon, epsilon, epsilon + 2], [2, 0, 0, 2], BAD, name="Beyond ε"),
        Points(tube.residuals, np.maximum(np.abs(tube.residuals) - epsilon, 0), TRAIN_COLOR, size=6, hover=False),
    ]
    return Figure("What each point costs", Axis("Residual r", (-1, 1)), Axis("Loss", (-0.08, 0.9)), layers)


def _weights(data: Dataset, tube: Tube, C: float) -> Figure:
    x, pull = data.train.X[tube.support, 0], tube.weights[tube.support] / C
    layers = [Rule(y=0, dash="solid"), Segments(x, 0, x, pull, faded(INK, 0.4), width=1), Points(x, pull, INK, size=5)]
    return Figure(
        "How hard each point pulls", _ACROSS, Axis("α − α*", (-1.15, 1.15), ticks={-1: "−C", 0: "0", 1: "C"}), layers
    )


def _script(data: Dataset, spec: TubeSpec, tube: Tube) -> str:
    definition, arguments = kernel_source(spec.kernel)
    estimator, width = ("SVR", f"epsilon={spec.epsilon}") if spec.nu is None else ("NuSVR", f"nu={spec.nu}")
    limit = f", max_iter={tube.max_iter}" if tube.status == "out of iterations" else ""
    body = f"""\
        model = {estimator}({arguments}, C={spec.C}, {width}, tol={TOLERANCE}{limit}).fit(X_train, y_train)

        print("n_support:", len(model.support_))
        print("test_rmse:", np.sqrt(np.mean((model.predict(X_test) - y_test) ** 2)))
    """
    return script("Support vector regression", f"from sklearn.svm import {estimator}", definition + dedent(body), data)


TAB = Tab(
    "tube",
    "Regression",
    view,
    presets=[
        Preset("No tube", {"epsilon": 0}, "Every error counts, so every point becomes a support vector."),
        Preset("Too wide", {"epsilon": 0.45}, "The flattest curve that fits the tube cuts off every peak."),
        Preset(
            "Outliers",
            {"outliers": 8, "squared": True},
            "No point can pull harder than C. Under the squared loss, one can.",
        ),
        Preset("Let ν choose ε", {"variant": "nu"}, "Raise the noise under Data options: the tube widens by itself."),
    ],
    challenges=[
        Challenge(
            "Come within 0.09 of the truth with at most 15 support vectors.",
            free=("epsilon", "C", "gamma"),
            solved=lambda r: r.truth_rmse <= 0.09 and r.n_support <= 15,
            solution={"epsilon": 0.19, "C": 10, "gamma": 30},
            hint="The noise has a standard deviation of 0.1. How wide a tube holds nearly all of it?",
            explanation=(
                "A tube about twice the noise holds most points, and a higher C lets the few on its edges shape it."
            ),
        )
    ],
    questions=[
        Question(
            "With ν fixed, the noise doubles. What changes?",
            ("The share of support vectors doubles", "The tube widens", "Nothing"),
            answer=1,
            before={"variant": "nu"},
            after={"noise": 0.2},
            holds=lambda a, b: (
                b.fitted_epsilon > 1.5 * a.fitted_epsilon and abs(b.support_share - a.support_share) < 0.1
            ),
            explanation="ν fixes the share of points that may lie outside, so the tube must grow with the noise.",
        )
    ],
)
