"""Editing can leave any lab with next to no data. Every tab that offers it is covered by being registered."""

import pytest

from services.lab import all_labs
from services.live import LiveRequest, answer
from services.settings import resolve
from services.view import Twin

DRAWINGS = {
    "no points": "",
    "one class": "a0i00i00a0iaaibb",
    "one point each": "a0hm4i00a1idwi00",
    "equal points, opposite labels": "a0i00i00a1i00i00",
    "collinear": "a0h88h88a1hm4hm4a0i00i00a1idwidwa1irsirsa0hm4hm4",
    "one held-out point": "a0hm4i00a1idwi00t1irsirs",
}
EDITABLE = [
    pytest.param(lab, tab, id=f"{lab.path}:{tab.key}")
    for lab in all_labs()
    for tab in lab.tabs
    if "edits" in resolve(lab.all_settings, {"tab": tab.key}).applicable
]


@pytest.mark.parametrize(("lab", "tab"), EDITABLE)
def test_the_fewest_points_give_a_picture_or_an_explanation_on_a_drawable_plane(view, lab, tab):
    for name, records in DRAWINGS.items():
        link = {"tab": tab.key, "data": "drawn", "edits": "1_0_0e-3_0e-3_" + records}
        shown = view(lab.path, **link)  # a CannotFit here means that the view lacks @drawable
        words = " ".join([shown.problem, shown.sentence, *shown.notices]).split()
        assert shown.problem or shown.sentence, name
        assert not {"nan", "nan%", "inf", "None"} & {word.strip(".,;:()+-−") for word in words}, name
        if shown.problem:
            assert (shown.main.flat() if isinstance(shown.main, Twin) else shown.main).editing, name
        assert answer(lab, LiveRequest(settings=link, settled=False))
