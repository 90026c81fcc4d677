import runpy

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from data.shapes import wave
from models.approximation import Descent, decompose, descend, fit_rivals, random_units, solve, solved_errors
from models.progress import finish
from pages.networks.approximation.common import TRUTH, X

PATH = "/networks/approximation"


def test_least_squares_agrees_with_scikit_learn():
    H, solved = random_units(6, 2)(X), solve(X, TRUTH, 6, 2)
    assert solved.fitted == pytest.approx(LinearRegression(tol=1e-12).fit(H, TRUTH).predict(H), abs=1e-6)
    assert TRUTH.mean() + solved.contributions.sum(axis=1) == pytest.approx(solved.fitted)


@pytest.mark.parametrize("seed", range(3))
def test_width_lowers_the_least_squares_error_without_end(seed):
    errors = solved_errors(X, TRUTH, seed)
    assert (np.diff(errors) <= 1e-9).all() and errors[-1] < 1e-5


def test_descent_can_start_from_the_very_same_units():
    trained = finish(descend(X, TRUTH, 9, Descent(0, 0.01, True, 1)))
    assert pytest.approx(random_units(9, 1)(X)) == trained.network.signals(trained.scale(X[:, None])).a[1:10].T


def test_a_fit_that_exists_is_not_a_fit_that_is_found(readouts):
    wide = readouts(PATH, units=200)
    assert wide.solved_rmse < 1e-5 and wide.trained_rmse > 0.1
    assert readouts(PATH, units=200, start="spread").trained_rmse < wide.trained_rmse / 3
    few = readouts(PATH, units=3)
    assert few.trained_rmse < few.solved_rmse


@pytest.mark.parametrize(
    "settings",
    [
        {"units": 3, "start": "spread"},
        {"tab": "decay", "decay": 1e-7, "noise": 0.3, "seed": 2},
        {"tab": "range", "seen": 37, "horizon": 900, "seed": 3},
    ],
)
def test_the_scripts_print_every_error(view, settings, tmp_path, capsys):
    shown = view(PATH, **settings)
    (tmp_path / "lab.py").write_text(shown.script(), encoding="utf-8")
    runpy.run_path(str(tmp_path / "lab.py"))
    printed = dict(line.split(": ") for line in capsys.readouterr().out.splitlines())
    expected = {each.name: each.value for each in shown.readouts if each.name != "decay_used"}
    assert {name: float(text) for name, text in printed.items()} == pytest.approx(expected, rel=1e-4)


def test_time_helps_descent():
    assert np.std(finish(descend(X, TRUTH, 40, Descent(3000, 0.01, False, 0)))(X) - TRUTH) < 0.03


@pytest.mark.parametrize("decay", [1e-7, 1e-3, 1])
def test_ridge_and_its_left_out_errors_agree_with_refitting(decay):
    random = np.random.default_rng(5)
    x = random.random(25)
    y, units = wave(x) + random.normal(0, 0.12, 25), random_units(120, 0)
    ridge, model = decompose(x, y, X, 120, 0), Ridge(25 * decay, solver="svd")
    assert ridge.predict(decay) == pytest.approx(model.fit(units(x), y).predict(units(X)), abs=1e-7)
    refitted = cross_val_predict(model, units(x), y, cv=LeaveOneOut())
    assert ridge.left_out_residuals(decay) == pytest.approx(y - refitted, rel=1e-5)


@pytest.mark.parametrize("seed", range(4))
def test_the_training_error_cannot_choose_the_decay(view, readouts, seed):
    by_train, by_left_out = (readouts(PATH, tab="decay", choose=way, seed=seed) for way in ("train", "left_out"))
    assert by_train.decay_used == pytest.approx(1e-12) and by_train.train_rmse < by_left_out.train_rmse
    assert by_left_out.truth_rmse < 0.12 and by_train.truth_rmse > 5 * by_left_out.truth_rmse
    assert (np.diff(view(PATH, tab="decay", seed=seed).side["error"].layers[1].y) > 0).all()


def test_each_model_extrapolates_in_its_own_way():
    x = np.linspace(0, 100, 200)
    far = finish(fit_rivals(x, np.sqrt(x), 4, 0))(np.array([1000, 1500, 2000.0]))
    assert np.ptp(far["tanh"]) < 0.01
    assert np.diff(far["relu"], 2) == pytest.approx(0, abs=1e-9) and np.ptp(far["relu"]) > 10
    assert np.ptp(far["forest"]) == 0 and far["forest"][0] <= 10


@pytest.mark.parametrize("model", ["tanh", "relu", "forest"])
def test_errors_are_small_only_where_there_are_data(readouts, model):
    half, whole = (vars(readouts(PATH, tab="range", seen=seen)) for seen in (100, 200))
    assert half[f"{model}_outside"] > 10 * half[f"{model}_inside"]
    assert whole[f"{model}_inside"] < 0.15 < half[f"{model}_outside"] / 5
