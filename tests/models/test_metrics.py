import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics as oracle

from models import metrics

seeds = st.integers(0, 10_000)


def test_known_confusion_matrix():
    counts = np.array([[110, 4], [2, 67]])
    assert counts.trace() / counts.sum() == pytest.approx(0.9672, abs=5e-5)
    assert metrics.exact_interval(177, 183) == pytest.approx((0.9300, 0.9879), abs=5e-5)
    assert metrics.kappa(counts) == pytest.approx(0.9306, abs=5e-5)
    assert metrics.no_information_rate(counts) == 114 / 183


@given(seeds, st.integers(2, 5))
def test_class_scores_agree_with_scikit_learn(seed, n_classes):
    random = np.random.default_rng(seed)
    y = np.append(np.arange(n_classes), random.integers(n_classes, size=60))
    scores = (random.normal(size=(n_classes, len(y))) + np.eye(n_classes)[y].T).round(1)  # with ties
    predicted = scores.argmax(axis=0)
    counts = metrics.confusion(y, predicted, n_classes)
    assert (counts == oracle.confusion_matrix(y, predicted)).all()
    assert metrics.accuracy(y, predicted) == oracle.accuracy_score(y, predicted)
    assert metrics.kappa(counts) == pytest.approx(oracle.cohen_kappa_score(y, predicted))
    assert metrics.recall(counts) == pytest.approx(oracle.recall_score(y, predicted, average=None))
    areas = [oracle.roc_auc_score(y == label, scores[label]) for label in range(n_classes)]
    assert metrics.mean_auc(y, scores) == pytest.approx(areas[1] if n_classes == 2 else np.mean(areas))


@pytest.mark.parametrize(("right", "n"), [(0, 7), (7, 7), (3, 7), (1, 1), (4700, 5000)])
def test_exact_interval_agrees_with_scipy(right, n):
    assert metrics.exact_interval(right, n) == pytest.approx(tuple(stats.binomtest(right, n).proportion_ci()))


@given(seeds, st.floats(-3, 3), st.floats(-5, 5))
def test_regression_scores_agree_with_scikit_learn_and_scipy(seed, scale, shift):
    y, noise = np.random.default_rng(seed).normal(size=(2, 40))
    predicted = scale * y + shift + noise
    scores, line, moments = (
        metrics.regression_scores(y, predicted),
        stats.linregress(predicted, y),
        np.cov(y, predicted),
    )
    assert scores.rmse == pytest.approx(oracle.root_mean_squared_error(y, predicted))
    assert scores.mae == pytest.approx(oracle.mean_absolute_error(y, predicted))
    assert scores.r2 == pytest.approx(oracle.r2_score(y, predicted))
    assert (scores.slope, scores.intercept, scores.correlation) == pytest.approx(line[:3])
    assert scores.concordance == pytest.approx(2 * moments[0, 1] / (moments.trace() + (y - predicted).mean() ** 2))


def test_scores_that_do_not_exist_are_nan():
    constant = metrics.regression_scores(np.arange(7.0), np.full(7, 0.1))
    assert math.isnan(constant.correlation) and math.isnan(constant.slope) and constant.concordance == 0
    assert math.isnan(metrics.r2(np.full(7, 0.1), np.arange(7.0)))
    assert all(map(math.isnan, vars(metrics.regression_scores(np.empty(0), np.empty(0))).values()))
    assert math.isnan(metrics.kappa(np.array([[5, 0], [0, 0]])))
