"""Where the board lies: in a folder, or in Redis. Every method raises Unavailable when that place fails."""

import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol, TypeVar

from filelock import FileLock

from services.folders import BoundedFolder, write_whole
from services.outages import Breaker, connect_redis

R = TypeVar("R")

PARCEL_BYTES = 256 << 20
PARCEL_SECONDS = 3600  # the board deletes its parcels; this is for those that a crash leaves behind
LEAVE_FREE = 16 << 20  # a job is not started where its result is unlikely to fit


class Store(Protocol):
    """One small ledger, changed atomically, and parcels: tasks, partial results and results."""

    def ledger(self) -> bytes | None: ...
    def change_ledger(self, change: Callable[[bytes | None], tuple[bytes, R]]) -> R:
        """`change` gives the new ledger and what to return. It may be called more than once."""

    def get(self, name: str) -> bytes | None: ...
    def put(self, name: str, parcel: bytes) -> None: ...
    def delete(self, name: str) -> None: ...


class DiskStore:
    def __init__(self, folder: Path, parcel_bytes: int = PARCEL_BYTES) -> None:
        self._ledger = folder / "ledger"
        self._parcels = BoundedFolder(folder / "parcels", parcel_bytes)
        self._one_thread = threading.Lock()  # threads queue here, since a file lock is polled
        self._guard = Breaker("The job folder", (OSError,))

    def ledger(self) -> bytes | None:
        return self._guard(self._read)

    def change_ledger(self, change: Callable[[bytes | None], tuple[bytes, R]]) -> R:
        def locked() -> R:
            self._make_folder()
            with self._one_thread, FileLock(self._ledger.with_suffix(".lock")).acquire(5, poll_interval=0.001):
                ledger, result = change(self._read())
                write_whole(self._ledger, ledger, LEAVE_FREE)
            return result

        return self._guard(locked)

    def get(self, name: str) -> bytes | None:
        return self._guard(lambda: self._parcels.read(name))

    def put(self, name: str, parcel: bytes) -> None:
        self._guard(self._make_folder)
        self._guard(lambda: self._parcels.write(name, parcel))

    def delete(self, name: str) -> None:
        self._parcels.delete(name)

    def sweep(self) -> None:
        self._guard(lambda: self._parcels.trim(unused_seconds=PARCEL_SECONDS))

    def _make_folder(self) -> None:
        self._ledger.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # parcels are pickles

    def _read(self) -> bytes | None:
        try:
            return self._ledger.read_bytes()
        except FileNotFoundError:
            return None
        except PermissionError:  # on Windows, while the file is being replaced
            time.sleep(0.01)
            return self._ledger.read_bytes()


class RedisStore:
    def __init__(self, url: str, prefix: str) -> None:
        from redis import RedisError

        self._redis: Any = connect_redis(url)
        self._prefix, self._ledger = prefix, f"{prefix}ledger"
        self._one_thread = threading.Lock()
        self._guard = Breaker("The job board in Redis", (RedisError, OSError), self._redis.ping)

    def ledger(self) -> bytes | None:
        return self.get("ledger")

    def change_ledger(self, change: Callable[[bytes | None], tuple[bytes, R]]) -> R:
        def attempt(transaction: Any) -> R:  # repeated if another got in between, so a dying process leaves no lock
            ledger, result = change(transaction.get(self._ledger))
            transaction.multi()
            transaction.set(self._ledger, ledger, ex=PARCEL_SECONDS)
            return result

        with self._one_thread:
            return self._guard(lambda: self._redis.transaction(attempt, self._ledger, value_from_callable=True))

    def get(self, name: str) -> bytes | None:
        return self._guard(lambda: self._redis.get(self._prefix + name))

    def put(self, name: str, parcel: bytes) -> None:
        self._guard(lambda: self._redis.set(self._prefix + name, parcel, ex=PARCEL_SECONDS))

    def delete(self, name: str) -> None:
        self._guard(lambda: self._redis.delete(self._prefix + name))
