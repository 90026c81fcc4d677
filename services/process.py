"""Facts and settings of the running process: thread limits, core count, code version."""

import os
import subprocess
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

import xxhash

from services.config import ROOT, Config
from services.folders import is_writable, temporary_folder, use_version

KEEP_COMPILED_SECONDS = 86_400


def prepare_process(config: Config) -> None:
    """Call before NumPy or Numba is imported. Job workers inherit the environment that this sets."""
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ[name] = "1"  # cores go to requests, and sums come out the same on every server
    # Numba misses a change in a callee from another file, so each version of the compiled code has its own folder.
    compiled = _digest(path for path in sorted(ROOT.glob("models/**/*.py")) if b"numba" in path.read_bytes())
    folder = Path(os.environ.get("NUMBA_CACHE_DIR") or config.scratch_folder / "compiled")
    folder = folder if folder.name == compiled else folder / compiled
    if is_writable(folder):
        use_version(folder, KEEP_COMPILED_SECONDS)
    else:
        folder = temporary_folder() / compiled
        folder.parent.mkdir(mode=0o700, exist_ok=True)
    os.environ["NUMBA_CACHE_DIR"] = str(folder)


def compile_apart() -> None:
    """In a process that then ends: the compiler never gives its memory back, and every web worker would inherit it."""
    from llvmlite.binding import get_host_cpu_features, get_host_cpu_name

    # Numba compiles again when the sources, or any of these, change.
    facts = ROOT, sys.version, version("numba"), get_host_cpu_name(), get_host_cpu_features().flatten()
    digest = _digest(sorted(ROOT.glob("models/**/*.py")), str(facts))
    finished = Path(os.environ["NUMBA_CACHE_DIR"], f"finished-{digest}")
    if not finished.exists():
        print("Compiling the inner loops, once for this release…", file=sys.stderr, flush=True)
        subprocess.run([sys.executable, "-c", "import pages; pages.load_labs()"], cwd=ROOT, check=True)
        with suppress(OSError):
            finished.touch()


def worker_count(configured: int | None) -> int:
    if configured:
        return configured
    if sys.platform != "linux":  # joblib imports NumPy, which macOS must not load before it forks
        return min(os.cpu_count() or 1, 8)
    from joblib import cpu_count  # honours a container's quota

    return min(cpu_count(), 8)


@cache
def code_version() -> str:
    """Changes with anything that could change a result or an asset, so that no stale one is ever served."""
    folders = ("assets", "components", "data", "models", "pages", "services")
    files = (path for folder in folders for path in sorted((ROOT / folder).rglob("*")))
    libraries = " ".join(version(name) for name in ("numpy", "scipy", "scikit-learn", "pandas", "numba", "plotly"))
    return _digest((path for path in files if path.is_file() and "__pycache__" not in path.parts), libraries)


def _digest(files: Iterable[Path], salt: str = "") -> str:
    digest = xxhash.xxh3_64(salt.encode())
    for path in files:
        digest.update(path.read_bytes())
    return digest.hexdigest()
