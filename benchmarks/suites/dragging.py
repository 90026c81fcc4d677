"""Dragging a point in each SVM lab, against one update of the plain Dash page, in the server's processor time."""

import statistics
import time
from collections.abc import Iterator
from itertools import count, islice

from plotly.io import to_json

from benchmarks.plain_dash import redraw
from benchmarks.table import ROUNDS, Row, faster
from services.lab import Lab, all_labs
from services.live import LiveRequest, answer
from services.settings import resolve

_PLACES = count()  # never the same twice, so that no tab finds another's fit in the cache


def _editable_tabs() -> list[tuple[Lab, str]]:
    return [
        (lab, tab.key)
        for lab in all_labs()
        for tab in lab.tabs
        if lab.part == "svm" and tab.key != "gram"  # whose picture is a matrix
        if "edits" in resolve(lab.all_settings, {"tab": tab.key}).applicable
    ]


def _drag(lab: Lab, tab: str, n: int) -> tuple[float, float, bool]:
    """Median seconds for the plain page and for the lab, and whether the lab left some of its work to a job."""
    plain, ours, put_off = [], [], False
    for place in islice(_PLACES, ROUNDS):
        edits = f"1_{n}s0_0e-3_0e-3_a1i{place % 100:02}i00"  # an added training point, somewhere new each time
        request = LiveRequest(
            settings={"tab": tab, "data": "moons", "n": n, "edits": edits, "view": "2d"}, settled=False
        )
        started = time.thread_time()
        for figure in redraw(0, -0.3):
            to_json(figure)
        between = time.thread_time()
        put_off |= b'"putOff":true' in answer(lab, request)
        plain.append(between - started)
        ours.append(time.thread_time() - between)
    return statistics.median(plain), statistics.median(ours), put_off


def rows() -> Iterator[Row]:
    for lab, tab in _editable_tabs():
        plain, ours, put_off = _drag(lab, tab, 300)
        yield faster(f"Dragging one of 300 points: {lab.path}, {tab}{' (part is a job)' * put_off}", plain, ours, 1)
