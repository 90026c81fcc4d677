"""The letters and the comparison, through the server with a cold cache, against their exported scikit-learn scripts."""

import io
import time
import warnings
from collections.abc import Iterator
from contextlib import redirect_stdout
from functools import partial
from types import CodeType
from urllib.request import urlopen

from benchmarks.table import Row, race
from scripts.serving import serving

ROUNDS = 3
SEEDS = range(100, 100 + ROUNDS)  # those that `race` deals
LABS = {
    "/cases/letters": "Letters: 20,000 rows, both kernels, one job worker",
    "/evaluation/compare": "Nested comparison: penguins, 5 × 2 folds, one job worker",
}


def _export(address: str, seed: int) -> str:
    while True:
        with urlopen(f"{address}?seed={seed}") as response:
            if response.status == 200:
                return str(response.read().decode())
        time.sleep(0.05)


def _run(scripts: dict[int, CodeType], seed: int) -> None:
    with redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        exec(scripts[seed], {})


def rows() -> Iterator[Row]:
    with serving() as server:  # exporting a script fills the cache, so the race has a server of its own
        scripts = {
            lab: {seed: compile(_export(f"{server.url}/export{lab}.py", seed), lab, "exec") for seed in SEEDS}
            for lab in LABS
        }
    with serving(GLASSBOX_JOB_WORKERS="1") as server:
        for lab, work in LABS.items():
            yield race(work, partial(_run, scripts[lab]), partial(_export, f"{server.url}/export{lab}.json"), 2, ROUNDS)
