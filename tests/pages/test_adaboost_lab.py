import runpy

import numpy as np
import pytest

from models import adaboost

LAB = "/ensembles/adaboost"


@pytest.mark.parametrize("seed", range(3))
def test_stumps_close_a_ring_but_cannot_draw_xor(readouts, view, seed):
    assert readouts(LAB, data="rings", rounds=100, seed=seed).test_error < 0.1
    assert readouts(LAB, data="xor", rounds=500, seed=seed).test_error > 0.35
    assert "no such sum can draw XOR" in view(LAB, data="xor", rounds=500, seed=seed).sentence
    assert readouts(LAB, data="xor", rounds=100, depth=2, seed=seed).test_error < 0.12


@pytest.mark.parametrize("seed", range(3))
def test_wrong_labels_soak_up_the_weight(readouts, seed):
    r = readouts(LAB, outliers=10, noise=0.15, n=600, rounds=100, seed=seed)
    assert r.outlier_weight > 8 * 10 / 450


@pytest.mark.parametrize("seed", range(3))
def test_the_smallest_margin_grows_after_the_last_mistake(readouts, seed):
    early, late = (readouts(LAB, tab="margins", depth=2, rounds=rounds, seed=seed) for rounds in (40, 500))
    assert early.train_error == 0
    assert late.smallest_margin > early.smallest_margin


@pytest.mark.parametrize(
    ("given", "share"),
    [({}, 1), ({"variant": "freund"}, 1), ({"variant": "breiman"}, 0.5), ({"variant": "samme", "data": "blobs"}, 1)],
)
def test_each_rule_against_the_line_search(readouts, given, share):
    for rounds in (1, 3, 50):
        r = readouts(LAB, tab="alpha", rounds=rounds, **given)
        assert r.step == pytest.approx(share * r.searched_step, abs=1e-6)


def test_what_each_rule_leaves_on_the_mistakes(view):
    def new_weights(**given):
        return [row[-1] for row in view(LAB, tab="rules", **given).side["weights"].rows]

    assert new_weights(K=2, error=0.2) == ["50%", "33%", "50%", "50%"]
    assert new_weights(K=4, error=0.6) == ["—", "—", "—", "75%"]
    assert new_weights(K=4, error=0.75) == ["—"] * 4


@pytest.mark.parametrize("tab", ["vote", "margins", "alpha"])
def test_a_perfect_first_stump_is_explained(view, export, tab):
    shown = view(LAB, tab=tab, data="nine")
    assert shown.last_step == 1 and "makes no mistake" in shown.sentence
    assert export(f"{LAB}.json", tab=tab, data="nine").json["readouts"]["train_error"] == 0


def test_a_stump_too_weak_for_its_rule_is_explained_over_the_points(view):
    assert "SAMME" in view(LAB, data="blobs", classes=5).problem
    assert not view(LAB, data="blobs", classes=5, variant="samme").problem


@pytest.mark.parametrize(
    ("given", "word"),
    [
        ({"data": "blobs", "classes": 5, "depth": 4, "variant": "samme"}, "overflow"),
        ({"data": "rings", "depth": 3}, "underflow"),
    ],
)
def test_weights_that_would_leave_floating_point_are_explained(view, given, word):
    shown = view(LAB, rounds=500, **given)
    assert word in shown.notices[0]
    assert all(np.isfinite(each.value) for each in shown.readouts)
    assert np.isfinite(shown.main.flat().layers[0].values).all()
    assert not any(word in notice for notice in view(LAB, rounds=20, **given).notices)


@pytest.mark.parametrize("given", [{"variant": "breiman"}, {"variant": "samme", "data": "iris"}, {"depth": 4}], ids=str)
def test_the_script_reproduces_other_rules_and_a_late_perfect_tree(view, given, tmp_path, capsys):
    shown = view(LAB, **given)
    (tmp_path / "lab.py").write_text(shown.script(), encoding="utf-8")
    runpy.run_path(str(tmp_path / "lab.py"))
    printed = {name: float(text) for name, text in (line.split(": ") for line in capsys.readouterr().out.splitlines())}
    assert len(printed) == 4
    assert printed == pytest.approx({each.name: each.value for each in shown.readouts if each.name in printed})


def test_moving_the_round_or_the_tab_never_refits(readouts, monkeypatch):
    readouts(LAB)
    monkeypatch.setattr(adaboost, "reweigh", None)
    shown = {
        readouts(LAB, tab=tab, rounds=rounds).alpha for tab, rounds in (("vote", 1), ("margins", 9), ("alpha", 500))
    }
    assert len(shown) == 3
