"""Public files of the kind that students bring. They are not part of the project, so these tests can be skipped."""

import csv
import io

import numpy as np
import pytest

from data.reading.options import Options
from data.reading.reader import read
from data.reading.report import reading_report

# File: rows, columns, numeric columns, missing cells, and how it was saved
FILES = {
    "uploads/clones_semicolon_decimal_comma.csv": (32, 6, 5, 0, ";", "utf-8"),
    "uploads/QteVie.csv": (36, 24, 22, 0, ";", "latin-1"),
    "uploads/breast-cancer-wisconsin.data": (699, 11, 11, 16, ",", "utf-8"),
    "uploads/Heart.csv": (303, 15, 12, 6, ",", "utf-8"),
    "uploads/Consumo_cerveja.csv": (365, 7, 6, 0, ",", "utf-8"),
    "uploads/reprocessed.hungarian.data": (294, 14, 14, 0, " ", "utf-8"),
    "uploads/real_estate_valuation.xlsx": (414, 8, 8, 0, None, None),
    "test-only/google_trends_2008_2009.csv": (731, 26, 25, 0, ",", "utf-8"),
    "test-only/google_trends_2005_2011_original.csv": (2392, 26, 25, 0, ",", "utf-8-sig"),
}


@pytest.fixture
def report(outside_data):
    def inspect(name, **given):
        found = reading_report(read((outside_data / name).read_bytes(), Options(**given)), Options(**given))
        return found | {"named": {column["name"]: column for column in found["columns"]}}

    return inspect


@pytest.mark.parametrize("name", FILES)
def test_shape_types_and_gaps(report, name):
    found = report(name)
    numeric = sum(column["type"] == "number" for column in found["columns"])
    assert (found["rows"], len(found["columns"]), numeric, found["missing"]) == FILES[name][:4]


def test_particulars(report):
    clones = report("uploads/clones_semicolon_decimal_comma.csv")["named"]
    assert (clones["HT19"]["first"][0], clones["CLONE"]["type"]) == ("8.95", "category")
    assert "Coût logement" in report("uploads/QteVie.csv")["named"]
    assert report("uploads/breast-cancer-wisconsin.data")["columns"][0]["unused"] == "ID"
    heart = report("uploads/Heart.csv")
    assert (heart["named"]["AHD"]["counts"], heart["columns"][0]["unused"]) == ({"No": 164, "Yes": 139}, "row number")
    assert report("uploads/real_estate_valuation.xlsx")["named"]["No"]["unused"] == "row number"


def test_day_first_dates_are_every_day_of_2015(outside_data):
    table = read((outside_data / "uploads/Consumo_cerveja.csv").read_bytes(), Options()).table(Options(), "")
    np.testing.assert_array_equal(table[table.roles.time].cells(), np.arange("2015", "2016", dtype="datetime64[D]"))


def test_the_hungarian_code_is_offered_and_its_gappy_rows_are_all_used(report, outside_data, send, view):
    name = "uploads/reprocessed.hungarian.data"
    assert sum(column["suspected_codes"].get("-9", 0) for column in report(name)["columns"]) == 781
    assert report(name, missing=["-9"])["missing"] == 781
    key = send((outside_data / name).read_bytes(), missing=["-9"]).json["key"]
    assert len(view("/ensembles/forest", tab="importance", table=key).data.y) == 294


@pytest.mark.parametrize("name", [name for name, facts in FILES.items() if facts[4]])
@pytest.mark.parametrize(
    ("separator", "encoding", "end", "title"),
    [("\t", "utf-16", "\r\n", ""), (";", "cp1252", "\r", "My data\r\r"), ("|", "utf-8-sig", "\n", "# A comment\n")],
)
def test_saved_again_with_padding_and_empty_rows(outside_data, name, separator, encoding, end, title):
    content = (outside_data / name).read_bytes()
    rows = list(csv.reader(content.decode(FILES[name][5]).splitlines(), delimiter=FILES[name][4]))
    rows = [[f" {cell} " for cell in row] for row in rows]
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=end).writerows([*rows[:9], [""] * 3, *rows[9:], []])
    again = read((title + text.getvalue()).encode(encoding), Options())
    for before, after in zip(read(content, Options()).columns, again.columns, strict=True):
        assert (before.name, before.type, before.levels) == (after.name, after.type, after.levels)
        np.testing.assert_array_equal(before.values, after.values)
