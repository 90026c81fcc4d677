"""The network against scikit-learn's: the same layers, batches, epochs, rate and penalty."""

import warnings
from collections.abc import Iterator

from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from benchmarks.table import Row, race
from data.bundled import load_table
from data.plane import generated_plane
from models.arrays import Floats, Ints
from models.network.estimator import NetworkClassifier
from models.scaling import fit_scaler

RATE, ALPHA = 0.01, 1e-4


def _race(
    work: str, X: Floats, y: Ints, hidden: tuple[int, ...], activation: str, batch: int, epochs: int, target: float
) -> Row:
    def theirs(seed: int) -> None:
        model = MLPClassifier(
            hidden_layer_sizes=hidden,
            activation=activation,
            alpha=ALPHA,
            batch_size=batch,
            learning_rate_init=RATE,
            max_iter=epochs,
            n_iter_no_change=epochs,
            random_state=seed,
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model.fit(X, y)

    def ours(seed: int) -> None:
        NetworkClassifier(
            hidden, activation, rate=RATE, batch_size=batch, epochs=epochs, l2=ALPHA / batch, random_state=seed
        ).fit(X, y)

    return race(work, theirs, ours, target)


def rows() -> Iterator[Row]:
    moons = generated_plane("moons", 300, 0.2, 2, 0).data
    yield _race("2-8-8-1 tanh network, 300 points, 300 epochs, batch 32", moons.X, moons.y, (8, 8), "tanh", 32, 300, 10)
    letters = load_table("letters")
    X = letters.select_dtypes("number").to_numpy(float)
    X, y = fit_scaler(X)(X), letters.select_dtypes(exclude="number").iloc[:, 0].factorize()[0]
    for name, hidden, activation in (("16-100-26 ReLU", (100,), "relu"), ("16-64-64-26 tanh", (64, 64), "tanh")):
        yield _race(f"{name} network, 20,000 letters, 10 epochs, batch 200", X, y, hidden, activation, 200, 10, 1)
