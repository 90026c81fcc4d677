"""What a lab shows for one choice of settings."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from numbers import Real
from typing import Any, Protocol

from models.dataset import Dataset


class Panel(Protocol):
    def wire(self) -> dict[str, Any]:
        """The panel as the browser draws it."""


@dataclass(frozen=True)
class Twin:
    """A main picture in two forms. Only the one on show is built; the 2-D one also serves without WebGL."""

    flat: Callable[[], Panel]
    solid: Callable[[], Panel]


@dataclass(frozen=True)
class Readout:
    name: str
    label: str
    value: Any  # unrounded; None where it does not exist
    format: str = ""  # a Python format such as ".1%"; by default three significant digits
    _: KW_ONLY
    timing: bool = False  # a measured time, which differs from run to run

    @property
    def text(self) -> str:
        return show(self.value, self.format)

    def change_from(self, pinned: Any) -> str:
        if not (isinstance(pinned, Real) and isinstance(self.value, Real)) or isinstance(self.value, bool):
            return "" if pinned is None or pinned == self.value else f"was {show(pinned)}"
        change = float(self.value) - float(pinned)
        if not math.isfinite(change):
            return ""
        size = show(abs(change), self.format.replace("+", ""))
        return "no change" if change == 0 else f"{'+' if change > 0 else '−'}{size.replace('%', ' points')}"


@dataclass(frozen=True)
class View:
    main: Panel | Twin
    _: KW_ONLY
    sentence: str  # what the student sees now, worked out from the result
    readouts: Sequence[Readout] = ()
    side: Mapping[str, Panel] = field(default_factory=dict)  # beside the main picture, under the readouts
    under: Mapping[str, Panel] = field(default_factory=dict)  # in a row under the main picture
    equation: str = ""  # LaTeX with «slots»: keep the numbers out of it, so that it is typeset once
    slots: Mapping[str, Any] = field(default_factory=dict)  # for the equation and lesson, beside settings and readouts
    notices: Sequence[str] = ()
    problem: str = ""  # why there is no model; it is shown over the main picture
    marks: Mapping[str, Mapping[float, str]] = field(default_factory=dict)  # setting → labelled points on its slider
    last_step: int | None = None  # where the player ends, if sooner than its setting does
    data: Dataset | Callable[[], Mapping[str, Any]] | None = None  # the .csv export: a data set, or named columns
    script: Callable[[], str] | None = None  # the .py export


def show(value: Any, format_spec: str = "") -> str:
    """A value as a student should read it."""
    if isinstance(value, str):
        return value
    if value is None or math.isnan(value):
        return "—"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if math.isinf(value):
        text = "∞" if value > 0 else "-∞"
    elif format_spec:
        text = format(value, format_spec)
    elif 100 <= abs(value) < 1e9:
        text = f"{value:,.0f}"
    else:
        text = f"{value:.3g}"
    text = re.sub(r"^-(?=[0.]+%?$)", "", text)  # what rounds to zero has no sign
    mantissa, _, exponent = text.partition("e")
    if exponent:
        text = f"{mantissa}×10{str(int(exponent)).translate(_SUPERSCRIPT)}"
    return text.replace("-", "−")


_SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
