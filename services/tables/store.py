"""Uploaded tables on disk. docs/tables.md specifies the format: every later release must open what this one wrote."""

import hashlib
import hmac
import io
import json
import os
import re
import secrets
import zipfile
import zlib
from pathlib import Path

import numpy as np
from filelock import FileLock

from data.table import Column, Roles, Table
from models.arrays import Floats
from models.errors import CannotFit
from services.config import Config

FORMAT = 1
KEY = re.compile(r"[0-9a-f]{32}")
BLOCK_BYTES = 4096  # the least that a file takes up, so that tiny tables cannot fill a disk under the limit


class StoreFull(Exception):
    pass


class Store:
    def __init__(self, config: Config) -> None:
        self._folder = config.home / "tables"
        self._limit_mb = config.tables_mb

    def path(self, key: str) -> Path:
        """The key is a secret, so a listing of the folder does not give it away."""
        return self.file(_digest(key)[:32])

    def file(self, stem: str) -> Path:
        return self._folder / f"{stem}.zip"

    def save(self, table: Table) -> tuple[str, str]:
        """The key for links, and the secret that deletes the table. Only its chosen columns are kept."""
        return self.save_packed(pack(table))

    def save_packed(self, packed: bytes) -> tuple[str, str]:
        secret = secrets.token_hex(24)
        key = _key_of(secret)
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(self._folder / "lock"):
            used = sum(_on_disk(path.stat().st_size) for path in self._folder.glob("*.zip"))
            if used + _on_disk(len(packed)) > self._limit_mb << 20:
                raise StoreFull(f"The server's store of tables is full ({self._limit_mb:,} MB)")
            write_atomically(self.path(key), packed, self._folder / "incoming")
        return key, secret

    def delete(self, key: str, secret: str) -> bool:
        """False without the uploader's secret. Raises FileNotFoundError if the table is gone."""
        if not hmac.compare_digest(_key_of(secret).encode(), key.encode()):
            return False
        self.path(key).stat()
        with FileLock(self._folder / "lock"):  # a save may be adding up the files' sizes
            self.path(key).unlink()
        return True


def write_atomically(path: Path, content: bytes, scratch: Path) -> None:
    """A reader, or a start after a crash, finds the whole file or none. `scratch` is on the same file system."""
    try:
        with scratch.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def pack(table: Table) -> bytes:
    kept = [column for column in table.columns if column.name in (*table.chosen, table.roles.time)]
    about = {
        "format": FORMAT,
        "title": table.title,
        "rows": len(table),
        "columns": [{"name": each.name, "type": each.type, "levels": each.levels} for each in kept],
        "target": table.roles.target,
        "features": table.roles.features,
        "task": table.roles.task,
        "ordered": table.roles.ordered,
        "time": table.roles.time,
    }
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("table.json", json.dumps(about))
        with archive.open("values.f64", "w") as values:
            for column in kept:
                values.write(column.values.astype("<f8").tobytes())
    return packed.getvalue()


def unpack(path: Path, key: str) -> Table:
    try:
        with zipfile.ZipFile(path) as archive:
            about = json.loads(archive.read("table.json"))
            if about["format"] > FORMAT:
                raise CannotFit("A later release of Glassbox stored it. Upgrade this server.")
            with archive.open("values.f64") as values:
                columns = tuple(
                    Column(
                        each["name"],
                        each["type"],
                        _floats(values.read(8 * about["rows"]), about["rows"]),
                        tuple(each["levels"]),
                    ).compact()
                    for each in about["columns"]
                )
        roles = Roles(about["target"], tuple(about["features"]), about["task"], about["ordered"], about["time"])
        return Table(about["title"], columns, roles, key=key)
    except CannotFit:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError):
        raise CannotFit("Its file on the server is damaged. Upload it again.") from None


def _floats(content: bytes, count: int) -> Floats:
    return np.frombuffer(content, "<f8", count)


def _on_disk(size: int) -> int:
    return -(-size // BLOCK_BYTES) * BLOCK_BYTES


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def _key_of(secret: str) -> str:
    """One-way: the link proves nothing about the secret, and the server need not keep it."""
    return _digest(secret)[:32]
