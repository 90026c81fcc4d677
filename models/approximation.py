"""What one hidden layer can represent, what training finds of it, and what it does outside its data."""

import math
from dataclasses import dataclass

import numpy as np

from models.activations import ACTIVATIONS
from models.arrays import Floats
from models.dataset import Rows
from models.forest import Forest, ForestSpec, grow_forest
from models.metrics import rmse
from models.network.network import Architecture, Network, initialize
from models.network.training import Recipe, Trainer, converge
from models.progress import Progress, Steps, finish, part_of
from models.scaling import Scaler, fit_scaler

MOST_UNITS = 200
EPOCHS_A_STEP = 25
RIVAL_ITERATIONS = 150  # of L-BFGS
WIDTHS = (1, 2, 3, 5, 8, 12, 20, 30, 50, 80, 125, 200)
RANK_CUTOFF = 1e-9  # weaker directions of the units' outputs are left out: rounding would decide their weights


@dataclass(frozen=True)
class RandomUnits:
    """hⱼ(x) = tanh(wⱼx + bⱼ), never trained."""

    w: Floats
    b: Floats

    def __call__(self, x: Floats) -> Floats:
        """(n, units)."""
        return ACTIVATIONS["tanh"](np.outer(x, self.w) + self.b)


def random_units(count: int, seed: int) -> RandomUnits:
    """A wider layer begins with the units of a narrower one."""
    w, b = np.random.default_rng([seed, 4]).uniform([-25, -12], [25, 12], (count, 2)).T
    return RandomUnits(w, b)


@dataclass(frozen=True)
class Solved:
    """ŷ = c + Σ vⱼ(hⱼ − mean hⱼ), where c is the mean of y."""

    v: Floats
    contributions: Floats  # (n, units): each term of the sum
    fitted: Floats


def solve(x: Floats, y: Floats, count: int, seed: int) -> Solved:
    """With the hidden layer fixed, the best output layer is linear least squares."""
    H = random_units(count, seed)(x)
    H -= H.mean(axis=0)
    v = np.linalg.lstsq(H, y - y.mean(), rcond=RANK_CUTOFF)[0]
    return Solved(v, H * v, y.mean() + H @ v)


def solved_errors(x: Floats, y: Floats, seed: int) -> Floats:
    return np.array([rmse(y, solve(x, y, count, seed).fitted) for count in WIDTHS])


@dataclass(frozen=True)
class Descent:
    epochs: int
    rate: float
    spread: bool  # start from the random units, in place of the usual small weights
    seed: int


@dataclass(frozen=True)
class Trained:
    network: Network  # takes standardized x
    scale: Scaler

    def __call__(self, x: Floats) -> Floats:
        return self.network.predict(self.scale(x[:, None]))[:, 0]


def descend(x: Floats, y: Floats, count: int, how: Descent) -> Steps[Trained]:
    """Every weight of a 1-count-1 tanh network, trained by Adam."""
    scale, start = fit_scaler(x[:, None]), initialize(Architecture((1, count, 1), "tanh"), how.seed)
    if how.spread:
        units = random_units(count, how.seed)
        start.weights[0][:, 0], start.biases[0][:] = units.w * scale.scale, units.b + units.w * scale.offset
    trainer = Trainer(start, scale(x[:, None]), y[:, None], Recipe("adam", how.rate, seed=how.seed))
    for done in range(0, how.epochs, EPOCHS_A_STEP):
        trainer.run(min(EPOCHS_A_STEP, how.epochs - done))  # Adam's steps are bounded, so it cannot run away
        yield Progress(trainer.epochs / how.epochs)
    return Trained(trainer.network(), scale)


def descended_errors(x: Floats, y: Floats, how: Descent) -> Steps[Floats]:
    errors = np.full(len(WIDTHS), math.nan)
    for index, count in enumerate(WIDTHS):
        errors[index] = rmse(y, finish(descend(x, y, count, how))(x))
        yield Progress(sum(WIDTHS[: index + 1]) / sum(WIDTHS), errors.copy)
    return errors


@dataclass(frozen=True)
class Ridge:
    """The output layer that minimizes mean (ŷ − y)² + λΣv², for any λ, from one decomposition H = U·diag(s)·Vᵀ."""

    y: Floats
    U: Floats
    s: Floats
    on_grid: Floats  # the centred units at the points to predict, times V

    def predict(self, decay: float) -> Floats:
        gain = self.s / (self.s**2 + len(self.y) * decay)
        return self.y.mean() + self.on_grid @ (gain * (self.U.T @ (self.y - self.y.mean())))

    def residuals(self, decay: float) -> Floats:
        centred = self.y - self.y.mean()
        return centred - self.U @ (self._kept(decay) * (self.U.T @ centred))

    def left_out_residuals(self, decay: float) -> Floats:
        """Each point's error under a fit to all the others: its residual ÷ (1 − its leverage)."""
        return self.residuals(decay) / (1 - 1 / len(self.y) - self.U**2 @ self._kept(decay))

    def _kept(self, decay: float) -> Floats:
        return self.s**2 / (self.s**2 + len(self.y) * decay)


def decompose(x: Floats, y: Floats, grid: Floats, count: int, seed: int) -> Ridge:
    units = random_units(count, seed)
    H = units(x)
    U, s, Vt = np.linalg.svd(H - H.mean(axis=0), full_matrices=False)
    return Ridge(y, U, s, (units(grid) - H.mean(axis=0)) @ Vt.T)


@dataclass(frozen=True)
class Rivals:
    """Three models of the same points."""

    networks: dict[str, Trained]  # by activation; they predict the standardized target
    target: Scaler
    forest: Forest

    def __call__(self, x: Floats) -> dict[str, Floats]:
        by_network = {name: self.target.inverse(network(x)) for name, network in self.networks.items()}
        return by_network | {"forest": self.forest.predict(x[:, None])}


def fit_rivals(x: Floats, y: Floats, count: int, seed: int) -> Steps[Rivals]:
    scale, target = fit_scaler(x[:, None]), fit_scaler(y[:, None])
    networks = {}
    for name in ("tanh", "relu"):
        start = initialize(Architecture((1, count, 1), name), seed)
        network, _, _ = converge(start, scale(x[:, None]), target(y[:, None]), 0, RIVAL_ITERATIONS)
        networks[name] = Trained(network, scale)
        yield Progress(len(networks) / 3)
    forest = yield from part_of(grow_forest(Rows(x[:, None], y), 0, ForestSpec(trees=50, seed=seed)), 2 / 3, 1)
    return Rivals(networks, target, forest)
