"""What the students do. Each keeps to the clock, however slowly the server answers."""

import asyncio
import random
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from typing import Any

from benchmarks.classroom.page import FAILURES, Page, Record, browser_session, callback, describe_failure, slider_value

CHANGE_SECONDS = 2
CHANGES_PER_JOB = 15  # one in 30 seconds
DRAG_SECONDS = 1.5  # of every two
CLICK_SECONDS = 0.08
ARRIVAL_SECONDS = 10
PATIENCE_SECONDS = 30


@dataclass(frozen=True)
class Habit:
    sliders: tuple[str, ...]
    job: str = ""  # the slider that starts one
    film: str = ""  # a player whose play button is pressed in place of that
    link: dict[str, Any] = field(default_factory=dict)


HABITS = {
    "/svm/surface": Habit(("C", "gamma")),
    "/svm/landscape": Habit(("C", "gamma"), job="noise", link={"cell": "chosen"}),
    "/networks/optimizers": Habit(("kappa", "eta_sgd", "eta_momentum", "beta"), film="step"),
    "/networks/activations": Habit(("depth", "sigma")),
    "/ensembles/boosting": Habit(("rounds",), job="rate"),
}
HEAVY_JOB = {"n": 1000, "size": 25, "folds": 10}


async def ticks(rng: random.Random, ends: float) -> AsyncIterator[int]:
    """Every two seconds on average, unevenly, so that students do not stay in step. Counts from a random number."""
    count, due = rng.randrange(CHANGES_PER_JOB), time.monotonic() + rng.uniform(0.5, CHANGE_SECONDS)
    while due < ends:
        await asyncio.sleep(due - time.monotonic())
        yield count
        count, due = count + 1, due + CHANGE_SECONDS * rng.uniform(0.9, 1.1)


async def student(url: str, path: str, record: Record, ends: float, seed: int, *, drags: bool = False) -> None:
    rng, habit = random.Random(seed), HABITS[path]
    await asyncio.sleep(rng.uniform(0, 0.8 * ARRIVAL_SECONDS))
    async with browser_session(url) as session:
        page = Page(session, path, habit.link, record)
        try:
            await page.open()
        except FAILURES as failure:
            record.errors[f"opening: {describe_failure(failure)}"] += 1
            return
        async for count in ticks(rng, ends):
            if count % CHANGES_PER_JOB == 0 and habit.film:
                page.load_film(habit.film)
            elif count % CHANGES_PER_JOB == 0 and habit.job:
                await _click(page, habit.job, rng.random(), "job")
            elif drags:
                await _drag(page, rng.choice(habit.sliders), rng.random(), rng.random())
            else:
                await _click(page, rng.choice(habit.sliders), rng.random(), "slider")
        await page.close(PATIENCE_SECONDS)


async def _click(page: Page, name: str, share: float, wait: str) -> None:
    """On the slider's track."""
    page.pointer_down = True
    page.move(name, slider_value(page.settings[name], share))
    page.start_clock(wait)
    await asyncio.sleep(CLICK_SECONDS)
    page.release()


async def _drag(page: Page, name: str, start: float, end: float) -> None:
    """Its wait is from the last move to the final picture."""
    page.pointer_down, began, frames = True, time.monotonic(), page.frames
    while (share := (time.monotonic() - began) / DRAG_SECONDS) < 1:
        if (value := slider_value(page.settings[name], start + share * (end - start))) != page.given.get(name):
            page.move(name, value)
        await asyncio.sleep(1 / 60)
    page.move(name, slider_value(page.settings[name], end))
    page.start_clock("slider")
    page.release()
    if began > page.record.begins and not page.settings[name].get("player"):  # a film's frames need no request
        page.record.drag_frames += page.frames - frames
        page.record.drag_seconds += time.monotonic() - began


async def heavy_user(url: str, record: Record, ends: float, seed: int) -> None:
    """Always has one of the largest landscapes waiting or running."""
    async with browser_session(url) as session:
        page = Page(session, "/svm/landscape", HEAVY_JOB | {"seed": seed}, record)
        await page.open()
        while time.monotonic() < ends:
            await asyncio.sleep(0.2)
            if page.fitted:
                page.move("seed", (page.given["seed"] + 20) % 9999)
        await page.close(0)


async def baseline_student(url: str, record: Record, ends: float, seed: int) -> None:
    """On benchmarks/plain_dash.py, whose page sends each change at once."""
    rng, values = random.Random(seed), [0.0, -0.3]

    async def change(body: dict[str, Any]) -> None:
        began = time.monotonic()
        record.requests += began > record.begins
        try:
            async with session.post("/_dash-update-component", json=body) as response:
                await response.read()
        except FAILURES as failure:
            record.errors[describe_failure(failure)] += 1
        record.waited("slider", began)

    await asyncio.sleep(rng.uniform(0, 0.8 * ARRIVAL_SECONDS))
    async with browser_session(url) as session, asyncio.TaskGroup() as changes:
        async with session.get("/_dash-dependencies") as response:
            [redraw] = await response.json()
        async for _ in ticks(rng, ends):
            which = rng.randrange(2)
            values[which] = round(20 * rng.uniform(-2, (3, 2)[which])) / 20
            changes.create_task(change(callback(redraw, *values)))
