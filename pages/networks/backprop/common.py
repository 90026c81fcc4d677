"""What the two tabs share: the output and loss pairs, and backpropagation as an exported script writes it."""

from dataclasses import dataclass
from textwrap import dedent

from components.network_script import formulas
from components.scripts import literal, script
from models.activations import ACTIVATIONS
from models.arrays import Floats
from models.network.network import Network
from services.settings import Choice


@dataclass(frozen=True)
class Pair:
    """An output and the loss under which δ = a − y."""

    output: str  # LaTeX
    loss: str
    output_source: str  # NumPy
    loss_source: str


PAIRS = {
    "linear": Pair("z", r"\tfrac12(a-y)^2", "z", "(a - y) ** 2 / 2"),
    "sigmoid": Pair(
        r"\sigma(z)",
        r"-y\,\ln\,a-(1-y)\,\ln(1-a)",
        "np.exp(-np.logaddexp(0, -z))",
        "np.logaddexp(0, z) - y * z",
    ),
    "softmax": Pair(
        r"\operatorname{softmax}(z)",
        r"-\textstyle\sum_k y_k\,\ln\,a_k",
        "np.exp(z - np.logaddexp.reduce(z))",
        "y * (np.logaddexp.reduce(z) - z)",
    ),
}

OUTPUT = Choice(
    "output",
    "Output",
    "sigmoid",
    {name: name.capitalize() for name in PAIRS},
    help="Linear goes with squared error, the others with cross-entropy. All three give δ = a − y.",
)
ACTIVATION = Choice(
    "activation",
    "Activation",
    "tanh",
    {name: ACTIVATIONS[name].title for name in ("sigmoid", "tanh", "relu")},
    help="The hidden units' f.",
)


def backpropagation_script(title: str, network: Network, X: Floats, Y: Floats, body: str, bug: str = "none") -> str:
    """`body` finds x, y, the lists W and b, and `backpropagate()`, which returns the loss and its gradients."""
    architecture = network.architecture
    pair, activation = PAIRS[architecture.output], formulas(architecture.activation)
    slope = {"slope": "", "argument": " * slope(inputs[layer])"}.get(bug, " * slope(sums[layer - 1])")
    planted = "  # the planted bug"
    opening = f"""
x, y = np.array({literal(X.T)}), np.array({literal(Y.T)})  # an example is a column
W = [np.array(each) for each in {literal(network.weights)}]
b = [np.array(each)[:, None] for each in {literal(network.biases)}]


def f(z):
    return {activation.value}


def slope(z):
    return {activation.slope}


def backpropagate():
    a, inputs, sums, n = x, [], [], x.shape[1]
    for layer in range(len(W)):
        z = W[layer] @ a + b[layer]
        inputs, sums = [*inputs, a], [*sums, z]
        a = f(z) if layer < len(W) - 1 else {pair.output_source}
    loss = np.sum({pair.loss_source}) / n

    delta, dW, db = a - y, [], []
    for layer in reversed(range(len(W))):
        dW.insert(0, delta @ inputs[layer].T / n)
        db.insert(0, delta.{"sum" if bug == "bias" else "mean"}(axis=1, keepdims=True)){planted * (bug == "bias")}
        if layer:
            delta = (W[layer].T @ delta){slope}{planted * (bug in ("slope", "argument"))}
    return loss, dW, db
"""
    return script(title, activation.imports, f"{opening}\n{dedent(body)}")
