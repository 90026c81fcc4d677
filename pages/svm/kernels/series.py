"""The RBF kernel's series, cut short."""

import numpy as np

from components.colors import ACCENT, INK
from components.data_settings import load_plane
from components.drawable import drawable
from components.figures import Axis, Figure
from components.layers import Lines, Points
from components.stand_in_picture import against_exact, errors_by_size, stand_in_script
from components.surface import plane_figure
from models.feature_maps import MapSpec, Series
from services.lab import Challenge, Preset, Tab
from services.settings import Values
from services.view import Readout, View

MOST_TERMS = 20
_TERMS = (1, 2, 3, 4, 5, 6, 8, 10, 12, 14, 17, 20)
_FEATURES = """\
    def features(Z):
        scaled, envelope = np.sqrt(2 * gamma) * Z, np.exp(-gamma * (Z**2).sum(axis=1))
        powers = [(a, b) for a in range({terms}) for b in range({terms} - a)]
        columns = [(scaled**power).prod(axis=1) / np.sqrt(factorial(power).prod()) for power in powers]
        return envelope[:, None] * np.column_stack(columns)
"""


@drawable
def view(s: Values) -> View:
    plane = load_plane(s)
    likeness, count = against_exact(plane, MapSpec("series", s.gamma, s.terms), s.C), s.terms * (s.terms + 1) // 2
    errors = np.maximum(errors_by_size(plane.data.train.X, MapSpec("series", s.gamma, 1), _TERMS), 1e-6)
    along = [Lines(_TERMS, errors, INK), Points([s.terms], [max(likeness.gram_error, 1e-6)], INK, size=10)]
    cut = "one term, and so one feature" if count == 1 else f"{s.terms} terms, or {count} features"
    return View(
        plane_figure("A linear SVM on the first terms", plane, likeness.layers, stamp=likeness.stamp),
        sentence=f"With {cut}, {likeness.sentence}",
        readouts=[Readout("n_features", "Features", count), *likeness.readouts],
        side={
            "slice": _slice(s.gamma, s.terms),
            "errors": Figure(
                "Kernel error",
                Axis("Terms", (0.5, MOST_TERMS + 0.5)),
                Axis("", (5e-7, 2), log=True, ticks={1: "100%", 0.01: "1%", 1e-4: "0.01%"}),
                along,
            ),
        },
        equation=(
            r"K(x,z)\approx "
            r"e^{-«gamma»\,\|x\|^2}\,e^{-«gamma»\,\|z\|^2}\sum_{j=0}^{«last»}\frac{(«twice»\,x\cdot z)^j}{j!}"
        ),
        slots={"last": s.terms - 1, "twice": 2 * s.gamma},
        notices=likeness.notices,
        data=plane.data,
        script=lambda: stand_in_script(
            "The RBF kernel's series",
            plane.data,
            s.gamma,
            s.C,
            _FEATURES.format(terms=s.terms),
            "from scipy.special import factorial\n",
        ),
    )


def _slice(gamma: float, terms: int) -> Figure:
    x, series = np.linspace(-3, 4, 141), Series(gamma, terms)
    layers = [
        Lines(x, series.along(x) @ series.along(np.array([1.5]))[0], INK, name="Cut"),
        Lines(x, np.exp(-gamma * (x - 1.5) ** 2), ACCENT, dash="dash", name="Exact"),
    ]
    return Figure("Likeness to z = 1.5", Axis("x, standardized", (-3, 4)), Axis("K(x, z)", (-0.3, 1.05)), layers)


TAB = Tab(
    "series",
    "RBF series",
    view,
    presets=[
        Preset(
            "A spiral, cut short",
            {"data": "spiral", "gamma": 2, "terms": 4},
            "Add terms: the boundary is right near the centre first.",
        ),
        Preset(
            "Small γ",
            {"data": "moons", "gamma": 0.05},
            "A few terms are the whole kernel: it is all but a low polynomial.",
        ),
    ],
    challenges=[
        Challenge(
            "Get the kernel error under 1% with only three terms.",
            free=("gamma",),
            solved=lambda r: r.gram_error < 0.01,
            solution={"gamma": 0.05},
            hint="Term j carries the factor (2γ)ʲ/j!.",
            explanation="A small γ leaves the high powers next to no weight, which is why it gives smooth boundaries.",
        )
    ],
)
