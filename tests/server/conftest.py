import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
import requests

from data.reading.options import Options
from data.reading.reader import read
from scripts.serving import free_port, serving
from services.config import ROOT, Config
from services.tables.store import Store

PROBE_APP = (sys.executable, "-m", "tests.server.probe_app")


def until(condition, seconds=90):
    """Whatever the condition gives, once that is true."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.03)
    return result


def at_once(count, action):
    with ThreadPoolExecutor(count) as threads:
        return list(threads.map(action, range(count)))


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def program(name):
    found = shutil.which(name, path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    return found or pytest.fail(f"These tests need {name}. `make programs` provides it, or says how.")


@contextmanager
def running(*command, **options):
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, **options)
    try:
        yield process
    finally:
        process.terminate()
        process.wait(30)


def is_listening(port):
    with socket.socket() as attempt:
        return attempt.connect_ex(("127.0.0.1", port)) == 0


def port_of(server):
    return int(server.url.rpartition(":")[2])


def jobs(server):
    return requests.get(f"{server.url}/healthz", timeout=60).json()["jobs"]


def probe_server(under=(), **variables):
    sizes = {"GLASSBOX_WEB_WORKERS": "2", "GLASSBOX_JOB_WORKERS": "1"}
    return serving((*under, *PROBE_APP, "--port", "{port}"), **sizes | variables)


@contextmanager
def nginx(shipped, changes, around="{shipped}"):
    """A real nginx with a file of deploy/, in which only addresses are changed. `{port}` is where it listens."""
    port, text = free_port(), (ROOT / "deploy" / shipped).read_text()
    for old, new in changes.items():
        assert old in text
        text = text.replace(old, new)
    site = around.replace("{shipped}", text).replace("{port}", str(port))
    with tempfile.TemporaryDirectory() as folder:
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        spools = " ".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
        settings = Path(folder, "nginx.conf")
        settings.write_text(
            f"daemon off; master_process off; pid {folder}/pid; events {{}} http {{ access_log off; {spools} {site} }}"
        )
        with running(program("nginx"), "-p", folder, "-c", settings, "-e", "stderr") as process:
            until(lambda: process.poll() is not None or is_listening(port))
            assert process.poll() is None, "nginx refused its settings"
            yield SimpleNamespace(url=f"http://127.0.0.1:{port}")


class StoredTable:
    """An upload, put into a home folder as the upload page puts it."""

    def __init__(self, home):
        rows = "".join(f"{row},{row % 7},{'ab'[row % 2]}\n" for row in range(0, 120, 3))
        table = read(f"secret_mass,size,kind\n{rows}".encode(), Options()).table(Options(), "Private")
        self.store, self.total = Store(Config(home=home)), int(table.columns[0].values.sum())
        self.key, _ = self.store.save(table)
        self.content = self.store.path(self.key).read_bytes()

    def assert_served(self, server):
        assert self.store.path(self.key).read_bytes() == self.content
        reply = requests.get(f"{server.url}/export/svm/probe.json", params={"table": self.key}, timeout=60).json()
        assert reply["readouts"] == {"total": self.total}, reply


class Probe:
    """The lab of probe_app.py, asked as pages and scripts ask. Each request has a new connection, to any worker."""

    def __init__(self, folder: Path):
        self.folder = folder

    def ask(self, server, visitor, *, n=10, manner="waits", **request):
        body = {"settings": {"folder": str(self.folder), "n": n, "manner": manner}, "visitor": visitor, **request}
        response = requests.post(f"{server.url}/live/svm/probe", data=json.dumps(body), timeout=60)
        assert response.status_code == 200, response.text
        reply = response.json()[0]
        shown = {name: text for name, _, text, *_ in reply["view"]["readouts"]} if reply["view"] else {}
        return SimpleNamespace(**reply, total=int(shown.get("total", -1)), finished=shown.get("finished") == "yes")

    def export(self, server, *, n=10, manner="waits", session=requests):
        query = {"folder": str(self.folder), "n": n, "manner": manner}
        return session.get(f"{server.url}/export/svm/probe.json", params=query, timeout=60)

    def midway(self, server, visitor, **settings):
        until(lambda: self.ask(server, visitor, **settings).view)

    def settle(self, server, visitor=None, **settings):
        visitor = visitor or uuid.uuid4().hex
        return until(lambda: (reply := self.ask(server, visitor, **settings)).job is None and reply)

    def assert_right(self, server, visitor=None, n=10, **settings):
        reply = self.settle(server, visitor, n=n, **settings)
        assert (reply.problem, reply.finished, reply.total) == ("", True, (n - 1) * n * (2 * n - 1) // 6)

    def release(self):
        (self.folder / "release").touch()

    def processes(self, event="started", n=10):
        path = self.folder / f"{event}-{n}"
        return [int(line) for line in path.read_text().split()] if path.exists() else []


@pytest.fixture
def probe(tmp_path_factory):
    made = Probe(tmp_path_factory.mktemp("probe"))
    yield made
    made.release()
