import csv
import io
import math
from fractions import Fraction

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from components.layers import Field

PATH = "/svm/landscape"


def heat_map(shown):
    """(C, γ)"""
    return next(layer for layer in shown.main.flat().layers if isinstance(layer, Field)).values.T


@pytest.mark.parametrize("given", [{}, {"data": "penguins", "size": 5, "seed": 3}])
def test_grid_search_cv_on_the_exported_rows_gives_the_same_errors(view, readouts, export, given):
    _, *rows = csv.reader(io.StringIO(export(f"{PATH}.csv", **given).text))
    X, y, split = np.array(rows)[:, :2].astype(float), np.array(rows)[:, 2], np.array(rows)[:, 3]
    ours = readouts(PATH, **given)
    grid = {"svc__C": 2 ** np.linspace(-4, 8, ours.size), "svc__gamma": 2 ** np.linspace(-8, 4, ours.size)}
    search = GridSearchCV(make_pipeline(StandardScaler(), SVC()), grid, cv=5)
    search.fit(X[split == "train"], y[split == "train"])
    np.testing.assert_array_equal(heat_map(view(PATH, **given)).ravel(), 1 - search.cv_results_["mean_test_score"])
    assert (ours.best_C, ours.best_gamma) == (search.best_params_["svc__C"], search.best_params_["svc__gamma"])
    assert ours.cv_error == 1 - search.best_score_
    assert ours.test_error == pytest.approx(1 - search.score(X[split == "test"], y[split == "test"]))


def test_more_folds_than_members_of_a_class_says_how_many_would_do(view):
    given = {"data": "imbalanced", "n": 50, "size": 3}
    rarest = np.bincount(view(PATH, folds=2, **given).data.train.y).min()
    for tab in ("valley", "search"):
        assert f"at most {rarest} folds" in view(PATH, tab=tab, folds=rarest + 1, **given).problem
    assert not view(PATH, folds=rarest, **given).problem


def test_the_best_C_falls_as_gamma_rises(view):
    best_C = heat_map(view(PATH)).argmin(axis=0)[5:12]
    assert np.corrcoef(best_C, np.arange(7))[0, 1] < -0.9


def test_at_small_gamma_the_model_is_a_linear_svm_with_the_penalty_2_gamma_C(view):
    shown = view(PATH)
    train = shown.data.train
    for error, C in zip(heat_map(shown)[::3, 0], 2.0 ** np.arange(-4, 9, 3), strict=True):
        linear = make_pipeline(StandardScaler(), SVC(kernel="linear", C=2 * 2**-8 * C))
        assert error == pytest.approx(1 - cross_val_score(linear, train.X, train.y).mean(), abs=0.011)


def test_training_error_points_to_a_corner_that_overfits(view):
    train, held_out = heat_map(view(PATH, layer="train")), heat_map(view(PATH))
    assert train[-1, -1] == train.min() and held_out[-1, -1] > 1.5 * held_out.min()
    assert "overfits" in view(PATH, cell="chosen", C=256, gamma=16).sentence


def test_support_vectors_are_fewest_between_the_smooth_and_the_spiky_models(view):
    support = heat_map(view(PATH, layer="support"))[8]
    assert support[7] < 0.75 * min(support[0], support[-1])


def test_tuning_in_turn_stops_short_of_the_joint_optimum(readouts):
    stuck = readouts(PATH, tab="search", start_gamma=16)
    assert stuck.error_in_turn > stuck.cv_error + 0.015 and stuck.error_random < stuck.error_in_turn


def test_values_copied_by_hand_go_stale_when_the_scaling_changes(readouts):
    tuned = readouts(PATH)
    assert (tuned.best_C, tuned.best_gamma) == (16, 0.5)  # the values that the preset copies
    copied, retuned = readouts(PATH, scale="minmax", cell="chosen", C=16, gamma=0.5), readouts(PATH, scale="minmax")
    assert copied.cell_cv_error > retuned.cell_cv_error + 0.04 and copied.test_error > retuned.test_error + 0.02


def test_a_floor_of_zero_errors_lies_inside_the_scene(view):
    scene = view(PATH, data="blobs", noise=0, n=60, size=3).main.solid()
    assert scene.z.range[0] < scene.traces[0]["z"].min() == 0


def test_a_whole_table_is_tuned_on_all_its_columns(view):
    shown = view(PATH, tab="table", table="iris", size=4)
    train, grid = shown.data.train, {"svc__C": 2.0 ** np.arange(-4, 9, 4), "svc__gamma": 2.0 ** np.arange(-8, 5, 4)}
    search = GridSearchCV(make_pipeline(StandardScaler(), SVC()), grid, cv=5).fit(train.X, train.y)
    assert train.X.shape[1] == 4
    np.testing.assert_array_equal(heat_map(shown).ravel(), 1 - search.cv_results_["mean_test_score"])


def test_both_are_said_to_need_changing_only_where_another_sweep_of_C_would_fail(view):
    error, verdicts = heat_map(view(PATH)), set()
    for start in range(13):
        shown = view(PATH, tab="search", start_gamma=2.0 ** (start - 8))
        sentence, gamma = shown.sentence, Fraction(shown.side["found"].rows[0][2])
        lowest_in_row = error[:, 8 + round(math.log2(gamma))].min()
        assert ("both to change" in sentence) == (lowest_in_row > error.min() + 1e-9)
        verdicts.add("both to change" in sentence)
    assert verdicts == {True, False}
