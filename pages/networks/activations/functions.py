"""What the tabs share: the choice of activation, its two slopes, and its source for the exported scripts."""

from components.network_script import formulas
from models.activations import ACTIVATIONS, LEAK
from models.attenuation import mean_slope, steepest_slope
from services.settings import Choice, Number, Values
from services.stages import stage

steepest, mean = stage(steepest_slope), stage(mean_slope)

_TABS = ("depth", "neuron")

SETTINGS = [
    Choice(
        "activation",
        "Activation",
        "sigmoid",
        {key: each.title for key, each in ACTIVATIONS.items()},
        help="The function f that every hidden unit applies.",
        style="select",
        tabs=_TABS,
    ),
    Number(
        "leak",
        "Leak α",
        LEAK,
        0,
        1,
        help="Leaky ReLU's slope below zero.",
        when=lambda s: s.activation == "leaky_relu",
        tabs=_TABS,
    ),
]


def noun(activation: str) -> str:
    """Its name inside a sentence."""
    title = ACTIVATIONS[activation].title
    return title if activation in ("gaussian", "relu", "elu", "gelu") else title[0].lower() + title[1:]


def activation_source(s: Values) -> tuple[str, str]:
    """The imports, and the definition of `activate`."""
    value, slope, imports = formulas(s.activation, s.leak)
    return imports, f'def activate(z):\n    """f(z) and its slope"""\n    return {value}, {slope}\n\n\n'
