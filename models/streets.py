"""The geometry of a margin in the plane: hulls, the room in each direction, and a line that a student has placed."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize_scalar

from models.arrays import Floats, Ints
from models.margin import Margin

ANGLES = np.linspace(-180, 180, 181)  # in degrees, of a line's normal
_DIRECTIONS = np.column_stack([np.cos(np.radians(ANGLES)), np.sin(np.radians(ANGLES))])


def hull(X: Floats, most: float = 1.0) -> Floats:
    """The outline (m, 2) of all weighted means of the points in which no weight exceeds `most`.

    At 1 this is the convex hull. The farthest such mean in any direction gives full weight to the farthest points.
    """
    whole = min(int(1 / most), len(X) - 1)
    farthest = np.argpartition(-_DIRECTIONS @ X.T, whole, axis=1)[:, : whole + 1]
    weights = np.append(np.full(whole, most), 1 - whole * most)
    return np.column_stack([column[farthest] @ weights for column in X.T])


def weight_limit(fit: Margin) -> float:
    """The dual seeks the closest pair of such means, with weights α/(½Σα). So α ≤ C shrinks the hulls."""
    return min(2 * fit.problem.C / float(fit.alpha.sum()), 1.0) if fit.capped.any() else 1.0


def closest_pair(X: Floats, labels: Ints, fit: Margin) -> Floats:
    """(2, 2): the ends of the shortest segment between the two hulls."""
    return np.array([np.average(X, axis=0, weights=fit.alpha * (labels == label)) for label in (0, 1)])


def room(X: Floats, labels: Ints, directions: Floats = _DIRECTIONS) -> Floats:
    """The width of the empty street between the classes across each direction. Negative where they overlap."""
    return (X[labels == 1] @ directions.T).min(axis=0) - (X[labels == 0] @ directions.T).max(axis=0)


@dataclass(frozen=True)
class Attempt:
    """The line normal·x + offset = 0, with ‖normal‖ = 1."""

    normal: Floats
    offset: float
    distances: Floats  # (n,), negative on the wrong side
    objective: float  # ½‖w‖² + C Σξ, with the best ‖w‖ for this line

    @property
    def mistakes(self) -> int:
        return int(np.count_nonzero(self.distances <= 0))

    @property
    def width(self) -> float:
        return max(2 * float(self.distances.min()), 0.0)


def judge_line(X: Floats, labels: Ints, ends: Floats, C: float) -> Attempt:
    """The line through two different points, facing whichever way gets more points right."""
    across, up = ends[1] - ends[0]
    normal = np.array([-up, across]) / np.hypot(across, up)
    distances = (2 * labels - 1) * ((X - ends[0]) @ normal)
    if np.sign(distances).sum() < 0:
        normal, distances = -normal, -distances

    def objective(norm: float) -> float:
        return norm**2 / 2 + C * float(np.maximum(1 - norm * distances, 0).sum())

    # Beyond this bound the penalty alone costs more than w = 0 does in all.
    best = minimize_scalar(objective, bounds=(0, np.sqrt(2 * C * len(X))), options={"xatol": 1e-9})
    return Attempt(normal, -float(normal @ ends[0]), distances, float(best.fun))
