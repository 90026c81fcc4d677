"""The statistics against SciPy, and the nested fits against the exported GridSearchCV script."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from components import comparison as picture
from data.bundled import bundled_table
from data.selection import select_rows
from models.comparison import compare
from models.errors import CannotFit
from models.paired import holm, paired_differences
from models.splitting import repeated_folds

LAB = "/evaluation/compare"


@given(st.integers(0, 999), st.integers(3, 30))
def test_the_plain_test_is_scipys_and_the_corrected_one_widens_it(seed, folds):
    scores = np.random.default_rng(seed).normal(size=(folds, 3))
    for plain, corrected in zip(paired_differences(scores, 0), paired_differences(scores, 0.25), strict=True):
        oracle = stats.ttest_rel(scores[:, plain.first], scores[:, plain.second])
        assert (plain.p, plain.low, plain.high) == pytest.approx((oracle.pvalue, *oracle.confidence_interval()))
        t = oracle.statistic / np.sqrt(1 + 0.25 * folds)
        assert corrected.p == pytest.approx(2 * stats.t.sf(abs(t), folds - 1))


def test_holm_on_a_worked_example():
    assert holm(np.array([0.04, 0.01, 0.03, 0.005, 0.6])) == pytest.approx([0.09, 0.04, 0.09, 0.025, 0.6])
    assert holm(np.array([0.6, 0.7])) == pytest.approx([1, 1])


def test_equal_scores_give_no_evidence():
    assert paired_differences(np.full((5, 2), 0.9), 0.25)[0].p == 1


def test_the_same_gap_in_three_folds_is_no_certainty():
    scores = np.array([[61, 60], [62, 61], [58, 57]]) / np.array([[76], [76], [75]])  # three rows in all
    assert paired_differences(scores, 0.5)[0].p < 0.001
    assert paired_differences(scores, 0.5, rows=76)[0].p > stats.binomtest(3, 3).pvalue


def test_one_row_a_fold_is_no_finding_on_the_heart_table(readouts, course_file, outside_data):
    table = course_file("Heart.csv", (outside_data / "uploads" / "Heart.csv").read_bytes())
    assert readouts(LAB, table=table, folds=3, repeats=1).smallest_p > 0.05


def test_a_shared_first_place_is_said_to_be_shared(view, course_file):
    apart = pd.DataFrame({"x": np.arange(60) % 2 * 9 + np.arange(60) % 7 / 7, "kind": np.tile(["a", "b"], 30)})
    shown = view(LAB, table=course_file("apart.csv", apart), folds=3, repeats=1)
    assert shown.sentence.startswith("SVM, Network, Forest and Boosting share the lead")


def test_only_the_corrected_test_keeps_its_level_between_two_equally_good_learners():
    random, alarms = np.random.default_rng(0), np.zeros(2)
    folds = repeated_folds(np.zeros(60), 5, 3, 0, stratify=False)
    for samples in random.normal(size=(300, 60, 2)):  # each learner predicts its own column by the training mean
        scores = np.array([((samples[new] - samples[fit].mean(axis=0)) ** 2).mean(axis=0) for fit, new in folds])
        alarms += [paired_differences(scores, overlap)[0].p < 0.05 for overlap in (0, 0.25)]
    assert alarms[0] / 300 > 0.15 and alarms[1] / 300 < 0.09


@pytest.mark.parametrize(("table", "target"), [("iris", "species"), ("economics", "psavert")])
def test_three_classes_and_a_series_agree_with_grid_search(view, agrees_with_script, table, target):
    agrees_with_script(view(LAB, table=table, target=target, folds=3, repeats=1, rows=100))


def test_pitfall_a_ranking_changes_with_the_seed_and_the_corrected_test_says_so(readouts):
    assert readouts(LAB, test="none").winner != readouts(LAB, test="none", seed=1).winner
    assert readouts(LAB, test="plain").smallest_p < 0.05 < readouts(LAB).smallest_p


def test_pitfall_overlapping_scores_are_no_tie(view):
    shown = view(LAB, table="economics", target="pce", folds=10, rows=400)
    found = picture._compare(shown.data, 10, 1, 0)
    svm, forest = found.scores.T[[0, 2]]
    assert np.quantile(svm, 0.75) > np.quantile(forest, 0.25) and (svm < forest).all()
    assert holm(np.array([each.p for each in paired_differences(found.scores, found.overlap)]))[1] < 0.01
    assert "chronological" in shown.main.title


def test_each_partial_result_is_drawn_and_gives_no_verdict(view, monkeypatch):
    data = select_rows(bundled_table("mtcars"), "mpg")
    partials = {len(found.scores): found for found in (step.partial() for step in compare(data, 3, 1, 0))}
    assert list(partials) == [0, 1, 2, 3]
    for done, found in partials.items():
        monkeypatch.setattr(picture, "_compare", lambda *_, found=found: found)
        for test in ("corrected", "none"):
            shown = view(LAB, table="mtcars", test=test)
            assert shown.sentence.startswith(f"{done} of 3 folds") and shown.main.wire()
            assert [each.value for each in shown.readouts[4:]] == [None] * 3


def test_a_rare_class_is_left_out_and_said_so(view, course_file):
    x = np.random.default_rng(0).normal(size=80)
    labels = np.where(np.arange(80) < 2, "rare", np.where(x > 0, "<b>x</b>", "=1+1"))
    shown = view(LAB, table=course_file("rare.csv", pd.DataFrame({"x": x, "kind": labels})), folds=3, repeats=1)
    assert shown.data.classes == ("<b>x</b>", "=1+1") and "2 largest" in shown.notices[0]


def test_ten_by_three_folds_are_allowed_on_the_health_case(view, monkeypatch):
    monkeypatch.setattr(picture, "_compare", lambda *given: next(compare(*given)).partial())
    assert view("/cases/health", tab="compare", folds=10, repeats=3).sentence.startswith("0 of 30 folds")


def test_a_comparison_that_would_take_too_long_is_refused(view):
    with pytest.raises(CannotFit, match="minutes"):
        view(LAB, table="letters", rows=5000, folds=10, repeats=3)
