import csv
import io
import json
import re

import numpy as np
import pytest

from components.scripts import literal
from services.export import to_csv
from services.lab import all_labs
from services.prose import render_foreign


def test_the_catalogue_gives_each_settings_default_and_domain(client):
    labs = client.get("/export/labs.json").json
    assert [lab["path"] for lab in labs] == [lab.path for lab in all_labs()]
    surface = {each["name"]: each for lab in labs if lab["path"] == "/svm/surface" for each in lab["settings"]}
    assert (surface["C"]["min"], surface["C"]["default"], surface["C"]["max"]) == (0.01, 1, 10_000)
    assert surface["scale"]["choices"] == ["standard", "minmax", "none"]


@pytest.mark.parametrize("query", ["C=abc", "C=nan", "n=1e9", "kernel=cubic"])
@pytest.mark.parametrize("form", ["json", "csv", "py"])
def test_a_bad_setting_is_refused_with_its_cause(client, query, form):
    response = client.get(f"/export/svm/surface.{form}?{query}")
    assert response.status_code == 400
    assert response.json["error"].startswith(f"{query.split('=')[0]} must be")


def test_a_misspelt_setting_is_named(export):
    assert "gama" in export("/svm/surface.json", gama=3).json["notices"][0]


@pytest.mark.parametrize("address", ["/export/svm/nothing.json", "/export/svm/surface.xls", "/nothing", "/svm/x.js"])
def test_what_does_not_exist_is_a_404(client, address):
    assert client.get(address).status_code == 404


@pytest.mark.parametrize("body", ["", "[]", '{"settings": {"C": [1]}}', '{"settings": 3}', '{"steps": "x"}'])
def test_a_malformed_live_request_is_refused(client, body):
    assert client.post("/live/svm/surface", data=body).status_code == 400


def test_the_live_loop_leaves_out_what_the_browser_holds(client):
    first = client.post("/live/svm/surface", json={"settings": {"C": 1}}).text
    held = re.findall(r'"\$part":"(\w+)"', first)
    again = client.post("/live/svm/surface", json={"settings": {"C": 1}, "held": held}).text
    changed = client.post("/live/svm/surface", json={"settings": {"C": 50}, "held": held}).text
    assert '"content"' not in again
    assert 0 < changed.count('"content"') < first.count('"content"')
    assert json.loads(again)[0]["view"]["readouts"] == json.loads(first)[0]["view"]["readouts"]


def test_csv_keeps_numbers_exact_and_formulas_inert():
    text = to_csv({"=1+1": np.array([0.1 + 0.2, np.nan]), "y": np.array(["@cmd", "-1"])})
    assert list(csv.reader(io.StringIO(text))) == [["'=1+1", "y"], ["0.30000000000000004", "'@cmd"], ["", "-1"]]


def test_text_in_a_script_stays_text():
    names = ['"); import os', "'''", "a\nb"]
    assert eval(literal(names)) == names


@pytest.mark.parametrize(
    "text",
    [
        "<img src=x onerror=f()>",
        r"$\text{<img src=x>}$",
        r"$\href{javascript:f()}{x}$",
        "[x](javascript:f())",
        "![x](/a.png)",
    ],
)
def test_an_instructors_notes_cannot_carry_markup(text):
    assert not re.search(r'<img|href="javascript', render_foreign(text))


def test_notes_have_formulas_and_prices():
    assert "<math" in render_foreign(r"the margin $2/\|w\|$")
    assert "$5 or $10" in render_foreign("$5 or $10")
