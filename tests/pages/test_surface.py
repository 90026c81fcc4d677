import io
import runpy

import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

PATH = "/svm/surface"
MASS = {"data": "penguins", "x2": "body_mass_g"}


def oracle_for(export, **settings):
    table = pd.read_csv(io.StringIO(export(f"{PATH}.csv", **settings).text))
    X, y, train = table.iloc[:, :2].to_numpy(), table["y"].to_numpy(), (table["split"] == "train").to_numpy()
    model = make_pipeline(StandardScaler(), SVC(C=settings["C"], gamma=settings["gamma"])).fit(X[train], y[train])
    return table, model, X[~train], y[~train]


@pytest.mark.parametrize(
    "data", ["moons", "rings", "xor", "spiral", "blobs", "overlap", "imbalanced", "iris", "penguins"]
)
def test_the_exported_rows_give_the_exported_readouts(export, data):
    settings = {"data": data, "C": 7.3, "gamma": 1.7, "seed": 5}
    _, model, X, y = oracle_for(export, **settings)
    readouts = export(f"{PATH}.json", **settings).json["readouts"]
    assert readouts["test_accuracy"] == pytest.approx(model.score(X, y))
    assert readouts["n_support"] == len(model[-1].support_)


def test_the_boundary_and_margins_are_drawn_in_real_units(export, view):
    settings = {**MASS, "species": "Adelie-Chinstrap", "C": 3, "gamma": 0.5}
    table, model, _, _ = oracle_for(export, **settings)
    assert list(table.columns) == ["bill_length_mm", "body_mass_g", "y", "split"] and table["body_mass_g"].min() == 2700
    lines = {getattr(layer, "name", ""): layer for layer in view(PATH, **settings).main.flat().layers}
    for name, level in (("Boundary", 0), ("Margin", 1)):
        points = np.column_stack([lines[name].x, lines[name].y])
        np.testing.assert_allclose(np.abs(model.decision_function(points[~np.isnan(points[:, 0])])), level, atol=0.01)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({**MASS, "scale": "none", "kernel": "poly", "degree": 10, "C": 10_000, "gamma": 100}, "Scale the features"),
        ({**MASS, "scale": "none", "kernel": "poly", "degree": 3, "n": 60}, "not converged"),
        ({"data": "imbalanced", "variant": "nu", "nu": 0.9}, "infeasible"),
        ({"data": "penguins", "x1": "body_mass_g", "x2": "body_mass_g"}, "both axes"),
        ({**MASS, "scale": "none", "gamma": 100}, "narrower than the grid"),
        ({"n": 10, "data": "imbalanced", "probability": True}, "No probabilities"),
    ],
)
def test_hard_corners_are_explained(export, settings, words):
    assert words in " ".join(export(f"{PATH}.json", **settings).json["notices"])


@pytest.mark.parametrize(("data", "nu"), [("imbalanced", 0.9), ("moons", 1)])
def test_the_suggested_nu_is_feasible(export, readouts, data, nu):
    notice = export(f"{PATH}.json", data=data, variant="nu", nu=nu).json["notices"][0]
    assert readouts(PATH, data=data, variant="nu", nu=notice.split()[-3]).n_support > 0


@pytest.mark.parametrize("kernel", ["linear", "poly", "laplacian", "sigmoid", "anova", "bessel", "spline"])
def test_the_script_gives_the_readouts_for_each_kernel(export, kernel, tmp_path, capsys):
    settings = {"data": "iris", "kernel": kernel, "balanced": True, "C": 4}
    (tmp_path / "svm.py").write_text(export(f"{PATH}.py", **settings).text, encoding="utf-8")
    runpy.run_path(str(tmp_path / "svm.py"))
    printed = {name: float(text) for name, text in (line.split(": ") for line in capsys.readouterr().out.splitlines())}
    assert printed == pytest.approx(export(f"{PATH}.json", **settings).json["readouts"])


def test_what_the_presets_claim(readouts, view):
    opening, memorized = readouts(PATH), readouts(PATH, gamma=100, C=100)
    assert memorized.train_accuracy == 1 and memorized.test_accuracy < opening.test_accuracy
    assert readouts(PATH, gamma=0.01).train_accuracy < opening.train_accuracy - 0.05
    assert readouts(PATH, **MASS, scale="none").test_accuracy < readouts(PATH, **MASS).test_accuracy - 0.15

    rare = {"data": "imbalanced", "noise": 0.5, "C": 0.1}
    assert readouts(PATH, **rare).test_accuracy > 0.85
    assert (
        view(PATH, **rare).side["confusion"].rows[1][2]
        == 0
        < view(PATH, **rare, balanced=True).side["confusion"].rows[1][2]
    )


def test_a_model_that_fails_on_its_own_training_points_is_not_called_overfitted(view):
    assert view(PATH, data="xor", n=30, kernel="linear").sentence.startswith("A poor fit")
    assert view(PATH, gamma=100, C=100).sentence.startswith("Overfitting")


@pytest.mark.parametrize(("path", "given"), [(PATH, {"data": "imbalanced"}), ("/svm/kernels", {})])
def test_a_scene_draws_a_stated_sample_of_very_many_points(view, path, given):
    shown = view(path, n=2000, **given)
    scene, share = shown.main.solid(), shown.data.train.y.mean()
    drawn = {trace["name"]: set(trace["x"]) for trace in scene.traces if trace.get("mode") == "markers"}
    assert scene.title.endswith("250 of 1,500 points drawn") and len(drawn["Class 0"] | drawn["Class 1"]) == 250
    assert len(drawn["Class 1"]) == pytest.approx(250 * share, abs=1)
    assert set.union(*drawn.values()) == drawn["Class 0"] | drawn["Class 1"]  # no mark without its point
    assert "drawn" not in view(path).main.solid().title
