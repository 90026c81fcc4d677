import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC

from data.plane import generated_plane, measured_plane
from models.cells import cut_window
from models.multiclass import SCHEMES, bill, fit_scheme

ORACLES = {
    "ovo": lambda C: SVC(kernel="linear", C=C, tol=1e-7, decision_function_shape="ovo"),
    "ovr": lambda C: OneVsRestClassifier(SVC(kernel="linear", C=C, tol=1e-7)),
    "joint": lambda C: LinearSVC(multi_class="crammer_singer", C=C, tol=1e-7, max_iter=10**6, random_state=0),
}


@pytest.mark.parametrize("name", SCHEMES)
@settings(max_examples=12)
@given(seed=st.integers(0, 9999), K=st.integers(3, 5), C=st.sampled_from([0.1, 1, 5]))
def test_each_scheme_is_scikit_learns(name, seed, K, C):
    data = generated_plane("blobs", 80, 0.3, K, seed).data
    scheme = fit_scheme(data.train, name, C)
    oracle = make_pipeline(StandardScaler(), ORACLES[name](C)).fit(data.train.X, data.train.y)
    sign = -1 if name == "ovo" else 1  # libsvm's positive side is the earlier class
    play = np.array([duel.margin.b_play for duel in scheme.duels] or 0)  # where b is not unique
    assert (np.abs(sign * scheme.decide(data.X).T - oracle.decision_function(data.X)) < 5e-3 + play).all()
    assert play.any() or (scheme.predict(data.test.X) == oracle.predict(data.test.X)).all()
    assert len(scheme.b) == bill(name, K, 60).functions


@pytest.mark.parametrize("name", SCHEMES)
def test_cells_and_walls_are_the_regions_in_real_units(name):
    plane = measured_plane("penguins", ("bill_length_mm", "body_mass_g"), ("Adelie", "Chinstrap", "Gentoo"), 0)
    scheme, points = fit_scheme(plane.data.train, name, 1), plane.grid.points()
    cells = cut_window(plane.grid, *scheme.borders())
    areas = np.bincount(scheme.predict(cells.centres), cells.shares)
    np.testing.assert_allclose(areas, np.bincount(scheme.predict(points)) / len(points), atol=0.01)
    walls = cells.walls(scheme.predict).T
    middles, nudge = (walls[::3] + walls[1::3]) / 2, np.array([1e-5, 0])
    assert len(middles) >= 3 and (scheme.predict(middles + nudge) != scheme.predict(middles - nudge)).all()
