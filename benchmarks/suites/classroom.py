"""One minute of the class of 200, and the twenty heavy jobs. `python -m benchmarks.classroom` runs ten minutes."""

from collections.abc import Iterator

from benchmarks.classroom.runs import class_rows, run_baseline, run_class, run_heavy_jobs
from benchmarks.table import Row


def rows() -> Iterator[Row]:
    # Memory is still filling after one minute, so the row on its growth is left to the long run.
    *short_run, _ = class_rows(run_class(200, 60), run_baseline(40))
    yield from short_run
    yield run_heavy_jobs(40)
