"""The cross-validation error over C × γ, and the model in any one cell."""

from typing import Any

import numpy as np

from components.colors import INK, ColorScale
from components.drawable import drawable
from components.figures import Click, Figure, Scene, path_trace
from components.landscape import (
    along_C_figure,
    cell_frame,
    count_scale,
    error_scale,
    landscape_figure,
    landscape_scene,
    spell_pair,
)
from components.surface import data_points, plane_figure, point_size
from components.svm_picture import fit_and_report, sharpened, solver_notices, stamp, svm_layers
from data.plane import Plane
from models.arrays import Floats
from models.errors import CannotFit
from models.grid_search import AlongC, Cell, Landscape, errors_along_C
from models.kernels import Kernel
from models.svm import SvmSpec
from pages.svm.landscape.tuning import C_RANGE, GAMMA_RANGE, Tuning, tune, tuning_script
from services.lab import Challenge, Preset, Question, Tab
from services.settings import Choice, Number, Values
from services.stages import NothingYet, job
from services.view import Panel, Readout, Twin, View

_along_C = job(
    errors_along_C,
    "Refitting along C",
    when=lambda data, Cs, *_: data.X.shape[1] > 2 or len(data.train) ** 2 * Cs[-1] > 4e7,
)

_PICK = Click("C", "gamma", also={"cell": "chosen"})


def view(s: Values) -> View:
    tuning = tune(s)
    data, landscape = tuning.data, tuning.landscape
    cell = (landscape.best if s.cell == "best" else landscape.nearest(s.C, s.gamma)) if tuning.done else None
    along = _refit(tuning, cell, s.scale) if cell else None
    test_error = float(along.test_error[cell[0]]) if along and cell else None
    notices = tuning.notices() + (_edge_notices(landscape) if tuning.done else [])
    drawing = s.layer == "points"  # only the main picture can be edited, so the two change places
    boundary = None
    if tuning.plane:
        at = landscape.at(cell) if cell else None
        boundary, test_error, solver = _boundary(tuning.plane, at, s.scale, small=not drawing)
        notices += solver
    title, values, scale = _layer(s, tuning)

    def flat() -> Figure:
        frame = cell_frame(landscape, cell) if cell else []
        small: dict[str, Any] = {"numbers": False, "layout": {"showlegend": False}} if drawing and boundary else {}
        return landscape_figure(title, landscape, values, scale, frame, click=_PICK, **small)

    def solid() -> Scene:
        C, gamma = landscape.at(cell or (0, 0))
        foot = values[cell] if cell else np.nan
        head = foot + 0.4 * (np.fmax.reduce(values, axis=None, initial=scale.high) - scale.low)
        pin = path_trace([C, C], [gamma, gamma], [foot, head], INK, width=6)
        return landscape_scene(title, landscape, values, scale, [pin], click=_PICK)

    main: Panel | Twin = boundary if drawing and boundary else Twin(flat, solid)
    side = {} if boundary is None else {"map": flat()} if drawing else {"boundary": boundary}
    return View(
        main,
        sentence=_sentence(landscape, cell) if cell else tuning.waiting,
        readouts=[
            *tuning.readouts(),
            Readout("cell_cv_error", "Cell's CV error", float(landscape.error[cell]) if cell else None, ".1%"),
            Readout("test_error", "Cell's test error", test_error, ".1%"),
        ],
        side=side | {"along_C": along_C_figure(landscape, cell, along)},
        equation=r"\mathrm{CV}(C,\gamma)=\frac{1}{«folds»}\sum_{k=1}^{«folds»}\mathrm{error}_k(C,\gamma)"
        r"\qquad \mathrm{CV}(«best_C»,\ «best_gamma»)=«cv_error»\pm«standard_error»",
        slots={
            "standard_error": f"{landscape.standard_error[landscape.best]:.1%}" if tuning.done else None,
            "n_near": int(landscape.near_best.sum()) if tuning.done else None,
            "n_solved": landscape.solved if tuning.done else None,
            "n_cells": landscape.error.size,
            "n_fits": landscape.support.size,
            "n_train": len(data.train),
            "n_test": len(data.test),
            "n_features": data.X.shape[1],
        },
        notices=notices,
        marks={"C": {landscape.at(landscape.best)[0]: "best"}, "gamma": {landscape.at(landscape.best)[1]: "best"}}
        if tuning.done
        else {},
        data=data,
        script=(lambda: _script(s, tuning, cell)) if cell else None,
    )


def _layer(s: Values, tuning: Tuning) -> tuple[str, Floats, ColorScale]:
    landscape, classes = tuning.landscape, len(tuning.data.classes)
    if s.layer == "support":
        scale = count_scale(len(tuning.data.train) * (1 - 1 / s.folds), "Support vectors")
        return "Support vectors, mean over the folds", landscape.support.mean(axis=2), scale
    if s.layer == "train":
        scale = error_scale(landscape.train_error, classes, "Training error")
        return "Training error in %, mean over the folds", landscape.train_error, scale
    return (
        f"{s.folds}-fold cross-validation (CV) error in %. Click a cell",
        landscape.error,
        error_scale(landscape.error, classes),
    )


def _refit(tuning: Tuning, cell: Cell, scale: str) -> AlongC | None:
    try:
        return _along_C(tuning.data, tuning.landscape.Cs, tuning.landscape.at(cell)[1], scale)
    except (NothingYet, CannotFit):
        return None


def _boundary(
    plane: Plane, at: tuple[float, float] | None, scale: str, *, small: bool
) -> tuple[Figure, float | None, list[str]]:
    """The cell's model, refitted on all the training rows: its picture, its test error, and notices."""
    size = 0.7 * point_size(plane.data) if small else None
    style: dict[str, Any] = (
        {"bare": plane.same_units, "layout": {"showlegend": False}, "editing": None} if small else {}
    )
    if at is None:
        return plane_figure("The data", plane, data_points(plane.data, size), **style), None, []
    spec = SvmSpec(Kernel("rbf", at[1]), at[0], scale=scale)
    plane, notices = sharpened(plane, spec)
    report = fit_and_report(plane, spec)
    title = f"{spell_pair(*at)}: {len(report.svm.machines.support)} support vectors"
    figure = plane_figure(title, plane, svm_layers(plane, report, size), stamp=stamp(report), **style)
    return figure, 1 - report.test_accuracy if len(plane.data.test) else None, solver_notices(report) + notices


def _edge_notices(landscape: Landscape) -> list[str]:
    """Only when nothing inside the grid does as well: on a level floor, an optimum at the edge means nothing."""
    if landscape.near_best[1:-1, 1:-1].any():
        return []
    return ["Every good cell lies on the edge of the grid, so a better one may lie outside. Widen it under Grid."]


def _sentence(landscape: Landscape, cell: Cell) -> str:
    def name(each: Cell) -> str:
        return spell_pair(*landscape.at(each))

    error, best = landscape.error, landscape.best
    if cell == best:
        rows, columns = np.nonzero(landscape.near_best.T)[::-1]  # in order of γ, then of C
        lowest = f"The lowest CV error is {error[best]:.1%}, at {name(best)}."
        if len(rows) == 1:
            return f"{lowest} No other cell is within one standard error of it."
        if len(rows) == error.size:
            return f"{lowest} Every cell does about as well, so tuning changes little here."
        broad, narrow = (rows[columns == columns[0]][-1], columns[0]), (rows[columns == columns[-1]][0], columns[-1])
        return f"{lowest} The {len(rows)} outlined cells do about as well, from {name(broad)} to {name(narrow)}."
    if np.isnan(error[cell]):
        return f"{name(cell)} has no CV error, because the solver ran out of iterations there."
    scores = f"{name(cell)} has a CV error of {error[cell]:.1%}, against {error[best]:.1%} at the optimum"
    if landscape.near_best[cell]:
        return f"{scores}: within one standard error, so these folds give little reason to prefer either."
    train = landscape.train_error[cell]
    if train < landscape.train_error[best]:
        return f"{scores}. It overfits: on the rows that it was fitted to, its error is only {train:.1%}."
    return f"{scores}. It does no better than the optimum even on the rows that it was fitted to, with {train:.1%}."


def _script(s: Values, tuning: Tuning, cell: Cell) -> str:
    ending = f"""\
        # Refit one cell on all the training rows. The test rows only report.
        cell = {"best" if s.cell == "best" else cell}
        model.set_params(svc__C=Cs[cell[0]], svc__gamma=gammas[cell[1]]).fit(X_train, y_train)
        print("cell_cv_error:", error[cell])
        if len(y_test):
            print("test_error:", 1 - model.score(X_test, y_test))
    """
    return tuning_script(s, tuning, "Tuning C and γ together by cross-validation", ending)


def _chosen(s: Values) -> bool:
    return s.cell == "chosen"


_HERE = ("valley", "table")
_MAPS = {"cv": "CV error", "train": "Training error", "support": "Support vectors"}
_LAYERS = _MAPS | {"points": "The points"}

SETTINGS = [
    Choice(
        "layer",
        "Show",
        lambda s: "points" if s.data == "drawn" and s.tab == "valley" else "cv",
        _LAYERS,
        help="A map of held-out error, training error or support vectors; or the points, which you can edit.",
        style="select",
        narrow=lambda s: _MAPS if s.tab == "table" else _LAYERS,
        resets_with=("data", "tab"),
        tabs=_HERE,
    ),
    Choice(
        "cell",
        "Cell to inspect",
        "best",
        {"best": "Optimum", "chosen": "Your pick"},
        help="It is framed on the map, and refitted on all the training rows. A click picks one.",
        tabs=_HERE,
    ),
    Number("C", "Penalty C", 1, *C_RANGE, log=True, help="The nearest cell is framed.", when=_chosen, tabs=_HERE),
    Number(
        "gamma", "Kernel γ", 1, *GAMMA_RANGE, log=True, help="The nearest cell is framed.", when=_chosen, tabs=_HERE
    ),
]

_UNSCALED = {"data": "penguins", "x2": "body_mass_g", "scale": "none"}

TAB = Tab(
    "valley",
    "The valley",
    drawable(view),
    presets=[
        Preset(
            "Trust the training error",
            {"layer": "train", "cell": "chosen", "C": 256, "gamma": 16},
            "It keeps falling towards the top right corner. Switch the map back to the CV error.",
        ),
        Preset(
            "Copy the values by hand",
            {"scale": "minmax", "cell": "chosen", "C": 16, "gamma": 0.5},
            "These were tuned with standard scaling, and the scaling has since changed. Inspect the optimum instead.",
        ),
        Preset(
            "Forget to scale",
            _UNSCALED,
            "With body mass in grams the valley leaves the grid. Lower the smallest γ to find it, or scale.",
        ),
        Preset("Count the support vectors", {"layer": "support"}, "Few in the valley, and many on both of its sides."),
        Preset("Walk the valley", {"view": "3d"}, "The floor runs diagonally. Click on it, and on the slopes."),
    ],
    challenges=[
        Challenge(
            "With γ at 1/8 or less, pick a cell whose CV error is within one point of the optimum's.",
            start={"cell": "chosen", "C": 1, "gamma": 0.125},
            free=("C", "gamma", "layer"),
            solved=lambda r: r.gamma < 0.17 and r.cell_cv_error is not None and r.cell_cv_error <= r.cv_error + 0.01,
            solution={"C": 256},
            hint="The valley is diagonal. What makes up for broader bumps?",
            explanation="Broad bumps can bend the boundary only with large weights that nearly cancel, and C is the "
            "cap on those weights.",
        ),
        Challenge(
            "Bring the best CV error on these penguins under 10%.",
            start=_UNSCALED,
            free=("scale", "C_max", "gamma_min", "gamma_max", "size"),
            solved=lambda r: r.cv_error is not None and r.cv_error < 0.1,
            solution={"scale": "standard"},
            hint="One γ has to serve both millimetres and grams.",
            explanation="A γ that suits differences of hundreds of grams barely sees a few millimetres. Scaling lets "
            "one γ suit both columns.",
        ),
    ],
    questions=[
        Question(
            "C and γ both go to their largest values, and the training error falls to zero. What does the CV error do?",
            ("It falls to zero too", "It stays at the optimum's level", "It rises"),
            answer=2,
            before={"layer": "train"},
            after={"layer": "cv", "cell": "chosen", "C": 256, "gamma": 16},
            holds=lambda before, after: after.cell_cv_error > before.cell_cv_error + 0.03,
            explanation="The model puts an island round each noisy point, and held-out points fall on those islands.",
        )
    ],
)

TABLE_TAB = Tab(
    "table",
    "A whole table",
    view,
    presets=[
        Preset("Forget to scale", {"scale": "none"}, "Body mass in grams swamps every other column."),
        Preset("Another table", {"table": "iris"}, "The valley is still diagonal, and lies elsewhere."),
    ],
)
