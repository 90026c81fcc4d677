import json
import shutil
import subprocess
import sys
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.request import urlopen

import numpy as np
import pandas as pd
import pytest

import app
from data import socr
from scripts.serving import serving
from services.config import ROOT
from services.lab import all_labs, find_lab
from services.tables.catalogue import open_table
from services.warm import offered_settings


def test_inspect_prints_what_the_page_shows(send, capsys):
    path = ROOT / "data" / "penguins.csv"
    app.main(["inspect", str(path)])
    printed = json.loads(capsys.readouterr().out)
    assert printed == send(path.read_bytes(), to="/tables/preview").json
    assert (printed["rows"], printed["missing"]) == (344, pd.read_csv(path).isna().sum().sum())
    assert [(each["name"], each["type"]) for each in printed["columns"]][1:3] == [
        ("island", "category"),
        ("bill_length_mm", "number"),
    ]


def test_inspect_names_the_flag_that_settles_a_doubt(tmp_path, capsys):
    path = tmp_path / "my marks.csv"
    with pytest.raises(SystemExit, match="No such file"):
        app.main(["inspect", str(path)])
    path.write_text("x;y\n1.234;-9\n2.500;3")
    with pytest.raises(SystemExit, match=r"line 2 .*--decimal"):
        app.main(["inspect", str(path)])
    app.main(["inspect", str(path), "--decimal", "comma", "--missing", "-9"])
    printed = json.loads(capsys.readouterr().out)
    assert (printed["columns"][0]["first"], printed["missing"]) == (["1234", "2500"], 1)


def made_up(name):
    rows, columns = socr.PUBLISHED[name].shape
    names = [socr.PUBLISHED[name].target, *(f"c{column}" for column in range(1, columns))]
    return pd.DataFrame(np.random.default_rng(0).random((rows, columns)), columns=names).to_csv(index=False).encode()


@pytest.fixture
def publisher(monkeypatch, configure):
    """Name → (status, body, the length that it claims), as a server on loopback sends them in the publisher's place."""
    files = {name: (200, made_up(name), None) for name in socr.PUBLISHED}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body, length = files[self.path[1:]]
            self.send_response(status)
            self.send_header("Content-Length", str(length or len(body)))
            self.end_headers()
            self.wfile.write(body)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        for name, published in socr.PUBLISHED.items():
            address = f"http://127.0.0.1:{server.server_port}/{name}"
            monkeypatch.setitem(socr.PUBLISHED, name, replace(published, address=address))
        monkeypatch.setenv("no_proxy", "*")
        monkeypatch.setenv("GLASSBOX_HOME", str(configure().home))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield files
        server.shutdown()


def test_fetch_data_fills_the_course_folder_once_and_replaces_nothing(publisher, tmp_path, capsys):
    app.main(["fetch-data"])
    for name, published in socr.PUBLISHED.items():
        table = open_table(name)
        assert ((len(table), len(table.columns)), table.roles.target) == (published.shape, published.target)
        assert table.credit == socr.CREDIT
    publisher.clear()
    app.main(["fetch-data"])
    assert capsys.readouterr().out.count("already there") == 2
    own = tmp_path / "course" / "data" / socr.GOOGLE_TRENDS
    own.write_text("a,b\n1,2")
    with pytest.raises(SystemExit, match="not the published table"):
        app.main(["fetch-data"])
    assert own.read_text() == "a,b\n1,2"


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (lambda good: (404, b"", None), "Not Found"),
        (lambda good: (200, b"<!DOCTYPE html><title>Log in</title>", None), "a web page"),
        (lambda good: (200, b"\n".join(good.splitlines()[:101]), None), "100 × 26, not 731 × 26"),
        (lambda good: (200, good[:-5], len(good)), "closed early"),
    ],
)
def test_fetch_data_keeps_nothing_wrong_and_still_gets_the_other(publisher, tmp_path, answer, cause):
    publisher[socr.GOOGLE_TRENDS] = answer(publisher[socr.GOOGLE_TRENDS][1])
    with pytest.raises(SystemExit, match=f"{cause}.*in a browser"):
        app.main(["fetch-data"])
    assert [path.name for path in (tmp_path / "course" / "data").iterdir()] == [socr.QUALITY_OF_LIFE]


def test_warm_covers_every_default_and_preset():
    for lab in all_labs():
        offered = list(offered_settings(lab))
        for tab in lab.tabs:
            assert all({"tab": tab.key, **each} in offered for each in ({}, *(p.settings for p in tab.presets)))


def test_a_new_server_finds_warmed_jobs_and_tables_outlive_the_cache(tmp_path, monkeypatch, configure, send):
    configure()
    key = send((ROOT / "data" / "penguins.csv").read_bytes()).json["key"]
    monkeypatch.setenv("GLASSBOX_HOME", str(tmp_path))
    monkeypatch.setenv("GLASSBOX_JOB_WORKERS", "2")
    command = [sys.executable, ROOT / "app.py", "warm", "svm/surface", "/svm/landscape"]
    assert len(subprocess.run(command, check=True, capture_output=True).stdout.splitlines()) == 2

    with serving(GLASSBOX_HOME=str(tmp_path), GLASSBOX_WEB_WORKERS="1", GLASSBOX_JOB_WORKERS="1") as server:

        def status(path, settings):
            query = "&".join(f"{name}={value}" for name, value in settings.items())
            with urlopen(f"{server.url}/export{path}.json?{query}") as response:
                return response.status

        assert {status("/svm/landscape", each) for each in offered_settings(find_lab("/svm/landscape"))} == {200}
        assert status("/svm/landscape", {"seed": 77, "n": 1500}) == 202
        shutil.rmtree(tmp_path / "cache")
        assert status("/svm/surface", {"data": "table", "table": key}) == 200
