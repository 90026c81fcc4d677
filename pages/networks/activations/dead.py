"""ReLUs that no input switches on, as the bias falls."""

import numpy as np

from components.colors import ACCENT, BAD, MUTED, faded
from components.figures import Axis, Click, Figure
from components.layers import Boxes, Layer, Lines, Points, Rule
from components.scripts import script
from models.activations import LEAK
from models.arrays import Floats
from models.attenuation import Activity, dead_shares, unit_activity
from models.network.network import Architecture
from services.lab import Challenge, Preset, Question, Tab
from services.settings import Choice, Integer, Number, Values
from services.stages import stage
from services.view import Readout, View, show

WIDTH, INPUTS, MOST_LAYERS = 24, 200, 10
BIASES = np.linspace(-3, 1, 33)

_activity, _shares = stage(unit_activity), stage(dead_shares)


def view(s: Values) -> View:
    architecture = Architecture((WIDTH,) * (s.layers + 1) + (1,), s.rectifier)
    activity = _activity(architecture, s.start_bias, INPUTS, s.seed)
    dead, firing = float(activity.dead.mean()), float(activity.firing.mean())
    layer, unit = np.indices(activity.dead.shape).reshape(2, -1) + 1
    return View(
        _units_figure(activity),
        sentence=_sentence(s, activity),
        readouts=[
            Readout("dead_share", "Dead units", dead, ".1%"),
            Readout("firing_share", "On, per input", firing, ".1%"),
        ],
        side={
            "bias": _bias_figure(_shares(architecture, BIASES, INPUTS, s.seed), s.start_bias, dead),
            "layers": _layers_figure(activity.dead.mean(axis=1)),
        },
        equation=r"z=w\cdot a+(«start_bias»)\qquad "
        r"\frac{\partial L}{\partial w}=\frac{\partial L}{\partial f}\,f′(z)\,a"
        r"\qquad \text{dead: } f′(z)=0 \text{ for every input}",
        slots={"n_inputs": INPUTS, "n_width": WIDTH, "n_units": activity.dead.size, "n_dead": int(activity.dead.sum())},
        data=lambda: {
            "layer": layer,
            "unit": unit,
            "firing": activity.firing.ravel(),
            "mean_slope": activity.slope.ravel(),
        },
        script=lambda: _script(s),
    )


def _units_figure(activity: Activity) -> Figure:
    layers, width = activity.dead.shape
    y, x = np.indices((layers, width)).reshape(2, -1) + 1
    firing, dead = activity.firing.ravel(), activity.dead.ravel()
    fills = [
        faded(BAD, 0.1) if gone else faded(ACCENT, round(0.12 + 0.88 * float(share) ** 0.5, 1))
        for share, gone in zip(firing, dead, strict=True)
    ]
    notes = [
        f"Layer {layer}, unit {unit}: on for {share:.1%} of inputs"
        for layer, unit, share in zip(y, x, firing, strict=True)
    ]
    marks: list[Layer] = [
        Boxes([], [], [], [], ACCENT, name="Mostly on"),
        Boxes([], [], [], [], faded(ACCENT, 0.2), name="Seldom or never on"),
        Boxes(x - 0.44, y - 0.43, x + 0.44, y + 0.43, fills, radius=5, notes=notes),
        Points(x[dead], y[dead], BAD, symbol="x", size=10, width=2, name="Dead: no gradient", hover=False),
    ]
    ticks = {float(layer): str(layer) for layer in range(1, MOST_LAYERS + 1)}
    axes = (
        Axis("Unit", (0.4, width + 0.6), grid=False),
        Axis("Layer, from the input up", (0.4, MOST_LAYERS + 0.6), ticks=ticks, grid=False),
    )
    return Figure("How often each unit is on", *axes, marks)


def _bias_figure(shares: Floats, bias: float, dead: float) -> Figure:
    layers: list[Layer] = [
        Lines(BIASES, shares[:, 0], MUTED, dash="dash", name="First layer"),
        Lines(BIASES, shares.mean(axis=1), BAD, width=2.75, name="All layers"),
        Rule(x=bias),
        Points([bias], [dead], BAD, size=10),
    ]
    x, y = Axis("Bias", (BIASES[0], BIASES[-1])), Axis("Dead", (-0.03, 1.05), format=".0%")
    return Figure("Dead units as the bias falls", x, y, layers, click=Click(x="start_bias"), weight=1.25)


def _layers_figure(shares: Floats) -> Figure:
    layer = np.arange(1, len(shares) + 1)
    bars = Boxes(
        layer - 0.38, 0, layer + 0.38, shares, faded(BAD, 0.75), notes=[show(share, ".0%") for share in shares]
    )
    return Figure(
        "Dead units in each layer",
        Axis("Layer", (0.4, MOST_LAYERS + 0.6), grid=False),
        Axis("Dead", (0, 1.05), format=".0%"),
        [bars],
    )


def _sentence(s: Values, activity: Activity) -> str:
    dead, opening = activity.dead, f"With a bias of {show(s.start_bias)},"
    if s.rectifier == "leaky_relu":
        silent = f"{(activity.firing == 0).sum()} of the {dead.size} units are never on"
        return f"{opening} {silent}, and none is dead: a slope of {LEAK} still reaches their weights."
    if not dead.any():
        return f"{opening} every unit is on for at least one of the {INPUTS} inputs, so each can learn."
    count = f"{opening} {dead.sum()} of the {dead.size} units are off for all {INPUTS} inputs"
    if (wall := dead.all(axis=1)).any():
        return f"{count}. Layer {wall.argmax() + 1} is wholly dead, so the output ignores the input."
    last = f", and {dead[-1].mean():.0%} of the last" if len(dead) > 1 else ""
    return f"{count}, so no gradient reaches their weights: {dead[0].mean():.0%} of the first layer{last}."


def _script(s: Values) -> str:
    body = f"""\
        layers, width, bias = {s.layers}, {WIDTH}, {s.start_bias}
        leak = {LEAK if s.rectifier == "leaky_relu" else 0}  # the slope below zero

        a = np.random.default_rng({s.seed}).standard_normal(({INPUTS}, width))
        on, dead = [], []
        for W in np.random.default_rng([{s.seed}, 2]).normal(0, (2 / width) ** 0.5, (layers, width, width)):
            z = a @ W.T + bias
            slope = np.where(z > 0, 1, leak)
            a = slope * z
            on.append(z > 0)
            dead.append((slope == 0).all(axis=0))
        print("dead_share:", np.mean(dead))
        print("firing_share:", np.mean(on))
    """
    return script("Dead ReLUs in a random network", "", body)


_HERE = ("dead",)

SETTINGS = [
    Number(
        "start_bias",
        "Bias",
        -0.3,
        BIASES[0].item(),
        BIASES[-1].item(),
        help="Every hidden unit has this bias.",
        tabs=_HERE,
    ),
    Choice(
        "rectifier",
        "Activation",
        "relu",
        {"relu": "ReLU", "leaky_relu": "Leaky ReLU"},
        help="Flat below zero, or gently sloping.",
        tabs=_HERE,
    ),
    Integer("layers", "Layers", MOST_LAYERS, 1, MOST_LAYERS, help="The number of hidden layers.", tabs=_HERE),
]

TAB = Tab(
    "dead",
    "Dead ReLUs",
    view,
    presets=[
        Preset("No bias", {"start_bias": 0}, "Even now, some units of the deeper layers are never on."),
        Preset("A dead layer", {"start_bias": -1.5}, "One silent layer cuts off all that lies on either side."),
        Preset(
            "Let it leak",
            {"start_bias": -1.5, "rectifier": "leaky_relu"},
            "Many units are as silent, and none is dead.",
        ),
    ],
    challenges=[
        Challenge(
            "Leave no unit dead, with the bias kept at −1.",
            start={"start_bias": -1},
            free=("rectifier",),
            solved=lambda r: r.dead_share == 0,
            solution={"rectifier": "leaky_relu"},
            hint="A unit is dead when its slope is zero, and not when it is off.",
            explanation="A leak keeps a small gradient on the weights of a unit that is off, so it can come back.",
        )
    ],
    questions=[
        Question(
            "With a bias of −1, next to no unit of the first layer is dead. What share of an eight-layer network is?",
            ("Next to none", "About a tenth", "More than a third"),
            answer=2,
            before={"start_bias": -1, "layers": 1},
            after={"layers": 8},
            holds=lambda before, after: before.dead_share < 0.05 and after.dead_share > 1 / 3,
            explanation="Each layer weakens the signal, so the same bias weighs more heavily on the next.",
        )
    ],
)
