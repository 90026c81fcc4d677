"""Every table that a lab can take, by the key that stands for it in links.

A bundled table's key is its name, a course table's is its file name, and an upload's is 32 random hex digits.
"""

import io
from functools import cache
from pathlib import Path

import xxhash

from data.bundled import BUNDLED, bundled_table
from data.reading.options import Unreadable, corrections_path, options_for_file
from data.reading.reader import read_file
from data.table import Table
from models.errors import CannotFit
from services import runtime
from services.keys import label, set_key_prefix
from services.process import code_version
from services.tables import apart, shelf
from services.tables.store import KEY, Store, unpack

SUFFIXES = (".csv", ".tsv", ".txt", ".data", ".dat", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
GONE = "There is no such table on this server: the link is incomplete, or its uploader has deleted it."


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
        table = _opened([path], lambda: (unpack(path, key), key))
        set_key_prefix(path.stem)
        return table
    if found := course_table(key):
        return found
    raise CannotFit(GONE)


def forget_upload(path: Path) -> None:
    """Once its file has gone: the open table, and every result that was computed from it."""
    shelf.drop(path)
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


def _read_course_file(path: Path) -> tuple[Table, str]:
    """Reading can take seconds, so all workers share the outcome."""
    results = runtime.current().results
    try:
        content, options = read_file(path), options_for_file(path)
        about = f"{code_version()} {path.name} {options.model_dump_json()}"
        digest = xxhash.xxh3_128_hexdigest(about.encode() + xxhash.xxh3_128_digest(content))
        if not (table := results.fetch(digest)):
            table = apart.run(apart.for_course, io.BytesIO(content), options, path.name, path.stem)
            results.store(digest, table)
    except Unreadable as problem:
        raise CannotFit(f"{path.name} in the course folder cannot be read. {problem}") from None
    return table, digest


def _opened(paths: list[Path], load: shelf.Load) -> Table:
    """The files are looked at on every call, so that all workers see a deletion or an edit at once."""
    stamp = tuple((path, (stat := path.stat()).st_mtime_ns, stat.st_size) for path in paths if path.exists())
    if not stamp or stamp[0][0] != paths[0]:
        raise CannotFit(GONE)
    return shelf.take(stamp, load)


@cache
def _bundled(key: str) -> Table:
    label(table := bundled_table(key), f"table {key}")  # so that a stage never hashes its cells
    return table
