"""Nyström and random Fourier features, approaching the exact kernel."""

from contextlib import suppress

import numpy as np

from components.colors import series_color
from components.data_settings import load_plane
from components.drawable import drawable
from components.figures import Axis, Figure
from components.layers import Dash, Layer, Lines, Points
from components.stand_in_picture import against_exact, stand_in_script
from components.surface import plane_figure, rings
from models.arrays import Floats
from models.feature_maps import MapSpec
from models.race import METHODS
from models.stand_in import gram_errors
from pages.svm.scaling.race import NAMES
from services.lab import Challenge, Preset, Tab
from services.settings import Values
from services.stages import NothingYet, job
from services.view import View

MOST_FEATURES = 256
_SIZES = (1, 2, 4, 8, 16, 32, 64, 128, 256)
_FLOOR = 1e-5
_errors = job(gram_errors, "Comparing kernels", when=lambda X, spec, sizes: len(X) > 800)
_FEATURES = {
    "nystrom": """\
        landmarks = Z_train[np.random.default_rng([{seed}, 3]).permutation(len(Z_train))[:{m}]]
        values, vectors = np.linalg.eigh(rbf_kernel(landmarks, gamma=gamma))
        real = values > 1e-12 * values[-1]

        def features(Z):
            return rbf_kernel(Z, landmarks, gamma=gamma) @ vectors[:, real] / np.sqrt(values[real])
    """,
    "fourier": """\
        omega = np.random.default_rng([{seed}, 3]).normal(0, np.sqrt(2 * gamma), ({m}, 2))
        phase = np.random.default_rng([{seed}, 4]).uniform(0, 2 * np.pi, {m})

        def features(Z):
            return np.sqrt(2 / {m}) * np.cos(Z @ omega.T + phase)
    """,
}


@drawable
def view(s: Values) -> View:
    plane = load_plane(s)
    data, spec = plane.data, MapSpec(s.map, s.gamma, s.m, s.seed)
    likeness = against_exact(plane, spec, s.C)
    layers, count, kind = likeness.layers, s.m, "random wave"
    if s.map == "nystrom":
        landmarks = data.train.X[spec.landmark_rows(len(data.train))]
        layers, count, kind = [*layers, rings(data, landmarks, "Landmark")], len(landmarks), "landmark"
    return View(
        plane_figure(f"A linear SVM on {NAMES[s.map]} features", plane, layers, stamp=likeness.stamp),
        sentence=f"With {count} {kind}{'s' * (count > 1)}, {likeness.sentence}",
        readouts=likeness.readouts,
        side={"errors": _along_size(data.train.X, spec, likeness.gram_error)},
        equation=r"\phi(x)=K(x,L)\,K(L,L)^{-1/2} \qquad «count»\ \text{landmarks}\ L"
        if s.map == "nystrom"
        else r"\phi_j(x)=\sqrt{\frac{2}{«m»}}\cos(\omega_j\cdot x+b_j) \qquad \omega_j\sim N(0,\ 2\times «gamma»\,I)",
        slots={"count": count, "n_train": len(data.train)},
        notices=likeness.notices,
        data=data,
        script=lambda: stand_in_script(
            "An approximate RBF kernel", data, s.gamma, s.C, _FEATURES[s.map].format(seed=s.seed, m=s.m)
        ),
    )


def _along_size(X: Floats, spec: MapSpec, error: float) -> Figure:
    layers: list[Layer] = []
    for kind in ("nystrom", "fourier"):
        errors = np.full(len(_SIZES), np.nan)
        with suppress(NothingYet):
            errors = _errors(X, MapSpec(kind, spec.gamma, 1, spec.seed), _SIZES)
        dash: Dash = "solid" if kind == "nystrom" else "dash"
        layers.append(
            Lines(_SIZES, np.maximum(errors, _FLOOR), series_color(METHODS.index(kind)), dash=dash, name=NAMES[kind])
        )
    layers.append(Points([spec.size], [max(error, _FLOOR)], series_color(METHODS.index(spec.kind)), size=11))
    across = Axis("Features m", (0.8, 1.2 * MOST_FEATURES), log=True)
    return Figure("Error of the Gram matrix", across, Axis("‖ΦΦᵀ − K‖/‖K‖", (_FLOOR / 2, 20), log=True), layers)


TAB = Tab(
    "approximate",
    "Approximate kernels",
    view,
    presets=[
        Preset("Random waves", {"map": "fourier"}, "They ignore the data, so it takes many more for the same error."),
        Preset(
            "Plenty of landmarks", {"m": 80}, "The two boundaries are one, with a third of the points as landmarks."
        ),
        Preset(
            "A narrow kernel",
            {"data": "spiral", "gamma": 8, "m": 20},
            "Each landmark covers less ground. Add more until the arms join up.",
        ),
    ],
    challenges=[
        Challenge(
            "With random Fourier features, get the kernel error under 20%.",
            start={"map": "fourier"},
            free=("m",),
            solved=lambda r: r.gram_error < 0.2,
            solution={"m": 256},
            hint="The error of an average falls as one over the square root of its size.",
            explanation=(
                "Halving the error takes about four times the waves. Nyström gets there with a handful of landmarks."
            ),
        )
    ],
)
