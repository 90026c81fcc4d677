"""A network as a value: an architecture and its parameters, with the passes behind plain methods.

Here, as everywhere outside `passes`, X is (n, d) and Y is (n, outputs): an example is a row.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from models.activations import ACTIVATIONS, LEAK
from models.arrays import Floats
from models.network import passes
from models.network.passes import Layout, Signals

OUTPUTS = ("linear", "sigmoid", "softmax")  # with squared error, binary cross-entropy and cross-entropy
NO_DROPOUT = np.empty((0, 0))
BLOCK = 512  # examples predicted at a time, so that their signals stay in the processor's cache


@dataclass(frozen=True)
class Architecture:
    sizes: tuple[int, ...]  # units per layer, from the inputs to the outputs
    activation: str = "tanh"
    output: str = "linear"
    leak: float = LEAK
    batch_norm: bool = False
    residual: bool = False  # a = f(z) + the layer below, in each hidden layer as wide as the one below

    def __post_init__(self) -> None:
        if len(self.sizes) < 2 or min(self.sizes) < 1:
            raise ValueError(f"A network needs inputs, outputs and a unit in every layer, not {self.sizes}.")
        if self.activation not in ACTIVATIONS or self.output not in OUTPUTS:
            raise ValueError(f"The activation must be one of {list(ACTIVATIONS)}, and the output one of {OUTPUTS}.")

    def __getstate__(self) -> dict[str, object]:
        """Without the layout: joblib may map its arrays back read-only, which compiled code refuses."""
        return {name: value for name, value in vars(self).items() if name != "layout"}

    @cached_property
    def layout(self) -> Layout:
        counts = [units * (inputs + 1 + self.batch_norm) for inputs, units in pairwise(self.sizes)]
        counts[-1] -= self.batch_norm * self.sizes[-1]  # the output is not normalized
        return Layout(
            np.cumsum([0, *self.sizes], dtype=np.int64),
            np.cumsum([0, 0, *counts], dtype=np.int64),
            ACTIVATIONS[self.activation].kind,
            float(self.leak),
            OUTPUTS.index(self.output),
            bool(self.batch_norm),
            bool(self.residual),
        )

    @property
    def n_parameters(self) -> int:
        return int(self.layout.first_parameter[-1])

    @property
    def flops(self) -> int:
        """Per example, forwards: one multiplication and one addition for each weight."""
        return 2 * sum(inputs * units for inputs, units in pairwise(self.sizes))

    def split(self, theta: Floats) -> list[tuple[Floats, Floats, Floats]]:
        """Views of W, b and γ for each layer after the input, in θ or in a gradient."""
        return [passes.parameters(self.layout, theta, layer) for layer in range(1, len(self.sizes))]

    def by_layer(self, signal: Floats) -> list[Floats]:
        """From one row per unit to one array per layer, the input first."""
        return [signal[start:end] for start, end in pairwise(self.layout.first_unit)]


@dataclass(frozen=True)
class Trace:
    """One forward and one backward pass. Lists have a (units, n) array for each layer after the input."""

    loss: float
    gradient: Floats  # laid out like θ
    z: list[Floats]
    a: list[Floats]
    slope: list[Floats]  # f′(z); hidden layers only
    pull: list[Floats]  # ∂ℓ/∂a; hidden layers only
    delta: list[Floats]  # ∂ℓ/∂z
    input_pull: Floats  # ∂ℓ/∂x


@dataclass(frozen=True)
class Network:
    architecture: Architecture
    theta: Floats
    moments: Floats  # (2, units): the μ and σ² by which batch normalization predicts

    @property
    def weights(self) -> list[Floats]:
        """(units, inputs) for each layer: views into θ."""
        return [W for W, _, _ in self.architecture.split(self.theta)]

    @property
    def biases(self) -> list[Floats]:
        return [b for _, b, _ in self.architecture.split(self.theta)]

    def signals(self, X: Floats, *, measure: bool = False, mask: Floats = NO_DROPOUT) -> Signals:
        """The forward pass. With `measure`, batch normalization goes by these examples and overwrites `moments`."""
        inputs, layout = self.architecture.sizes[0], self.architecture.layout
        if X.shape[1:] != (inputs,):
            raise ValueError(f"The network takes rows of {inputs} inputs, not an array of shape {X.shape}.")
        if mask.size and mask.shape != (layout.first_unit[-1], len(X)):
            raise ValueError("A dropout mask has a row for each unit and a column for each example.")
        signals = passes.blank_signals(layout, len(X))
        signals.a[:inputs] = X.T
        if len(X):
            theta, moments = (each if each.flags.writeable else each.copy() for each in (self.theta, self.moments))
            passes.forward(layout, theta, moments, measure, mask, signals)
        return signals

    def predict(self, X: Floats) -> Floats:
        """(n, outputs): the output layer's a."""
        return self._outputs(X, "a").T

    def scores(self, X: Floats) -> Floats:
        """(n, outputs): the output layer's z."""
        return self._outputs(X, "z").T

    def loss(self, X: Floats, Y: Floats) -> float:
        """The mean loss at prediction time, with no penalty."""
        return passes.mean_loss(self.architecture.layout.output, self._outputs(X, "z"), self._targets(X, Y))

    def trace(self, X: Floats, Y: Floats, *, l1: float = 0, l2: float = 0, mask: Floats = NO_DROPOUT) -> Trace:
        """Backpropagation on one batch, as in training."""
        layout, targets = self.architecture.layout, self._targets(X, Y)
        scratch = replace(self, moments=self.moments.copy())
        s, gradient = scratch.signals(X, measure=True, mask=mask), np.empty_like(self.theta)
        passes.backward(layout, self.theta, scratch.moments, targets, s, gradient)
        z, a, slope, _, pull, delta = map(self.architecture.by_layer, s)
        loss = passes.mean_loss(layout.output, z[-1], targets)
        if l1 or l2:
            loss += passes.penalize(layout, self.theta, l1, l2, gradient)
        return Trace(loss, gradient, z[1:], a[1:], slope[1:-1], pull[1:-1], delta[1:], pull[0])

    def at(self, theta: Floats, X: Floats | None = None) -> "Network":
        """A copy with other parameters. Batch normalization takes its μ and σ² from all the training rows X."""
        if theta.shape != self.theta.shape:
            raise ValueError(f"The network has {self.theta.size} parameters, not {theta.size}.")
        network = Network(self.architecture, np.array(theta, dtype=float), self.moments.copy())
        if self.architecture.batch_norm and X is not None:
            network.signals(X, measure=True)
        return network

    def _outputs(self, X: Floats, signal: str) -> Floats:
        outputs = np.empty((self.architecture.sizes[-1], len(X)))
        for start in range(0, len(X), BLOCK):
            block = slice(start, start + BLOCK)
            outputs[:, block] = getattr(self.signals(X[block]), signal)[-len(outputs) :]
        return outputs

    def _targets(self, X: Floats, Y: Floats) -> Floats:
        if Y.shape != (len(X), self.architecture.sizes[-1]):
            raise ValueError(f"Targets need a row for each example and a column for each output, not {Y.shape}.")
        return np.array(Y.T, dtype=float, order="C")


def initialize(architecture: Architecture, seed: int = 0, scale: str | float = "auto", bias: float = 0.0) -> Network:
    """Normal weights. Their deviation is `he`: √(2/inputs); `xavier`: √(2/(inputs + units)); a number g: g/√inputs.

    `auto` is He for the ReLU family and Xavier otherwise. Hidden units start with the given bias.
    """
    if scale == "auto":
        scale = "he" if ACTIVATIONS[architecture.activation].rectifier else "xavier"
    random = np.random.default_rng([seed, 2])  # a stream apart from those of the data and the split
    theta = np.zeros(architecture.n_parameters)
    for layer, (W, b, gamma) in enumerate(architecture.split(theta), start=1):
        units, inputs = W.shape
        variance = (
            {"he": 2 / inputs, "xavier": 2 / (inputs + units)}[scale] if isinstance(scale, str) else scale**2 / inputs
        )
        W[:] = random.normal(0, np.sqrt(variance), W.shape)
        b[:] = bias if layer < len(architecture.sizes) - 1 else 0
        gamma[:] = 1
    return Network(architecture, theta, np.repeat([[0.0], [1.0]], sum(architecture.sizes), axis=1))
