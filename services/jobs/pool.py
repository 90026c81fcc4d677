"""The local pool of job workers.

Each worker holds a lock on one of a fixed number of slot files for as long as it lives. Any web worker may fill a
free slot, so the pool stays bounded and heals itself with no supervisor that could die.
"""

import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import psutil
from filelock import FileLock, Timeout

from services.config import ROOT


class LocalPool:
    def __init__(self, folder: Path, size: int, time_limit: float) -> None:
        self._slots = [folder / f"slot-{number}.lock" for number in range(size)]
        self._arguments = [str(time_limit), str(os.getpid())]  # the workers end when this process does
        self._children: list[subprocess.Popen[bytes]] = []
        self._checked = -1e9

    def wake(self) -> None:
        if time.monotonic() - self._checked < 0.5:
            return
        self._checked = time.monotonic()
        self._children = [child for child in self._children if child.poll() is None]
        for slot in self._slots:
            try:
                with FileLock(slot, timeout=0):
                    pass
            except Timeout:
                continue
            command = [sys.executable, "-m", __name__, str(slot), *self._arguments]
            self._children.append(subprocess.Popen(command, cwd=ROOT, stdin=subprocess.DEVNULL))


def _work(slot: Path, time_limit: float, owner: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the server; this process follows it
    threading.Thread(target=_exit_with, args=(owner,), daemon=True).start()
    import sklearn.ensemble  # noqa: F401  # loaded now, so that the first job starts at once

    from services.jobs.board import Board, DiskStore
    from services.jobs.run import run_next

    psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 19))  # sliders come first
    board = Board(DiskStore(slot.parent))
    while True:
        if not run_next(board, time_limit):
            time.sleep(0.02)


def _exit_with(owner: int) -> None:
    try:
        process = psutil.Process(owner)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.25)
    finally:
        os._exit(0)


if __name__ == "__main__":
    try:
        with FileLock(sys.argv[1], timeout=0.2):
            _work(Path(sys.argv[1]), float(sys.argv[2]), int(sys.argv[3]))
    except Timeout:
        pass  # another worker took the slot first
