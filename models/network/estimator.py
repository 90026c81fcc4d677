"""The network behind scikit-learn's interface, so that pipelines, searches and cross-validation take it."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from models.arrays import Floats, Ints
from models.errors import CannotFit
from models.network.network import Architecture, Network, initialize
from models.network.training import Recipe, Trainer


@dataclass(eq=False, repr=False)
class _NetworkEstimator(BaseEstimator):
    """`optimizer` is `sgd`, `momentum`, `rmsprop` or `adam`. Neither inputs nor targets are scaled.

    After `fit` there is `network_`. A run that diverges raises CannotFit.
    """

    hidden: tuple[int, ...] = (16,)
    activation: str = "tanh"
    _: KW_ONLY
    optimizer: str = "adam"
    rate: float = 0.01
    batch_size: int = 32
    epochs: int = 200
    l1: float = 0.0
    l2: float = 0.0
    dropout: float = 0.0
    batch_norm: bool = False
    random_state: int = 0

    def _fit(self, X: Floats, Y: Floats, output: str) -> Self:
        sizes = (X.shape[1], *self.hidden, Y.shape[1])
        start = initialize(Architecture(sizes, self.activation, output, batch_norm=self.batch_norm), self.random_state)
        recipe = Recipe(self.optimizer, self.rate, self.batch_size, self.l1, self.l2, self.dropout, self.random_state)
        trainer = Trainer(start, X, Y, recipe)
        trainer.run(self.epochs)
        if trainer.diverged:
            raise CannotFit(f"The network diverged in epoch {trainer.epochs + 1}. Lower the rate, or scale the data.")
        self.network_ = trainer.network()
        return self

    def _inputs(self, X: ArrayLike) -> Floats:
        check_is_fitted(self, "network_")
        return validate_data(self, X, dtype=float, reset=False)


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
        return self._fit(inputs, *encode(codes, len(self.classes_)))

    def predict_proba(self, X: ArrayLike) -> Floats:
        inputs = self._inputs(X)
        return probabilities(self.network_, inputs)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]


class NetworkRegressor(RegressorMixin, _NetworkEstimator):
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        inputs, targets = validate_data(self, X, y, dtype=float, y_numeric=True)
        return self._fit(inputs, targets[:, None].astype(float), "linear")

    def predict(self, X: ArrayLike) -> Floats:
        inputs = self._inputs(X)
        return self.network_.predict(inputs)[:, 0]
