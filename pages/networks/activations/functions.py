"""What the tabs share: the choice of activation, its two slopes, and its source for the exported scripts."""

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

# f(z), then f′(z)
_SOURCES = {
    "threshold": "1.0 * (z > 0), 0 * z",
    "linear": "z, np.ones_like(z)",
    "sigmoid": "expit(z), expit(z) * expit(-z)",
    "tanh": "np.tanh(z), np.cosh(z) ** -2",
    "gaussian": "np.exp(-(z**2)), -2 * z * np.exp(-(z**2))",
    "relu": "np.maximum(z, 0), 1.0 * (z > 0)",
    "leaky_relu": "np.where(z > 0, z, {leak} * z), np.where(z > 0, 1, {leak})",
    "elu": "np.maximum(z, 0) + np.expm1(np.minimum(z, 0)), np.exp(np.minimum(z, 0))",
    "gelu": "z * norm.cdf(z), norm.cdf(z) + z * norm.pdf(z)",
}
_IMPORTS = {"sigmoid": "from scipy.special import expit", "gelu": "from scipy.stats import norm"}


def noun(activation: str) -> str:
    """Its name inside a sentence."""
    title = ACTIVATIONS[activation].title
    return title if activation in ("gaussian", "relu", "elu", "gelu") else title[0].lower() + title[1:]


def activation_source(s: Values) -> tuple[str, str]:
    """The imports, and the definition of `activate`."""
    pair = _SOURCES[s.activation].format(leak=s.leak)
    return _IMPORTS.get(s.activation, ""), f'def activate(z):\n    """f(z) and its slope"""\n    return {pair}\n\n\n'
