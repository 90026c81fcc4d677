from urllib.parse import urlencode

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from components.data_settings import data_settings, load_plane, plane_as_drawn, unedited_plane
from data.edits import FIRST_ADDED, LONGEST, MIDDLE, Ruler, read_edits
from models.dataset import TEST, TRAIN, VALIDATION
from models.errors import CannotFit
from services.settings import resolve

DOCUMENTED = "1_300s0_0e-3_0e-3_a1idwhm4m005i00i00l0071e00a"
DRAWN = "1_0_0e-3_0e-3_"


def settings(**link):
    resolved = resolve(data_settings(), link)
    assert not resolved.faults
    return resolved.values


def digits(number, width=3):
    return np.base_repr(number, 36).lower().rjust(width, "0")


def test_version_1_means_what_the_docs_say_and_touches_no_other_row():
    s = settings(edits=DOCUMENTED)
    before, plane = unedited_plane(s), load_plane(s)
    X, y = before.data.X.copy(), before.data.y.copy()
    X[5], y[7] = 0, 1
    assert np.array_equal(plane.data.X, [*np.delete(X, 10, axis=0), [0.5, -0.5]])
    assert np.array_equal(plane.data.y, [*np.delete(y, 10), 1])
    assert np.array_equal(plane.data.split, [*np.delete(before.data.split, 10), TRAIN])
    assert plane.grid == before.grid and s.edits == DOCUMENTED


@given(st.lists(st.tuples(st.sampled_from("amle"), st.integers(0, 99), st.integers(-400, 400)), max_size=40))
def test_any_history_and_its_shortest_form_give_the_points_that_a_plain_list_would(history):
    base = unedited_plane(settings(data="nine")).data
    points = {row: [*base.X[row], base.y[row]] for row in range(9)}
    text, added = "1_9_550e-2_550e-2_", FIRST_ADDED
    for kind, pick, step in history:
        place, at = digits(MIDDLE + step) + digits(MIDDLE - step), [(550 + step) / 100, (550 - step) / 100]
        if kind == "a" or not points:
            text += f"a{pick % 2}{place}"
            points[added], added = [*at, pick % 2], added + 1
            continue
        number = list(points)[pick % len(points)]
        text += kind + digits(number) + {"m": place, "l": str(step % 2), "e": ""}[kind]
        if kind == "m":
            points[number][:2] = at
        elif kind == "l":
            points[number][2] = step % 2
        else:
            del points[number]
    s = settings(data="nine", edits=text)
    data = plane_as_drawn(s).data
    assert np.column_stack([data.X, data.y]).tolist() == list(points.values())
    assert len(s.edits) <= len(text) and settings(data="nine", edits=s.edits).edits == s.edits


def test_noise_keeps_every_edit_but_another_sample_keeps_only_added_points():
    noisier = load_plane(settings(edits=DOCUMENTED, noise=0.3)).data
    assert noisier.X[5].tolist() == [0, 0] and len(noisier.y) == 300 and not noisier.notices
    for other in ({"seed": 1}, {"n": 10}):
        s = settings(edits=DOCUMENTED, **other)
        data = load_plane(s).data
        assert np.array_equal(data.X, [*unedited_plane(s).data.X, [0.5, -0.5]])
        assert "set aside" in data.notices[0] and s.edits == DOCUMENTED


def test_the_window_grows_to_show_a_point_that_was_placed_in_a_larger_one():
    grid = load_plane(settings(edits=f"1_300s0_0e-3_0e-3_a0{digits(MIDDLE + 4000)}i00")).grid
    assert grid.x_range[1] >= 4 and grid.x_range[1] / grid.y_range[1] == pytest.approx(1.5)


def test_held_out_points_are_validation_points_only_where_a_lab_has_those():
    s = settings(data="drawn", edits=DRAWN + "a0i00i00a1i10i00v0i20i00t1i30i00")
    assert load_plane(s, 0.2).data.split.tolist() == [TRAIN, TRAIN, VALIDATION, TEST]
    assert load_plane(s).data.split.tolist() == [TRAIN, TRAIN, TEST, TEST]


@pytest.mark.parametrize(
    ("records", "words"),
    [("", "no training points"), ("a0i00i00t1i10i00", "Class 1 has no"), ("a0i00i00a2i10i00", "Class 1 has no")],
)
def test_a_class_without_training_points_is_explained(records, words):
    with pytest.raises(CannotFit, match=words):
        load_plane(settings(data="drawn", edits=DRAWN + records))


def test_a_two_class_lab_never_meets_a_third_class():
    s = resolve(data_settings(two_classes=True), {"data": "drawn", "edits": DRAWN + "a0i00i00a1i10i00a2i20i00"}).values
    plane = load_plane(s)
    assert plane.data.y.tolist() == [0, 1] and len(plane.editing.classes) == 2 and plane.data.notices


def test_a_full_link_keeps_the_earliest_edits_and_fits_a_request_line():
    resolved = resolve(data_settings(), {"data": "drawn", "edits": DRAWN + "a0i00i00" * 298 + "a1i10i00" * 100})
    assert "full" in str(resolved.faults[0])
    assert resolved.values.edits == DRAWN + "a0i00i00" * 298
    assert len(urlencode({"edits": resolved.values.edits})) <= len("edits=") + LONGEST


@pytest.mark.parametrize("text", [DOCUMENTED[:-1], "2" + DOCUMENTED[1:], DRAWN + "ez00", "moons", DRAWN + "a0é00i00"])
def test_a_damaged_link_is_refused(text):
    resolved = resolve(data_settings(), {"edits": text})
    assert resolved.faults and resolved.values.edits == ""


@pytest.mark.parametrize("window", [(-2.25, 2.25), (2400, 6600), (1e9, 1e9 + 50), (-3e-7, -1e-7)])
def test_a_ruler_covers_its_window_finer_than_a_pixel(window):
    ruler = Ruler.across(window)
    assert ruler.value(0) < window[0] < window[1] < ruler.value(36**3 - 1)
    assert ruler.value(1) - ruler.value(0) <= (window[1] - window[0]) / 999
    assert read_edits(f"1_0_{ruler.centre}e{ruler.power}_0e0_").rulers[0] == ruler
