import json
import os
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from flask import Flask

from benchmarks.suites.tables import made_up_csv
from data.table import Roles
from services import runtime, stages
from services.cache import Results
from services.tables.catalogue import open_table
from services.tables.store import Store, StoreFull

MARKS = "student_id,hours,sleep,passed\n" + "".join(
    f"{7 * row},{row % 9},{5 + row % 4},{'yes' if row % 9 > 3 else 'no'}\n" for row in range(40)
)
# Written by the first release. It must never be made again: every later release has to open these very bytes.
VERSION_1 = Path(__file__).with_name("version-1")
VERSION_1_KEY = "66b74d27ef075343565562fcb6fc30b8"
VERSION_1_SECRET = "77197896a38e5995be0e1cff38c66f3eb84799447f9d7459"


@pytest.fixture(autouse=True)
def config(configure):
    return configure()


def stored(config):
    return sorted((config.home / "tables").glob("*.zip"))


def delete(client, key, secret=None):
    return client.delete(f"/tables/{key}", headers={"X-Table-Secret": secret} if secret else {})


def test_a_table_of_version_1_opens_works_in_a_lab_and_can_be_deleted(client, config, view):
    shutil.copytree(VERSION_1, config.home / "tables")
    table = open_table(VERSION_1_KEY)
    assert (table.title, len(table)) == ("Café visits", 12)
    assert table.roles == Roles("busy", ("degrees", "sky"), "classes", True, "day")
    np.testing.assert_array_equal(table["degrees"].values[:4], [-1.5, 2.25, np.nan, 4])
    assert table["sky"].cells()[:4].tolist() == ["sun", "rain", "sun", None]
    assert table["day"].cells()[-1] == np.datetime64("2024-03-12")
    assert view("/svm/surface", data="table", table=VERSION_1_KEY).data.classes == ("no", "yes")
    assert delete(client, VERSION_1_KEY, VERSION_1_SECRET).status_code == 204


def test_the_file_is_as_documented_and_holds_only_the_chosen_columns(send, config):
    saved = send(MARKS, features=["hours"]).json
    (path,) = stored(config)
    with zipfile.ZipFile(path) as archive:
        assert archive.namelist() == ["table.json", "values.f64"]
        about = json.loads(archive.read("table.json"))
        values = np.frombuffer(archive.read("values.f64"), "<f8").reshape(-1, about["rows"])
    assert (about["format"], about["title"]) == (1, "marks")
    assert [column["name"] for column in about["columns"]] == ["hours", "passed"]
    np.testing.assert_array_equal(values, [np.arange(40) % 9, np.arange(40) % 9 > 3])
    assert not any(saved[name] in path.name + json.dumps(about) for name in ("key", "secret"))


def test_a_preview_stores_nothing(send, config):
    assert send(MARKS, to="/tables/preview").json["rows"] == 40
    assert not list(config.home.iterdir())


def test_only_the_uploader_can_delete(send, client, export):
    mine, theirs = send(MARKS).json, send(MARKS).json
    assert mine["key"] != theirs["key"]
    seen = client.get(f"/tables/{mine['key']}")
    assert seen.json["rows"] == 40 and mine["secret"] not in seen.text
    for wrong in (None, mine["key"], theirs["secret"], "é"):
        assert delete(client, mine["key"], wrong).status_code == 403
    assert delete(client, "penguins", mine["secret"]).status_code == 403
    assert export("/svm/surface.json", data="table", table=mine["key"]).status_code == 200

    assert delete(client, mine["key"], mine["secret"]).status_code == 204
    assert delete(client, mine["key"], mine["secret"]).status_code == 404
    assert client.get(f"/tables/{mine['key']}").status_code == 404
    assert "deleted" in export("/svm/surface.csv", data="table", table=mine["key"]).json["error"]
    assert client.get(f"/tables/{theirs['key']}").status_code == 200


@pytest.fixture
def cached(config, monkeypatch):
    """`cached()`: the files of a new shared cache, which takes even the quickest results."""
    monkeypatch.setattr(runtime, "_current", replace(runtime.current(), results=Results(Flask("test"), config)))
    monkeypatch.setattr(stages, "WORTH_SHARING_SECONDS", 0)
    return lambda: set((config.scratch_folder / "cache").iterdir())


def test_deleting_a_table_removes_its_results_and_no_others(send, client, export, cached):
    mine, theirs = send(MARKS).json, send(MARKS).json
    export("/svm/surface.json")
    export("/svm/surface.json", data="table", table=theirs["key"])
    before = cached()
    client.post("/live/svm/surface", json={"settings": {"data": "table", "table": mine["key"], "view": "3d"}})
    assert export("/ensembles/forest.py", tab="importance", table=mine["key"]).status_code == 200
    assert len(cached() - before) > 3
    delete(client, mine["key"], mine["secret"])
    assert cached() == before


def test_a_result_that_is_finished_after_the_deletion_goes_too(send, config, export, cached, monkeypatch):
    mine, store = send(MARKS).json, runtime.current().results.store

    def store_late(key, result):
        Store(config).path(mine["key"]).unlink(missing_ok=True)
        store(key, result)

    monkeypatch.setattr(runtime.current().results, "store", store_late)
    export("/svm/surface.json", data="table", table=mine["key"])
    assert not cached()


def test_an_upload_is_listed_nowhere(send, client):
    from pages.own_data import data_page

    key = send(MARKS, title="Private marks").json["key"]
    lab = client.post("/live/svm/surface", json={"settings": {"data": "table"}}).text
    for text in (lab, str(data_page()), client.get("/export/labs.json").text):
        assert "penguins" in text and key not in text and "Private marks" not in text
    assert client.get("/tables").status_code in (404, 405)


def test_a_full_store_refuses_and_evicts_nothing(send, client, configure):
    config, content = configure(tables_mb=1), made_up_csv(4000)
    answers = [send(content) for _ in range(4)]
    kept = [answer.json for answer in answers if answer.status_code == 201]
    assert answers[-1].status_code == 507 and "full (1 MB)" in answers[-1].json["error"]
    assert len(kept) == len(stored(config)) > 0
    assert all(client.get(f"/tables/{each['key']}").status_code == 200 for each in kept)
    delete(client, kept[0]["key"], kept[0]["secret"])
    assert send(content).status_code == 201


def test_saves_at_the_same_moment_keep_to_the_limit(send, configure):
    config = configure(tables_mb=1)
    table = open_table(send(made_up_csv(2000)).json["key"])
    with ThreadPoolExecutor(8) as pool:
        saves = [pool.submit(Store(config).save, table) for _ in range(8)]
    assert {type(save.exception()) for save in saves} == {type(None), StoreFull}
    assert sum(path.stat().st_size for path in stored(config)) <= 1 << 20
    assert all(len(open_table(save.result()[0])) == 2000 for save in saves if not save.exception())


def test_a_write_that_fails_leaves_nothing(send, config, monkeypatch):
    def fail(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", fail)
    assert "No space left" in send(MARKS).json["error"]
    assert {path.name for path in (config.home / "tables").iterdir()} <= {"lock"}


def test_a_damaged_or_later_file_is_explained(send, client, config):
    key = send(MARKS).json["key"]
    (path,) = stored(config)
    path.write_bytes(path.read_bytes()[:-40])
    assert "damaged" in client.get(f"/tables/{key}").json["error"]
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("table.json", '{"format": 2}')
    assert "later release" in client.get(f"/tables/{key}").json["error"]


def test_bad_requests_name_their_cause(send, client):
    assert "“file”" in client.post("/tables").json["error"]
    assert "“separator” is not valid" in send(MARKS, separator="colon").json["error"]
    assert "“colour” is not valid" in send(MARKS, colour="red").json["error"]
    assert send("x;y\n1.234;a\n2.500;b").json["option"] == "decimal"


def test_course_files_appear_for_everyone_with_their_corrections(client, config, view, export):
    from pages.own_data import data_page

    folder = config.course_folder / "data"
    folder.mkdir(parents=True)
    (folder / "Week 1.csv").write_text(MARKS)
    (folder / "~$Week 1.xlsx").write_text("an open spreadsheet's lock")
    (folder / "broken.csv").write_text("a,b\n1,2\n3\n4,5")
    offered = client.post("/live/svm/surface", json={"settings": {"data": "table"}}).text + str(data_page())
    assert offered.count("Week 1.csv") > 1 and "~$" not in offered
    assert view("/svm/surface", data="table", table="week 1.csv").data.target == "passed"

    (folder / "Week 1.csv.json").write_text('{"target": "sleep", "title": "Sleep"}')
    assert view("/svm/surface", data="table", table="Week 1.csv").data.classes == ("5", "6", "7", "8")
    (folder / "Week 1.csv.json").write_text('{"target": "sleep",}')
    assert "not a JSON object" in client.get("/tables/Week 1.csv").json["error"]
    assert "Line 3" in export("/svm/surface.json", data="table", table="broken.csv").json["error"]
