import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import quad
from scipy.special import jv
from sklearn import metrics
from sklearn.calibration import CalibratedClassifierCV
from sklearn.metrics import pairwise
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, StandardScaler
from sklearn.svm import SVC, NuSVC

from components.surface import boundary
from data.plane import generated_plane
from models.grid import Grid
from models.kernels import Kernel
from models.metrics import confusion, roc
from models.svm import Machines, SvmSpec, fit_svm
from models.svm_report import calibrate, nu_bounds, report_svm

KERNELS = ["linear", "poly", "rbf", "laplacian", "sigmoid", "anova", "bessel", "spline"]
SCALERS = {"standard": StandardScaler, "minmax": MinMaxScaler, "none": FunctionTransformer}
seeds = st.integers(0, 9999)


@pytest.mark.parametrize("name", KERNELS[:5])
def test_kernels_match_scikit_learns(name):
    X, Z = np.random.default_rng(0).normal(size=(2, 7, 3))
    expected = pairwise.pairwise_kernels(X, Z, metric=name, filter_params=True, gamma=0.7, degree=4, coef0=-0.5)
    np.testing.assert_allclose(Kernel(name, 0.7, 4, -0.5)(X, Z), expected)


def test_the_other_kernels_match_other_forms_of_them():
    x, z = np.array([[0.2, 0.9]]), np.array([[0.6, 0.5]])
    u = 3 * np.linalg.norm(x - z)
    np.testing.assert_allclose(Kernel("bessel", 3)(x, np.vstack([z, x])), [[jv(0, u) + jv(2, u), 1]])
    np.testing.assert_allclose(Kernel("anova", 2, 3)(x, z), (2 * np.exp(-2 * 0.16)) ** 3)
    # The spline kernel is 1 + xz + ∫ (x − t)₊ (z − t)₊ dt.
    along = [
        1 + a * b + quad(lambda t, a=a, b=b: (a - t) * (b - t), 0, min(a, b))[0] for a, b in zip(*x, *z, strict=True)
    ]
    np.testing.assert_allclose(Kernel("spline")(x, z), np.prod(along))


@pytest.mark.parametrize("name", KERNELS)
@given(seed=seeds, gamma=st.floats(0.01, 5), degree=st.integers(1, 6), coef0=st.floats(-2, 2))
def test_the_factored_grid_equals_the_plain_sum(name, seed, gamma, degree, coef0):
    random = np.random.default_rng(seed)
    kernel, grid = Kernel(name, gamma, degree, coef0), Grid((-1, 2), (0, 1.5), 9)
    centres, weights = random.uniform(size=(6, 2)), random.normal(size=(3, 6))
    plain = (weights @ kernel(centres, grid.points())).reshape(3, 9, 9)
    np.testing.assert_allclose(
        kernel.expand_on_grid(grid.x, grid.y, centres, weights), plain, atol=1e-9 * np.abs(plain).max()
    )


@given(
    seed=seeds,
    shape=st.sampled_from(["moons", "imbalanced", "blobs"]),
    classes=st.integers(2, 5),
    name=st.sampled_from(["linear", "poly", "rbf"]),
    C=st.sampled_from([0.05, 1, 20]),
    scale=st.sampled_from(list(SCALERS)),
    balanced=st.booleans(),
)
def test_scores_and_regions_are_those_of_svc(seed, shape, classes, name, C, scale, balanced):
    plane = generated_plane(shape, 120, 0.3, classes, seed)
    data, grid = plane.data, Grid(plane.grid.x_range, plane.grid.y_range, 30)
    report = report_svm(data, SvmSpec(Kernel(name, 0.6, 3, 1), C, None, balanced, scale), grid)
    svc = SVC(kernel=name, C=C, gamma=0.6, coef0=1, class_weight="balanced" if balanced else None)
    oracle = make_pipeline(SCALERS[scale](), svc).fit(data.train.X, data.train.y)

    assert report.svm.status == "converged"
    np.testing.assert_array_equal(report.svm.machines.support, svc.support_)
    assert report.test_accuracy == pytest.approx(oracle.score(data.test.X, data.test.y))
    assert report.train_accuracy == pytest.approx(oracle.score(data.train.X, data.train.y))
    drawn = report.surface > 0 if report.surface.ndim == 2 else report.surface.argmax(axis=0)
    assert np.mean(drawn.ravel() == oracle.predict(grid.points())) > 0.997
    if report.surface.ndim == 2:
        np.testing.assert_allclose(
            report.surface.ravel(), oracle.decision_function(grid.points()), atol=0.02, rtol=0.01
        )


@given(seed=seeds, nu=st.floats(0.15, 0.9))
def test_nu_lies_between_its_bounds_and_agrees_with_nusvc(seed, nu):
    data = generated_plane("moons", 150, 0.2, 2, seed).data
    svm = fit_svm(data.train, SvmSpec(Kernel("rbf", 1), nu=nu))
    errors, supports = nu_bounds(svm, data.train.y)
    assert errors <= nu <= supports + 1e-12
    oracle = make_pipeline(StandardScaler(), NuSVC(nu=nu, gamma=1, tol=svm.tol)).fit(data.train.X, data.train.y)
    np.testing.assert_allclose(svm.decide(data.test.X)[0], oracle.decision_function(data.test.X), atol=0.01)


def test_probabilities_are_scikit_learns_platt_scaling():
    data = generated_plane("overlap", 200, 0.3, 2, 4).data
    spec = SvmSpec(Kernel("rbf", 0.5))
    svm = fit_svm(data.train, spec)
    ours = calibrate(data.train, spec).probabilities(svm.machines.closest_duel(svm.decide(data.test.X)))
    oracle = CalibratedClassifierCV(make_pipeline(StandardScaler(), SVC(gamma=0.5)), ensemble=False)
    np.testing.assert_allclose(ours.T, oracle.fit(data.train.X, data.train.y).predict_proba(data.test.X), atol=0.03)


@given(
    st.lists(st.tuples(st.booleans(), st.integers(0, 5)), min_size=2).filter(
        lambda rows: len({r[0] for r in rows}) == 2
    )
)
def test_roc_and_confusion_with_tied_scores(rows):
    positive, score = (np.array(column) for column in zip(*rows, strict=True))
    assert roc(positive, score.astype(float)).auc == pytest.approx(metrics.roc_auc_score(positive, score))
    y, predicted = positive.astype(int), score % 2
    np.testing.assert_array_equal(confusion(y, predicted, 2), metrics.confusion_matrix(y, predicted))


@given(seed=seeds, classes=st.integers(3, 8))
def test_the_standing_has_the_sign_of_the_vote_and_never_jumps(seed, classes):
    random = np.random.default_rng(seed)
    machines = Machines(np.arange(classes), np.empty(0, int), np.empty(0), np.empty(0), 0, True)
    decisions = random.normal(size=(len(machines.pairs), 500))  # most of these go round in a circle
    standing = machines.standing(decisions)
    np.testing.assert_array_equal(standing > 0, machines.vote(decisions) == machines.labels[:, None])
    nudged = machines.standing(decisions + random.uniform(-0.05, 0.05, decisions.shape))
    assert np.abs(nudged - standing).max() <= 0.05


def test_where_votes_tie_the_drawn_boundary_still_follows_a_machine():
    plane = generated_plane("blobs", 40, 0.5, 5, 0)
    grid = Grid(plane.grid.x_range, plane.grid.y_range, 400)
    report = report_svm(plane.data, SvmSpec(Kernel("linear")), grid)
    line = boundary(grid, report.surface)
    points = np.column_stack([line.x, line.y])[~np.isnan(line.x)]
    decisions = report.svm.decide(points)
    tied = report.svm.machines.closest_duel(decisions).max(axis=0) < -0.02
    assert tied.sum() > 10 and np.mean(np.abs(decisions[:, tied]).min(axis=0) < 1e-4) > 0.85  # the rest are corners
