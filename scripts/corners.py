"""Each end of each control of a tab, for the tests and benchmarks that walk the catalogue."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from services.lab import Lab
from services.settings import Choice, Number, Setting, Toggle, Values, resolve


@dataclass(frozen=True)
class Corner:
    path: str
    start: dict[str, Any]  # a state in which the control applies
    control: Setting
    value: Any

    @property
    def settings(self) -> dict[str, Any]:
        return self.start | {self.control.name: self.value}

    def __str__(self) -> str:
        return f"{self.path}?{urlencode(self.settings)}"


def corners(lab: Lab, tab: str, **given: Any) -> Iterator[Corner]:
    """From the opening state; a control that is hidden there is reached by the first one choice that shows it."""
    opening = {"tab": tab} | {each.name: given[each.name] for each in lab.all_settings if each.name in given}
    first = resolve(lab.all_settings, opening)
    free = [each for each in lab.settings if each.name in first.applicable and each.name not in opening]
    switches = [each for each in free if not isinstance(each, Number)]
    starts = [opening, *(opening | {each.name: end} for each in switches for end in _ends(each, first.values))]
    waiting = list(lab.settings)
    for start in starts:
        state = resolve(lab.all_settings, start)
        for control in [each for each in waiting if each.name in state.applicable]:
            waiting.remove(control)
            ends = [end for end in _ends(control, state.values) if end != getattr(state.values, control.name)]
            yield from (Corner(lab.path, start, control, end) for end in ends)


def _ends(setting: Setting, values: Values) -> list[Any]:
    if isinstance(setting, Number):
        return [setting.low, setting.high]
    if isinstance(setting, Choice):
        return list(setting.options_for(values))
    return [False, True] if isinstance(setting, Toggle) else [""]
