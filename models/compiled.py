"""How inner loops are compiled: at import, from the disk cache when it is there, so that no student waits."""

from collections.abc import Callable
from typing import Any

import numba

VECTOR = numba.float64[::1]
MATRIX = numba.float64[:, ::1]

# NumPy's error model lets a diverging run reach infinity, for the caller to notice, in place of raising mid-loop.
inlined = numba.njit(error_model="numpy", forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True)


def compiled(*argument_types: Any) -> Callable[[Callable[..., Any]], Any]:
    """Floats are not reordered, so that every server computes the same sums."""
    return numba.njit(argument_types, cache=True, nogil=True, error_model="numpy", no_cfunc_wrapper=True)
