"""The runs, each on a fresh server with an empty cache, and what they come to."""

import asyncio
import math
import time
from collections.abc import Coroutine, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import psutil
import requests

from benchmarks.baseline import serving_baseline
from benchmarks.classroom.page import Record
from benchmarks.classroom.students import ARRIVAL_SECONDS, HABITS, baseline_student, heavy_user, student
from benchmarks.table import Row, duration
from scripts.serving import Server, serving

BASELINE_STUDENTS = 25
HEAVY_JOBS = 20
SURFACE = "/svm/surface"
JOB_SECONDS = 30  # a job must end before its student starts the next


@dataclass
class Lecture:
    students: int
    seconds: float
    labs: dict[str, Record]
    worker_mb: list[float] = field(default_factory=list)  # the largest web worker's resident size, over time
    total_mb: float = 0  # at the end, of all the server's processes, with shared pages counted once
    cores: dict[str, float] = field(default_factory=dict)  # taken on average, by whom

    @property
    def errors(self) -> int:
        return sum(record.errors.total() for record in self.labs.values())

    def waits(self, kind: str) -> list[float]:
        return [wait for record in self.labs.values() for wait in record.waits[kind]]

    def is_held(self, baseline: Record) -> bool:
        ours, theirs = self.labs[SURFACE].waits["slider"], baseline.waits["slider"]
        quick = all(percentile(ours, rank) < percentile(theirs, rank) for rank in (50, 95))
        return quick and not self.errors and not percentile(self.waits("job"), 95) > JOB_SECONDS


def percentile(waits: Sequence[float], rank: float) -> float:
    return float(np.percentile(waits, rank)) if waits else math.nan


def spell(waits: Sequence[float]) -> str:
    return " / ".join(duration(percentile(waits, rank)) for rank in (50, 95)) if waits else "–"


def run_baseline(seconds: float) -> Record:
    with serving_baseline() as server:
        record, ends = _clock(seconds)
        _together(baseline_student(server.url, record, ends, seed) for seed in range(BASELINE_STUDENTS))
    if record.errors:
        raise RuntimeError(f"the baseline failed: {dict(record.errors)}")
    return record


def run_class(students: int, seconds: float, paths: Sequence[str] = tuple(HABITS)) -> Lecture:
    """Students are dealt round the labs, and every tenth of each lab drags."""
    with serving() as server:
        for path in paths:  # the lecturer has opened each lab
            while requests.get(f"{server.url}/export{path}.json", timeout=60).status_code == 202:
                time.sleep(0.2)
        first, ends = _clock(seconds)
        lecture = Lecture(students, seconds, {path: Record(first.begins) for path in paths})
        seats = [(seed, paths[seed % len(paths)], seed // len(paths) % 10 == 4) for seed in range(students)]
        everyone = [
            student(server.url, path, lecture.labs[path], ends, seed, drags=drags) for seed, path, drags in seats
        ]
        _together([*everyone, _watch_processes(server, lecture, first.begins, ends)])
    return lecture


def run_heavy_jobs(seconds: float) -> Row:
    """Fifty students move sliders on /svm/surface: without the jobs, with them, and so on in turn."""
    waits: dict[int, list[float]] = {0: [], HEAVY_JOBS: []}
    for turn, count in enumerate([0, HEAVY_JOBS] * 2):
        with serving() as server:
            (sliders, ends), heavy = _clock(seconds / 2), Record()
            students = [student(server.url, SURFACE, sliders, ends, 50 * (turn // 2) + seed) for seed in range(50)]
            _together([*students, *(heavy_user(server.url, heavy, ends, seed) for seed in range(count))])
            board = requests.get(f"{server.url}/healthz", timeout=60).json()["jobs"]
        if sliders.errors or heavy.errors or board["queued"] + board["running"] < count - 2:  # two may just have ended
            raise RuntimeError(f"not a fair run: {board}, {dict(sliders.errors + heavy.errors)}")
        waits[count] += sliders.waits["slider"]
    alone, beside = (percentile(each, 95) for each in waits.values())
    work = "Sliders' 95th percentile beside twenty heavy jobs"
    return Row(
        work, f"{duration(alone)} with none", duration(beside), f"{beside / alone:.1f}×", "≤ 2×", beside <= 2 * alone
    )


def class_rows(lecture: Lecture, baseline: Record) -> Iterator[Row]:
    for name, rank in (("Median", 50), ("95th-percentile", 95)):
        theirs, ours = (percentile(each.waits["slider"], rank) for each in (baseline, lecture.labs[SURFACE]))
        work = f"{name} wait on {SURFACE}, {lecture.students} students against {BASELINE_STUDENTS}"
        yield Row(work, duration(theirs), duration(ours), f"{theirs / ours:.1f}×", "> 1×", ours < theirs)
    requests_sent = sum(record.requests for record in lecture.labs.values())
    work = f"Errors in {lecture.seconds:g} s"
    yield Row(work, "", f"{lecture.errors} in {requests_sent:,} requests", "", "0", not lecture.errors)
    most = max(lecture.worker_mb)
    yield Row(
        "Memory of a web worker", "", f"{most:.0f} MB", f"{lecture.total_mb:.0f} MB in all", "< 400 MB", most < 400
    )
    # Its bounded cache of results fills first, so the second half is what counts.
    third, last = (float(part.mean()) for part in np.array_split(np.repeat(lecture.worker_mb, 4), 4)[2:])
    growth, work = last / third - 1, "Its growth from the third quarter to the last"
    yield Row(work, "", f"{third:.0f} → {last:.0f} MB", f"{growth:+.1%}", "< 3%", growth < 0.03)


def _clock(seconds: float) -> tuple[Record, float]:
    begins = time.monotonic() + ARRIVAL_SECONDS
    return Record(begins), begins + seconds


def _together(works: Iterable[Coroutine[Any, Any, None]]) -> None:
    async def everything() -> None:
        await asyncio.gather(*works)

    asyncio.run(everything())


async def _watch_processes(server: Server, lecture: Lecture, begins: float, ends: float) -> None:
    master = psutil.Process(server.process.pid)
    await asyncio.sleep(begins - time.monotonic())
    workers = server.web_workers()
    jobs = [each for each in master.children(recursive=True) if each not in workers]
    groups = {"web workers": workers, "jobs": jobs, "browsers": [psutil.Process()]}
    before = {name: _processor_seconds(group) for name, group in groups.items()}
    while time.monotonic() < ends:
        lecture.worker_mb.append(max(worker.memory_info().rss for worker in workers) / 1e6)  # fails if one has died
        await asyncio.sleep(2)
    for name, group in groups.items():
        lecture.cores[name] = (_processor_seconds(group) - before[name]) / (time.monotonic() - begins)
    lecture.total_mb = await asyncio.to_thread(_total_mb, master)


def _processor_seconds(processes: Iterable[psutil.Process]) -> float:
    return sum(sum(process.cpu_times()[:4]) for process in processes if process.is_running())


def _total_mb(master: psutil.Process) -> float:
    total = 0
    for process in (master, *master.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            memory = process.memory_full_info()
            total += getattr(memory, "pss", memory.rss)
    return total / 1e6
