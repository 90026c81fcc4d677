"""The gradient a second way, by nudging one parameter at a time: slow, but too simple to get wrong."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from models.activations import ACTIVATIONS
from models.arrays import Floats
from models.network import passes
from models.network.assessment import LOSS, assess
from models.network.network import Architecture, Network, initialize

BUGS = {
    "none": "None",
    "slope": "f′ left out",
    "argument": "f′(a) in place of f′(z)",
    "bias": "Bias summed, not averaged",
}
EPSILONS = np.logspace(-13, 0, 27)
EXAMPLES = 8


def central_differences(losses: Callable[[Floats], Floats], theta: Floats, epsilon: float = 1e-6) -> Floats:
    """∂L/∂θᵢ ≈ (L(θ + εeᵢ) − L(θ − εeᵢ)) / 2ε. `losses` takes a θ in each row."""
    nudges = epsilon * np.eye(theta.size)
    return (losses(theta + nudges) - losses(theta - nudges)) / (2 * epsilon)


def relative_error(analytic: Floats, numeric: Floats) -> float:
    """‖a − n‖/(‖a‖ + ‖n‖), from 0 to 1. Two zero gradients agree."""
    size = np.linalg.norm(analytic) + np.linalg.norm(numeric)
    return float(np.linalg.norm(analytic - numeric) / size) if size else 0.0


@dataclass(frozen=True)
class Case:
    """A random network and a batch to check it on."""

    network: Network
    X: Floats
    Y: Floats

    def numeric(self, epsilon: float) -> Floats:
        def losses(thetas: Floats) -> Floats:
            return assess(self.network.architecture, thetas, (self.X, self.Y))[:, 0, LOSS]

        return central_differences(losses, self.network.theta, epsilon)

    def analytic(self, bug: str) -> Floats:
        """The real backward pass, with one of BUGS planted in what goes into it or comes out."""
        network, architecture = self.network, self.network.architecture
        s, gradient = network.signals(self.X), np.empty_like(network.theta)
        hidden = slice(architecture.sizes[0], -architecture.sizes[-1])
        if bug == "slope":
            s.slope[hidden] = 1
        if bug == "argument":
            s.slope[hidden] = ACTIVATIONS[architecture.activation].derivative(s.a[hidden])
        passes.backward(architecture.layout, network.theta, network.moments, self.Y.T.copy(), s, gradient)
        if bug == "bias":
            for _, db, _ in architecture.split(gradient):
                db *= len(self.X)
        return gradient


def random_case(width: int, activation: str, output: str, seed: int) -> Case:
    random, outputs = np.random.default_rng(seed), 3 if output == "softmax" else 1
    network = initialize(Architecture((3, width, width, outputs), activation, output), seed, scale=1.5)
    for b in network.biases:
        b[:] = random.normal(0, 0.3, b.size)  # at zero, a ReLU behind silent ones would sit exactly on its kink
    Y = {
        "linear": random.normal(size=(EXAMPLES, 1)),
        "sigmoid": random.integers(2, size=(EXAMPLES, 1)).astype(float),
        "softmax": np.eye(3)[random.integers(3, size=EXAMPLES)],
    }[output]
    return Case(network, random.normal(size=(EXAMPLES, 3)), Y)


def sweep(case: Case) -> Floats:
    """(len(EPSILONS), parameters): the numerical gradient at each ε."""
    return np.array([case.numeric(epsilon) for epsilon in EPSILONS])


def backpropagation_flops(architecture: Architecture) -> int:
    """Per example: each weight is used once forwards, once to pass δ back, and once for its own gradient."""
    return 3 * architecture.flops


def checking_flops(architecture: Architecture) -> int:
    """Per example: two forward passes for each parameter."""
    return 2 * architecture.n_parameters * architecture.flops
