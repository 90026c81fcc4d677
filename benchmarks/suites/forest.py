"""A forest of 200 trees, and the surface after each one."""

from collections.abc import Iterator

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from benchmarks.table import Row, race
from data.plane import Plane, generated_plane
from models.forest import ForestSpec
from models.forest_study import grow_on_plane
from models.progress import finish

TREES = 200


def _plane(seed: int) -> Plane:
    return generated_plane("moons", 300, 0.3, 2, seed)


def _scikit_learn(seed: int) -> object:
    """Each tree is asked once, without input checks, and a running sum gives the stages."""
    plane = _plane(seed)
    forest = RandomForestClassifier(TREES, random_state=seed).fit(plane.data.train.X, plane.data.train.y)
    points, total, stages = plane.grid.points().astype(np.float32), 0, []
    for count, tree in enumerate(forest.estimators_, 1):
        total = total + tree.predict_proba(points, check_input=False)
        stages.append(total / count)
    return stages


def _glassbox(seed: int) -> object:
    """As the lab does it, which also works out the training, test and out-of-bag error of every stage."""
    plane = _plane(seed)
    grown = finish(grow_on_plane(plane.data, plane.grid, ForestSpec(trees=TREES, seed=seed), False))
    return [grown.surface.at(count) for count in range(1, TREES + 1)]


def rows() -> Iterator[Row]:
    yield race("Forest (200): fit and every stage's surface", _scikit_learn, _glassbox, 3)
