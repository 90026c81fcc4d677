import json

import numpy as np
import pytest
from sklearn.neural_network import MLPClassifier

from data.curved import curved_data
from models.progress import finish
from models.race import METHODS, MOST_ROWS, Race, run_race
from services.lab import find_lab
from services.live import LiveRequest, answer
from services.settings import resolve

LAB = "/svm/scaling"


def test_the_race_is_a_job_that_a_held_slider_does_not_start():
    reply = json.loads(answer(find_lab(LAB), LiveRequest(settings={"seed": 4321}, settled=False)))[0]
    assert reply["putOff"]


def test_no_link_can_ask_for_a_larger_race():
    for link in ({"largest": 100_000}, {"components": 5000}):
        assert resolve(find_lab(LAB).all_settings, link).faults
    with pytest.raises(ValueError, match="too large"):
        finish(run_race(curved_data(2 * MOST_ROWS, 10, 2, 0), 10, 0))


def test_slopes_and_extrapolation_recover_a_power_law():
    sizes, powers = (500, 1000, 2000, 4000), np.array([2, 0.4, 1.1, 1.2, 0.05, 1.3])
    seconds = 1e-6 * np.array(sizes) ** powers[:, None]
    race = Race(sizes, seconds, seconds, seconds[0])
    np.testing.assert_allclose(race.slopes, powers)
    np.testing.assert_allclose(race.seconds_at(1500), 1e-6 * 1500**powers)
    np.testing.assert_allclose(race.seconds_at(40_000) / seconds[:, -1], 10 ** np.array([2, 1, 1.1, 1.2, 0, 1.3]))


def test_what_is_extrapolated_is_marked_and_nothing_else(view):
    beyond, within = view(LAB), view(LAB, rows=2000)
    assert "Extrapolated, not measured" in beyond.sentence and "Extrapolated" not in within.sentence
    assert beyond.side["table"].header[2] == "≈ Time" and "Extrapolated" in beyond.side["table"].title
    assert within.side["table"].header[2] == "Time" and "Extrapolated" not in within.side["table"].title
    lines = [layer for layer in beyond.main.layers if type(layer).__name__ == "Lines"]
    assert len(lines) == 2 * len(METHODS) and all((max(line.x) > 8000) == (line.dash == "dash") for line in lines)


def test_pitfall_the_exact_kernel_outgrows_its_stand_ins(readouts):
    exact, linear, nystrom, subsample = (
        readouts(LAB, method=name) for name in ("exact", "linear", "nystrom", "subsample")
    )
    assert exact.gram_gb == 80
    assert exact.slope > 1.4 and exact.seconds > nystrom.seconds
    assert nystrom.test_accuracy == pytest.approx(exact.test_accuracy, abs=0.02)
    assert linear.test_accuracy + 0.05 < subsample.test_accuracy < exact.test_accuracy


def test_nystrom_with_every_point_is_the_exact_svm_and_beats_random_waves(readouts):
    whole = readouts(LAB, tab="approximate", m=256)
    assert whole.gram_error < 1e-6 and whole.agreement > 0.998
    assert readouts(LAB, tab="approximate", m=80).agreement > 0.98
    nystrom, fourier = (readouts(LAB, tab="approximate", m=32, map=name).gram_error for name in ("nystrom", "fourier"))
    assert nystrom < fourier / 2


@pytest.mark.parametrize(
    ("d", "layers", "K", "known"),
    [(7, "4", 2, (37, 64)), (7, "4-3-3", 2, (63, 104)), (784, "256, 128", 10, (235_146, 469_504))],
)
def test_network_sizes_are_the_known_ones(readouts, d, layers, K, known):
    shown = readouts(LAB, tab="costs", d=d, layers=layers, K=K)
    assert (shown.n_parameters, shown.network_flops) == known


def test_network_size_is_scikit_learns(readouts):
    network = MLPClassifier((5, 4)).partial_fit(np.eye(3), [0, 1, 2], classes=[0, 1, 2])
    count = sum(part.size for part in (*network.coefs_, *network.intercepts_))
    assert readouts(LAB, tab="costs", d=3, layers="5-4", K=3).n_parameters == count


def test_only_the_kernel_svm_and_its_stack_grow_as_the_square(view):
    small, large = (view(LAB, tab="costs", rows=n).data() for n in (100_000, 1_000_000))
    growth = dict(zip(small["title"], np.divide(large["train"], small["train"]), strict=True))
    assert growth.pop("Kernel SVM") == pytest.approx(100) and growth.pop("Stacking") > 90
    assert all(9.9 < factor < 12.1 for factor in growth.values())


def test_on_a_small_table_the_kernel_svm_costs_about_what_a_forest_does(view):
    table = view(LAB, tab="costs", rows=500, d=20).data()
    costs = dict(zip(table["title"], table["train"], strict=True))
    assert 0.5 < costs["Kernel SVM"] / costs["Random forest"] < 2
