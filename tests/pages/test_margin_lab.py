import numpy as np
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from services.lab import find_lab
from services.settings import resolve

LAB = "/svm/margin"


def layer(shown, name):
    return next(each for each in shown.main.layers if getattr(each, "name", "") == name)


def corners(lines):
    points = np.column_stack([lines.x, lines.y])
    return points[~np.isnan(points[:, 0])]


def moved(view, row, place, **link):
    """The link after dragging a row to a place."""
    editing = view(LAB, **link).main.editing
    codes = [
        round(at / 10.0**ruler.power) - ruler.centre + 36**3 // 2
        for at, ruler in zip(place, editing.rulers, strict=True)
    ]
    return link | {
        "edits": editing.text + "m" + "".join(np.base_repr(code, 36).lower().zfill(3) for code in (row, *codes))
    }


def test_opens_on_the_known_answer(readouts):
    shown = readouts(LAB)
    assert (shown.data, shown.margin_width, shown.n_support) == ("nine", pytest.approx(13**0.5), 2)


def test_your_width_is_twice_the_distance_to_the_nearest_point(readouts):
    assert readouts(LAB, ax=5.25, ay=0, bx=5.25, by=9).your_width == pytest.approx(1.5)
    assert readouts(LAB, ax=5.25, ay=9, bx=5.25, by=0).your_width == pytest.approx(1.5)
    assert readouts(LAB, ax=3.5, ay=0, bx=3.5, by=9).your_width == 0
    assert readouts(LAB, ax=5, ay=5, bx=5, by=5).your_width == pytest.approx(2)


@pytest.mark.parametrize("tab", ["line", "soft", "influence"])
def test_lines_are_the_fitted_ones_in_the_axes_units(view, tab):
    shown = view(LAB, tab=tab, data="penguins", x2="body_mass_g", species="Adelie-Gentoo", C=1)
    oracle = make_pipeline(StandardScaler(), SVC(kernel="linear", tol=1e-8)).fit(shown.data.train.X, shown.data.train.y)
    np.testing.assert_allclose(oracle.decision_function(corners(layer(shown, "Boundary"))), [0, 0], atol=1e-4)
    np.testing.assert_allclose(oracle.decision_function(corners(layer(shown, "Margin"))), [-1, -1, 1, 1], atol=1e-4)
    if tab == "soft":
        slack = layer(shown, "Slack ξ")
        np.testing.assert_allclose(
            np.abs(oracle.decision_function(np.column_stack([slack.x1, slack.y1]))), 1, atol=1e-4
        )


def test_nothing_moves_until_a_dragged_point_reaches_the_margin(view, readouts):
    assert readouts(LAB, **moved(view, 0, (7, 2.9))).margin_width == pytest.approx(13**0.5, rel=1e-9)
    assert readouts(LAB, **moved(view, 0, (7, 3.5))).margin_width < 13**0.5 - 1e-3


def test_a_dragged_point_does_not_move_the_scaling(view):
    link = {"data": "penguins", "species": "Adelie-Gentoo", "C": 100}
    before = view(LAB, **link)
    data = before.data
    row = int(np.argmax(np.where((data.y == 0) & (data.split == 0), data.X[:, 1], 0)))
    after = view(LAB, **moved(view, row, (33, 21), **link))
    assert after.data.X[row].tolist() == [33, 21]
    np.testing.assert_allclose(corners(layer(after, "Margin")), corners(layer(before, "Margin")), rtol=1e-7)


def test_pruning_says_when_b_is_loose(view):
    assert "nothing moved" in view(LAB, tab="soft", prune=True).sentence
    assert "w is the same, but b moved" in view(LAB, tab="soft", prune=True, C=0.1).sentence


def test_pitfall_an_unsquared_norm_keeps_the_hard_margin_and_changes_the_meaning_of_c(readouts):
    assert readouts(LAB, tab="soft", penalty="norm", constraint="hard").margin_width == pytest.approx(13**0.5)
    wrong, right = (readouts(LAB, tab="soft", C=0.02, penalty=penalty) for penalty in ("norm", "squared"))
    assert wrong.margin_width > 1.3 * right.margin_width
    assert readouts(LAB, tab="soft", C=wrong.equivalent_C).margin_width == pytest.approx(wrong.margin_width, rel=1e-4)
    assert readouts(LAB, tab="soft", C=0.01, penalty="norm").margin_width is None


def test_pitfall_slack_left_out_ignores_c_and_fails_on_overlap(view, readouts):
    for C in (0.001, 1000):
        assert readouts(LAB, tab="soft", constraint="hard", C=C).margin_width == pytest.approx(13**0.5)
        shown = view(LAB, tab="soft", data="overlap", constraint="hard", C=C)
        assert "hulls overlap" in shown.problem and shown.main.editing
    assert readouts(LAB, tab="soft", data="overlap").total_slack > 1


def test_pitfall_equal_multipliers_hide_unequal_influence(readouts):
    shown = readouts(LAB, tab="influence", data="overlap")
    assert shown.most_change > 0.1 and shown.least_change < shown.most_change / 5


def test_a_hidden_svm_gives_nothing_away(view):
    hidden, other = (view(LAB, best=False, data="overlap", C=C) for C in (0.1, 10))
    assert (hidden.sentence, hidden.readouts, hidden.slots) == (other.sentence, other.readouts, other.slots)
    assert {row[2] for row in hidden.side["scores"].rows} == {"?"}
    assert not {"Boundary", "Shortest segment"} & {getattr(each, "name", "") for each in hidden.main.layers}
    curve = hidden.side["room"].layers[2]
    assert np.isnan(curve.y).all()


def test_no_remedy_is_offered_that_would_do_nothing(view):
    assert "Lower C" in view(LAB, tab="soft", penalty="norm", C=1).sentence
    assert "Lower C" not in view(LAB, tab="soft", penalty="norm", constraint="hard").sentence


@pytest.mark.parametrize(
    ("path", "link", "seeded"),
    [
        (LAB, {}, False),
        (LAB, {"data": "penguins"}, True),
        ("/svm/multiclass", {"data": "drawn"}, False),
        ("/svm/kernels", {"data": "nine", "tab": "explicit"}, True),
        ("/svm/kernels", {"tab": "cars"}, False),
    ],
)
def test_a_seed_is_offered_only_where_it_changes_something(path, link, seeded):
    assert ("seed" in resolve(find_lab(path).all_settings, link).applicable) == seeded
