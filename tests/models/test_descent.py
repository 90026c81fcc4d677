import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime, rosen, rosen_der, rosen_hess

from models.descent import (
    CONVERGING,
    DIVERGING,
    OSCILLATING,
    descend,
    fastest_momentum,
    map_stability,
    overshoot_limit,
    stability_limit,
)
from models.loss_surfaces import LOWEST_POINTS, ROSENBROCK, Surface, bowl, evaluate, sharpest_curvature
from models.optimizers import OPTIMIZERS, make_rule
from models.progress import finish

SURFACES = [bowl(20), bowl(7, 30), *(Surface(kind) for kind in range(1, 5))]
points = st.tuples(st.floats(-5, 5), st.floats(-5, 5))


def largest_root(eta, beta, curvature):
    return np.abs(np.roots([1, eta * curvature - 1 - beta, beta])).max()


@given(st.sampled_from(SURFACES), points)
def test_gradients_are_those_of_the_losses(surface, point):
    numerical = approx_fprime(np.array(point), lambda w: evaluate(surface, *w)[0])
    np.testing.assert_allclose(evaluate(surface, *point)[1:], numerical, rtol=1e-4, atol=1e-2)


@pytest.mark.parametrize("surface", SURFACES)
def test_the_lowest_points_are_level_and_nothing_lies_lower(surface):
    assert not evaluate(surface, *np.transpose(LOWEST_POINTS[surface.kind])).any()
    assert evaluate(surface, *np.random.default_rng(0).uniform(-7, 7, (2, 5000)))[0].min() > 0


def test_rosenbrock_is_scipys():
    surface, w = Surface(ROSENBROCK), np.array([-1.3, 0.4])
    np.testing.assert_allclose(evaluate(surface, *w), [rosen(w), *rosen_der(w)])
    assert sharpest_curvature(surface) == pytest.approx(np.linalg.eigvalsh(rosen_hess(np.ones(2)))[-1])


@given(st.floats(1, 200), st.floats(0.01, 0.99), points)
def test_sgd_on_a_bowl_follows_its_closed_form(kappa, share, start):
    eta = share * 2 / kappa
    expected = start * (1 - eta * np.array([kappa, 1])) ** np.arange(31)[:, None]
    np.testing.assert_allclose(descend(bowl(kappa), make_rule("sgd", eta), start, 30).path, expected, atol=1e-12)


@pytest.mark.parametrize("degrees", [0, 30])
def test_the_map_agrees_with_the_roots_of_the_recurrence(degrees):
    etas, betas = np.geomspace(1e-4, 1, 40), np.linspace(0, 0.8, 9)
    fate = finish(map_stability(bowl(20, degrees), (-4, 4), etas, betas, 200)).fate
    roots = np.array([[largest_root(eta, beta, 20) for eta in etas] for beta in betas])
    unstable, smooth = etas > stability_limit(20, betas[:, None]), etas < overshoot_limit(20, betas[:, None])
    np.testing.assert_array_equal(unstable, roots > 1)
    assert (fate[roots > 1.02] == DIVERGING).all() and (fate[~unstable] != DIVERGING).all()
    assert (fate[smooth] == CONVERGING).all()
    assert (fate[~unstable & (etas > 1.5 * overshoot_limit(20, betas[:, None]))] == OSCILLATING).all()


@given(st.sampled_from(SURFACES), st.floats(1e-4, 2), st.floats(0, 0.99), points)
def test_a_cell_of_the_map_is_the_run_that_a_click_shows(surface, eta, beta, start):
    cell = finish(map_stability(surface, start, np.array([eta]), np.array([beta]), 200))
    run = descend(surface, make_rule("momentum", eta, beta), start, 200)
    np.testing.assert_array_equal([cell.fate[0, 0], cell.final_loss[0, 0]], [run.fate, run.loss[-1]])


def test_no_pair_shrinks_the_error_faster_than_polyaks():
    def pace(eta, beta):
        return max(largest_root(eta, beta, 1), largest_root(eta, beta, 20))

    rivals = np.random.default_rng(0).uniform([0.05, 0.2], [0.2, 0.6], (200, 2))
    assert pace(*fastest_momentum(20)) < min(pace(*rival) for rival in rivals)


def test_a_swell_that_dies_down_is_no_divergence():
    run = descend(bowl(20), make_rule("momentum", 0.1949, 0.95), (-4, 4), 1000)
    assert run.loss.max() > 100 * run.loss[0] and run.diverged_at is None and run.loss[-1] < 1e-6


@pytest.mark.parametrize("name", OPTIMIZERS)
def test_noise_depends_on_the_seed_and_not_on_the_length_of_the_run(name):
    def path(steps, seed):
        return descend(bowl(20), make_rule(name, 0.01), (-4, 4), steps, 2, seed).path[:21]

    assert (path(20, 1) == path(50, 1)).all() and (path(20, 1) != path(20, 2)).any()
