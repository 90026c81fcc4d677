import numpy as np
import pytest
from sklearn.svm import SVC

from services.lab import find_lab
from services.settings import resolve

LAB = "/svm/kernels"


def vertices(scene, name):
    trace = next(trace for trace in scene.traces if trace["name"] == name)
    points = np.column_stack([trace[axis] for axis in "xyz"])
    return points[~np.isnan(points).any(axis=1)]


def test_the_cars_have_the_known_plane_and_it_is_drawn_in_real_units(view, readouts):
    shown = readouts(LAB, tab="cars")
    assert [shown.w_wt, shown.w_hp, shown.w_qsec] == pytest.approx([1.773, 0.736, -4.593], abs=2e-3)
    assert shown.train_errors == 0
    cars = view(LAB, tab="cars")
    mean, deviation = cars.data.X.mean(axis=0), cars.data.X.std(axis=0, ddof=1)
    oracle = SVC(kernel="linear", C=10, tol=1e-8).fit((cars.data.X - mean) / deviation, cars.data.y)
    corners = vertices(cars.main.solid(), "Fitted plane")
    assert len(corners) >= 4
    np.testing.assert_allclose(oracle.decision_function((corners - mean) / deviation), 0, atol=1e-3)
    straight = next(layer for layer in cars.main.flat().layers if layer.name == "Straight")
    scores = oracle.decision_function((cars.data.X[cars.data.y == 0] - mean) / deviation)
    np.testing.assert_allclose((straight.y - straight.x) * oracle.coef_[0, 2] / deviation[2], scores, atol=1e-3)


@pytest.mark.parametrize(("data", "lift"), [("rings", 40), ("rings", 10), ("penguins", 40)])
def test_the_lifted_plane_and_its_shadow_are_the_fitted_ones(view, data, lift):
    shown = view(LAB, data=data, lift=lift)
    train, scene = shown.data.train, shown.main.solid()
    mean, deviation = (0, 1) if data == "rings" else (train.X.mean(axis=0), train.X.std(axis=0))

    def lifted(X):
        Z = (X - mean) / deviation
        return np.column_stack([Z, (Z**2).sum(axis=1)])

    oracle = SVC(kernel="linear", C=10, tol=1e-8).fit(lifted(train.X), train.y)
    corners, dots = vertices(scene, "Fitted plane"), vertices(scene, shown.data.class_title(0))
    on_plane = np.column_stack([lifted(corners[:, :2])[:, :2], corners[:, 2] * 40 / lift])
    np.testing.assert_allclose(oracle.decision_function(on_plane), 0, atol=2e-3)
    np.testing.assert_allclose(dots[:, 2], lifted(dots[:, :2])[:, 2] * lift / 40)
    shadow = vertices(scene, "Its shadow")[:, :2]
    np.testing.assert_allclose(oracle.decision_function(lifted(shadow)), 0, atol=0.02)
    if data == "rings":
        np.testing.assert_allclose(np.ptp(shadow, axis=0) / 2, shown.slots["radius"], atol=0.01)


def test_weighted_features_are_the_kernel_and_plain_ones_are_not(readouts):
    by_degree = [readouts(LAB, tab="explicit", power=degree) for degree in range(1, 9)]
    assert all(each.gram_difference < 1e-12 for each in by_degree)
    assert [each.weighted_cv_error for each in by_degree] == pytest.approx(
        [each.kernel_cv_error for each in by_degree], abs=0.004
    )
    assert any(abs(each.plain_cv_error - each.kernel_cv_error) > 0.02 for each in by_degree)
    assert by_degree[1].kernel_cv_error < min(by_degree[0].kernel_cv_error, by_degree[-1].kernel_cv_error) - 0.05


def test_too_many_features_are_counted_and_not_built(readouts):
    shown = readouts(LAB, tab="explicit", d=100, power=6)
    assert shown.n_features == 1_705_904_746 and shown.weighted_cv_error is None and shown.kernel_cv_error > 0


def test_the_whole_series_gives_the_rbf_svm(readouts):
    shown = readouts(LAB, tab="series", data="moons", terms=20)
    assert shown.gram_error < 1e-4 and shown.agreement > 0.995


def test_a_quadratic_kernel_has_six_eigenvalues(view):
    bars = view(LAB, tab="gram", kernel="poly", degree=2, coef0=1).under["eigenvalues"].layers[0]
    assert np.count_nonzero(bars.y1) == 6


def test_pitfall_an_indefinite_kernel_depends_on_the_order_of_the_rows(readouts):
    sigmoid, rbf, distance = (
        readouts(LAB, tab="gram", data="xor", gamma=2, kernel=name) for name in ("sigmoid", "rbf", "distance")
    )
    assert sigmoid.n_negative > 0 and sigmoid.disputed_share > 0.1
    assert rbf.n_negative == rbf.disputed_share == distance.disputed_share == 0


def test_texts_find_their_group_until_the_runs_are_too_long(view, readouts):
    assert [readouts(LAB, tab="strings", text=text).group for text in ("ich sehe das licht", "this is the thing")] == [
        "B",
        "A",
    ]
    assert "just the bias" in view(LAB, tab="strings", k=7).sentence
    assert view(LAB, tab="strings", first="a", second="b", text="c", k=8).notices


@pytest.mark.parametrize("text", ["a\n" * 7, "語" * 200, "a" * 301])
def test_too_much_text_is_refused(text):
    assert resolve(find_lab(LAB).all_settings, {"tab": "strings", "first": text}).faults


def test_typed_text_stays_text_in_the_exports(export, capsys):
    link = {"tab": "strings", "text": '=1+1 """); print("escaped'}
    assert "\"'=1+1" in export(f"{LAB}.csv", **link).text
    exec(export(f"{LAB}.py", **link).text, {})
    assert [line.split(":")[0] for line in capsys.readouterr().out.splitlines()] == ["decision"]
