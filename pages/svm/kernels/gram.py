"""Gram matrices, their eigenvalues and Mercer's verdict."""

from contextlib import suppress
from dataclasses import replace
from textwrap import dedent

import numpy as np

from components.colors import BAD, GOOD, MUTED, ColorScale, evenly, faded, series_color
from components.data_settings import load_plane
from components.drawable import drawable
from components.figures import Axis, Figure
from components.kernel_settings import KERNEL, KERNEL_EQUATIONS, kernel_of
from components.layers import Boxes, Field, Layer, Rule
from components.scripts import script
from components.surface import boundary, data_points, plane_figure
from components.svm_script import kernel_source
from components.tables import Table
from data.plane import Plane
from models.dataset import TRAIN, Dataset
from models.errors import CannotFit
from models.kernels import Kernel
from models.mercer import ORDERS, ROUNDING, Reorderings, Spectrum, fit_in_orders, sample_of, scaling_for, spectrum
from services.lab import Challenge, Preset, Tab
from services.settings import Values
from services.stages import stage
from services.view import Readout, View, show

KERNELS = {**KERNEL.options, "distance": "Negative distance"}
_VERDICT_COLORS = {"not refuted": GOOD, "conditional": series_color(1), "refuted": BAD}
_SCALE = ColorScale(evenly(BAD, "@paper", "@accent"), -1, 1, "K, of the largest", bar=True)
_spectrum, _in_orders = stage(spectrum), stage(fit_in_orders)


@drawable
def view(s: Values) -> View:
    plane = load_plane(s)
    rows = sample_of(plane.data.train)
    sample = replace(plane.data, X=rows.X, y=rows.y, split=np.full(len(rows), TRAIN))
    small = replace(plane, data=sample, grid=replace(plane.grid, size=36))
    kernels = {name: kernel_of(Values(**vars(s) | {"kernel": name})) for name in KERNELS}
    spectra = {name: _spectrum(rows.X, kernel) for name, kernel in kernels.items()}
    kernel, found, orders = kernels[s.kernel], spectra[s.kernel], None
    with suppress(CannotFit):
        orders = _in_orders(rows, kernel, s.C, small.grid)
    disputed = orders.disputed if orders and orders.converged else None
    return View(
        _matrix(sample, found, KERNELS[s.kernel]),
        sentence=_sentence(found, disputed),
        readouts=[
            Readout("least_eigenvalue", "λmin/λmax", _least(found), ".2g"),
            Readout("n_negative", "Negative λ", found.n_negative),
            Readout("disputed_share", "Area in dispute", disputed, ".1%"),
        ],
        side={"verdicts": _verdicts(spectra, s.kernel), "orders": _orders(small, orders)},
        under={"eigenvalues": _eigenvalues(found)},
        equation=KERNEL_EQUATIONS[s.kernel] + r"\qquad c^{T}Kc=\left\|\sum_i c_i\,\phi(x_i)\right\|^2\ge 0\ ?",
        slots={"n_rows": len(rows), "verdict": found.verdict},
        notices=plane.data.notices,
        data=sample,
        script=lambda: _script(sample, kernel),
    )


def _least(found: Spectrum) -> float:
    """What is within rounding error of 0 counts as 0."""
    least = float(found.eigenvalues[-1])
    return least if abs(least) > ROUNDING else 0.0


def _sentence(found: Spectrum, disputed: float | None) -> str:
    if not found.n_negative:
        return "No eigenvalue is negative. That fits a valid kernel, but one sample cannot prove it."
    negative = "One eigenvalue is" if found.n_negative == 1 else f"{found.n_negative} eigenvalues are"
    start = f"{negative} negative, so this is no inner product in any space."
    if found.conditional:
        return f"{start} Yet none is once the matrix is centred, and an SVM with a bias needs no more than that."
    if disputed:
        return f"{start} Merely shuffling the rows changes the SVM's answer on {disputed:.1%} of the plane."
    return f"{start} The solver may stop at a solution that is not the best."


def _matrix(sample: Dataset, found: Spectrum, name: str) -> Figure:
    n, first = len(sample.y), int(np.count_nonzero(sample.y == 0))
    ticks = {(first + 1) / 2: sample.class_title(0), (first + n + 1) / 2: sample.class_title(1)}
    layers = [
        Field(found.gram / (np.abs(found.gram).max() or 1), (1, n), (1, n), _SCALE, smooth=False, exact=True),
        Rule(x=first + 0.5, dash="solid"),
        Rule(y=first + 0.5, dash="solid"),
    ]
    across, down = (Axis("", ends, ticks=ticks, grid=False) for ends in ((0.5, n + 0.5), (n + 0.5, 0.5)))
    return Figure(f"Gram matrix of {n} training points: {name}", across, down, layers, equal=True)


def _eigenvalues(found: Spectrum) -> Figure:
    """A log scale both ways, on which rounding error has no height."""
    values, rank = found.eigenvalues, np.arange(1, len(found.eigenvalues) + 1)
    heights = np.sign(values) * np.log10(np.maximum(np.abs(values) / ROUNDING, 1))
    colors = [BAD if value < 0 else "@accent" for value in values]
    bars = Boxes(rank - 0.4, 0, rank + 0.4, heights, colors, notes=[show(value) for value in values])
    up = Axis("λ", (-10.5, 10.5), ticks={-10: "−1", -5: "−10⁻⁵", 0: "0", 5: "10⁻⁵", 10: "1"})
    across = Axis("", (0.3, len(rank) + 0.7), hidden=True)
    return Figure("Eigenvalues, as shares of the largest", across, up, [bars, Rule(y=0, dash="solid")])


def _verdicts(spectra: dict[str, Spectrum], chosen: str) -> Table:
    rows = [[KERNELS[name], each.verdict] for name, each in spectra.items()]
    fills = [["", faded(_VERDICT_COLORS[each.verdict], 0.2)] for each in spectra.values()]
    return Table(
        "Mercer's verdict here", ["Kernel", "Verdict"], rows, fills=fills, strong=[list(spectra).index(chosen)]
    )


def _orders(plane: Plane, orders: Reorderings | None) -> Figure:
    layers: list[Layer] = data_points(plane.data, 4)
    if orders:
        layers += [
            boundary(plane.grid, surface, (MUTED, *map(series_color, range(2, 6)))[index], width=1.5)
            for index, surface in enumerate(orders.surfaces)
        ]
    stamp = "No fit" if not orders else "" if orders.converged else "Not converged"
    return plane_figure(f"The SVM, in {ORDERS} row orders", plane, layers, bare=True, stamp=stamp)


def _script(sample: Dataset, kernel: Kernel) -> str:
    definition, _ = kernel_source(kernel)
    scaler = "MinMaxScaler" if scaling_for(kernel) == "minmax" else "StandardScaler"
    imports = "from scipy.special import j1\n" * (kernel.name == "bessel")
    call = "kernel(Z, Z)"
    if not definition:
        imports += "from sklearn.metrics import pairwise_kernels\n"
        parameters = f"gamma={kernel.gamma}, degree={kernel.degree}, coef0={kernel.coef0}"
        call = f'pairwise_kernels(Z, metric="{kernel.name}", filter_params=True, {parameters})'
    body = f"""\
        Z = {scaler}().fit_transform(X_train)
        values = np.linalg.eigvalsh({call})
        print("n_negative:", np.sum(values < -{ROUNDING} * np.abs(values).max()))
    """
    imports += f"from sklearn.preprocessing import {scaler}"
    return script("Mercer's test", imports, definition + dedent(body), sample)


TAB = Tab(
    "gram",
    "Mercer's test",
    view,
    presets=[
        Preset(
            "Not a kernel",
            {"data": "xor", "kernel": "sigmoid", "gamma": 2},
            "Negative eigenvalues, and a boundary that depends on the order of the rows.",
        ),
        Preset(
            "Invalid, yet safe",
            {"kernel": "distance"},
            "One negative eigenvalue, in a direction that the SVM never uses.",
        ),
        Preset(
            "Count the features",
            {"kernel": "poly", "degree": 2, "coef0": 1},
            "Six eigenvalues for six features: 1, x₁, x₂, x₁², x₁x₂ and x₂².",
        ),
    ],
    challenges=[
        Challenge(
            "Make the polynomial kernel fail Mercer's test.",
            start={"kernel": "poly"},
            free=("gamma", "degree", "coef0"),
            solved=lambda r: r.n_negative > 0,
            solution={"coef0": -1},
            hint="Multiply out (γ x·z + c)³. When are all the coefficients positive?",
            explanation="With c < 0, some powers of x·z are subtracted, and a difference of kernels need not be one.",
        )
    ],
)
