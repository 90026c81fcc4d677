"""Folders of things that can be made again. Any of them may be deleted, filled or locked while the server runs."""

import atexit
import errno
import os
import re
import secrets
import shutil
import tempfile
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

_BLOCK = 4096  # the least that a file takes on disk


class BoundedFolder:
    """A file for each name, within a limit in bytes. The least recently used go first.

    Files appear whole or not at all, so processes share the folder with no lock and no index that could be damaged.
    """

    def __init__(self, path: Path, limit: int, leave_free: int = 0) -> None:
        self.path, self.limit, self._leave_free = path, limit, leave_free
        self._written = limit  # since the last trim; the first write trims

    def read(self, name: str) -> bytes | None:
        path = self.path / name
        try:
            content = path.read_bytes()
        except FileNotFoundError:
            return None
        with suppress(OSError):
            os.utime(path)
        return content

    def write(self, name: str, content: bytes) -> None:
        self._written += len(content) + _BLOCK
        if self._written > self.limit // 50:
            self.trim(room=len(content))
        write_whole(self.path / name, content, self._leave_free)

    def delete(self, name: str) -> None:
        with suppress(OSError):
            (self.path / name).unlink()

    def trim(self, room: int = 0, unused_seconds: float = float("inf")) -> None:
        """Go down to four fifths of the limit, which leaves ten processes room to write until their next trim."""
        self._written = 0
        files = []
        with suppress(FileNotFoundError), os.scandir(self.path) as entries:
            for entry in entries:
                with suppress(FileNotFoundError):
                    facts = entry.stat()
                    files.append((facts.st_mtime, facts.st_size + _BLOCK, entry.name))
        for used, size, name in sorted(files, reverse=True):
            room += size
            if room > 0.8 * self.limit or time.time() - used > unused_seconds:
                self.delete(name)


def write_whole(path: Path, content: bytes, leave_free: int = 0) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if shutil.disk_usage(path.parent).free < len(content) + leave_free:
        raise OSError(errno.ENOSPC, "The disk is nearly full", str(path.parent))
    draft = path.with_name(f"draft-{secrets.token_hex(8)}")
    try:
        draft.write_bytes(content)
        for _ in range(50 if os.name == "nt" else 0):  # Windows cannot replace a file while it is being read
            with suppress(PermissionError):
                draft.replace(path)
                return
            time.sleep(0.002)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def is_writable(folder: Path) -> bool:
    probe = folder / f"probe-{os.getpid()}"
    try:
        write_whole(probe, b"", leave_free=16 << 20)
        probe.unlink()
    except OSError:
        return False
    return True


def use_version(folder: Path, keep_seconds: float) -> None:
    """Mark this version's folder as in use, and remove other versions' folders that have been unused for that long."""
    with suppress(OSError):
        os.utime(folder)
        for other in folder.parent.iterdir():
            if re.fullmatch("[0-9a-f]{16}", other.name) and time.time() - other.stat().st_mtime > keep_seconds:
                shutil.rmtree(other, ignore_errors=True)


@cache
def temporary_folder() -> Path:
    """For when the usual folder cannot be written. Whoever first needs it makes it, with mode 0o700."""
    folder, owner = Path(tempfile.gettempdir()) / f"glassbox-{secrets.token_hex(12)}", os.getpid()

    @atexit.register
    def remove() -> None:
        if os.getpid() == owner:  # and not a web worker that was forked from it
            shutil.rmtree(folder, ignore_errors=True)

    return folder
