"""Ten-fold tuning of C and γ, and what copying its values by hand does."""

from dataclasses import replace

import numpy as np

from components.figures import Click
from components.kernel_settings import SCALE
from components.landscape import along_C_figure, cell_frame, error_scale, landscape_figure, spell
from components.preparation_script import preparation_source
from components.scripts import script
from components.tables import confusion_table
from models.dataset import Dataset
from models.grid_search import errors_along_C, log_spaced, search_grid
from models.kernels import Kernel
from models.metrics import confusion
from models.splitting import make_folds
from models.svm import SvmSpec
from pages.cases.iris import common
from pages.cases.iris.common import COLUMNS
from services.lab import Challenge, Preset, Tab
from services.settings import Choice, Number, Values
from services.stages import job, stage
from services.view import Readout, View

FEATURES = {"all": COLUMNS, "sepals": COLUMNS[:2], "petals": COLUMNS[2:]}
CS, GAMMAS, FOLDS = log_spaced(2**-4, 2**8, 13), log_spaced(2**-8, 2**2, 11), 10

_folds, _along, _search = stage(make_folds), stage(errors_along_C), job(search_grid, "Cross-validating")


def view(s: Values) -> View:
    data = common.flowers(FEATURES[s.features], s.seed)
    found = _search(data.train, CS, GAMMAS, _folds(data.train.y, FOLDS, s.seed), s.scale)
    cell = found.nearest(s.own_C, s.own_gamma) if s.final == "typed" else found.best
    click = Click("own_C", "own_gamma", {"final": "typed"})
    frame = cell_frame(found, cell) if found.finished else []
    picture = landscape_figure(
        "10-fold error on the training rows (%)", found, found.error, error_scale(found.error, 3), frame
    )
    picture = replace(picture, click=click)
    if not found.finished:
        return View(picture, sentence="Each cell is ten fits, each scored on the tenth that it has not seen.")

    (C, gamma), (best_C, best_gamma), n = found.at(cell), found.at(found.best), len(data.test)
    final = common.score(data, SvmSpec(Kernel("rbf", gamma), C, scale=s.scale))
    error, best_error = float(found.error[cell]), float(found.error[found.best])
    sentence = (
        f"The search picks C = {spell(best_C)} and γ = {spell(best_gamma)}, with a CV error of {best_error:.1%}; "
        f"{found.near_best.sum() - 1} other cells are within one standard error. "
    )
    if cell != found.best:
        sentence = (
            f"The typed values, C = {spell(C)} and γ = {spell(gamma)}, have a CV error of {error:.1%}, "
            f"where this search reaches {best_error:.1%}. "
        )
    return View(
        picture,
        sentence=sentence + f"The final model misses {round((1 - final.test_accuracy) * n)} of {n} test flowers.",
        readouts=[
            Readout("best_C", "Best C", best_C),
            Readout("best_gamma", "Best γ", best_gamma),
            Readout("best_cv_error", "Best CV error", best_error, ".1%"),
            Readout("train_error", "Final: train", 1 - final.train_accuracy, ".1%"),
            Readout("cv_error", "Final: CV", error, ".1%"),
            Readout("test_error", "Final: test", 1 - final.test_accuracy, ".1%"),
        ],
        side={
            "along": along_C_figure(found, cell, _along(data, CS, gamma, s.scale)),
            "confusion": confusion_table(confusion(data.test.y, final.predicted, 3), data.classes, "Test flowers"),
        },
        equation=r"\text{CV}(C,\gamma)=\frac{1}{10}\sum_{k=1}^{10}\text{error on fold }k \qquad "
        r"\text{CV}(«final_C»,\ «final_gamma»)=«cv_error»",
        slots={
            "source": data.source,
            "n_train": len(data.train),
            "n_test": n,
            "cells": found.error.size,
            "near_best": int(found.near_best.sum()),
            "final_C": spell(C),
            "final_gamma": spell(gamma),
        },
        data=data,
        script=lambda: _script(data, s, C, gamma),
    )


def _script(data: Dataset, s: Values, C: float, gamma: float) -> str:
    scaler_import, scaler = preparation_source(data, s.scale)
    imports = (
        "from sklearn.model_selection import GridSearchCV, StratifiedKFold\n"
        f"from sklearn.pipeline import make_pipeline\n{scaler_import}\nfrom sklearn.svm import SVC"
    )
    final = "search.best_estimator_  # already refitted on all the training rows: nothing to copy"
    if s.final == "typed":
        final = f"make_pipeline({scaler}, SVC(C={C}, gamma={gamma})).fit(X_train, y_train)  # typed by hand"
    body = f"""\
        grid = {{"svc__C": 2.0 ** np.arange(-4, 9), "svc__gamma": 2.0 ** np.arange(-8, 3)}}
        folds = StratifiedKFold({FOLDS}, shuffle=True, random_state={s.seed})
        # The scaler is inside the pipeline, so each fold learns its own.
        search = GridSearchCV(make_pipeline({scaler}, SVC()), grid, cv=folds).fit(X_train, y_train)
        final = {final}

        print("best_C:", search.best_params_["svc__C"])
        print("best_gamma:", search.best_params_["svc__gamma"])
        print("best_cv_error:", 1 - search.best_score_)
        print("train_error:", 1 - final.score(X_train, y_train))
        print("test_error:", 1 - final.score(X_test, y_test))
    """
    return script("Tuning an RBF SVM on the irises", imports, body, data)


def _typed(name: str, label: str, values: np.ndarray) -> Number:
    help = "The nearest cell of the grid is used. A click on the map sets it too."
    return Number(
        name, label, 1, *values[[0, -1]].tolist(), log=True, help=help, tabs=_HERE, when=lambda s: s.final == "typed"
    )


_HERE = ("tuning",)
SETTINGS = [
    Choice(
        "features",
        "Features",
        "all",
        {"all": "All four", "sepals": "Sepals", "petals": "Petals"},
        help="The measurements that the SVM is given.",
        tabs=_HERE,
    ),
    replace(SCALE, tabs=_HERE),
    Choice(
        "final",
        "The final model takes",
        "search",
        {"search": "The search's best", "typed": "Typed values"},
        help="Typed values stay as they are when the data or the pipeline changes.",
        tabs=_HERE,
    ),
    _typed("own_C", "Typed C", CS),
    _typed("own_gamma", "Typed γ", GAMMAS),
]

_COPIED = {"scale": "minmax", "final": "typed", "own_C": 8, "own_gamma": 1 / 32}
TAB = Tab(
    "tuning",
    "Tuning",
    view,
    wide_side=True,
    presets=[
        Preset(
            "Copied by hand",
            _COPIED,
            "These were the best values with standard scaling. The scaler changed, and they did not.",
        ),
        Preset("Taken from the search", {"scale": "minmax"}, "The same change, and the final model follows it."),
        Preset("Another split", {"seed": 4}, "The best cell moves along the valley, and its error hardly changes."),
    ],
    challenges=[
        Challenge(
            "The copied values are stale. Type values whose CV error is within one point of the best.",
            start=_COPIED,
            free=("own_C", "own_gamma"),
            solved=lambda r: r.cv_error <= r.best_cv_error + 0.01,
            solution={"own_gamma": 0.25},
            hint="Min–max scaling makes every distance about four times shorter. What must γ do?",
            explanation="γ multiplies a squared distance, so it has to grow by a factor of 8 to 16 to mean the same.",
        )
    ],
)
