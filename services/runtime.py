"""The cache and the jobs of this process, set up once by `create_app`."""

from dataclasses import dataclass

from flask import Flask
from threadpoolctl import threadpool_limits

from services.cache import Results
from services.config import Config
from services.jobs.desk import Desk


@dataclass(frozen=True)
class Runtime:
    config: Config
    results: Results
    jobs: Desk


_current: Runtime | None = None


def start(server: Flask, config: Config) -> None:
    global _current
    threadpool_limits(1)  # for a host program that imported NumPy before `create_app` could limit it
    _current = Runtime(config, Results(server, config), Desk(config))


def current() -> Runtime:
    if _current is None:
        raise RuntimeError("create_app() has not run in this process")
    return _current
