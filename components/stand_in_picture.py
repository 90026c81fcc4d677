"""The picture of a linear SVM on explicit features, with the exact RBF SVM's boundary over it."""

from dataclasses import dataclass
from functools import partial
from textwrap import dedent

import numpy as np

from components.colors import ACCENT
from components.layers import Layer
from components.scores import existing
from components.scripts import script
from components.surface import boundary, data_points, shading
from components.svm_picture import NOT_CONVERGED, SHADE_LIMIT, fit_and_report, quick_then_full, sharpened
from data.plane import Plane
from models.dataset import Dataset
from models.feature_maps import MapSpec
from models.kernels import Kernel
from models.stand_in import COMPARED_ROWS, TOLERANCE, fit_stand_in, gram_errors
from models.svm import LIVE_BUDGET, SvmSpec
from services.stages import job, stage
from services.view import Readout

_fit = job(
    fit_stand_in, "Solving", when=lambda data, grid, spec, C, budget: budget > LIVE_BUDGET or len(data.train) > 500
)
errors_by_size = stage(gram_errors)


@dataclass(frozen=True)
class Likeness:
    layers: list[Layer]
    readouts: list[Readout]
    gram_error: float
    sentence: str
    stamp: str
    notices: list[str]


def against_exact(plane: Plane, spec: MapSpec, C: float) -> Likeness:
    exact_spec = SvmSpec(Kernel("rbf", spec.gamma), C)
    plane, notices = sharpened(plane, exact_spec)
    data, grid = plane.data, plane.grid
    ours = quick_then_full(partial(_fit, data, grid, spec, C), lambda fit: fit.status)
    exact = fit_and_report(plane, exact_spec)
    error = float(errors_by_size(data.train.X, spec, (spec.size,))[0])
    agreement = float(np.mean((ours.surface >= 0) == (exact.surface >= 0)))
    layers = [
        shading(grid, ours.surface, SHADE_LIMIT, "f(x)"),
        boundary(grid, ours.surface),
        boundary(grid, exact.surface, ACCENT, dash="dash", name="Exact kernel"),
        *data_points(data),
    ]
    readouts = [
        Readout("gram_error", "Kernel error", error, ".1%"),
        Readout("agreement", "Area agreed", agreement, ".1%"),
        Readout("test_accuracy", "Test accuracy", existing(ours.test_accuracy), ".1%"),
        Readout("exact_accuracy", "With exact kernel", existing(exact.test_accuracy), ".1%"),
    ]
    off = f"{error:.1%}" if error >= 0.001 else "under 0.1%"
    sentence = f"the Gram matrix is off by {off}, and the two SVMs agree on {agreement:.1%} of the picture."
    converged = ours.status == exact.svm.status == "converged"
    notices += [*data.notices, *([] if converged else ["The solver has not reached the optimum. Lower C."])]
    return Likeness(layers, readouts, error, sentence, "" if converged else NOT_CONVERGED, notices)


def stand_in_script(title: str, data: Dataset, gamma: float, C: float, features: str, imports: str = "") -> str:
    """`features` is source that defines `features(Z)`; it may use `gamma` and the scaled training rows `Z_train`."""
    imports += (
        "from sklearn.metrics.pairwise import rbf_kernel\n"
        "from sklearn.preprocessing import StandardScaler\nfrom sklearn.svm import SVC"
    )
    opening = f"gamma, scaler = {gamma}, StandardScaler().fit(X_train)\nZ_train = scaler.transform(X_train)\n\n"
    closing = f"""
        some = Z_train[:{COMPARED_ROWS}]
        exact = rbf_kernel(some, gamma=gamma)
        print("gram_error:", np.linalg.norm(features(some) @ features(some).T - exact) / np.linalg.norm(exact))

        svm = SVC(kernel="linear", C={C}, tol={TOLERANCE}).fit(features(Z_train), y_train)
        if len(y_test):
            print("test_accuracy:", svm.score(features(scaler.transform(X_test)), y_test))
    """
    return script(title, imports, opening + dedent(features) + dedent(closing), data)
