"""A fitted network as a few lines of NumPy, for exported scripts."""

from textwrap import fill, indent
from typing import NamedTuple

from components.scripts import literal
from models.activations import LEAK
from models.network.network import Network
from models.network.passes import VARIANCE_FLOOR

_EXPIT, _NORM = "from scipy.special import expit", "from scipy.stats import norm"
# f(z), f′(z), and what they import
_SOURCES = {
    "threshold": ("1.0 * (z > 0)", "0 * z", ""),
    "linear": ("z", "np.ones_like(z)", ""),
    "sigmoid": ("expit(z)", "expit(z) * expit(-z)", _EXPIT),
    "tanh": ("np.tanh(z)", "np.cosh(z) ** -2", ""),
    "gaussian": ("np.exp(-(z**2))", "-2 * z * np.exp(-(z**2))", ""),
    "relu": ("np.maximum(z, 0)", "1.0 * (z > 0)", ""),
    "leaky_relu": ("np.where(z > 0, z, {leak} * z)", "np.where(z > 0, 1, {leak})", ""),
    "elu": ("np.maximum(z, 0) + np.expm1(np.minimum(z, 0))", "np.exp(np.minimum(z, 0))", ""),
    "gelu": ("z * norm.cdf(z)", "norm.cdf(z) + z * norm.pdf(z)", _NORM),
}


class Formulas(NamedTuple):
    """An activation in NumPy, as expressions in z."""

    value: str
    slope: str
    imports: str


def formulas(activation: str, leak: float = LEAK) -> Formulas:
    return Formulas(*(text.format(leak=leak) for text in _SOURCES[activation]))


def network_source(network: Network) -> str:
    """Defines `network(a)`: from (n, inputs) to the output's z. Long runs amplify rounding, so it does not train."""
    architecture = network.architecture
    means, variances = (architecture.by_layer(row)[1:] for row in network.moments)
    layers = []
    for (W, b, gamma), mean, variance in zip(architecture.split(network.theta), means, variances, strict=True):
        if gamma.size:
            gain = gamma / (variance + VARIANCE_FLOOR) ** 0.5
            W, b = W * gain[:, None], b - gain * mean
        layers.append(fill(f"({literal(W)}, {literal(b)}),", 108, subsequent_indent=" ", break_on_hyphens=False))
    folded = ", with batch normalization's fixed μ, σ and γ folded in" * architecture.batch_norm
    return f"""
def f(z):
    return {formulas(architecture.activation, architecture.leak).value}

def network(a):
    for W, b in layers[:-1]:
        a = f(a @ np.transpose(W) + b)
    W, b = layers[-1]
    return a @ np.transpose(W) + b

# The trained W and b of each layer{folded}
layers = [
{indent(chr(10).join(layers), "    ")}
]
""".strip()
