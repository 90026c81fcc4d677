"""The inputs that a network on the plane may be given. x₁ and x₂ are standardized first."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from models.arrays import Floats


@dataclass(frozen=True)
class Feature:
    label: str
    source: str  # as an exported script writes it
    of: Callable[[Floats, Floats], Floats]


# A sine of a standardized column would hardly turn within the data, hence the 2.
FEATURES = {
    "x1": Feature("x₁", "x1", lambda x1, x2: x1),
    "x2": Feature("x₂", "x2", lambda x1, x2: x2),
    "square1": Feature("x₁²", "x1**2", lambda x1, x2: x1**2),
    "square2": Feature("x₂²", "x2**2", lambda x1, x2: x2**2),
    "product": Feature("x₁x₂", "x1 * x2", lambda x1, x2: x1 * x2),
    "sine1": Feature("sin 2x₁", "np.sin(2 * x1)", lambda x1, x2: np.sin(2 * x1)),
    "sine2": Feature("sin 2x₂", "np.sin(2 * x2)", lambda x1, x2: np.sin(2 * x2)),
}


def expand(standardized: Floats, names: Sequence[str]) -> Floats:
    """(n, 2) → (n, len(names))."""
    return np.array([FEATURES[name].of(*standardized.T) for name in names]).T
