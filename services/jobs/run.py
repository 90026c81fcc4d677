"""Running jobs from the board, one at a time. The local pool and the Celery worker are both made of runners."""

import logging
import multiprocessing
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from services.jobs.board import Board, Claim
from services.jobs.compute import STOP, compute_for
from services.outages import Unavailable

log = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 1
GRACE_SECONDS = 2  # about what a fresh process takes to start, so waiting longer for a stopped job gains nothing
LOADING_SECONDS = 300  # importing, and perhaps compiling, does not count against a job's time limit


class Runner:
    """Supervises one computing process. It stays responsive whatever that process does."""

    def __init__(self, board: Board, time_limit: float, closing: threading.Event) -> None:
        self._board, self._time_limit, self._closing = board, time_limit, closing
        self._sender = ThreadPoolExecutor(1)  # a large task fills the pipe until the process is ready to read it
        self._spawn()

    def run_next(self) -> bool:
        """Run the job whose turn it is, if there is one."""
        try:
            claim = None if self._closing.is_set() else self._board.claim()
            if claim:
                self._run(claim)
        except Unavailable:  # the watchers put the job back, here or on their standby board
            return False
        return claim is not None

    def close(self) -> None:
        self._process.kill()
        self._process.join()

    def _run(self, claim: Claim) -> None:
        if not self._process.is_alive():
            self._spawn()
        self._sender.submit(self._pipe.send_bytes, claim.task)
        self._busy = True
        try:
            self._supervise(claim)
        except (EOFError, OSError):
            log.warning("A job's process died")
            self.close()
            self._busy = False
            self._board.give_back(claim, died=not self._closing.is_set())
        finally:
            if self._busy:
                self._stop()

    def _supervise(self, claim: Claim) -> None:
        board, share, reported = self._board, 0.0, time.monotonic()
        deadline = time.monotonic() + LOADING_SECONDS
        while board.is_wanted(claim):
            kind, new_share, parcel = self._receive()
            now = time.monotonic()
            if kind == "done":
                return board.conclude(claim, parcel)
            if kind == "failed":
                return board.fail(claim, "This computation failed on the server. Its log has the cause.")
            if self._closing.is_set():
                return board.give_back(claim, died=False)
            if kind == "started":
                deadline = now + self._time_limit
            if now > deadline:
                limit = f"{self._time_limit:g} seconds"
                return board.fail(
                    claim, f"This computation passed the server's limit of {limit}. Try smaller settings."
                )
            if kind == "progress" or now - reported > HEARTBEAT_SECONDS:
                share, reported = max(share, new_share), now
                board.report(claim, share, parcel)
        return None

    def _receive(self) -> tuple[str, float, Any]:
        message = self._pipe.recv() if self._pipe.poll(0.1) else ("", 0.0, None)
        self._busy = message[0] not in ("done", "failed", "stopped")
        return message

    def _stop(self) -> None:
        """Ask first: a process that stops by itself keeps what it has loaded."""
        self._sender.submit(self._pipe.send_bytes, STOP)
        deadline = time.monotonic() + GRACE_SECONDS
        with suppress(EOFError, OSError):
            while self._busy and time.monotonic() < deadline and not self._closing.is_set():
                self._receive()
        if self._busy:
            self.close()
            if not self._closing.is_set():
                self._spawn()

    def _spawn(self) -> None:
        context = multiprocessing.get_context("spawn")  # this process has threads, so it must not fork
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=compute_for, args=(far_end,), daemon=True)
        self._process.start()
        self._busy = False
        far_end.close()
