"""The loss and accuracy of many θ in one call: every epoch of a run, or every nudge of a gradient check."""

import math

import numba
import numpy as np

from models.arrays import Floats
from models.compiled import MATRIX, compiled
from models.network.network import Architecture
from models.network.passes import LAYOUT, LINEAR_OUTPUT, Layout, blank_signals, forward, mean_loss
from models.network.training import gather

LOSS, ACCURACY = 0, 1


@compiled(LAYOUT, MATRIX, MATRIX, MATRIX, numba.float64[:, :, ::1], numba.boolean)
def _assess(net: Layout, path: Floats, X: Floats, Y: Floats, moments: Floats, measure: bool) -> Floats:
    """`moments` has batch normalization's μ and σ² for each θ, written if `measure` and read otherwise."""
    (n, outputs), everyone = Y.shape, np.arange(len(Y))
    s, targets, scores = blank_signals(net, n), np.empty((outputs, n)), np.empty((len(path), 2))
    gather(X, everyone, s.a)
    gather(Y, everyone, targets)
    z = s.z[len(s.z) - outputs :]
    for index in range(len(path)):
        forward(net, path[index], moments[index], measure, np.empty((0, 0)), s)
        right = 0.0
        for i in range(n):
            best = 0
            for k in range(outputs):
                best = k if z[k, i] > z[best, i] else best
            right += targets[best, i] if outputs > 1 else 1.0 * ((z[0, i] > 0) == (targets[0, i] > 0))
        scores[index, LOSS] = mean_loss(net.output, z, targets)
        scores[index, ACCURACY] = math.nan if net.output == LINEAR_OUTPUT else right / n
    return scores


def assess(architecture: Architecture, path: Floats, *parts: tuple[Floats, Floats]) -> Floats:
    """(len(path), len(parts), LOSS or ACCURACY), without dropout or penalty. NaN where there is none.

    `path` has a θ in each row. Each part is an (X, Y), and the first holds the training rows.
    """
    scores, moments = np.full((len(path), len(parts), 2), np.nan), np.empty((len(path), 2, sum(architecture.sizes)))
    for part, (X, Y) in enumerate(parts):
        widths = (path.shape[1], X.shape[1], Y.shape[1])
        if len(X) != len(Y) or widths != (architecture.n_parameters, architecture.sizes[0], architecture.sizes[-1]):
            raise ValueError(f"θ, X and Y of shapes {path.shape, X.shape, Y.shape} do not fit {architecture}.")
        if len(X):
            scores[:, part] = _assess(architecture.layout, path, X, Y, moments, part == 0)
    return scores
