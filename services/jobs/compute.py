"""The process that computes jobs, at low priority. It talks only to its runner, so it never holds a lock that a
web worker needs, and it can be killed at any moment.

It receives a pickled task, or STOP. It sends (kind, share, pickled value): "started", any number of "progress", and
then one of "done", "failed" and "stopped".
"""

import importlib
import logging
import multiprocessing
import os
import pickle
import pkgutil
import signal
import sys
import threading
import time
from collections.abc import Generator
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

import psutil

import models
from models.errors import CannotFit

log = logging.getLogger(__name__)

STOP = b""
REPORT_SECONDS = 0.08
NICENESS = 10


class _Stopped(Exception):
    pass


def compute_for(runner: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the server; this process follows it
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    _give_way()
    unloaded = [module.name for module in pkgutil.walk_packages(models.__path__, "models.")]
    with suppress(EOFError, ConnectionError):
        while True:
            while unloaded and not runner.poll():  # in idle time, so that a first job starts at once
                importlib.import_module(unloaded.pop())
            if (task := runner.recv_bytes()) != STOP:
                runner.send(_outcome(task, runner))


def _give_way() -> None:
    with suppress(psutil.AccessDenied):  # already lower than that
        psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", NICENESS))
    # A nice process still ends its time slice first. An idle one is interrupted at once, and its core counts as free.
    if sys.platform == "linux":
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))


def _outcome(task: bytes, runner: Connection) -> tuple[str, float, bytes | None]:
    try:
        return "done", 1.0, pickle.dumps(_run(pickle.loads(task), runner), protocol=5)
    except CannotFit as refusal:
        return "done", 1.0, pickle.dumps(refusal)
    except _Stopped:
        return "stopped", 0.0, None
    except Exception:
        log.exception("A job failed")
        return "failed", 0.0, None


def _run(task: Any, runner: Connection) -> Any:
    runner.send(("started", 0.0, None))
    steps = task.start()
    if not isinstance(steps, Generator):
        return steps
    next_report = 0.0
    while True:
        try:
            progress = next(steps)
        except StopIteration as end:
            return end.value
        if (now := time.monotonic()) >= next_report:
            if runner.poll():  # during a job, the only message is STOP
                raise _Stopped
            partial = pickle.dumps(progress.partial(), protocol=5) if progress.partial else None
            runner.send(("progress", float(progress.share), partial))
            # Reports take at most a tenth of the time, however large the partial result is.
            next_report = now + max(REPORT_SECONDS, 10 * (time.monotonic() - now))


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
