from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.ensemble import AdaBoostClassifier
from sklearn.tree import DecisionTreeClassifier

from data.plane import generated_plane, nine_plane
from models.adaboost import VARIANTS, AdaSpec, adaboost, line_search
from models.dataset import TEST, TRAIN, Dataset
from models.errors import CannotFit
from models.progress import finish

SEEDS = st.integers(0, 999)
SHAPES = st.sampled_from(["moons", "rings", "xor", "spiral"])


def fit(data, rounds=40, **spec):
    return finish(adaboost(data, AdaSpec(**spec), rounds))


def sample(shape="moons", seed=0, classes=3):
    return generated_plane(shape, 160, 0.5, classes, seed).data


@settings(max_examples=12)
@given(shape=st.sampled_from(["moons", "xor", "blobs"]), classes=st.integers(3, 5), depth=st.integers(1, 2), seed=SEEDS)
def test_samme_is_scikit_learns_round_for_round(shape, classes, depth, seed):
    plane = generated_plane(shape, 160, 0.7, classes, seed)
    data, grid = plane.data, replace(plane.grid, size=15)
    ours = fit(data, variant="samme", depth=depth, seed=seed)
    theirs = AdaBoostClassifier(DecisionTreeClassifier(max_depth=depth), n_estimators=40, random_state=seed)
    theirs.fit(data.train.X, data.train.y)
    assert np.allclose(ours.epsilons, theirs.estimator_errors_)
    assert np.allclose(ours.alphas, theirs.estimator_weights_)
    assert np.allclose(1 - ours.errors[TEST], list(theirs.staged_score(data.test.X, data.test.y)))
    assert np.array_equal(ours.predict(data.X), theirs.predict(data.X))
    assert np.array_equal(ours.surfaces(grid, [40])[0].argmax(axis=0).ravel(), theirs.predict(grid.points()))


@given(shape=SHAPES, seed=SEEDS)
def test_the_textbook_update_is_a_line_search_on_the_exponential_loss(shape, seed):
    data = sample(shape, seed)
    model, y = fit(data), 2 * data.train.y - 1
    F = np.zeros(len(y))
    for m in range(model.rounds):
        weights = np.exp(-y * F)
        assert np.allclose(model.weights[m], weights / weights.sum())
        assert line_search(weights, model.wrong[m])[0] == pytest.approx(model.alphas[m], abs=1e-6)
        F += model.alphas[m] * (2 * model.trees[m].predict(data.train.X).argmax(axis=1) - 1)
        assert model.exponential_loss[m] == pytest.approx(np.exp(-y * F).mean())
    assert np.allclose(model.bound(), np.cumprod(2 * np.sqrt(model.epsilons * (1 - model.epsilons))))
    assert np.allclose(model.margins(data.train.X, data.train.y, 40), y * F / model.alphas.sum())
    assert abs(model.unnormalized_exponent(40)) == pytest.approx(np.abs(F).max())


@given(
    shape=st.sampled_from(["moons", "blobs"]), variant=st.sampled_from(VARIANTS), depth=st.integers(2, 4), seed=SEEDS
)
def test_training_error_stays_under_the_loss_and_the_loss_under_its_bound(shape, variant, depth, seed):
    model = fit(sample(shape, seed), 150, variant=variant, depth=depth)
    assert (model.errors[TRAIN] <= model.exponential_loss).all()
    assert (model.exponential_loss <= model.bound() * (1 + 1e-6)).all()


@given(shape=SHAPES, seed=SEEDS)
def test_with_two_classes_only_breiman_differs(shape, seed):
    data = sample(shape, seed)
    textbook, breiman, freund, samme = (fit(data, variant=variant) for variant in VARIANTS)
    for other in (freund, samme):
        assert np.array_equal(other.alphas, 2 * textbook.alphas)
        assert np.array_equal(other.predict(data.X), textbook.predict(data.X))
    gain = breiman.weights[1].max() / breiman.weights[1].min()
    assert np.log(gain) == pytest.approx(line_search(breiman.weights[0], breiman.wrong[0])[0], abs=1e-5)
    assert textbook.weights[1].max() / textbook.weights[1].min() == pytest.approx(gain**2, rel=1e-5)


def test_a_perfect_stump_ends_the_fit_and_decides_alone():
    data = nine_plane().data
    model = fit(data)
    assert (model.ending, model.rounds, model.alphas[0]) == ("perfect", 1, np.inf)
    assert (model.margins(data.X, data.y, 1) == 1).all()
    assert model.bound()[0] == model.exponential_loss[0] == 0


def test_no_vote_for_a_tree_that_is_too_weak():
    corners = np.tile([[0.0, 0], [0, 1], [1, 0], [1, 1]], (3, 1))
    xor = Dataset(corners, np.tile([0, 1, 1, 0], 3), np.zeros(12, int), ("a", "b"), ("0", "1"))
    with pytest.raises(CannotFit, match="no better than guessing"):
        fit(xor)
    assert fit(xor, depth=2).ending == "perfect"
    with pytest.raises(CannotFit, match="SAMME"):
        fit(sample("blobs", classes=5), variant="freund")


def test_categories_and_missing_cells_are_prepared_from_training_rows():
    data = sample()
    X = np.column_stack([data.X, data.y])
    X[::7] = np.nan
    table = replace(data, X=X, features=("a", "b", "c"), titles=(), levels=((), (), ("no", "yes")))
    assert fit(table).predict(np.array([[np.nan, np.nan, 0], [np.nan, np.nan, 1]])).tolist() == [0, 1]


def test_samme_is_still_scikit_learns_once_weights_reach_the_floor():
    data = generated_plane("blobs", 300, 0.2, 5, 0).data
    ours = fit(data, 250, variant="samme")
    theirs = AdaBoostClassifier(n_estimators=250, random_state=0).fit(data.train.X, data.train.y)
    assert ours.weights.min() == np.finfo(float).eps
    assert np.allclose(ours.alphas, theirs.estimator_weights_)
