from math import factorial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.kernel_approximation import Nystroem
from sklearn.metrics.pairwise import cosine_similarity, polynomial_kernel
from sklearn.preprocessing import PolynomialFeatures
from sklearn.svm import SVC

from models.feature_maps import MapSpec, Nystrom, Series
from models.grid import Grid
from models.kernels import Kernel
from models.mercer import spectrum
from models.polynomial import n_monomials, polynomial_map
from models.stand_in import gram_errors
from models.strings import PRICE, read_text

seeds = st.integers(0, 9999)


def points(seed, n=30, d=2):
    return np.random.default_rng(seed).normal(size=(n, d))


@given(seeds, st.integers(1, 5), st.integers(1, 8))
def test_the_weighted_polynomial_map_reproduces_the_gram_matrix(seed, d, degree):
    X = points(seed, 12, d)
    features, gram = polynomial_map(X, degree), polynomial_kernel(X, degree=degree, gamma=1 / d, coef0=1)
    assert features.shape[1] == n_monomials(d, degree)
    np.testing.assert_allclose(features @ features.T, gram, atol=1e-11 * gram.max())
    np.testing.assert_allclose(polynomial_map(X, degree, weighted=False), PolynomialFeatures(degree).fit_transform(X))


def test_the_lessons_map_for_two_inputs():
    np.testing.assert_allclose(polynomial_map(np.array([[3.0, 5]]), 2)[0], [1, 3, 5, 9 / 2, 15 / 2**0.5, 25 / 2])


@given(seeds, st.floats(0.01, 2), st.integers(1, 12))
def test_series_features_give_the_cut_series(seed, gamma, terms):
    Z = points(seed)
    envelope, features = np.exp(-gamma * (Z**2).sum(axis=1)), Series(gamma, terms)(Z)
    series = sum((2 * gamma * Z @ Z.T) ** j / factorial(j) for j in range(terms))
    np.testing.assert_allclose(features @ features.T, np.outer(envelope, envelope) * series, atol=1e-12)


def test_nystrom_is_scikit_learns():
    Z = points(0)
    oracle = Nystroem(gamma=0.8, n_components=9, random_state=0).fit(Z)
    ours, theirs = Nystrom(0.8, oracle.components_)(Z), oracle.transform(Z)
    np.testing.assert_allclose(ours @ ours.T, theirs @ theirs.T, atol=1e-9)


@given(seeds)
def test_each_map_approaches_the_exact_kernel_as_it_grows(seed):
    X = points(seed, 60)
    for kind, sizes in (("series", (1, 5, 40)), ("nystrom", (2, 15, 60))):
        errors = gram_errors(X, MapSpec(kind, 0.5, 1, seed), sizes)
        assert (np.diff(errors) < 0).all() and errors[-1] < 1e-6
    few, many = gram_errors(X, MapSpec("fourier", 0.5, 1, seed), (10, 4000))
    assert many < min(few / 4, 0.08)


@pytest.mark.parametrize("kind", ["series", "nystrom", "fourier"])
def test_the_factored_grid_equals_the_features(kind):
    grid, features = Grid((-2, 1), (0, 3), 7), MapSpec(kind, 0.7, 6).build(points(1))
    plain = features(grid.points())
    w = points(2, 1, plain.shape[1])[0]
    np.testing.assert_allclose(features.on_grid(grid.x, grid.y, w).ravel(), plain @ w, atol=1e-10)


@given(seeds, st.floats(0.001, 100), st.integers(1, 10), st.floats(0, 5))
def test_valid_kernels_are_never_refuted_and_negative_distance_is_conditional(seed, gamma, degree, coef0):
    X = points(seed, 60)
    for name in ("linear", "poly", "rbf", "laplacian", "anova", "bessel", "spline"):
        assert spectrum(X, Kernel(name, gamma, degree, coef0)).verdict == "not refuted", name
    distance = spectrum(X, Kernel("distance"))
    assert (distance.verdict, distance.n_negative) == ("conditional", 1)


def test_an_invalid_kernel_can_pass_on_a_small_sample():
    sigmoid = Kernel("sigmoid", 1, coef0=0)
    assert [spectrum(points(0, n), sigmoid).verdict for n in (2, 30)] == ["not refuted", "refuted"]


@given(st.lists(st.text("abC", min_size=3, max_size=12), min_size=5, max_size=5), st.integers(1, 3))
def test_the_spectrum_kernel_is_the_cosine_of_character_counts(texts, k):
    reading = read_text(tuple(texts[:2]), tuple(texts[2:4]), texts[4], k)
    gram = cosine_similarity(CountVectorizer(analyzer="char", ngram_range=(k, k)).fit_transform(texts))
    np.testing.assert_allclose(reading.gram, gram, atol=1e-12)
    oracle = SVC(kernel="precomputed", C=PRICE, tol=1e-8).fit(gram[:4, :4], [0, 0, 1, 1])
    assert reading.decision == pytest.approx(oracle.decision_function(gram[4:, :4])[0], abs=1e-4)
    assert reading.decision == pytest.approx(sum(reading.evidence.values()) + reading.bias, abs=1e-4)
