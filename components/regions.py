"""The decision-surface layers for a model that gives each class a share."""

from typing import Any

from components.layers import Layer
from components.surface import boundary, shading
from models.arrays import Floats
from models.grid import Grid, lead

_FULL_STRENGTH = 1.6  # beyond any lead: trees are sure almost everywhere, and the points must still stand out

FROM_LOW_SIDE = (-1.6, -0.4, 1.65)  # a camera that faces the cliff of the opening data, and sees over it


def surface_of(shares: Floats) -> Floats:
    """From (K, size, size) shares, the form that `shading`, `boundary` and `surface_scene` take. It lies in [−1, 1]."""
    return shares[1] - shares[0] if len(shares) == 2 else lead(shares)


def regions(grid: Grid, shares: Floats, **line_style: Any) -> list[Layer]:
    surface = surface_of(shares)
    return [shading(grid, surface, _FULL_STRENGTH, "Lead"), boundary(grid, surface, **line_style)]
