"""Installed outside the checkout. The libraries are borrowed from this environment; `make image` installs them anew."""

import os
import re
import shutil
import site
import subprocess
import sys
import threading
import venv
import zipfile
from pathlib import Path

import pytest
import requests
from numba.core.caching import UserProvidedCacheLocator

from scripts.serving import environment_for, free_port
from services.config import ROOT
from services.lab import all_labs
from services.process import code_version
from tests.server.conftest import StoredTable, at_once, is_listening, program, running, until

HEADLINE = ["/svm/surface", "/svm/landscape", "/networks/optimizers", "/networks/activations", "/ensembles/boosting"]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """The working files, as a repository of their own."""
    copy = tmp_path_factory.mktemp("install") / "source"
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".git", ".venv", ".env", ".*_cache", "__pycache__"))
    git = [program("git"), "-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for words in (["init", "--quiet"], ["add", "--all"], ["commit", "--quiet", "--no-verify", "--message=Test"]):
        subprocess.run([*git, *words], cwd=copy, check=True)
    return copy


def wheel(source):
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--no-isolation"], cwd=source, check=True)
    [built] = source.glob("dist/*.whl")
    assert {name.split("/")[0] for name in zipfile.ZipFile(built).namelist() if "dist-info" not in name} == {"glassbox"}
    return built


def git_url(source):
    return f"git+{source.as_uri()}"


def install(what, folder):
    venv.create(folder, symlinks=True)
    [packages] = folder.glob("lib/python*/site-packages")
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    options = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--no-compile"]
    subprocess.run([folder / "bin/python", "-m", "pip", "install", *options, what], check=True, cwd=folder)
    return packages / "glassbox"


def lend_compiled_loops(installed, folder):
    """Numba files its work by the source's folder. Compiling it all again would take longer than the test."""
    compiled, name = Path(os.environ["NUMBA_CACHE_DIR"]), UserProvidedCacheLocator.get_suitable_cache_subpath
    for module in ROOT.glob("models/**/__init__.py"):
        if (compiled / name(str(module))).is_dir():
            target = folder / compiled.name / name(str(installed / module.relative_to(ROOT)))
            shutil.copytree(compiled / name(str(module)), target)


def test_missing_programs_fail_saying_how_to_get_them(tmp_path):
    command = ["/bin/sh", ROOT / "scripts/programs.sh", "chromedriver", "redis-server"]
    (tmp_path / "cat").symlink_to(program("cat"))
    result = subprocess.run(command, env={"PATH": str(tmp_path)}, capture_output=True, text=True)
    assert result.returncode == 1 and "apt-get install chromium chromium-driver redis-server" in result.stderr


@pytest.mark.parametrize("form", [wheel, git_url])
def test_the_command_serves_forty_first_requests_at_once_and_the_headline_labs(form, source, tmp_path, export):
    lend_compiled_loops(install(form(source), tmp_path / "venv"), tmp_path / "compiled")
    port, together = free_port(), threading.Barrier(40)
    url, command = f"http://127.0.0.1:{port}", [tmp_path / "venv/bin/glassbox", "--port", str(port)]
    settings = {"GLASSBOX_HOME": str(source.parent / "home"), "NUMBA_CACHE_DIR": str(tmp_path / "compiled")}
    table = StoredTable(source.parent / "home")

    def first_request(number):
        path = ["/", "/svm/surface", "/_dash-layout", "/_dash-dependencies", "/export/svm/surface.json"][number % 5]
        together.wait()
        return requests.get(url + path, timeout=120)

    with running(*command, cwd=tmp_path, env=environment_for(**settings, GLASSBOX_WEB_WORKERS="2")) as process:
        until(lambda: process.poll() is not None or is_listening(port), 300)
        replies = at_once(40, first_request)
        assert {reply.status_code for reply in replies} == {200}
        assert all(reply.json() == export("/svm/surface.json").json for reply in replies[4::5])
        rows = requests.get(f"{url}/export/svm/surface.csv?data=table&table={table.key}").text.splitlines()
        assert sum(float(row.split(",")[0]) for row in rows[1:]) == table.total

        assert requests.get(f"{url}/healthz").json()["release"] == code_version()  # a digest of every file
        for address in re.findall(r'(?:src|href)="(/[^"]+)"', replies[0].text):
            assert requests.get(url + address).ok, address
        listed = [lab["path"] for lab in requests.get(f"{url}/export/labs.json").json()]
        assert listed == [lab.path for lab in all_labs()]
        for path in HEADLINE:
            reply = until(lambda at=f"{url}/export{path}.json": (got := requests.get(at)).status_code != 202 and [got])
            assert reply[0].ok and reply[0].json()["readouts"], path
