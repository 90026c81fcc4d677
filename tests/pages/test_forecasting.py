"""The known answers, the lesson's claims, and series of other shapes."""

import numpy as np
import pandas as pd
import pytest
from sklearn.neural_network import MLPClassifier, MLPRegressor

from data.bundled import load_table
from data.socr import GOOGLE_TRENDS
from models.dataset import Dataset
from models.errors import CannotFit
from models.forecasting import NETWORKS, autocorrelation, forecast, look_back
from models.tanh_network import DECIMALS, LEG, fit_tanh_network

LAB = "/cases/forecasting"


def test_google_trends_known_answers(export, view, course_file, outside_data):
    course_file(GOOGLE_TRENDS, (outside_data / "test-only" / "google_trends_2008_2009.csv").read_bytes())
    found = export(f"{LAB}.json", model="linear").json["readouts"]
    known = {"rmse": 0.0756, "mae": 0.0642, "r2": 0.8895, "correlation": 0.9677, "intercept": 0.0730, "slope": 0.8327}
    assert found == pytest.approx(known | {"concordance": 0.9532, "linear_rmse": 0.0756, "linear_r2": 0.8895}, abs=6e-5)
    shown = view(LAB)
    assert (len(shown.data.test), len(shown.data.features), shown.data.target) == (183, 7, "RealEstate")
    assert "SOCR" in shown.main.title
    shifted = view(LAB, tab="classes")
    assert shifted.sentence.startswith("Low is 28% of the training rows and 75%")


def test_without_google_trends_it_runs_on_the_economy_and_says_so(view):
    shown = view(LAB)
    assert (shown.data.target, shown.data.features) == ("unemploy", ("pce", "pop", "psavert", "uempmed"))
    assert "FRED" in shown.main.title and "Nowcasting" in shown.sentence
    assert not any("beyond the picture" in notice for notice in shown.notices)
    assert "Forecasting 7 steps ahead" in view(LAB, lag=7).sentence


def test_economics_known_answer(export):
    found = export(f"{LAB}.json", tab="splits").json
    assert (found["settings"]["model"], found["settings"]["seeds"]) == ("4", 10)
    assert found["readouts"]["random_r2"] > 0.94 and found["readouts"]["chronological_r2"] < 0.3


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(("n_classes", "hidden"), [(0, (1,)), (0, (4, 3, 3)), (2, (4,)), (3, (4, 5))])
def test_the_network_takes_the_steps_of_scikit_learns(n_classes, hidden):
    Z = np.random.default_rng(0).uniform(size=(80, 3))
    y = (n_classes * Z[:, 0] * Z[:, 1] ** 0.1).astype(int) if n_classes else np.sin(3 * Z).sum(axis=1)
    kind = MLPClassifier if n_classes else MLPRegressor
    options = {"activation": "tanh", "solver": "lbfgs", "alpha": 0.01, "max_iter": LEG, "tol": 1e-5, "random_state": 5}
    oracle = kind(hidden_layer_sizes=hidden, **options).fit(Z, y)
    fit = fit_tanh_network(Z, y, n_classes, hidden, 0.01, 5, LEG)
    for ours, theirs in zip(fit.network.weights, oracle.coefs_, strict=True):
        np.testing.assert_allclose(ours.T, theirs.round(DECIMALS), atol=1e-12)
    np.testing.assert_allclose(fit.predict(Z), oracle.predict(Z), atol=1e-3)
    assert fit.converged == (oracle.n_iter_ < LEG)


@pytest.mark.parametrize("model", NETWORKS)
def test_other_rounding_errors_give_the_same_network(view, model):
    """Sums taken in the opposite order stand in for another processor."""
    series = look_back(view(LAB).data, 0, False)
    rows = np.arange(len(series.data.train))
    for seed in range(3):
        one, other = (forecast(series, order, model, 1e-3, seed).network for order in (rows, rows[::-1]))
        np.testing.assert_array_equal(one.network.theta, other.network.theta)


def test_autocorrelation_is_numpys():
    y = load_table("economics").unemploy.to_numpy(float)
    products = np.correlate(y - y.mean(), y - y.mean(), "full")[len(y) - 1 :]
    np.testing.assert_allclose(autocorrelation(y, 30), products[1:31] / products[0])


@pytest.mark.parametrize("lag", [1, 12])
def test_a_lag_shifts_the_predictors_and_the_last_value_as_pandas_does(view, lag):
    table = load_table("economics")
    data = view(LAB, lag=lag, own_past=True, decay=1).data
    np.testing.assert_array_equal(data.X, table[["pce", "pop", "psavert", "uempmed", "unemploy"]].shift(lag)[lag:])
    np.testing.assert_array_equal(data.y, table.unemploy[lag:])
    assert len(data.test) == 144


def test_rows_of_one_moment_never_see_each_other():
    times = np.repeat(np.arange(20), 3)
    data = Dataset(times[:, None] * 1.0, times * 1.0, np.zeros(60, int), ("t",), ordered=True, times=times)
    series = look_back(data, 2, True)
    np.testing.assert_array_equal(series.data.X, np.tile(series.data.y[:, None] - 2, 2))


@pytest.mark.parametrize("model", ["mean", "last", "linear"])
@pytest.mark.parametrize("tab", ["models", "splits"])
def test_baselines_agree_with_scikit_learn(view, agrees_with_script, tab, model):
    agrees_with_script(view(LAB, tab=tab, model=model, lag=3, decay=1, seeds=3))


def test_the_deepest_network_agrees_with_scikit_learn(view, agrees_with_script):
    agrees_with_script(view(LAB, model="4-3-3"))


def test_the_lessons_claims(readouts):
    assert readouts(LAB, model="last").rmse < 0.5 * min(readouts(LAB).rmse, readouts(LAB).linear_rmse)
    last = readouts(LAB, tab="splits", model="last")
    assert last.chronological_r2 > 0.95 and last.random_r2 > 0.95
    later, shuffled = (readouts(LAB, tab="classes", split=split) for split in ("chronological", "random"))
    assert later.no_information_rate > later.commonest_accuracy + 0.3
    assert shuffled.no_information_rate == shuffled.commonest_accuracy


def daily(n=240, **columns):
    return pd.DataFrame({"day": pd.date_range("2020-01-01", periods=n), **columns, "sales": np.sin(np.arange(n) / 9)})


@pytest.mark.parametrize("tab", ["models", "splits", "classes"])
def test_a_series_with_gaps_categories_and_hostile_names(view, course_file, agrees_with_script, tab):
    wave = np.where(np.arange(240) % 17, np.cos(np.arange(240) / 9), np.nan)
    table = course_file("shop.csv", daily(**{'"); import os': wave, "<b>x</b>": np.tile(["$x$", "=1+1"], 120)})[::-1])
    shown = view(LAB, tab=tab, table=table, target="sales", model="linear", decay=1, seeds=2)
    agrees_with_script(shown)


@pytest.mark.parametrize(("lag", "ahead"), [(0, 1), (1, 1), (4, 4)])
def test_a_lone_series_is_forecast_from_its_own_past(view, course_file, lag, ahead):
    shown = view(LAB, table=course_file("lone.csv", daily()), lag=lag, decay=1)
    np.testing.assert_array_equal(shown.data.X[ahead:, 0], shown.data.y[:-ahead])
    assert shown.sentence.startswith(f"Forecasting {ahead} step")


def test_what_is_no_usable_series_is_explained(view, course_file):
    with pytest.raises(CannotFit, match="no time order"):
        view(LAB, table="penguins")
    with pytest.raises(CannotFit, match="longer series"):
        view(LAB, table=course_file("short.csv", daily(15)))
    with pytest.raises(CannotFit, match="Shorten the horizon"):
        view(LAB, tab="splits", table=course_file("brief.csv", daily(50)))


def test_slow_fits_stop_after_fewer_seeds_and_say_so(view, agrees_with_script, monkeypatch):
    monkeypatch.setattr("models.forecasting.MOST_SECONDS", 0)
    shown = view(LAB, tab="splits", model="1", seed=77, seeds=20)
    assert "only 1 of the 20 seeds" in shown.notices[-1]
    agrees_with_script(shown)
