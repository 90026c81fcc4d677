"""Where results are kept: each process's bounded memory, in front of a cache that all processes share."""

import logging
import pickle
import sys
import threading
from typing import Any

import diskcache
from cachetools import LRUCache
from flask import Flask
from flask_caching import Cache
from flask_caching.backends.base import BaseCache

from services.config import Config

log = logging.getLogger(__name__)


class BoundedDiskCache(BaseCache):
    """A Flask-Caching backend that is bounded in bytes. Its own file cache counts files."""

    def __init__(self, folder: str, size_limit: int) -> None:
        super().__init__(default_timeout=0)
        self._disk = diskcache.Cache(folder, timeout=2, size_limit=size_limit, sqlite_mmap_size=0)
        self._disk.close()  # a connection must not cross a fork; each thread opens its own

    @classmethod
    def factory(cls, app: Flask, config: dict[str, Any], args: list[Any], kwargs: dict[str, Any]) -> BaseCache:
        return cls(config["CACHE_DIR"], config["CACHE_SIZE_LIMIT"])

    def get(self, key: str) -> Any:
        return self._disk.get(key)

    def set(self, key: str, value: Any, timeout: Any = None) -> bool:
        stored = self._disk.set(key, value, expire=timeout or None)
        self._disk.cull()
        return bool(stored)

    def add(self, key: str, value: Any, timeout: Any = None) -> bool:
        return bool(self._disk.add(key, value, expire=timeout or None))

    def delete(self, key: str) -> bool:
        return bool(self._disk.delete(key))


class Results:
    """A failure of the shared cache costs a recomputation and nothing more."""

    def __init__(self, server: Flask, config: Config) -> None:
        self._memory: LRUCache[str, tuple[Any, int]] = LRUCache(config.memory_mb << 20, getsizeof=lambda e: e[1])
        self._lock = threading.Lock()
        options = {
            "CACHE_TYPE": f"{__name__}.BoundedDiskCache",
            "CACHE_DIR": str(config.home / "cache"),
            "CACHE_SIZE_LIMIT": config.cache_mb << 20,
        }
        self._shared = Cache(server, with_jinja2_ext=False, config=options).cache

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
        """From the shared cache, or None."""
        try:
            return self._shared.get(key)
        except Exception as error:
            log.warning("The shared cache could not be read: %r", error)
            return None

    def store(self, key: str, result: Any) -> None:
        try:
            self._shared.set(key, result, timeout=0)
        except Exception as error:
            log.warning("The shared cache could not be written: %r", error)


def _size_in_bytes(result: Any) -> int:
    """Pickling finds every array, wherever it is held; out-of-band buffers are measured without being copied."""
    buffers: list[pickle.PickleBuffer] = []
    body = pickle.dumps(result, protocol=5, buffer_callback=buffers.append)
    return sys.getsizeof(body) + 1000 + sum(memoryview(buffer).nbytes + 200 for buffer in buffers)
