import pytest

from benchmarks.suites.dragging import drag, editable_tabs


@pytest.mark.parametrize(("lab", "tab"), editable_tabs(), ids=lambda each: getattr(each, "path", each))
def test_dragging_a_point_costs_the_server_less_than_the_plain_pages_update(lab, tab):
    plain, ours, _ = drag(lab, tab, 300)
    assert ours < plain
