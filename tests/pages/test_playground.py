import json
import re
import runpy

import brotli
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.activations import ACTIVATIONS
from models.optimizers import OPTIMIZERS
from pages.networks.playground.activities import DEEP, OVERFITTED, REMEDIES
from services import live
from services.lab import find_lab
from services.wire import encode

PATH = "/networks/playground"
LAB = find_lab(PATH)
PRESETS = {preset.title: {"tab": tab.key, **preset.settings} for tab in LAB.tabs for preset in tab.presets}


def diagram(shown):
    return shown.main.layers[0]


def test_the_spiral_is_learned(readouts):
    assert readouts(PATH).test_accuracy >= 0.95
    assert readouts(PATH, **PRESETS["Watch it learn the spiral"]).test_accuracy < 0.7


@pytest.mark.parametrize(("layers", "units"), [(2, 16), (3, 8), (6, 8), (6, 16)])
def test_a_larger_network_learns_the_spiral_too(readouts, layers, units):
    assert readouts(PATH, layers=layers, units=units).test_accuracy >= 0.93


def test_linear_layers_stay_flat_and_cannot_learn_xor(view, readouts):
    linear = PRESETS["Linear layers and XOR"]
    for column in diagram(view(PATH, **linear)).columns[1:-1]:
        assert max(np.abs(np.diff(column.maps, 2, axis=axis)).max() for axis in (1, 2)) < 1e-9
    assert readouts(PATH, **linear).train_loss > 0.68
    assert "straight" in view(PATH, **linear).sentence
    assert readouts(PATH, **linear | {"activation": "tanh"}).test_accuracy >= 0.95
    assert readouts(PATH, **PRESETS["The right feature"]).test_accuracy >= 0.95


def test_a_deep_sigmoid_network_stalls_where_relu_learns(view, readouts):
    sigmoid = DEEP | {"activation": "sigmoid"}
    assert readouts(PATH, **sigmoid).test_accuracy <= 0.6 and view(PATH, **sigmoid).sentence.startswith("Stalled")
    assert readouts(PATH, **DEEP | {"activation": "relu"}).test_accuracy >= 0.95
    assert readouts(PATH, **sigmoid | {"optimizer": "adam", "rate": 0.03}).test_accuracy >= 0.95
    contrast = [np.ptp(column.maps, axis=(1, 2)).mean() for column in diagram(view(PATH, **sigmoid)).columns[1:-1]]
    assert contrast == sorted(contrast, reverse=True)


@pytest.mark.parametrize("remedy", REMEDIES)
@pytest.mark.parametrize("seed", [0, 1, 3])
def test_each_regularizer_narrows_the_gap(readouts, remedy, seed):
    before, after = (readouts(PATH, **OVERFITTED | change, seed=seed) for change in ({}, REMEDIES[remedy]))
    assert after.validation_loss - after.train_loss < 0.5 * (before.validation_loss - before.train_loss)


def test_overfitting_is_named(view):
    assert view(PATH, **OVERFITTED).sentence.startswith("Overfitting")


@pytest.mark.parametrize("settings", [{"rate": 1}, {"tab": "regression", "rate": 0.3}])
def test_a_loss_that_jumps_about_calls_for_a_lower_rate_and_not_for_more_epochs(view, settings):
    assert "Lower the rate" in view(PATH, **settings).sentence


def test_a_layer_that_long_steps_have_saturated_is_named(view):
    assert "nearly flat" in view(PATH, layers=3, rate=0.2).sentence
    assert "nearly flat" not in view(PATH, layers=3, rate=0.0001).sentence


def test_too_strong_a_remedy_is_blamed_for_a_poor_fit(view):
    assert "less dropout" in view(PATH, dropout=0.8).sentence


def test_a_large_network_sends_coarser_maps_that_stay_within_half_a_shade(view):
    column = diagram(view(PATH, layers=3, epoch=20)).columns[2]
    sent = column.wire()
    assert len(np.unique(sent["maps"].content)) <= 33
    assert (sent["maps"].content / 127 - 1) * sent["extent"][2, :, None, None] == pytest.approx(column.maps, abs=0.036)


def test_the_largest_networks_whole_film_is_sent_in_under_two_megabytes(view, client, monkeypatch):
    monkeypatch.setattr(live, "FILM_SECONDS", 60)
    given = {"layers": 6, "units": 16}
    view(PATH, **given)
    held = re.findall(r'"\$part":"(\w+)"', client.post(f"/live{PATH}", json={"settings": given}).text)
    asked = {"settings": given, "held": held, "player": "epoch", "steps": list(range(5, 300, 10))}
    body = client.post(f"/live{PATH}", json=asked, headers={"Accept-Encoding": "br"}).data
    assert sum(bool(reply["view"]) for reply in json.loads(brotli.decompress(body))) == 30
    assert len(body) / 30 * 120 < 2e6


def test_l1_leaves_more_weights_near_zero_than_l2(view):
    def share_near_zero(remedy):
        edges = diagram(view(PATH, **OVERFITTED | REMEDIES.get(remedy, {}))).edges
        return np.mean(np.abs(np.concatenate([each.weights.ravel() for each in edges])) < 0.01)

    assert share_near_zero("L1 decay") > max(0.8, share_near_zero("L2 decay")) and share_near_zero("none") < 0.1


def test_each_map_is_its_unit_and_each_edge_its_weight(view):
    picture = diagram(view(PATH, use_x1=False, use_product=True, use_sine1=True, units2=3, epoch=40))
    inputs, first, second, _ = picture.columns
    below = inputs.maps[[not unit.off for unit in inputs.units]]
    assert [unit.label for unit in inputs.units if not unit.off] == ["x₂", "x₁x₂", "sin 2x₁"]
    for column, edges in zip((first, second), picture.edges, strict=False):
        assert column.maps == pytest.approx(
            np.tanh(np.tensordot(edges.weights, below, 1) + edges.biases[:, None, None])
        )
        below = column.maps
    assert (second.fewer, second.more) == ({"units2": 2}, {"units2": 4})


def test_a_threshold_passes_no_gradient_back(view):
    first, last = (diagram(view(PATH, activation="threshold", epoch=epoch)).edges for epoch in (0, 300))
    assert [(a.weights == b.weights).all() for a, b in zip(first, last, strict=True)] == [True, True, False]
    assert "no gradient" in view(PATH, activation="threshold").sentence


def test_the_corners_are_explained(view):
    runaway = view(PATH, **PRESETS["Too large a step"])
    assert "diverged" in runaway.sentence and "Diverged" in runaway.main.title and runaway.last_step >= 2
    assert "Lower the rate" in view(PATH, rate=10).sentence
    assert "no hidden layer" in view(PATH, layers=0).sentence
    blind = view(PATH, use_x1=False, use_x2=False)
    assert "no inputs" in blind.problem and diagram(blind).columns[0].units[0].click == {"use_x1": True}
    assert "no validation points" in view(PATH, data="nine", early_stopping=True).notices[0]
    assert "two examples" in view(PATH, batch_norm=True, batch=1).problem


def test_dead_relus_are_those_that_no_longer_learn(view):
    settings = {"activation": "relu", "optimizer": "sgd", "rate": 1.5, "layers": 1, "units": 16, "batch": 4}
    before, after = (diagram(view(PATH, **settings, epoch=epoch)) for epoch in (50, 51))
    dead = [unit.text == "dead" for unit in before.columns[1].units]
    assert any(dead) and dead == list(before.edges[0].biases == after.edges[0].biases)


def test_the_other_presets_show_what_they_say(readouts):
    assert readouts(PATH, **PRESETS["Three cuts make a ring"]).test_accuracy >= 0.95
    assert readouts(PATH, **PRESETS["Three species"]).test_accuracy >= 0.9
    assert readouts(PATH, **PRESETS["Folded from flat pieces"]).test_r2 > 0.75
    assert readouts(PATH, **PRESETS["Ripples"]).test_r2 > 0.8
    assert readouts(PATH, **PRESETS["Weigh a penguin"]).test_r2 > 0.7
    assert readouts(PATH, tab="regression").test_r2 > 0.75


@settings(max_examples=40)
@given(
    st.fixed_dictionaries(
        {
            "tab": st.sampled_from([tab.key for tab in LAB.tabs]),
            "data": st.sampled_from(["spiral", "blobs", "penguins", "nine", "imbalanced"]),
            "n": st.sampled_from([10, 100]),
            "layers": st.sampled_from([0, 1, 6]),
            "units": st.sampled_from([1, 16]),
            "activation": st.sampled_from(list(ACTIVATIONS)),
            "optimizer": st.sampled_from(list(OPTIMIZERS)),
            "rate": st.sampled_from([0.0001, 0.3, 10]),
            "batch": st.sampled_from([2, 2000]),
            "penalty": st.sampled_from(["none", "l1", "l2"]),
            "decay": st.just(1),
            "dropout": st.sampled_from([0, 0.8]),
            "batch_norm": st.booleans(),
            "early_stopping": st.booleans(),
            "use_square1": st.booleans(),
            "epochs": st.just(10),
        }
    )
)
def test_any_mix_of_extremes_gives_a_picture(view, chosen):
    shown = view(PATH, **chosen)
    assert shown.sentence and "nan" not in shown.sentence and not shown.problem
    forms = [shown.main.flat(), shown.main.solid()] if hasattr(shown.main, "flat") else [shown.main]
    assert encode([panel.wire() for panel in (*forms, *shown.side.values())], set())


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_the_script_predicts_as_the_network_does(view, activation, tmp_path, capsys):
    shown = view(PATH, data="blobs", noise=0.7, activation=activation, batch_norm=True, use_sine2=True, epochs=10)
    (tmp_path / "lab.py").write_text(shown.script(), encoding="utf-8")
    runpy.run_path(str(tmp_path / "lab.py"))
    printed = dict(line.split(": ") for line in capsys.readouterr().out.splitlines())
    expected = {each.name: each.value for each in shown.readouts}
    assert {name: float(text) for name, text in printed.items()} == pytest.approx(expected)


def test_early_stopping_gets_no_credit_for_a_run_that_was_still_improving(view):
    assert "Early stopping" not in view(PATH, early_stopping=True, rate=0.0001, epochs=10).sentence
    assert "Early stopping kept" in view(PATH, **OVERFITTED, early_stopping=True).sentence
