"""Who waits for which job, and whose turn it is. Plain data and rules: the board stores it.

A job lives while somebody watches it. Each poll renews the watch, so a closed tab or a cancel detaches one visitor,
and the job stops when the last has gone.
"""

import time
from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

WATCH_SECONDS = 20  # a visitor who has not polled for this long has gone
SILENCE_SECONDS = 8  # a pool that has not reported on a job for this long has died
KEEP_RESULT_SECONDS = 30  # the first watcher to collect a result moves it to the cache
KEEP_FAILURE_SECONDS = 5  # long enough for every watcher to hear of it; then the job may be tried again
ATTEMPTS = 2
JOBS_PER_VISITOR = 6
ADDRESS_SHARE = 0.8  # of the queue: a whole class may come from one address, and others must still get in


class JobFailed(Exception):
    """The job gave no answer for a reason that lies with the server. The message is for the student."""


@dataclass(frozen=True)
class Asker:
    watcher: str  # one open page, or one export address
    visitor: str = ""  # one browser or script
    address: str = ""


@dataclass
class Entry:
    id: str  # names its parcels
    starter: Asker
    state: Literal["queued", "running", "done", "failed"] = "queued"
    watchers: dict[str, float] = field(default_factory=dict)  # → time of the last poll
    run: int = 0  # tells a restarted job from its earlier runs
    deaths: int = 0
    share: float = 0.0
    heard: float = 0.0  # the last report, or the end
    failure: str = ""

    @property
    def unfinished(self) -> bool:
        return self.state in ("queued", "running")

    @property
    def silent(self) -> bool:
        return self.state == "running" and time.time() - self.heard > SILENCE_SECONDS

    @property
    def expired(self) -> bool:
        if self.unfinished:
            return time.time() - max(self.watchers.values(), default=0) > WATCH_SECONDS
        return time.time() - self.heard > (KEEP_FAILURE_SECONDS if self.failure else KEEP_RESULT_SECONDS)

    def finish(self, failure: str = "") -> None:
        self.state, self.failure, self.heard, self.watchers = "failed" if failure else "done", failure, time.time(), {}

    def requeue(self, *, died: bool) -> None:
        self.state, self.share = "queued", 0.0
        self.deaths += died
        if self.deaths >= ATTEMPTS:
            self.finish("This computation stopped its worker twice. Try smaller settings.")


Ledger = dict[str, Entry]  # by cache key, oldest first


def tidy(ledger: Ledger) -> list[Entry]:
    """Requeue the jobs of dead pools, and remove and return what nobody wants any more."""
    for entry in ledger.values():
        if entry.silent:
            entry.requeue(died=True)
    return [ledger.pop(key) for key, entry in list(ledger.items()) if entry.expired]


def admits(ledger: Ledger, asker: Asker, limit: int) -> bool:
    """False while the visitor has their share of jobs already. Raises JobFailed if the queue is full."""
    starters = [entry.starter for entry in ledger.values() if entry.unfinished and not entry.expired]
    if sum(other.visitor == asker.visitor for other in starters) >= min(JOBS_PER_VISITOR, max(limit // 2, 1)):
        return False
    if len(starters) >= limit or sum(other.address == asker.address for other in starters) >= ADDRESS_SHARE * limit:
        raise JobFailed("The server's queue of long computations is full. Try again in a minute.")
    return True


def next_in_turn(ledger: Ledger) -> str | None:
    """Visitors take turns: the oldest job of those whose visitors have lately been served least."""
    served = Counter(entry.starter.visitor for entry in ledger.values() if entry.state != "queued")
    running = Counter(entry.starter.address for entry in ledger.values() if entry.state == "running")
    queued = {key: entry.starter for key, entry in ledger.items() if entry.state == "queued"}
    return min(queued, key=lambda key: (running[queued[key].address], served[queued[key].visitor]), default=None)
