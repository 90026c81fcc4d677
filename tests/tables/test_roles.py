"""The guesses at the target, the features and the time order."""

import numpy as np
import pandas as pd
import pytest

from data.reading.options import Options, Unreadable
from tests.tables.samples import reading, report, saved


def test_a_shuffled_index_and_side_notes_are_no_features_but_years_are():
    table = pd.DataFrame({"year": range(1990, 2020), "x": np.arange(30) % 7}, index=np.arange(30) * 7 % 150)
    table[""] = [3.5, 1.2] + [None] * 28
    assert [each["unused"] for each in report(table.to_csv())["columns"]] == ["row number", "", "", "no name"]


def test_row_numbers_ids_and_constants_start_unselected():
    random = np.random.default_rng(0)
    columns = {"n": np.arange(1, 41), "patient_id": random.integers(0, 999, 40), "site": 7}
    columns |= {"note": [f"seen by {n}th" for n in range(40)], "age": random.integers(20, 90, 40), "ill": [0, 1] * 20}
    found = report(pd.DataFrame(columns).to_csv(index=False))
    assert [each["unused"] for each in found["columns"]] == ["row number", "ID", "constant", "text", "", ""]
    assert (found["target"], found["features"], found["task"], found["ordered"]) == ("ill", ("age",), "classes", False)
    assert found["columns"][-1]["counts"] == {"0": 20, "1": 20}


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
