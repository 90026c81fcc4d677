import numpy as np
import pytest
from sklearn.svm import SVR, NuSVR

LAB = "/svm/regression"


@pytest.mark.parametrize(("link", "oracle"), [({}, SVR(epsilon=0.12)), ({"variant": "nu"}, NuSVR(nu=0.3))])
def test_the_drawn_tube_is_the_fitted_one(view, link, oracle):
    shown = view(LAB, **link)
    train, tube = shown.data.train, shown.main.layers[0]
    oracle.set_params(C=3, gamma=50, tol=1e-6).fit(train.X, train.y)
    on_edge = oracle.support_[np.abs(oracle.dual_coef_[0]) < 3]
    epsilon = np.abs(train.y - oracle.predict(train.X))[on_edge].mean()
    sides = np.repeat([-1, 1], len(tube.x) // 2)
    np.testing.assert_allclose(tube.y, oracle.predict(tube.x[:, None]) + sides * epsilon, atol=2e-3)


def test_a_wider_tube_has_fewer_support_vectors(view, readouts):
    counts = [readouts(LAB, epsilon=epsilon).n_support for epsilon in (0, 0.1, 0.3, 1)]
    assert counts[0] == 100 > counts[1] > counts[2] > counts[3] == 0
    assert "nothing is learned" in view(LAB, epsilon=1).sentence


def test_outliers_drag_the_squared_loss_further(readouts):
    shown = readouts(LAB, outliers=8, squared=True)
    assert shown.squared_truth_rmse > 1.5 * shown.truth_rmse


def test_nu_is_no_promise_about_new_points(readouts):
    shown = readouts(LAB, tab="novelty", gamma=20)
    assert shown.outside_share <= shown.nu < 0.5 < shown.false_alarms


def test_broad_bumps_fill_the_ring(readouts):
    assert readouts(LAB, tab="novelty", data="rings", gamma=0.05).novelties_caught < 0.05


def test_one_class_is_enough_for_a_fence(view):
    assert not view(LAB, tab="novelty", data="drawn", edits="1_0_0e-3_0e-3_a0i00i00a0iaaibba0hm4i00").problem
