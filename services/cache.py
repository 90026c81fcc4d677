"""Where results are kept: each process's bounded memory, in front of caches that all processes share."""

import pickle
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from cachetools import LRUCache
from flask import Flask
from flask_caching import Cache
from flask_caching.backends.base import BaseCache
from flask_caching.backends.rediscache import RedisCache

from services.config import Config
from services.folders import BoundedFolder
from services.outages import Breaker, Unavailable, connect_redis, seal, unseal
from services.turnstile import standing_aside

LEAVE_FREE = 64 << 20  # the end of the disk is for stored tables and jobs
REDIS_SECONDS = 30 * 86_400  # with an expiry, Redis's volatile-lru policy may evict an entry
TURN_SECONDS = 3  # the longest wait for another process, which may have died


class BoundedDiskCache(BaseCache):
    """A Flask-Caching backend for bytes, bounded in bytes. Its own file cache counts files."""

    def __init__(self, folder: Path, size_limit: int) -> None:
        super().__init__(default_timeout=0)
        self._files = BoundedFolder(folder, size_limit, LEAVE_FREE)

    @classmethod
    def factory(cls, app: Flask, config: dict[str, Any], args: list[Any], kwargs: dict[str, Any]) -> BaseCache:
        return cls(config["CACHE_DIR"], config["CACHE_SIZE_LIMIT"])

    def get(self, key: str) -> bytes | None:
        return self._files.read(key)

    def set(self, key: str, value: bytes, timeout: Any = None) -> bool:
        if len(value) > self._files.limit // 2:  # it would push out everything else
            return False
        self._files.write(key, value)
        return True

    def add(self, key: str, value: bytes, timeout: Any = None) -> bool:
        path = self._files.path / key
        path.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileNotFoundError):
            if timeout and time.time() - path.stat().st_mtime > timeout:
                path.unlink()
        with suppress(FileExistsError), path.open("xb") as file:
            file.write(value)
            return True
        return False

    def delete(self, key: str) -> bool:
        self._files.delete(key)
        return True

    def delete_from(self, prefix: str) -> None:
        for path in self._files.path.glob(f"{prefix}*"):
            self._files.delete(path.name)


class PrunableRedisCache(RedisCache):
    def delete_from(self, prefix: str) -> None:
        for key in self._write_client.scan_iter(f"{self.key_prefix}{prefix}*", count=5000):
            self._write_client.unlink(key)


class _Shared:
    """One shared cache. A folder that is full or read-only can still be read, so the two fail apart."""

    def __init__(
        self, name: str, server: Flask, options: dict[str, Any], ping: Callable[[], Any] | None = None
    ) -> None:
        self.cache = Cache(server, with_jinja2_ext=False, config=options).cache
        self.reading, self.writing = Breaker(f"Reading {name}", ping=ping), Breaker(f"Writing {name}", ping=ping)

    def get(self, key: str) -> bytes | None:
        with suppress(Unavailable):
            return unseal(key, self.reading(lambda: self.cache.get(key)))
        return None

    def change(self, action: Callable[[Any], Any], otherwise: bool) -> bool:
        with suppress(Unavailable):
            return bool(self.writing(lambda: action(self.cache)))
        return otherwise


class Results:
    """A failure of a shared cache costs a recomputation and nothing more."""

    def __init__(self, server: Flask, config: Config) -> None:
        self._memory: LRUCache[str, tuple[Any, int]] = LRUCache(config.memory_mb << 20, getsizeof=lambda e: e[1])
        self._lock = threading.Lock()
        on_disk = {
            "CACHE_TYPE": f"{__name__}.BoundedDiskCache",
            "CACHE_DIR": config.scratch_folder / "cache",
            "CACHE_SIZE_LIMIT": config.cache_mb << 20,
        }
        self._shared = [_Shared("the cache folder", server, on_disk)]
        if config.redis_url:  # the folder still serves what the image was warmed with, and stands in during an outage
            redis = connect_redis(config.redis_url.get_secret_value())
            in_redis = {
                "CACHE_TYPE": f"{__name__}.PrunableRedisCache",
                "CACHE_REDIS_HOST": redis,
                "CACHE_KEY_PREFIX": "glassbox:cache:",
                "CACHE_DEFAULT_TIMEOUT": REDIS_SECONDS,
            }
            self._shared.insert(0, _Shared("the Redis cache", server, in_redis, redis.ping))

    def recall(self, key: str) -> Any:
        """From this process's memory, or None."""
        with self._lock:
            return self._memory.get(key, (None,))[0]

    def remember(self, key: str, result: Any) -> None:
        size = _size_in_bytes(result)
        if size <= self._memory.maxsize:
            with self._lock:
                self._memory[key] = result, size

    def fetch(self, key: str) -> Any:
        """From a shared cache, or None."""
        for shared in self._shared:
            if content := shared.get(key):
                return pickle.loads(content)
        return None

    def store(self, key: str, result: Any) -> None:
        sealed = seal(key, pickle.dumps(result, protocol=5))
        for shared in self._shared:
            if shared.change(lambda cache: cache.set(key, sealed), otherwise=False):
                return

    def forget(self, prefix: str) -> None:
        """Every result whose key starts so, here and in the shared caches."""
        with self._lock:
            for key in [key for key in self._memory if key.startswith(prefix)]:
                del self._memory[key]
        for shared in self._shared:
            shared.change(lambda cache: cache.delete_from(prefix), otherwise=False)

    @contextmanager
    def turn(self, key: str) -> Iterator[None]:
        """Waits while another process has the turn for this key, and so is computing its result."""
        shared, name, deadline = self._shared[0], f"{key}-turn", time.monotonic() + TURN_SECONDS

        def take() -> bool:
            return shared.change(lambda cache: cache.add(name, b"", TURN_SECONDS), otherwise=True)

        if not take():
            with standing_aside():
                while not take() and time.monotonic() < deadline:
                    time.sleep(0.005)
        try:
            yield
        finally:
            shared.change(lambda cache: cache.delete(name), otherwise=True)


def _size_in_bytes(result: Any) -> int:
    """Pickling finds every array, wherever it is held; out-of-band buffers are measured without being copied."""
    buffers: list[pickle.PickleBuffer] = []
    body = pickle.dumps(result, protocol=5, buffer_callback=buffers.append)
    return sys.getsizeof(body) + 1000 + sum(memoryview(buffer).nbytes + 200 for buffer in buffers)
