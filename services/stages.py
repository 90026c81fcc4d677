"""Cached model services. A lab wraps each model function as a stage, and its view calls them like plain functions.

    fit = stage(svm.fit)                         # cached
    search = job(landscape.search, "Searching")  # cached, and run by the job pool

Arguments may be numbers, strings, arrays, module-level functions, and tuples or dataclasses of those.
Results are shared between requests, so nothing may change them.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, ParamSpec, TypeVar, overload
from weakref import WeakValueDictionary

from models.progress import Steps, finish
from services import runtime
from services.jobs.board import Task
from services.keys import call_key, label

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


def stage(function: Callable[P, R]) -> Callable[P, R]:
    @wraps(function)
    def cached(*args: P.args, **kwargs: P.kwargs) -> R:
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
        if visit is None or (when and not when(*args, **kwargs)):
            return _compute_once(key, task)
        result = _look_up(key)
        return _follow_job(key, task, title, visit) if result is None else result

    return cached


_computing: WeakValueDictionary[str, Any] = WeakValueDictionary()
_computing_lock = threading.Lock()


def _compute_once(key: str, task: Task) -> Any:
    results = runtime.current().results
    if (result := results.recall(key)) is not None:
        return result
    with _computing_lock:
        turn = _computing.setdefault(key, threading.RLock())
    with turn:  # equal requests wait for the first one
        if (result := _look_up(key)) is None:
            started = time.thread_time()
            result = finish(task.start())
            _keep(key, result, share=time.thread_time() - started > WORTH_SHARING_SECONDS)
    return result


def _look_up(key: str) -> Any:
    results = runtime.current().results
    result = results.recall(key)
    if result is None and (result := results.fetch(key)) is not None:
        results.remember(key, result)
    return result


def _keep(key: str, result: Any, *, share: bool) -> None:
    results = runtime.current().results
    label(result, key)
    results.remember(key, result)
    if share:
        results.store(key, result)


def _follow_job(key: str, task: Task, title: str, visit: Visit) -> Any:
    board = runtime.current().jobs
    status = None if visit.cancelled else board.watch(key, task, visit.watcher, start=visit.settled)
    if status is None:
        visit.put_off = True
        raise NothingYet
    if status.done:
        _keep(key, status.result, share=True)
        return status.result
    visit.waiting_for[key] = title if status.started else "Waiting for a free worker", status.share
    if status.result is None:
        raise NothingYet
    return status.result
