"""Cached model services. A lab wraps each model function as a stage, and its view calls them like plain functions.

    fit = stage(svm.fit)                         # cached
    search = job(landscape.search, "Searching")  # cached, and run by the job pool

Arguments may be numbers, strings, arrays, module-level functions, and tuples or dataclasses of those.
Results are shared between requests, so nothing may change them.
"""

import copy
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, ParamSpec, TypeVar, overload
from weakref import WeakValueDictionary

from models.errors import CannotFit
from models.progress import Steps, finish
from services import runtime
from services.jobs.board import Task
from services.keys import call_key, labelled
from services.turnstile import holding, let_others_pass
from services.visitors import asker

P = ParamSpec("P")
R = TypeVar("R")

WORTH_SHARING_SECONDS = 0.02  # anything quicker is cheaper to recompute than to store


class NothingYet(Exception):
    """A job that the view needs has no result so far, not even a partial one."""


@dataclass
class Visit:
    """One request's dealings with the job pool."""

    watcher: str
    settled: bool = True  # False while a slider is held: jobs start on release
    cancelled: bool = False
    waiting_for: dict[str, tuple[str, float]] = field(default_factory=dict)  # key → (label, share done)
    put_off: bool = False  # a job was needed and not started


_visit: ContextVar[Visit] = ContextVar("visit")


@contextmanager
def visiting(visit: Visit) -> Iterator[None]:
    token = _visit.set(visit)
    try:
        yield
    finally:
        _visit.reset(token)


@overload
def stage(function: Callable[P, Steps[R]]) -> Callable[P, R]: ...
@overload
def stage(function: Callable[P, R]) -> Callable[P, R]: ...
def stage(function: Callable[P, Any]) -> Callable[P, Any]:
    @wraps(function)
    def cached(*args: P.args, **kwargs: P.kwargs) -> Any:
        return _compute_once(call_key(function, args, kwargs), Task(function, args, kwargs))

    return cached


@overload
def job(function: Callable[P, Steps[R]], title: str, *, when: Callable[P, bool] | None = None) -> Callable[P, R]: ...
@overload
def job(function: Callable[P, R], title: str, *, when: Callable[P, bool] | None = None) -> Callable[P, R]: ...
def job(function: Callable[P, Any], title: str, *, when: Callable[P, bool] | None = None) -> Callable[P, Any]:
    """A stage for work of about half a second or more; `when` says from the arguments whether this call is.

    The function lives at the top level of a module in models/. If it yields `Progress`, the view is given each
    partial result in turn. Outside a request it simply runs.
    """

    @wraps(function)
    def cached(*args: P.args, **kwargs: P.kwargs) -> Any:
        key, task = call_key(function, args, kwargs), Task(function, args, kwargs)
        visit = _visit.get(None)
        if when and not when(*args, **kwargs):
            return _compute_once(key, task)
        if visit is None:  # `glassbox warm`: however quick it was, a request would send it to the pool
            return _compute_once(key, task, always_share=True)
        kept = _look_up(key)
        return kept.open() if kept else _follow_job(key, task, title, visit)

    return cached


@dataclass(frozen=True)
class _Kept:
    """What a call came to. None is a result like any other, and so is a job's finding that there is no model."""

    outcome: Any

    def open(self) -> Any:
        if isinstance(self.outcome, CannotFit):
            raise copy.copy(self.outcome)  # the kept one would collect every request's traceback
        return self.outcome


_computing: WeakValueDictionary[str, Any] = WeakValueDictionary()
_computing_lock = threading.Lock()
_quick: dict[Callable[..., Any], bool] = {}  # whether each function's last call was too quick to be worth sharing


def _compute_once(key: str, task: Task, *, always_share: bool = False) -> Any:
    results = runtime.current().results
    if kept := results.recall(key):
        return kept.open()
    with _computing_lock:
        turn = _computing.setdefault(key, threading.RLock())
    # Equal requests wait for the first one: in this process and, unless the work is quick, in all the others.
    with holding(turn), nullcontext() if _quick.get(task.function) else results.turn(key):
        if not (kept := _look_up(key)):
            started = time.thread_time()
            result = finish(task.start(), let_others_pass)
            quick = _quick[task.function] = time.thread_time() - started < WORTH_SHARING_SECONDS
            kept = _keep(key, result, share=always_share or not quick)
    return kept.open()


def _look_up(key: str) -> _Kept | None:
    results = runtime.current().results
    kept = results.recall(key)
    if not kept and (kept := results.fetch(key)):
        results.remember(key, kept)
    return kept


def _keep(key: str, outcome: Any, *, share: bool) -> _Kept:
    results, kept = runtime.current().results, _Kept(labelled(outcome, key))
    results.remember(key, kept)
    if share:
        results.store(key, kept)
    return kept


def _follow_job(key: str, task: Task, title: str, visit: Visit) -> Any:
    jobs = runtime.current().jobs
    status = None if visit.cancelled else jobs.watch(key, task, asker(visit.watcher), start=visit.settled)
    if status is None:
        visit.put_off = True
        raise NothingYet
    if status.state == "done":
        return _keep(key, status.result, share=True).open()
    waits = {"held": "Waiting for your other computations", "queued": "Waiting for a free worker"}
    visit.waiting_for[key] = waits.get(status.state, title), status.share
    if status.result is None:
        raise NothingYet
    return status.result
