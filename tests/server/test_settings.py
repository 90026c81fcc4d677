"""Settings, cache keys and the code version, and the files that must agree with them."""

import importlib
import pkgutil
import re
import socket
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pytest
from numba.core.dispatcher import Dispatcher
from numba.np.ufunc.dufunc import DUFunc

import models
from services import process
from services.config import ROOT, Config
from services.keys import call_key
from services.server import serve

VARIABLES = {f"GLASSBOX_{name.upper()}" for name in Config.model_fields}


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("WEB_WORKERS", "0"),
        ("CACHE_MB", "lots"),
        ("JOB_SECONDS", "nan"),
        ("PREFIX", "/a b/"),
        ("PREFIX", "/a/../b"),
        ("PREFIX", "https://example.edu/ml/"),
        ("PASSCODE", "  "),
        ("REDIS_URL", "localhost:6379/hunter2"),
        ("EMBED_SITES", "https://a.example; script-src *"),
    ],
)
def test_a_bad_setting_is_named(monkeypatch, name, value):
    monkeypatch.setenv(f"GLASSBOX_{name}", value)
    with pytest.raises(ValueError, match=f"^GLASSBOX_{name}: ") as refusal:
        Config.from_environment()
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        *((name, "PASSCODE") for name in ("PASSCOD", "PASSWORD", "PASS", "passcode")),
        ("PROXY", "PROXIES"),
        ("REDIS", "REDIS_URL"),
    ],
)
def test_a_misspelt_setting_is_refused(monkeypatch, written, meant):
    monkeypatch.setenv(f"GLASSBOX_{written}", "open sesame")
    with pytest.raises(ValueError, match=f"Did you mean GLASSBOX_{meant}"):
        Config.from_environment()


def test_the_variables_that_kubernetes_sets_are_no_misspellings(monkeypatch):
    before = Config.from_environment()
    for name in ("PORT", "SERVICE_HOST", "REDIS_PORT", "WEB_SERVICE_PORT", "REDIS_PORT_6379_TCP"):
        monkeypatch.setenv(f"GLASSBOX_{name}", "6379")
    assert Config.from_environment() == before


@pytest.mark.parametrize("written", ["ml", "/ml", "ml/", "//ml//"])
def test_a_prefix_may_be_written_with_or_without_slashes(written):
    assert Config(prefix=written).prefix == "/ml/"


def test_the_manual_and_the_compose_file_know_every_setting():
    manual, compose = (ROOT / "docs/deployment.md").read_text(), (ROOT / "compose.yaml").read_text()
    assert set(re.findall(r"^\| `(GLASSBOX_\w+)`", manual, re.MULTILINE)) == VARIABLES
    assert set(re.findall(r"^ +(GLASSBOX_\w+):", compose, re.MULTILINE)) == VARIABLES
    assert "env_file: [{ path: .env" in compose  # or a misspelt passcode would never reach the check


@dataclass(frozen=True)
class Holder:
    values: np.ndarray


def test_keys_tell_apart_what_repr_does_not():
    large = np.zeros(10_000)
    changed = np.where(np.arange(10_000) == 5000, 1.0, large)
    assert repr(large) == repr(changed)
    different = [large, changed, large.reshape(100, 100), large.view(int), Holder(large), Holder(changed), "1", 1, True]
    assert len({call_key(np.sort, (value,), {}) for value in different}) == len(different)
    assert call_key(np.sort, (1, large), {"a": 2}) == call_key(np.sort, (1.0, large.copy()), {"a": np.float32(2)})
    with pytest.raises(TypeError):
        call_key(np.sort, (lambda: 0,), {})


def test_the_code_version_follows_models_data_and_libraries(monkeypatch, tmp_path):
    monkeypatch.setattr(process, "ROOT", tmp_path)
    versions = [process.code_version.__wrapped__()]
    for name, text in [("models/a.py", "1"), ("models/a.py", "2"), ("data/a.csv", "3"), ("assets/a.js", "4")]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
        versions.append(process.code_version.__wrapped__())
    monkeypatch.setattr(process, "version", lambda name: "later")
    assert len({*versions, process.code_version.__wrapped__()}) == 6


def test_no_loop_is_left_for_a_student_to_compile():
    """Numba compiles a function that names no types at its first call. An inlined one is compiled in its callers."""
    lazy, found = [], 0
    for module in pkgutil.walk_packages(models.__path__, "models."):
        importlib.import_module(module.name)
        for name, value in vars(sys.modules[module.name]).items():
            dispatcher = value._dispatcher if isinstance(value, DUFunc) else value
            if isinstance(value, DUFunc | Dispatcher):
                found += 1
                is_open = not value._frozen if isinstance(value, DUFunc) else value._can_compile
                if is_open and not dispatcher.targetoptions.get("no_cpython_wrapper"):
                    lazy.append(f"{module.name}.{name}")
    assert found and lazy == []


def test_the_loops_are_compiled_apart_until_that_has_finished_for_these_files_in_this_folder(monkeypatch, tmp_path):
    def install(folder, text):
        (folder / "models").mkdir(parents=True, exist_ok=True)
        (folder / "models/loop.py").write_text(text)
        (folder / "pages.py").write_text("def load_labs():\n    open('ran', 'w').close()\n    import models.loop")
        monkeypatch.setattr(process, "ROOT", folder)

    def compiles():
        (process.ROOT / "ran").unlink(missing_ok=True)
        with suppress(subprocess.CalledProcessError):
            process.compile_apart()
        return (process.ROOT / "ran").exists()

    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    (tmp_path / "one loop.nbi").touch()
    install(tmp_path / "here", "raise SystemExit('interrupted')")
    assert [compiles(), compiles()] == [True, True]
    for folder, text in [("here", "a = 1"), ("here", "a = 22"), ("there", "a = 22")]:
        install(tmp_path / folder, text)
        assert [compiles(), compiles()] == [True, False]


def test_a_taken_port_is_refused_in_one_line_before_anything_loads():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(SystemExit, match="Choose another --port"):
        serve(pytest.fail, *taken.getsockname(), Config())
