"""A web worker's way to the jobs: the usual board or, while its disk or Redis fails, a standby one."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

from services.config import Config
from services.folders import temporary_folder
from services.jobs.board import Board, Status, Task
from services.jobs.ledger import Asker, JobFailed
from services.jobs.pool import LocalPool
from services.jobs.stores import DiskStore
from services.outages import Unavailable
from services.process import code_version, worker_count


class Desk:
    def __init__(self, config: Config) -> None:
        def local(folder: Path, size: int) -> Board:
            return Board(DiskStore(folder), LocalPool(folder, size, config.job_seconds).wake, config.queue_limit)

        if config.redis_url:
            from services.jobs.celery_pool import redis_board

            self._boards = {"celery": redis_board(config.redis_url.get_secret_value(), config.queue_limit)}
        else:
            folder = config.scratch_folder / "jobs" / code_version()
            self._boards = {"local": local(folder, worker_count(config.job_workers))}
        self._boards["standby"] = local(temporary_folder() / "jobs", 1)  # its pool starts with its first job

    def start_pool(self) -> None:
        """Ahead of the first job, which would otherwise start it."""
        if "local" in self._boards:
            self._boards["local"].wake()

    def watch(self, key: str, task: Task, asker: Asker, *, start: bool = True) -> Status | None:
        for board in self._boards.values():
            with suppress(Unavailable):
                if status := board.watch(key, task, asker, start=start):
                    return status
        if start:
            raise JobFailed("The server cannot run long computations just now: its disk is full or read-only.")
        return None

    def watch_only(self, watcher: str, keys: Collection[str]) -> None:
        for board in self._boards.values():
            with suppress(Unavailable):
                board.watch_only(watcher, keys)

    def health(self) -> dict[str, Any]:
        for name, board in self._boards.items():
            with suppress(Unavailable):
                return {"pool": name, **board.counts()}
        return {"pool": None}
