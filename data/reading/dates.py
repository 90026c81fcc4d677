"""Dates as people write them: 2024-02-01, 1/2/24, 01.02.2024, 1 Feb 2024, February 1st, 2024, 2024-02, 2024 Q1."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from math import isnan, nan
from typing import Literal

import numpy as np

from data.reading.options import DateOrder
from models.arrays import Floats

CENTURY_TURNS_AT = 40  # 39 is 2039 and 40 is 1940
MOST_SHORT_FORMS = 20_000  # more different texts than this are no months of a century, or days of a year

_EPOCH = datetime(1970, 1, 1)
_SPREADSHEET_EPOCH = 25569  # the serial number of 1970-01-01
_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:size]: month for month, name in enumerate(_MONTH_NAMES.split(), 1) for size in (3, 4, 9)}
_LONGEST_MONTHS = np.array([31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31])

_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_TIME = (
    r"(?:(?:t|,? |, at | at )(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))?"
    r" ?(?:(?P<half>[ap])\.?m\.?)? ?(?:z|utc|[a-z]{2,3}t)? ?(?:(?P<east>[+-]\d\d?):?(?P<east_minutes>\d\d)?)?)?"
)
_YEAR, _DAY, _NAME = r"(?P<year>\d{4}|\d\d)", r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<name>[a-z]{3,9})\.?"
_FULL_YEAR = r"(?P<year>[12]\d{3})"
_FORMS = [
    re.compile(_WEEKDAY + form + _TIME, re.ASCII)
    for form in (
        _FULL_YEAR + r"([-/.]) ?(?P<month>\d\d?)\2 ?(?P<day>\d\d?)\.?",
        r"(?P<first>\d\d?)(?P<between>[-/.]) ?(?P<next>\d\d?)(?P=between) ?" + _YEAR,
        rf"{_DAY}\.?[-/ ]?{_NAME},?[-/ ]?{_YEAR}",
        rf"{_NAME}[-/ ]{_DAY}(?:, ?|[-/ ]){_YEAR}",
        rf"{_FULL_YEAR}[-/ ]{_NAME}(?:[-/ ]{_DAY})?",
        rf"{_NAME},?[-/ ]{_YEAR}",
        _FULL_YEAR + r"[年년] ?(?P<month>\d\d?)[月월] ?(?:(?P<day>\d\d?)[日일])?",
        _FULL_YEAR + r"[-/m](?P<month>\d\d)",
        r"(?P<month>\d\d?)/" + _FULL_YEAR,
        _FULL_YEAR + r"[- ]?q(?P<quarter>[1-4])",
        r"q(?P<quarter>[1-4])[- ]" + _FULL_YEAR,
        _FULL_YEAR + r"(?P<month>\d\d)(?P<day>\d\d)",
    )
]
_SHORT = re.compile(r"\d\d([-/.])\d\d\1\d\d(?!\d)")  # 24-01-05
_NAME_AND_NUMBER = re.compile(rf"{_WEEKDAY}{_NAME},?[-/ ](?P<number>\d\d?){_TIME}", re.ASCII)  # Jan-05
_SPAN = re.compile(r"([12]\d{3})[-/](\d\d)")  # 2009-10


def readings(text: str) -> tuple[float, float]:
    """Seconds since 1970 if the day comes first, and if the month does. NaN where the text is then no date."""
    text = " ".join(text.lower().split())
    for form in _FORMS:
        if match := form.fullmatch(text):
            break
    else:
        return nan, nan
    parts = match.groupdict()
    if "first" in parts:
        first, second = int(parts["first"]), int(parts["next"])
        day_first = _moment(parts, second, first)
        # Nobody writes the month first with dots, unless the day leaves no choice.
        return day_first, nan if parts["between"] == "." and not isnan(day_first) else _moment(parts, first, second)
    if "quarter" in parts:
        month = 3 * int(parts["quarter"]) - 2
    else:
        month = _MONTHS.get(parts["name"], 0) if "name" in parts else int(parts["month"])
    moment = _moment(parts, month, int(parts.get("day") or 1))
    return moment, moment


def _moment(parts: dict[str, str], month: int, day: int) -> float:
    year, hour = int(parts["year"]), int(parts["hour"] or 0)
    if len(parts["year"]) == 2:
        year += 2000 if year < CENTURY_TURNS_AT else 1900
    if parts["half"]:
        hour = hour % 12 + 12 * (parts["half"] == "p")
    east = parts["east"] or "+0"
    offset = 60 * int(east) + int(east[0] + (parts["east_minutes"] or "0"))
    try:
        moment = datetime(year, month, day, hour, int(parts["minute"] or 0)) - _EPOCH - timedelta(minutes=offset)
    except ValueError:
        return nan
    return moment.total_seconds() + float((parts["second"] or "0").replace(",", "."))


def is_date(text: str) -> bool:
    return not all(map(isnan, readings(text)))


def orders_shown(texts: Iterable[str]) -> set[DateOrder]:
    """The orders that some of these texts leave no doubt about."""
    pairs = (pair for pair in map(readings, texts) if isnan(pair[0]) != isnan(pair[1]))
    return {"day-first" if isnan(month_first) else "month-first" for _, month_first in pairs}


def to_dates(texts: Sequence[str], order: DateOrder | None, likely: DateOrder | None) -> tuple[Floats, int | None]:
    """Seconds since 1970, NaN for what is no date; and the index of a text that is left in doubt, if any."""
    if order == "year-first":
        texts, order = [_with_century(text) if _SHORT.match(text) else text for text in texts], None
    day_first, month_first = np.fromiter(map(readings, texts), np.dtype((float, 2)), len(texts)).T
    only_day, only_month = np.isnan(month_first) & ~np.isnan(day_first), np.isnan(day_first) & ~np.isnan(month_first)
    if not order and (only_day.any() or only_month.any()):
        order = None if only_day.any() and only_month.any() else "day-first" if only_day.any() else "month-first"
    elif not order:
        order = likely
    values = np.where(only_month | ((order == "month-first") & ~only_day), month_first, day_first)
    doubtful = np.flatnonzero(np.abs(day_first - month_first) > 0)
    return values, int(doubtful[0]) if len(doubtful) and not order else None


def _with_century(text: str) -> str:
    return ("20" if int(text[:2]) < CENTURY_TURNS_AT else "19") + text


def may_be_year_first(texts: Sequence[str], moments: Floats) -> bool:
    """Read from the wrong end, the days of a month become as many years."""
    if not all(map(_SHORT.match, texts)):
        return False
    rival = to_dates(texts, "year-first", None)[0]
    return not np.isnan(rival).any() and not np.ptp(rival) >= np.ptp(moments)


def months_or_days(texts: Sequence[str]) -> Literal["months", "days", "either"] | None:
    """Jan-05 is a month of 2005, or a day without its year. None for texts of any other form."""
    if len(texts) > MOST_SHORT_FORMS:
        return None
    matches = [match for text in texts if (match := _NAME_AND_NUMBER.fullmatch(text.lower()))]
    matches = [match for match in matches if match["name"] in _MONTHS]
    if 2 * len(matches) <= len(texts):
        return None
    month, number = np.array([(_MONTHS[match["name"]], int(match["number"])) for match in matches]).T
    if ((number == 0) | (number > _LONGEST_MONTHS[month - 1])).any():
        return "months"
    if any(len(match["number"]) == 1 or match["hour"] for match in matches):
        return "days"
    if np.ptp(month) == 0 or np.ptp(number) == 0:
        return "either"
    # Texts come in the order of the file. A series steps a little at a time, and days may pass New Year.
    as_months, as_days = np.diff(12 * number + month), np.diff(31 * month + number) % (12 * 31)
    if np.mean(np.isin(np.abs(as_months), (1, 3, 6))) > 0.7:
        return "months"
    if np.mean(np.minimum(as_days, 12 * 31 - as_days) <= 17) > 0.7:
        return "days"
    whole_run = np.isin(np.diff(np.unique(12 * number + month)), (1, 3)).all() and np.ptp(number) < 27
    return "months" if whole_run else "either"


def span_starts(texts: Sequence[str]) -> Floats | None:
    """Where every text is a span of years such as 2009-10, the start of each one's first year."""
    years = []
    for text in texts:
        match = _SPAN.fullmatch(text)
        if not match or (int(match[1]) + 1) % 100 != int(match[2]):
            return None
        years.append(match[1])
    return np.array(years, "datetime64[s]").astype(float) if years else None


def half_converted(texts: Sequence[str]) -> bool:
    """A spreadsheet that expects the other order turns 11/01/2024 into 2024-11-01, and leaves 13/01/2024 as text."""
    converted = [int(text[8:10]) for text in texts if re.match(r"\d{4}-\d\d-\d\d", text)]
    if not 1 < len(converted) < len(texts) or max(converted) > 12:
        return False
    left = [readings(text) for text in texts if not re.match(r"\d{4}-", text)]
    return all(isnan(day_first) != isnan(month_first) for day_first, month_first in left)


def from_serial(days: Floats) -> Floats:
    """A spreadsheet's day numbers, as a date column becomes when it loses its format."""
    return np.where((days > 60) & (days < 100_000), np.round((days - _SPREADSHEET_EPOCH) * 86400), nan)
