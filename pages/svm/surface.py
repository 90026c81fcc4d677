"""What do C and γ do?"""

from dataclasses import replace
from pathlib import Path

import numpy as np

from components.colors import ACCENT, FAINT, ColorScale, evenly, faded, series_color
from components.data_settings import data_settings, load_plane
from components.drawable import drawable
from components.figures import Axis, Figure, Scene, dots_trace
from components.kernel_settings import KERNEL, KERNEL_EQUATIONS, KERNEL_PARAMETERS, SCALE, kernel_of
from components.layers import Field, Layer, Lines
from components.surface import level_trace, plane_figure, scene_sample, surface_scene
from components.svm_picture import fit_and_report, height_title, margins, sharpened, solver_notices, stamp, svm_layers
from components.svm_script import svm_script
from components.tables import confusion_table
from data.plane import Plane
from models.arrays import Ints
from models.dataset import TEST, TRAIN
from models.errors import CannotFit
from models.grid import Grid
from models.metrics import confusion, roc
from models.svm import SvmSpec
from models.svm_report import SvmReport, calibrate, nu_bounds
from services.lab import Challenge, Lab, Preset, Question, Tab, register
from services.settings import Choice, Number, Toggle, Values
from services.stages import NothingYet, job
from services.view import Readout, Twin, View

_calibrate = job(
    calibrate,
    "Calibrating",
    when=lambda train, spec: len(train) > 600 or spec.kernel.name in ("linear", "poly", "spline"),
)


@drawable
def view(s: Values) -> View:
    scale = "minmax" if s.kernel == "spline" else s.scale  # the spline kernel exists on [0, 1] only
    by_nu = s.variant == "nu"
    spec = SvmSpec(kernel_of(s), 1.0 if by_nu else s.C, s.nu if by_nu else None, s.balanced and not by_nu, scale)
    plane, notices = sharpened(load_plane(s), spec)
    data = plane.data
    notices += data.notices
    report = fit_and_report(plane, spec)
    layers, title = svm_layers(plane, report), "Decision values"
    readouts = [
        Readout("train_accuracy", "Train accuracy", report.train_accuracy, ".1%"),
        Readout("test_accuracy", "Test accuracy", report.test_accuracy, ".1%"),
        Readout("n_support", "Support vectors", len(report.svm.machines.support)),
    ]
    if by_nu:
        errors, supports = nu_bounds(report.svm, data.train.y)
        readouts += [
            Readout("margin_error_share", "Margin errors", errors, ".1%"),
            Readout("nu", "≤ ν ≤", s.nu, ".1%"),
            Readout("support_share", "Support share", supports, ".1%"),
        ]
    if s.probability and report.svm.status == "converged":
        try:
            layers[0], log_loss = _probabilities(plane, report)
            readouts.append(Readout("test_log_loss", "Test log loss", log_loss))
            title = "Calibrated probability, under the SVM's own boundary"
        except CannotFit as problem:
            notices.append(f"No probabilities: {problem}")
        except NothingYet:
            pass
    classes = [data.class_title(label) for label in range(len(data.classes))]
    return View(
        Twin(lambda: plane_figure(title, plane, layers, stamp=stamp(report)), lambda: _scene(plane, report)),
        sentence=_sentence(report, data.train.y),
        readouts=readouts,
        side={
            "roc": _roc(plane, report),
            "confusion": confusion_table(
                confusion(data.test.y, report.predicted[data.split == TEST], len(classes)), classes
            ),
        },
        equation=r"f(x)=\sum_{i=1}^{«n_support»}\alpha_i y_i K(x_i,x)+b \qquad "
        + KERNEL_EQUATIONS[s.kernel]
        + (r"\qquad \nu=«nu»" if by_nu else r"\qquad 0\le\alpha_i\le «C»" + (r"\,w_{y_i}" if spec.balanced else "")),
        slots={"n_train": len(data.train), "n_machines": len(report.svm.machines.bias), "n_classes": len(classes)},
        notices=solver_notices(report) + notices,
        data=data,
        script=lambda: svm_script(data, report.svm),
    )


def _sentence(report: SvmReport, y_train: Ints) -> str:
    if report.svm.status != "converged":
        return "The solver has not reached the optimum. The scores are those of the unfinished boundary drawn here."
    train, test, count = report.train_accuracy, report.test_accuracy, len(report.svm.machines.support)
    n_train = len(y_train)
    rests = f"rests on {count:,} of the {n_train:,} training points"
    if report.predicted.min() == report.predicted.max():
        return f"Every point gets the same class, so the accuracy is only that class's share. The model {rests}."
    scores = f"{train:.1%} right in training" + ("" if np.isnan(test) else f" and {test:.1%} on new points")
    commonest = np.bincount(y_train).max() / n_train
    if train < (1 + 2 * commonest) / 3:  # it mends under a third of the mistakes that a constant makes
        return f"A poor fit: {scores}, where always naming the commonest class gets {commonest:.1%}."
    if train - test > 0.08:
        return f"{'Overfitting' if train > 0.9 else 'Worse on new points'}: {scores}. The boundary {rests}."
    if count > 0.7 * n_train:
        return f"Most points are support vectors: the boundary {rests}. It gets {scores}."
    return f"The boundary {rests}; the others lie safely outside the margin. It gets {scores}."


def _scene(plane: Plane, report: SvmReport) -> Scene:
    train, machines = plane.data.train, report.svm.machines
    shown = scene_sample(train.y)
    support = train.X[machines.support[shown[machines.support]]]
    wrong = train.X[shown & (report.predicted[plane.data.split == TRAIN] != train.y)]
    extra = [
        level_trace(margins(plane.grid, report, (1,)), 1),
        level_trace(margins(plane.grid, report, (-1,), name=""), -1),
        dots_trace(
            support[:, 0],
            support[:, 1],
            np.zeros(len(support)),
            "@ink",
            symbol="circle-open",
            size=5,
            name="Support vector",
        ),
        dots_trace(wrong[:, 0], wrong[:, 1], np.zeros(len(wrong)), "@bad", symbol="x", size=2.5, name="Mistake"),
    ]
    narrow = plane.grid.size > Grid.size  # `sharpened` found bumps that a coarse sheet would miss
    above = 0.8, -1.62, 1.62  # high enough to see the boundary behind a hill
    title, up = "Decision values, cut off at ±3", height_title(report)
    return surface_scene(
        title, plane, report.surface, 3, up, extra, height=report.height, fine=narrow, eye=above, stamp=stamp(report)
    )


def _probabilities(plane: Plane, report: SvmReport) -> tuple[Field, float]:
    data, grid, machines = plane.data, plane.grid, report.svm.machines
    platt = _calibrate(data.train, report.svm.spec)
    on_grid = platt.probabilities(machines.closest_duel(report.svm.decide_on_grid(grid)))
    of_truth = platt.probabilities(report.test_scores)[
        np.searchsorted(machines.labels, data.test.y), np.arange(len(data.test))
    ]
    log_loss = float(-np.log(of_truth).mean()) if len(data.test) else float("nan")
    if len(data.classes) == 2:
        stops = [(0, "@c0/0.6"), (0.5, "@c0/0"), (0.5, "@c1/0"), (1, "@c1/0.6")]
        scale = ColorScale(stops, 0, 1, f"P({data.class_title(1)})", bar=True, format=".0%")
        return Field(on_grid[1], grid.x_range, grid.y_range, scale), log_loss
    scale = ColorScale(evenly("@ink/0", "@ink/0.6"), 1 / len(on_grid), 1, "P(likeliest class)", bar=True, format=".0%")
    likeliest = machines.labels[on_grid.argmax(axis=0)]
    return Field(on_grid.max(axis=0), grid.x_range, grid.y_range, scale, classes=likeliest), log_loss


def _roc(plane: Plane, report: SvmReport) -> Figure:
    data, labels = plane.data, report.svm.machines.labels
    two = len(labels) == 2
    layers: list[Layer] = [Lines([0, 1], [0, 1], FAINT, dash="dash", hover=False)]
    areas = []
    for label, scores in list(zip(labels, report.test_scores, strict=True))[1 if two else 0 :]:
        if curve := roc(data.test.y == label, scores):
            x, y = curve.false_positive_rate, curve.true_positive_rate
            if two:
                layers.append(Lines(np.append(x, 1), np.append(y, 0), width=0, fill=faded(ACCENT, 0.1), hover=False))
            layers.append(Lines(x, y, ACCENT if two else series_color(label), width=2.25))
            areas.append(curve.auc)
    name = "ROC on test points" if two else "ROC per class"
    title = f"{name}: {'' if two else 'mean '}AUC {np.mean(areas):.3f}" if areas else f"{name}: too few points"
    return Figure(title, Axis("False positive rate", (-0.02, 1.02)), Axis("True positive rate", (-0.02, 1.03)), layers)


SETTINGS = [
    *data_settings(),
    Choice(
        "variant",
        "Formulation",
        "C",
        {"C": "C-SVC", "nu": "ν-SVC"},
        help="Set the price of a violation, or their share.",
        group="Model",
    ),
    KERNEL,
    Number(
        "C",
        "Penalty C",
        1,
        0.01,
        10_000,
        log=True,
        help="The price of a point inside the margin. High C bends the boundary to fit.",
        when=lambda s: s.variant == "C",
    ),
    Number(
        "nu",
        "Share ν",
        0.3,
        0.01,
        1,
        help="At most this share violates the margin; at least this share are support vectors.",
        when=lambda s: s.variant == "nu",
    ),
    *KERNEL_PARAMETERS,
    replace(SCALE, when=lambda s: s.kernel != "spline", group="Model"),
    Toggle(
        "balanced",
        "Balance class weights",
        False,
        help="Makes a mistake on a rare class cost more.",
        when=lambda s: s.variant == "C",
        group="Model",
    ),
    Toggle(
        "probability",
        "Calibrated probabilities",
        False,
        help="Shades by a sigmoid fitted to out-of-fold decision values.",
        group="Model",
    ),
]

PRESETS = [
    Preset(
        "Memorize",
        {"gamma": 100, "C": 100},
        "A large γ puts an island round each point: perfect in training, worse on new points.",
    ),
    Preset(
        "Too smooth", {"gamma": 0.01}, "A small γ leaves a nearly straight boundary, which cannot follow the moons."
    ),
    Preset(
        "Forget to scale",
        {"data": "penguins", "x2": "body_mass_g", "scale": "none"},
        "Grams swamp millimetres. Turn scaling back on under Model.",
    ),
    Preset(
        "A rare class",
        {"data": "imbalanced", "noise": 0.5, "C": 0.1},
        "High accuracy, and the rare class is never found. Now balance the class weights.",
    ),
    Preset(
        "ν's two bounds",
        {"variant": "nu", "nu": 0.3},
        "Drag ν: margin errors stay under it, and support vectors over it.",
    ),
    Preset(
        "The surface itself",
        {"data": "rings", "view": "3d"},
        "The boundary is the shoreline of a landscape built from bumps.",
    ),
]

CHALLENGES = [
    Challenge(
        "Reach 95% test accuracy on the rings with at most 12 support vectors.",
        start={"data": "rings"},
        free=("C", "gamma", "kernel", "degree", "coef0"),
        solved=lambda r: r.test_accuracy >= 0.95 and r.n_support <= 12,
        solution={"C": 100, "gamma": 0.1},
        hint="Every point inside the margin is a support vector. What makes the margin narrow?",
        explanation="A high C empties the margin, and a small γ lets a few broad bumps describe the whole circle.",
    ),
    Challenge(
        "Reach 95% test accuracy on the spiral.",
        start={"data": "spiral"},
        free=("C", "gamma"),
        solved=lambda r: r.test_accuracy >= 0.95,
        solution={"C": 10, "gamma": 5},
        hint="Compare the width of one bump with the gap between the arms.",
        explanation="The boundary can turn no faster than the kernel decays, so γ must rise until a bump "
        "fits between two arms.",
    ),
]

QUESTIONS = [
    Question(
        "C rises from 0.1 to 100. What happens to the number of support vectors?",
        ("It rises", "It falls", "It stays about the same"),
        answer=1,
        before={"C": 0.1},
        after={"C": 100},
        holds=lambda before, after: after.n_support < 0.5 * before.n_support,
        explanation="Violations now cost more, so the margin narrows and fewer points lie on or inside it.",
    )
]

register(
    Lab(
        "/svm/surface",
        title="Decision surface",
        question="What do C and γ do?",
        order=2,
        settings=SETTINGS,
        tabs=[Tab("surface", "Surface", view, presets=PRESETS, challenges=CHALLENGES, questions=QUESTIONS)],
        lesson=Path(__file__).with_suffix(".md"),
    )
)
