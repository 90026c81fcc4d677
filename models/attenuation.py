"""How much of a gradient survives the way back through a deep network: a bound, an estimate and a measurement."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize_scalar

from models.activations import ACTIVATIONS, LEAK
from models.arrays import Floats, Mask
from models.network.network import Architecture, initialize
from models.progress import Progress, Steps

EXAMPLES = 8
DEEPEST = 50
DEPTHS = np.arange(1, DEEPEST + 1)

# The midpoint rule for N(0, 1). Zero, where the kinks are, is an edge between cells.
_NODES = (np.arange(-4000, 4000) + 0.5) / 500
_WEIGHTS = np.exp(-(_NODES**2) / 2)


def steepest_slope(activation: str, leak: float = LEAK) -> float:
    """max |f′|: the best point of a grid, then a search between its neighbours."""
    derivative, z = ACTIVATIONS[activation].derivative, np.arange(-40, 41) / 10
    slopes = np.abs(derivative(z, leak))
    around = z[slopes.argmax()] + np.array([-0.1, 0.1])
    refined = minimize_scalar(lambda at: -abs(derivative(at, leak)), bounds=around, options={"xatol": 1e-7})
    return float(max(slopes.max(), -refined.fun))


def mean_slope(activation: str, sigma: float = 1, leak: float = LEAK) -> float:
    """E|f′(z)| for z ~ N(0, σ²)."""
    return float(np.average(np.abs(ACTIVATIONS[activation].derivative(sigma * _NODES, leak)), weights=_WEIGHTS))


@dataclass(frozen=True)
class Stack:
    """Random layers of one width, without biases. A deeper stack begins with the layers of a shallower one."""

    width: int
    scale: str | float  # as in `initialize`
    residual: bool = False
    leak: float = LEAK
    seed: int = 0

    def architecture(self, activation: str, depth: int) -> Architecture:
        """The inputs, `depth` hidden layers and a linear output."""
        return Architecture((self.width,) * (depth + 2), activation, leak=self.leak, residual=self.residual)

    def examples(self) -> Floats:
        """(2, EXAMPLES, width): standard normal inputs, and errors to send back from the output."""
        return np.random.default_rng(self.seed).standard_normal((2, EXAMPLES, self.width))


def gradient_sizes(stack: Stack, activation: str, depth: int) -> Floats:
    """(depth + 1,): ‖∂L/∂a‖ at the input and at each hidden layer, over that at the last hidden layer."""
    network, (inputs, errors) = (
        initialize(stack.architecture(activation, depth), stack.seed, stack.scale),
        stack.examples(),
    )
    # The output's error is a − y. Targets this far off drown a, which would line the gradient up with the forward
    # signal and so overstate it.
    trace = network.trace(inputs, -1e60 * errors)
    norms = np.linalg.norm(np.array([trace.input_pull, *trace.pull]), axis=(1, 2))
    return norms / norms[-1]


def measure_attenuation(stack: Stack) -> Steps[Floats]:
    """(activations, DEPTHS): `gradient_sizes` at the input, from a network of each depth."""
    deepest = initialize(stack.architecture("linear", DEEPEST), stack.seed, stack.scale)
    found, (inputs, errors) = np.full((len(ACTIVATIONS), DEEPEST), np.nan), stack.examples()
    *hidden, _ = weights = deepest.weights
    at_last = np.array([errors @ W for W in weights[1:]])  # the next layer's weights serve as each depth's output
    for row, activation in enumerate(ACTIVATIONS):
        architecture = stack.architecture(activation, DEEPEST)
        slopes = architecture.by_layer(replace(deepest, architecture=architecture).signals(inputs).slope)[1:-1]
        at_input = _back_from_every_depth(at_last, hidden, slopes, stack.residual)
        found[row] = np.linalg.norm(at_input, axis=(1, 2)) / np.linalg.norm(at_last, axis=(1, 2))
        yield Progress((row + 1) / len(ACTIVATIONS), found.copy)
    return found


def _back_from_every_depth(at_last: Floats, weights: list[Floats], slopes: list[Floats], residual: bool) -> Floats:
    """(depths, EXAMPLES, width). The networks share their lower layers, so they go back through each together."""
    pulls = at_last.copy()
    for layer in reversed(range(len(weights))):
        deep_enough = pulls[layer:]
        delta = (deep_enough * slopes[layer].T.copy()).reshape(-1, len(weights[layer]))
        below = (delta @ weights[layer]).reshape(deep_enough.shape)
        deep_enough[:] = deep_enough + below if residual else below
    return pulls


@dataclass(frozen=True)
class Activity:
    """(layers, width), over all the inputs."""

    firing: Floats  # the share of inputs with z > 0
    slope: Floats  # the mean of |f′(z)|

    @property
    def dead(self) -> Mask:
        """No input sends any gradient through these units, so none of their weights can change."""
        return self.slope == 0


def unit_activity(architecture: Architecture, bias: float, inputs: int, seed: int) -> Activity:
    """Of a He-initialized network whose hidden layers are equally wide, on standard normal inputs."""
    X = np.random.default_rng(seed).standard_normal((inputs, architecture.sizes[0]))
    signals = initialize(architecture, seed, "he", bias).signals(X)
    z, slope = (np.array(architecture.by_layer(signal)[1:-1]) for signal in (signals.z, signals.slope))
    return Activity((z > 0).mean(axis=2), np.abs(slope).mean(axis=2))


def dead_shares(architecture: Architecture, biases: Floats, inputs: int, seed: int) -> Floats:
    """(biases, layers)"""
    return np.array([unit_activity(architecture, bias, inputs, seed).dead.mean(axis=1) for bias in biases])
