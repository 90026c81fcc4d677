import numpy as np
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from data.bundled import bundled_table
from data.selection import select_rows
from models.pairwise import TOLERANCE, run_tournament
from models.progress import finish
from pages.cases import letters

LETTERS, IRIS = "/cases/letters", "/cases/iris"


def test_letters_known_answers(export, view):
    found, shown = export(f"{LETTERS}.json").json["readouts"], view(LETTERS)
    assert found["linear_accuracy"] == pytest.approx(0.85, abs=0.01)
    assert found["rbf_accuracy"] == pytest.approx(0.945, abs=0.01)
    assert found["linear_support"] == pytest.approx(6700, rel=0.03)
    assert (len(shown.data.y), shown.slots["n_machines"], shown.slots["repeated_rows"]) == (20_000, 325, 1332)
    assert np.bincount(shown.data.test.y) / np.bincount(shown.data.y) == pytest.approx(0.25, abs=0.001)
    assert "Slate" in shown.slots["source"]


@pytest.mark.parametrize(("C", "gamma"), [(0.05, None), (3, None), (10, 0.01), (1, 0.5)])
def test_working_sets_find_the_machines_of_the_whole_problem(C, gamma):
    data = select_rows(bundled_table("letters"), "lettr", classes=tuple("BHKR"), max_rows=1800)
    svm = SVC(C=C, kernel="rbf" if gamma else "linear", gamma=gamma or 1, tol=TOLERANCE)
    oracle = make_pipeline(StandardScaler(), svm).fit(data.train.X, data.train.y)
    found = finish(run_tournament(data, C, gamma))
    assert np.count_nonzero(found.predicted != oracle.predict(data.test.X)) <= 1
    assert len(found.support) == pytest.approx(len(svm.support_), rel=0.02)


def test_letters_show_partial_results(view, monkeypatch):
    data = view(LETTERS, n=500).data
    partials = [step.partial() for step in run_tournament(data, 1, None)]
    assert [each.n_classes for each in partials] == list(range(2, 26))
    monkeypatch.setattr(letters, "_run", lambda *_: partials[3])
    shown = view(LETTERS, n=500)
    assert "A to E, 10 machines" in shown.sentence and all(each.value is None for each in shown.readouts)


def test_letters_presets_show_what_they_promise(readouts):
    few, dear = readouts(LETTERS, n=500), readouts(LETTERS, n=3000, C=10)
    assert few.rbf_accuracy <= few.linear_accuracy and dear.rbf_accuracy > dear.linear_accuracy + 0.03


def test_measurements_matter_more_than_the_kernel(readouts):
    runs = [readouts(IRIS, seed=seed) for seed in range(10)]
    gaps = np.array([each.rbf_accuracy - each.linear_accuracy for each in runs])
    assert gaps.min() < 0 < gaps.max() and abs(gaps.mean()) < 0.03
    assert all(each.linear_all_accuracy > each.rbf_accuracy + 0.05 for each in runs)


def test_copied_values_go_stale_when_the_scaler_changes(readouts):
    tuned = readouts(IRIS, tab="tuning")
    typed = {"final": "typed", "own_C": tuned.best_C, "own_gamma": tuned.best_gamma}
    assert (tuned.best_C, tuned.best_gamma) == (8, 1 / 32), "the preset copies these"
    stale, fresh = (readouts(IRIS, tab="tuning", scale="minmax", **more) for more in (typed, {}))
    assert stale.cv_error > fresh.cv_error + 0.03
