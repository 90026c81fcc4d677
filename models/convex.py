"""Convex programs, solved by an interior-point method.

It takes a few dozen steps whatever C is, where libsvm can take millions with a linear kernel, and is exact to about
nine digits, so that a point which does not matter is seen not to matter.
"""

from typing import Any

import clarabel
import numpy as np
from scipy import sparse

from models.arrays import Floats
from models.errors import CannotFit

MAX_STEPS = 150


class Infeasible(CannotFit):
    """No point meets all the constraints."""


def matrix(shape: tuple[int, int], *blocks: tuple[Any, Any, Any]) -> sparse.csc_array:
    """A sparse matrix from blocks of (rows, columns, values), each broadcast against the others."""
    rows, columns, values = (
        np.concatenate([part.ravel() for part in parts])
        for parts in zip(*(np.broadcast_arrays(*block) for block in blocks), strict=True)
    )
    return sparse.csc_array((values.astype(float), (rows, columns)), shape)


def minimize(
    squared: Floats, linear: Floats, A: sparse.csc_array, least: Floats, cone: int = 0
) -> tuple[Floats, Floats]:
    """The v that minimizes ½ Σ squaredⱼ vⱼ² + linear·v subject to A v ≥ least, and each constraint's multiplier.

    The last `cone` rows of A v are a pair (t, u) that must satisfy t ≥ ‖u‖ instead.
    """
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.max_iter, settings.max_threads = False, MAX_STEPS, 1
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = 1e-12
    settings.reduced_tol_gap_abs = settings.reduced_tol_gap_rel = settings.reduced_tol_feas = 1e-7
    settings.direct_solve_method = "qdldl"
    cones = [clarabel.NonnegativeConeT(len(least) - cone), *([clarabel.SecondOrderConeT(cone)] if cone else [])]
    index = np.arange(len(squared) + 1)
    P = sparse.csc_array((squared.astype(float), index[:-1], index))
    found = clarabel.DefaultSolver(P, linear, -A, -least, cones, settings).solve()
    status = str(found.status)
    if status.endswith("PrimalInfeasible"):
        raise Infeasible("No solution meets all the constraints.")
    if not status.endswith("Solved"):
        raise CannotFit("Rounding error stopped the solver short of the optimum. Allow slack, or lower C.")
    return np.array(found.x), np.array(found.z)
