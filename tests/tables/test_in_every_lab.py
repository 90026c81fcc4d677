"""Uploads through every tab that takes a table. A new lab is covered by declaring `table_settings`."""

import ast
import csv
import io
import json
import math

import numpy as np
import pandas as pd
import pytest

from components.table_links import lab_links, ways_in
from models.errors import CannotFit
from services.export import export
from services.lab import all_labs
from services.live import LiveRequest, answer
from services.settings import Integer, resolve
from services.tables.catalogue import open_table

NAMES = ["<b>x</b>", "$x$", "=1+1", '"); import os', "«x» {0} %s \\", "'''\"\"\""]


CHEAPEST = ("repeats", "seeds", "folds", "size")  # set to their lowest, to save time


def takers():
    for lab in all_labs():
        fewest = {each.name: each.low for each in lab.settings if each.name in CHEAPEST and isinstance(each, Integer)}
        for tab in lab.tabs:
            states = [{**way.settings, **fewest, "tab": tab.key} for way in ways_in(lab)]
            states = [each for each in states if "table" in resolve(lab.all_settings, each).applicable]
            if states:
                yield pytest.param(lab, states[0], id=f"{lab.path}:{tab.key}")


TAKERS = list(takers())


def awkward_table(numeric_target):
    """Gaps, a category, and names that would be markup, a formula or code if they were not kept as text."""
    random = np.random.default_rng(0)
    label = np.arange(90) % 3
    x = random.normal(size=(4, 90)) + label
    x[2, ::11] = np.nan
    target = x[0] + x[3] if numeric_target else np.array(NAMES[:4:2] + NAMES[3:4])[label]
    columns = [x[0], x[1], x[2], random.choice(NAMES, 90), x[3], target]
    table = pd.DataFrame(dict(zip(NAMES[1:] + NAMES[:1], columns, strict=True)))
    table.iloc[5, -1] = None
    return table.to_csv(index=False)


@pytest.fixture(scope="module")
def keys(send):
    return [
        send(awkward_table(numeric), title=" ".join(NAMES), ordered=numeric).json["key"] for numeric in (False, True)
    ]


def markup_in(reply):
    """Everything that the browser sets as HTML. The rest it sets as text."""
    shown = reply["view"]
    return [shown["equation"], *(panel.get("html") for panel in shown["panels"])]


@pytest.mark.parametrize(("lab", "state"), TAKERS)
def test_an_awkward_table_works_and_its_names_stay_text(view, keys, lab, state, capsys):
    working = 0
    for key in keys:
        settings = state | {"table": key}
        try:
            shown = view(lab.path, **settings)
        except CannotFit:  # a lab for series or numbers takes only the second table
            continue
        working += not shown.problem
        # A sample of a long table is announced in the same way.
        assert any("1 row with no value for <b>x</b>" in notice for notice in shown.notices)
        (reply,) = json.loads(answer(lab, LiveRequest(settings=settings)))
        html = json.dumps(markup_in(reply), ensure_ascii=False)
        assert not any(mark in html for mark in ("<b>x", "import os", "1+1", "$x$"))

        text = {name: str(value) for name, value in settings.items()}
        table = list(csv.reader(io.StringIO(export(lab, "csv", text).get_data(as_text=True))))
        assert len(table) > 1 and len({len(row) for row in table}) == 1
        assert not any(cell.startswith("=") for row in table for cell in row)

        if working == 1:
            script = ast.parse(export(lab, "py", text).get_data(as_text=True))
            assert not any(isinstance(node, ast.alias) and node.name == "os" for node in ast.walk(script))
            capsys.readouterr()
            exec(compile(script, "exported.py", "exec"), {"__name__": "__main__"})
            printed = dict(line.split(": ", 1) for line in capsys.readouterr().out.splitlines())
            for readout in shown.readouts:
                if readout.name in printed and isinstance(readout.value, float) and not readout.timing:
                    assert math.isclose(float(printed[readout.name]), readout.value, rel_tol=1e-3, abs_tol=1e-6), (
                        readout
                    )
    assert working


AWKWARD = {
    "six rows": "x,y\n1.5,a\n2,b\n3,a\n4,b\n5,a\n7,b",
    "a class of one, and only categories": "p,q,y\n" + "u,v,a\nv,v,b\nu,u,b\nv,u,a\n" * 6 + "w,u,c",
    "a nearly empty column": "p,q,y\n1,1.5,0.5\n2,2,3\n" + "".join(f",{row % 5},{row % 7}.5\n" for row in range(24)),
}


@pytest.fixture(scope="module")
def awkward_keys(send):
    return [send(text, ordered="empty" in name).json["key"] for name, text in AWKWARD.items()]


@pytest.mark.parametrize(("lab", "state"), TAKERS)
def test_a_meagre_table_gives_a_picture_or_an_explanation(view, awkward_keys, lab, state):
    for key in awkward_keys:
        try:
            shown = view(lab.path, **state, table=key)
            words = shown.problem or shown.sentence
            answer(lab, LiveRequest(settings=state | {"table": key}, settled=False))
        except CannotFit as explanation:
            words = str(explanation)
        assert words and not {"nan", "nan%", "inf", "None"} & {word.strip(".,;:()+-−") for word in words.split()}


def test_the_data_page_links_to_every_lab_that_takes_a_table(keys):
    links = [link for key in keys for link in lab_links(open_table(key))]
    linked = {(link["address"].partition("?")[0], link["uses"]) for link in links}
    assert {path for path, _ in linked} == {each.values[0].path for each in TAKERS}
    assert ("/svm/surface", "two columns") in linked
    for path in ("/svm/landscape", "/ensembles/forest", "/ensembles/boosting", "/evaluation/compare"):
        assert (path, "all columns") in linked
