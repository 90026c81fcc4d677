import math

import numpy as np
import pytest

from components.layers import Labels, Lines
from pages.networks.optimizers.course import COURSES

PATH = "/networks/optimizers"
RULES = ("sgd", "momentum", "rmsprop", "adam")


def losses(values):
    return [getattr(values, f"loss_{rule}") for rule in RULES]


def test_the_known_answers_on_the_opening_bowl(export):
    readouts = export(f"{PATH}.json").json["readouts"]
    known = [0.0169794, 0.213016, 0.00109962, 0.00263423]
    assert [readouts[f"loss_{rule}"] for rule in RULES] == pytest.approx(known, rel=3e-6)
    assert readouts["eta_limit"] == 0.1


@pytest.mark.parametrize(("eta", "zig_zags"), [(0.03, False), (0.05, False), (0.052, True), (0.099, True)])
def test_sgd_zig_zags_only_between_half_of_its_limit_and_the_limit(view, eta, zig_zags):
    shown = view(PATH, eta_sgd=eta)
    w1 = shown.data()["w1_sgd"]
    assert (w1[1:] * w1[:-1] < 0).any() == ("zig-zags" in shown.sentence) == zig_zags
    assert (w1[1] == 0) == ("in one step" in shown.sentence) == (eta == 0.05)


def test_no_rule_wins_at_every_setting(readouts):
    assert readouts(PATH).loss_sgd < readouts(PATH).loss_momentum
    assert np.argmin(losses(readouts(PATH, eta_sgd=0.09))) == 0
    assert min(readouts(PATH, eta_sgd=eta).loss_sgd for eta in np.linspace(0.08, 0.1, 21)) > 1e-8


@pytest.mark.parametrize("eta", [0.105, 0.11, 0.5, 2])
def test_sgd_above_its_limit_says_when_it_diverged_and_leaves_the_others_readable(view, readouts, eta):
    t = np.arange(40)
    loss = 8 * (20 * (1 - 20 * eta) ** (2.0 * t) + (1 - eta) ** (2.0 * t))
    words = f"SGD diverged at step {np.argmax(loss > 100 * loss[0])}"
    shown, calm = view(PATH, eta_sgd=eta), view(PATH)
    figure = shown.main.flat()
    assert shown.sentence.startswith(f"{words}:")
    assert any(isinstance(layer, Labels) and layer.text == [words] for layer in figure.layers)
    assert (figure.x, figure.y, shown.side["loss"].y) == (calm.main.flat().x, calm.main.flat().y, calm.side["loss"].y)
    (trail,) = (layer for layer in figure.layers if isinstance(layer, Lines) and layer.color.startswith("@c0"))
    assert (np.abs(trail.x[:-1]) <= figure.x.range[1]).all()
    assert losses(readouts(PATH, eta_sgd=eta))[1:] == losses(readouts(PATH))[1:]


def test_a_rate_barely_above_the_limit_is_not_passed_off_as_converging(view):
    assert "will diverge at step 118" in view(PATH, eta_sgd=0.101).sentence
    assert "above its limit" in view(PATH, eta_sgd=0.10001).sentence


def test_the_limits_are_marked_on_the_sliders(view):
    assert view(PATH, kappa=50, beta=0.5).marks == {"eta_sgd": {0.04: "limit"}, "eta_momentum": {0.06: "limit"}}


def test_first_steps_with_and_without_bias_correction(view):
    columns = view(PATH, steps=1).data()
    assert np.diff(columns["w1_adam"]) == pytest.approx(0.3)
    assert np.diff(columns["w1_rmsprop"]) == pytest.approx(0.1 / math.sqrt(0.1))


def test_what_the_presets_promise(readouts):
    saddle, plateau = readouts(PATH, surface="saddle"), readouts(PATH, surface="plateau", step=80)
    assert saddle.loss_sgd == pytest.approx(81 / 20, rel=0.01) and saddle.loss_adam < 0.1
    assert plateau.loss_sgd > 3.9 > 3 > max(plateau.loss_rmsprop, plateau.loss_adam)
    minima = readouts(PATH, surface="minima")
    assert minima.loss_momentum < 0.01 and minima.loss_sgd > 1


def test_a_lower_rate_lowers_the_level_at_which_noise_holds_the_loss(view):
    high, low = (view(PATH, noise=3, steps=1000, eta_sgd=eta).data()["loss_sgd"][500:].mean() for eta in (0.05, 0.01))
    assert low < high / 3


@pytest.mark.parametrize("surface", COURSES)
def test_the_script_runs_the_same_race_on_every_surface(view, readouts, capsys, surface):
    given = {
        "surface": surface,
        "noise": 0.5,
        "seed": 4,
        "steps": 30,
        "beta": 0.8,
        "rho": 0.7,
        "beta1": 0.6,
        "beta2": 0.9,
    }
    exec(view(PATH, **given).script(), {})
    printed = [float(line.split(": ")[1]) for line in capsys.readouterr().out.splitlines()]
    assert printed == pytest.approx(losses(readouts(PATH, **given)), rel=1e-6)


@pytest.mark.parametrize("surface", COURSES)
@pytest.mark.parametrize("start", [(7, -5), (0, 0)])
def test_the_wildest_rates_give_a_picture(view, surface, start):
    wild = {f"eta_{rule}": 2 for rule in RULES} | {"kappa": 200, "beta": 0.99, "beta2": 0, "steps": 1000}
    shown = view(PATH, surface=surface, x0=start[0], y0=start[1], **wild)
    figure = shown.main.flat()
    assert figure.x.range[1] >= start[0] and figure.y.range[0] <= start[1]
    assert all(np.isfinite(trace["z"]).all() for trace in shown.main.solid().traces)
    assert (
        "—"
        not in shown.sentence + view(PATH, tab="stability", surface=surface, x0=start[0], y0=start[1], **wild).sentence
    )


def test_a_start_on_the_valley_floor_is_not_said_to_zig_zag(view):
    assert "starts on the valley floor" in view(PATH, x0=0, eta_sgd=0.09).sentence


def test_the_export_says_when_sgd_diverged(export):
    losses = (20 * (4 * 1.2 ** np.arange(60)) ** 2 + (4 * 0.89 ** np.arange(60)) ** 2) / 2
    assert export(f"{PATH}.json", eta_sgd=0.11).json["readouts"]["sgd_diverged_at"] == (losses > 100 * 168).argmax()


def test_an_adam_that_forgets_too_fast_is_not_blamed_on_its_start(view):
    assert "β₂ under β₁²" in view(PATH, beta2=0).sentence
    assert "diverge" not in view(PATH, beta2=0.82).sentence
