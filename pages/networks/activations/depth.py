"""What is left of a gradient after many layers: bounded, estimated and measured."""

from textwrap import dedent

import numpy as np

from components.attenuation_picture import COLORS, attenuation_figure, attenuation_scene, layers_figure
from components.colors import INK, MUTED
from components.figures import Axis, Figure
from components.layers import Layer, Lines, band
from components.scripts import script
from models.activations import ACTIVATIONS
from models.arrays import Floats
from models.attenuation import DEEPEST, DEPTHS, EXAMPLES, Stack, gradient_sizes, measure_attenuation
from pages.networks.activations.functions import activation_source, mean, noun, steepest
from services.lab import Challenge, Preset, Question, Tab
from services.settings import Choice, Integer, Number, Toggle, Values
from services.stages import NothingYet, job
from services.view import Readout, Twin, View, show

_GAINS = {"he": 2**0.5, "xavier": 1.0}  # between layers of one width
_VERDICTS = {1e-3: "vanishes", 0.1: "fades", 10: "survives", 1e3: "swells"}  # below each size

_measure = job(measure_attenuation, "Backpropagating", when=lambda stack: stack.width > 64)
_sizes = job(gradient_sizes, "Backpropagating", when=lambda stack, *_: stack.width > 160)


def view(s: Values) -> View:
    stack = Stack(s.width, s.gain if s.init == "chosen" else s.init, s.residual, s.leak, s.seed)
    largest, typical = steepest(s.activation, s.leak), mean(s.activation, s.sigma, s.leak)
    try:
        sizes = _sizes(stack, s.activation, s.depth)
    except NothingYet:
        sizes = np.full(s.depth + 1, np.nan)
    measured, gain = float(sizes[0]), _GAINS.get(s.init, s.gain)
    title = {
        "bound": "Bound: max |f′| to the power of depth",
        "mean_field": "Mean field: E|f′| to the power of depth",
        "measured": "Measured by real backpropagation",
    }[s.way]
    curves = _curves(s, stack)
    return View(
        Twin(
            lambda: attenuation_figure(title, curves, s.activation, s.depth),
            lambda: attenuation_scene(title, curves, s.activation, s.depth),
        ),
        sentence=_sentence(s, largest, typical, measured),
        readouts=[
            Readout("bound", "Bound", largest**s.depth),
            Readout("mean_field", "Mean field", typical**s.depth),
            Readout("measured", "Measured", None if np.isnan(measured) else measured),
        ],
        side={
            "layers": layers_figure(np.nan_to_num(sizes, nan=1), COLORS[s.activation], typical),
            "slope": _slope_figure(s, largest, typical),
        },
        equation=r"(\max\lvert f′\rvert)^{«depth»}=«max_slope»^{«depth»}=«bound»"
        r"\qquad (\mathrm{E}\lvert f′\rvert)^{«depth»}=«mean_slope»^{«depth»}=«mean_field»",
        slots={
            "max_slope": largest,
            "mean_slope": typical,
            "gain_used": gain,
            "per_layer": measured ** (1 / s.depth),
            "relu_20": mean("relu", 1.0, s.leak) ** 20,
            "tanh_20": mean("tanh", 1.0, s.leak) ** 20,
            "n_examples": EXAMPLES,
        },
        data=lambda: {
            "activation": np.repeat(list(curves), DEEPEST),
            "depth": np.tile(DEPTHS, len(curves)),
            s.way: np.concatenate(list(curves.values())),
        },
        script=lambda: _script(s, gain),
    )


def _curves(s: Values, stack: Stack) -> dict[str, Floats]:
    """For each activation, what is left at each of DEPTHS."""
    if s.way != "measured":
        slopes = {key: steepest(key, s.leak) if s.way == "bound" else mean(key, s.sigma, s.leak) for key in ACTIVATIONS}
        return {key: slope**DEPTHS for key, slope in slopes.items()}
    try:
        return dict(zip(ACTIVATIONS, _measure(stack), strict=True))
    except NothingYet:
        return dict.fromkeys(ACTIVATIONS, np.full(DEEPEST, np.nan))


def _slope_figure(s: Values, largest: float, typical: float) -> Figure:
    z: Floats = np.sort(np.append(np.linspace(-6, 6, 241), 1e-9))
    slope = np.abs(ACTIVATIONS[s.activation].derivative(z, s.leak))
    layers: list[Layer] = [
        band(z, 0, 0.55 * np.exp(-((z / s.sigma) ** 2) / 2), "@muted/0.16", name="N(0, σ²)"),
        Lines(z, slope, COLORS[s.activation], width=2.75),
        Lines([-6, 6], [largest] * 2, MUTED, width=1.25, dash="dot", name="Max", hover=False),
        Lines([-6, 6], [typical] * 2, INK, width=1.25, dash="dash", name="Mean", hover=False),
    ]
    return Figure(
        f"One slope: mean {show(typical)}, at most {show(largest)}",
        Axis("z", (-6, 6)),
        Axis("|f′(z)|", (-0.04, 1.25)),
        layers,
    )


def _sentence(s: Values, largest: float, typical: float, measured: float) -> str:
    layers = f"{s.depth} {noun(s.activation)} layer{'s' * (s.depth > 1)}"
    if np.isnan(measured):
        return f"The gradient is on its way back through {layers}."
    if largest == 0:
        shortcut = " Only the shortcuts carry the gradient, unchanged." if s.residual else ""
        return (
            f"A threshold is flat on both sides: it passes back exactly nothing, so its weights cannot learn.{shortcut}"
        )
    if s.way != "measured":
        name, slope = ("bound", largest) if s.way == "bound" else ("mean-field estimate", typical)
        return (
            f"By the {name}, each slope counts as {show(slope)}, which makes {show(slope**s.depth)} after {layers}. "
            f"That counts the activations only: measured in a whole network, it is {show(measured)}."
        )
    if measured == 0:
        return f"Measured through {layers}, the gradient is exactly zero: some layer is flat for every input."
    verdict = next((word for limit, word in _VERDICTS.items() if measured < limit), "explodes")
    result = f"Measured through {layers}, the gradient {verdict}: it arrives {show(measured)} times its size"
    result += f", a factor of {show(measured ** (1 / s.depth))} a layer."
    if measured > 1.5 * largest**s.depth:
        lifters = "shortcuts" if s.residual else "weights"
        return f"{result} The {lifters} lift it above the bound, which counts slopes only."
    return result


def _script(s: Values, gain: float) -> str:
    imports, activate = activation_source(s)
    body = f"""\
        depth, width, gain = {s.depth}, {s.width}, {gain}

        # The first two ways count the activation's slopes only.
        print("bound:", np.abs(activate(np.arange(-50000, 50001) / 10000)[1]).max() ** depth)
        u = (np.arange(-4000, 4000) + 0.5) / 500
        print("mean_field:", np.average(np.abs(activate({s.sigma} * u)[1]), weights=np.exp(-(u**2) / 2)) ** depth)

        # The third sends a real gradient back through random weights.
        *hidden, output = np.random.default_rng([{s.seed}, 2]).normal(0, gain / width**0.5, (depth + 1, width, width))
        a, errors = np.random.default_rng({s.seed}).standard_normal((2, {EXAMPLES}, width))
        slopes = []
        for W in hidden:
            value, slope = activate(a @ W.T)
            a = {"a + " * s.residual}value
            slopes.append(slope)
        gradient = last = errors @ output
        for W, slope in zip(hidden[::-1], slopes[::-1]):
            gradient = {"gradient + " * s.residual}(gradient * slope) @ W
        print("measured:", np.linalg.norm(gradient) / np.linalg.norm(last))
    """
    return script("What is left of a gradient after many layers", imports, activate + dedent(body))


_HERE = ("depth",)

SETTINGS = [
    Integer("depth", "Depth", 20, 1, DEEPEST, help="The number of hidden layers.", tabs=_HERE),
    Choice(
        "way",
        "Show",
        "measured",
        {"bound": "Bound", "mean_field": "Mean field", "measured": "Measured"},
        help="The steepest slope, the average slope, or real backpropagation.",
        tabs=_HERE,
    ),
    Number(
        "sigma",
        "Spread σ of z",
        1,
        0.1,
        10,
        log=True,
        help="What the mean-field estimate assumes: z ~ N(0, σ²).",
        tabs=_HERE,
    ),
    Choice(
        "init",
        "Initial weights",
        "he",
        {"he": "He", "xavier": "Xavier", "chosen": "Your scale"},
        help="For the measurement: a variance of 2/width, 1/width or gain²/width.",
        tabs=_HERE,
    ),
    Number(
        "gain",
        "Gain",
        1.2,
        0.1,
        4,
        log=True,
        help="The weights' standard deviation, times √width. Xavier is 1 and He is √2.",
        when=lambda s: s.init == "chosen",
        tabs=_HERE,
    ),
    Toggle(
        "residual",
        "Residual connections",
        False,
        help="Each layer adds its input to its output.",
        tabs=_HERE,
        group="Network",
    ),
    Integer("width", "Width", 64, 2, 256, log=True, help="Units in each layer.", tabs=_HERE, group="Network"),
]

TAB = Tab(
    "depth",
    "Many layers",
    view,
    presets=[
        Preset("ReLU with He weights", {"activation": "relu"}, "The gradient arrives about as large as it left."),
        Preset(
            "ReLU alone is not enough",
            {"activation": "relu", "init": "xavier", "depth": 50},
            "With Xavier weights it fades faster than tanh's.",
        ),
        Preset(
            "A misleading estimate",
            {"activation": "relu", "way": "mean_field"},
            "It leaves out the weights, and ranks ReLU below tanh.",
        ),
        Preset(
            "Add shortcuts",
            {"residual": True, "init": "xavier", "depth": 50},
            "Even 50 sigmoid layers pass the gradient on.",
        ),
        Preset(
            "Explode",
            {"activation": "relu", "init": "chosen", "gain": 2.2},
            "Drag the gain: the weights tilt the whole fan.",
        ),
        Preset(
            "The surface",
            {"view": "3d", "way": "mean_field"},
            "Each activation is a slope of its own. Raise σ to saturate some.",
        ),
    ],
    challenges=[
        Challenge(
            "With 50 ReLU layers, bring the measured gradient to between 0.1 and 10 times its size.",
            start={"activation": "relu", "depth": 50, "init": "chosen", "gain": 0.8},
            free=("gain",),
            solved=lambda r: r.measured is not None and 0.1 <= r.measured <= 10,
            solution={"gain": 1.43},
            hint="Half of the units pass nothing back. What must the weights' variance make up for?",
            explanation="A variance of 2/width, a gain of √2, makes up for the silent half. That is He initialization.",
        ),
        Challenge(
            "Get at least a tenth of the gradient through 50 sigmoid layers.",
            start={"depth": 50},
            free=("init", "gain", "width", "residual"),
            solved=lambda r: r.measured is not None and r.measured >= 0.1,
            solution={"residual": True},
            hint="Larger weights push the sigmoids onto their flat ends. Look under Network for another way round.",
            explanation="With a shortcut, each layer passes on the whole gradient and adds its own part to it.",
        ),
    ],
    questions=[
        Question(
            "50 ReLU layers keep their gradient with He weights. What if the weights' variance is halved?",
            ("Nothing: ReLU's slope is 1", "The gradient is halved", "The gradient all but vanishes"),
            answer=2,
            before={"activation": "relu", "depth": 50},
            after={"init": "xavier"},
            holds=lambda before, after: after.measured < 1e-6 * before.measured,
            explanation="Every layer loses a factor of √2, and fifty of those make 2²⁵.",
        )
    ],
)
