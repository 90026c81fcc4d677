"""The scripts of the labs that resample are right away from their opening settings too."""

import pytest

CASES = [
    ("/evaluation/leakage", {"phi": 0.5, "length": 41, "predictors": 1, "repeats": 10, "seed": 4}),
    ("/evaluation/leakage", {"tab": "scaling", "rise": 3.3, "length": 55, "repeats": 11, "seed": 4}),
    ("/evaluation/leakage", {"tab": "selection", "rows": 23, "candidates": 12, "kept": 7, "signal": 0.7, "seed": 4}),
    ("/evaluation/leakage", {"tab": "training", "data": "penguins", "depth": 4, "seed": 4}),
    ("/evaluation/leakage", {"tab": "folds", "data": "blobs", "classes": 5, "n": 77, "depth": 3, "seed": 4}),
    ("/ensembles/forest", {"data": "iris", "method": "extra", "leaf": 9, "combine": "vote", "trees": 4, "seed": 4}),
    ("/ensembles/forest", {"data": "nine", "method": "bagging", "depth": 1, "trees": 2}),
    ("/ensembles/forest", {"tab": "features", "table": "penguins", "target": "body_mass_g", "features": 5, "trees": 9}),
    ("/ensembles/forest", {"tab": "importance", "table": "penguins", "copies": 2, "shuffle": "together", "seed": 4}),
    ("/ensembles/bagging", {"learner": "stump", "rows": 23, "sigma": 0.9, "bags": 7, "seed": 4}),
    ("/ensembles/bagging", {"tab": "identity", "learner": "cubic", "draw": "fresh", "x": 0.3, "bags": 3}),
    ("/ensembles/bagging", {"tab": "gain", "data": "imbalanced", "n": 30, "classifier": "logistic", "bags": 5}),
    ("/ensembles/stacking", {"data": "penguins", "meta": "in_sample", "gamma": 3, "C": 5, "leaf": 4, "seed": 4}),
    ("/ensembles/stacking", {"data": "blobs", "classes": 5, "noise": 0.7, "n": 150}),
]


@pytest.mark.parametrize(("path", "settings"), CASES, ids=str)
def test_script_prints_the_readouts(view, path, settings, capsys):
    shown = view(path, **settings)
    exec(shown.script(), {"__name__": "__main__"})
    printed = {name: float(text) for name, text in (line.split(": ") for line in capsys.readouterr().out.splitlines())}
    readouts = {readout.name: readout.value for readout in shown.readouts}
    assert printed
    assert printed == pytest.approx({name: readouts[name] for name in printed}, rel=1e-4, abs=1e-9)
