"""`python -m benchmarks.walk [LAB …]` times each end of each control, in the page and through the export."""

import argparse
import random
import time
import urllib.error
import urllib.request
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from urllib.parse import urlencode

from benchmarks.stopwatch import opened
from benchmarks.table import duration
from scripts.corners import Corner, corners
from scripts.serving import app_in_this_process, chromium, serving
from services.lab import all_labs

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
  lab.given = {};
  lab.change(start, { moving: true });
  await answered(), await painted(), await lab.panels.flush(), await painted();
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
        for (path, tab), group in groupby(ends, lambda corner: (corner.path, corner.start["tab"])):
            members = list(group)
            with opened(browser, f"{server.url}{path}?{urlencode(members[0].start | {'tab': tab})}") as timed:
                for corner in members:
                    yield Wait(corner, *timed.page.evaluate(_MOVE, [corner.start, {corner.control.name: corner.value}]))


def through_the_export(ends: Sequence[Corner]) -> Iterator[Wait]:
    """A job is waited for."""
    with serving() as server:
        for corner in ends:
            began, job = time.perf_counter(), False
            while _status(f"{server.url}/export{corner.path}.json?{urlencode(corner.settings)}") == 202:
                job = True
                time.sleep(0.05)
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
    parser.add_argument("--top", type=int, default=25, help="how many of the slowest to list")
    arguments = parser.parse_args()
    with app_in_this_process():
        ends = all_corners(arguments.labs)
    for name, walk in (("page", in_the_page), ("export", through_the_export)):
        if arguments.only in (None, name):
            waits = sorted(walk(ends), key=lambda wait: -wait.seconds)
            for job in (False, True) if name == "export" else (False,):
                kind = [wait for wait in waits if wait.job == job]
                print(f"\n{name}, {'jobs' if job else 'live'}: {len(kind)} settings")
                print(*(f"{duration(wait.seconds):>9}  {wait.corner}" for wait in kind[: arguments.top]), sep="\n")


if __name__ == "__main__":
    main()
