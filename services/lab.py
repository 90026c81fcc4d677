"""The declaration of a lab, and the catalogue of all of them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from services.settings import Choice, Setting, Values
from services.view import View

PARTS = {
    "networks": "Neural networks",
    "svm": "Support vector machines",
    "ensembles": "Trees and ensembles",
    "evaluation": "Honest evaluation",
    "cases": "Case studies",
}
PAGE_PARAMETERS = ("embed", "show", "lesson", "slide")  # in a lab's address, but not among its settings


@dataclass(frozen=True)
class Preset:
    """A "try this" button. Settings that it does not name go to their defaults."""

    title: str
    settings: Mapping[str, Any]
    look_for: str


@dataclass(frozen=True)
class Challenge:
    """A goal that is checked against the live model."""

    goal: str
    _: KW_ONLY
    start: Mapping[str, Any] = field(default_factory=dict)  # the opening state, which must fail
    free: tuple[str, ...]  # the settings that may differ from the opening state
    solved: Callable[[Values], bool]  # sees the settings and the readouts
    solution: Mapping[str, Any]  # changes to the opening state that solve it
    hint: str
    explanation: str


@dataclass(frozen=True)
class Question:
    """Predict, then reveal: the student sees `before`, picks an option, and is shown `before | after`."""

    prompt: str
    options: Sequence[str]
    _: KW_ONLY
    answer: int
    before: Mapping[str, Any] = field(default_factory=dict)
    after: Mapping[str, Any]
    holds: Callable[[Values, Values], bool]  # the answer as a fact about the readouts before and after
    explanation: str


@dataclass(frozen=True)
class Tab:
    """One experiment. Only the open tab is computed."""

    key: str
    title: str
    view: Callable[[Values], View]
    _: KW_ONLY
    presets: Sequence[Preset] = ()
    challenges: Sequence[Challenge] = ()
    questions: Sequence[Question] = ()
    opens_in: Literal["2d", "3d"] = "2d"
    wide_side: bool = False  # gives the side panels as much room as the main one


@dataclass(frozen=True)
class Lab:
    path: str
    _: KW_ONLY
    title: str
    question: str
    order: int  # within its part
    settings: Sequence[Setting]
    tabs: Sequence[Tab]
    lesson: Path  # Markdown; with several tabs, a `<!-- tab: key -->` line starts each one's text

    @property
    def part(self) -> str:
        return self.path.split("/")[1]

    def tab(self, key: str) -> Tab:
        return next(tab for tab in self.tabs if tab.key == key)

    @cached_property
    def all_settings(self) -> tuple[Setting, ...]:
        """The lab's own settings, after the two that every lab has."""
        tabs = {tab.key: tab.title for tab in self.tabs}
        return (
            Choice("tab", "Experiment", self.tabs[0].key, tabs, help="The open tab.", hidden=True),
            Choice(
                "view",
                "View",
                lambda s: self.tab(s.tab).opens_in,
                {"2d": "2-D", "3d": "3-D"},
                help="The form of the main picture, where it has two.",
                resets_with=("tab",),
                hidden=True,
            ),
            *self.settings,
        )


_LABS: dict[str, Lab] = {}


def register(lab: Lab) -> Lab:
    names = [setting.name for setting in lab.all_settings] + list(PAGE_PARAMETERS)
    if len(set(names)) < len(names):
        raise ValueError(f"{lab.path} declares a setting twice, or one of {PAGE_PARAMETERS}")
    _LABS[lab.path] = lab
    return lab


def find_lab(path: str) -> Lab | None:
    return _LABS.get(path)


def all_labs() -> list[Lab]:
    """In the order of the course."""
    return sorted(_LABS.values(), key=lambda lab: (list(PARTS).index(lab.part), lab.order))
