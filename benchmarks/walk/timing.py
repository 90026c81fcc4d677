"""How long each move takes, on a server with an empty cache."""

import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import requests

from benchmarks.baseline import serving_baseline
from benchmarks.stopwatch import opened
from scripts.corners import Corner
from scripts.serving import Server, chromium, serving
from services import runtime

_OPEN = """start => {
  const { lab } = document.querySelector('[data-lab]');
  lab.pointerDown = false;
  lab.open(start);
}"""
# The control is held, as in a drag, so that a job is named and not started.
_MOVE = """async ([start, change]) => {
  const { lab } = document.querySelector('[data-lab]');
  const next = () => new Promise(resolve => lab.root.addEventListener('glassbox:reply', resolve, { once: true }));
  const answered = async () => {
    const { detail } = await next();
    return detail.current ? detail.reply : answered();
  };
  const painted = async () => {
    await lab.panels.drawing;
    await new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve)));
  };
  lab.pointerDown = true;
  if (start) {
    lab.given = {};
    lab.change(start, { moving: true });
    await answered(), await painted(), await lab.panels.flush(), await painted();
  }
  const began = performance.now();
  lab.change(change, { moving: true });
  const { putOff } = await answered();
  await painted();
  const taken = performance.now() - began;
  await lab.panels.flush();
  return [taken / 1000, putOff];
}"""
_HAS_TWIN = "document.querySelector('[data-lab]').lab.shown?.view?.twin"


@dataclass(frozen=True)
class Wait:
    corner: Corner
    seconds: float
    job: bool


def baseline_key_to_paint() -> float:
    with serving_baseline() as server, chromium() as browser, opened(browser, server.url) as page:
        return page.key_to_paint("C")


def in_the_page(ends: Sequence[Corner]) -> Iterator[Wait]:
    """Until the answer is painted. Where the move needs a job, that is the answer which says so."""
    with _serving() as server, chromium() as browser:
        for path, of_lab in groupby(ends, lambda corner: corner.path):
            with opened(browser, server.url + path) as timed:
                for _, of_tab in groupby(of_lab, lambda corner: corner.start["tab"]):
                    members = list(of_tab)
                    timed.page.evaluate(_OPEN, members[0].start)
                    timed.rest()
                    if members[0].start["view"] == "3d" and not timed.page.evaluate(_HAS_TWIN):
                        continue
                    for before, corner in zip([None, *members], members, strict=False):
                        start = None if before and before.control is corner.control else corner.start
                        yield Wait(corner, *timed.page.evaluate(_MOVE, [start, {corner.control.name: corner.value}]))


def through_the_export(ends: Sequence[Corner], jobs: bool) -> Iterator[Wait]:
    """Only each tab's opening job is waited for, unless `jobs` asks for all."""
    for path, of_lab in groupby(ends, lambda corner: corner.path):
        with _serving(GLASSBOX_WEB_WORKERS="1", GLASSBOX_JOB_WORKERS="1") as server:  # free of the last lab's jobs
            address, members = f"{server.url}/export{path}.json", list(of_lab)
            for _, of_tab in groupby(members, lambda corner: corner.start["tab"]):
                _fetch(address, next(of_tab).start, patient=True)
            for corner in members:
                began = time.perf_counter()
                job = _fetch(address, corner.settings, patient=jobs)
                if jobs or not job:
                    yield Wait(corner, time.perf_counter() - began, job)


def _serving(**variables: str) -> AbstractContextManager[Server]:
    return serving(GLASSBOX_COURSE=str(runtime.current().config.course_folder), **variables)


def _fetch(address: str, settings: dict[str, Any], *, patient: bool) -> bool:
    """Whether it took a job."""
    response = requests.get(address, settings, timeout=60)
    job = response.status_code == 202
    while patient and response.status_code == 202:
        time.sleep(0.05)
        response = requests.get(address, settings, timeout=60)
    if not response.ok:
        raise RuntimeError(f"{response.url}: {response.status_code} {response.text}")
    return job
