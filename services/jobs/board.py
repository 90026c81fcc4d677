"""The state of every job, shared by all web workers and job workers.

A job lives while somebody watches it. Each poll renews the watch, so a closed tab or a cancel detaches one visitor,
and the job stops when the last has gone.
"""

import time
import uuid
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Protocol

import diskcache

from models.errors import CannotFit

WATCH_SECONDS = 20  # a visitor who has not polled for this long has gone
SILENCE_SECONDS = 8  # a worker that has not reported for this long has died
KEEP_SECONDS = 900
KEEP_FAILURE_SECONDS = 10  # long enough for every watcher to hear of it; then the job may be tried again
QUEUE_LIMIT = 100
ATTEMPTS = 2


class JobFailed(Exception):
    """The job gave no answer for a reason that lies with the server. The message is for the student."""


@dataclass(frozen=True)
class Task:
    function: Callable[..., Any]
    args: tuple[Any, ...]
    kwargs: dict[str, Any]

    def start(self) -> Any:
        return self.function(*self.args, **self.kwargs)


@dataclass(frozen=True)
class Status:
    started: bool
    done: bool
    share: float
    result: Any  # partial until done


@dataclass
class _Record:
    run: str = field(default_factory=lambda: uuid.uuid4().hex)  # tells a restarted job from its earlier run
    state: Literal["queued", "running", "done", "failed"] = "queued"
    watchers: dict[str, float] = field(default_factory=dict)  # → time of the last poll
    share: float = 0.0
    heard: float = 0.0
    attempt: int = 1
    error: Exception | None = None

    def is_watched(self) -> bool:
        return any(time.time() - seen < WATCH_SECONDS for seen in self.watchers.values())


@dataclass(frozen=True)
class Claim:
    key: str
    run: str
    task: Task


class Store(Protocol):
    """The little that the board needs from a place that all processes reach."""

    def get(self, key: str) -> Any: ...
    def set(self, key: str, value: Any, seconds: float) -> None: ...
    def delete(self, key: str) -> None: ...
    def lock(self) -> AbstractContextManager[Any]: ...


class DiskStore:
    def __init__(self, folder: Path) -> None:
        self._disk = diskcache.Cache(str(folder), timeout=10, sqlite_mmap_size=0)
        self._disk.close()  # a connection must not cross a fork; each thread opens its own

    def get(self, key: str) -> Any:
        return self._disk.get(key)

    def set(self, key: str, value: Any, seconds: float) -> None:
        self._disk.set(key, value, expire=seconds, retry=True)

    def delete(self, key: str) -> None:
        self._disk.delete(key, retry=True)

    def lock(self) -> AbstractContextManager[Any]:
        return self._disk.transact(retry=True)


class Board:
    def __init__(self, store: Store, wake: Callable[[], None] = lambda: None) -> None:
        """`wake` is all that a runner provides: it sees to it that some worker soon calls `run_next`."""
        self._store = store
        self._wake = wake

    # What web workers call

    def watch(self, key: str, task: Task, watcher: str, *, start: bool = True) -> Status | None:
        """Join the job with this key, starting it if need be. Raises the job's error if it has failed."""
        with self._store.lock():
            record = self._store.get(f"job:{key}")
            if record and record.state == "running" and time.time() - record.heard > SILENCE_SECONDS:
                record = self._restart(key, task, record)
            elif record is None:
                if not start:
                    return None
                record = self._enqueue(key, task, _Record())
            if record.state in ("queued", "running"):
                record.watchers[watcher] = time.time()
                self._save(key, record)
        if record.error:
            raise record.error
        if record.state == "queued":
            self._wake()
        result = self._store.get(f"{'result' if record.state == 'done' else 'partial'}:{record.run}")
        if record.state == "done" and result is None:  # evicted: the next poll starts afresh
            self._store.delete(f"job:{key}")
        return Status(record.state != "queued", record.state == "done" and result is not None, record.share, result)

    def watch_only(self, watcher: str, keys: Collection[str]) -> None:
        """Detach the watcher from each of its jobs that is not among `keys`."""
        if set(self._store.get(f"watcher:{watcher}") or ()) == set(keys):
            return
        with self._store.lock():
            for key in set(self._store.get(f"watcher:{watcher}") or ()) - set(keys):
                if (record := self._store.get(f"job:{key}")) and record.state in ("queued", "running"):
                    record.watchers.pop(watcher, None)
                    self._save(key, record)
            self._store.set(f"watcher:{watcher}", list(keys), KEEP_SECONDS)

    # What job workers call

    def claim(self) -> Claim | None:
        """Take the oldest job that somebody still waits for."""
        if not self._store.get("queue"):
            return None
        with self._store.lock():
            queue = self._waiting()
            self._store.set("queue", queue[1:], KEEP_SECONDS)
            if not queue:
                return None
            record = self._store.get(f"job:{queue[0]}")
            record.state, record.heard = "running", time.time()
            self._save(queue[0], record)
        task = self._store.get(f"task:{record.run}")
        self._store.delete(f"task:{record.run}")
        return task and Claim(queue[0], record.run, task)

    def report(self, claim: Claim, share: float | None = None, partial: Any = None) -> bool:
        """Say that the worker is alive, and how far it is. False tells it to stop."""
        if partial is not None:
            self._store.set(f"partial:{claim.run}", partial, KEEP_SECONDS)
        with self._store.lock():
            if (record := self._running(claim)) is None:
                return False
            record.heard = time.time()
            record.share = record.share if share is None else share
            return self._save(claim.key, record)

    def conclude(self, claim: Claim, result: Any = None, error: CannotFit | JobFailed | None = None) -> None:
        if error is None:
            self._store.set(f"result:{claim.run}", result, KEEP_SECONDS)
        with self._store.lock():
            if record := self._running(claim):
                record.state, record.error = "failed" if error else "done", error
                self._save(claim.key, record)
        self._store.delete(f"partial:{claim.run}")

    def _running(self, claim: Claim) -> _Record | None:
        record = self._store.get(f"job:{claim.key}")
        return record if record and record.run == claim.run and record.state == "running" else None

    def _waiting(self) -> list[str]:
        records = ((key, self._store.get(f"job:{key}")) for key in dict.fromkeys(self._store.get("queue") or ()))
        return [key for key, record in records if record and record.state == "queued" and self._save(key, record)]

    def _enqueue(self, key: str, task: Task, record: _Record) -> _Record:
        queue = self._waiting()
        if len(queue) >= QUEUE_LIMIT:
            raise JobFailed("The server's queue of long computations is full. Try again in a minute.")
        self._store.set(f"task:{record.run}", task, KEEP_SECONDS)
        self._store.set("queue", [*queue, key], KEEP_SECONDS)
        return record

    def _restart(self, key: str, task: Task, dead: _Record) -> _Record:
        if dead.attempt < ATTEMPTS:
            return self._enqueue(key, task, _Record(watchers=dead.watchers, attempt=dead.attempt + 1))
        dead.state = "failed"
        dead.error = JobFailed("This computation stopped its worker twice. Try smaller settings.")
        self._save(key, dead)
        return dead

    def _save(self, key: str, record: _Record) -> bool:
        """Store the record or, if its job is unfinished and unwatched, drop it and return False."""
        if record.state in ("queued", "running") and not record.is_watched():
            for name in (f"job:{key}", f"task:{record.run}", f"partial:{record.run}"):
                self._store.delete(name)
            return False
        self._store.set(f"job:{key}", record, KEEP_FAILURE_SECONDS if record.error else KEEP_SECONDS)
        return True
