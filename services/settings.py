"""Setting declarations. One declaration gives the control, the validation, the link and the reference docs."""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from types import SimpleNamespace
from typing import Any, Literal

Values = SimpleNamespace  # validated settings, read as `s.gamma`


class BadValue(ValueError):
    """A value that a setting cannot take, and the value that a page uses in its place."""

    def __init__(self, cause: str, substitute: Any) -> None:
        super().__init__(cause)
        self.substitute = substitute


@dataclass(frozen=True)
class Setting(ABC):
    name: str
    label: str
    default: Any
    _: KW_ONLY
    help: str
    when: Callable[[Values], bool] | None = None  # applies only then; sees the settings declared before it
    tabs: tuple[str, ...] = ()  # applies only in these tabs
    group: str = ""  # a named group is folded away at first
    resets_with: tuple[str, ...] = ()  # goes back to its default when the student changes one of these
    hidden: bool = False  # has no control: gestures write it

    def applies(self, earlier: Values) -> bool:
        return (not self.tabs or earlier.tab in self.tabs) and (self.when is None or self.when(earlier))

    def default_for(self, earlier: Values) -> Any:
        """`default` may be a function of the settings declared before this one."""
        return self.default(earlier) if callable(self.default) else self.default

    @abstractmethod
    def parse(self, text: str, earlier: Values) -> Any:
        """The value that `text` stands for. Raises BadValue."""

    @abstractmethod
    def domain(self) -> dict[str, Any]:
        """The allowed values, as the catalogue lists them."""

    @abstractmethod
    def widget(self) -> dict[str, Any]:
        """What the browser needs, beyond `domain`, to build the control."""

    def _refuse(self, text: str, rule: str, substitute: Any) -> BadValue:
        return BadValue(f"{self.name} must be {rule}, not “{shorten(text)}”", substitute)


@dataclass(frozen=True)
class Number(Setting):
    low: float
    high: float
    _: KW_ONLY
    log: bool = False
    unit: str = ""

    def parse(self, text: str, earlier: Values) -> Any:
        default = self.default_for(earlier)
        if re.fullmatch(r"[-−]?[1-9]\d{0,2},\d{3}", text):
            raise self._refuse(text, "written without a comma, which could mark decimals or thousands", default)
        try:
            value = float(text.replace("−", "-").replace(",", "."))
        except ValueError:
            value = math.nan
        if math.isnan(value):
            raise self._refuse(text, "a number", default)
        if not self.low <= value <= self.high:
            limit = self.low if value < self.low else self.high
            raise self._refuse(text, f"between {self.low:g} and {self.high:g}", self._cast(limit))
        if self._cast(value) != value:
            raise self._refuse(text, "a whole number", self._cast(value))
        return self._cast(value)

    def default_for(self, earlier: Values) -> Any:
        return self._cast(super().default_for(earlier))

    def _cast(self, value: float) -> float:
        return float(value)

    def domain(self) -> dict[str, Any]:
        return {"min": self.low, "max": self.high}

    def widget(self) -> dict[str, Any]:
        return {"kind": "slider", "log": self.log, "unit": self.unit}


@dataclass(frozen=True)
class Integer(Number):
    def _cast(self, value: float) -> int:
        return round(value)

    def widget(self) -> dict[str, Any]:
        return super().widget() | {"whole": True}


@dataclass(frozen=True)
class Player(Integer):
    """A round, epoch or step of something already fitted. It sits under the picture, with play and step buttons.

    The value may lie past the end of the fit: the view then shows the end, and gives it as `View.last_step`.
    """

    _: KW_ONLY
    seconds: float = 5  # how long playing it all takes

    def widget(self) -> dict[str, Any]:
        return super().widget() | {"player": True, "seconds": self.seconds}


@dataclass(frozen=True)
class Choice(Setting):
    options: Mapping[str, str]  # value → label
    _: KW_ONLY
    style: Literal["buttons", "select", "pictures"] = "buttons"
    pictures: Callable[[str], str] | None = None  # value → image address
    narrow: Callable[[Values], Mapping[str, str]] | None = None  # the options that earlier settings leave

    def options_for(self, earlier: Values) -> Mapping[str, str]:
        return self.narrow(earlier) if self.narrow and self.applies(earlier) else self.options

    def parse(self, text: str, earlier: Values) -> Any:
        options = self.options_for(earlier)
        if text in options:
            return text
        for option in options:
            if option.strip().casefold() == text.casefold():
                return option
        raise self._refuse(text, f"one of {shorten(', '.join(options), 200)}", self.default_for(earlier))

    def domain(self) -> dict[str, Any]:
        return {"choices": list(self.options)}

    def widget(self) -> dict[str, Any]:
        pictures = {value: self.pictures(value) for value in self.options} if self.pictures else {}
        return {"kind": self.style, "options": list(self.options.items()), "pictures": pictures}


@dataclass(frozen=True)
class Toggle(Setting):
    def parse(self, text: str, earlier: Values) -> Any:
        if text.casefold() in ("1", "true", "on", "yes"):
            return True
        if text.casefold() in ("0", "false", "off", "no"):
            return False
        raise self._refuse(text, "true or false", self.default_for(earlier))

    def domain(self) -> dict[str, Any]:
        return {"choices": [False, True]}

    def widget(self) -> dict[str, Any]:
        return {"kind": "switch"}


@dataclass(frozen=True)
class Text(Setting):
    _: KW_ONLY
    longest: int = 200
    lines: int = 1
    check: Callable[[str], object] | None = None  # raises ValueError with the rule that the text breaks

    def parse(self, text: str, earlier: Values) -> Any:
        try:
            if len(text) > self.longest:
                raise ValueError(f"at most {self.longest} characters long")
            if self.check:
                self.check(text)
        except ValueError as rule:
            raise self._refuse(text, str(rule), self.default_for(earlier)) from None
        return text

    def domain(self) -> dict[str, Any]:
        return {"max_length": self.longest}

    def widget(self) -> dict[str, Any]:
        return {"kind": "text", "lines": self.lines}


@dataclass
class Resolved:
    """Every setting of a lab, validated."""

    values: Values = field(default_factory=Values)
    given: dict[str, Any] = field(default_factory=dict)  # those that the link names, after correction
    applicable: list[str] = field(default_factory=list)
    faults: list[BadValue] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)


def resolve(settings: Iterable[Setting], raw: Mapping[str, object]) -> Resolved:
    """Validate whatever a link or a browser sent. Each bad value gives way to its default or limit."""
    resolved = Resolved()
    values = resolved.values
    for setting in settings:
        if setting.applies(values):
            resolved.applicable.append(setting.name)
        if setting.name not in raw:
            value = setting.default_for(values)
        else:
            try:
                value = setting.parse(str(raw[setting.name]).strip(), values)
            except BadValue as fault:
                resolved.faults.append(fault)
                value = fault.substitute
            resolved.given[setting.name] = value
        setattr(values, setting.name, value)
    resolved.unknown = [name for name in raw if name not in resolved.given]
    return resolved


def shorten(text: str, longest: int = 40) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"
