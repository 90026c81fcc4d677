"""The experiments of the health case, on two classes and a weak signal."""

from dataclasses import dataclass, replace

import numpy as np

from models.arrays import Floats, Ints
from models.dataset import TEST, TRAIN, Dataset
from models.forest import Forest, ForestSpec, grow_forest, out_of_bag, staged_errors
from models.importance import impurity_importance, permutation_importance
from models.metrics import roc
from models.progress import Progress, Steps
from models.scaling import fit_scaler
from models.splitting import split_rows


def single_feature_aucs(data: Dataset) -> Floats:
    """(d,) on the training rows, in the better direction. A category gets that of its best indicator."""
    prepare = fit_scaler(data.train.X, "none", data.categorical)
    curves = [roc(data.train.y == 1, column) for column in prepare(data.train.X).T]
    aucs = np.full(len(data.features), 0.5)
    np.maximum.at(aucs, prepare.sources, [max(curve.auc, 1 - curve.auc) if curve else 0.5 for curve in curves])
    return aucs


@dataclass(frozen=True)
class Bagged:
    """Accuracies, (B,), with the first 1, 2, … trees."""

    resubstitution: Floats
    out_of_bag: Floats
    test: Floats


def bag(data: Dataset, spec: ForestSpec) -> Steps[Bagged]:
    def score(forest: Forest) -> Bagged:
        errors = staged_errors(forest, data.train), out_of_bag(forest).errors, staged_errors(forest, data.test)
        return Bagged(*(1 - error for error in errors))

    for step in grow_forest(data.train, len(data.classes), spec):
        assert step.partial
        grown = step.partial
        yield Progress(step.share, lambda grown=grown: score(grown()))  # type: ignore[misc]
    return score(grown())


@dataclass(frozen=True)
class Chosen:
    """The forest with the best out-of-bag accuracy; the fewest features win a tie."""

    features: int
    test_accuracy: float
    impurity: Floats  # (d,)
    permutation: Floats  # (d,)


@dataclass(frozen=True)
class Sweep:
    tried: Ints  # columns tried at each split
    out_of_bag: Floats  # accuracy; NaN while it is still to come
    chosen: Chosen | None


def features_to_try(columns: int) -> Ints:
    return np.unique([min(2**power, columns) for power in range(5)] + [columns])


def sweep_features(data: Dataset, spec: ForestSpec) -> Steps[Sweep]:
    tried = features_to_try(len(fit_scaler(data.train.X, "none", data.categorical).sources))
    accuracies = np.full(len(tried), np.nan)
    work = np.cumsum([0, *(tried + 4)]) / (tried + 4).sum()  # a tree's cost rises with the columns that it tries
    for index, features in enumerate(tried.tolist()):
        for step in grow_forest(data.train, len(data.classes), replace(spec, features=features)):
            share = np.interp(index + step.share, np.arange(len(work)), work)
            yield Progress(float(share), lambda: Sweep(tried, accuracies.copy(), None))
        assert step.partial
        forest = step.partial()
        accuracies[index] = 1 - out_of_bag(forest).error
        if np.nanargmax(accuracies) == index:
            best = forest
    d = len(data.features)
    chosen = Chosen(
        best.spec.tried(best.Z.shape[1]),
        float(1 - staged_errors(best, data.test)[-1]),
        impurity_importance(best, d),
        permutation_importance(best, [[feature] for feature in range(d)]),
    )
    return Sweep(tried, accuracies, chosen)


def with_fewer_training_rows(data: Dataset, most: int, seed: int) -> Dataset:
    """About `most` of them, drawn by class. Every test row stays, because scoring is cheap."""
    train = np.flatnonzero(data.split == TRAIN)
    if len(train) <= most:
        return data
    dropped = train[split_rows(data.train.y, seed, test=1 - most / len(train)) == TEST]
    X, y, split = (np.delete(each, dropped, axis=0) for each in (data.X, data.y, data.split))
    notice = f"This tab uses {len(train) - len(dropped):,} of the {len(train):,} training rows, drawn by class."
    return replace(data, X=X, y=y, split=split, notices=(*data.notices, notice))
