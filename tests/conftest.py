import os
import tempfile
import time
from types import SimpleNamespace

from scripts.serving import COMPILED

# Before NumPy and Numba are imported. Test modules are parametrized over the catalogue, so the app is built here.
_home = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
os.environ.update(GLASSBOX_HOME=_home.name, GLASSBOX_JOB_WORKERS="1", SE_OFFLINE="true")
os.environ.setdefault("NUMBA_CACHE_DIR", str(COMPILED))

from app import create_app  # noqa: E402

APP = create_app()

import pytest  # noqa: E402
from hypothesis import HealthCheck, settings  # noqa: E402

from services import runtime  # noqa: E402
from services.config import ROOT  # noqa: E402
from services.lab import find_lab  # noqa: E402
from services.settings import resolve  # noqa: E402

settings.register_profile(
    "seeded", derandomize=True, max_examples=25, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--deep", action="store_true", help="try more random settings in every lab, with their jobs")


@pytest.fixture(scope="session")
def client():
    return APP.server.test_client()


@pytest.fixture(scope="session")
def view():
    """`view(path, **settings)`: the lab's View, with any jobs run in this process."""

    def compute(path, **given):
        lab = find_lab(path)
        resolved = resolve(lab.all_settings, given)
        assert not resolved.faults and not resolved.unknown, (resolved.faults, resolved.unknown)
        return lab.tab(resolved.values.tab).view(resolved.values)

    return compute


@pytest.fixture(scope="session")
def readouts(view):
    """`readouts(path, **settings).name`, for each setting and readout."""

    def compute(path, **given):
        values = vars(resolve(find_lab(path).all_settings, given).values)
        return SimpleNamespace(**values | {readout.name: readout.value for readout in view(path, **given).readouts})

    return compute


@pytest.fixture(scope="session")
def export(client):
    """`export("/svm/surface.json", **settings)`: the HTTP response, once its jobs have finished in the real pool."""

    def fetch(address, **given):
        deadline = time.monotonic() + 240
        while (response := client.get(f"/export{address}", query_string=given)).status_code == 202:
            assert time.monotonic() < deadline, "the job did not finish"
            time.sleep(0.05)
        return response

    return fetch


@pytest.fixture(scope="session")
def outside_data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the real files in ../shared/data, which are not part of the project")
    return folder


@pytest.fixture
def course_file():
    """`course_file(name, content)` puts bytes or a DataFrame in the course folder, until the test ends."""
    folder, written = runtime.current().config.course_folder / "data", set()
    folder.mkdir(parents=True, exist_ok=True)

    def put(name, content):
        written.add(folder / name)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.to_csv(index=False).encode())
        return name

    yield put
    for path in written:
        path.unlink()
