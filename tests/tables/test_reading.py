"""A table as people save or type it reads like the clean one, or gets a message that names the cause."""

import csv
import io
from datetime import date, datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from data.reading.options import Options, Unreadable
from data.reading.reader import read
from data.reading.report import reading_report
from services.config import ROOT

HEADER = ["day", "coût", "count", "kind"]
ROWS = [
    [date(2024, 1, 2), 1234.5, 3, "red fox"],
    [date(2024, 1, 13), -0.25, 0, "hare"],
    [date(2024, 2, 1), None, 12, "red fox"],
    [date(2024, 2, 29), 17.0, 7, "hare"],
    [date(2024, 3, 5), 2.125, 7, "red fox"],
    [date(2024, 12, 31), 98765.75, 1, "hare"],
]
EXPECTED = {
    "day": ("date", ["2024-01-02", "2024-01-13", "2024-02-01", "2024-02-29", "2024-03-05", "2024-12-31"]),
    "coût": ("number", ["1234.5", "-0.25", "", "17", "2.125", "98765.75"]),
    "count": ("number", ["3", "0", "12", "7", "7", "1"]),
    "kind": ("category", ["red fox", "hare"] * 3),
}
FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}


def saved(separator=",", end="\n", quoting=csv.QUOTE_MINIMAL, dates="%Y-%m-%d", number=str, gap="", label=str):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=end, quoting=quoting)
    writer.writerow(HEADER)
    for day, cost, count, kind in ROWS:
        writer.writerow([day.strftime(dates), gap if cost is None else number(cost), count, label(kind)])
    return text.getvalue()


def reading(content, **options):
    return read(content.encode() if isinstance(content, str) else content, Options(**options))


def cells(content, **options):
    return {each.name: (each.type, list(map(each.label, each.values))) for each in reading(content, **options).columns}


def report(content, **options):
    return reading_report(reading(content, **options), Options(**options))


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def lines_with(extra, at):
    lines = saved().splitlines()
    return "\n".join([*lines[:at], extra, *lines[at:]])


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


@pytest.mark.parametrize(
    ("text", "cause", "option", "answers"),
    [
        ("x;y\n1.234;a\n2.500;b", "“1.234” on line 2", "decimal", {"point": "1.234", "comma": "1234"}),
        ("x\ty\n45.000\ta\n52.300\tb", "“45.000” on line 2", "decimal", {"point": "45", "comma": "45000"}),
        ("x,y\n1.234,a\n567,b", "“1.234” on line 2", "decimal", {"point": "1.234", "comma": "1234"}),
        ("x,y\n24-01-05,1\n24-01-06,2", "year first", "dates", {"year-first": "2024-01-05", "day-first": "2005-01-24"}),
        ("x\ty\n1,234\ta\n500\tb", "“1,234” on line 2", "decimal", {"point": "1234", "comma": "1.234"}),
        (
            "x,y\n01/02/2024,1\n03/02/2024,2",
            "“01/02/2024” on line 2",
            "dates",
            {"day-first": "2024-02-01", "month-first": "2024-01-02"},
        ),
    ],
)
def test_what_could_be_read_in_two_ways_is_asked(text, cause, option, answers):
    with pytest.raises(Unreadable, match=cause) as refusal:
        reading(text)
    assert refusal.value.option == option
    for choice, first in answers.items():
        assert cells(text, **{option: choice})["x"][1][0] == first


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\n1,2\n3\n4,5", "Line 3 .* has 1 cell"),
        ("a,b\n1,2\n3,4,5\n6,7", "Line 3 .* has 3 cells"),
        ("a,b\n1,5,2,5\n3,5,4,5", "header on line 1 has 2 names, and the rows have 4"),
        ('a,b\n"1,2\n3,4\n5,6\n', "Line 2 opens a quotation mark"),
        ('"a,b"\n"1,2"\n"3,4"', "quotation marks round whole lines"),
        ("a,b\n", "no rows"),
        ("a\n1\n2", "single column"),
        ("Gewicht\n1,5\n2,25\n3", "single column"),
        ('a, b\n1, "2\n3, 4\n5, 6\n', "Line 2 opens a quotation mark"),
        ('a,b,c\n1,"x,3\n2,y,4\n3,z",5\n4,w,6', "Line 2 opens a quotation mark"),
    ],
)
def test_a_broken_file_gets_the_line_and_the_cause(text, cause):
    with pytest.raises(Unreadable, match=cause):
        reading(text)


@pytest.mark.parametrize("stray", ["about 3", "inf", "<5"])
def test_a_stray_word_among_numbers_is_named_and_never_silently_dropped(stray):
    text = f"x,y\n{stray},1\n" + "".join(f"{row / 2},{row % 3}\n" for row in range(20))
    assert cells(text)["x"][0] == "text"
    assert f"“{stray}” on line 2" in reading(text).notices[0]
    corrected = reading(text, types={"x": "number"}).columns[0]
    assert (corrected.type, corrected.missing, len(corrected.values)) == ("number", 1, 21)


@pytest.mark.parametrize(
    ("column", "notice"),
    [
        (["900 g", "1 kg", "2 kg"], "mixes the units g and kg"),
        (["$5", "€7", "$9"], "mixes the currencies $ and €"),
        (["2", "none", "1", "3"], "“none” on line 3"),
        (["1", "2-", "2", "3"], "“2-” on line 3"),
        (["1", "2", "3", "4", "unknown", "unknown"], "“unknown” on line 6"),
    ],
)
def test_what_only_looks_like_numbers_does_not_become_numbers(column, notice):
    found = reading("x,y\n" + "".join(f"{cell},{row}\n" for row, cell in enumerate(column)))
    assert found.columns[0].type != "number" and notice in found.notices[0]


def test_dates_that_a_spreadsheet_has_half_swapped_are_pointed_out():
    assert "swaps" in reading("d,y\n2024-11-01,1\n2024-12-01,2\n13/01/2024,4").notices[0]
    assert not reading("d,y\n2024-01-12,1\n2024-01-13,2\n14/01/2024,4").notices


def test_a_sum_without_a_label_is_left_out_and_no_ordinary_row_is():
    for seed in range(20):
        random = np.random.default_rng(seed)
        table = pd.DataFrame({"rare": random.random(30) < 0.1, "skewed": random.exponential(9, 30)}, dtype=float)
        table["kind"] = random.choice(["Summer", "total fat", "fibre"], 30)
        text = table.to_csv(index=False)
        assert report(text)["rows"] == 30
        found = report(f"{text},{table.skewed.sum():.2f},")
        assert (found["rows"], found["notices"]) == (30, ["Left out, as sums of other rows: line 32."])


def test_merged_cells_and_a_header_of_two_lines():
    rows = [["site", "Before", None, "After"], [None, "w", "h", "w"], ["Na", 1, 2, 3], [None, 4, 5, 7], ["K", 8, 8, 1]]
    book = openpyxl.load_workbook(io.BytesIO(workbook(Data=[[], *([None, *row] for row in rows)])))
    for merged in ("B2:B3", "C2:D2", "B4:B5"):
        book.active.merge_cells(merged)
    book.save(file := io.BytesIO())
    found = cells(file.getvalue())
    assert (list(found), found["site"][1]) == (["site", "Before w", "Before h", "After w"], ["Na", "Na", "K"])


def test_another_sheet_is_offered_when_the_largest_is_no_table(send):
    refusal = send(workbook(Notes=[["A note"]] * 40, Data=[HEADER, *ROWS]), to="/tables/preview").json
    assert refusal["error"].startswith("Sheet “Notes”")
    assert (refusal["option"], refusal["sheets"]) == (
        "sheet",
        ["Notes", "Data"],
    )


def test_a_shuffled_index_and_side_notes_are_no_features_but_years_are():
    table = pd.DataFrame({"year": range(1990, 2020), "x": np.arange(30) % 7}, index=np.arange(30) * 7 % 150)
    table[""] = [3.5, 1.2] + [None] * 28
    assert [each["unused"] for each in report(table.to_csv())["columns"]] == ["row number", "", "", "no name"]


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("1,2\n3,4\n5,6", ["Column 1", "Column 2"], 3),
        ("oops,2,3\n1,1,4\n2,3,2\n3,2,1", ["Column 1", "Column 2", "Column 3"], 4),
        ("red,big\nblue,small\nred,small\nblue,big", ["Column 1", "Column 2"], 4),
        ("land,2019,2020\nPeru,5,6\nChad,7,8", ["land", "2019", "2020"], 2),
        ("class,400,402.5\n1,0.2,0.3\n0,0.5,0.1", ["class", "400", "402.5"], 2),
        ('"a","b"\n"1",5,6\n"2",7,8', ["Column 1", "a", "b"], 2),
        ("a,a,b\n1,2,3\n4,5,6", ["a", "a (2)", "b"], 2),
        ("grade,x\naverage,1\ngood,2\ngood,3\naverage,4", ["grade", "x"], 4),
        ("grade,x\n" + "good,2\n" * 200 + "average,4\n" * 3, ["grade", "x"], 203),
        ('address,y\n"1 Main St,\nLeeds",1\n"2 High St, rear,\nYork",2', ["address", "y"], 2),
        ("name,x\nAda,1\nBo,2\nMax,3", ["name", "x"], 3),
        ("a,b,g\nabsent,absent,x\n3,4,y\n5,6,x\n1,2,y\n3,4,x", ["a", "b", "g"], 5),
        ("| |a|b|\n|--:|--:|:--|\n|0|1.5|u|\n|1|2.5|v|", ["Column 1", "a", "b"], 2),
        ("d,v\n1 janv. 2024,1\n2 févr. 2024,2", ["d", "v"], 2),
        ("'a','b'\n1,'x'\n2,'y'\n", ["'a'", "'b'"], 2),
        ("ÀÉÎ,ÕÜ\néè,1\nàù,2\n", ["ÀÉÎ", "ÕÜ"], 2),
    ],
)
def test_the_header_and_every_row_are_found(text, names, rows):
    found = reading(text).columns
    assert ([column.name for column in found], len(found[0].values)) == (names, rows)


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


def test_row_numbers_ids_and_constants_start_unselected():
    random = np.random.default_rng(0)
    columns = {"n": np.arange(1, 41), "patient_id": random.integers(0, 999, 40), "site": 7}
    columns |= {"note": [f"seen by {n}th" for n in range(40)], "age": random.integers(20, 90, 40), "ill": [0, 1] * 20}
    found = report(pd.DataFrame(columns).to_csv(index=False))
    assert [each["unused"] for each in found["columns"]] == ["row number", "ID", "constant", "text", "", ""]
    assert (found["target"], found["features"], found["task"], found["ordered"]) == ("ill", ("age",), "classes", False)
    assert found["columns"][-1]["counts"] == {"0": 20, "1": 20}


def test_a_missing_value_code_is_offered_and_applied_only_when_accepted():
    text = "dose,celsius,sign\n3,-9,-1\n-9,-12,1\n5,4,1\n-9.0,-3,-1\n4,8,1"
    offered = report(text)
    assert [each["suspected_codes"] for each in offered["columns"]] == [{"-9": 2}, {}, {}]
    assert offered["missing"] == 0
    assert report(text, missing_in={"dose": ["-9"]})["missing"] == 2
    assert report(text, missing=["−9"])["missing"] == 3


def test_a_lone_series_is_predicted_from_its_last_value_at_an_earlier_time():
    text = "day,sales\n2024-01-04,8.5\n2024-01-03,7\n2024-01-02,6\n2024-01-02,4\n2024-01-01,5"
    table = reading(text).table(Options(), "Shop")
    assert (table.roles.features, table.roles.time) == (("Previous sales",), "day")
    np.testing.assert_array_equal(table["Previous sales"].values, [7, 4, 5, 5, np.nan])


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"target": "nothing"}, "no column “nothing”"),
        ({"target": "day"}, "day is a date column"),
        ({"target": "kind", "task": "number"}, "cannot be predicted as a number"),
        ({"features": [], "ordered": False}, "at least one feature"),
        ({"time": "kind"}, "cannot give the time order"),
    ],
)
def test_impossible_choices_are_explained(choices, cause):
    with pytest.raises(Unreadable, match=cause):
        reading(saved()).table(Options(**choices), "")


@pytest.mark.parametrize(
    ("name", "cell", "type"),
    [("day", "{} Feb 2024", "date"), ("day of visit", "{} Feb 2024", "date"), ("place", "Room {}", "category")],
)
def test_spaces_inside_pasted_cells_are_no_separator(name, cell, type):
    text = f"{name}\tkind\n" + "".join(f"{cell.format(1 + row % 3)}\t{'ab'[row % 2]}\n" for row in range(12))
    assert [(each.name, each.type) for each in reading(text).columns] == [(name, type), ("kind", "category")]


def test_tabs_and_spaces_may_both_separate():
    text = "".join(f'{row}.5   {row % 4}   {row % 3}.25\t"car {row % 2}"\n' for row in range(12))
    assert len(reading(text).columns) == 4
