import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.kernel_ridge import KernelRidge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR, OneClassSVM

from data.plane import generated_plane
from data.regression import wave_rows
from models.dataset import TRAIN
from models.kernels import Kernel
from models.novelty import fit_fence
from models.svm import FULL_BUDGET
from models.tube import TubeSpec, fit_squared, fit_tube

RBF = Kernel("rbf", 50)
waves = st.builds(lambda seed: wave_rows(120, 0.15, seed).train, st.integers(0, 9999))
prices = st.sampled_from([0.05, 1, 10])


@given(waves, prices, st.floats(0, 0.5))
def test_epsilon_svr_is_scikit_learns_and_closes_its_gap(rows, C, epsilon):
    tube = fit_tube(rows, TubeSpec(RBF, C, epsilon), FULL_BUDGET)
    oracle = SVR(gamma=50, C=C, epsilon=epsilon, tol=1e-6).fit(rows.X, rows.y)
    assert tube.status == "converged"
    np.testing.assert_allclose(tube.f(rows.X), oracle.predict(rows.X), atol=5e-3)
    squared = tube.weights @ RBF(rows.X, rows.X) @ tube.weights
    primal = squared / 2 + C * np.maximum(np.abs(tube.residuals) - epsilon, 0).sum()
    assert primal == pytest.approx(
        rows.y @ tube.weights - epsilon * np.abs(tube.weights).sum() - squared / 2, rel=5e-3, abs=5e-3
    )


@given(waves, prices, st.floats(0.05, 0.8))
def test_nu_svr_keeps_its_bounds_and_its_epsilon_gives_the_same_curve(rows, C, nu):
    tube = fit_tube(rows, TubeSpec(RBF, C, nu=nu), FULL_BUDGET)
    assert tube.status == "converged" and tube.outside.mean() <= nu <= tube.support.mean() + 1e-9
    oracle = SVR(gamma=50, C=C, epsilon=tube.epsilon, tol=1e-6).fit(rows.X, rows.y)
    assert np.ptp(tube.f(rows.X) - oracle.predict(rows.X)) < 0.01


def test_a_fit_that_runs_out_says_so():
    assert fit_tube(wave_rows(200, 0.1, 0).train, TubeSpec(RBF, 1000), budget=20_000).status == "out of iterations"


def test_the_squared_loss_is_kernel_ridge_with_a_free_bias():
    rows = wave_rows(80, 0.1, 0).train
    gram = RBF(rows.X, rows.X) + 1e6  # a huge constant feature is all but unpenalized
    oracle = KernelRidge(alpha=1 / 6, kernel="precomputed").fit(gram, rows.y)
    np.testing.assert_allclose(fit_squared(rows, RBF, 3)(rows.X), oracle.predict(gram), atol=1e-5)


@given(st.integers(0, 9999), st.floats(0.05, 10), st.floats(0.01, 0.99))
def test_the_fence_is_scikit_learns_and_keeps_nus_bounds(seed, gamma, nu):
    plane = generated_plane("moons", 120, 0.2, 2, seed)
    data, learned = plane.data, (plane.data.y == 0) & (plane.data.split == TRAIN)
    fence = fit_fence(data.X, learned, plane.grid, gamma, nu, FULL_BUDGET)
    assert fence.flagged[learned].mean() <= nu <= fence.support[learned].mean() + 1e-9
    oracle = make_pipeline(StandardScaler(), OneClassSVM(gamma=gamma, nu=nu, tol=1e-7)).fit(data.X[learned])
    np.testing.assert_allclose(fence.rho * fence.scores, oracle.decision_function(data.X), atol=2e-3)
    on_grid = oracle.decision_function(plane.grid.points()[::37])
    np.testing.assert_allclose(fence.rho * fence.surface.ravel()[::37], on_grid, atol=2e-3)
