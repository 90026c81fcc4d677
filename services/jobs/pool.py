"""The local pool: one small process with a runner for each job worker.

It holds a lock in the board's folder for as long as it lives. Any web worker starts it when the lock is free, so
there is one pool however many web workers there are, and it comes back if it is killed.
"""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil
from filelock import FileLock, Timeout

from services.folders import use_version
from services.jobs.board import Board
from services.jobs.run import Runner
from services.jobs.stores import DiskStore
from services.outages import Unavailable

KEEP_OTHER_VERSIONS_SECONDS = 60  # a living pool marks its folder far more often


class LocalPool:
    def __init__(self, folder: Path, size: int, time_limit: float) -> None:
        self._folder = folder
        # The pool ends when this process does. Web workers that are forked from it may come and go.
        self._command = [sys.executable, "-m", __name__, str(folder), str(size), str(time_limit), str(os.getpid())]
        self._child: subprocess.Popen[bytes] | None = None
        self._waking = threading.Lock()

    def wake(self) -> None:
        with self._waking, suppress(OSError):  # the lock is held, or the folder fails and the board will say so
            if self._child is None or self._child.poll() is not None:
                self._folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                with FileLock(self._folder / "pool.lock", timeout=0):
                    pass
                self._child = subprocess.Popen(self._command, cwd=Path(__file__).parents[2], stdin=subprocess.DEVNULL)
                threading.Thread(target=self._child.wait, daemon=True).start()  # or one that came second stays a zombie


def _work(lock: Path, size: int, time_limit: float, owner: psutil.Process) -> None:
    closing, store = threading.Event(), DiskStore(lock.parent)
    board = Board(store)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the server; this process follows it
    signal.signal(signal.SIGTERM, lambda *_: closing.set())

    def run_jobs() -> None:
        runner = Runner(board, time_limit, closing)
        while not closing.is_set():
            if not runner.run_next():
                time.sleep(0.02)
        runner.close()

    threads = [threading.Thread(target=run_jobs) for _ in range(size)]
    for thread in threads:
        thread.start()
    try:
        held = lock.stat().st_ino  # if the folder is deleted, another pool takes over with a new lock
        while _is_alive(owner) and lock.stat().st_ino == held and all(thread.is_alive() for thread in threads):
            use_version(lock.parent, KEEP_OTHER_VERSIONS_SECONDS)
            with suppress(Unavailable):
                board.tidy()
                store.sweep()
            time.sleep(0.25)
    finally:
        closing.set()
        for thread in threads:
            thread.join()


def _is_alive(process: psutil.Process) -> bool:
    return process.is_running() and process.status() != psutil.STATUS_ZOMBIE


if __name__ == "__main__":
    lock_file = Path(sys.argv[1]) / "pool.lock"
    # Another pool came first, the folder has gone, or the server has.
    with suppress(Timeout, FileNotFoundError, psutil.NoSuchProcess), FileLock(lock_file, timeout=0.2):
        _work(lock_file, int(sys.argv[2]), float(sys.argv[3]), psutil.Process(int(sys.argv[4])))
