"""How inner loops are compiled: at import, from the disk cache when it is there, so that no student waits."""

import math
from collections.abc import Callable
from typing import Any

import numba
import numpy as np

VECTOR = numba.float64[::1]
MATRIX = numba.float64[:, ::1]

# NumPy's error model lets a diverging run reach infinity, for the caller to notice, in place of raising mid-loop.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
_NEVER_FROM_PYTHON: dict[str, Any] = {"forceinline": True, "no_cpython_wrapper": True}

inlined = numba.njit(**_OPTIONS, **_NEVER_FROM_PYTHON)


def compiled(*argument_types: Any) -> Callable[[Callable[..., Any]], Any]:
    """Floats are not reordered, so that every server computes the same sums."""
    return numba.njit(argument_types, cache=True, nogil=True, **_OPTIONS)


_LN2_HEAD, _LN2_TAIL = 0.6931471803691238, 1.9082149292705877e-10  # a whole number times the head is exact
_ROUNDER = 1.5 * 2.0**52  # adding it rounds to a whole number, which then stands in the lowest bits
_TAYLOR = tuple(1 / math.factorial(power) for power in range(13, 0, -1))


@inlined
def exp_and_expm1(x: float) -> tuple[float, float]:
    """eˣ and eˣ − 1 for x ≤ 0, as 2ᵏeʳ with |r| ≤ ½ ln 2. Unlike the C library's, it runs on several x at once."""
    rounded = x * (1 / math.log(2)) + _ROUNDER
    k = rounded - _ROUNDER
    r = x - k * _LN2_HEAD - k * _LN2_TAIL
    rise = 0.0  # eʳ − 1
    for coefficient in _TAYLOR:
        rise = (rise + coefficient) * r
    power = float(np.int64((np.float64(rounded).view(np.int64) + 1023) << 52).view(np.float64))
    return (0.0, -1.0) if x < -708 else (power * rise + power, power * rise + (power - 1))
