"""Checking backpropagation against central differences."""

import numpy as np

from components.colors import ACCENT, BAD, GOOD, INK, MUTED, faded
from components.figures import Axis, Click, Figure
from components.layers import Boxes, Labels, Layer, Lines, Points, Rule
from components.scripts import literal
from components.tables import Table
from models.arrays import Floats
from models.network import gradient_check
from models.network.gradient_check import BUGS, EPSILONS, Case, backpropagation_flops, checking_flops, relative_error
from models.network.network import Architecture
from pages.networks.backprop.common import backpropagation_script
from services.lab import Challenge, Preset, Tab
from services.settings import Choice, Integer, Number, Setting, Values
from services.stages import stage
from services.view import Readout, View, show

PASS = 1e-7
FLOOR = 1e-13  # of the error axes; anything smaller is drawn there
DIGITS = Architecture((784, 256, 128, 10))

_case, _sweep = stage(gradient_check.random_case), stage(gradient_check.sweep)

SETTINGS: list[Setting] = [
    Number(
        "epsilon",
        "Nudge ε",
        1e-6,
        EPSILONS[0],
        EPSILONS[-1],
        log=True,
        help="How far each parameter is moved, each way.",
    ),
    Choice(
        "bug",
        "Planted bug",
        "none",
        BUGS,
        help="A mistake in the backward pass, for the check to catch.",
        style="select",
    ),
    Integer("width", "Units per layer", 5, 1, 10, help="Of the two hidden layers."),
    Integer("seed", "Seed", 0, 0, 9999, help="Other weights, and another batch.", group="Sample"),
]


def view(s: Values) -> View:
    case = _case(s.width, s.activation, s.output, s.seed)
    architecture = case.network.architecture
    analytic, numeric = case.analytic(s.bug), case.numeric(s.epsilon)
    error = relative_error(analytic, numeric)
    errors = np.array([relative_error(analytic, each) for each in _sweep(case)])
    ratio = checking_flops(architecture) / backpropagation_flops(architecture)
    return View(
        _against_epsilon(s, case, errors, error),
        sentence=_sentence(s, error, errors, bool((analytic == case.analytic("none")).all())),
        readouts=[
            Readout("relative_error", "Relative error", error, ".1g"),
            Readout("passed", "Passes", error < PASS),
            Readout("cost_ratio", "Cost ÷ backprop", ratio, ".0f"),
        ],
        side={"layers": _by_layer(architecture, analytic, numeric), "cost": _cost(architecture)},
        equation=r"n_i=\frac{L(\theta+\varepsilon e_i)-L(\theta-\varepsilon e_i)}{2\varepsilon},\ \varepsilon=«epsilon»"
        r"\qquad\frac{\|a-n\|}{\|a\|+\|n\|}=«relative_error»",
        slots={
            "n_parameters": architecture.n_parameters,
            "n_passes": 2 * architecture.n_parameters,
            "best_epsilon": EPSILONS[errors.argmin()],
        },
        data=lambda: {
            "parameter": np.arange(len(analytic)),
            "backpropagation": analytic,
            "central_difference": numeric,
        },
        script=lambda: _script(case, s),
    )


def _sentence(s: Values, error: float, errors: Floats, harmless: bool) -> str:
    by = f"differ by {show(error, '.2g')} of their size"
    if error < PASS:
        escape = " The planted bug changes no number in this network, so no check can see it." * (
            s.bug != "none" and harmless
        )
        return f"The check passes: the two gradients {by}.{escape}"
    if errors.min() >= PASS:
        return f"The check fails, and no ε mends it: the two gradients {by}. See which layers disagree."
    if s.epsilon < EPSILONS[errors.argmin()]:
        return f"A false alarm: the gradients {by}, because two losses this close differ mostly by rounding. Raise ε."
    return f"A false alarm: the gradients {by}, because the loss bends within so wide a nudge. Lower ε."


def _against_epsilon(s: Values, case: Case, errors: Floats, error: float) -> Figure:
    right = case.analytic("none")
    sound = np.maximum([relative_error(right, each) for each in _sweep(case)], FLOOR)
    layers: list[Layer] = [
        Boxes(1e-20, 1e-20, 100, PASS, faded(GOOD, 0.08)),
        Rule(y=PASS, color=GOOD, label="Pass mark"),
        Lines(EPSILONS, sound, ACCENT, width=2.5, name="Correct backpropagation"),
        Labels(
            [2e-12, 0.05],
            [3e-1, 3e-1],
            ["Rounding error\n∝ 1/ε", "Curvature error\n∝ ε²" if s.activation != "relu" else "A nudge\ncrosses a kink"],
            MUTED,
        ),
    ]
    if s.bug != "none":
        layers = [*layers[:-1], Lines(EPSILONS, np.maximum(errors, FLOOR), BAD, width=2.5, name="With the bug")]
    layers += [Rule(x=s.epsilon), Points([s.epsilon], [max(error, FLOOR)], INK, size=13, notes="This check")]
    x, y = Axis("Nudge ε", (EPSILONS[0] / 2, 2), log=True), Axis("Relative error", (FLOOR / 3, 3), log=True)
    return Figure("Backpropagation against central differences", x, y, layers, click=Click(x="epsilon"))


def _by_layer(architecture: Architecture, analytic: Floats, numeric: Floats) -> Figure:
    names, errors = [], []
    for layer, (ours, theirs) in enumerate(zip(architecture.split(analytic), architecture.split(numeric), strict=True)):
        names += [f"W{'¹²³'[layer]}", f"b{'¹²³'[layer]}"]
        errors += [relative_error(ours[part], theirs[part]) for part in (0, 1)]
    at = np.arange(len(names))
    bars = Boxes(
        at - 0.35,
        FLOOR / 10,
        at + 0.35,
        np.maximum(errors, FLOOR),
        [GOOD if each < PASS else BAD for each in errors],
        notes=[f"{name}: {show(each, '.2g')}" for name, each in zip(names, errors, strict=True)],
    )
    x = Axis("", (-0.6, len(names) - 0.4), ticks=dict(enumerate(names)), grid=False)
    return Figure("Where they disagree", x, Axis("Relative error", (FLOOR / 3, 3), log=True), [bars, Rule(y=PASS)])


def _cost(architecture: Architecture) -> Table:
    both = (architecture, DIGITS)
    rows = [
        ["Parameters", *(each.n_parameters for each in both)],
        ["Backprop", *map(backpropagation_flops, both)],
        ["The check", *map(checking_flops, both)],
    ]
    return Table("FLOPs for one example's gradient", ["", "Here", "784-256-128-10"], rows)


def _script(case: Case, s: Values) -> str:
    check = f"""
    _, dW, db = backpropagate()
    analytic, numeric, epsilon = [], [], {literal(s.epsilon)}
    for parameters, gradients in zip(W + b, dW + db):
        for index in np.ndindex(parameters.shape):
            kept, losses = parameters[index], []
            for nudge in (epsilon, -epsilon):
                parameters[index] = kept + nudge
                losses.append(backpropagate()[0])
            parameters[index] = kept
            analytic.append(gradients[index])
            numeric.append((losses[0] - losses[1]) / (2 * epsilon))

    # Where rounding makes up the error, its digits depend on the order of the sums.
    size = np.linalg.norm(analytic) + np.linalg.norm(numeric)
    error = np.linalg.norm(np.subtract(analytic, numeric)) / size if size else 0.0
    print("relative_error:", error)
    print("passed:", error < {PASS})
    """
    return backpropagation_script("A gradient check", case.network, case.X, case.Y, check, s.bug)


TAB = Tab(
    "check",
    "Gradient check",
    view,
    presets=[
        Preset(
            "Forget f′", {"bug": "slope"}, "The output layer still agrees. The bug lies in the first step after it."
        ),
        Preset("Only the biases", {"bug": "bias"}, "A check of the weights alone would have passed."),
        Preset(
            "Too small a nudge",
            {"epsilon": 1e-12},
            "Correct code fails: the difference of two losses is mostly rounding.",
        ),
        Preset(
            "A bug that hides",
            {"bug": "argument", "activation": "relu"},
            "For ReLU, f′(a) equals f′(z). Switch to tanh to expose it.",
        ),
    ],
    challenges=[
        Challenge(
            "This backward pass is correct, yet its check fails. Make it pass.",
            start={"epsilon": 1e-12},
            free=("epsilon",),
            solved=lambda r: r.passed,
            solution={"epsilon": 1e-5},
            hint="A float holds about 16 digits. How many of them differ between the two losses?",
            explanation="Rounding error grows as ε shrinks, and curvature error as it grows. The best ε lies between.",
        )
    ],
)
