"""The lesson's claims, over several seeds."""

import numpy as np
import pytest

from data.plane import generated_plane
from models.dataset import TEST
from models.scoring_leakage import score_depths
from models.selection_leakage import nearest_mean, rank_features, true_accuracy
from models.series_leakage import ar1, forecast

LAB = "/evaluation/leakage"
seeds = pytest.mark.parametrize("seed", range(3))


@pytest.mark.parametrize("phi", [0, 0.6, 0.95])
def test_ar1_has_unit_variance_and_the_stated_memory_and_effective_length(phi):
    x, y = ar1(phi, (2, 3000, 400), np.random.default_rng(0))
    assert x[:, [0, -1]].var(axis=0) == pytest.approx(1, abs=0.1)
    assert np.mean(x[:, 1:] * x[:, :-1]) == pytest.approx(phi, abs=0.02)
    assert 1 / np.mean(x * y, axis=1).var() == pytest.approx(400 * (1 - phi**2) / (1 + phi**2), rel=0.12)


@seeds
def test_only_a_shuffled_series_with_memory_shows_skill(readouts, seed):
    slow, white = readouts(LAB, seed=seed), readouts(LAB, seed=seed, phi=0)
    assert slow.r2_flexible_random > slow.r2_linear_random + 0.2 > 0.35
    assert max(slow.r2_flexible_chronological, slow.r2_linear_chronological) < 0
    assert max(white.r2_flexible_random, white.r2_linear_random) < 0


@seeds
def test_scaling_first_flatters_only_under_a_trend(readouts, seed):
    rising, flat = (readouts(LAB, tab="scaling", seed=seed, rise=rise) for rise in (25, 0))
    assert rising.rmse_leaky < 0.5 * rising.rmse_honest
    assert flat.rmse_leaky == pytest.approx(flat.rmse_honest, rel=0.03)


def test_the_future_changes_the_leaky_forecaster_and_not_the_honest_one():
    series = np.linspace(0, 9, 80) + ar1(0.8, (80,), np.random.default_rng(0))
    altered = series + 50 * (np.arange(80) >= 60)
    np.testing.assert_array_equal(forecast(series, 60, 60).weights, forecast(altered, 60, 60).weights)
    assert not np.allclose(forecast(series, 60, 80).weights, forecast(altered, 60, 80).weights)


@seeds
def test_selecting_first_finds_skill_in_noise(readouts, seed):
    noise, real = (readouts(LAB, tab="selection", seed=seed, signal=signal) for signal in (0, 1))
    assert noise.cv_leaky > 0.8
    assert noise.true_accuracy == pytest.approx(0.5)
    assert noise.cv_honest == pytest.approx(0.5, abs=0.07)
    assert real.cv_honest == pytest.approx(real.true_accuracy, abs=0.07)


def test_true_accuracy_matches_new_rows():
    random, shift = np.random.default_rng(0), np.array([1.0, 0.5, 0, 0, 0, 0])
    (X, y), (new, labels) = (
        (random.normal(size=(n, 6)) + np.outer(np.arange(n) % 2, shift), np.arange(n) % 2) for n in (30, 100_000)
    )
    ranked = rank_features(X, y)
    weight, centre = nearest_mean(X[:, ranked[:4]], y)
    measured = np.mean(((new[:, ranked[:4]] - centre) @ weight > 0) == labels)
    assert true_accuracy(X, y, ranked, shift)[3] == pytest.approx(measured, abs=0.005)


@seeds
def test_folding_a_fitted_tree_repeats_its_training_score(readouts, seed):
    shown = readouts(LAB, tab="folds", seed=seed, depth=7)
    assert shown.cv_leaky == pytest.approx(shown.train_accuracy, abs=0.002)  # the folds differ in size by a row
    assert shown.cv_leaky > shown.cv_honest + 0.05


def test_the_training_score_never_falls_with_depth_and_test_rows_change_no_tree():
    data, altered = (generated_plane("moons", 200, 0.45, 2, 0).data for _ in range(2))
    altered.y[altered.split == TEST] ^= 1
    altered.X[altered.split == TEST] *= 9
    study, other = score_depths(data, 0).depths, score_depths(altered, 0).depths
    assert (np.diff([each.train_accuracy for each in study]) >= 0).all()
    for ours, theirs in zip(study, other, strict=True):
        np.testing.assert_array_equal(ours.tree.threshold, theirs.tree.threshold)
        np.testing.assert_array_equal(ours.unseen, theirs.unseen)


def test_the_depth_that_scores_best_in_training_is_worse_on_new_rows(readouts):
    deep, shallow = (readouts(LAB, tab="training", depth=depth) for depth in (14, 3))
    assert deep.train_accuracy == 1 > shallow.train_accuracy
    assert deep.cv_honest < shallow.cv_honest and deep.test_accuracy < shallow.test_accuracy


def test_only_the_refitted_tree_is_drawn_with_mistakes_on_its_fold(view):
    leaky, honest = (view(LAB, tab="folds", depth=14, focus=focus).main.layers[-1] for focus in ("mistake", "fix"))
    assert leaky.name == honest.name == "Mistake"
    assert len(leaky.x) == 0 < len(honest.x)
