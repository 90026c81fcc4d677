from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, OneHotEncoder, StandardScaler
from sklearn.svm import SVC

from data.plane import generated_plane, measured_plane
from models import grid_search
from models.dataset import Rows
from models.errors import CannotFit
from models.grid_search import errors_along_C, log_spaced, search_grid
from models.progress import finish
from models.search_paths import chance_of_a_hit, coarse_grid, one_at_a_time, random_search
from models.splitting import make_folds

SCALERS = {"standard": StandardScaler, "minmax": MinMaxScaler, "none": FunctionTransformer}
CS, GAMMAS = log_spaced(2**-4, 2**8, 5), log_spaced(2**-8, 2**4, 4)
MOONS = generated_plane("moons", 120, 0.3, 2, 0).data


def assert_same_as_grid_search_cv(rows, preparation, scale, folds=3, seed=0):
    ours = finish(search_grid(rows, CS, GAMMAS, make_folds(rows.y, folds, seed), scale))
    theirs = GridSearchCV(
        make_pipeline(preparation, SVC()),
        {"svc__C": CS, "svc__gamma": GAMMAS},
        cv=StratifiedKFold(folds, shuffle=True, random_state=seed),
        return_train_score=True,
    ).fit(rows.X, rows.y)
    results = theirs.cv_results_
    np.testing.assert_array_equal(ours.error.ravel(), 1 - results["mean_test_score"])
    np.testing.assert_allclose(ours.train_error.ravel(), 1 - results["mean_train_score"], atol=1e-12)
    np.testing.assert_allclose(ours.standard_error.ravel(), results["std_test_score"] / np.sqrt(folds - 1), atol=1e-12)
    assert ours.at(ours.best) == (theirs.best_params_["svc__C"], theirs.best_params_["svc__gamma"])
    return ours


@settings(max_examples=10)
@given(
    st.sampled_from(["moons", "rings", "xor", "blobs", "imbalanced"]),
    st.sampled_from([0, 0.2, 0.6]),
    st.sampled_from(list(SCALERS)),
    st.integers(2, 4),
    st.integers(0, 99),
)
def test_errors_and_ties_are_those_of_grid_search_cv(shape, noise, scale, folds, seed):
    rows = generated_plane(shape, 100, noise, 4, seed).data.train
    assert_same_as_grid_search_cv(rows, SCALERS[scale](), scale, folds, seed)


def test_unscaled_body_mass_agrees_too():
    data = measured_plane("penguins", ("bill_length_mm", "body_mass_g"), ("Adelie", "Chinstrap", "Gentoo"), 0).data
    assert_same_as_grid_search_cv(data.train, FunctionTransformer(), "none")


def test_gaps_and_categories_are_prepared_inside_each_fold():
    random = np.random.default_rng(0)
    X = np.column_stack([MOONS.train.X, random.integers(0, 4, len(MOONS.train))])
    X[random.random(len(X)) < 0.2, 0] = np.nan
    preparation = make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), [0, 1]), (OneHotEncoder(handle_unknown="ignore"), [2])
    )
    assert_same_as_grid_search_cv(Rows(X, MOONS.train.y, (2,)), preparation, "standard")


def test_a_cap_that_no_alpha_reaches_is_not_solved_again():
    rows = generated_plane("rings", 100, 0.05, 2, 0).data.train
    landscape = assert_same_as_grid_search_cv(rows, StandardScaler(), "standard")
    assert landscape.solved < landscape.support.size


def test_partial_results_fill_in_and_never_change():
    steps = search_grid(MOONS.train, CS, GAMMAS, make_folds(MOONS.train.y, 3, 0))
    partials = [progress.partial() for progress in steps]
    counts = [np.isfinite(partial.error).sum() for partial in partials]
    assert counts == sorted(counts) and set(counts) == set(range(21))
    for partial in partials:
        known = np.isfinite(partial.error)
        assert not partial.finished and (partial.error[known] == partials[-1].error[known]).all()


def test_a_fit_that_runs_out_has_no_score_and_cannot_win(monkeypatch):
    folds = make_folds(MOONS.train.y, 3, 0)
    whole = finish(search_grid(MOONS.train, CS, GAMMAS, folds))
    monkeypatch.setattr(grid_search, "FIT_BUDGET", 60 * 80)
    cut = finish(search_grid(MOONS.train, CS, GAMMAS, folds))
    known = np.isfinite(cut.error)
    assert 0 < known.sum() < known.size and known[cut.best] and not cut.near_best[~known].any()
    assert (cut.error[known] == whole.error[known]).all()


def test_a_search_that_would_take_minutes_is_refused():
    rows = generated_plane("moons", 2000, 0.3, 2, 0).data.train
    with pytest.raises(CannotFit, match="coarser grid"):
        next(search_grid(rows, log_spaced(1, 2, 25), log_spaced(1, 2, 25), make_folds(rows.y, 20, 0)))


def test_errors_along_C_are_those_of_refitted_models():
    along = finish(errors_along_C(MOONS, CS, 2.0))
    for index, C in enumerate(CS):
        model = make_pipeline(StandardScaler(), SVC(C=C, gamma=2)).fit(MOONS.train.X, MOONS.train.y)
        assert along.train_error[index] == pytest.approx(1 - model.score(MOONS.train.X, MOONS.train.y))
        assert along.test_error[index] == pytest.approx(1 - model.score(MOONS.test.X, MOONS.test.y))


def test_tuning_in_turn_solves_a_separable_bowl_and_stalls_in_a_diagonal_valley():
    i, j = np.indices((13, 13))
    assert one_at_a_time((i - 9.0) ** 2 + (j - 3) ** 2, 11).leader(25) == (9, 3)
    assert one_at_a_time(10.0 * (i + j - 12) ** 2 + 0.1 * (i - 9) ** 2, 11).leader(25) == (1, 11)


@given(st.integers(3, 25), st.integers(0, 99))
def test_no_search_overspends_or_tries_a_cell_twice(size, seed):
    error = np.random.default_rng(seed).random((size, size))
    for path in (one_at_a_time(error, seed % size), random_search(error, seed), coarse_grid(error)):
        assert len(np.unique(path.cells, axis=0)) == len(path.cells) <= 2 * size - 1


def test_chance_of_a_hit_matches_counting():
    draws = list(combinations(range(9), 5))
    assert chance_of_a_hit(9, 2, 5) == pytest.approx(np.mean([min(draw) < 2 for draw in draws]))
