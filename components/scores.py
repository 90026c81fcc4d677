"""Readouts and pictures of scores, for the evaluation labs and the case studies."""

from collections.abc import Sequence

import numpy as np

from components.colors import ACCENT, INK, MUTED
from components.figures import Axis, Figure
from components.layers import Boxes, Labels, Layer, Lines, Points, Rule, Segments
from models.arrays import Floats
from models.grid import Range
from models.metrics import RegressionScores, exact_interval
from services.view import Readout

REGRESSION_LABELS = {
    "correlation": "Correlation r",
    "r2": "R²",
    "rmse": "RMSE",
    "mae": "MAE",
    "slope": "Slope",
    "intercept": "Intercept",
    "concordance": "Concordance",
}


def regression_readouts(scores: RegressionScores) -> list[Readout]:
    return [Readout(name, label, existing(getattr(scores, name)), ".3f") for name, label in REGRESSION_LABELS.items()]


def existing(value: float) -> float | None:
    """A readout's way of saying that a score does not exist."""
    return None if np.isnan(value) else float(value)


def fewer_folds_notice(folds: int, wanted: int) -> list[str]:
    few = f"The smallest class has {folds} training points, so there are {folds} folds in place of {wanted}."
    return [few] * (folds < wanted)


def interval_text(right: int, n: int, decimals: int = 0) -> str:
    """The exact 95% interval of an accuracy, short enough for a table's cell."""
    low, high = exact_interval(right, n)
    return f"{100 * low:.{decimals}f}–{high:.{decimals}%}"


def calibration_lines(scores: RegressionScores, across: Range, color: str = ACCENT) -> list[Layer]:
    """For a figure with the prediction across and the observation up."""
    x = np.array(across)
    perfect = Lines(x, x, MUTED, width=1.25, dash="dash", name="Perfect", hover=False)
    return [perfect, Lines(x, scores.intercept + scores.slope * x, color, name="Calibration line", hover=False)]


def rows_axis(names: Sequence[str]) -> Axis:
    """One row for each name, at 0, 1, 2 … from the top."""
    return Axis("", (len(names) - 0.4, -0.6), ticks=dict(enumerate(names)), grid=False)


def paired_bars(side: int, heights: Floats, texts: Sequence[str], color: str, name: str) -> list[Layer]:
    """The left (0) or right (1) bar of each pair at 0, 1, 2 …, with its text above it."""
    left = np.arange(len(heights)) + 0.4 * (side - 1)
    bars = Boxes(left, np.zeros(len(heights)), left + 0.4, heights, color, name=name)
    return [bars, Labels(left + 0.2, heights.clip(0), texts, size=11, shift=(0, 8))]


def columns_axis(names: Sequence[str]) -> Axis:
    """One column for each name, at 0, 1, 2 …"""
    return Axis("", (-0.5, len(names) - 0.5), ticks=dict(enumerate(names)), grid=False)


def interval_figure(
    title: str,
    axis: Axis,
    names: Sequence[str],
    estimates: Floats,
    colors: Sequence[str],
    rule: Rule,
    *,
    notes: Sequence[str] = (),
) -> Figure:
    """A dot and a bar for each name. `estimates` is (rows, 3): the value, and its interval's two ends."""
    rows, (value, low, high) = np.arange(len(names)), np.asarray(estimates).T
    layers = [
        rule,
        Segments(low, rows, high, rows, colors, width=3),
        Points(value, rows, colors, size=10, notes=list(names)),
        Labels(value[: len(notes)], rows[: len(notes)], notes, INK, shift=(0, 13), size=11),
    ]
    return Figure(title, axis, rows_axis(names), layers)
