"""What tells irises apart: a better kernel, or better measurements?"""

from dataclasses import replace
from pathlib import Path

import numpy as np

from components.figures import Click, Figure
from components.landscape import along_C_figure, cell_frame, error_scale, landscape_figure, spell
from components.preparation_script import preparation_source
from components.scores import interval_text
from components.scripts import script
from components.surface import boundary, data_points, mistakes, plane_figure, shading
from components.svm_picture import SHADE_LIMIT, fit_and_report, solver_notices, stamp
from components.tables import Table, confusion_table
from data.bundled import MEASURED
from data.plane import Plane, table_plane
from data.selection import select_rows
from models.dataset import Dataset
from models.grid_search import errors_along_C, log_spaced, search_grid
from models.kernels import Kernel
from models.metrics import confusion
from models.splitting import make_folds
from models.svm import SvmSpec
from models.svm_report import SvmReport
from models.svm_scores import score_svm
from services.lab import Challenge, Lab, Preset, Question, Tab, register
from services.settings import Choice, Integer, Number, Values
from services.stages import job, stage
from services.tables.catalogue import open_table
from services.view import Readout, View, show

IRIS = MEASURED["iris"]
COLUMNS = tuple(IRIS.titles)
FEATURES = {"all": COLUMNS, "sepals": COLUMNS[:2], "petals": COLUMNS[2:]}
KERNELS = {"linear": "Linear", "rbf": "RBF"}
CS, GAMMAS, FOLDS = log_spaced(2**-4, 2**8, 13), log_spaced(2**-8, 2**2, 11), 10

_select, _plane, _score = stage(select_rows), stage(table_plane), stage(score_svm)
_folds, _along, _search = stage(make_folds), stage(errors_along_C), job(search_grid, "Cross-validating")


def _rows(features: tuple[str, ...], seed: int) -> Dataset:
    return _select(open_table("iris"), "species", features=features, seed=seed)


def regions_view(s: Values) -> View:
    # Both come from one selection of rows, so two features and four are scored on the same test flowers.
    plane, data = _plane(open_table("iris"), "species", (s.x1, s.x2), (), s.seed), _rows(COLUMNS, s.seed)
    plane = replace(plane, data=replace(plane.data, titles=(IRIS.titles[s.x1], IRIS.titles[s.x2])))
    specs = {"linear": SvmSpec(Kernel("linear"), s.C), "rbf": SvmSpec(Kernel("rbf", s.gamma), s.C)}
    two = {kernel: fit_and_report(plane, spec) for kernel, spec in specs.items()}
    four = {kernel: _score(data, spec) for kernel, spec in specs.items()}
    n = len(data.test)
    rows = []
    for kernel, name in KERNELS.items():
        for count, fit in ((2, two[kernel]), (4, four[kernel])):
            right = round(fit.test_accuracy * n)
            interval = interval_text(right, n)
            rows.append([f"{name}, {count} features", show(fit.train_accuracy, ".1%"), f"{right} of {n}", interval])
    linear_right, rbf_right, all_right = (
        round(fit.test_accuracy * n) for fit in (two["linear"], two["rbf"], four["linear"])
    )
    return View(
        _regions("RBF kernel on two features", plane, two["rbf"]),
        sentence=f"On two features, linear gets {linear_right} of {n} test flowers right and RBF {rbf_right}. "
        f"On all four, linear gets {all_right}.",
        readouts=[
            *(Readout(f"{k}_accuracy", f"{name}, two", two[k].test_accuracy, ".1%") for k, name in KERNELS.items()),
            *(
                Readout(f"{k}_all_accuracy", f"{name}, four", four[k].test_accuracy, ".1%")
                for k, name in KERNELS.items()
            ),
        ],
        side={
            "linear": replace(_regions("Linear kernel", plane, two["linear"]), layout={"showlegend": False}),
            "scores": Table("Scores", ["", "Train", "Test", "95% interval"], rows),
        },
        equation=r"K_\text{linear}(x,z)=x\cdot z \qquad K_\text{RBF}(x,z)=e^{-«gamma»\,\|x-z\|^2} \qquad C=«C»",
        slots={"source": data.source, "n_train": len(data.train), "n_test": n, "one_flower": show(1 / n, ".1%")},
        notices=[*plane.data.notices, *solver_notices(two["linear"]), *solver_notices(two["rbf"])],
        data=data,
        script=lambda: _regions_script(data, s),
    )


def _regions(title: str, plane: Plane, report: SvmReport) -> Figure:
    layers = [
        shading(plane.grid, report.surface, SHADE_LIMIT, "Closest duel"),
        boundary(plane.grid, report.surface, name=""),
        *data_points(plane.data),
        mistakes(plane.data, report.predicted),
    ]
    return plane_figure(title, plane, layers, stamp=stamp(report))


def _regions_script(data: Dataset, s: Values) -> str:
    imports = """
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import StandardScaler
        from sklearn.svm import SVC
    """
    body = f"""\
        two = [{COLUMNS.index(s.x1)}, {COLUMNS.index(s.x2)}]  # positions in FEATURES
        for kernel in ("linear", "rbf"):
            model = make_pipeline(StandardScaler(), SVC(kernel=kernel, C={s.C}, gamma={s.gamma}))
            print(f"{{kernel}}_accuracy:", model.fit(X_train[:, two], y_train).score(X_test[:, two], y_test))
            print(f"{{kernel}}_all_accuracy:", model.fit(X_train, y_train).score(X_test, y_test))
    """
    return script("Linear and RBF SVMs on the irises", imports, body, data)


def tuning_view(s: Values) -> View:
    data = _rows(FEATURES[s.features], s.seed)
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
    final = _score(data, SvmSpec(Kernel("rbf", gamma), C, scale=s.scale))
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
        script=lambda: _tuning_script(data, s, C, gamma),
    )


def _tuning_script(data: Dataset, s: Values, C: float, gamma: float) -> str:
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


def _column(name: str, label: str, default: str) -> Choice:
    return Choice(
        name, label, default, IRIS.titles, help="The measurement on this axis.", style="select", tabs=_REGIONS
    )


def _typed(name: str, label: str, values: np.ndarray) -> Number:
    help = "The nearest cell of the grid is used. A click on the map sets it too."
    return Number(
        name, label, 1, *values[[0, -1]].tolist(), log=True, help=help, tabs=_TUNING, when=lambda s: s.final == "typed"
    )


_REGIONS, _TUNING = ("regions",), ("tuning",)
SETTINGS = [
    _column("x1", "Across", COLUMNS[0]),
    _column("x2", "Up", COLUMNS[1]),
    Number("C", "Penalty C", 1, 2**-4, 2**8, log=True, help="The price of a margin violation.", tabs=_REGIONS),
    Number("gamma", "RBF γ", 0.5, 2**-8, 32, log=True, help="Higher values bend the boundary more.", tabs=_REGIONS),
    Choice(
        "features",
        "Features",
        "all",
        {"all": "All four", "sepals": "Sepals", "petals": "Petals"},
        help="The measurements that the SVM is given.",
        tabs=_TUNING,
    ),
    Choice(
        "scale",
        "Scaling",
        "standard",
        {"standard": "Standard", "minmax": "Min–max", "none": "None"},
        help="Learned anew in each fold.",
        tabs=_TUNING,
    ),
    Choice(
        "final",
        "The final model takes",
        "search",
        {"search": "The search's best", "typed": "Typed values"},
        help="Typed values stay as they are when the data or the pipeline changes.",
        tabs=_TUNING,
    ),
    _typed("own_C", "Typed C", CS),
    _typed("own_gamma", "Typed γ", GAMMAS),
    Integer("seed", "Seed", 2, 0, 9999, help="Another split, and other folds.", group="Data options"),
]

_PETALS = {"x1": COLUMNS[2], "x2": COLUMNS[3]}
REGIONS = Tab(
    "regions",
    "Linear or RBF",
    regions_view,
    wide_side=True,
    presets=[
        Preset("The petals", _PETALS, "Two well-chosen features do about as well as all four, with either kernel."),
        Preset("Memorize", {"C": 256, "gamma": 32}, "Islands round single flowers: better in training, worse on test."),
    ],
    challenges=[
        Challenge(
            "Reach 90% on the test flowers with straight boundaries and two features.",
            free=("x1", "x2", "C"),
            solved=lambda r: r.linear_accuracy >= 0.9,
            solution=_PETALS,
            hint="No value of C separates flowers whose measurements are the same.",
            explanation="Versicolor and virginica overlap in their sepals, and hardly at all in their petals.",
        )
    ],
    questions=[
        Question(
            "On the sepals, C and γ go to their highest values. What does the RBF model's test accuracy do?",
            ("It rises", "It falls", "It stays the same"),
            answer=1,
            after={"C": 256, "gamma": 32},
            holds=lambda before, after: after.rbf_accuracy < before.rbf_accuracy,
            explanation="The two species really overlap here, so the finer boundary only traces chance.",
        )
    ],
)

_COPIED = {"scale": "minmax", "final": "typed", "own_C": 8, "own_gamma": 1 / 32}
TUNING = Tab(
    "tuning",
    "Tuning",
    tuning_view,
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

LAB = register(
    Lab(
        "/cases/iris",
        title="Irises",
        question="A better kernel, or better measurements?",
        order=3,
        settings=SETTINGS,
        tabs=[REGIONS, TUNING],
        lesson=Path(__file__).with_suffix(".md"),
    )
)
