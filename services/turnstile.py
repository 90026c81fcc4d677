"""The requests of one web process compute one at a time, and those that a student is waiting on go first.

Threads that compute side by side hand over the interpreter's lock at every NumPy call, so that each takes several
times as long. Here long work lets others pass between its steps, and work that has no steps is not waited for.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

DEFERRED_SECONDS = 0.1  # what can wait counts as having come this much later, so it is passed but never starved
SLICE_SECONDS = 0.002  # the least that work in steps gets at a time
PATIENCE_SECONDS = 0.025  # a turn that lasts longer is slow, or is itself waiting, and the next begins beside it
MOST_AT_ONCE = 4  # bounds the memory when every turn is slow


@dataclass(eq=False)
class _Turn:
    due: float
    resumed: bool = False  # slow turns may be waiting for its result, so they must not keep it out
    since: float = 0
    begun: threading.Event = field(default_factory=threading.Event)


_lock = threading.Lock()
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
        _exchange(_Turn(now + DEFERRED_SECONDS, resumed=True))


def _exchange(wanted: _Turn | None) -> None:
    """End this request's turn, if it has one, and wait for the wanted one."""
    with _lock:
        if mine := _mine.get():
            _running.remove(mine)
        _waiting.extend([wanted] if wanted else [])
        _admit()
    _mine.set(wanted)
    while wanted and not wanted.begun.wait(PATIENCE_SECONDS):
        with _lock:
            _admit()


def _admit() -> None:
    now = time.perf_counter()
    if _running and now - _running[-1].since < PATIENCE_SECONDS:
        return
    if allowed := [turn for turn in _waiting if turn.resumed or len(_running) < MOST_AT_ONCE]:
        turn = min(allowed, key=lambda each: each.due)
        turn.since = now
        _waiting.remove(turn)
        _running.append(turn)
        turn.begun.set()
