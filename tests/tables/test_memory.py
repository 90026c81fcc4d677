"""A web worker neither reads a large file itself nor keeps the cells of many tables."""

import tracemalloc

import numpy as np
import pytest

from benchmarks.suites.tables import made_up_csv
from services.tables import apart, catalogue, shelf
from services.tables.catalogue import open_table


def test_a_large_file_is_read_apart_with_the_same_outcome(send, monkeypatch):
    content = made_up_csv(12_000)
    tracemalloc.start()
    report = send(content, to="/tables/preview").json
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(content) > apart.LARGE_BYTES and peak < 4 * len(content)
    assert send(content, types={"x99": "text"}).json["option"] == "types"
    monkeypatch.setattr(apart, "LARGE_BYTES", 1 << 30)
    assert send(content, to="/tables/preview").json == report


def test_a_reader_that_dies_is_explained(send, monkeypatch):
    monkeypatch.setattr(apart, "LARGE_BYTES", 0)
    monkeypatch.setattr(apart, "__name__", "no_such_module")
    assert "failed while it read" in send(made_up_csv(3000)).json["error"]


@pytest.mark.parametrize("path", ["/svm/surface", "/evaluation/compare", "/ensembles/forest"])
def test_a_slider_does_not_load_cells_that_made_way_for_another_table(send, client, monkeypatch, path):
    key, loads = send(made_up_csv(200, 5)).json["key"], []
    settings = {"data": "table", "table": key, "tab": "importance"}

    def ask(**changes):
        return client.post(f"/live{path}", json={"settings": settings | changes, "settled": False}).json

    ask()
    before = open_table(key)["x2"].values
    shelf._cells.clear()
    unpack = catalogue.unpack
    monkeypatch.setattr(catalogue, "unpack", lambda *given: loads.append(given) or unpack(*given))
    ask(C=2, repeats=3, leaf=4)
    assert not loads
    np.testing.assert_array_equal(open_table(key)["x2"].values, before)
    assert len(loads) == 1


def test_a_course_file_is_read_once_for_all_workers(course_file, monkeypatch):
    key = course_file("shared.csv", made_up_csv(50, 4))
    before = open_table(key)["x0"].values
    shelf.drop(catalogue.course_files()[key])
    monkeypatch.delattr(apart, "read")
    np.testing.assert_array_equal(open_table(key)["x0"].values, before)
