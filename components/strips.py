"""Repeated measurements as columns of dots, each with a bar at its middle."""

from collections.abc import Sequence

import numpy as np

from components.colors import INK, faded
from components.layers import Labels, Layer, Points, Segments
from models.arrays import Floats
from models.grid import Range
from services.view import show

_GOLDEN = (5**0.5 - 1) / 2  # its multiples scatter evenly, and each repeat keeps its place while a slider moves


def strips(
    columns: Sequence[Floats], middles: Sequence[float], colors: Sequence[str], limits: Range, format_spec: str
) -> list[Layer]:
    """Column i stands at x = i. A value beyond `limits` is an arrowhead on the edge."""
    layers: list[Layer] = []
    for place, (values, color) in enumerate(zip(columns, colors, strict=True)):
        x = place + 0.4 * ((np.arange(len(values)) * _GOLDEN + 0.5) % 1 - 0.5)
        sides = {"triangle-down": values < limits[0], "triangle-up": values > limits[1]}
        for symbol, rows in (sides | {"circle": ~np.any(list(sides.values()), axis=0)}).items():
            notes = [show(value, format_spec) for value in values[rows].tolist()]
            layers.append(Points(x[rows], values[rows].clip(*limits), faded(color, 0.6), symbol=symbol, notes=notes))
    places, heights = np.arange(len(columns)), np.clip(middles, *limits)
    texts = [show(middle, format_spec) for middle in middles]
    return [
        *layers,
        Segments(places - 0.25, heights, places + 0.25, heights, INK, width=3),
        Labels(places + 0.22, heights, texts, size=14, bold=True, align="left", shift=(2, 11)),
    ]
