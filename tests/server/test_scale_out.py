"""Two web replicas and a Celery worker, which share a real Redis and the stored tables and nothing else."""

import itertools
import signal
import threading
from contextlib import ExitStack, contextmanager, suppress

import psutil
import pytest
from flask import Flask

from scripts.serving import GLASSBOX, environment_for, free_port
from services import outages
from services.cache import Results
from services.config import ROOT, Config
from tests.server.conftest import (
    StoredTable,
    at_once,
    is_gone,
    is_listening,
    jobs,
    nginx,
    port_of,
    probe_server,
    program,
    running,
    until,
)


class Cluster:
    def __init__(self, stack, folder):
        self._stack, self._folder, self._port = stack, folder, free_port()
        self.settings = {"GLASSBOX_REDIS_URL": f"redis://127.0.0.1:{self._port}/0", "GLASSBOX_HOME": str(folder)}
        self.table = StoredTable(folder)
        self.start_redis()
        self.start_worker()
        own = [{"GLASSBOX_SCRATCH": str(folder / name), "GLASSBOX_WEB_WORKERS": "1"} for name in "ab"]
        self.replicas = [stack.enter_context(probe_server(**self.settings, **each)) for each in own]

    def start_redis(self):
        options = ["--bind", "127.0.0.1", "--port", str(self._port), "--save", "", "--dir", self._folder]
        self.redis = self._stack.enter_context(running(program("redis-server"), *options))
        until(lambda: is_listening(self._port))

    def start_worker(self):
        environment = environment_for(**self.settings, GLASSBOX_JOB_WORKERS="1")
        self.worker = self._stack.enter_context(running(*GLASSBOX[:2], "worker", env=environment, cwd=ROOT))

    def ran_on_celery(self, pid):
        return psutil.Process(pid).ppid() == self.worker.pid

    def await_redis(self):
        until(lambda: all(jobs(replica)["pool"] == "celery" for replica in self.replicas))


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    with ExitStack() as stack:
        yield Cluster(stack, tmp_path_factory.mktemp("cluster"))


@pytest.fixture
def cluster(started):
    started.await_redis()
    yield started
    for replica in started.replicas:
        started.table.assert_served(replica)


@pytest.mark.parametrize("manner", ["stage", "waits"])
def test_200_students_on_two_replicas_cause_one_computation(cluster, probe, manner):
    at_once(200, lambda number: probe.ask(cluster.replicas[number % 2], f"student {number}", manner=manner))
    probe.release()
    for replica in cluster.replicas:
        probe.assert_right(replica, manner=manner)
    [computed_by] = probe.processes()
    assert cluster.ran_on_celery(computed_by) == (manner == "waits")


def test_any_replica_shows_progress_and_cancels(cluster, probe):
    first, second = cluster.replicas
    probe.midway(first, "ann")
    reply = probe.ask(second, "ann")
    assert (reply.job["share"], reply.total, reply.finished) == (0.5, 30, False)
    assert psutil.Process(probe.processes()[0]).nice() >= 10
    probe.ask(second, "ann", cancelled=True)
    until(lambda: probe.processes("ended"))
    assert jobs(first) == {"pool": "celery", "queued": 0, "running": 0}


def test_results_are_forgotten_in_redis_by_their_prefix(cluster, tmp_path):
    results = Results(Flask("test"), Config(home=tmp_path, redis_url=cluster.settings["GLASSBOX_REDIS_URL"]))
    for key in ("deleted1", "deleted2", "kept"):
        results.store(key, key)
    results.forget("deleted")
    assert [results.fetch(key) for key in ("deleted1", "deleted2", "kept")] == [None, None, "kept"]
    assert not any((tmp_path / "cache").glob("*"))


def test_the_balancer_passes_requests_on(cluster, probe):
    addresses = {"listen 8050": "listen 127.0.0.1:{port}", "web:8050": f"127.0.0.1:{port_of(cluster.replicas[0])}"}
    with nginx("balancer.conf", addresses | {"resolver 127.0.0.11 valid=5s;": ""}) as balancer:
        probe.release()
        probe.assert_right(balancer)
        cluster.table.assert_served(balancer)


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM], ids=["killed", "stopped"])
def test_the_celery_worker_ends_in_the_middle_of_a_fit(cluster, probe, ending):
    probe.midway(cluster.replicas[0], "ann")
    cluster.worker.send_signal(ending)
    assert cluster.worker.wait(60) == (0 if ending == signal.SIGTERM else -ending)
    until(lambda: is_gone(probe.processes()[0]))
    cluster.start_worker()
    probe.release()
    probe.assert_right(cluster.replicas[1], "ann")
    assert cluster.ran_on_celery(probe.processes()[-1])


def test_once_a_service_has_hung_no_request_waits_for_it_again(monkeypatch):
    monkeypatch.setattr(outages, "REST_SECONDS", 0)
    is_back, calls = threading.Event(), []
    guard = outages.Breaker("A service", ping=is_back.wait)

    def read():
        calls.append(is_back.is_set())
        if not is_back.is_set():
            raise TimeoutError
        return "content"

    def request():
        with suppress(outages.Unavailable):
            return guard(read)

    assert [request() for _ in range(5)] == [None] * 5
    is_back.set()
    assert until(request) == "content"
    assert calls == [False, True]


@contextmanager
def stopped(cluster):
    cluster.redis.kill()
    cluster.redis.wait()
    try:
        yield
    finally:
        cluster.start_redis()


@contextmanager
def frozen(cluster):
    cluster.redis.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        cluster.redis.send_signal(signal.SIGCONT)


@pytest.mark.parametrize("outage", [stopped, frozen])
def test_redis_goes_away_in_the_middle_of_a_fit_and_comes_back(cluster, probe, outage):
    first, second = cluster.replicas
    probe.midway(first, "ann")
    with outage(cluster):
        probe.assert_right(first, manner="stage", n=5)
        assert jobs(first)["pool"] == "standby"
        probe.release()
        probe.assert_right(first, "ann")

    fresh = itertools.count(20)

    def is_as_before():
        n = next(fresh)
        for replica in (first, second):
            probe.assert_right(replica, n=n)
        computed_by = probe.processes(n=n)
        return len(computed_by) == 1 and cluster.ran_on_celery(computed_by[0])

    cluster.await_redis()
    until(is_as_before)
