"""Numbers as people write them: 1,234.5 and 1.234,5 and 1 234,5; −3 and (3); 12%; $5."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from math import isnan, nan

import numpy as np

from data.reading.options import Decimal
from models.arrays import Floats

LARGEST = 1e30  # trees work in single precision

CURRENCY_SIGNS = "$€£¥₹"

_CURRENCY = rf"(?:(?:US|R)?[{CURRENCY_SIGNS}]|EUR|USD|GBP|CHF)"
_NUMBER = re.compile(
    rf"(?P<open>(?:{_CURRENCY} ?)?\()?(?P<sign>[-+−–])?\s*(?:{_CURRENCY}\s*)?(?P<inner>[-−])?"
    rf"(?P<digits>[.,]?[0-9][0-9.,'’\s]{{0,40}}?)(?P<power>[eE][-+−]?[0-9]{{1,3}})?\s*(?:%|{_CURRENCY})?"
    r"(?(open)\))"
)
_ACCOUNTANTS_ZERO = re.compile(rf"{_CURRENCY} ?-|- ?{_CURRENCY}")
# Thousands come in threes; in India the higher ones come in twos.
_WITH_POINT = re.compile(r"(\d*|[1-9]\d{0,2}(?:[,'’\s]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d*))?")
_WITH_COMMA = re.compile(r"(\d*|[1-9]\d{0,2}(?:[.'’\s]\d{3})+)(?:,(\d+))?")
_UNITS = (
    "[kcmµμn]?[mgls]|mL|L|[kcm]?m[²³23]|t|lbs?|oz|in|ft|mi|h|hrs?|min|sec|days?|years?|yrs?|°[CF]?|[kMG]?(?:Hz|W|Wh|B)"
    "|k?cal|k?J|mmHg|[hk]?Pa|km/h|m/s|mph|mpg|hp|rpm|bpm|ppm|mg/d[lL]|mmol/[lL]|kr|zł|Kč|Ft"
)
_WITH_UNIT = re.compile(rf"(.{{0,40}}[0-9]) ?({_UNITS})")
_NOT_PLAIN = re.compile(r"[^0-9.eE+-]")


def readings(text: str) -> tuple[float, float]:
    """The value if the decimal mark is a point, and if it is a comma. NaN where the text is then no number."""
    match = _NUMBER.fullmatch(text)
    if not match:
        return (0, 0) if _ACCOUNTANTS_ZERO.fullmatch(text) else (nan, nan)
    negative = match["open"] or match["inner"] or match["sign"] not in (None, "+")
    power = (match["power"] or "").replace("−", "-")
    values = []
    for form in (_WITH_POINT, _WITH_COMMA):
        parts = form.fullmatch(match["digits"])
        value = float(f"{''.join(filter(str.isdigit, parts[1]))}.{parts[2] or 0}{power}") if parts else nan
        values.append(nan if value > LARGEST else -value if negative else value)
    return values[0], nan if power and not isnan(values[0]) and "," not in text else values[1]


def is_number(text: str) -> bool:
    return not all(map(isnan, readings(text)))


def split_unit(text: str) -> tuple[str, str]:
    """39.1 mm is ("39.1", "mm"). Any other text has no unit."""
    match = _WITH_UNIT.fullmatch(text)
    return (match[1], match[2]) if match and is_number(match[1]) else (text, "")


def marks_shown(texts: Iterable[str]) -> set[Decimal]:
    """The decimal marks that some of these texts leave no doubt about."""
    marks: set[Decimal] = set()
    for point, comma in (readings(text) for text in texts if "." in text or "," in text):
        if isnan(point) != isnan(comma):
            marks.add("point" if isnan(comma) else "comma")
    return marks


def to_numbers(texts: Sequence[str], mark: Decimal | None, likely: Decimal | None) -> tuple[Floats, int | None]:
    """Values, NaN for what is no number; and the index of a text that is left in doubt, if any.

    A text such as 1,234 follows `mark`, else the other texts, else `likely`.
    """
    joined = "".join(texts)
    if "," in joined and "." not in joined:
        if mark == "comma" or (not mark and marks_shown(texts[:50]) == {"comma"}):
            texts, mark = [text.replace(",", ".") for text in texts], "point"
    elif "," not in joined and not mark and ("." not in joined or marks_shown(texts[:50]) == {"point"}):
        mark = "point"
    if mark == "point" and not _NOT_PLAIN.search("".join(texts)):
        with suppress(ValueError):  # the usual case, some twenty times faster
            values = np.fromiter(map(float, texts), float, len(texts))
            return np.where(np.abs(values) > LARGEST, nan, values), None

    point, comma = np.fromiter(map(readings, texts), np.dtype((float, 2)), len(texts)).T
    only_point, only_comma = np.isnan(comma) & ~np.isnan(point), np.isnan(point) & ~np.isnan(comma)
    if not mark and (only_point.any() or only_comma.any()):
        mark = None if only_point.any() and only_comma.any() else "point" if only_point.any() else "comma"
    elif not mark:
        mark = likely
    values = np.where(only_comma | ((mark == "comma") & ~only_point), comma, point)
    doubtful = np.flatnonzero(np.abs(point - comma) > 0)
    return values, int(doubtful[0]) if len(doubtful) and not mark else None
