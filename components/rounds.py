"""What the labs with rounds share: one fit that holds every round, and the figure of curves against the round."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

import numpy as np

from components.colors import INK, PAPER, TEST_COLOR, TRAIN_COLOR, VALIDATION_COLOR, faded
from components.figures import Axis, Click, Figure
from components.layers import Boxes, Labels, Layer, Lines, Points, Rule
from models.arrays import Floats
from models.dataset import SPLIT_NAMES, Dataset
from models.errors import CannotFit
from models.progress import Steps
from services.stages import NothingYet, job
from services.turnstile import is_crowded
from services.view import show

# Seconds, by the models' cost formulas
LIVE, HEAD_START, BUDGET = 0.06, 0.04, 15
PART_COLORS = (TRAIN_COLOR, VALIDATION_COLOR, TEST_COLOR)
_LARGEST = 1e37  # of what is drawn, so that a diverged fit still goes into single precision

Curve = Lines | Points


class Staged(Protocol):
    @property
    def rounds(self) -> int: ...
    @property
    def finished(self) -> bool: ...


Model = TypeVar("Model", bound=Staged)


@dataclass(frozen=True)
class Played(Generic[Model]):
    """A fit, at the round that the player asks for or the last one that there is."""

    model: Model
    round: int
    planned: int  # the rounds that the whole fit may have
    complete: bool
    notices: tuple[str, ...]

    @property
    def last_step(self) -> int:
        return self.model.rounds if self.complete else self.planned


def affordable(most: int, round_seconds: float) -> tuple[int, tuple[str, ...]]:
    """The rounds that the budget allows, and a notice if those are fewer than `most`."""
    rounds = min(most, int(BUDGET / round_seconds))
    if rounds < 2:
        raise CannotFit("With this many columns and classes, even two rounds would take too long. Lower the depth.")
    cut = f"These data are large, so the fit ends after {rounds:,} rounds. Shallower trees get more."
    return rounds, (cut,) * (rounds < most)


def playable(
    function: Callable[[Dataset, Any, int], Steps[Model]], round_cost: Callable[[Dataset, Any], float]
) -> Callable[[Dataset, Any, int, int], Played[Model]]:
    """A long fit is a job. Until that has got further, its first rounds are fitted on the spot, to follow a slider."""
    fit = job(function, "Boosting", when=lambda data, spec, rounds: rounds * round_cost(data, spec) > LIVE)

    def play(data: Dataset, spec: Any, most: int, wanted: int) -> Played[Model]:
        planned, notices = affordable(most, round_cost(data, spec))
        head_start = 0 if is_crowded() else int(HEAD_START / round_cost(data, spec))
        try:
            model = fit(data, spec, planned)
            complete = model.finished
        except NothingYet:
            if not head_start:
                raise
            model, complete = fit(data, spec, head_start), False
        if not complete and model.rounds < head_start:
            model = fit(data, spec, head_start)
        if not complete and model.rounds < min(wanted, planned):
            notices += (f"This is round {model.rounds:,}. The later ones are still to be fitted.",)
        return Played(model, min(wanted, model.rounds), planned, complete, notices)

    return play


def ceiling(value: float) -> float:
    """A round number at or above `value`, so that an axis seldom moves."""
    if not value > 0:
        return 1.0
    decade = 10.0 ** math.floor(math.log10(value))
    return decade * next(step for step in (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10, 12) if step * decade >= value)


def rounds_axis(last: int, title: str = "Round") -> Axis:
    ticks: dict[float, str] = {tick: f"{tick:,}" for tick in (1, 3, 10, 30, 100, 300, 1000) if tick <= last}
    return Axis(title, (1, last), log=True, ticks=ticks)


def curve(values: Floats, color: str, name: str, **style: Any) -> Curve:
    """`values` starts at round 1."""
    x, y = np.arange(1, len(values) + 1, dtype=np.float32), np.clip(values, -_LARGEST, _LARGEST).astype(np.float32)
    return Lines(x, y, color, name=name, **style) if len(y) > 1 else Points(x, y, color, name=name, size=14)


def part_curves(errors: Floats, width: float = 2) -> list[Curve]:
    """A curve for each of the train, validation and test rows that exist."""
    parts = zip(errors, PART_COLORS, SPLIT_NAMES, strict=True)
    return [curve(row, color, name.capitalize(), width=width) for row, color, name in parts if not np.isnan(row[0])]


def rounds_figure(
    title: str, y: Axis, at: Played[Any], curves: Sequence[Curve], marks: Sequence[Layer] = (), **more: Any
) -> Figure:
    """The rounds to come are veiled, so that the curves are sent once for a whole film. A click goes to that round."""
    low, high = y.range or (0, 1)
    veil = Boxes(at.round, low, at.planned, high, faded(PAPER, 0.7))
    now = Rule(x=at.round, color=INK, width=1, dash="solid")
    layers = [*curves, veil, now, *marks, *_above_axis(curves, at.round, high)]
    return Figure(title, rounds_axis(at.planned), y, layers, click=Click(x="rounds"), **more)


def _above_axis(curves: Sequence[Curve], round_number: int, top: float) -> list[Layer]:
    """The axis holds still, so a curve that has left it is named at the edge, with its value in this round."""
    labels: list[Layer] = []
    for each in curves:
        if (value := float(np.asarray(each.y)[round_number - 1])) > top:
            text = f"{each.name} {show(value) if value < _LARGEST / 2 else 'is off the scale'} ↑"
            shift = (-4, -10 - 15 * len(labels))
            labels.append(Labels([round_number], [top], [text], align="right", shift=shift, bold=True))
    return labels
