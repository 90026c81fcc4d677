"""Running one job from the board. Every kind of worker process calls `run_next`."""

import faulthandler
import logging
import os
import sys
import threading
import time
from collections.abc import Generator
from typing import Any

from models.errors import CannotFit
from services.jobs.board import Board, Claim, JobFailed

log = logging.getLogger(__name__)

REPORT_SECONDS = 0.08
GRACE_SECONDS = 1.5  # about what a fresh worker takes to start, so waiting longer for a stopped job gains nothing


class _Stopped(Exception):
    pass


def run_next(board: Board, time_limit: float) -> bool:
    """Run the oldest waiting job, if there is one. Ends the process if that job will not stop when told to."""
    claim = board.claim()
    if claim is None:
        return False
    stop, ended = threading.Event(), threading.Event()
    threading.Thread(target=_supervise, args=(board, claim, time_limit, stop, ended), daemon=True).start()
    # The supervisor needs the interpreter lock, which compiled code can hold for ever. This timer does not.
    faulthandler.dump_traceback_later(time_limit + 2 * GRACE_SECONDS, exit=True, file=sys.__stderr__ or 2)
    try:
        board.conclude(claim, _run(board, claim, stop))
    except _Stopped:
        pass
    except CannotFit as error:
        board.conclude(claim, error=error)
    except Exception:
        log.exception("A job failed")
        board.conclude(claim, error=JobFailed("This computation failed on the server. Its log has the cause."))
    finally:
        ended.set()
        faulthandler.cancel_dump_traceback_later()
    return True


def _run(board: Board, claim: Claim, stop: threading.Event) -> Any:
    steps = claim.task.start()
    if not isinstance(steps, Generator):
        return steps
    next_report = 0.0
    while not stop.is_set():
        try:
            progress = next(steps)
        except StopIteration as end:
            return end.value
        if (now := time.monotonic()) >= next_report:
            board.report(claim, progress.share, progress.partial() if progress.partial else None)
            # Reports take at most a tenth of the time, however large the partial result is.
            next_report = now + max(REPORT_SECONDS, 10 * (time.monotonic() - now))
    raise _Stopped


def _supervise(board: Board, claim: Claim, time_limit: float, stop: threading.Event, ended: threading.Event) -> None:
    deadline = time.monotonic() + time_limit
    while not ended.wait(0.1):
        if time.monotonic() > deadline:
            message = f"This computation passed the server's limit of {time_limit:g} seconds. Try smaller settings."
            board.conclude(claim, error=JobFailed(message))
        if not board.report(claim):
            stop.set()
            if not ended.wait(GRACE_SECONDS):
                os._exit(1)
