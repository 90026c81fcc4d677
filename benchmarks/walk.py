"""`python -m benchmarks.walk [LAB …]` times each end of each control, in the page and through the export."""

import argparse
import random
import sys
import time
import urllib.error
import urllib.request
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import Any
from urllib.parse import urlencode

from benchmarks.stopwatch import opened
from benchmarks.table import duration
from scripts.corners import Corner, corners
from scripts.serving import app_in_this_process, chromium, serving
from services.lab import all_labs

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


@dataclass(frozen=True)
class Wait:
    corner: Corner
    seconds: float
    job: bool


def all_corners(paths: Sequence[str] = ()) -> list[Corner]:
    """On a seed drawn anew, which nothing can have been tuned to."""
    seed = random.randrange(1000, 9000)
    labs = [lab for lab in all_labs() if not paths or lab.path in paths]
    return [corner for lab in labs for tab in lab.tabs for corner in corners(lab, tab.key, seed)]


def in_the_page(ends: Sequence[Corner]) -> Iterator[Wait]:
    with serving() as server, chromium() as browser:
        for path, of_lab in groupby(ends, lambda corner: corner.path):
            with opened(browser, server.url + path) as timed:
                before = None
                for corner in of_lab:
                    if before is None or before.start["tab"] != corner.start["tab"]:
                        timed.page.evaluate(_OPEN, corner.start)
                        timed.rest()
                    start = None if before and before.control is corner.control else corner.start
                    yield Wait(corner, *timed.page.evaluate(_MOVE, [start, {corner.control.name: corner.value}]))
                    before = corner


def through_the_export(ends: Sequence[Corner], jobs: bool = False) -> Iterator[Wait]:
    """Only each tab's opening job is waited for, unless `jobs` asks for all."""

    def fetch(path: str, settings: dict[str, Any], patient: bool) -> bool:
        job = False
        while _status(f"{server.url}/export{path}.json?{urlencode(settings)}") == 202 and (job := True) and patient:
            time.sleep(0.05)
        return job

    for path, of_lab in groupby(ends, lambda corner: corner.path):
        with serving(GLASSBOX_WEB_WORKERS="1", GLASSBOX_JOB_WORKERS="1") as server:  # free of the last lab's jobs
            members = list(of_lab)
            for _, of_tab in groupby(members, lambda corner: corner.start["tab"]):
                fetch(path, next(of_tab).start, patient=True)
            for corner in members:
                began = time.perf_counter()
                job = fetch(path, corner.settings, patient=jobs)
                yield Wait(corner, time.perf_counter() - began, job)


def _status(url: str) -> int:
    try:
        with urllib.request.urlopen(url) as response:
            return response.status
    except urllib.error.HTTPError as error:
        raise RuntimeError(f"{url}: {error.code} {error.read().decode()}") from None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labs", nargs="*", metavar="LAB", help="paths such as /svm/surface; default: all")
    parser.add_argument("--only", choices=("page", "export"))
    parser.add_argument("--jobs", action="store_true", help="let the export wait for every job")
    parser.add_argument("--top", type=int, default=25, help="how many of the slowest to list")
    arguments = parser.parse_args()
    with app_in_this_process():
        ends = all_corners(arguments.labs)
    for name, walk in (("page", in_the_page), ("export", partial(through_the_export, jobs=arguments.jobs))):
        if arguments.only not in (None, name):
            continue
        waits = []
        for wait in walk(ends):
            waits.append(wait)
            print(f"{name} {wait.seconds:.3f} {'job' if wait.job else 'live'} {wait.corner}", file=sys.stderr)
        waits.sort(key=lambda wait: -wait.seconds)
        for job in (False, True):
            kind = [wait for wait in waits if wait.job == job]
            print(f"\n{name}, {'jobs' if job else 'live'}: {len(kind)} settings")
            if kind and (not job or (arguments.jobs and name == "export")):
                median, most = (duration(kind[int(share * len(kind))].seconds) for share in (0.5, 0.05))
                print(f"median {median}, 95th percentile {most}; the slowest:")
                print(*(f"{duration(wait.seconds):>9}  {wait.corner}" for wait in kind[: arguments.top]), sep="\n")


if __name__ == "__main__":
    main()
