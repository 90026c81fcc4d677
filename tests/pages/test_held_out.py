"""Fix the split, alter the held-out rows, and the fitted model stays the same: the comparison and the case studies."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from data.bundled import bundled_table
from data.health import SURVEY, cut_score, prepare_patients
from data.selection import select_rows
from models import comparison
from models.adaboost import AdaSpec, adaboost
from models.contenders import CONTENDERS
from models.dataset import TEST, TRAIN
from models.forecasting import MODELS, SPLITS, folds_of, forecast, grade, look_back
from models.forest import ForestSpec
from models.illness import bag, sweep_features, with_fewer_training_rows
from models.pairwise import run_tournament
from models.progress import finish
from models.splitting import repeated_folds
from models.svm_scores import score_svm
from pages.cases.iris import common, regions


def altered(data, rows):
    """Wild features, a missing cell and other targets in these rows."""
    X, y = data.X.copy(), data.y.copy()
    X[rows] = 7 * X[rows] + 100
    X[rows[0], 0] = np.nan
    y[rows] = (y[rows] + 1) % len(data.classes) if data.classes else -5 * y[rows]
    return replace(data, X=X, y=y)


def every_other_test_row_altered(data):
    """The test rows in between stay, so equal predictions for them show an equal model."""
    return altered(data, np.flatnonzero(data.split == TEST)[1::2])


@pytest.mark.parametrize(("table", "target"), [("penguins", "sex"), ("penguins", "body_mass_g"), ("economics", "pce")])
def test_comparison(table, target):
    data = select_rows(bundled_table(table), target, max_rows=100)
    first, second = (finish(comparison.compare(each, 3, 1, 0)) for each in (data, every_other_test_row_altered(data)))
    assert_array_equal(first.scores, second.scores)
    for one, other in zip(first.final, second.final, strict=True):
        assert one.chosen == other.chosen
        assert_array_equal(one.predicted[::2], other.predicted[::2])
        assert_array_equal(one.scores[:, ::2], other.scores[:, ::2])
    assert any((a.predicted != b.predicted).any() for a, b in zip(first.final, second.final, strict=True))


def test_an_outer_fold_has_no_say_in_its_own_tuning(monkeypatch):
    data = select_rows(bundled_table("penguins"), "body_mass_g", max_rows=100)
    scored = repeated_folds(data.train.y, 3, 1, 0, stratify=False)[0][1]
    runs, tune = [], comparison._tune

    def recording(*arguments):
        runs[-1].append((yield from tune(*arguments)))
        return runs[-1][-1]

    monkeypatch.setattr(comparison, "_tune", recording)
    for each in (data, altered(data, np.flatnonzero(data.split == TRAIN)[scored[1::2]])):
        runs.append([])
        steps = comparison.compare(each, 3, 1, 0)
        while len(runs[-1]) < len(CONTENDERS):
            next(steps)
    for one, other in zip(*runs, strict=True):
        assert one.chosen == other.chosen
        assert_array_equal(one.predicted[::2], other.predicted[::2])
        assert (one.predicted[1::2] != other.predicted[1::2]).any()


@pytest.mark.parametrize("gamma", [None, 1 / 16])
def test_letters(gamma):
    data = select_rows(bundled_table("letters"), "lettr", max_rows=600)
    first, second = (finish(run_tournament(each, 1, gamma)) for each in (data, every_other_test_row_altered(data)))
    assert_array_equal(first.support, second.support)
    assert_array_equal(first.predicted[::2], second.predicted[::2])
    assert first.accuracy != second.accuracy


@pytest.mark.parametrize("tab", ["regions", "tuning"])
def test_iris(view, monkeypatch, tab):
    before, rows, fits = view("/cases/iris", tab=tab), common.flowers, []
    monkeypatch.setattr(common, "flowers", lambda *given: every_other_test_row_altered(rows(*given)))
    monkeypatch.setattr(common, "score", lambda *given: fits.append(score_svm(*given)) or fits[-1])
    after = view("/cases/iris", tab=tab)
    changed = {old.name for old, new in zip(before.readouts, after.readouts, strict=True) if old.value != new.value}
    assert fits and changed and changed <= {"test_error", "linear_all_accuracy", "rbf_all_accuracy"}
    for fit in fits:
        assert_array_equal(fit.svm.machines.weights, score_svm(before.data, fit.svm.spec).svm.machines.weights)


@pytest.fixture(scope="module")
def economy():
    return select_rows(bundled_table("economics"), "unemploy", max_rows=200)


@pytest.mark.parametrize("split", SPLITS)
@pytest.mark.parametrize("model", MODELS)
def test_forecasts(economy, split, model):
    series = look_back(economy, 0, False)
    for fitted, _ in folds_of(series, split, 10, 0):
        changed = replace(series, data=altered(series.data, np.delete(np.arange(len(series.last)), fitted)))
        first, second = (forecast(each, fitted, model, 0.1, 0).predicted for each in (series, changed))
        assert_array_equal(first[fitted], second[fitted])


@pytest.mark.parametrize(("lag", "own_past"), [(0, False), (0, True), (5, True)])
def test_lags_and_class_cuts(economy, lag, own_past):
    future = altered(economy, np.flatnonzero(economy.split == TEST))
    first, second = (grade(look_back(each, lag, own_past), 1, 0) for each in (economy, future))
    assert_array_equal(first.cuts, second.cuts)
    for name, fit in first.networks.items():
        assert_array_equal(fit.network.theta, second.networks[name].network.theta)
    assert (first.y != second.y).any()


@pytest.fixture(scope="module")
def patients():
    return prepare_patients(bundled_table("nmes1988"), SURVEY, 4, 0.5, 0)


def test_health_cut(patients):
    split = patients.data.split
    worse = patients.score + 50 * (split == TEST)
    y, cut = cut_score(worse, split, 0.5)
    assert cut == patients.cut != np.median(worse)
    assert_array_equal(y[split == TRAIN], patients.data.train.y)


def test_health_ensembles(patients):
    pair = [
        with_fewer_training_rows(each, 400, 0) for each in (patients.data, every_other_test_row_altered(patients.data))
    ]
    assert_array_equal(pair[0].train.X, pair[1].train.X)

    first, second = (finish(bag(each, ForestSpec("bagging", 10))) for each in pair)
    assert_array_equal([first.resubstitution, first.out_of_bag], [second.resubstitution, second.out_of_bag])
    assert first.test[-1] != second.test[-1]

    first, second = (finish(sweep_features(each, ForestSpec("forest", 10))) for each in pair)
    assert_array_equal(first.out_of_bag, second.out_of_bag)
    assert_array_equal(first.chosen.impurity, second.chosen.impurity)
    assert_array_equal(first.chosen.permutation, second.chosen.permutation)

    for variant in ("breiman", "freund", "samme"):
        first, second = (finish(adaboost(each, AdaSpec(variant), 15)) for each in pair)
        assert_array_equal(first.alphas, second.alphas)
        assert_array_equal(first.trees.nodes.threshold, second.trees.nodes.threshold)


def test_iris_regions(view, monkeypatch):
    before, plane = view("/cases/iris"), regions._plane

    def with_other_test_flowers(*given):
        found = plane(*given)
        X = np.where((found.data.split == TEST)[:, None], found.data.X[::-1], found.data.X)
        return replace(found, data=replace(found.data, X=X))

    monkeypatch.setattr(regions, "_plane", with_other_test_flowers)
    after = view("/cases/iris")
    assert_array_equal(before.main.layers[0].values, after.main.layers[0].values)
    assert_array_equal(before.side["linear"].layers[0].values, after.side["linear"].layers[0].values)
    assert before.sentence != after.sentence
