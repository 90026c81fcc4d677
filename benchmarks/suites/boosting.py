"""Gradient boosting and AdaBoost against scikit-learn's: the fit, and the surface after every round."""

from collections.abc import Iterator

from sklearn.ensemble import AdaBoostClassifier, GradientBoostingClassifier

from benchmarks.table import Row, race
from data.plane import Plane, generated_plane
from models.adaboost import AdaSpec, adaboost
from models.boosting import BoostSpec, boost
from models.progress import finish


def _moons(seed: int) -> Plane:
    return generated_plane("moons", 300, 0.3, 2, seed)


def _staged(model: AdaBoostClassifier | GradientBoostingClassifier, seed: int) -> None:
    plane = _moons(seed)
    model.set_params(random_state=seed).fit(plane.data.train.X, plane.data.train.y)
    list(model.staged_decision_function(plane.grid.points()))


def _boost(seed: int) -> None:
    plane = _moons(seed)
    finish(boost(plane.data, BoostSpec("logistic", 3, 0.1, seed=seed), 300)).surfaces(plane.grid, list(range(1, 301)))


def _adaboost(seed: int) -> None:
    plane = _moons(seed)
    finish(adaboost(plane.data, AdaSpec("samme", seed=seed), 200)).surfaces(plane.grid, list(range(1, 201)))


def rows() -> Iterator[Row]:
    boosting, ada = GradientBoostingClassifier(n_estimators=300), AdaBoostClassifier(n_estimators=200)
    yield race("Boosting (300): fit and every stage's surface", lambda seed: _staged(boosting, seed), _boost, 3)
    yield race("AdaBoost (200): fit and every stage's surface", lambda seed: _staged(ada, seed), _adaboost, 3)
