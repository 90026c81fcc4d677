import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import make_blobs
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from models.grid import Grid
from models.trees import Ensemble, Grower, member_seeds

X, Y = make_blobs(120, centers=3, cluster_std=3, random_state=0)
GRID = Grid((-10, 10), (-8, 12), 21)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    classify=st.booleans(),
    depth=st.sampled_from([None, 1, 3]),
    min_leaf=st.integers(1, 9),
    max_features=st.sampled_from([None, 1]),
    max_leaves=st.sampled_from([None, 2, 7]),
    impurity=st.sampled_from(["gini", "entropy"]),
    random_splits=st.booleans(),
    weighted=st.booleans(),
    seed=st.integers(0, 999),
)
def test_a_tree_is_scikit_learns(
    classify, depth, min_leaf, max_features, max_leaves, impurity, random_splits, weighted, seed
):
    weights = np.random.default_rng(seed).poisson(1, len(Y)) if weighted else None
    shared = {"max_depth": depth, "max_features": max_features}
    theirs = (DecisionTreeClassifier(criterion=impurity) if classify else DecisionTreeRegressor()).set_params(
        **shared,
        min_samples_leaf=min_leaf,
        max_leaf_nodes=max_leaves,
        splitter="random" if random_splits else "best",
        random_state=seed,
    )
    theirs.fit(X, Y, sample_weight=weights)
    grower = Grower(
        X, 3 * classify, **shared, min_leaf=min_leaf, max_leaves=max_leaves, impurity=impurity,
        random_splits=random_splits,
    )  # fmt: skip
    grower.grow(Y[::-1])  # an earlier tree leaves no trace
    ours = grower.grow(Y, weights, seed)
    expected = theirs.predict_proba(GRID.points()) if classify else theirs.predict(GRID.points())[:, None]
    assert np.array_equal(ours.predict(GRID.points()), expected)
    assert np.allclose(ours.surface(GRID).reshape(expected.T.shape), expected.T)
    assert np.allclose(ours.importances(2), theirs.tree_.compute_feature_importances(normalize=False))


def test_partial_sums_are_the_smaller_forests():
    grower = Grower(X, 3, max_features=1, max_depth=4)
    trees = Ensemble.of([grower.grow(Y, seed=seed) for seed in member_seeds(7, 9)])
    trees = pickle.loads(pickle.dumps(trees))
    stops = [1, 4, 4, 9]
    sums, surfaces = trees.sums(GRID.points(), stops), trees.surfaces(GRID, stops)
    for m, total, surface in zip(stops, sums, surfaces, strict=True):
        forest = RandomForestClassifier(m, max_depth=4, bootstrap=False, random_state=7).fit(X, Y)
        assert np.allclose(total / m, forest.predict_proba(GRID.points()))
        assert np.allclose(surface.reshape(3, -1).T, total)
    assert np.array_equal(trees.each(X)[-1], trees[-1].predict(X))
    votes = sum(np.eye(3)[tree.predict(X).astype(int)] for tree in forest.estimators_)
    assert np.array_equal(trees.voting().sums(X, [9])[0], votes)
    assert not trees.sums(X, [0]).any()


def test_a_grid_point_on_a_threshold_goes_left():
    tree = Grower(np.array([[0.0, 0], [2, 0]])).grow(np.array([5.0, 7]))
    assert tree.surface(Grid((0, 2), (0, 1), 3))[0, 0].tolist() == [5, 5, 7]


def test_a_class_that_the_sample_misses_keeps_its_column():
    shares = Grower(X, 3).grow(Y, weights=Y != 1).predict(X)
    assert shares.shape == (120, 3)
    assert not shares[:, 1].any()


def test_what_the_compiled_code_cannot_take_is_refused():
    with pytest.raises(ValueError, match="label"):
        Grower(X, 2).grow(Y)
    with pytest.raises(ValueError, match="missing"):
        Grower(X * np.nan)
    with pytest.raises(ValueError, match="Stops"):
        Ensemble.of([Grower(X).grow(Y)]).sums(X, [2])
