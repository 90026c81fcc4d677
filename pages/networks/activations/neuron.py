"""Each activation beside its derivative, and one neuron that uses it."""

from textwrap import dedent

import numpy as np

from components.colors import ACCENT, INK, MUTED, PAPER, faded, series_color
from components.figures import Axis, Figure
from components.layers import Boxes, Handle, Labels, Layer, Lines, Points, Rule, Segments, band
from components.scripts import script
from models.activations import ACTIVATIONS
from models.arrays import Floats
from pages.networks.activations.functions import activation_source, noun, steepest
from services.lab import Challenge, Preset, Tab
from services.settings import Number, Values
from services.stages import stage
from services.view import Readout, View, show

REACH = 6  # of the input x, and of z in the pictures of f
FLAT = 0.02  # a slope below this is shaded
_VALUE, _SLOPE = series_color(0), series_color(1)


def _sampled(count: int, kink: float = 0) -> Floats:
    """With a point on either side of the kink, so that a jump is drawn upright."""
    return np.sort(np.append(np.linspace(-REACH, REACH, count), np.clip(kink + np.array([-1e-9, 1e-9]), -REACH, REACH)))


def view(s: Values) -> View:
    activation, z = ACTIVATIONS[s.activation], s.weight * s.x + s.bias
    output, slope = map(float, activation.with_derivative(z, s.leak))
    xs = _sampled(601, -s.bias / s.weight if s.weight else 0)
    outputs, slopes = activation.with_derivative(s.weight * xs + s.bias, s.leak)
    return View(
        _neuron_figure(s, xs, outputs, slopes, output, slope),
        sentence=_sentence(s, z, output, slope),
        readouts=[
            Readout("output", "Output f(z)", output),
            Readout("slope", "Slope f′(z)", slope),
            Readout("weight_gradient", "∂a/∂w", slope * s.x),
        ],
        side={"gallery": _gallery(s.activation, s.leak)},
        equation=rf"f(z)={activation.formula}\qquad f′(z)={activation.derivative_formula}"
        r"\qquad z=wx+b=«z»",
        slots={"z": z, "flat": FLAT, "max_slope": steepest(s.activation, s.leak), "input_gradient": slope * s.weight},
        data=lambda: {"x": xs, "z": s.weight * xs + s.bias, "output": outputs, "slope": slopes},
        script=lambda: _script(s),
    )


def _neuron_figure(s: Values, xs: Floats, outputs: Floats, slopes: Floats, output: float, slope: float) -> Figure:
    flat = np.diff(np.pad(np.abs(slopes) < FLAT, 1).astype(int))
    starts, ends = xs[flat[:-1] > 0], xs[flat[1:] < 0]
    low, high = (-0.25, 1.25) if s.activation in ("sigmoid", "threshold") else (-1.25, 1.25)
    if ACTIVATIONS[s.activation].rectifier or s.activation == "linear":
        low, high = (-3, 3) if s.activation == "linear" else (-1.5, 4)
    rise = 1.4 * slope * s.weight
    layers: list[Layer] = [
        Boxes([], [], [], [], "@muted/0.25", name=f"Flat: |f′| < {FLAT}"),
        Boxes(starts, -1e3, ends, 1e3, "@muted/0.1"),
        Rule(y=0, dash="solid", width=1),
        band(xs, 0, slopes, faded(_SLOPE, 0.14)),
        Lines(xs, slopes, _SLOPE, width=2.5, name="Slope f′(wx + b)"),
        Lines(xs, outputs, _VALUE, width=3.5, name="Output f(wx + b)"),
        Segments(s.x - 1.4, output - rise, s.x + 1.4, output + rise, INK, width=1.5, name="Tangent: w·f′"),
        Rule(x=s.x, dash="dot"),
        Points([s.x], [slope], _SLOPE, size=10),
        Handle(s.x, float(np.clip(output, low, high)), ("x", ""), ACCENT),
    ]
    title = f"One {noun(s.activation)} neuron: drag the input"
    return Figure(title, Axis("Input x", (-REACH, REACH)), Axis("Output and slope", (low, high)), layers)


@stage
def _gallery(chosen: str, leak: float) -> Figure:
    """Three by three, each in a unit square: z from −3 to 3 across, and from −1.3 to 2.2 upwards."""
    z = _sampled(81) / 2
    layers: list[Layer] = []
    for index, (key, activation) in enumerate(ACTIVATIONS.items()):
        left, bottom = index % 3, 2 - index // 3
        across, level = left + 0.5 + 0.14 * z, bottom + 0.33
        value, slope = (
            level + 0.2 * np.where((each > -1.3) & (each < 2.2), each, np.nan)
            for each in activation.with_derivative(z, leak)
        )
        look = (faded(ACCENT, 0.08), ACCENT) if key == chosen else (PAPER, "@faint")
        layers += [
            Boxes(left + 0.03, bottom + 0.02, left + 0.97, bottom + 0.98, look[0], outline=look[1], radius=7),
            Segments(
                [across[0], left + 0.5],
                [level, bottom + 0.08],
                [across[-1], left + 0.5],
                [level, bottom + 0.76],
                faded(MUTED, 0.35),
                width=1,
            ),
            Lines(across, slope, _SLOPE, width=1.75, hover=False),
            Lines(across, value, _VALUE, width=2.25, hover=False),
            Labels([left + 0.5], [bottom + 0.88], [activation.title], bold=key == chosen, halo=False),
        ]
    keys = [Lines([], [], _VALUE, name="f(z)"), Lines([], [], _SLOPE, name="f′(z)")]
    hidden = Axis("", (0, 3), hidden=True)
    return Figure("All nine, for z from −3 to 3", hidden, hidden, [*layers, *keys], weight=1.6)


def _sentence(s: Values, z: float, output: float, slope: float) -> str:
    state = f"At x = {show(s.x)} the neuron has z = {show(z)} and gives {show(output)}."
    if slope == 0:
        return f"{state} Its slope is zero there, so this input teaches it nothing, and passes nothing back."
    if abs(slope) < FLAT:
        return f"{state} It is nearly flat there: with a slope of {show(slope)}, this input hardly moves its weight."
    return f"{state} Whatever gradient comes back through it is multiplied by the slope, {show(slope)}."


def _script(s: Values) -> str:
    imports, activate = activation_source(s)
    body = f"""\
        x, weight, bias = {s.x}, {s.weight}, {s.bias}
        output, slope = activate(np.float64(weight * x + bias))
        print("output:", output)
        print("slope:", slope)
        print("weight_gradient:", slope * x)
    """
    return script("One neuron and its slope", imports, activate + dedent(body))


_HERE = ("neuron",)

SETTINGS = [
    Number("weight", "Weight w", 1, -8, 8, help="Stretches the curve, or mirrors it.", tabs=_HERE),
    Number("bias", "Bias b", 0, -8, 8, help="Shifts the curve sideways.", tabs=_HERE),
    Number("x", "Input x", 1, -REACH, REACH, help="Where the tangent is drawn.", tabs=_HERE),
]

TAB = Tab(
    "neuron",
    "One neuron",
    view,
    presets=[
        Preset("Saturate", {"weight": 6}, "A large weight makes nearly a threshold, which is flat almost everywhere."),
        Preset(
            "Switch a ReLU off", {"activation": "relu", "bias": -3}, "Left of the kink, both output and slope are zero."
        ),
        Preset(
            "Let it leak", {"activation": "leaky_relu", "bias": -3}, "Some slope is left on the other side of the kink."
        ),
        Preset("A slope above 1", {"activation": "gelu", "x": 1.41}, "GELU's slope overshoots 1, and dips below 0."),
    ],
    challenges=[
        Challenge(
            "This sigmoid is saturated. Without changing its weight or input, bring its slope above 0.24.",
            start={"weight": 3, "x": 2},
            free=("bias",),
            solved=lambda r: r.slope > 0.24,
            solution={"bias": -6},
            hint="Where is a sigmoid steepest?",
            explanation="At z = 0, where its slope is ¼. Centred inputs and small weights keep z near there.",
        )
    ],
)
