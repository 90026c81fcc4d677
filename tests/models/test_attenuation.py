import math
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import quad
from scipy.stats import norm

from models.activations import ACTIVATIONS
from models.attenuation import (
    DEPTHS,
    Stack,
    gradient_sizes,
    mean_slope,
    measure_attenuation,
    steepest_slope,
    unit_activity,
)
from models.network.network import Architecture, initialize
from models.progress import finish
from models.softmax import LARGEST_EXPONENT, SMALLEST_EXPONENT, naive_softmax, stable_softmax


@pytest.mark.parametrize(("activation", "known"), [("sigmoid", 0.206621), ("tanh", 0.605706), ("relu", 0.5)])
def test_known_mean_slopes(activation, known):
    assert mean_slope(activation) == pytest.approx(known, abs=5e-7)


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("sigma", [0.1, 10])
def test_mean_slopes_agree_with_adaptive_quadrature(activation, sigma):
    def weighted(z):
        return abs(ACTIVATIONS[activation].derivative(z, 0.3)) * math.exp(-((z / sigma) ** 2) / 2)

    area = quad(weighted, -9 * sigma, 9 * sigma, points=[-0.7518, 0], limit=200)[0]
    assert mean_slope(activation, sigma, 0.3) == pytest.approx(area / (sigma * math.sqrt(2 * math.pi)), rel=1e-4)


def test_steepest_slopes_match_their_closed_forms():
    root = math.sqrt(2)
    known = {
        "threshold": 0,
        "sigmoid": 0.25,
        "gaussian": math.sqrt(2 / math.e),
        "gelu": norm.cdf(root) + root * norm.pdf(root),
    }
    assert [steepest_slope(key) for key in ACTIVATIONS] == pytest.approx(
        [known.get(key, 1) for key in ACTIVATIONS], rel=1e-12
    )


@pytest.mark.parametrize("residual", [False, True])
def test_the_measured_gradient_agrees_with_central_differences(residual):
    stack = Stack(3, 1.3, residual, seed=2)
    network, (X, errors) = initialize(stack.architecture("tanh", 4), 2, 1.3), stack.examples()
    nudges = 1e-6 * np.eye(X.size).reshape(-1, *X.shape)
    at_input = [np.vdot(errors, network.predict(X + nudge) - network.predict(X - nudge)) / 2e-6 for nudge in nudges]
    at_last = errors @ network.weights[-1]
    assert gradient_sizes(stack, "tanh", 4)[0] == pytest.approx(
        np.linalg.norm(at_input) / np.linalg.norm(at_last), rel=1e-6
    )


@pytest.mark.parametrize("residual", [False, True])
def test_each_point_of_the_surface_is_a_network_of_that_depth(residual):
    stack = Stack(12, "he", residual, leak=0.3, seed=5)
    alone = [[gradient_sizes(stack, key, depth)[0] for depth in DEPTHS] for key in ACTIVATIONS]
    np.testing.assert_allclose(finish(measure_attenuation(stack)), alone, rtol=1e-9)


@pytest.mark.parametrize(("gain", "residual"), [(1, False), (2**0.5, False), (2, False), (1, True)])
def test_each_relu_layer_multiplies_the_squared_length_as_the_lesson_derives(gain, residual):
    sizes = [gradient_sizes(Stack(128, gain, residual, seed=seed), "relu", 10)[0] for seed in range(8)]
    assert np.exp(np.log(sizes).mean() * 2 / 10) == pytest.approx(residual + gain**2 / 2, rel=0.1)


def test_dead_units_get_no_gradient():
    architecture, X = Architecture((8, 8, 8, 1), "relu"), np.random.default_rng(1).standard_normal((30, 8))
    dead = unit_activity(architecture, -1.5, 30, 1).dead
    gradient = initialize(architecture, 1, "he", -1.5).trace(X, np.ones((30, 1))).gradient
    still = np.array([~W.any(axis=1) for W, _, _ in architecture.split(gradient)[:-1]])
    assert dead.any() and still[dead].all() and (still[-1] == dead[-1]).all() and not dead[-1].all()


@given(st.lists(st.floats(-2000, 2000), min_size=2, max_size=5))
def test_stable_softmax_agrees_with_exact_arithmetic(z):
    powers = [Decimal(each).exp() for each in z]
    np.testing.assert_allclose(stable_softmax(np.array(z)), [float(each / sum(powers)) for each in powers], atol=1e-12)


@pytest.mark.parametrize(("edge", "outwards"), [(LARGEST_EXPONENT, 1), (SMALLEST_EXPONENT, -1)])
def test_naive_softmax_breaks_exactly_at_the_quoted_exponents(edge, outwards):
    assert naive_softmax(np.array([edge - 0.001 * outwards])) == 1
    assert np.isnan(naive_softmax(np.array([edge + 0.001 * outwards])))
