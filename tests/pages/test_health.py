"""No copy of SOCR's quality-of-life table is at hand, so its path is tested on a made-up table of that form."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from data.bundled import load_table
from data.socr import QUALITY_OF_LIFE
from models.errors import CannotFit

LAB = "/cases/health"


def made_up(n=300):
    random = np.random.default_rng(0)
    answers = {f"QOL_Q_{k:02}": random.integers(1, 7, n) for k in range(1, 6)}
    table = pd.DataFrame({"ID": np.arange(n) + 171, "INTERVIEWDATE": random.integers(0, 400, n), **answers})
    table["CHARLSONSCORE"] = random.poisson(1.5, n)
    table["CHRONICDISEASESCORE"] = (table.QOL_Q_01 / 4 + random.exponential(0.7, n)).round(2)
    table.loc[:9, "CHARLSONSCORE"] = table.loc[5:24, "CHRONICDISEASESCORE"] = table.loc[40:46, "QOL_Q_02"] = -9
    return table


def test_the_survey_is_prepared_as_the_lesson_says(view, readouts):
    shown, found, table = view(LAB), readouts(LAB), load_table("nmes1988")
    data = shown.data
    assert "Deb and Trivedi" in shown.main.title and "chronic" not in data.features
    np.testing.assert_array_equal(data.y, table.chronic > table.chronic.median())
    np.testing.assert_array_equal(data.X[:, data.features.index("hospital")], table.hospital.clip(upper=4))
    assert len(data.test) / len(table) == pytest.approx(0.2, abs=0.001)
    assert found.train_share == pytest.approx(found.test_share, abs=0.002)
    assert found.best_auc == pytest.approx(roc_auc_score(data.train.y, data.train.X[:, data.features.index("visits")]))


def test_socrs_table_is_used_when_present(view, course_file):
    table = made_up()
    course_file(QUALITY_OF_LIFE, table)
    shown = view(LAB)
    data, kept = shown.data, table[25:]
    assert "SOCR" in shown.main.title and data.features == tuple(table.columns[2:7])
    np.testing.assert_array_equal(data.X, kept[list(data.features)].replace(-9, np.nan))
    np.testing.assert_array_equal(data.y, kept.CHRONICDISEASESCORE[data.split == 0].median() < kept.CHRONICDISEASESCORE)
    assert "25 rows lack" in shown.slots["codes"] and "7 other cells" in shown.slots["codes"]
    assert "Deb and Trivedi" in view(LAB, table="nmes1988").main.title


@pytest.mark.filterwarnings("ignore:Some inputs do not have OOB scores")
@pytest.mark.parametrize("tab", ["data", "bagging", "adaboost"])
def test_socrs_table_agrees_with_scikit_learn(view, course_file, agrees_with_script, tab):
    course_file(QUALITY_OF_LIFE, made_up())
    agrees_with_script(view(LAB, tab=tab, trees=10, rounds=20))


def test_socrs_table_reaches_the_forest_and_the_comparison(readouts, course_file):
    course_file(QUALITY_OF_LIFE, made_up())
    assert readouts(LAB, tab="forest", trees=30).top_feature == "QOL_Q_01"
    assert readouts(LAB, tab="compare", folds=3).winner_test_accuracy > 0.6


def test_another_file_under_socrs_name_is_explained(view, course_file):
    course_file(QUALITY_OF_LIFE, made_up().drop(columns="CHARLSONSCORE"))
    with pytest.raises(CannotFit, match="needs a numeric column CHARLSONSCORE"):
        view(LAB)


def test_only_resubstitution_hides_the_weak_signal(readouts):
    found = readouts(LAB, tab="bagging")
    assert found.resubstitution_accuracy > 0.99
    assert found.no_information_rate + 0.04 < found.oob_accuracy < 0.7
    assert found.oob_accuracy == pytest.approx(found.test_accuracy, abs=0.03)
    few = readouts(LAB, tab="bagging", trees=10)
    assert few.oob_accuracy < few.test_accuracy


def test_impurity_favours_a_feature_with_many_values(view):
    ranked = {
        kind: list(view(LAB, tab="forest", importance=kind).main.y.ticks.values())
        for kind in ("impurity", "permutation")
    }
    assert len(ranked["impurity"]) == 15
    assert ranked["impurity"].index("income") < 2 < 5 < ranked["permutation"].index("income")


def test_freund_is_samme_and_the_late_trees_are_nearly_coins(view, readouts):
    found = readouts(LAB, tab="adaboost")
    assert found.freund_accuracy == found.samme_accuracy != found.breiman_accuracy
    assert view(LAB, tab="adaboost").slots["last_error"] > 0.48
    assert readouts(LAB, tab="adaboost", depth=6, rounds=50).samme_accuracy < found.samme_accuracy


def test_the_comparison_subsamples_by_class_and_finds_no_winner(view, readouts):
    shown, whole = view(LAB, tab="compare"), view(LAB).data
    assert "by class" in shown.notices[0] and len(shown.data.train) == pytest.approx(1000, abs=1)
    assert shown.data.train.y.mean() == pytest.approx(whole.train.y.mean(), abs=0.002)
    np.testing.assert_array_equal(shown.data.test.X, whole.test.X)
    assert readouts(LAB, tab="compare").smallest_p > 0.05
