"""The two settings that hold a handle's place on the shared 2-D figure."""

from functools import lru_cache, partial

import numpy as np

from components.data_settings import unedited_plane
from models.arrays import Floats
from models.errors import CannotFit
from models.grid import Grid
from services.settings import Number, Setting, Values

_AXES = ("data", "x1", "x2", "species", "table", "target", "table_classes")  # these decide what the axes show


def place_settings(names: tuple[str, str], label: str, start: tuple[float, float], tab: str) -> list[Setting]:
    """In the axes' units. `start` is how far across and up the window the handle lies at first."""
    return [
        Number(
            name,
            f"{label}, {direction}",
            partial(_start, axis, start[axis]),
            -1e15,
            1e15,
            help="In the units of the axis.",
            tabs=(tab,),
            resets_with=_AXES,
            hidden=True,
        )
        for axis, (name, direction) in enumerate(zip(names, ("across", "up"), strict=True))
    ]


def inside(grid: Grid, *places: tuple[float, float]) -> Floats:
    """(m, 2): the places, each moved into the window if it lies outside."""
    return np.clip(places, *np.transpose([grid.x_range, grid.y_range]))


@lru_cache(maxsize=64)
def _window(*choices: str) -> Grid:
    """Of a small, clean sample, so that a handle holds still while the size, noise or seed moves."""
    s = Values(**dict(zip(_AXES, choices, strict=True)), n=10, noise=0, classes=2, seed=0)
    return unedited_plane(s, cached=False).grid


def _start(axis: int, share: float, s: Values) -> float:
    try:
        grid = _window(*(getattr(s, name) for name in _AXES))
    except CannotFit:  # the view explains
        return 0
    low, high = (grid.x_range, grid.y_range)[axis]
    return float(np.clip(float(f"{low + share * (high - low):.6g}"), -1e15, 1e15))
