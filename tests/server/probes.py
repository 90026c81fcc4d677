"""Work that a test can count, hold up and release, through files in a folder of its own."""

import os
import re
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from models.errors import CannotFit
from models.progress import Progress


@dataclass(frozen=True)
class Answer:
    values: np.ndarray
    finished: bool = True


def squares(folder, n):
    """Takes enough processor time to be worth sharing."""
    note(folder, "started", n)
    began = time.thread_time()
    while time.thread_time() - began < 0.1:
        pass
    return Answer(np.arange(n) ** 2)


def squares_when_released(folder, n, manner):
    note(folder, "started", n)
    try:
        if manner == "refuses":
            raise CannotFit("No model here.")
        if manner == "breaks":
            raise KeyError("a bug")
        if manner == "crashes":
            os._exit(1)
        if manner == "hogs":  # for ages, and without ever letting another thread run
            re.match("(a+)+b", "a" * 80)
        while not (Path(folder) / "release").exists():
            yield Progress(0.5, lambda: Answer(np.arange(n // 2) ** 2, finished=False))
            time.sleep(0.02)
    finally:
        note(folder, "ended", n)
    return Answer(np.arange(n) ** 2)


def hold_until_released(folder, n):
    note(folder, "started", n)
    while not (Path(folder) / "release").exists():
        time.sleep(0.02)
    return "Released."


def note(folder, event, n):
    with (Path(folder) / f"{event}-{n}").open("a") as file:
        file.write(f"{os.getpid()}\n")
