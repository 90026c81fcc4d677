"""The settings that choose the shared 2-D data, for every lab that takes it."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from itertools import combinations
from urllib.parse import quote

import numpy as np

from components.edit_setting import EditList
from data.bundled import MEASURED
from data.plane import Plane, edited_plane, empty_plane, generated_plane, measured_plane, nine_plane
from data.shapes import SHAPES
from models.errors import CannotFit
from services.settings import Choice, Integer, Number, Setting, Values
from services.stages import stage

NAMES = {name: name.capitalize() for name in (*SHAPES, *MEASURED)} | {"xor": "XOR"}
NAMES |= {"nine": "Nine points", "drawn": "Draw your own"}

_generated, _measured = stage(generated_plane), stage(measured_plane)
_edited = stage(edited_plane)


def data_settings(
    default: str = "moons", *, n: int = 300, noise: float = 0.2, two_classes: bool = False, tabs: tuple[str, ...] = ()
) -> list[Setting]:
    """With `two_classes`, blobs has two, and a real table offers only pairs of its classes."""
    columns = {column: title for table in MEASURED.values() for column, title in table.titles.items()}
    groups = {key: label for name in MEASURED for key, label in _groups(name, two_classes).items()}

    def column(axis: int, label: str) -> Choice:
        return Choice(
            f"x{axis + 1}",
            label,
            lambda s: MEASURED.get(s.data, MEASURED["penguins"]).opens_on[axis],
            columns,
            help="The measurement on this axis.",
            style="select",
            narrow=lambda s: MEASURED[s.data].titles,
            when=_is_measured,
            resets_with=("data",),
            group="Data options",
        )

    settings = [
        Choice("data", "Data", default, NAMES, help="The points to learn from.", style="pictures", pictures=_thumbnail),
        Integer(
            "n",
            "Points",
            n,
            10,
            2000,
            log=True,
            help="How many, with the held-out ones.",
            when=_is_generated,
            group="Data options",
        ),
        Number(
            "noise",
            "Noise",
            noise,
            0,
            1,
            help="How far points stray from the shape.",
            when=_is_generated,
            group="Data options",
        ),
        Integer(
            "classes",
            "Classes",
            lambda s: 2 if two_classes else 5 if s.data == "drawn" else 3,
            2,
            2 if two_classes else 5,
            help="The number of blobs.",
            when=lambda s: s.data == "blobs" and not two_classes,
            resets_with=("data",),
            group="Data options",
        ),
        column(0, "Across"),
        column(1, "Up"),
        Choice(
            "species",
            "Species",
            lambda s: next(iter(_groups(s.data if _is_measured(s) else "penguins", two_classes))),
            groups,
            help="The classes to tell apart.",
            style="select",
            narrow=lambda s: _groups(s.data, two_classes),
            when=_is_measured,
            resets_with=("data",),
            group="Data options",
        ),
        Integer("seed", "Seed", 0, 0, 9999, help="Another sample, and another split.", group="Data options"),
        EditList(
            "edits",
            "Edited points",
            "",
            help="The points that were added, moved, relabelled or erased on the picture.",
            resets_with=("data", "classes", "x1", "x2", "species"),
            hidden=True,
        ),
    ]
    return [replace(setting, tabs=tabs) for setting in settings]


def load_plane(s: Values, validation: float = 0) -> Plane:
    """The data as edited, with a training row in every class, or CannotFit. There may be no held-out rows.

    A quarter of a sample's rows are test rows; `validation` is a further share.
    """
    plane = plane_as_drawn(s, validation)
    data = plane.data
    counts = np.bincount(data.train.y, minlength=len(data.classes))
    if not counts.any():
        raise CannotFit("There are no training points yet. Pick a class above the picture, then click or draw on it.")
    if not counts.all():
        raise CannotFit(f"{data.class_title(int(counts.argmin()))} has no training point. Add one to get a model.")
    return plane


def plane_as_drawn(s: Values, validation: float = 0) -> Plane:
    """The data as edited, whether or not a model can be fitted to them."""
    base = unedited_plane(s, validation)
    sample = f"{s.n}s{s.seed}" if _is_generated(s) else str(len(base.data.y))
    return _edited(base, s.edits, sample, validation > 0)


def unedited_plane(s: Values, validation: float = 0) -> Plane:
    if s.data == "nine":
        return nine_plane()
    if s.data == "drawn":
        return empty_plane(s.classes)
    if _is_generated(s):
        return _generated(s.data, s.n, s.noise, s.classes, s.seed, validation)
    classes = MEASURED[s.data].classes if s.species == "all" else tuple(s.species.split("-"))
    return _measured(s.data, (s.x1, s.x2), classes, s.seed, validation)


def _is_generated(s: Values) -> bool:
    return s.data in SHAPES


def _is_measured(s: Values) -> bool:
    return s.data in MEASURED


@cache
def _groups(name: str, two_classes: bool) -> Mapping[str, str]:
    pairs = {f"{a}-{b}": f"{a} and {b}" for a, b in combinations(MEASURED[name].classes, 2)}
    return pairs if two_classes else {"all": "All three"} | pairs


@cache
def _thumbnail(name: str) -> str:
    """A small SVG of the data set itself."""
    if name == "drawn":
        pencil = "M22 78l5-19 39-39 14 14-39 39zM57 29l14 14"
        return _svg(f"<path fill='none' stroke='#8089a0' stroke-linejoin='round' d='{pencil}'/>", 7)
    if name in SHAPES:
        data = generated_plane(name, 130, 0.08, 3, seed=1).data
    elif name == "nine":
        data = nine_plane().data
    else:
        data = measured_plane(name, MEASURED[name].opens_on, MEASURED[name].classes, seed=1).data
    X, y = (data.X, data.y) if len(data.y) <= 150 else (data.X[::3], data.y[::3])
    pixels = np.rint(6 + 88 * (X - X.min(axis=0)) / np.ptp(X, axis=0)).astype(int)
    paths = ""
    for label, color in enumerate(("#2a86d1", "#e68f0a", "#12a37c")):
        dots = "".join(f"M{across} {100 - up}h0" for across, up in pixels[y == label])
        paths += f"<path stroke='{color}' d='{dots}'/>"
    return _svg(paths, 12 if name == "nine" else 7)


def _svg(paths: str, stroke: int) -> str:
    style = f"viewBox='0 0 100 100' stroke-width='{stroke}' stroke-linecap='round'"
    svg = f"<svg xmlns='http://www.w3.org/2000/svg' {style}>{paths}</svg>"
    return "data:image/svg+xml," + quote(svg, safe=" '=/:")
