import numpy as np
import pytest

from components.layers import Labels
from models.activations import ACTIVATIONS

PATH = "/networks/activations"


def printed(shown, capsys):
    exec(shown.script(), {})
    return {name: float(text) for name, text in (line.split(": ") for line in capsys.readouterr().out.splitlines())}


def test_the_public_readouts(export):
    readouts = export(f"{PATH}.json", activation="sigmoid", depth=10).json["readouts"]
    assert readouts["bound"] == 0.25**10 and readouts["mean_field"] == pytest.approx(0.206621**10, rel=1e-4)


def test_the_mean_field_estimate_ranks_relu_below_tanh(readouts):
    assert readouts(PATH, activation="relu").mean_field == pytest.approx(0.5**20)
    assert readouts(PATH, activation="tanh").mean_field == pytest.approx(0.605706**20, rel=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_relu_keeps_its_gradient_only_with_he_weights_and_a_sigmoid_with_neither(readouts, seed):
    def measured(activation, init):
        return readouts(PATH, activation=activation, init=init, depth=30, seed=seed, way="bound").measured

    assert 0.1 < measured("relu", "he") < 10
    assert measured("relu", "xavier") < 1e-3 < measured("tanh", "xavier")
    assert measured("sigmoid", "xavier") < measured("sigmoid", "he") < 1e-12


def test_weights_lift_the_measured_gradient_above_both_estimates(view, readouts):
    values = readouts(PATH)
    assert values.measured > values.bound > values.mean_field and "above the bound" in view(PATH).sentence


@pytest.mark.parametrize(("way", "words"), [("bound", "bound"), ("mean_field", "mean"), ("measured", "measured")])
def test_each_way_names_itself_and_draws_its_own_readout(view, readouts, way, words):
    shown = view(PATH, way=way, depth=17)
    assert words in shown.main.flat().title.lower() and words in shown.sentence.lower()[:20]
    rows = shown.data()
    drawn = rows[way][(np.array(rows["activation"]) == "sigmoid") & (rows["depth"] == 17)]
    assert drawn == pytest.approx([getattr(readouts(PATH, depth=17), way)], rel=1e-12, abs=0)


@pytest.mark.parametrize("way", ["bound", "mean_field", "measured"])
def test_a_threshold_gives_zero_which_is_labelled_on_the_log_axis(view, readouts, way):
    shown = view(PATH, activation="threshold", way=way)
    assert getattr(readouts(PATH, activation="threshold"), way) == 0
    assert ["Exactly zero: Threshold"] in [
        layer.text for layer in shown.main.flat().layers if isinstance(layer, Labels)
    ]
    assert ["Exactly zero"] in [trace.get("text") for trace in shown.main.solid().traces]


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("residual", [False, True])
def test_backpropagation_written_out_in_numpy_gives_the_same_numbers(view, capsys, activation, residual):
    given = {"activation": activation, "leak": 0.3, "residual": residual, "width": 9, "depth": 7, "sigma": 2, "seed": 3}
    for shown in (view(PATH, init="chosen", **given), view(PATH, tab="neuron", weight=-2, bias=0.5, **given)):
        assert printed(shown, capsys) == pytest.approx(
            {each.name: each.value for each in shown.readouts}, rel=1e-6, abs=0
        )


@pytest.mark.parametrize("gain", [0.1, 4])
@pytest.mark.parametrize("residual", [False, True])
@pytest.mark.parametrize("width", [2, 32])
def test_the_extremes_neither_overflow_nor_lose_a_curve(view, gain, residual, width):
    shown = view(PATH, depth=50, init="chosen", gain=gain, residual=residual, width=width, activation="linear")
    assert np.isfinite(shown.data()["measured"]).all() and np.isfinite(shown.main.solid().traces[0]["z"]).all()


def test_units_die_as_the_bias_falls_and_the_deep_ones_first(view, readouts):
    shares = [readouts(PATH, tab="dead", start_bias=bias).dead_share for bias in (0, -0.5, -1, -3)]
    assert shares == sorted(shares) and 0 < shares[0] < 0.1 and shares[-1] > 0.85
    rows = view(PATH, tab="dead").data()
    assert rows["layer"][rows["mean_slope"] == 0].mean() > 7
    assert "wholly dead" in view(PATH, tab="dead", start_bias=-1.5).sentence


@pytest.mark.parametrize(
    ("shift", "words"),
    [
        (0, "both ways"),
        (707, "both ways"),
        (707.7, "their sum overflows"),
        (708, "∞ ÷ ∞"),
        (-740, "few digits"),
        (-800, "0 ÷ 0"),
    ],
)
def test_a_shift_breaks_only_the_naive_softmax(view, readouts, shift, words):
    values = readouts(PATH, tab="softmax", shift=shift)
    assert values.top_probability == pytest.approx(1 / np.exp([0, -0.8, -1.7, -3]).sum())
    assert words in view(PATH, tab="softmax", shift=shift).sentence and values.naive_works == (words == "both ways")


def test_temperature_runs_from_one_winner_to_a_tie(readouts):
    cold, hot = (readouts(PATH, tab="softmax", temperature=each) for each in (0.01, 100))
    assert (cold.entropy, hot.entropy) == pytest.approx((0, 2), abs=1e-3)
