"""Living with a cache or a job board that fails: damaged bytes are noticed, and a dead service is not waited for."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

import xxhash

if TYPE_CHECKING:
    from redis import Redis

log = logging.getLogger(__name__)
R = TypeVar("R")

REST_SECONDS = 3


class Unavailable(Exception):
    """The disk or Redis failed, now or a moment ago."""


class Breaker:
    """After a failure, calls fail at once for a while, so that requests do not each wait for a time-out.

    A service that can hang has a `ping`, and is not called again until it has answered that in the background.
    """

    def __init__(
        self, what: str, failures: tuple[type[Exception], ...] = (Exception,), ping: Callable[[], object] | None = None
    ) -> None:
        self._what, self._failures, self._ping = what, failures, ping
        self._next_try: float | None = None
        self._has_answered = False  # since the last failure

    def __call__(self, action: Callable[[], R]) -> R:
        if self._next_try is not None:
            if time.monotonic() < self._next_try:
                raise Unavailable(self._what)
            self._next_try = time.monotonic() + REST_SECONDS  # one caller finds out for all
            if self._ping and not self._has_answered:
                threading.Thread(target=self._try_ping, args=(self._ping,), daemon=True).start()
                raise Unavailable(self._what)
        try:
            result = action()
        except self._failures as error:
            if self._next_try is None:
                log.warning("%s fails: %r", self._what, error)
            self._next_try, self._has_answered = time.monotonic() + REST_SECONDS, False
            raise Unavailable(self._what) from error
        if self._next_try is not None:
            log.warning("%s works again", self._what)
            self._next_try = None
        return result

    def _try_ping(self, ping: Callable[[], object]) -> None:
        with suppress(*self._failures):
            ping()
            self._next_try, self._has_answered = 0.0, True


def seal(name: str, content: bytes) -> bytes:
    """A flipped bit inside an array would unpickle without complaint, and draw a wrong picture."""
    return _checksum(name, content) + content


def unseal(name: str, sealed: object) -> bytes | None:
    """The content, or None if it is missing, damaged, or was stored under another name."""
    if not isinstance(sealed, bytes):
        return None
    content = sealed[8:]
    return content if sealed[:8] == _checksum(name, content) else None


def connect_redis(url: str) -> "Redis":
    from redis import Redis
    from redis.backoff import NoBackoff
    from redis.retry import Retry

    # Time-outs in the address take precedence over these.
    return Redis.from_url(url, socket_connect_timeout=0.5, socket_timeout=1, retry=Retry(NoBackoff(), 0))


def _checksum(name: str, content: bytes) -> bytes:
    return xxhash.xxh3_64_digest(content, seed=xxhash.xxh3_64_intdigest(name.encode()))
