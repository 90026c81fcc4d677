from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import approx_fprime, minimize_scalar
from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor
from sklearn.metrics import log_loss, mean_squared_error

from data.plane import generated_plane
from data.regression import trough_rows
from models.boosting import BoostSpec, boost, sweep_rates
from models.boosting_losses import Absolute, Exponential, Logistic, Softmax, Squared
from models.dataset import TEST, VALIDATION
from models.errors import CannotFit
from models.progress import finish

SKLEARN = {
    "squared": "squared_error",
    "absolute": "absolute_error",
    "logistic": "log_loss",
    "exponential": "exponential",
}


def oracle(data, spec, rounds):
    kind = GradientBoostingClassifier if data.classes else GradientBoostingRegressor
    model = kind(loss=SKLEARN[spec.loss], n_estimators=rounds, max_depth=spec.depth, learning_rate=spec.rate)
    return model.set_params(subsample=spec.subsample, random_state=spec.seed).fit(data.train.X, data.train.y)


@settings(max_examples=40)
@given(
    case=st.sampled_from(["squared", "absolute", "logistic", "exponential", "softmax"]),
    depth=st.integers(1, 5),
    rate=st.sampled_from([0.01, 0.1, 1]),
    subsample=st.sampled_from([1.0, 0.5]),
    seed=st.integers(0, 999),
)
def test_every_stage_is_scikit_learns(case, depth, rate, subsample, seed):
    if case in ("squared", "absolute"):
        data = trough_rows(120, 1.2, seed)
    else:
        data = generated_plane("blobs" if case == "softmax" else "moons", 120, 0.5, 3, seed, 0.25).data
    spec = BoostSpec(case.replace("softmax", "logistic"), depth, rate, subsample, seed)
    ours, theirs = finish(boost(data, spec, 30)), oracle(data, spec, 30)
    staged = theirs.staged_decision_function if data.classes else theirs.staged_predict
    for rounds, expected in enumerate(staged(data.X), 1):
        assert np.allclose(ours.scores(data.X, rounds).T, expected.reshape(len(data.y), -1))
    assert np.allclose(ours.predict(data.X), theirs.predict(data.X))
    assert np.allclose(ours.importances(data.X.shape[1], 30), theirs.feature_importances_)


def test_the_opening_curves_and_best_round_are_scikit_learns():
    data, spec = trough_rows(400, 1.2, 0), BoostSpec()
    ours, theirs = finish(boost(data, spec, 1200)), oracle(data, spec, 1200)
    for part, rows in enumerate((data.train, data.validation, data.test)):
        expected = [np.mean((rows.y - stage) ** 2) for stage in theirs.staged_predict(rows.X)]
        assert np.allclose(ours.errors[part, 1:], expected)
        if part == VALIDATION:
            assert ours.best_round(1200) == np.argmin(expected) + 1
    assert ours.errors[TEST, 0] == pytest.approx(mean_squared_error(data.test.y, 0 * data.test.y + data.train.y.mean()))


@pytest.mark.parametrize("shape", ["moons", "blobs"])
def test_surfaces_and_log_loss_are_scikit_learns(shape):
    plane, spec = generated_plane(shape, 150, 0.4, 3, 1), BoostSpec("logistic", 2, 0.3)
    data, grid = plane.data, replace(plane.grid, size=17)
    ours, theirs = finish(boost(data, spec, 12)), oracle(data, spec, 12)
    for surface, expected in zip(
        ours.surfaces(grid, range(1, 13)), theirs.staged_decision_function(grid.points()), strict=True
    ):
        assert np.allclose(surface.reshape(len(surface), -1).T, expected, atol=1e-5)
    assert ours.errors[TEST, -1] == pytest.approx(log_loss(data.test.y, theirs.predict_proba(data.test.X)))
    assert ours.best_round(12) is None


@pytest.mark.parametrize("loss", [Squared(), Absolute(), Logistic(), Exponential(), Softmax(3)], ids=type)
def test_the_pseudo_residual_is_the_negative_gradient_and_the_start_is_the_best_constant(loss):
    random = np.random.default_rng(0)
    outputs = getattr(loss, "n_classes", 1)
    y = random.normal(size=15) if isinstance(loss, Squared | Absolute) else random.integers(max(outputs, 2), size=15)
    F = random.normal(size=(outputs, 15))
    half = 0.5 if isinstance(loss, Squared) else 1
    gradient = approx_fprime(F.ravel(), lambda flat: half * loss.value(y, flat.reshape(F.shape)).sum())
    assert np.allclose(loss.residual(y, F).ravel(), -gradient, atol=1e-5)
    start, first = loss.start(y)[:, None] + 0 * F, np.eye(outputs)[:, :1]
    best = minimize_scalar(lambda shift: loss.value(y, start + shift * first).sum(), bounds=(-2, 2))
    assert best.x == pytest.approx(0, abs=1e-4)


def test_held_out_rows_never_shape_the_model_and_test_rows_never_pick_the_round():
    data = trough_rows(120, 1.2, 3)
    changed = replace(data, y=np.where(data.split == TEST, 50, data.y))
    ours, other = (finish(boost(each, BoostSpec(rate=0.3), 60)) for each in (data, changed))
    assert np.array_equal(ours.predict(data.X), other.predict(data.X))
    assert ours.best_round(60) == other.best_round(60)


def test_partial_results_are_the_beginning_of_the_whole():
    data = trough_rows(80, 1, 0)
    early, whole = next(boost(data, BoostSpec(), 60)).partial(), finish(boost(data, BoostSpec(), 60))
    assert whole.finished and not early.finished
    assert np.array_equal(early.errors, whole.errors[:, : early.rounds + 1])
    sweep = finish(sweep_rates(data, BoostSpec(), np.array([0.05, 0.5]), 60))
    assert np.array_equal(sweep.validation[0], whole.errors[VALIDATION])


def test_the_exponential_loss_refuses_three_classes():
    with pytest.raises(CannotFit, match="two classes"):
        finish(boost(generated_plane("blobs", 60, 0.3, 3, 0).data, BoostSpec("exponential"), 5))
