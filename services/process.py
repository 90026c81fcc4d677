"""Facts and settings of the running process: thread limits, core count, code version."""

import os
from collections.abc import Iterable
from functools import cache
from importlib.metadata import version
from pathlib import Path

import xxhash

from services.config import ROOT, Config


def prepare_process(config: Config) -> None:
    """Call before NumPy or Numba is imported. Job workers inherit the environment that this sets."""
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ[name] = "1"  # cores go to requests, and sums come out the same on every server
    # Numba misses a change in a callee from another file, so each version of the compiled code has its own folder.
    compiled = _digest(path for path in sorted(ROOT.glob("models/**/*.py")) if b"numba" in path.read_bytes())
    folder = Path(os.environ.get("NUMBA_CACHE_DIR") or config.home / "compiled")
    os.environ["NUMBA_CACHE_DIR"] = str(folder if folder.name == compiled else folder / compiled)


def worker_count(configured: int | None) -> int:
    from joblib import cpu_count  # honours a container's quota; imports NumPy

    return configured or min(cpu_count(), 8)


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
