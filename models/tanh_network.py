"""The network of the comparison and the case studies: tanh units, fitted by L-BFGS.

It starts from the weights that scikit-learn's MLP draws for the same seed, so that an exported script can follow it.

L-BFGS magnifies rounding errors exponentially, so one long run ends in another minimum on another processor. It is
therefore run in short legs, and the weights are rounded after each, while those errors are still tiny.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models.arrays import Floats
from models.network.estimator import encode, probabilities
from models.network.network import Architecture, Network, initialize
from models.network.training import converge

LEG, DECIMALS = 20, 4


@dataclass(frozen=True)
class TanhFit:
    network: Network
    converged: bool
    iterations: int

    def scores(self, Z: Floats) -> Floats:
        """(K, n): the probability of each class."""
        return probabilities(self.network, Z).T

    def predict(self, Z: Floats) -> NDArray[Any]:
        numeric = self.network.architecture.output == "linear"
        return self.network.predict(Z)[:, 0] if numeric else self.scores(Z).argmax(axis=0)


def fit_tanh_network(
    Z: Floats, y: NDArray[Any], n_classes: int, hidden: tuple[int, ...], decay: float, seed: int, iterations: int
) -> TanhFit:
    """Minimize Σ loss + ½·decay·Σw². `n_classes` is 0 for a numeric target."""
    Y, output = encode(y, n_classes) if n_classes else (y[:, None], "linear")
    network = initialize(Architecture((Z.shape[1], *hidden, Y.shape[1]), "tanh", output))
    random = np.random.RandomState(seed)
    for W, b in zip(network.weights, network.biases, strict=True):
        reach = np.sqrt(6 / sum(W.shape))
        W[:], b[:] = random.uniform(-reach, reach, W.T.shape).T, random.uniform(-reach, reach, len(b))
    taken = 0
    for _ in range(iterations // LEG):
        network, losses, converged = converge(network, Z, Y, decay / len(Z), LEG)
        network = network.at(network.theta.round(DECIMALS))
        taken += len(losses)
        if len(losses) < LEG:
            break
    return TanhFit(network, converged, taken)
