import numpy as np
import pytest

LAB = "/ensembles/trees"


def test_a_deep_tree_memorizes_and_larger_leaves_prevent_it(readouts):
    deep, held = ([readouts(LAB, depth=20, noise=0.45, leaf=leaf, seed=seed) for seed in range(10)] for leaf in (1, 12))
    assert all(r.train_accuracy == 1 for r in deep)
    assert np.mean([r.test_accuracy for r in held]) > np.mean([r.test_accuracy for r in deep]) + 0.02


def test_the_cut_that_xor_needs_gains_nothing_so_greed_misses_it(readouts):
    assert readouts(LAB, tab="cut", data="xor", cut=0.5).gain < 0.002
    assert readouts(LAB, data="xor", depth=2).train_accuracy < 0.7


def test_counting_errors_misses_a_cut_that_gini_rewards(readouts):
    given = {"tab": "cut", "data": "imbalanced", "noise": 0.6, "feature": "across", "cut": 0.6}
    assert readouts(LAB, **given, measure="misclassification").gain == 0
    gini = readouts(LAB, **given)
    assert gini.gain > 0.5 * gini.best_gain


def test_the_best_cut_is_the_first_split(readouts):
    root, stump = (readouts(LAB, data="penguins", splits=splits).leaf_impurity for splits in (0, 1))
    assert root - stump == pytest.approx(readouts(LAB, tab="cut", data="penguins").best_gain)


def test_a_dragged_threshold_is_in_real_units_and_yields_to_the_slider(readouts, export):
    given = {"tab": "cut", "data": "penguins", "x2": "body_mass_g", "dragged_to": 4500}
    assert readouts(LAB, **given).threshold == pytest.approx(4500)
    assert readouts(LAB, **given, cut=0).gain == 0
    assert export(f"{LAB}.json", tab="cut", dragged_to="nan").status_code == 400


def test_a_tree_that_cannot_split_says_so(view):
    shown = view(LAB, data="nine", leaf=5)
    assert shown.last_step == 0 and "No cut is possible" in shown.sentence


def test_an_unlucky_test_set_is_not_called_overfitting(view, readouts):
    small = [{"depth": 2, "noise": 0.45, "seed": seed} for seed in range(30)]
    scores = [readouts(LAB, **given) for given in small]
    assert sum(r.train_accuracy - r.test_accuracy > 0.06 for r in scores) > 4
    assert sum("Overfitting" in view(LAB, **given).sentence for given in small) <= 1
    assert all("Overfitting" in view(LAB, **given | {"depth": 20}).sentence for given in small)
