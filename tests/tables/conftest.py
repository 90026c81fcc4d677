import io
import json
from dataclasses import replace

import pytest

from services import runtime


@pytest.fixture
def configure(monkeypatch, tmp_path):
    """`configure(**changes)`: this test's own home, and so its own store and course folder."""

    def change(**changes):
        config = runtime.current().config.model_copy(update={"home": tmp_path, **changes})
        monkeypatch.setattr(runtime, "_current", replace(runtime.current(), config=config))
        return config

    return change


@pytest.fixture(scope="session")
def send(client):
    """`send(text, **options)`: the response to saving a table, or to posting it to `to`."""

    def post(content, to="/tables", name="marks.csv", **options):
        file = io.BytesIO(content.encode() if isinstance(content, str) else content)
        return client.post(to, data={"file": (file, name), "options": json.dumps(options)})

    return post
