import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.optimize import linprog
from scipy.spatial import ConvexHull
from sklearn.svm import SVC

from data.plane import generated_plane
from data.shapes import NINE
from models.convex import Infeasible
from models.kernels import Kernel
from models.margin import Problem, fit_margin, influences, support_path
from models.progress import finish
from models.streets import closest_pair, hull, judge_line, room, weight_limit
from models.svm import solve

samples = st.builds(
    lambda shape, n, seed: generated_plane(shape, n, 0.3, 2, seed).data.train,
    st.sampled_from(["overlap", "moons", "blobs", "imbalanced", "xor"]),
    st.integers(20, 150),
    st.integers(0, 9999),
)
prices = st.floats(-3, 4).map(lambda power: 10**power)


@pytest.mark.parametrize("problem", [Problem(1), Problem(1e4), Problem(0.001, slack=False)])
def test_the_nine_points_have_the_answer_found_by_hand(problem):
    fit = fit_margin(*NINE, problem)
    np.testing.assert_allclose([*fit.w, fit.b, fit.width], [4 / 13, 6 / 13, -59 / 13, 13**0.5], rtol=1e-8)
    assert NINE[0][fit.support].tolist() == [[4, 5], [6, 8]]
    np.testing.assert_allclose(fit.alpha[fit.support], 2 / 13, rtol=1e-8)


@given(samples, prices)
def test_kkt_conditions_hold_and_the_duality_gap_is_closed(rows, C):
    fit, y = fit_margin(rows.X, rows.y, Problem(C)), 2 * rows.y - 1
    alpha, signed = fit.alpha, y * (rows.X @ fit.w + fit.b)
    assert alpha.min() >= 0 and alpha.max() <= C
    np.testing.assert_allclose([*(alpha * y) @ rows.X, alpha @ y], [*fit.w, 0], atol=1e-5 * max(alpha.max(), 1e-2))
    assert (signed[alpha < C] > 1 - 1e-5).all() and (signed[alpha > 0] < 1 + 1e-5).all()
    primal = fit.w @ fit.w / 2 + C * np.maximum(1 - signed, 0).sum()
    dual = alpha.sum() - (alpha * y) @ (rows.X @ rows.X.T) @ (alpha * y) / 2
    assert [fit.primal, fit.dual, dual] == pytest.approx([primal] * 3, rel=1e-5)


@given(samples, st.sampled_from([0.003, 0.05, 1, 5]))
def test_agrees_with_libsvm(rows, C):
    fit, svc = fit_margin(rows.X, rows.y, Problem(C)), SVC(kernel="linear", C=C, tol=1e-7).fit(rows.X, rows.y)
    np.testing.assert_allclose(fit.decide(rows.X), svc.decision_function(rows.X), atol=2e-3)


@given(samples, prices)
def test_the_support_vectors_alone_give_the_same_model(rows, C):
    fit = fit_margin(rows.X, rows.y, Problem(C))
    again = fit_margin(rows.X[fit.support], rows.y[fit.support], Problem(C))
    np.testing.assert_allclose(again.w, fit.w, atol=1e-5, rtol=1e-5)
    if (fit.support & ~fit.capped).any():
        np.testing.assert_allclose(again.decide(rows.X), fit.decide(rows.X), atol=1e-4, rtol=1e-5)


@given(samples, st.sampled_from([0.5, 10]))
def test_a_kernel_machine_closes_its_gap_and_needs_only_its_support_vectors(rows, C):
    gram, y = Kernel("rbf", 1)(rows.X, rows.X), 2 * rows.y - 1
    found = solve(gram, rows.y, C, max_iter=10**6, tol=1e-8)
    kept, weights = found.support, found.weights[0]
    f, squared = found.decide(gram[kept])[0], weights @ gram[np.ix_(kept, kept)] @ weights
    primal = squared / 2 + C * np.maximum(1 - y * f, 0).sum()
    assert primal == pytest.approx(np.abs(weights).sum() - squared / 2, rel=1e-4)
    again = solve(gram[np.ix_(kept, kept)], rows.y[kept], C, max_iter=10**6, tol=1e-8)
    shift = again.decide(gram[kept[again.support]])[0] - f
    assert np.ptp(shift) < 1e-3 and (abs(shift[0]) < 1e-3 or (np.abs(weights) == C).all())


def test_b_is_loose_by_exactly_the_stated_play():
    X, labels = NINE
    fit = fit_margin(X, labels, Problem(0.1))

    def slack(shift):
        return np.maximum(1 - (2 * labels - 1) * (fit.decide(X) + shift * fit.b_play), 0).sum()

    assert fit.b_play > 0 and [slack(-1), slack(1)] == pytest.approx([slack(0)] * 2)
    assert min(slack(-1.1), slack(1.1)) > slack(0) + 1e-3


@given(samples)
def test_a_hard_margin_is_refused_exactly_when_no_line_separates(rows):
    signed = (2 * rows.y - 1)[:, None] * np.column_stack([rows.X, np.ones(len(rows))])
    if linprog(np.zeros(3), -signed, -np.ones(len(rows)), bounds=(None, None)).success:
        fit = fit_margin(rows.X, rows.y, Problem(1, slack=False))
        assert np.linalg.norm(np.subtract(*closest_pair(rows.X, rows.y, fit))) == pytest.approx(fit.width, rel=1e-5)
        assert room(rows.X, rows.y).max() <= fit.width + 1e-6
    else:
        with pytest.raises(Infeasible, match="hulls overlap"):
            fit_margin(rows.X, rows.y, Problem(1, slack=False))


@given(samples, st.floats(0.05, 50))
def test_the_unsquared_penalty_acts_like_another_price(rows, C):
    fit = fit_margin(rows.X, rows.y, Problem(C, squared=False))
    assert fit.primal == pytest.approx(fit.dual, rel=1e-5)
    assume(fit.norm)
    np.testing.assert_allclose(fit_margin(rows.X, rows.y, Problem(2 * C * fit.norm)).w, fit.w, atol=1e-3)


@given(samples, st.floats(0.01, 1))
def test_the_shortest_segment_joins_the_shrunken_hulls(rows, C):
    fit = fit_margin(rows.X, rows.y, Problem(C))
    assume(fit.norm)
    ends, normal = closest_pair(rows.X, rows.y, fit), fit.w / fit.norm
    np.testing.assert_allclose((ends[1] - ends[0]) / np.linalg.norm(ends[1] - ends[0]), normal, atol=1e-3)
    low, high = (hull(rows.X[rows.y == label], weight_limit(fit)) @ normal for label in (0, 1))
    np.testing.assert_allclose([low.max(), high.min()], ends @ normal, atol=0.02)


def test_the_full_hull_is_scipys():
    X = np.random.default_rng(1).normal(size=(30, 2))
    assert set(map(tuple, hull(X))) == set(map(tuple, X[ConvexHull(X).vertices]))


@given(samples, st.lists(st.floats(-2, 2), min_size=3, max_size=3))
def test_no_line_beats_the_svm(rows, line):
    x, y, angle = line
    ends = np.array([[x, y], [x + np.cos(angle), y + np.sin(angle)]])
    assert judge_line(rows.X, rows.y, ends, 1).objective >= fit_margin(rows.X, rows.y, Problem(1)).primal - 1e-7


def test_the_path_equals_separate_fits_and_the_slack_falls_along_it():
    rows, Cs = generated_plane("blobs", 60, 0.3, 2, 0).data.train, (0.001, 0.01, 0.1, 1, 10, 1e3, 1e4)
    fits = [fit_margin(rows.X, rows.y, Problem(C)) for C in Cs]
    assert support_path(rows.X, rows.y, Problem(1), Cs)[0].tolist() == [fit.support.mean() for fit in fits]
    assert (np.diff([fit.slacks.sum() for fit in fits]) <= 1e-9).all()


@pytest.mark.parametrize("C", [0.01, 1])
def test_influence_is_what_refitting_without_each_point_gives(C):
    rows = generated_plane("overlap", 32, 0.2, 2, 3).data.train

    def scores(kept):
        return SVC(kernel="linear", C=C, tol=1e-8).fit(rows.X[kept], rows.y[kept]).decision_function(rows.X)

    everyone = np.arange(len(rows))
    expected = [np.sqrt(np.mean((scores(everyone != row) - scores(everyone)) ** 2)) for row in everyone]
    np.testing.assert_allclose(finish(influences(rows.X, rows.y, Problem(C))), expected, atol=1e-4)


def test_twins_share_a_multiplier_and_neither_is_missed():
    X, labels = np.vstack([NINE[0], [4, 5]]), np.append(NINE[1], 0)
    np.testing.assert_allclose(fit_margin(X, labels, Problem(1)).alpha[[1, 9]], 1 / 13, rtol=1e-6)
    assert finish(influences(X, labels, Problem(1)))[[1, 9]].tolist() == [0, 0]
