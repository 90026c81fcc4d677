"""The lesson's claims over several seeds, and the corners."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import RandomForestClassifier

from components.layers import Field, Labels
from data.bundled import bundled_table
from data.plane import generated_plane
from data.reading.options import Options
from data.reading.reader import read
from data.selection import select_rows
from models.dataset import TEST
from models.forest import ForestSpec
from models.forest_study import grow_on_plane, sweep_counts, sweep_features, weigh_features, with_copies
from models.progress import finish
from models.trees import Grower
from services import runtime
from services.tables.store import Store

LAB = "/ensembles/forest"
seeds = pytest.mark.parametrize("seed", range(3))


@given(st.integers(1, 25), st.integers(0, 99))
def test_the_surface_at_any_count_is_that_of_scikit_learns_smaller_forest(count, seed):
    plane = generated_plane("blobs", 60, 0.4, 3, seed)
    grid, train = replace(plane.grid, size=20), plane.data.train
    grown = finish(grow_on_plane(plane.data, grid, ForestSpec(trees=25, leaf=2, seed=seed), False))
    oracle = RandomForestClassifier(count, min_samples_leaf=2, random_state=seed).fit(train.X, train.y)
    np.testing.assert_allclose(grown.surface.at(count).reshape(3, -1).T, oracle.predict_proba(grid.points()), atol=1e-6)


@pytest.mark.parametrize(
    ("path", "player", "settings"),
    [
        (LAB, "trees", {}),
        (LAB, "trees", {"tab": "features", "table": "iris"}),
        *(("/ensembles/bagging", "bags", {"tab": tab}) for tab in ("samples", "decomposition", "identity", "gain")),
    ],
)
def test_moving_the_player_grows_no_tree(view, monkeypatch, path, player, settings):
    whole = view(path, **settings)
    monkeypatch.setattr(Grower, "grow", lambda *_: pytest.fail("a tree was grown"))
    for count in (1, 7, 41):
        assert view(path, **settings, **{player: count}).sentence != whole.sentence


@seeds
def test_a_forest_beats_its_trees_and_extra_trees_are_least_alike(readouts, seed):
    bagging, forest, extra = (readouts(LAB, method=method, seed=seed) for method in ("bagging", "forest", "extra"))
    assert forest.oob_error < forest.tree_error
    assert bagging.correlation > forest.correlation > extra.correlation


@seeds
def test_fewer_features_per_split_give_weaker_and_less_correlated_trees(seed):
    data = select_rows(bundled_table("letters"), "lettr", max_rows=600, seed=seed)
    sweep = finish(sweep_features(data, ForestSpec(trees=40, seed=seed), (1, 4, 16)))
    for method in ("forest", "extra"):
        one, some, every = (sweep[method, count].bag for count in (1, 4, 16))
        assert one.correlation < some.correlation < every.correlation
        assert one.tree_error > some.tree_error > every.tree_error


@seeds
def test_impurity_flatters_a_noise_column_and_shuffling_does_not(view, seed):
    shown = view(LAB, tab="importance", seed=seed)
    impurity, permutation = (np.asarray(figure.layers[0].x1) for figure in (shown.main, shown.side["permutation"]))
    noise = list(shown.main.y.ticks.values()).index("Pure noise")
    assert impurity[noise] > 0.5 * impurity.max() and noise < 5
    assert abs(permutation[noise]) < 0.15 * permutation.max()


@seeds
def test_copies_hide_each_other_until_they_are_shuffled_together(readouts, seed):
    settings = {"tab": "importance", "table": "penguins", "feature": "bill_length_mm", "seed": seed}
    alone, copied = readouts(LAB, **settings), readouts(LAB, **settings, copies=4)
    assert copied.feature_impurity < 0.5 * alone.feature_impurity
    assert copied.feature_permutation < 0.5 * alone.feature_permutation
    assert readouts(LAB, **settings, copies=4, shuffle="together").feature_permutation > alone.feature_permutation


@seeds
def test_bagged_stumps_cannot_fit_the_rings_that_boosted_stumps_can(readouts, seed):
    rings = {"data": "rings", "noise": 0.2, "seed": seed}
    assert readouts(LAB, **rings, method="bagging", depth=1).train_error > 0.08
    assert readouts("/ensembles/adaboost", **rings, rounds=100).train_error < 0.01


def test_rows_in_every_bag_are_ringed_and_explained(view):
    shown = view(LAB, trees=3)
    train = shown.data.train
    samples = RandomForestClassifier(3, random_state=0).fit(train.X, train.y).estimators_samples_
    always = sorted(set.intersection(*map(set, samples)))
    np.testing.assert_array_equal(shown.main.flat().layers[-1].x, train.X[always, 0])
    assert f"The {len(always)} ringed rows are in every bag" in shown.sentence


def test_a_sample_that_misses_a_class_is_named_and_its_tree_never_predicts_it(view):
    shown = view(LAB, data="imbalanced", n=20, trees=8)
    layers = shown.side["trees"].layers
    fields, names = ([layer for layer in layers if isinstance(layer, kind)] for kind in (Field, Labels))
    lacking = [field for field, name in zip(fields, names, strict=True) if name.text[0].endswith("no Class 1")]
    assert lacking and all((field.values == -1).all() for field in lacking)
    assert "Class 1 is missing from" in shown.notices[0]


def test_more_features_than_columns_is_bagging_and_says_so(view, readouts):
    settings = {"tab": "features", "table": "iris", "features": 100}
    assert readouts(LAB, **settings).oob_error == readouts(LAB, **settings).bagging_error
    assert "only 4 columns" in view(LAB, **settings).notices[-1]


def test_an_upload_is_used_whole_with_its_gaps_and_categories_and_its_names_stay_text(view, readouts, capsys):
    random, name = np.random.default_rng(0), '"); import os'
    kind = random.choice(["=1+1", "$x$", "other"], 90)
    gappy = np.where(random.random(90) < 0.1, np.nan, random.normal(size=90))
    frame = pd.DataFrame({name: kind, "<b>x</b>": gappy, "z": random.normal(size=90), "y": kind == "$x$"})
    table = read(frame.to_csv(index=False).encode(), Options()).table(Options(), "Upload")
    settings = {"table": Store(runtime.current().config).save(table)[0], "target": "y"}
    assert view(LAB, tab="features", **settings).slots["columns"] == 5
    shown = view(LAB, tab="importance", **settings)
    bars = list(shown.main.y.ticks.values())
    assert bars[0] == name and set(bars[1:]) == {"<b>x</b>", "z", "Pure noise"}
    exec(shown.script(), {})
    printed = dict(line.split(": ") for line in capsys.readouterr().out.splitlines())
    expected = readouts(LAB, tab="importance", **settings).feature_permutation
    assert float(printed["feature_permutation"]) == pytest.approx(expected)


def test_test_rows_change_no_forest():
    data, altered = (select_rows(bundled_table("penguins"), "species") for _ in range(2))
    altered.X[altered.split == TEST, 1:5] *= 9
    altered.y[altered.split == TEST] = 0
    ours, theirs = (
        finish(weigh_features(with_copies(each, 1, 2, 0), ForestSpec(trees=20), (1,))) for each in (data, altered)
    )
    np.testing.assert_array_equal(ours.impurity, theirs.impurity)
    np.testing.assert_array_equal(ours.permutation, theirs.permutation)


@given(st.integers(1, 2000))
def test_the_sweep_runs_from_one_column_to_all_through_the_default(columns):
    counts = sweep_counts(columns)
    assert (counts[0], counts[-1]) == (1, columns) and ForestSpec().tried(columns) in counts
