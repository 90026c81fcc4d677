"""A linear SVM on explicit features, standing in for the RBF SVM, and how near its kernel comes."""

from dataclasses import dataclass, replace

import numpy as np

from models.arrays import Floats
from models.dataset import TEST, Dataset
from models.feature_maps import MapSpec
from models.grid import Grid
from models.kernels import Kernel
from models.metrics import accuracy
from models.scaling import fit_scaler
from models.svm import Status, iterations_within, solve

COMPARED_ROWS = 250  # the Gram matrices are compared on the first so many training rows
TOLERANCE = 1e-4


@dataclass(frozen=True)
class StandIn:
    surface: Floats  # (size, size)
    test_accuracy: float
    status: Status


def fit_stand_in(data: Dataset, grid: Grid, spec: MapSpec, C: float, budget: int) -> StandIn:
    scaler = fit_scaler(data.train.X)
    features = spec.build(scaler(data.train.X))
    train = features(scaler(data.train.X))
    machine = solve(train @ train.T, data.train.y, C, max_iter=iterations_within(budget, len(train)), tol=TOLERANCE)
    w, b = machine.weights[0] @ train[machine.support], machine.bias[0]
    predicted = features(scaler(data.X[data.split == TEST])) @ w + b >= 0
    return StandIn(
        features.on_grid(scaler.column(0, grid.x), scaler.column(1, grid.y), w) + b,
        accuracy(data.test.y, predicted.astype(int)),
        "converged" if machine.finished else "out of iterations",
    )


def gram_errors(X: Floats, spec: MapSpec, sizes: tuple[int, ...]) -> Floats:
    """‖ΦΦᵀ − K‖/‖K‖ for a map of each size."""
    Z = fit_scaler(X)(X)
    some = Z[:COMPARED_ROWS]
    exact = Kernel("rbf", spec.gamma)(some, some)
    mapped = (replace(spec, size=size).build(Z)(some) for size in sizes)
    return np.array([np.linalg.norm(features @ features.T - exact) for features in mapped]) / np.linalg.norm(exact)
