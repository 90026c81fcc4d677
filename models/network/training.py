"""Minibatch gradient descent, and L-BFGS for small networks that should simply converge."""

import copy
import math
from dataclasses import dataclass, replace

import numba
import numpy as np
from numba import float64, int64
from scipy.optimize import minimize

from models.arrays import Floats, Ints
from models.compiled import MATRIX, VECTOR, compiled, inlined
from models.errors import CannotFit
from models.network.network import Network
from models.network.passes import LAYOUT, Layout, backward, blank_signals, forward, mean_loss, penalize
from models.optimizers import RULE, Rule, blank_memory, make_rule, update

RUNAWAY = 1e12  # a parameter this large has diverged
NEGLIGIBLE = 1e-40  # what decays past this becomes 0: arithmetic on subnormal numbers is a hundred times slower
RANDOM = numba.typeof(np.random.default_rng(0))


@inlined
def shuffle(order: Ints, random: np.random.Generator) -> None:
    """Fisher and Yates's. Numba's own is slow to compile and to run."""
    for i in range(order.size - 1, 0, -1):
        j = int(random.random() * (i + 1))
        order[i], order[j] = order[j], order[i]


@inlined
def gather(table: Floats, chosen: Ints, columns: Floats) -> None:
    """The chosen rows of a table become the first rows' columns."""
    for i in range(chosen.size):
        for j in range(table.shape[1]):
            columns[j, i] = table[chosen[i], j]


@inlined
def draw_mask(net: Layout, dropout: float, random: np.random.Generator, mask: Floats) -> None:
    """Survivors are scaled up by 1/(1 − p), so that prediction can use every unit as it is."""
    for unit in range(net.first_unit[1], net.first_unit[-2]):
        for i in range(mask.shape[1]):
            mask[unit, i] = (random.random() >= dropout) / (1 - dropout)


@inlined
def flush(values: Floats) -> None:
    for i in range(values.size):
        if abs(values[i]) < NEGLIGIBLE:
            values[i] = 0.0


@compiled(LAYOUT, RULE, VECTOR, MATRIX, int64, MATRIX, MATRIX, int64, float64, float64, float64, RANDOM, VECTOR, MATRIX)
def descend(
    net: Layout,
    rule: Rule,
    theta: Floats,
    memory: Floats,
    epochs_before: int,
    X: Floats,
    Y: Floats,
    batch_size: int,
    l1: float,
    l2: float,
    dropout: float,
    random: np.random.Generator,
    losses: Floats,
    path: Floats,
) -> int:
    """Run an epoch for each cell of `losses`, which gets its mean batch loss. Return how many ran without diverging.

    Unless it is empty, `path` gets θ after each epoch.
    """
    n, units = len(X), net.first_unit[-1]
    # Batch normalization leaves out a short last batch, whose μ and σ would be mostly noise.
    batches = n // batch_size if net.batch_norm else -(-n // batch_size)
    gradient, moments, order = np.empty_like(theta), np.empty((2, units)), np.arange(n)
    s, targets, mask = blank_signals(net, 0), np.empty((0, 0)), np.empty((0, 0))

    for epoch in range(losses.size):
        for i in range(n):  # from scratch, so that it makes no difference how a run is cut into calls
            order[i] = i
        shuffle(order, random)
        total, seen = 0.0, 0
        for batch in range(batches):
            chosen = order[batch * batch_size : (batch + 1) * batch_size]
            if chosen.size != targets.shape[1]:
                s, targets = blank_signals(net, chosen.size), np.empty((Y.shape[1], chosen.size))
                mask = np.empty((units if dropout else 0, chosen.size))
            gather(X, chosen, s.a)
            gather(Y, chosen, targets)
            if dropout:
                draw_mask(net, dropout, random, mask)

            forward(net, theta, moments, True, mask, s)
            backward(net, theta, moments, targets, s, gradient)
            loss = mean_loss(net.output, s.z[units - len(targets) :], targets)
            if l1 or l2:
                loss += penalize(net, theta, l1, l2, gradient)
            update(rule, theta, gradient, memory, (epochs_before + epoch) * batches + batch + 1)
            total, seen = total + loss * chosen.size, seen + chosen.size

        losses[epoch] = total / seen
        for value in theta:
            if not abs(value) < RUNAWAY:  # NaN included
                return epoch
        flush(theta)
        flush(memory.reshape(memory.size))
        if path.size:
            for i in range(theta.size):
                path[epoch, i] = theta[i]
    return losses.size


@dataclass(frozen=True)
class Recipe:
    """How to train. The objective is the mean loss + λ₁Σ|w| + ½λ₂Σw²."""

    optimizer: str = "adam"
    rate: float = 0.01
    batch_size: int = 32
    l1: float = 0.0
    l2: float = 0.0
    dropout: float = 0.0
    seed: int = 0

    def __post_init__(self) -> None:
        if not (self.rate > 0 and self.batch_size >= 1 and self.l1 >= 0 and self.l2 >= 0 and 0 <= self.dropout < 1):
            raise ValueError(f"Rate and batch size must be positive, l1 and l2 at least 0, dropout in [0, 1): {self}")


class Trainer:
    """A run in progress, from a copy of the given network. X is (n, d) and Y is (n, outputs)."""

    def __init__(self, start: Network, X: Floats, Y: Floats, recipe: Recipe) -> None:
        sizes = start.architecture.sizes
        if not len(X) or X.shape[1:] != (sizes[0],) or Y.shape != (len(X), sizes[-1]):
            raise ValueError(f"A network of sizes {sizes} cannot learn {Y.shape} targets from {X.shape} inputs.")
        self.batch_size = min(recipe.batch_size, len(X))
        if start.architecture.batch_norm and self.batch_size < 2:
            raise CannotFit("Batch normalization needs at least two examples in a batch. Raise the batch size.")
        self.start, self.recipe = start, recipe
        self.X, self.Y = np.array(X, dtype=float, order="C"), np.array(Y, dtype=float, order="C")
        self.theta, self.memory = start.theta.copy(), blank_memory(start.theta.size)
        self.rule = make_rule(recipe.optimizer, recipe.rate)
        self.random = np.random.default_rng([recipe.seed, 3])
        self.epochs = 0
        self.diverged = False  # in epoch number `epochs` + 1; θ is then of no use

    def run(self, epochs: int) -> Floats:
        """Train on. Return the objective, averaged over the batches, of each epoch that ended without diverging."""
        return self._advance(epochs, np.empty((0, 0)))

    def record(self, epochs: int) -> Floats:
        """Train on. Return θ after each epoch that ended without diverging, (epochs, parameters)."""
        path = np.empty((epochs, self.theta.size))
        return path[: len(self._advance(epochs, path))]

    def fork(self) -> "Trainer":
        """A copy that would train on exactly as this one will. The two share their data."""
        twin = copy.copy(self)
        twin.theta, twin.memory, twin.random = self.theta.copy(), self.memory.copy(), copy.deepcopy(self.random)
        return twin

    def _advance(self, epochs: int, path: Floats) -> Floats:
        losses, recipe = np.empty(epochs), self.recipe
        done = descend(
            self.start.architecture.layout, self.rule, self.theta, self.memory, self.epochs, self.X, self.Y,
            self.batch_size, recipe.l1, recipe.l2, recipe.dropout, self.random, losses, path,
        )  # fmt: skip
        self.epochs += done
        self.diverged |= done < epochs
        return losses[:done]

    def network(self) -> Network:
        return self.start.at(self.theta, self.X)


def converge(start: Network, X: Floats, Y: Floats, l2: float, iterations: int) -> tuple[Network, Floats, bool]:
    """Full-batch L-BFGS: the network, the objective after each iteration, and whether it converged within them."""

    def objective(theta: Floats) -> tuple[float, Floats]:
        trace = replace(start, theta=theta).trace(X, Y, l2=l2)
        return (trace.loss, trace.gradient) if math.isfinite(trace.loss) else (math.inf, np.zeros_like(theta))

    losses: list[float] = []
    result = minimize(
        objective,
        start.theta,
        jac=True,
        method="L-BFGS-B",
        callback=lambda intermediate_result: losses.append(intermediate_result.fun),
        options={"maxiter": iterations, "gtol": 1e-5},
    )
    return start.at(result.x, X), np.array(losses), bool(result.success)
