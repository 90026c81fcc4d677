import runpy

import pytest

from models.network.gradient_check import BUGS, random_case, relative_error
from pages.networks.backprop.common import ACTIVATION, PAIRS
from pages.networks.backprop.walk_settings import OPENING, PLACES

PATH = "/networks/backprop"


def printed_by(shown, folder, capsys):
    (folder / "lab.py").write_text(shown.script(), encoding="utf-8")
    runpy.run_path(str(folder / "lab.py"))
    return dict(line.split(": ") for line in capsys.readouterr().out.splitlines())


@pytest.mark.parametrize("output", PAIRS)
@pytest.mark.parametrize("layers", [1, 2])
def test_every_gradient_is_the_slope_of_its_slider(view, readouts, output, layers):
    chosen = {"output": output, "layers": layers}
    for name in view(PATH, **chosen).data()["parameter"]:
        place = PLACES[name]
        value = OPENING[place.layer][place.unit][place.source]
        up, down = (readouts(PATH, **chosen, **{name: value + nudge}).loss for nudge in (1e-6, -1e-6))
        assert readouts(PATH, **chosen, edit=name).gradient == pytest.approx((up - down) / 2e-6, abs=1e-8)


@pytest.mark.parametrize("output", PAIRS)
@pytest.mark.parametrize("activation", ACTIVATION.options)
def test_the_walk_agrees_with_its_numpy_script(view, output, activation, tmp_path, capsys):
    shown = view(PATH, output=output, activation=activation, layers=2, edit="b2_2")
    printed = {name: float(text) for name, text in printed_by(shown, tmp_path, capsys).items()}
    assert printed == pytest.approx({each.name: each.value for each in shown.readouts})
    assert shown.slots["delta_out"] == shown.slots["a_out"] - shown.slots["y_out"]


@pytest.mark.parametrize("output", PAIRS)
def test_each_stage_adds_its_own_numbers_and_lights_one_equation(view, output):
    stages = [view(PATH, output=output, layers=2, stage=stage) for stage in range(15)]
    assert stages[0].last_step == 14 and len({each.sentence for each in stages}) == 15
    assert [each.side["equations"].markdown.count("line lit") for each in stages] == [0] + [1] * 14
    first_unit = [each.main.layers[0].columns[1].units[0] for each in stages[:14]]
    assert ["z" in unit.text for unit in first_unit].index(True) == 1
    assert ["a" in unit.text for unit in first_unit].index(True) == 2
    assert ["δ" in unit.caption for unit in first_unit].index(True) == 12


def test_the_worked_arithmetic_adds_up(view):
    for stage in (1, 3, 5, 8, 9, 10, 11, 12, 13):
        *_, working, result = view(PATH, layers=2, output="softmax", stage=stage).sentence.rstrip(".").split(" = ")
        value = eval(working.replace("×", "*").replace("−", "-"))
        assert value == pytest.approx(float(result.replace("−", "-")), rel=0.02, abs=0.002)


def test_the_presets_of_the_walk(view, readouts):
    opening = readouts(PATH)
    assert opening.loss_after < opening.loss
    assert abs(readouts(PATH, w1_11=4).gradient) < abs(opening.gradient) / 100
    silent = {"activation": "relu", "w1_11": -1}
    assert readouts(PATH, **silent).gradient == readouts(PATH, **silent, edit="w2_11").gradient == 0
    assert "overshoots" in view(PATH, output="linear", rate=3, stage=10).sentence


@pytest.mark.parametrize("output", PAIRS)
@pytest.mark.parametrize("activation", ["sigmoid", "tanh"])
@pytest.mark.parametrize("bug", BUGS)
def test_the_check_passes_only_correct_code(view, output, activation, bug, tmp_path, capsys):
    shown = view(PATH, tab="check", output=output, activation=activation, bug=bug)
    error = shown.readouts[0].value
    assert error < 1e-7 if bug == "none" else error > 1e-3
    assert float(printed_by(shown, tmp_path, capsys)["relative_error"]) == pytest.approx(error, abs=1e-8)


def test_the_error_is_a_v_in_epsilon(view, readouts):
    error = {power: readouts(PATH, tab="check", epsilon=10.0**power).relative_error for power in (-12, -9, -3, -2)}
    assert error[-2] / error[-3] == pytest.approx(100, rel=0.02)
    assert 200 < error[-12] / error[-9] < 5000
    assert "Raise ε" in view(PATH, tab="check", epsilon=1e-12).sentence
    assert "Lower ε" in view(PATH, tab="check", epsilon=0.1).sentence


def test_where_each_bug_shows(view):
    case = random_case(5, "tanh", "sigmoid", 0)

    def wrong_blocks(bug):
        ours, theirs = map(case.network.architecture.split, (case.analytic(bug), case.numeric(1e-6)))
        return [relative_error(a[part], n[part]) > 1e-7 for a, n in zip(ours, theirs, strict=True) for part in (0, 1)]

    assert wrong_blocks("slope") == [True] * 4 + [False] * 2
    assert wrong_blocks("bias") == [False, True] * 3
    assert "no check can see it" in view(PATH, tab="check", bug="argument", activation="relu").sentence


def test_the_check_costs_two_passes_for_each_parameter(readouts):
    assert readouts(PATH, tab="check", width=5).cost_ratio == pytest.approx(2 * (20 + 30 + 6) / 3)
