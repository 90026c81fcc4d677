import pytest

from benchmarks.suites.dragging import drag, editable_tabs


@pytest.mark.parametrize(("lab", "tab"), editable_tabs(), ids=lambda each: getattr(each, "path", each))
def test_dragging_a_point_costs_the_server_about_a_plain_update_at_most(lab, tab):
    plain, ours, _ = drag(lab, tab, 300)
    assert ours < 2 * plain  # with room for a noisy machine: the plain page's key-to-paint time is some 8 × plain
