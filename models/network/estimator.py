"""The network behind scikit-learn's interface, so that pipelines, searches and cross-validation take it."""

import math
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from models.arrays import Floats, Ints
from models.dataset import TRAIN
from models.errors import CannotFit
from models.network.network import Architecture, Network, initialize
from models.network.training import Recipe, Trainer, converge
from models.splitting import split_rows


class _NetworkEstimator(BaseEstimator):
    """`optimizer` is `sgd`, `momentum`, `rmsprop`, `adam` or `lbfgs`, for which `epochs` limits the iterations.

    Neither inputs nor targets are scaled. After `fit` there are `network_`, `loss_curve_` and `n_iter_`; with L-BFGS,
    `converged_`; with early stopping, `validation_curve_` and `best_epoch_`. A run that diverges raises CannotFit.
    """

    def __init__(
        self,
        hidden: tuple[int, ...] = (16,),
        activation: str = "tanh",
        *,
        optimizer: str = "adam",
        rate: float = 0.01,
        batch_size: int = 32,
        epochs: int = 200,
        l1: float = 0.0,
        l2: float = 0.0,
        dropout: float = 0.0,
        batch_norm: bool = False,
        early_stopping: bool = False,
        validation_fraction: float = 0.2,
        patience: int = 20,
        random_state: int = 0,
    ) -> None:
        self.hidden = hidden
        self.activation = activation
        self.optimizer = optimizer
        self.rate = rate
        self.batch_size = batch_size
        self.epochs = epochs
        self.l1 = l1
        self.l2 = l2
        self.dropout = dropout
        self.batch_norm = batch_norm
        self.early_stopping = early_stopping
        self.validation_fraction = validation_fraction
        self.patience = patience
        self.random_state = random_state

    def _fit(self, X: Floats, Y: Floats, output: str, strata: Ints) -> Self:
        sizes = (X.shape[1], *self.hidden, Y.shape[1])
        start = initialize(Architecture(sizes, self.activation, output, batch_norm=self.batch_norm), self.random_state)
        recipe = Recipe(self.optimizer, self.rate, self.batch_size, self.l1, self.l2, self.dropout, self.random_state)
        if self.optimizer == "lbfgs":
            if self.l1 or self.dropout or self.early_stopping:
                raise ValueError("L-BFGS needs one smooth objective: it takes no l1, dropout or early stopping.")
            self.network_, self.loss_curve_, self.converged_ = converge(start, X, Y, self.l2, self.epochs)
        elif self.early_stopping:
            kept = split_rows(strata, self.random_state, test=0, validation=self.validation_fraction) == TRAIN
            if kept.all():
                raise CannotFit("There are too few rows to hold some out for early stopping.")
            self._stop_early(Trainer(start, X[kept], Y[kept], recipe), X[~kept], Y[~kept])
        else:
            trainer = Trainer(start, X, Y, recipe)
            self.loss_curve_ = _run(trainer, self.epochs)
            self.network_ = trainer.network()
        self.n_iter_ = len(self.loss_curve_)
        return self

    def _stop_early(self, trainer: Trainer, X: Floats, Y: Floats) -> None:
        """Keep the network with the lowest validation loss. Give up after `patience` epochs without a better one."""
        losses, held_out, best = [], [], math.inf
        self.network_, self.best_epoch_ = trainer.network(), 0
        while trainer.epochs < min(self.epochs, self.best_epoch_ + self.patience):
            losses.append(_run(trainer, 1)[0])
            network = trainer.network()
            held_out.append(network.loss(X, Y))
            if held_out[-1] < best:
                best, self.network_, self.best_epoch_ = held_out[-1], network, trainer.epochs
        self.loss_curve_, self.validation_curve_ = np.array(losses), np.array(held_out)

    def _inputs(self, X: ArrayLike) -> Floats:
        check_is_fitted(self, "network_")
        return validate_data(self, X, dtype=float, reset=False)


def _run(trainer: Trainer, epochs: int) -> Floats:
    losses = trainer.run(epochs)
    if trainer.diverged:
        raise CannotFit(f"The network diverged in epoch {trainer.epochs + 1}. Lower the rate, or scale the data.")
    return losses


def encode(y: Ints, n_classes: int) -> tuple[Floats, str]:
    """Targets and the output that suits them: one sigmoid unit for two classes, else a softmax unit for each."""
    return (y[:, None].astype(float), "sigmoid") if n_classes == 2 else (np.eye(n_classes)[y], "softmax")


def probabilities(network: Network, X: Floats) -> Floats:
    """(n, K), whichever output `encode` chose."""
    a = network.predict(X)
    return np.hstack([1 - a, a]) if a.shape[1] == 1 else a


class NetworkClassifier(ClassifierMixin, _NetworkEstimator):
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        inputs, labels = validate_data(self, X, y, dtype=float)
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise CannotFit("The training rows hold only one class, so there is nothing to tell apart.")
        return self._fit(inputs, *encode(codes, len(self.classes_)), strata=codes)

    def predict_proba(self, X: ArrayLike) -> Floats:
        inputs = self._inputs(X)
        return probabilities(self.network_, inputs)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]


class NetworkRegressor(RegressorMixin, _NetworkEstimator):
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        inputs, targets = validate_data(self, X, y, dtype=float, y_numeric=True)
        return self._fit(inputs, targets[:, None].astype(float), "linear", strata=np.zeros(len(targets), int))

    def predict(self, X: ArrayLike) -> Floats:
        inputs = self._inputs(X)
        return self.network_.predict(inputs)[:, 0]
