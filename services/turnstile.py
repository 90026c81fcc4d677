"""The requests of one web process compute one at a time, and those that a student is waiting on go first.

Threads that compute side by side hand over the interpreter's lock at every NumPy call, so that each takes several
times as long. Here long work lets others pass between its steps, work that has no steps is not waited for, and a
request that only waits for another's result gives up its turn meanwhile.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

DEFERRED_SECONDS = 0.1  # what can wait counts as having come this much later, so it is passed but never starved
SLICE_SECONDS = 0.002  # the least that work in steps gets at a time
PATIENCE_SECONDS = 0.025  # a turn that lasts longer is slow, and the next begins beside it
MOST_AT_ONCE = 4  # bounds the memory when every turn is slow
MOST_PAUSED = 20  # half-done work holds memory too, so beyond this it is finished before more is begun
CROWD = 12  # waiting requests

_lock = threading.Lock()


@dataclass(eq=False)
class _Turn:
    due: float
    resumed: bool = False  # it has its memory already, so MOST_AT_ONCE does not keep it out
    begun: bool = False
    since: float = 0
    called: threading.Condition = field(default_factory=lambda: threading.Condition(_lock))


_waiting: list[_Turn] = []
_running: list[_Turn] = []  # oldest first
_mine: ContextVar[_Turn | None] = ContextVar("turn", default=None)


@contextmanager
def in_turn(*, can_wait: bool = False) -> Iterator[None]:
    _exchange(_Turn(time.perf_counter() + can_wait * DEFERRED_SECONDS))
    try:
        yield
    finally:
        _exchange(None)


def let_others_pass() -> None:
    """Call between the steps of long work. Outside a request it does nothing."""
    if _waiting and (mine := _mine.get()) and (now := time.perf_counter()) - mine.since > SLICE_SECONDS:
        with _lock:
            paused = sum(turn.resumed for turn in _waiting)
        if paused < MOST_PAUSED:
            _exchange(_Turn(now + DEFERRED_SECONDS, resumed=True))


def is_crowded() -> bool:
    """Whether to leave out work that only fills the wait for a job."""
    return len(_waiting) > CROWD


@contextmanager
def standing_aside() -> Iterator[None]:
    """For a wait. The request gives up its turn, and queues again afterwards."""
    had_turn = _mine.get() is not None
    _exchange(None)
    try:
        yield
    finally:
        if had_turn:
            _exchange(_Turn(time.perf_counter()))


@contextmanager
def holding(lock: Any) -> Iterator[None]:
    """`with lock`, for one that is held during long work. Its holder may queue, so every request takes it this way."""
    if not lock.acquire(blocking=False):
        with standing_aside():
            lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _exchange(wanted: _Turn | None) -> None:
    """End this request's turn, if it has one, and wait for the wanted one."""
    with _lock:
        if mine := _mine.get():
            _running.remove(mine)
        _mine.set(wanted)
        _waiting.extend([wanted] if wanted else [])
        _admit()
        while wanted and not wanted.begun:
            # Only the first in the list watches the clock: hundreds that did would take the time that they wait for.
            left = PATIENCE_SECONDS - (time.perf_counter() - _running[-1].since) % PATIENCE_SECONDS
            wanted.called.wait(left if wanted is _waiting[0] else None)
            _admit()


def _admit() -> None:
    now = time.perf_counter()
    if _running and now - _running[-1].since < PATIENCE_SECONDS:
        return
    if allowed := [turn for turn in _waiting if turn.resumed or len(_running) < MOST_AT_ONCE]:
        turn = min(allowed, key=lambda each: each.due)
        turn.begun, turn.since = True, now
        turn.called.notify()
        if turn is _waiting[0] and len(_waiting) > 1:
            _waiting[1].called.notify()  # to take over the clock
        _waiting.remove(turn)
        _running.append(turn)
