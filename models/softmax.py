"""Softmax along the last axis: as it is written on the blackboard, and as it has to be computed."""

import math
import sys

import numpy as np
from scipy.special import logsumexp

from models.arrays import Floats

LARGEST_EXPONENT = math.log(sys.float_info.max)  # 709.78: above it, exp gives ∞
SMALLEST_EXPONENT = math.log(math.ulp(0)) - math.log(2)  # −745.13: below it, exp gives 0


def exponentials(z: Floats) -> Floats:
    with np.errstate(over="ignore"):
        return np.exp(z)


def naive_softmax(z: Floats) -> Floats:
    """eᶻ / Σeᶻ. It gives ∞/∞ for large z, and 0/0 for very negative z."""
    with np.errstate(over="ignore", invalid="ignore"):
        return exponentials(z) / exponentials(z).sum(axis=-1, keepdims=True)


def stable_softmax(z: Floats) -> Floats:
    """exp(z − log Σeᶻ), where log Σeᶻ = m + log Σe^(z − m) with m = max z. No exponent is then above 0."""
    return np.exp(z - logsumexp(z, axis=-1, keepdims=True))
