"""Numbers, dates and labels: what is in doubt is asked, and what is odd is named."""

import numpy as np
import pandas as pd
import pytest

from data.reading.options import Unreadable
from services.tables.catalogue import open_table
from tests.tables.samples import cells, reading, report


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


def test_a_missing_value_code_is_offered_and_applied_only_when_accepted():
    text = "dose,celsius,sign\n3,-9,-1\n-9,-12,1\n5,4,1\n-9.0,-3,-1\n4,8,1"
    offered = report(text)
    assert [each["suspected_codes"] for each in offered["columns"]] == [{"-9": 2}, {}, {}]
    assert offered["missing"] == 0
    assert report(text, missing_in={"dose": ["-9"]})["missing"] == 2
    assert report(text, missing=["−9"])["missing"] == 3


def dated(texts):
    return "when,y\n" + "".join(f"{text},{row * row % 7}.5\n" for row, text in enumerate(texts))


@pytest.mark.parametrize("form", ["%b-%y", "%B %y", "%Y-%m", "%Y/%m"])
@pytest.mark.parametrize(("step", "shuffled"), [("MS", False), ("QS", False), ("MS", True)])
def test_a_run_of_months_is_read_without_a_question(form, step, shuffled):
    months = pd.Series(pd.date_range("2009-10", periods=30, freq=step))
    months = months.sample(frac=1, random_state=0) if shuffled else months
    found = reading(dated(months.dt.strftime(form)))
    np.testing.assert_array_equal(found.columns[0].cells(), months)
    assert not found.notices


@pytest.mark.parametrize("form", ["%b-%d", "%B %d"])
@pytest.mark.parametrize(("step", "count"), [("D", 20), ("7D", 8), ("D", 400)])
def test_days_without_a_year_never_become_months(form, step, count):
    text = dated(pd.date_range("2022-12-20", periods=count, freq=step).strftime(form))
    assert cells(text)["when"][0] == "text" and "a day without its year" in reading(text).notices[0]


@pytest.mark.parametrize("texts", ["Jan-05 Jan-06 Jan-07", "Jan-05 Feb-05 Mar-05", "Jan-05 Sep-21 Mar-11"])
def test_a_month_or_a_day_is_asked(texts):
    text = dated(texts.split())
    with pytest.raises(Unreadable, match="“Jan-05” on line 2 could be a month") as refusal:
        reading(text)
    assert refusal.value.option == "months"
    assert cells(text, months=True)["when"][1][0] == "2005-01-01"
    assert cells(text, months=False)["when"] == ("text", texts.split())


def test_a_course_file_keeps_its_months(course_file):
    key = course_file("year ends.csv", dated(f"Dec-{year}" for year in range(15, 24)).encode())
    assert open_table(key).roles.time == "when"


@pytest.mark.parametrize("mark", "-/")
@pytest.mark.parametrize("years", [range(2005, 2011), range(1997, 2020)])
def test_spans_of_years_are_labels_or_their_first_years(mark, years):
    spans = [f"{year}{mark}{(year + 1) % 100:02}" for year in years]
    assert cells(dated(spans * 2))["when"] == ("category", spans * 2)
    assert "span of years" in reading(dated(spans)).notices[0]
    assert cells(dated(spans), types={"when": "date"})["when"][1] == [f"{year}-01-01" for year in years]
