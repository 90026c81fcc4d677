"""The stack against scikit-learn's, its honesty, and the lesson's claims over several seeds."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from data.plane import generated_plane
from models.dataset import TEST
from models.forest import ForestSpec
from models.kernels import Kernel
from models.progress import finish
from models.stacking import fit_member
from models.svm import SvmSpec
from pages.ensembles import stacking

LAB = "/ensembles/stacking"
PLANE = generated_plane("moons", 120, 0.3, 2, 0)
seeds = pytest.mark.parametrize("seed", range(3))


@pytest.mark.parametrize(
    ("spec", "oracle"),
    [
        (SvmSpec(Kernel("rbf", 2), 3), make_pipeline(StandardScaler(), SVC(C=3, gamma=2))),
        (ForestSpec(trees=15), RandomForestClassifier(15, random_state=0)),
        (None, make_pipeline(StandardScaler(), LogisticRegression(tol=1e-8))),
    ],
)
def test_a_members_scores_are_scikit_learns(spec, oracle):
    def scores(outputs):
        return np.tanh(outputs) if outputs.ndim == 1 else 2 * outputs[:, 1] - 1

    method = "decision_function" if isinstance(spec, SvmSpec) else "predict_proba"
    train, folds = PLANE.data.train, StratifiedKFold(5, shuffle=True, random_state=1)
    member = finish(fit_member(spec, PLANE.data, PLANE.grid, 1))
    held_out = cross_val_predict(oracle, train.X, train.y, cv=folds, method=method)
    np.testing.assert_allclose(member.out_of_fold[1], scores(held_out), atol=1e-4)
    on_grid = getattr(oracle.fit(train.X, train.y), method)(PLANE.grid.points())
    np.testing.assert_allclose(member.surface[1].ravel(), scores(on_grid), atol=1e-4)


@pytest.mark.parametrize("meta", ["out_of_fold", "in_sample"])
def test_no_test_row_reaches_a_member_or_the_meta_learner(view, monkeypatch, meta):
    data, test = PLANE.data, PLANE.data.split == TEST
    altered = replace(data, y=data.y ^ test, X=np.where(test[:, None], 0.5 * data.X, data.X))
    views = []
    for each in (data, altered):
        monkeypatch.setattr(stacking, "load_plane", lambda s, each=each: replace(PLANE, data=each))
        views.append(view(LAB, meta=meta))
    ours, theirs = ([shown.main, *shown.under.values()] for shown in views)
    for one, other in zip(ours, theirs, strict=True):
        np.testing.assert_array_equal(one.layers[0].values, other.layers[0].values)
    before, after = ({each.name: each.value for each in shown.readouts} for shown in views)
    assert {name for name in before if before[name] != after[name]} == {"test_accuracy", "test_log_loss"}


@seeds
@pytest.mark.parametrize("data", ["moons", "overlap"])
def test_in_sample_stacking_over_trusts_the_forest(readouts, data, seed):
    honest, leaky = (readouts(LAB, data=data, seed=seed, meta=meta) for meta in ("out_of_fold", "in_sample"))
    assert leaky.forest_trust > max(0.7, honest.forest_trust + 0.25)
    assert leaky.meta_accuracy > 0.99 > honest.meta_accuracy


def test_with_more_classes_the_stack_draws_what_it_scores_and_in_sample_over_trusts_the_forest(view, readouts):
    given = {"data": "blobs", "classes": 4, "noise": 0.6, "n": 200}
    honest, leaky = (readouts(LAB, **given, meta=meta) for meta in ("out_of_fold", "in_sample"))
    assert leaky.forest_trust > max(0.5, honest.forest_trust + 0.2)
    shown = view(LAB, **given)
    field, test = shown.main.layers[0], shown.data.test
    ends = np.array([field.x_range, field.y_range])
    across, up = np.rint((len(field.classes) - 1) * (test.X - ends[:, 0]) / np.ptp(ends, axis=1)).astype(int).T
    assert np.mean(field.classes[up, across] == test.y) == pytest.approx(honest.test_accuracy, abs=0.05)
    assert honest.test_accuracy > 0.6


def test_in_sample_stacking_does_worse_on_new_points_on_average(readouts):
    """One test set of 100 points can go either way."""
    cases = [{"data": data, "seed": seed} for data in ("moons", "overlap") for seed in range(3)]
    harm = [readouts(LAB, **c, meta="in_sample").test_log_loss - readouts(LAB, **c).test_log_loss for c in cases]
    assert np.mean(harm) > 0.02


def test_out_of_fold_the_weight_goes_to_the_members_that_suit_the_data(readouts):
    assert readouts(LAB, data="overlap").logistic_trust > 0.4
    assert readouts(LAB, data="rings").logistic_trust < 0.1
    assert readouts(LAB, gamma=100).svm_trust < 0.5 * readouts(LAB).svm_trust


def test_the_overlap_counts_agree_with_each_other(view):
    shown = view(LAB)
    both = np.array([row[1:] for row in shown.side["overlap"].rows])
    by_inclusion_and_exclusion = np.trace(both) - np.triu(both, 1).sum() + shown.slots["all_wrong"]
    assert by_inclusion_and_exclusion == shown.slots["any_wrong"] > both.max()


def test_a_small_class_gets_fewer_folds_and_a_lone_point_an_explanation(view):
    assert "4 folds in place of 5" in view(LAB, data="nine").notices[-1]
    assert "Use more points" in view(LAB, data="imbalanced", n=10).problem
