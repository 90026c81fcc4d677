"""Starting a real server, and a real browser, for tests, benchmarks and pictures."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import psutil
from playwright.sync_api import Browser, sync_playwright

from app import create_app
from services.config import ROOT

GLASSBOX = (sys.executable, str(ROOT / "app.py"), "--port", "{port}")
COMPILED = Path(tempfile.gettempdir()) / "glassbox-compiled"  # shared, so that each new home does not compile again


@dataclass(frozen=True)
class Server:
    url: str
    process: subprocess.Popen[bytes]
    home: Path

    def web_workers(self) -> list[psutil.Process]:
        master, found = psutil.Process(self.process.pid), []
        for child in master.children():
            with suppress(psutil.NoSuchProcess):
                found += [child] if child.cmdline() == master.cmdline() else []
        return found


@contextmanager
def app_in_this_process() -> Iterator[None]:
    """Loads the labs and their services, with an empty GLASSBOX_HOME."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        os.environ["GLASSBOX_HOME"] = home
        os.environ.setdefault("NUMBA_CACHE_DIR", str(COMPILED))
        create_app()
        yield


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def environment_for(**variables: str) -> dict[str, str]:
    """Without the settings of a real deployment, so that a test never reaches its Redis or its folders."""
    sizes = ("GLASSBOX_WEB_WORKERS", "GLASSBOX_JOB_WORKERS")
    inherited = {name: value for name, value in os.environ.items() if name in sizes or not name.startswith("GLASSBOX_")}
    return {"NUMBA_CACHE_DIR": str(COMPILED), **inherited, **variables}


@contextmanager
def serving(
    command: Sequence[str] = GLASSBOX, *, cwd: Path = ROOT, port: int = 0, log: IO[str] | None = None, **variables: str
) -> Iterator[Server]:
    """Run the command on a loopback port with an empty GLASSBOX_HOME, unless `variables` names one."""
    port = port or free_port()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        environment = environment_for(**{"GLASSBOX_HOME": home} | variables)
        arguments = [part.replace("{port}", str(port)) for part in command]
        process = subprocess.Popen(arguments, cwd=cwd, env=environment, stdout=subprocess.DEVNULL, stderr=log)
        try:
            url = f"http://127.0.0.1:{port}"
            _await(f"{url}/healthz", process)
            yield Server(url, process, Path(environment["GLASSBOX_HOME"]))
        finally:
            process.terminate()
            process.wait(30)


def _await(url: str, process: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + 300
    while process.poll() is None and time.monotonic() < deadline:
        try:
            urllib.request.urlopen(url, timeout=30).close()
            return
        except urllib.error.HTTPError:
            raise
        except OSError:
            time.sleep(0.1)
    raise RuntimeError("the server did not start")


@contextmanager
def chromium(*flags: str) -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(**launch_options(*flags))


def launch_options(*flags: str) -> dict[str, Any]:
    path = shutil.which("chromium") or shutil.which("google-chrome")
    return {"executable_path": path, "args": ["--enable-unsafe-swiftshader", *flags]}
