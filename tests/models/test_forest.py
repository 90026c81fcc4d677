from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import make_classification, make_friedman1
from sklearn.ensemble import BaggingClassifier, ExtraTreesClassifier, RandomForestClassifier, RandomForestRegressor

from models.dataset import Rows
from models.forest import ForestSpec, grow_forest, out_of_bag, staged_errors
from models.importance import impurity_importance, permutation_importance, permutation_rises
from models.progress import finish

X, Y = make_classification(400, 6, n_informative=3, n_redundant=0, n_classes=3, shuffle=False, random_state=0)
TRAIN, TEST = Rows(X[::2], Y[::2]), Rows(X[1::2], Y[1::2])


def grow(rows=TRAIN, n_classes=3, **spec):
    return finish(grow_forest(rows, n_classes, ForestSpec(**{"trees": 40} | spec)))


@pytest.mark.parametrize(
    ("method", "oracle"),
    [
        ("forest", RandomForestClassifier()),
        ("bagging", RandomForestClassifier(max_features=None)),
        ("extra", ExtraTreesClassifier(bootstrap=True)),
    ],
)
@pytest.mark.parametrize("leaf", [1, 5])
def test_equals_scikit_learn(method, oracle, leaf):
    oracle.set_params(n_estimators=40, min_samples_leaf=leaf, oob_score=True, random_state=3).fit(TRAIN.X, TRAIN.y)
    forest = grow(method=method, leaf=leaf, seed=3)
    np.testing.assert_allclose(forest.scores(TEST.X).T, oracle.predict_proba(TEST.X))
    assert out_of_bag(forest).error == pytest.approx(1 - oracle.oob_score_)
    assert staged_errors(forest, TEST)[-1] == pytest.approx(1 - oracle.score(TEST.X, TEST.y))
    np.testing.assert_allclose(impurity_importance(forest, 6), oracle.feature_importances_)


def test_bagging_agrees_with_a_bagging_classifier_within_sampling_error():
    oracle = BaggingClassifier(n_estimators=100, oob_score=True, random_state=0).fit(TRAIN.X, TRAIN.y)
    assert out_of_bag(grow(method="bagging", trees=100)).error == pytest.approx(1 - oracle.oob_score_, abs=0.04)


def test_regression_equals_scikit_learn():
    rows = Rows(*make_friedman1(150, random_state=0))
    oracle = RandomForestRegressor(40, max_features=3, oob_score=True, random_state=0).fit(rows.X, rows.y)
    forest = grow(rows, 0)
    np.testing.assert_allclose(forest.predict(rows.X), oracle.predict(rows.X))
    assert out_of_bag(forest).error == pytest.approx(np.mean((oracle.oob_prediction_ - rows.y) ** 2))


@given(st.integers(1, 12), st.integers(0, 99))
def test_each_stage_is_the_smaller_forest_and_scores_only_rows_that_were_left_out(trees, seed):
    large, small = grow(trees=12, seed=seed), grow(trees=trees, seed=seed)
    votes = (small.trees.each(TRAIN.X) * small.left_out[..., None]).sum(axis=0)
    scored = small.left_out.any(axis=0)
    bag = out_of_bag(large)
    assert bag.errors[trees - 1] == pytest.approx(np.mean(votes.argmax(axis=1)[scored] != TRAIN.y[scored]))
    np.testing.assert_array_equal(bag.unscored(trees), ~scored)
    assert staged_errors(large, TEST)[trees - 1] == pytest.approx(np.mean(small.predict(TEST.X) != TEST.y))


def test_correlation_of_two_trees_is_pearsons_on_the_rows_that_neither_saw():
    forest = grow(trees=2)
    shared = forest.left_out.all(axis=0)
    wrong = forest.trees.each(TRAIN.X[shared]).argmax(axis=2) != TRAIN.y[shared]
    assert out_of_bag(forest).correlation == pytest.approx(np.corrcoef(wrong)[0, 1])


def test_a_vote_differs_from_the_mean_probability_only_with_mixed_leaves():
    pure, mixed = grow(), grow(leaf=15)
    np.testing.assert_array_equal(pure.voting().predict(TEST.X), pure.predict(TEST.X))
    assert (mixed.voting().predict(TEST.X) != mixed.predict(TEST.X)).any()


def test_permutation_importance_reads_only_each_trees_own_out_of_bag_rows():
    forest, groups = grow(trees=3), [[0], [1, 2]]
    seen = ~forest.left_out[0]
    spoiled = replace(forest, Z=np.where(seen[:, None], 0, forest.Z), y=np.where(seen, 0, forest.y))
    before, after = permutation_rises(forest, groups), permutation_rises(spoiled, groups)
    np.testing.assert_array_equal(before[0], after[0])
    assert (before[1:] != after[1:]).any()


def test_permutation_importance_has_its_closed_form_on_a_step():
    """A shuffled fair coin is wrong half of the time, and a feature that no tree uses costs nothing."""
    points = np.random.default_rng(0).normal(size=(400, 2))
    forest = grow(Rows(points, (points[:, 0] > 0).astype(int)), 2, method="bagging")
    assert permutation_importance(forest, [[0], [1]]) == pytest.approx([0.5, 0], abs=0.02)


def test_a_category_counts_as_one_feature():
    random = np.random.default_rng(0)
    codes, numbers = random.integers(4, size=200), np.where(random.random(200) < 0.1, np.nan, random.random(200))
    forest = grow(Rows(np.column_stack([codes, numbers]), codes % 2, categorical=(0,)), 2)
    assert impurity_importance(forest, 2)[0] > 0.9
    assert permutation_importance(forest, [[0], [1]]) == pytest.approx([0.5, 0], abs=0.04)


def test_a_sample_that_misses_a_class_gives_it_no_share():
    rows = Rows(np.arange(10.0)[:, None], np.array([1] + [0] * 5 + [2] * 4))
    forest = grow(rows, 3)
    missed = forest.left_out[:, 0]
    assert missed.any() and not missed.all()
    np.testing.assert_array_equal(forest.trees.each(rows.X[:1])[:, 0, 1], ~missed)


def test_nothing_is_scored_when_no_row_is_ever_out_of_bag():
    forest = grow(Rows(np.zeros((1, 1)), np.zeros(1, int)), 2)
    bag = out_of_bag(forest)
    assert np.isnan([bag.error, bag.tree_error, bag.correlation, *permutation_importance(forest, [[0]])]).all()
