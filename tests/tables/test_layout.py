"""Finding the table in its file: the header, every row, and no row that is none."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from data.bundled import load_table
from data.reading.options import Unreadable
from tests.tables.samples import HEADER, ROWS, cells, reading, report, workbook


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


def test_a_sum_without_a_label_is_left_out_and_no_ordinary_row_is():
    for seed in range(20):
        random = np.random.default_rng(seed)
        table = pd.DataFrame({"rare": random.random(30) < 0.1, "skewed": random.exponential(9, 30)}, dtype=float)
        table["kind"] = random.choice(["Summer", "total fat", "fibre"], 30)
        text = table.to_csv(index=False)
        assert report(text)["rows"] == 30
        found = report(f"{text},{table.skewed.sum():.2f},")
        assert (found["rows"], found["notices"]) == (
            30,
            ["Left out, as sums, means or other statistics of the rest: line 32."],
        )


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


def line_of(table, statistic, decimals=3):
    """As a spreadsheet's formula leaves it: under the numbers, and with no label."""
    values = table.select_dtypes("number").agg(statistic)
    return ",".join(f"{values[name]:.{decimals}f}" if name in values else "" for name in table) + "\n"


@pytest.mark.parametrize("name", ["iris", "penguins", "mtcars", "economics"])
@pytest.mark.parametrize("decimals", [1, 2, 9])
@pytest.mark.parametrize("footer", ["mean", "mean std", "min max mean sum", "count mean median"])
def test_statistics_without_a_label_are_left_out(name, decimals, footer):
    table = load_table(name)
    text = table.to_csv(index=False)
    found = reading(text + "".join(line_of(table, statistic, decimals) for statistic in footer.split()))
    assert len(found.columns[0].values) == len(table) and f"line {len(table) + 2}" in found.notices[0]


def test_means_are_found_on_top_after_each_group_among_sums_and_in_numbers_alone():
    iris = load_table("iris")
    header, body = iris.to_csv(index=False).split("\n", 1)
    groups = [each.to_csv(index=False, header=False) + line_of(each, "mean") for _, each in iris.groupby("species")]
    numbers = iris.drop(columns="species")
    for text in (
        f"{header}\n{line_of(iris, 'mean')}{body}",
        f"{header}\n{''.join(groups)}".replace(",\n", ",Mean\n"),
        f"{header}\n{body}876.5,3.06,3.76,1.2,\n",
        numbers.to_csv(index=False) + line_of(numbers, "mean", 2),
    ):
        assert report(text)["rows"] == 150


def test_a_row_that_may_be_the_means_is_kept_and_named():
    numbers = load_table("iris").drop(columns="species")
    found = report(numbers.to_csv(index=False) + line_of(numbers, "mean", 1))
    assert found["rows"] == 151 and "Line 152 is kept" in found["notices"][0]


def test_no_real_row_is_taken_for_a_statistic():
    corners = "".join(
        f"{150 + 20 * (n % 2)},{10 + 30 * (n // 2 % 2)},{200 + 100 * (n // 4)},{50 + n * n}\n" for n in range(8)
    )
    assert report(f"heat,time,speed,yield\n{corners}160,25,250,61\n")["rows"] == 9  # a design's centre point
    random = np.random.default_rng(0)
    for name in ["iris", "nmes1988", "economics", "letters"] * 25:
        table, size = load_table(name), int(random.choice([6, 12, 40]))
        start = random.integers(len(table) - size)
        part = table.iloc[start : start + size, random.permutation(table.shape[1])[: random.integers(2, 6)]]
        assert len(reading(part.to_csv(index=False)).columns[0].values) == size


@pytest.mark.parametrize(
    "text",
    [
        "1,5\n2,25\n3,75",
        "1,234\n12,500",
        "1.234,5\n2.000,25",
        "1,5 kg\n2,5 kg",
        "1 234\n5 678",
        "3\n1,5\n2,5",
        "1,5\n3\n2,5",
        "Weight, kg\n1,05\n2,5",
    ],
)
def test_a_lone_column_that_the_separator_cuts_up_is_named(text):
    try:
        message = " ".join(reading(text).notices)
    except Unreadable as problem:
        message = str(problem)
    assert "single column" in message


@pytest.mark.parametrize("text", ["1.5,2.5\n3.5,4", "1,a\n2,b\n3,a", "a,b\n1,5\n2,25", "1,5;2,5\n3,5;4,25"])
def test_two_columns_that_cannot_be_one_raise_no_doubt(text):
    found = reading(text)
    assert len(found.columns) == 2 and "single column" not in " ".join(found.notices)
