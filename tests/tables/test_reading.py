"""A table as people save or type it reads like the clean one, or gets a message that names the cause."""

import csv
from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from data.reading.options import Unreadable
from services.config import ROOT
from tests.tables.samples import EXPECTED, HEADER, ROWS, cells, lines_with, reading, report, saved, workbook

FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}


def european(value):
    return f"{value:,}".translate(str.maketrans(",.", ".,"))


FORMS = {
    "clean": saved(),
    "semicolons": saved(";"),
    "tabs": saved("\t"),
    "bars": saved("|"),
    "spaces": saved(" ", gap="NA"),
    "aligned spaces": saved(" ", gap="?").replace(" ", "   ").replace("red   fox", "red fox"),
    "space after comma": saved().replace(",", ", "),
    "trailing separator": saved(end=",\n"),
    "all quoted": saved(quoting=csv.QUOTE_ALL),
    "CRLF": saved(end="\r\n"),
    "CR": saved(end="\r"),
    "DOS end of file": saved() + "\x1a",
    **{encoding: saved().encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-32", "cp1252")},
    "decomposed accent": saved().replace("û", "u\u0302"),
    "separator line": "sep=;\n" + saved(";"),
    "title": "Sightings in spring\n\n" + saved(),
    "padded title": "Sightings,,,\nExported,2024-05-01,,\n,,,\n" + saved(),
    "comments": "# made by a logger\n# version 2\n" + saved(),
    "empty rows": lines_with(",,,\n\n  ", 3) + "\n,,,\n,,,\n",
    "units row": lines_with(",(EUR),(n),", 1),
    "row of dashes": lines_with(",-,-,", 1),
    "repeated header": lines_with(",".join(HEADER), 4),
    "total": saved() + "Total,100019.125,30,\n",
    "average": saved() + "Average,20003.8,5,\n",
    "total in another language": saved() + "Totaal generaal,100019.1,30,\n",
    "means without a label": saved() + ",20003.825,5,\n",
    "means in another language": saved() + "Keskiarvo,20003.8,5,\n",
    "total named last": saved() + ",100019.125,30,Total\n",
    "total on top": lines_with(",100019.125,30,TOTAL", 1),
    "subtotals": lines_with("Jan total,1234.25,3,", 3) + "\nRest total,98784.875,27,\nGrand Total,100019.125,30,",
    "statistics": saved() + "\nMedian,17,5,\nSD,44036,4.5,\nN,5,6,\nSource:,the warden,,\n",
    "margin and footnote": "".join(f",{line}\n" for line in (saved() + "Seen by the warden,,,").splitlines()),
    "quoted line breaks": saved(label=lambda x: x.replace(" ", "\n")),
    "Excel's accounting": saved(number=lambda value: f" ${value:,} " if value > 0 else f" $({-value})"),
    "Google Forms": saved(dates="%Y/%m/%d 1:00:00 AM GMT+1"),
    "footnote": saved() + "\nSource: the warden\n",
    "Markdown": "".join(f"| {line} |\n" for line in lines_with("---,---,---,---", 1).replace(",", " | ").splitlines()),
    "decimal commas": saved(";", number=lambda value: str(value).replace(".", ",")),
    "thousands": saved(number="{:,}".format),
    "European thousands": saved(";", number=european),
    "spaced thousands": saved(";", number=lambda value: european(value).replace(".", "\u202f")),
    "true minus": saved(number=lambda value: str(value).replace("-", "−")),
    "accounting": saved(number=lambda value: f"${value:,}" if value > 0 else f"(${-value})"),
    "exponents": saved(number="{:.8E}".format),
    "units in cells": saved(number="{} kg".format),
    "full width": saved(number=lambda x: str(x).translate(FULL_WIDTH), label=lambda x: x.translate(FULL_WIDTH)),
    **{f"gap {gap}": saved(gap=gap) for gap in ("NA", "n/a", "NaN", "?", "-", "NULL", "#DIV/0!", " ")},
    "padded labels": saved(label=" {}\u00a0".format),
    "cased label": saved().replace("hare", "HARE", 1),
    "label with a stop": saved().replace("hare", "hare.", 1),
    **{
        f"dates {form}": saved(dates=form)
        for form in ("%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y", "%Y%m%d", "%Y-%m-%dT00:00:00Z")
    },
    "Chinese dates": saved(dates="%Y年%m月%d日"),
    "Excel": workbook(Data=[HEADER, *ROWS]),
    "Excel with a cover and margins": workbook(
        About=[["Read me"]], Data=[["Sightings"], [], *([None, *row] for row in [HEADER, *ROWS])]
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_like_the_clean_one(form):
    assert cells(FORMS[form]) == EXPECTED


@pytest.mark.parametrize("name", ["penguins", "mtcars", "nmes1988", "economics", "letters"])
def test_clean_files_read_as_pandas_reads_them(name):
    path = ROOT / "data" / f"{name}.csv"
    expected, found = pd.read_csv(path), reading(path.read_bytes())
    assert [column.name for column in found.columns] == list(expected) and not found.notices
    for column in found.columns:
        if column.type == "number":
            np.testing.assert_array_equal(column.values, expected[column.name])
        else:
            assert list(map(column.label, column.values)) == expected[column.name].fillna("").tolist()


@given(st.lists(st.lists(st.floats(-1e20, 1e20), min_size=3, max_size=3), min_size=1), st.sampled_from(",\t |"))
def test_numbers_come_back_exactly(rows, separator):
    text = "\n".join(separator.join(map(str, row)) for row in [["a", "b", "c"], *rows])
    np.testing.assert_array_equal(np.transpose([column.values for column in reading(text).columns]), rows)


@settings(max_examples=400)
@given(st.lists(st.sampled_from([*',,,;\t "\n\n\n#-.%é\0', "1", "25", "a", "NA", "1/2/2024", "5 kg", "Total"])))
def test_any_text_gives_a_report_or_a_message(pieces):
    try:
        assert report("".join(pieces))["rows"] > 0
    except Unreadable as problem:
        assert str(problem).endswith(".")


def test_each_guess_can_be_corrected():
    assert list(cells("1,2\n3,4\n5,6", header=1)) == ["1", "2"]
    assert cells("a,b\nc,d\ne,f", header=0)["Column 1"][1] == ["a", "c", "e"]
    assert list(cells("a;b,c\n1;2,3\n4;5,6", separator="comma")) == ["a;b", "c"]
    assert cells("x,y\n1,2\n2,3\n1.0,4", types={"x": "category"})["x"] == ("category", ["1", "2", "1"])
    assert cells("x,y\nm,2\nM,3\nm,4", match_case=True)["x"][1] == ["m", "M", "m"]
    assert cells("x,y\nNA,2\nEU,3\nNA,4\n,5", keep_na=True)["x"][1] == ["NA", "EU", "NA", ""]
    book = workbook(Small=[["p", "q"], [1, datetime(2024, 1, 2, 3, 4)]], Large=[HEADER, *ROWS])
    assert cells(book, sheet="Small")["q"] == ("date", ["2024-01-02 03:04:00"])


def test_an_old_encoding_is_pointed_out_and_can_be_chosen():
    content = "рост,вес\n1,2\n3,4".encode("cp1251")
    assert "choose its encoding" in reading(content).notices[0]
    assert list(cells(content, encoding="cp1251")) == ["рост", "вес"]
    assert not reading(content, encoding="cp1251").notices
