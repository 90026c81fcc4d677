"""A whole training run on the plane, kept so that any epoch of it can be looked at again."""

import math
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np

from models.arrays import Floats, Mask
from models.dataset import TRAIN, VALIDATION, Dataset, Rows
from models.errors import CannotFit
from models.network.assessment import LOSS, assess
from models.network.estimator import encode
from models.network.features import expand
from models.network.network import Architecture, Network, initialize
from models.network.training import Recipe, Trainer
from models.progress import Progress, Steps
from models.scaling import Scaler, fit_scaler

BLOWN_UP = 1e6  # a training loss past this has diverged: an untrained network's is about 1
BUDGET = 10e6  # in the units of `epoch_cost`
STEP = 3000  # likewise: the training between two reports
UNIT_COSTS = {"gelu": 0.022, "elu": 0.015, "gaussian": 0.009}  # these call the C library for one number at a time
KEPT_NUMBERS = 150_000  # a run with no more parameters × epochs than this keeps θ for every epoch


@dataclass(frozen=True)
class Plan:
    features: tuple[str, ...]
    hidden: tuple[int, ...]
    activation: str
    batch_norm: bool
    recipe: Recipe
    epochs: int
    patience: int | None = None  # stop early, after this many epochs without a lower validation loss


@dataclass(frozen=True)
class Encoding:
    """From the data's own units to the network's inputs and targets."""

    scaler: Scaler
    features: tuple[str, ...]
    n_classes: int
    target: Scaler  # standardizes a numeric target

    def inputs(self, X: Floats) -> Floats:
        return np.ascontiguousarray(expand(self.scaler(X), self.features))

    def examples(self, rows: Rows) -> tuple[Floats, Floats]:
        Y = encode(rows.y, self.n_classes)[0] if self.n_classes else self.target(rows.y[:, None])
        return self.inputs(rows.X), Y


@dataclass(frozen=True)
class History:
    plan: Plan
    encoding: Encoding
    scores: Floats  # (epochs + 1, TRAIN or VALIDATION, LOSS or ACCURACY), from epoch 0; NaN where there is none
    forks: tuple[Trainer, ...]  # the trainer as it was every so often
    path: Floats | None  # (epochs + 1, parameters), unless that is too large
    ending: Literal["running", "finished", "stopped", "diverged", "budget"]

    @property
    def best_epoch(self) -> int | None:
        """By validation loss."""
        losses = self.scores[:, VALIDATION, LOSS]
        return None if np.isnan(losses[0]) else int(losses.argmin())

    @property
    def stops_early(self) -> bool:
        return self.plan.patience is not None and self.best_epoch is not None

    @property
    def last_epoch(self) -> int:
        """That of the network which the run delivers."""
        return (self.best_epoch or 0) if self.stops_early else len(self.scores) - 1

    def network_at(self, epoch: int) -> Network:
        if self.path is not None:
            return self.forks[0].start.at(self.path[epoch], self.forks[0].X)
        trainer = next(fork for fork in reversed(self.forks) if fork.epochs <= epoch).fork()
        trainer.run(epoch - trainer.epochs)
        return trainer.network()


def architecture_for(data: Dataset, plan: Plan) -> Architecture:
    Y, output = encode(np.zeros(0, int), len(data.classes)) if data.classes else (np.zeros((0, 1)), "linear")
    sizes = (len(plan.features), *plan.hidden, Y.shape[1])
    return Architecture(sizes, plan.activation, output, batch_norm=plan.batch_norm)


def epoch_cost(data: Dataset, plan: Plan) -> float:
    """Roughly the microseconds that an epoch takes, counted from sizes so that every server agrees."""
    architecture, n = architecture_for(data, plan), len(data.train)
    per_step = 0.2 + 0.4 * len(architecture.sizes) + 0.002 * architecture.n_parameters
    per_unit = UNIT_COSTS.get(plan.activation, 0.004) + 0.003 * (plan.batch_norm + (plan.recipe.dropout > 0))
    per_row = 0.012 + per_unit * sum(architecture.sizes[1:]) + 0.00005 * architecture.flops
    return math.ceil(n / plan.recipe.batch_size) * per_step + (2 * n + len(data.validation)) * per_row


def train(data: Dataset, plan: Plan) -> Steps[History]:
    if not plan.features:
        raise CannotFit("The network has no inputs, so it cannot tell points apart. Turn an input feature on.")
    target = fit_scaler(data.train.y[:, None].astype(float), "none" if data.classes else "standard")
    encoding = Encoding(fit_scaler(data.train.X), plan.features, len(data.classes), target)
    parts = [encoding.examples(data.train), encoding.examples(data.validation)]
    # Xavier's scale leaves a wide tanh layer on two inputs nearly linear, where it can sit for hundreds of epochs.
    start = initialize(architecture_for(data, plan), plan.recipe.seed, 5 / 3 if plan.activation == "tanh" else "auto")
    trainer = Trainer(start, *parts[TRAIN], plan.recipe)
    epochs = min(plan.epochs, math.ceil(BUDGET / epoch_cost(data, plan)))
    keeps_path = epochs * start.theta.size <= KEPT_NUMBERS
    # Without the path, an epoch is reached by training on from the fork before it.
    stride = math.ceil(STEP / epoch_cost(data, plan) if keeps_path else epochs * start.theta.size / KEPT_NUMBERS)

    forks, paths = [trainer.fork()], [start.theta[None].copy()]
    scores = assess(start.architecture, paths[0], *parts)

    def so_far(scores: Floats) -> History:
        return History(plan, encoding, scores, tuple(forks), np.concatenate(paths) if keeps_path else None, "running")

    while trainer.epochs < epochs:
        path = trainer.record(min(stride, epochs - trainer.epochs))
        scores = np.concatenate([scores, assess(start.architecture, path, *parts)])
        if keeps_path:
            paths.append(path)
        else:
            forks.append(trainer.fork())
        sane = _count_before(~(scores[1:, TRAIN, LOSS] < BLOWN_UP)) + 1
        patient = _count_before(_out_of_patience(scores[:sane, VALIDATION, LOSS], plan.patience))
        if patient < sane:
            return replace(so_far(scores[: patient + 1]), ending="stopped")
        if sane < len(scores) or trainer.diverged:
            forks = [fork for fork in forks if not fork.diverged]
            return replace(so_far(scores[:sane]), ending="diverged")
        yield Progress(trainer.epochs / epochs, partial(so_far, scores))
    return replace(so_far(scores), ending="finished" if epochs == plan.epochs else "budget")


def _out_of_patience(losses: Floats, patience: int | None) -> Mask:
    """For each epoch: has the lowest loss so far stood for `patience` epochs? Never, without a validation loss."""
    lowest, stood = np.minimum.accumulate(losses), np.zeros(len(losses), bool)
    if patience is not None:
        stood[patience:] = lowest[patience:] == lowest[:-patience]
    return stood


def _count_before(flags: Mask) -> int:
    return int(flags.argmax()) if flags.any() else len(flags)
