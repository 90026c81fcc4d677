"""The picture of a fitted SVM, for every lab that shows one."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

from components.layers import Field, Layer, Lines, contours
from components.surface import boundary, data_points, mistakes, rings, shading
from data.plane import Plane
from models.dataset import Dataset
from models.grid import Grid
from models.scaling import fit_scaler
from models.svm import FULL_BUDGET, LIVE_BUDGET, Status, SvmSpec
from models.svm_report import SvmReport, report_svm
from services.stages import NothingYet, job

R = TypeVar("R")

NOT_CONVERGED = "Not converged: this is not the SVM's solution"
SHADE_LIMIT = 2.5  # of |f|; the margins lie at 1


def _is_long(data: Dataset, spec: SvmSpec, grid: Grid, budget: int = FULL_BUDGET) -> bool:
    return budget > LIVE_BUDGET or (spec.kernel.name == "bessel" and len(data.train) > 600)


_report = job(report_svm, "Solving", when=_is_long)


def quick_then_full(fit: Callable[[int], R], status: Callable[[R], Status]) -> R:
    """Most fits finish within the live budget. A job takes over the rest, and meanwhile the unfinished fit is shown."""
    quick = fit(LIVE_BUDGET)
    if status(quick) != "out of iterations":
        return quick
    try:
        return fit(FULL_BUDGET)
    except NothingYet:
        return quick


def fit_and_report(plane: Plane, spec: SvmSpec) -> SvmReport:
    return quick_then_full(partial(_report, plane.data, spec, plane.grid), lambda report: report.svm.status)


def sharpened(plane: Plane, spec: SvmSpec) -> tuple[Plane, list[str]]:
    """A finer grid where the kernel's bumps are narrow, and a notice where no grid could show them."""
    kernel = spec.kernel
    if kernel.name not in ("rbf", "anova", "laplacian", "bessel") or not len(plane.data.train):
        return plane, []
    reach = {"laplacian": 1 / kernel.gamma, "bessel": 2 / kernel.gamma}.get(kernel.name, kernel.gamma**-0.5)
    across, up = fit_scaler(plane.data.train.X, spec.scale).scale
    cells = reach * min(across / (plane.grid.x[1] - plane.grid.x[0]), up / (plane.grid.y[1] - plane.grid.y[0]))
    if cells >= 2:
        return plane, []
    notice = (
        "Each point's influence is narrower than the grid of this picture, which may miss the islands round points."
    )
    finer = plane if kernel.name == "bessel" else replace(plane, grid=replace(plane.grid, size=200))
    return finer, [notice] if cells * finer.grid.size / plane.grid.size < 0.7 else []


def margins(grid: Grid, report: SvmReport, levels: tuple[float, ...] = (-1, 1), name: str = "Margin") -> Lines:
    """With more than two classes: where a class clears the margin of every machine that it takes part in."""
    return contours(grid, report.height, levels, "@ink/0.6", width=1.25, dash="dash", name=name)


def height_title(report: SvmReport) -> str:
    return "f(x)" if report.surface.ndim == 2 else "Closest duel"


def svm_shading(grid: Grid, report: SvmReport) -> Field:
    return replace(shading(grid, report.surface, SHADE_LIMIT, height_title(report)), values=report.height)


def svm_layers(plane: Plane, report: SvmReport, size: float | None = None) -> list[Layer]:
    """The shading comes first."""
    data, grid = plane.data, plane.grid
    layers = [
        svm_shading(grid, report),
        margins(grid, report),
        boundary(grid, report.surface),
        *data_points(data, size),
    ]
    if size is None:
        support = data.train.X[report.svm.machines.support]
        layers += [rings(data, support, "Support vector"), mistakes(data, report.predicted)]
    return layers


def stamp(report: SvmReport) -> str:
    return "" if report.svm.status == "converged" else NOT_CONVERGED


def solver_notices(report: SvmReport) -> list[str]:
    svm = report.svm
    culprits = {"linear": "C", "spline": "C", "poly": "the degree, γ or C", "anova": "the degree, γ or C"}
    remedy = "Raise ν" if svm.spec.nu else f"Lower {culprits.get(svm.spec.kernel.name, 'C or γ')}"
    remedy += ", or scale the features." if svm.spec.scale == "none" else "."
    if svm.status == "out of iterations":
        return [f"The solver had not converged after {svm.machines.iterations:,} iterations. {remedy}"]
    if svm.status == "imprecise":
        return [f"Rounding error stopped the solver short of the optimum, so it has not converged. {remedy}"]
    return []
