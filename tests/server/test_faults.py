"""Whatever happens to the scratch folder, answers stay right and stored tables stay."""

import os
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psutil
import pytest
import requests

from tests.server.conftest import StoredTable, is_gone, jobs, port_of, probe_server, program, until

LARGE = 150_000  # a result that the server's 1 MB of memory cannot hold, so that each request reads the folder


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    # Root writes wherever it likes, unless it gives that up.
    under = (program("setpriv"), "--bounding-set=-dac_override") if os.geteuid() == 0 else ()
    scratch, sizes = tmp_path_factory.mktemp("scratch"), {"GLASSBOX_MEMORY_MB": "1", "GLASSBOX_CACHE_MB": "8"}
    with probe_server(under, GLASSBOX_SCRATCH=str(scratch), **sizes) as running:
        yield running, scratch


@pytest.fixture
def server(started):
    table = StoredTable(started[0].home)
    yield started[0]
    table.assert_served(started[0])


@pytest.fixture
def scratch(started):
    return started[1]


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file() and not path.name.endswith("-turn")]


def cached_entry(server, probe, scratch, n):
    """Its file, once a request has been answered from it. A web worker may still be resting after an earlier fault."""
    before = set(files_in(scratch / "cache"))

    def written():
        probe.assert_right(server, manner="stage", n=n)
        return set(files_in(scratch / "cache")) - before

    def is_reused():
        runs = len(probe.processes(n=n))
        probe.assert_right(server, manner="stage", n=n)
        return len(probe.processes(n=n)) == runs

    [entry] = until(written)
    until(is_reused)
    return entry


def flip_a_bit(content):
    middle = len(content) // 2
    return content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]


@pytest.mark.parametrize("damage", ["a flipped bit", "cut short", "emptied", "another entry's content"])
def test_a_corrupt_cache_entry_is_computed_again(server, probe, scratch, damage):
    other = cached_entry(server, probe, scratch, LARGE + 1).read_bytes()
    entry = cached_entry(server, probe, scratch, LARGE)
    good, runs = entry.read_bytes(), len(probe.processes(n=LARGE))
    entry.write_bytes({"a flipped bit": flip_a_bit(good), "cut short": good[:5000], "emptied": b""}.get(damage, other))
    probe.assert_right(server, manner="stage", n=LARGE)
    assert len(probe.processes(n=LARGE)) == runs + 1
    assert entry.read_bytes() == good


def test_the_cache_keeps_within_its_size(server, probe, scratch):
    for n in range(LARGE, LARGE + 12):  # 14 MB
        probe.assert_right(server, manner="stage", n=n)
    assert 1 << 20 < sum(path.stat().st_size for path in files_in(scratch / "cache")) <= 8 << 20


@pytest.mark.parametrize("fault", ["corrupt", "deleted"])
def test_the_state_of_the_jobs_is_lost_in_the_middle_of_a_fit(server, probe, scratch, fault):
    probe.midway(server, "ann")

    def is_lost():  # the pool may write its own copy back over the damage
        if fault == "deleted":
            shutil.rmtree(scratch, ignore_errors=True)
        else:
            next(scratch.glob("jobs/*/ledger")).write_bytes(b"nonsense")
        return jobs(server)["running"] == 0

    until(is_lost)
    probe.ask(server, "ann")
    probe.release()
    probe.assert_right(server, "ann")


@contextmanager
def full(scratch):
    (scratch / "full").touch()
    try:
        yield
    finally:
        (scratch / "full").unlink()


@contextmanager
def read_only(scratch):
    folders = [scratch, *(path for path in scratch.rglob("*") if path.is_dir())]
    try:
        for folder in folders:
            folder.chmod(0o555)
        yield
    finally:
        for folder in folders:
            folder.chmod(0o755)


@pytest.mark.parametrize("fault", [full, read_only])
def test_a_cache_folder_that_cannot_be_written(server, probe, scratch, fault):
    cached_entry(server, probe, scratch, LARGE)
    runs = len(probe.processes(n=LARGE))
    probe.midway(server, "ann")
    with fault(scratch):
        before = set(files_in(scratch / "cache"))
        probe.assert_right(server, manner="stage", n=LARGE)
        assert len(probe.processes(n=LARGE)) == runs  # it can still be read
        probe.assert_right(server, manner="stage", n=LARGE + 1)
        probe.ask(server, "bob", n=11)
        probe.release()
        probe.assert_right(server, "ann")  # a job that was running
        probe.assert_right(server, "bob", n=11)  # and a new one
        assert set(files_in(scratch / "cache")) <= before
    cached_entry(server, probe, scratch, LARGE + 2)
    until(lambda: jobs(server)["pool"] == "local")


def test_a_graceful_stop_and_a_new_release_on_the_old_cache(probe, tmp_path):
    table, old, new = StoredTable(tmp_path), "a" * 16, "b" * 16
    with probe_server(GLASSBOX_HOME=str(tmp_path), PROBE_RELEASE=old) as server, ThreadPoolExecutor() as threads:
        probe.assert_right(server, manner="stage", n=5)
        probe.midway(server, "ann")
        in_flight = threads.submit(probe.ask, server, "bob", manner="holds", n=7)
        until(lambda: probe.processes(n=7))
        family = psutil.Process(server.process.pid).children(recursive=True)
        [idle] = [each for each in server.web_workers() if each.pid not in probe.processes(n=7)]
        server.process.send_signal(signal.SIGTERM)
        until(lambda: is_gone(idle.pid))
        probe.release()
        assert in_flight.result().view["sentence"] == "Released."
        assert server.process.wait(60) == 0
        until(lambda: all(is_gone(process.pid) for process in family))

    for release, runs in [(old, 1), (new, 2)]:
        with probe_server(GLASSBOX_HOME=str(tmp_path), PROBE_RELEASE=release, port=port_of(server)) as server:
            probe.assert_right(server, manner="stage", n=5)
            assert len(probe.processes(n=5)) == runs
            table.assert_served(server)
            late = requests.get(f"{server.url}/assets/{old}/js/main.mjs")  # for a page that the old release opened
            assert late.ok and ("immutable" in late.headers["Cache-Control"]) == (release == old)
            if release == new:
                probe.assert_right(server, "ann")


@pytest.mark.parametrize("platform", ["win32", "darwin"])
def test_the_servers_of_other_systems(probe, platform):
    with probe_server(PROBE_PLATFORM=platform, GLASSBOX_PREFIX="ml", GLASSBOX_WEB_WORKERS="1") as server:
        page = requests.get(f"{server.url}/ml/svm/probe")
        assert page.ok and page.headers["Server"] == {"win32": "waitress", "darwin": "gunicorn"}[platform]
        probe.release()
        probe.assert_right(type(server)(f"{server.url}/ml", server.process, server.home))
        family = psutil.Process(server.process.pid).children(recursive=True)
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(60) == 0
        until(lambda: all(is_gone(process.pid) for process in family))
