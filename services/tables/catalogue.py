"""Every table that a lab can take, by the key that stands for it in links.

A bundled table's key is its name, a course table's is its file name, and an upload's is 32 random hex digits.
"""

import threading
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path

import xxhash
from cachetools import LRUCache

from data import socr
from data.bundled import BUNDLED, bundled_table
from data.reading.options import MOST_CELLS, Options, Unreadable, corrections_path, options_for_file
from data.reading.reader import Reading, read, read_file
from data.table import Table
from models.errors import CannotFit
from services import runtime
from services.keys import label, set_key_prefix
from services.tables.store import KEY, Store, unpack
from services.turnstile import holding

SUFFIXES = (".csv", ".tsv", ".txt", ".data", ".dat", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
GONE = "There is no such table on this server: the link is incomplete, or its uploader has deleted it."

Stamp = tuple[tuple[Path, int, int], ...]  # each file, with its time and size

# Tables, or why they cannot be read, by the state of their files. There is room for the largest one.
_open: LRUCache[Stamp, Table | str] = LRUCache(1.1 * MOST_CELLS, getsizeof=lambda table: _cells(table))
_lock = threading.Lock()
_loading = threading.Lock()


def public_tables() -> dict[str, str]:
    """Key → title. Uploads are never listed."""
    return {key: about.title for key, about in BUNDLED.items()} | {key: key for key in course_files()}


def course_files() -> dict[str, Path]:
    folder = runtime.current().config.course_folder / "data"
    paths = sorted(folder.iterdir()) if folder.is_dir() else []
    # Editors and spreadsheets keep hidden files beside an open one.
    return {path.name: path for path in paths if path.suffix.lower() in SUFFIXES and path.name[0] not in ".~"}


def open_table(key: str) -> Table:
    """Raises CannotFit."""
    if key in BUNDLED:
        return _bundled(key)
    if KEY.fullmatch(key):
        path = Store(runtime.current().config).path(key)
        table = _opened([path], lambda: _labelled(unpack(path, key), key))
        set_key_prefix(path.stem)
        return table
    if found := course_table(key):
        return found
    raise CannotFit(GONE)


def forget_upload(path: Path) -> None:
    """Once its file has gone: the open table, and every result that was computed from it."""
    with _lock:
        for stamp in [stamp for stamp in _open if stamp[0][0] == path]:
            del _open[stamp]
    runtime.current().results.forget(path.stem)


def course_key(name: str) -> str | None:
    """The course folder's file of this name, however it is capitalized."""
    files = course_files()
    return name if name in files else next((key for key in files if key.casefold() == name.casefold()), None)


def course_table(name: str) -> Table | None:
    """None where the course folder has no such file. Raises CannotFit for one that cannot be read."""
    path = course_files().get(course_key(name) or "")
    if path is None:
        return None
    return _opened([path, corrections_path(path)], lambda: _read_course_file(path))


def _read_course_file(path: Path) -> Table:
    try:
        options = options_for_file(path)
        content = read_file(path)
        reading = _read_unasked(content, options)
        published = socr.PUBLISHED.get(path.name)
        if published and options.target is None and published.target in reading.unused:
            options = options.model_copy(update={"target": published.target})
        table = reading.table(options, path.stem)
    except Unreadable as problem:
        raise CannotFit(f"{path.name} in the course folder cannot be read. {problem}") from None
    table = replace(table, key=path.name, credit=socr.CREDIT if published else "")
    return _labelled(
        table, xxhash.xxh3_128_hexdigest(path.name.encode() + options.model_dump_json().encode() + content)
    )


def _read_unasked(content: bytes, options: Options) -> Reading:
    """Lessons link to course files whose Jan-05 has always been a month. `glassbox inspect` asks about those."""
    try:
        return read(content, options)
    except Unreadable as problem:
        if problem.option != "months":
            raise
        return read(content, options.model_copy(update={"months": True}))


def _opened(paths: list[Path], load: Callable[[], Table]) -> Table:
    """The files are looked at on every call, so that all workers see a deletion or an edit at once."""
    stamp = tuple((path, (stat := path.stat()).st_mtime_ns, stat.st_size) for path in paths if path.exists())
    if not stamp or stamp[0][0] != paths[0]:
        raise CannotFit(GONE)
    with _lock:
        table = _open.get(stamp)
    if table is None:
        with holding(_loading):  # a class that opens one link together loads it once
            with _lock:
                table = _open.get(stamp)
            try:
                table = table or load()
            except CannotFit as problem:
                table = str(problem)
            except OSError as error:
                raise CannotFit(f"The server cannot read its file: {error.strerror}.") from None
            with _lock:
                _open[stamp] = table
    if isinstance(table, str):
        raise CannotFit(table)
    return table


def _cells(table: Table | str) -> int:
    return 2000 + (0 if isinstance(table, str) else len(table) * len(table.columns))


@cache
def _bundled(key: str) -> Table:
    return _labelled(bundled_table(key), key)


def _labelled(table: Table, digest: str) -> Table:
    label(table, f"table {digest}")  # so that a stage never hashes its cells
    return table
