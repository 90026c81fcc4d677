"""The state of every job, shared by all web workers and pools. A poll only reads, unless its watch needs renewing."""

import pickle
import time
import uuid
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal, TypeVar

from services.jobs.ledger import Asker, Entry, JobFailed, Ledger, admits, next_in_turn, tidy
from services.jobs.stores import Store
from services.outages import seal, unseal

R = TypeVar("R")

RENEW_SECONDS = 4


@dataclass(frozen=True)
class Task:
    function: Callable[..., Any]
    args: tuple[Any, ...]
    kwargs: dict[str, Any]

    def start(self) -> Any:
        return self.function(*self.args, **self.kwargs)


@dataclass(frozen=True)
class Status:
    state: Literal["held", "queued", "running", "done"]  # held: until the visitor's other jobs make room
    share: float = 0.0
    result: Any = None  # partial until done; then the result, or the CannotFit that the task raised


@dataclass(frozen=True)
class Claim:
    """One run of one job. Pools pass tasks and results on unopened, so they need not load the models."""

    key: str
    id: str
    run: int
    task: bytes


class Board:
    def __init__(self, store: Store, wake: Callable[[], None] = lambda: None, limit: int = 300) -> None:
        """`wake` is all that a pool provides: it sees to it that some runner soon calls `claim`."""
        self._store, self.wake, self._limit = store, wake, limit

    # What web workers call

    def watch(self, key: str, task: Task, asker: Asker, *, start: bool = True) -> Status | None:
        """Join the job with this key, starting it if need be. Raises JobFailed if it has failed."""
        entry = self._read().get(key)
        if entry is None or entry.expired:
            if not start:
                return None
            entry = self._start(key, task, asker) if admits(self._read(), asker, self._limit) else None
        elif entry.silent or (entry.unfinished and time.time() - entry.watchers.get(asker.watcher, 0) > RENEW_SECONDS):
            entry = self._change(lambda ledger: _join(ledger.get(key), asker))
        return self._status(key, entry) if entry else Status("held")

    def watch_only(self, watcher: str, keys: Collection[str]) -> None:
        """Detach the watcher from each of its jobs that is not among `keys`."""

        def left(ledger: Ledger) -> list[Entry]:
            return [entry for key, entry in ledger.items() if watcher in entry.watchers and key not in keys]

        if left(self._read()):
            self._change(lambda ledger: [entry.watchers.pop(watcher) for entry in left(ledger)])

    def counts(self) -> dict[str, int]:
        states = [entry.state for entry in self._read().values() if not entry.expired]
        return {state: states.count(state) for state in ("queued", "running")}

    # What runners call

    def claim(self) -> Claim | None:
        """Take the job whose turn it is."""

        def take(ledger: Ledger) -> tuple[str, Entry] | None:
            if (key := next_in_turn(ledger)) is None:
                return None
            entry = ledger[key]
            entry.state, entry.heard, entry.run = "running", time.time(), entry.run + 1
            return key, entry

        while any(entry.state == "queued" for entry in self._read().values()) and (taken := self._change(take)):
            key, entry = taken
            if task := self._get(f"task-{entry.id}"):
                return Claim(key, entry.id, entry.run, task)
            self._forget(key, entry)
        return None

    def is_wanted(self, claim: Claim) -> bool:
        entry = _claimed(self._read(), claim)
        return entry is not None and not entry.expired

    def report(self, claim: Claim, share: float, partial: bytes | None = None) -> None:
        """Say that the job is alive, and how far it is."""

        def note(entry: Entry) -> None:
            entry.heard, entry.share = time.time(), share

        self._tell(claim, note, "partial", partial)

    def conclude(self, claim: Claim, outcome: bytes) -> None:
        self._tell(claim, Entry.finish, "result", outcome)

    def fail(self, claim: Claim, message: str) -> None:
        self._tell(claim, lambda entry: entry.finish(message))

    def give_back(self, claim: Claim, *, died: bool) -> None:
        self._tell(claim, lambda entry: entry.requeue(died=died))

    def tidy(self) -> None:
        if any(entry.expired for entry in self._read().values()):
            self._change(lambda ledger: None)

    def _start(self, key: str, task: Task, asker: Asker) -> Entry | None:
        id, entry = uuid.uuid4().hex, None

        def add(ledger: Ledger) -> Entry | None:
            if key not in ledger and admits(ledger, asker, self._limit):
                ledger[key] = Entry(id, asker)
            return _join(ledger.get(key), asker)

        self._put(f"task-{id}", pickle.dumps(task, protocol=5))
        try:
            entry = self._change(add)
            return entry
        finally:
            if entry is None or entry.id != id:  # refused, or an equal request came first
                self._store.delete(f"task-{id}")

    def _status(self, key: str, entry: Entry) -> Status:
        if entry.state == "failed":
            raise JobFailed(entry.failure)
        if entry.state == "queued":
            self.wake()
            return Status("queued")
        parcel = self._get(f"{'result' if entry.state == 'done' else 'partial'}-{entry.id}")
        if parcel is None and entry.state == "done":  # evicted or damaged
            self._forget(key, entry)
            return Status("queued")
        return Status(entry.state, entry.share, pickle.loads(parcel) if parcel else None)

    def _forget(self, key: str, lost: Entry) -> None:
        """The next poll starts the job afresh."""
        self._change(lambda ledger: key in ledger and ledger[key].id == lost.id and ledger.pop(key))
        self._delete_parcels(lost.id)

    def _tell(self, claim: Claim, edit: Callable[[Entry], None], kind: str = "", parcel: bytes | None = None) -> None:
        def apply(ledger: Ledger) -> bool:
            if entry := _claimed(ledger, claim):
                edit(entry)
            return claim.key in ledger and ledger[claim.key].id == claim.id

        if parcel is not None:
            self._put(f"{kind}-{claim.id}", parcel)
        if not self._change(apply):
            self._delete_parcels(claim.id)

    def _read(self) -> Ledger:
        """Not to be changed: threads share it."""
        return _last_opened(self._store.ledger())

    def _change(self, edit: Callable[[Ledger], R]) -> R:
        def change(stored: bytes | None) -> tuple[bytes, tuple[R, list[Entry]]]:
            ledger = _open(stored)
            dropped = tidy(ledger)
            result = edit(ledger)
            dropped += tidy(ledger)
            return seal("ledger", pickle.dumps(ledger)), (result, dropped)

        result, dropped = self._store.change_ledger(change)
        for entry in dropped:
            self._delete_parcels(entry.id)
        return result

    def _get(self, name: str) -> bytes | None:
        return unseal(name, self._store.get(name))

    def _put(self, name: str, parcel: bytes) -> None:
        self._store.put(name, seal(name, parcel))

    def _delete_parcels(self, id: str) -> None:
        for kind in ("task", "partial", "result"):
            self._store.delete(f"{kind}-{id}")


def _open(stored: bytes | None) -> Ledger:
    """A lost or damaged ledger is an empty one: each watcher's next poll puts its job back."""
    content = unseal("ledger", stored)
    return pickle.loads(content) if content else {}


_last_opened = lru_cache(maxsize=4)(_open)


def _join(entry: Entry | None, asker: Asker) -> Entry | None:
    if entry and entry.unfinished:
        entry.watchers[asker.watcher] = time.time()
    return entry


def _claimed(ledger: Ledger, claim: Claim) -> Entry | None:
    entry = ledger.get(claim.key)
    return entry if entry and (entry.id, entry.run, entry.state) == (claim.id, claim.run, "running") else None
