import io
import json
import re
import runpy

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import GradientBoostingRegressor

from components.layers import Labels
from components.rounds import affordable
from models import boosting
from models.errors import CannotFit
from models.grid import Grid
from models.progress import finish
from services import stages, turnstile
from services.lab import find_lab
from services.live import LiveRequest, answer

LAB = "/ensembles/boosting"


def test_the_best_round_is_scikit_learns_on_the_exported_rows(export):
    given = {"depth": 2, "rate": 0.2, "rounds": 150, "seed": 5}
    rows = pd.read_csv(io.StringIO(export(f"{LAB}.csv", **given).text))
    train, validation = (rows[rows.split == part].drop(columns="split") for part in ("train", "validation"))
    model = GradientBoostingRegressor(n_estimators=150, max_depth=2, learning_rate=0.2, random_state=5)
    model.fit(train.drop(columns="y"), train.y)
    errors = [np.mean((validation.y - stage) ** 2) for stage in model.staged_predict(validation.drop(columns="y"))]
    shown = export(f"{LAB}.json", **given).json["readouts"]
    assert shown["best_round"] == np.argmin(errors) + 1
    assert shown["validation_error"] == pytest.approx(errors[-1])


@pytest.mark.parametrize("seed", range(4))
def test_boosting_overfits_and_stopping_early_mends_it(readouts, seed):
    r = readouts(LAB, seed=seed)
    assert 20 < r.best_round < 400
    assert r.train_error < 0.01 * r.sigma**2
    assert r.validation_error > 1.05 * r.best_validation_error
    assert r.test_error > r.best_test_error
    assert readouts(LAB, seed=seed, rounds=r.best_round).test_error == r.best_test_error


def test_a_bump_on_the_way_down_is_not_called_the_place_to_stop(view, readouts):
    given = {"rate": 0.5, "depth": 1, "subsample": 0.3, "sigma": 0.3}
    best = readouts(LAB, **given).best_round
    sentences = [view(LAB, **given, rounds=rounds).sentence for rounds in range(2, min(best, 60))]
    assert any("a later round does better" in each for each in sentences)
    assert not any("Stop at" in each for each in sentences)


def test_newton_is_also_compared_at_each_ones_best_round(view, readouts):
    r = readouts(LAB, tab="newton")
    plain = readouts(LAB, tab="newton", rounds=r.best_round).validation_error
    newton = readouts(LAB, tab="newton", rounds=r.newton_best_round).newton_validation_error
    assert view(LAB, tab="newton").sentence.endswith(f"{plain:.3g} and {newton:.3g}.")


@pytest.mark.parametrize("data", ["moons", "penguins"])
def test_the_accuracy_kept_for_a_round_is_that_of_its_predictions(view, readouts, data):
    rows = view(LAB, tab="plane", data=data).data
    model = finish(boosting.boost(rows, boosting.BoostSpec("logistic", 2, 0.3, 1, 1), 30))
    for rounds in (1, 2, 30):
        right = model.predict(rows.test.X, rounds) == rows.test.y
        assert readouts(LAB, tab="plane", data=data, rounds=rounds).test_accuracy == right.mean()


def test_without_noise_more_rounds_do_no_harm(readouts):
    r = readouts(LAB, sigma=0)
    assert r.validation_error < 1.02 * r.best_validation_error


def test_small_steps_find_a_lower_floor_later(readouts):
    big, small = ([readouts(LAB, rate=rate, seed=seed) for seed in range(3)] for rate in (1, 0.05))
    for quick, slow in zip(big, small, strict=True):
        assert slow.best_validation_error < quick.best_validation_error
        assert slow.best_round > 5 * quick.best_round


def test_a_point_of_the_surface_is_the_fit_at_that_rate(readouts):
    r = readouts(LAB, tab="rates")
    assert readouts(LAB, rate=r.best_rate).best_validation_error == r.least_error


def test_the_absolute_loss_resists_outliers(readouts):
    squared, absolute = (
        np.mean(
            [readouts(LAB, tab="curve", outliers=8, rounds=40, loss=loss, seed=seed).truth_rmse for seed in range(5)]
        )
        for loss in ("squared", "absolute")
    )
    assert absolute < 0.7 * squared


@pytest.mark.parametrize("seed", range(3))
def test_only_the_exponential_loss_lets_a_wrong_label_pull_harder_than_one(readouts, seed):
    given = {"tab": "plane", "outliers": 10, "noise": 0.15, "n": 600, "seed": seed}
    assert readouts(LAB, **given).largest_residual < 1 < readouts(LAB, **given, loss="exponential").largest_residual


def test_newton_boosting_is_plain_boosting_until_it_is_penalized(readouts):
    same = readouts(LAB, tab="newton", l2=0, bins=255, rounds=40)
    assert same.newton_train_error == pytest.approx(same.train_error, rel=1e-4)
    assert readouts(LAB, tab="newton", l2=50, bins=255, rounds=40).newton_train_error > 1.3 * same.train_error


@pytest.mark.parametrize("tab", ["turn", "rates", "curve", "plane", "newton"])
def test_moving_the_round_never_refits(view, monkeypatch, tab):
    view(LAB, tab=tab)
    monkeypatch.setattr(boosting, "descend", None)
    monkeypatch.setattr("models.newton_boosting.fit_scaler", None)
    assert len({view(LAB, tab=tab, rounds=rounds).readouts[0].value for rounds in (1, 7, 290)}) == 3


def test_the_first_rounds_follow_a_held_slider(readouts):
    given = {"rate": 0.0777, "rounds": 50}
    held = json.loads(answer(find_lab(LAB), LiveRequest(settings=given, settled=False)))[0]
    assert held["putOff"]
    assert held["view"]["readouts"][0][3] == readouts(LAB, **given).train_error


@pytest.mark.parametrize(
    "given",
    [
        {"source": "table", "table": "penguins", "depth": 1},
        {"source": "table", "table": "penguins", "target": "sex", "loss": "exponential", "depth": 1},
        {"source": "table", "table": "penguins", "target": "body_mass_g", "loss": "absolute", "depth": 1},
        {"tab": "newton", "source": "table", "table": "penguins", "depth": 1},
        {"tab": "plane", "data": "nine"},
        {"tab": "plane", "subsample": 0.5, "outliers": 5},
    ],
    ids=str,
)
def test_scripts_reproduce_tables_with_categories_and_gaps(view, given, tmp_path, capsys):
    shown = view(LAB, rounds=25, **given)
    (tmp_path / "lab.py").write_text(shown.script(), encoding="utf-8")
    runpy.run_path(str(tmp_path / "lab.py"))
    printed = dict(line.split(": ") for line in capsys.readouterr().out.splitlines())
    values = {each.name: each.value for each in shown.readouts if each.name in printed}
    assert printed and {name: float(text) for name, text in printed.items()} == pytest.approx(values)


def test_a_large_table_gets_fewer_rounds_and_is_told_so():
    rounds, notices = affordable(1200, 0.5)
    assert rounds == 30 and "after 30 rounds" in notices[0]
    assert affordable(1200, 1e-4) == (1200, ())
    with pytest.raises(CannotFit, match="depth"):
        affordable(1200, 20)


def test_a_fit_that_diverges_says_where_and_still_draws_the_model_that_it_scores(view):
    given = {"tab": "plane", "data": "blobs", "classes": 5, "noise": 1, "n": 600, "rate": 1, "subsample": 0.1}
    shown = view(LAB, **given, rounds=300)
    diverged = int(re.search(r"diverged at round (\d+)", shown.notices[0])[1])
    assert not view(LAB, **given, rounds=diverged - 1).notices
    model = finish(boosting.boost(shown.data, boosting.BoostSpec("logistic", 2, 1, 0.1, 1), 300))
    field = shown.main.flat().layers[0]
    assert np.abs(model.scores(shown.data.X, 300)).max() > 1e39
    assert np.array_equal(field.classes.ravel(), model.predict(Grid(field.x_range, field.y_range).points()))


def test_a_loss_that_has_left_the_axis_is_named_at_its_edge(view, readouts):
    def named(**given):
        figure = view(LAB, tab="plane", data="overlap", rate=1, **given).side["errors"]
        return figure.y.range[1], [layer.text[0] for layer in figure.layers if isinstance(layer, Labels)]

    (top, late), (_, early) = named(rounds=300), named(rounds=1)
    loss = readouts(LAB, tab="plane", data="overlap", rate=1, rounds=300).validation_error
    assert loss > top and f"Validation {loss:.3g} ↑" in late and not early


def test_the_pitfall_links_to_the_opening_validation_minimum(readouts):
    assert readouts(LAB).best_round == 108


@pytest.mark.parametrize("rounds", [1, 29, 30, 31, 149])
def test_the_dots_are_the_predictions_of_that_round(view, rounds):
    shown = view(LAB, rounds=rounds, depth=2, rate=0.2, seed=5)
    train = shown.data.train
    model = GradientBoostingRegressor(n_estimators=rounds, max_depth=2, learning_rate=0.2, random_state=5)
    dots = shown.side["predictions"].layers[-1]
    rows = np.isin(train.y, dots.y)
    assert dots.x == pytest.approx(model.fit(train.X, train.y).predict(train.X[rows]))


def test_a_fit_that_is_under_way_is_drawn_at_its_last_round(monkeypatch):
    def under_way(key, task, title, visit):
        return next(progress for progress in task.start() if progress.share >= 0.5).partial()

    monkeypatch.setattr(stages, "_follow_job", under_way)
    [reply] = json.loads(answer(find_lab(LAB), LiveRequest(settings={"rate": 0.0321})))
    assert reply["view"]["notices"] == ["This is round 600. The later ones are still to be fitted."]


@pytest.mark.parametrize("waiting", [0, turnstile.CROWD + 1])
def test_the_first_rounds_follow_a_held_slider_unless_a_crowd_is_waiting(monkeypatch, waiting):
    monkeypatch.setattr(turnstile, "_waiting", [None] * waiting)
    [reply] = json.loads(answer(find_lab(LAB), LiveRequest(settings={"rate": 0.0432}, settled=False)))
    assert reply["putOff"] and bool(reply["view"]) == (not waiting)
