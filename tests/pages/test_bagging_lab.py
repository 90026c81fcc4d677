"""The decomposition, the identity, and the lesson's claims over several seeds."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import RandomForestRegressor

from data.plane import generated_plane
from data.shapes import wave
from models.bagging import LEARNERS, PLACES, bag_one_set, fitter, spread_at, variance_share
from models.bagging_gain import CLASSIFIERS, staged_shares, staged_surfaces
from models.dataset import TEST, Rows

LAB = "/ensembles/bagging"
seeds = pytest.mark.parametrize("seed", range(3))


@pytest.mark.parametrize(("learner", "depth"), [("tree", None), ("stump", 1)])
def test_bagged_trees_equal_scikit_learns(learner, depth):
    bag = bag_one_set(wave, learner, 40, 0.3, 5)
    oracle = RandomForestRegressor(len(bag.members), max_depth=depth, random_state=5).fit(bag.x[:, None], bag.y)
    np.testing.assert_allclose(bag.members.mean(axis=0), oracle.predict(PLACES[:, None]))


@given(st.integers(0, 999))
def test_a_cubic_fitted_to_a_sample_is_weighted_least_squares(seed):
    bag = bag_one_set(wave, "cubic", 20, 0.3, seed)
    oracle = np.polyval(np.polyfit(bag.x, bag.y, 3, w=np.sqrt(bag.counts[0])), PLACES)
    np.testing.assert_allclose(fitter("cubic", bag.x, bag.y)(bag.counts[0]), oracle, atol=1e-7)


def test_the_share_left_out_tends_to_one_over_e(readouts):
    assert readouts(LAB, rows=300).out_share == pytest.approx(1 / np.e, abs=0.01)


@seeds
@pytest.mark.parametrize("learner", LEARNERS)
def test_bias_variance_and_noise_add_up_to_the_measured_error(readouts, learner, seed):
    r = readouts(LAB, tab="decomposition", learner=learner, seed=seed)
    # 20,200 new targets leave the measured error a standard error of about 0.0016.
    assert r.single_bias2 + r.single_variance + r.sigma**2 == pytest.approx(r.single_measured, abs=0.005)
    assert r.bagged_bias2 + r.bagged_variance + r.sigma**2 == pytest.approx(r.bagged_measured, abs=0.005)


@seeds
def test_bagging_helps_the_deep_tree_and_hardly_the_cubic(readouts, seed):
    tree, stump, cubic = (readouts(LAB, tab="decomposition", learner=each, seed=seed) for each in LEARNERS)
    assert tree.bagged_measured < 0.8 * tree.single_measured
    assert cubic.bagged_measured == pytest.approx(cubic.single_measured, rel=0.02)
    assert stump.bagged_variance < 0.75 * stump.single_variance
    for each in (tree, stump, cubic):
        assert each.bagged_bias2 == pytest.approx(each.single_bias2, abs=0.005)


@given(st.floats(0, 0.95), st.integers(0, 99))
def test_the_identity_holds_for_skewed_members_of_known_correlation(rho, seed):
    shared, *own = np.random.default_rng(seed).exponential(size=(11, 20_000))
    spread = spread_at(2 * (np.sqrt(rho) * shared + np.sqrt(1 - rho) * np.array(own)).T)
    assert (spread.rho, spread.sigma2 / 4) == pytest.approx((rho, 1), abs=0.07)
    assert spread.variances == pytest.approx(4 * variance_share(rho, np.arange(1, 11)), rel=0.08)


@pytest.mark.parametrize("bags", [2, 5, 50])
def test_the_identity_predicts_the_variance_measured_in_other_simulations(readouts, bags):
    def mean(name, seed):
        places = np.linspace(0.1, 0.9, 17)
        return np.mean([getattr(readouts(LAB, tab="identity", bags=bags, seed=seed, x=x), name) for x in places])

    assert mean("formula", 0) == pytest.approx((mean("measured", 1) + mean("measured", 2)) / 2, rel=0.08)


def test_sigma_squared_over_b_needs_independence_and_no_bell_curve(readouts):
    resampled = readouts(LAB, tab="identity", bags=50)
    assert resampled.measured > 10 * resampled.independent
    fresh = readouts(LAB, tab="identity", draw="fresh", learner="stump", x=0.12, bags=2)
    assert abs(fresh.rho) < 0.01 and fresh.measured == pytest.approx(fresh.independent, rel=0.08)


def test_unstable_classifiers_gain_and_logistic_regression_does_not(readouts):
    runs = [readouts(LAB, tab="gain", seed=seed) for seed in range(3)]
    assert all(r.gain_tree > 0.01 > abs(r.gain_logistic) for r in runs)
    # Only on average: in a sample where one split always wins, the stump gains nothing.
    assert np.mean([r.gain_stump - r.gain_tree for r in runs]) > 0


@pytest.mark.parametrize("name", CLASSIFIERS)
@pytest.mark.parametrize("y", [[0, 0, 0, 2], [0, 1, 1, 2]])
def test_samples_that_miss_a_class_still_give_shares_that_sum_to_one(name, y):
    X = np.arange(8.0).reshape(4, 2)
    shares = staged_shares(name, Rows(X, np.array(y)), 3, X, 0)
    np.testing.assert_allclose(shares.sum(axis=2), 1)
    assert shares[..., 1].any() == (1 in y)


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_test_rows_change_no_bagged_classifier(name):
    plane, other = (generated_plane("moons", 60, 0.3, 2, 0) for _ in range(2))
    other.data.X[other.data.split == TEST] *= 9
    other.data.y[other.data.split == TEST] ^= 1
    grid = replace(plane.grid, size=10)
    np.testing.assert_array_equal(*(staged_surfaces(name, each.data, grid, 0) for each in (plane, other)))
