"""Polynomial features, built one by one, against the kernel."""

from contextlib import suppress

import numpy as np

from components.colors import ACCENT, class_symbol, series_color
from components.figures import Axis, Figure
from components.layers import Labels, Layer, Lines, Points, Rule
from components.scores import existing
from components.scripts import script
from data.curved import curved_data
from models.arrays import Floats
from models.dataset import Dataset
from models.polynomial import DEGREES, MOST_FEATURES, WAYS, Comparison, compare_maps, n_monomials
from services.lab import Preset, Question, Tab
from services.settings import Values
from services.stages import NothingYet, job, stage
from services.view import Readout, View, show

ROWS = 300
_NAMES = ("Kernel", "Features", "Unweighted")
_COLORS = (ACCENT, series_color(1), series_color(2))
_DEGREE = Axis("Degree", (0.6, DEGREES[-1] + 0.4), ticks={degree: str(degree) for degree in DEGREES})
_compare, _rows = job(compare_maps, "Building the features"), stage(curved_data)


def view(s: Values) -> View:
    data, at = _rows(ROWS, 0, s.d, s.seed), s.power - 1
    found = Comparison(*np.full((3, len(WAYS), len(DEGREES)), np.nan))
    with suppress(NothingYet):
        found = _compare(data.train, s.C)
    counts = [n_monomials(s.d, degree) for degree in DEGREES]
    layers = [
        Rule(y=MOST_FEATURES, label="Not built above this"),
        *_curves(np.array([[s.d] * len(DEGREES), counts]), s.power),
        Labels([s.power] * 2, [s.d, counts[at]], [show(s.d), show(counts[at])], size=14, bold=True, shift=(0, 16)),
    ]
    return View(
        Figure(
            "Products in one inner product",
            _DEGREE,
            Axis("Products", (1, 1000.0 ** np.ceil(np.log10(2 * max(counts[-1], MOST_FEATURES)) / 3)), log=True),
            layers,
        ),
        sentence=_sentence(s, counts[at], found),
        readouts=[
            Readout("n_features", "Features", counts[at]),
            Readout("explicit_ms", "Their time, ms", existing(1000 * found.seconds[1, at]), timing=True),
            Readout("gram_difference", "Matrices differ by", existing(found.differences[1, at]), ".0e"),
            *(
                Readout(f"{way}_cv_error", f"Error, {name.lower()}", existing(found.errors[row, at]), ".1%")
                for row, (way, name) in enumerate(zip(WAYS, _NAMES, strict=True))
            ),
        ],
        side={
            "time": Figure(
                "Measured time to the Gram matrix",
                _DEGREE,
                Axis("", (1e-5, 1), log=True, ticks={1e-4: "0.1 ms", 0.01: "10 ms", 1: "1 s"}),
                _curves(found.seconds[:2], s.power),
            ),
            "errors": Figure(
                "Cross-validated error", _DEGREE, Axis("Error", (0, 0.6), format=".0%"), _curves(found.errors, s.power)
            ),
        },
        equation=(
            r"\left(1+\frac{x\cdot z}{«d»}\right)^{«power»}=\phi(x)\cdot\phi(z) \qquad "
            r"\binom{«d»+«power»}{«power»}=«n_features»\ \text{features}"
        ),
        slots={"n_rows": ROWS},
        data=data,
        script=lambda: _script(data, s),
    )


def _curves(values: Floats, degree: int) -> list[Layer]:
    """The kernel's line is the wider one, so that it shows under an equal line."""
    layers: list[Layer] = []
    for way, row in enumerate(values):
        layers += [
            Lines(
                DEGREES,
                row,
                _COLORS[way],
                width=2 if way else 4.5,
                dash="dot" if way == 2 else "solid",
                name=_NAMES[way],
            ),
            Points([degree], [row[degree - 1]], _COLORS[way], symbol=class_symbol(way), size=9 if way else 13),
        ]
    return layers


def _sentence(s: Values, count: int, found: Comparison) -> str:
    start = f"Up to degree {s.power}, {s.d} inputs make {show(count)} features."
    kernel, explicit, _ = found.seconds[:, s.power - 1]
    if np.isnan(kernel):
        return f"{start} The kernel needs only the {s.d} products of x·z."
    if np.isnan(explicit):
        return (
            f"{start} They would fill {show(8 * ROWS * count / 1e9)} GB, and were not built. The kernel took "
            f"{show(1000 * kernel)} ms."
        )
    return (
        f"{start} Building and multiplying them took {show(1000 * explicit)} ms. The kernel gave the same "
        f"matrix in {show(1000 * kernel)} ms."
    )


def _script(data: Dataset, s: Values) -> str:
    imports = """
        from scipy.special import comb, factorial
        from sklearn.model_selection import cross_val_score
        from sklearn.preprocessing import PolynomialFeatures
        from sklearn.svm import SVC
    """
    body = f"""\
        d, degree, C = {s.d}, {s.power}, {s.C}
        print("n_features:", comb(d + degree, degree, exact=True))
        svm = SVC(kernel="poly", degree=degree, gamma=1 / d, coef0=1, C=C)
        print("kernel_cv_error:", 1 - cross_val_score(svm, X_train, y_train, cv=5).mean())

        if comb(d + degree, degree) <= {MOST_FEATURES}:
            monomials = PolynomialFeatures(degree).fit(X_train)
            order = monomials.powers_.sum(axis=1)
            copies = factorial(degree) / factorial(degree - order) / factorial(monomials.powers_).prod(axis=1)
            features = monomials.transform(X_train) * np.sqrt(copies * (1 / d) ** order)
            print("weighted_cv_error:", 1 - cross_val_score(SVC(kernel="linear", C=C), features, y_train, cv=5).mean())
    """
    return script("Polynomial features against the kernel", imports, body, data)


TAB = Tab(
    "explicit",
    "Features or kernel?",
    view,
    presets=[
        Preset(
            "Just enough",
            {"power": 2},
            "The classes depend on x₁x₂, so the error drops at degree 2, and higher degrees only add noise.",
        ),
        Preset(
            "Too many to build",
            {"d": 100, "power": 6},
            "The kernel does not notice. But 300 rows cannot find one product among so many.",
        ),
    ],
    questions=[
        Question(
            "At degree 4, the inputs double from 8 to 16. How many times as many features are there?",
            ("2", "4", "About 10"),
            answer=2,
            before={"d": 8},
            after={"d": 16},
            holds=lambda before, after: 9 < after.n_features / before.n_features < 11,
            explanation="The count grows nearly as d⁴, from 495 to 4,845. The kernel's work only doubles.",
        )
    ],
)
