"""Jobs on Celery workers. The board lies in Redis, and a Celery message only says that there is work on it.

So sharing, turns, progress and cancelling are the same as in the local pool, and a lost or doubled message is harmless.
"""

import queue
import threading
import time
from contextlib import suppress
from typing import Any

from celery import Celery, signals

from services.config import Config
from services.jobs.board import Board
from services.jobs.run import Runner
from services.jobs.stores import RedisStore
from services.outages import Breaker, Unavailable, connect_redis
from services.process import code_version, prepare_process, worker_count

_TASK = "glassbox.run_jobs"
_MOST_MESSAGES = 16  # more would only pile up while every worker is busy or away


def redis_board(url: str, limit: int) -> Board:
    return Board(RedisStore(url, f"glassbox:jobs:{code_version()}:"), _Bell(url).ring, limit)


def work(config: Config) -> None:
    """Run a Celery worker until it is told to stop. Its unfinished jobs then go back on the board."""
    if not config.redis_url:
        raise SystemExit("A worker needs GLASSBOX_REDIS_URL. Without Redis, the server runs its own jobs.")
    prepare_process(config)
    url, size, closing = config.redis_url.get_secret_value(), worker_count(config.job_workers), threading.Event()
    board, app = redis_board(url, config.queue_limit), _celery(url)
    idle: queue.SimpleQueue[Runner] = queue.SimpleQueue()
    for _ in range(size):
        idle.put(Runner(board, config.job_seconds, closing))

    @app.task(name=_TASK)
    def run_jobs() -> None:
        runner = idle.get()
        try:
            while runner.run_next():
                pass
        finally:
            idle.put(runner)

    signals.worker_shutting_down.connect(lambda **_: closing.set(), weak=False)
    # Threads are enough, since each runner computes in a process of its own.
    alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.worker_main(["worker", "--pool=threads", f"--concurrency={size}", "--loglevel=warning", *alone])


class _Bell:
    def __init__(self, url: str) -> None:
        self._app = _celery(url)
        self._redis: Any = connect_redis(url)
        self._guard = Breaker("The Celery queue")
        self._rung = 0.0

    def ring(self) -> None:
        if time.monotonic() - self._rung > 0.05:
            self._rung = time.monotonic()
            with suppress(Unavailable):  # every poll of a waiting job rings again
                self._guard(self._send)

    def _send(self) -> None:
        if self._redis.llen(self._app.conf.task_default_queue) < _MOST_MESSAGES:
            self._app.send_task(_TASK, retry=False)


def _celery(url: str) -> Celery:
    app = Celery("glassbox", broker=url, set_as_current=False)
    app.conf.update(
        task_default_queue=f"glassbox-{code_version()}",  # during an upgrade, each release runs its own jobs
        task_ignore_result=True,
        worker_enable_remote_control=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_channel_error_retry=True,
        broker_transport_options={"socket_connect_timeout": 1, "socket_timeout": 5, "socket_keepalive": True},
    )
    return app
