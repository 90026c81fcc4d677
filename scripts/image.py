"""`python -m scripts.image` builds the real Dockerfile with buildah, runs it, and checks what it promises.

It needs root, and no Docker engine. The container shares this machine's network, so it listens on a loopback port.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psutil
import requests
from packaging.utils import canonicalize_name

from scripts.serving import Server, free_port, serving
from services.config import ROOT

IMAGE, LOCAL_BASE = "localhost/glassbox", "localhost/glassbox-base"
COMPILED_LOOPS = ("find", "/var/cache/glassbox", "-name", "*.nb[ic]", "-printf", r"%p %Ts\n")


def buildah(*words: str) -> str:
    return subprocess.run(["buildah", *words], check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def check(claim: str, holds: object) -> None:
    print(f"{'ok    ' if holds else 'FAILED'} {claim}", flush=True)
    if not holds:
        sys.exit(1)


def build(base: str) -> None:
    if base == LOCAL_BASE and f"{LOCAL_BASE}:latest" not in buildah("images", "--format", "{{.Name}}:{{.Tag}}"):
        subprocess.run(["sh", ROOT / "scripts/base_image.sh", base], check=True)
    options = ["--format=docker", f"--build-arg=BASE={base}", f"--tag={IMAGE}"]  # OCI images have no health check
    subprocess.run(["buildah", "build", *options, ROOT], check=True)


@contextmanager
def container() -> Iterator[str]:
    name = buildah("from", "--pull-never", IMAGE)
    try:
        buildah(
            "config", "--volume=/data-", name
        )  # or buildah mounts a volume of its own over the one that it is given
        yield name
    finally:
        buildah("rm", name)


@contextmanager
def started(name: str, about: dict[str, Any], volume: Path) -> Iterator[Server]:
    """Runs the image's own command and health check, with only the address changed."""
    port = free_port()

    def here(words: list[str]) -> list[str]:
        return [word.replace("8050", str(port)).replace("0.0.0.0", "127.0.0.1") for word in words]

    def is_healthy() -> bool:
        command = ["buildah", "run", name, "--", *here(about["Healthcheck"]["Test"][1:])]
        return subprocess.run(command, capture_output=True).returncode == 0

    check("the health check fails with no server", not is_healthy())
    began = time.monotonic()
    with serving(["buildah", "run", f"--volume={volume}:/data", name, "--", *here(about["Cmd"])], port=port) as server:
        check(f"the health check passes, {time.monotonic() - began:.0f} s after the start", is_healthy())
        yield server
        # As Docker does: buildah would answer the signal by killing the container.
        family = psutil.Process(server.process.pid).children(recursive=True)
        next(each for each in family if not each.cmdline()[0].startswith("buildah")).terminate()
        check("SIGTERM stops it with status 0", server.process.wait(30) == 0)


def export(server: Server, path: str, **settings: str) -> requests.Response:
    return requests.get(f"{server.url}/export{path}.json", params=settings, timeout=120)


def readouts(server: Server, path: str, **settings: str) -> dict[str, Any] | None:
    deadline = time.monotonic() + 300
    while (response := export(server, path, **settings)).status_code == 202 and time.monotonic() < deadline:
        time.sleep(0.3)
    return response.json().get("readouts")


def unpinned(name: str) -> list[str]:
    def pins(text: str) -> set[str]:
        found = re.findall(r"^([\w.-]+)(==[\w.]+)", text, re.MULTILINE)
        return {canonicalize_name(library) + release for library, release in found}

    written = "\n".join((ROOT / file).read_text() for file in ("requirements.txt", "deploy/constraints.txt"))
    return sorted(pins(buildah("run", name, "--", "pip", "freeze")) - pins(written))


def verify(volume: Path) -> None:
    about = json.loads(buildah("inspect", "--type=image", IMAGE))["Docker"]["config"]
    check("it has one volume, /data", list(about["Volumes"]) == ["/data"])
    subprocess.run(["chown", "-R", about["User"], volume], check=True)  # as Docker does with a new volume

    with container() as name:
        check("it does not run as root", buildah("run", name, "--", "id", "-u") != "0")
        loose = unpinned(name)
        check(f"every library is pinned {loose or ''}", not loose)
        compiled = buildah("run", name, "--", *COMPILED_LOOPS)
        with started(name, about, volume) as server:
            paths = [lab["path"] for lab in requests.get(f"{server.url}/export/labs.json", timeout=60).json()]
            cold = [path for path in paths if export(server, path).status_code != 200]
            check(f"all {len(paths)} labs answer their first request without a job {cold or ''}", paths and not cold)
            check("a new landscape starts a job", export(server, "/svm/landscape", seed="987").status_code == 202)
            check("the job ends with an answer", readouts(server, "/svm/landscape", seed="987"))
            rows = "u,v,kind\n" + "".join(f"{row},{row * row % 7},{'ab'[row % 2]}\n" for row in range(0, 180, 3))
            key = requests.post(f"{server.url}/tables", files={"file": ("mine.csv", rows)}, timeout=60).json()["key"]
            check("an uploaded table is served", readouts(server, "/svm/surface", data="table", table=key))
        check("no loop was compiled again", compiled and compiled == buildah("run", name, "--", *COMPILED_LOOPS))
    with container() as name, started(name, about, volume) as server:
        check(
            "a new container serves the same table",
            readouts(server, "/svm/surface", data="table", table=key),
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--base", default=LOCAL_BASE, help="base image (default: one made here with debootstrap)")
    parser.add_argument("--no-build", action="store_true", help="check the image that was built last")
    arguments = parser.parse_args()
    if sys.platform != "linux" or os.geteuid() != 0:
        parser.error("run this as root on Linux. With a Docker engine, use `docker compose up --build` instead.")
    os.environ["BUILDAH_ISOLATION"] = "chroot"
    if not arguments.no_build:
        build(arguments.base)
    with tempfile.TemporaryDirectory() as volume:
        verify(Path(volume))


if __name__ == "__main__":
    main()
