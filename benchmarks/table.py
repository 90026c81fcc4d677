"""A row of the speed table, and the stopwatch for work that runs in this process."""

import statistics
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple, dataclass
from itertools import chain

ROUNDS = 5


@dataclass(frozen=True)
class Row:
    work: str
    baseline: str
    product: str
    result: str
    target: str
    met: bool


def faster(work: str, baseline_seconds: float, product_seconds: float, target: float) -> Row:
    ratio = baseline_seconds / product_seconds
    return Row(
        work, duration(baseline_seconds), duration(product_seconds), f"{ratio:.1f}×", f"{target:g}×", ratio >= target
    )


def rate(work: str, baseline: float | None, product: float, best: float, target: float) -> Row:
    """Frames a second, as a multiple of R: `best`, the baseline's best rate."""
    theirs = "" if baseline is None else f"{baseline:.0f}/s"
    return Row(work, theirs, f"{product:.0f}/s", f"{product / best:.1f} R", f"{target:g} R", product >= target * best)


def race(
    work: str, baseline: Callable[[int], object], product: Callable[[int], object], target: float, rounds: int = ROUNDS
) -> Row:
    """Medians of interleaved rounds. Both sides are given the round's seed, so that no cache helps."""
    times: dict[object, list[float]] = {baseline: [], product: []}
    for seed in range(100, 100 + rounds):
        for side, taken in times.items():
            started = time.perf_counter()
            side(seed)
            taken.append(time.perf_counter() - started)
    return faster(work, statistics.median(times[baseline]), statistics.median(times[product]), target)


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.2f} s"


def print_table(header: Sequence[object], lines: Iterable[Sequence[object]]) -> None:
    """In Markdown, each line as soon as it has been measured."""
    for cells in chain([header, ["---"] * len(header)], lines):
        print(f"| {' | '.join(map(str, cells))} |", flush=True)
    print()


def print_rows(rows: Iterable[Row]) -> None:
    lines = ((*astuple(row)[:-1], "yes" if row.met else "**no**") for row in rows)
    print_table(("Work", "Baseline", "Glassbox", "Result", "Target", "Met"), lines)
