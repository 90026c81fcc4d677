from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from data.selection import select_rows
from data.table import Column, Roles, Table
from models.dataset import TEST, TRAIN
from models.errors import CannotFit
from models.scaling import fit_scaler


def table_of(y, levels=(), **roles):
    """Its feature is the row's number."""
    columns = Column("row", "number", np.arange(len(y), dtype=float)), Column("y", "number", np.array(y, float), levels)
    return Table("Made up", columns, Roles("y", ("row",), "classes" if levels else "number", **roles))


@given(st.lists(st.integers(2, 3000), min_size=2, max_size=6), st.integers(0, 99))
def test_a_sample_keeps_every_class_and_about_its_share(sizes, seed):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    data = select_rows(table_of(labels, tuple("abcdef")), "y", seed=seed, max_rows=500)
    rows = data.X[:, 0].astype(int)
    assert len(set(rows)) == len(rows) == min(500, len(labels))
    np.testing.assert_array_equal(data.y, labels[rows])
    counts = np.bincount(data.y)
    assert (counts >= np.minimum(sizes, 14)).all()
    assert np.abs(counts - np.array(sizes) * len(rows) / len(labels)).max() <= 14 * (len(sizes) - 1)
    assert any("by class" in notice for notice in data.notices) == (len(labels) > 500)


def test_a_series_is_sorted_and_its_latest_rows_are_held_out():
    table = table_of(np.arange(100) % 7, ordered=True, time="day")
    table = replace(table, columns=(*table.columns, Column("day", "date", 86400.0 * np.arange(100)[::-1])))
    data = select_rows(table, "y", max_rows=40)
    assert data.X[:, 0].tolist() == list(range(39, -1, -1))
    assert data.split.tolist() == [TRAIN] * 30 + [TEST] * 10


def test_held_out_rows_have_no_say_in_the_cut_the_imputation_the_encoding_or_the_scale():
    random = np.random.default_rng(0)
    x = np.where(random.random(80) < 0.2, np.nan, random.normal(size=80))
    values = np.array([x, random.integers(0, 2, 80), random.normal(size=80)])

    def prepared():
        columns = Column("x", "number", values[0]), Column("c", "category", values[1], tuple("pqr"))
        table = table_of(values[2])
        table = replace(table, columns=(*columns, *table.columns))
        data = select_rows(table, "y", features=("x", "c", "row"), task="classes")
        scaler = fit_scaler(data.train.X, "standard", data.categorical)
        return data, (data.classes, data.train.y.tolist(), scaler(data.train.X).tolist())

    data, before = prepared()
    values[:, data.test.X[:, 2].astype(int)] = [[1e6], [2], [1e6]]
    data, after = prepared()
    assert (data.test.X[:, 0] == 1e6).all() and before == after


def test_rows_without_a_target_are_left_out_with_a_notice():
    data = select_rows(table_of([1.5, np.nan, 2, 3, 4, 5]), "y")
    assert sorted(data.X[:, 0]) == [0, 2, 3, 4, 5] and "1 row with no value for y" in data.notices[0]
    with pytest.raises(CannotFit, match="Only 3 rows"):
        select_rows(table_of([1.5, np.nan, 2, 3]), "y")
