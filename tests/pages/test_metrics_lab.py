import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.errors import CannotFit

LAB = "/evaluation/metrics"


def test_the_known_confusion_matrix(export):
    counts = {"true_negatives": 110, "false_positives": 4, "false_negatives": 2, "true_positives": 67}
    found = export(f"{LAB}.json", tab="classes", **counts).json["readouts"]
    known = {"accuracy": 0.9672, "accuracy_low": 0.9300, "accuracy_high": 0.9879, "kappa": 0.9306}
    assert {name: found[name] for name in known} == pytest.approx(known, abs=5e-5)


@given(shift=st.floats(0.5, 8), scale=st.floats(0.1, 2))
def test_every_score_but_correlation_catches_shift_and_scale(readouts, shift, scale):
    found = readouts(LAB, shift=shift, scale=scale)
    assert found.correlation == pytest.approx(1) and found.slope == pytest.approx(1 / scale)
    assert found.rmse >= found.mae - 1e-9 and found.mae >= shift - 1e-9
    assert max(found.r2, found.concordance) < 0.999


@given(shift=st.floats(-8, 8), scale=st.floats(-1, 2), noise=st.floats(0.1, 5))
def test_the_three_parts_add_up_and_bound_r2(view, readouts, shift, scale, noise):
    settings = {"shift": shift, "scale": scale, "noise": noise}
    slots, found = view(LAB, **settings).slots, readouts(LAB, **settings)
    assert slots["offset_part"] + slots["slope_part"] + slots["scatter_part"] == pytest.approx(found.rmse**2)
    assert found.r2 <= found.correlation**2 + 1e-9 and abs(found.concordance) <= abs(found.correlation) + 1e-9


def test_pitfall_the_higher_correlation_belongs_to_the_worse_forecast(readouts):
    warm, noisy = readouts(LAB, shift=6, scale=1), readouts(LAB, shift=0, scale=1, noise=2)
    assert warm.correlation > noisy.correlation and warm.r2 < 0
    assert noisy.rmse == pytest.approx(warm.rmse / 3, rel=0.2)


def test_correlation_is_not_called_blind_to_a_reversed_prediction(view):
    assert "cannot see" in view(LAB, scale=0.5).sentence and "wrong way" in view(LAB, scale=-1).sentence


def test_no_cases_is_explained(view):
    with pytest.raises(CannotFit, match="no cases"):
        view(LAB, tab="classes", true_negatives=0, false_positives=0, false_negatives=0, true_positives=0)
