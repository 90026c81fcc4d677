"""A student's edits to 2-D data, and the text in which they travel in a link.

docs/links.md specifies the text. People keep links for years, so version 1 must always read as it does now.
"""

import math
import re
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from models.arrays import Floats, Ints
from models.dataset import TEST, TRAIN, VALIDATION, Dataset
from models.grid import Grid, Range

LONGEST = 2400  # characters: with every other setting, a link still fits a 4 KB request line
MIDDLE = 36**3 // 2  # the code of the lattice's centre
FIRST_ADDED = int("z00", 36)  # point numbers from here count the added points, and lower ones are the sample's rows

_ADDS = {"a": TRAIN, "v": VALIDATION, "t": TEST}
_RECORD = "[avt][0-9a-z]{7}|m[0-9a-z]{9}|l[0-9a-z]{4}|e[0-9a-z]{3}"
_RULER = "(-?[0-9]{1,15})e(-?[0-9]{1,2})"
_TEXT = re.compile(f"1_([0-9a-z]{{1,24}})_{_RULER}_{_RULER}_((?:{_RECORD})*)")


@dataclass(frozen=True)
class Ruler:
    """The positions along one axis that an edit can name: whole multiples of a power of ten."""

    centre: int
    power: int

    def value(self, code: int) -> float:
        return float(f"{self.centre + code - MIDDLE}e{self.power}")  # through text, so that 0.3 is exactly 0.3

    @classmethod
    def across(cls, window: Range) -> "Ruler":
        """From 1,000 to 10,000 steps across the window: finer than a pixel."""
        low, high = window
        power = math.floor(math.log10(max(high - low, 1e-10 * abs(high), 1e-90))) - 3
        return cls(round((low + high) / 2 / 10.0**power), power)


@dataclass(frozen=True)
class Edit:
    """What has become of one point. None leaves that part as the sample has it."""

    place: tuple[int, int] | None = None  # codes on the two rulers
    label: int | None = None
    erased: bool = False
    adds: str = ""  # a key of _ADDS, for a point that is not the sample's


@dataclass(frozen=True)
class Edits:
    sample: str  # names the sample whose rows are numbered
    rulers: tuple[Ruler, Ruler]
    points: tuple[tuple[int, Edit], ...] = ()  # by point number, in the order of their first edit

    def text(self) -> str:
        """The shortest text for these edits. Records may be appended to it."""
        rulers = "_".join(f"{ruler.centre}e{ruler.power}" for ruler in self.rulers)
        return f"1_{self.sample}_{rulers}_" + "".join(_records(number, edit) for number, edit in self.points)

    def only(self, points: list[tuple[int, Edit]]) -> "Edits":
        """With these points alone, the added ones numbered afresh."""
        fresh = iter(range(FIRST_ADDED, FIRST_ADDED + len(points)))
        return replace(self, points=tuple((next(fresh) if edit.adds else number, edit) for number, edit in points))


def _digits(number: int, width: int) -> str:
    return np.base_repr(number, 36).lower().rjust(width, "0")


def _records(number: int, edit: Edit) -> str:
    place = "".join(_digits(code, 3) for code in edit.place or ())
    label = "" if edit.label is None else _digits(edit.label, 1)
    if edit.adds:
        return edit.adds + label + place
    row = _digits(number, 3)
    return f"e{row}" if edit.erased else (place and f"m{row}{place}") + (label and f"l{row}{label}")


@lru_cache(maxsize=64)
def read_edits(text: str) -> Edits:
    """Play the records in order. Raises ValueError."""
    if not (match := _TEXT.fullmatch(text)):
        raise ValueError("not a list of edits")
    sample, *numbers, records = match.groups()
    x_centre, x_power, y_centre, y_power = map(int, numbers)
    points: dict[int, Edit] = {}
    next_added = FIRST_ADDED
    for record in re.findall(_RECORD, records):
        kind = record[0]
        place = (int(record[-6:-3], 36), int(record[-3:], 36)) if len(record) >= 8 else None
        if kind in _ADDS:
            points[next_added] = Edit(place, int(record[1], 36), adds=kind)
            next_added += 1
            continue
        number = int(record[1:4], 36)
        if number >= next_added:
            raise ValueError("an edit names a point that was never added")
        edit = points.get(number, Edit())
        if kind == "m":
            points[number] = replace(edit, place=place)
        elif kind == "l":
            points[number] = replace(edit, label=int(record[4], 36))
        else:
            points[number] = replace(edit, erased=True)
    kept = [(number, edit) for number, edit in points.items() if not (edit.adds and edit.erased)]
    return Edits(sample, (Ruler(x_centre, x_power), Ruler(y_centre, y_power))).only(kept)


def within_limit(edits: Edits) -> Edits:
    """The earliest edits that fit in LONGEST characters."""
    ends = len(edits.only([]).text()) + np.cumsum([len(_records(*point)) for point in edits.points])
    return edits.only(list(edits.points[: np.searchsorted(ends, LONGEST, side="right")]))


@dataclass(frozen=True)
class Editing:
    """What the browser needs in order to append the next edit."""

    text: str
    rulers: tuple[Ruler, Ruler]
    numbers: Ints  # (n,) of the points, as `text` counts them
    X: Floats
    y: Ints
    classes: tuple[str, ...]  # the titles of those that a new point may have
    in_use: int  # how many of them the data have now
    validation: bool  # held-out points are shared between validation and test
    invites: bool  # these data are there to be edited, so the tools are out from the start


def edits_for(text: str, sample: str, window: Grid, n_rows: int, n_classes: int) -> tuple[Edits, list[str]]:
    """Those of the edits that apply to this sample, and a notice about the others."""
    if not text:
        return Edits(sample, (Ruler.across(window.x_range), Ruler.across(window.y_range))), []
    edits, notices = read_edits(text), []
    points = [(row, edit) for row, edit in edits.points if edit.adds or (edits.sample == sample and row < n_rows)]
    if len(points) < len(edits.points):
        notices.append(
            "Your changes to another sample's points are set aside; the points that you added are kept. "
            "Go back to that size and seed before editing further, and they return."
        )
    known = [(row, edit) for row, edit in points if (edit.label or 0) < n_classes]
    if len(known) < len(points):
        notices.append("Edits are left out where they name a class that these data do not have.")
    return replace(edits, sample=sample).only(known), notices


def apply_edits(data: Dataset, edits: Edits, validation: bool) -> tuple[Dataset, Ints]:
    """The edited data, and each row's point number. Every other row keeps its exact place, class and split."""
    added = [_ADDS[edit.adds] for _, edit in edits.points if edit.adds]
    n = len(data.y)
    numbers = np.concatenate([np.arange(n), FIRST_ADDED + np.arange(len(added))])
    X, y = np.concatenate([data.X, np.zeros((len(added), 2))]), np.concatenate([data.y, np.zeros(len(added), int)])
    split = np.concatenate([data.split, np.array(added, int)])
    if not validation:
        split[n:][split[n:] == VALIDATION] = TEST
    kept = np.ones(len(y), bool)
    for number, edit in edits.points:
        row = number - FIRST_ADDED + n if edit.adds else number
        kept[row] = not edit.erased
        if edit.place:
            X[row] = [ruler.value(code) for ruler, code in zip(edits.rulers, edit.place, strict=True)]
        if edit.label is not None:
            y[row] = edit.label
    return replace(data, X=X[kept], y=y[kept], split=split[kept]), numbers[kept]
