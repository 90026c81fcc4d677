"""The cache and the job board of this process, set up once by `create_app`."""

from dataclasses import dataclass

from flask import Flask
from threadpoolctl import threadpool_limits

from services.cache import Results
from services.config import Config
from services.jobs.board import Board, DiskStore
from services.jobs.pool import LocalPool
from services.process import code_version, worker_count


@dataclass(frozen=True)
class Runtime:
    config: Config
    results: Results
    jobs: Board


_current: Runtime | None = None


def start(server: Flask, config: Config) -> None:
    global _current
    threadpool_limits(1)  # for a host program that imported NumPy before `create_app` could limit it
    folder = config.home / "jobs" / code_version()
    pool = LocalPool(folder, worker_count(config.job_workers), config.job_seconds)
    _current = Runtime(config, Results(server, config), Board(DiskStore(folder), pool.wake))
    pool.wake()


def current() -> Runtime:
    if _current is None:
        raise RuntimeError("create_app() has not run in this process")
    return _current
