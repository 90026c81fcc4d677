"""The settings that choose the shared 2-D data, for every lab that takes it."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from itertools import combinations
from urllib.parse import quote

import numpy as np

from components.edit_setting import EditList
from components.table_settings import chosen_table, table_settings
from data.bundled import MEASURED
from data.plane import (
    MOST_CLASSES,
    Plane,
    edited_plane,
    empty_plane,
    generated_plane,
    measured_plane,
    nine_plane,
    table_plane,
)
from data.shapes import SHAPES
from data.telling_pair import plain_pair
from models.errors import CannotFit
from services.settings import Choice, Integer, Number, Setting, Values, shorten
from services.stages import stage

NAMES = {name: name.capitalize() for name in (*SHAPES, *MEASURED)} | {"xor": "XOR"}
NAMES |= {"nine": "Nine points", "drawn": "Draw your own", "table": "Any table"}

_generated, _measured = stage(generated_plane), stage(measured_plane)
_edited, _of_table = stage(edited_plane), stage(table_plane)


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
            lambda s: _opening_columns(s)[axis],
            columns,
            help="The measurement on this axis.",
            style="select",
            narrow=_columns,
            when=lambda s: _is_measured(s) or _is_table(s),
            resets_with=("data", "table", "target"),
            group="Data options",
        )

    settings = [
        Choice("data", "Data", default, NAMES, help="The points to learn from.", style="pictures", pictures=_thumbnail),
        *table_settings(when=_is_table, tabs=tabs, link={"data": "table"}),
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
        Choice(
            "table_classes",
            "Classes",
            lambda s: "1-2" if two_classes else "all",
            {"all": "All"} | {f"{a}-{b}": f"{a} and {b}" for a, b in combinations(range(1, MOST_CLASSES + 1), 2)},
            help="The classes of the table to tell apart, numbered from the largest.",
            style="select",
            narrow=lambda s: _table_groups(s, two_classes),
            when=lambda s: _is_table(s) and len(_largest_classes(s)) > 2,
            resets_with=("data", "table", "target"),
            group="Data options",
        ),
        Integer("seed", "Seed", 0, 0, 9999, help="Another sample, and another split.", group="Data options"),
        EditList(
            "edits",
            "Edited points",
            "",
            help="The points that were added, moved, relabelled or erased on the picture.",
            resets_with=("data", "classes", "x1", "x2", "species", "table", "target", "table_classes"),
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
    sample = f"{s.n}s{s.seed}" if _is_generated(s) else str(len(base.data.y)) + f"s{s.seed}" * _is_table(s)
    return _edited(base, s.edits, sample, validation > 0)


def unedited_plane(s: Values, validation: float = 0, *, cached: bool = True) -> Plane:
    """The cache is the running app's, so a setting's default must do without it."""
    generated, of_table, measured = (
        (_generated, _of_table, _measured) if cached else (generated_plane, table_plane, measured_plane)
    )
    if s.data == "nine":
        return nine_plane()
    if s.data == "drawn":
        return empty_plane(s.classes)
    if _is_generated(s):
        return generated(s.data, s.n, s.noise, s.classes, s.seed, validation)
    if _is_table(s):
        return of_table(chosen_table(s), s.target, (s.x1, s.x2), chosen_classes(s), s.seed, validation)
    classes = MEASURED[s.data].classes if s.species == "all" else tuple(s.species.split("-"))
    return measured(s.data, (s.x1, s.x2), classes, s.seed, validation)


def chosen_classes(s: Values) -> tuple[str, ...]:
    """Two of a table's classes, or none for all."""
    largest = _largest_classes(s)
    ranks = s.table_classes.split("-") if s.table_classes != "all" and len(largest) > 2 else ()
    return tuple(largest[int(rank) - 1] for rank in ranks)


def _is_generated(s: Values) -> bool:
    return s.data in SHAPES


def _is_measured(s: Values) -> bool:
    return s.data in MEASURED


def _is_table(s: Values) -> bool:
    return s.data == "table"


def _columns(s: Values) -> Mapping[str, str]:
    if _is_measured(s):
        return MEASURED[s.data].titles
    return {name: shorten(name) for name in chosen_table(s).chosen if name != s.target}


def _opening_columns(s: Values) -> tuple[str, str]:
    if _is_table(s):
        return plain_pair(chosen_table(s), s.target)
    return MEASURED.get(s.data, MEASURED["penguins"]).opens_on


def _largest_classes(s: Values) -> tuple[str, ...]:
    table = chosen_table(s)
    return table[s.target].by_frequency[:MOST_CLASSES] if table.task_for(s.target) == "classes" else ()


def _table_groups(s: Values, two_classes: bool) -> Mapping[str, str]:
    ranked = enumerate((shorten(name, 20) for name in _largest_classes(s)), 1)
    pairs = {f"{a}-{b}": f"{first} and {second}" for (a, first), (b, second) in combinations(ranked, 2)}
    return pairs if two_classes else {"all": "All"} | pairs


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
    if name == "table":
        sheet = "M16 22h68v56H16zM16 41h68M16 60h68M41 22v56"
        return _svg(f"<path fill='none' stroke='#8089a0' stroke-linejoin='round' d='{sheet}'/>", 6)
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
