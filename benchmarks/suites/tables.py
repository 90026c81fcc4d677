"""How the time and memory of taking in a table grow with its rows: ten times the rows should cost about ten times."""

import io
import statistics
import time
import tracemalloc
from collections.abc import Iterator
from math import inf
from unittest.mock import patch

import numpy as np
import pandas as pd
from flask.testing import FlaskClient

from app import create_app
from benchmarks.table import ROUNDS, Row, duration

FEW, MANY = 20_000, 200_000
MOST_GROWTH = 13


def made_up_csv(rows: int, columns: int = 15, seed: int = 0) -> bytes:
    """Numbers with 1% missing, and three classes with 70%, 20% and 10% of the rows."""
    random = np.random.default_rng(seed)
    label = np.resize([0] * 7 + [1] * 2 + [2], rows)
    X = (random.normal(size=(rows, columns - 1)) + label[:, None]).round(5)
    X[:, 2:][random.random((rows, columns - 3)) < 0.01] = np.nan
    table = pd.DataFrame(X).add_prefix("x").assign(kind=np.array(["common", "few", "rare"])[label])
    return table.to_csv(index=False).encode()


def upload_and_open(client: FlaskClient, content: bytes) -> None:
    """What a student waits for: the preview, saving, and a lab's first result."""
    assert client.post("/tables/preview", data={"file": (io.BytesIO(content), "made-up.csv")}).status_code == 200
    key = client.post("/tables", data={"file": (io.BytesIO(content), "made-up.csv")}).get_json()["key"]
    assert client.get("/export/svm/surface.json", query_string={"data": "table", "table": key}).status_code == 200


def rows() -> Iterator[Row]:
    client = create_app().server.test_client()
    with patch("services.tables.apart.LARGE_BYTES", inf):  # so that all the work is counted, in this process
        yield from _growth_rows(client)


def _growth_rows(client: FlaskClient) -> Iterator[Row]:
    files = {size: made_up_csv(size) for size in (FEW, MANY)}
    upload_and_open(client, made_up_csv(100))
    times: dict[int, list[float]] = {FEW: [], MANY: []}
    for _ in range(ROUNDS):
        for size, content in files.items():
            started = time.process_time()
            upload_and_open(client, content)
            times[size].append(time.process_time() - started)
    few, many = map(statistics.median, times.values())
    yield _growth("processor time", duration(few), duration(many), many / few)

    peaks = []
    for content in files.values():
        tracemalloc.start()
        upload_and_open(client, content)
        peaks.append(tracemalloc.get_traced_memory()[1] / 2**20)
        tracemalloc.stop()
    yield _growth("peak memory", f"{peaks[0]:.0f} MB", f"{peaks[1]:.0f} MB", peaks[1] / peaks[0])


def _growth(what: str, few: str, many: str, ratio: float) -> Row:
    work = f"Preview, save and open a table of {MANY:,} rows, against {FEW:,}: {what}"
    return Row(work, few, many, f"{ratio:.1f}× as much", f"at most {MOST_GROWTH}×", ratio <= MOST_GROWTH)
