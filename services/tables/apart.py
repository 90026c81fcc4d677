"""What the server does with a file's bytes. A large file is read by a process that then ends.

Reading 25 MB takes some 200 MB, which a web worker would not get back from Python's heap.
"""

import os
import pickle
import shutil
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import IO, Any, TypeVar

from data import socr
from data.reading.options import Options, Unreadable, check_size
from data.reading.reader import read
from data.reading.report import reading_report
from data.table import Table
from services.config import ROOT
from services.tables.store import pack

R = TypeVar("R")

LARGE_BYTES = 1 << 20  # under this, starting a process takes longer than the reading


def preview(content: bytes, options: Options) -> dict[str, Any]:
    return reading_report(read(content, options), options)


def packed(content: bytes, options: Options, title: str) -> tuple[bytes, str, int]:
    """The table as it is stored, its title and its number of rows."""
    table = read(content, options).table(options, title)
    return pack(table), table.title, len(table)


def for_course(content: bytes, options: Options, name: str, title: str) -> Table:
    try:
        reading = read(content, options)
    except Unreadable as problem:
        if problem.option != "months":
            raise
        # Lessons link to files whose Jan-05 has always been a month. `glassbox inspect` asks about those.
        reading = read(content, options.model_copy(update={"months": True}))
    published = socr.PUBLISHED.get(name)
    if published and options.target is None and published.target in reading.unused:
        options = options.model_copy(update={"target": published.target})
    table = reading.table(options, title)
    columns = tuple(column.compact() for column in table.columns)
    return replace(table, columns=columns, key=name, credit=socr.CREDIT if published else "")


def run(work: Callable[..., R], file: IO[bytes], *arguments: Any) -> R:
    """One of the functions above, on the file's content. Raises Unreadable."""
    size = file.seek(0, os.SEEK_END)
    check_size(size)
    file.seek(0)
    if size < LARGE_BYTES:
        return work(file.read(), *arguments)
    outcome: Any = Unreadable("The server failed while it read this file, perhaps for lack of memory.")
    command = [sys.executable, "-c", f"import {__name__}; {__name__}._serve()"]
    with (
        suppress(BrokenPipeError, EOFError, pickle.UnpicklingError),
        subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child,
    ):
        assert child.stdin and child.stdout
        pickle.dump((work, arguments), child.stdin)
        shutil.copyfileobj(file, child.stdin)
        child.stdin.close()
        outcome = pickle.load(child.stdout)
    if isinstance(outcome, Unreadable):
        raise outcome
    return outcome


def _serve() -> None:
    work, arguments = pickle.load(sys.stdin.buffer)
    try:
        outcome = work(sys.stdin.buffer.read(), *arguments)
    except Unreadable as problem:
        outcome = problem
    pickle.dump(outcome, sys.stdout.buffer, protocol=5)
