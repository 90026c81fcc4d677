"""From a column of text to numbers, dates or categories."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import compress
from math import nan

import numpy as np
import pandas as pd

from data.reading import dates, numerals
from data.reading.options import MOST_LEVELS, DateOrder, Decimal, Options, Unreadable, quoted
from data.reading.words import BLANKS, BLANKS_AMONG_NUMBERS, NO_BLANKS, tidy
from data.table import MOST_CATEGORIES, Column, ColumnType
from models.arrays import Floats, Ints, Mask

MOSTLY = 0.8  # a column with this share of numbers or dates was meant to hold nothing else

_DATE_NAME = re.compile(r"(?:^|[\W_])(?:dates?|datum|data|fecha|day|time(?:stamp)?|datetime)(?:$|[\W_])", re.IGNORECASE)


@dataclass(frozen=True)
class Habits:
    """What the rest of the file suggests for a cell that could be read in two ways."""

    decimal: Decimal | None
    plain_point: bool  # with nothing to the contrary, 1.234 is a little over 1
    dates: DateOrder | None


@dataclass
class _Texts:
    """A column's distinct texts, so that each is parsed once."""

    name: str
    texts: list[str]
    codes: Ints  # (n,): each row's text
    lines: Ints  # (n,)
    notices: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.counts = np.bincount(self.codes)
        self.folded = [text.casefold() for text in self.texts]

    def outside(self, blanks: frozenset[str] | set[str]) -> Mask:
        return ~np.fromiter(map(blanks.__contains__, self.folded), bool, len(self.folded))

    def where(self, index: int) -> str:
        return f"{quoted(self.texts[index])} on line {self.lines[np.argmax(self.codes == index)]}"

    def mostly(self, present: Mask, test: Callable[[str], bool]) -> bool:
        """By a sample of the rows, and leniently: the whole column decides afterwards."""
        rows = self.codes[present[self.codes]]
        sample = rows[:: max(len(rows) // 40, 1)]
        return 2 * sum(test(self.texts[index]) for index in sample) >= len(sample)


def read_column(
    name: str, cells: np.ndarray, lines: Ints, options: Options, habits: Habits
) -> tuple[Column, list[str]]:
    """The column, and what the user should know about how it was read."""
    codes, distinct = pd.factorize(cells)
    texts = distinct.tolist()
    if re.search(r"[^!-~]", "".join(texts)):
        texts = list(map(tidy, texts))
    column = _Texts(name, texts, codes, lines)
    return _typed(column, options, habits), column.notices


def _typed(column: _Texts, options: Options, habits: Habits) -> Column:
    asked = options.types.get(column.name)
    codes = {tidy(code).casefold() for code in (*options.missing, *options.missing_in.get(column.name, ()))}
    present = column.outside(BLANKS_AMONG_NUMBERS | codes)
    labelled = column.outside(({""} if options.keep_na else BLANKS) | codes)
    if not NO_BLANKS.isdisjoint(column.texts):
        meant_as_words = np.array([text in NO_BLANKS and text.casefold() not in codes for text in column.texts])
        present, labelled = present | meant_as_words, labelled | meant_as_words
    if not present.any() and labelled.sum() > 1 and asked not in ("number", "date"):
        return _labels(column, labelled, asked, options)

    if asked in (None, "number") and column.mostly(present, lambda text: bool(numerals.split_unit(text)[1])):
        _drop_unit(column, present)
    found: ColumnType
    if asked == "number" or (asked != "date" and column.mostly(present, numerals.is_number)):
        found, values = "number", _numbers(column, present, options, habits)
        for code in codes:  # −9.0 and -9 are one code
            present &= ~np.isin(values, numerals.readings(code))
        if (
            not asked
            and _DATE_NAME.search(column.name)
            and (moments := _numeric_dates(column, values, present)) is not None
        ):
            found, values = "date", moments
    elif asked == "date" or (not asked and column.mostly(present, dates.is_date)):
        if not asked and (instead := _no_dates_after_all(column, present, options)):
            return _labels(column, labelled, instead, options)
        found, values = "date", _dates(column, present, options, habits)
    else:
        return _labels(column, labelled, asked, options)

    strays = present & np.isnan(values)
    if count := int(column.counts[strays].sum()):
        problem = f"{column.name} has {count:,} cell{'s that are' if count > 1 else ' that is'} no {found}, such as "
        problem += column.where(int(strays.argmax()))
        if asked != found:
            few = count <= max((1 - MOSTLY) * column.counts[present].sum(), 1) or strays.sum() <= present.sum() / 4
            meant = few and not asked
            if meant:
                column.notices.append(
                    f"{problem}. Mend the file, or set the type to {found} to count such cells as missing."
                )
            return _labels(column, labelled, "text" if meant and len(column.texts) > 12 else asked, options)
        column.notices.append(f"{problem}: counted as missing.")
    rows = np.where(present, values, nan)[column.codes]
    if asked in ("category", "text"):
        numbers = Column(column.name, "number", rows)
        ranks, levels = pd.factorize(rows, sort=True)
        return _coded(column.name, asked, np.where(ranks < 0, nan, ranks), tuple(map(numbers.label, levels)))
    return Column(column.name, found, rows)


def _drop_unit(column: _Texts, present: Mask) -> None:
    """Only where there is just one: 900 g beside 1 kg must not become 900 and 1."""
    numbers, units = zip(*map(numerals.split_unit, column.texts), strict=True)
    found = sorted(set(compress(units, present)) - {""})
    if len(found) > 1:
        column.notices.append(f"{column.name} mixes the units {' and '.join(found[:3])}. Use one, to get numbers.")
    elif found:
        column.texts = list(numbers)
        column.notices.append(f"{column.name} is in {found[0]}, and is read without the unit.")


def _numbers(column: _Texts, present: Mask, options: Options, habits: Habits) -> Floats:
    texts = list(compress(column.texts, present))
    joined = "".join(texts)
    values = np.full(len(present), nan)
    if len(money := [sign for sign in numerals.CURRENCY_SIGNS if sign in joined]) > 1:
        column.notices.append(f"{column.name} mixes the currencies {' and '.join(money[:3])}. Use one, to get numbers.")
        return values
    # Beside 567, the point of 1.234 may well mark thousands.
    plain = habits.plain_point and "," not in joined and not any(len(text) > 1 and text.isdigit() for text in texts)
    likely = habits.decimal or ("point" if plain else None)
    values[present], doubt = numerals.to_numbers(texts, options.decimal, likely)
    if doubt is not None:
        point, comma = numerals.readings(texts[doubt])
        where = column.where(int(np.flatnonzero(present)[doubt]))
        raise Unreadable(
            f"In {column.name}, {where} could be {point:g} or {comma:g}. Choose the decimal mark.", "decimal"
        )
    if "%" in joined:
        bare = np.array(["%" not in text for text in column.texts]) & (values != 0)
        values[bare] = nan  # beside 12%, 0.5 could be a half or a half percent
        column.notices.append(f"{column.name} is in percent: 12% is read as 12.")
    return values


def _no_dates_after_all(column: _Texts, present: Mask, options: Options) -> ColumnType | None:
    """The type of a column whose cells only look like months."""
    texts = list(compress(column.texts, present))
    if not texts or options.months or options.time == column.name:
        return None
    example = column.where(int(present.argmax()))
    if dates.span_starts(texts) is not None:
        column.notices.append(
            f"In {column.name}, {example} is read as a span of years. To order the rows by it, set its type to date."
        )
        return "category" if _recur(len(texts), column, present) else "text"
    meaning = dates.months_or_days(texts)
    if meaning == "either" and options.months is None:
        cause = f"In {column.name}, {example} could be a month and its year, or a day without one. Choose which."
        raise Unreadable(cause, "months")
    if meaning in ("days", "either"):
        column.notices.append(
            f"In {column.name}, {example} is a day without its year, and so no date. For a series, add the years, or "
            "take the order of the rows for the time order."
        )
        return "text"
    return None


def _dates(column: _Texts, present: Mask, options: Options, habits: Habits) -> Floats:
    texts = list(compress(column.texts, present))
    values = np.full(len(present), nan)
    if not options.months and (starts := dates.span_starts(texts)) is not None:
        values[present] = starts
        return values
    values[present], doubt = dates.to_dates(texts, options.dates, habits.dates)
    rivals = "the day or the month"
    if not options.dates and dates.may_be_year_first(texts, values[present]):
        doubt, rivals = 0, "the day, the month or the year"
    if doubt is not None:
        where = column.where(int(np.flatnonzero(present)[doubt]))
        raise Unreadable(f"In {column.name}, {where} could have {rivals} first. Choose the order of dates.", "dates")
    if dates.half_converted(texts):
        column.notices.append(
            f"In {column.name}, only the dates up to the 12th of a month are spelt year first. A spreadsheet does that "
            "when it swaps their days and months: check them against their source."
        )
    if np.isnan(values).all():  # the user calls a column of numbers a date
        values[present] = dates.from_serial(numerals.to_numbers(texts, "point", None)[0])
    return values


def _numeric_dates(column: _Texts, values: Floats, present: Mask) -> Floats | None:
    """Under a heading such as Date: 20240201, or a spreadsheet's day numbers from 1954 to 2064."""
    known = values[present]
    if len(known) and known.min() > 1e7 and known.max() < 3e7:
        moments = dates.to_dates(column.texts, None, None)[0]
        return None if np.isnan(moments[present]).any() else moments
    if len(known) and known.min() > 20_000 and known.max() < 60_000 and "dat" in column.name.casefold():
        column.notices.append(f"{column.name} is read as a spreadsheet's day numbers. If they are not, set its type.")
        return dates.from_serial(values)
    return None


def _labels(column: _Texts, present: Mask, asked: ColumnType | None, options: Options) -> Column:
    keys = column.texts if options.match_case else [text.rstrip(".") or text for text in column.folded]
    spellings: dict[str, dict[str, int]] = {}
    for key, text, count in compress(zip(keys, column.texts, column.counts.tolist(), strict=True), present):
        seen = spellings.setdefault(key, {})
        seen[text] = seen.get(text, 0) + count
    order = sorted(spellings)
    rank = {key: index for index, key in enumerate(order)}
    values = np.array([rank.get(key, nan) for key in keys], dtype=float)[column.codes]
    levels = tuple(max(sorted(spellings[key]), key=spellings[key].__getitem__) for key in order)

    found = asked or ("category" if _recur(len(levels), column, present) else "text")
    if found == "category" and (mixed := next((seen for seen in spellings.values() if len(seen) > 1), None)):
        examples = " and ".join(map(quoted, list(mixed)[:3]))
        column.notices.append(f"In {column.name}, labels that differ only in case or a final stop are one: {examples}.")
    return _coded(column.name, found, values, levels)


def _recur(labels: int, column: _Texts, present: Mask) -> bool:
    rows = int(column.counts[present].sum())
    return labels <= MOST_CATEGORIES and (2 * labels <= rows or labels < min(rows, 6))


def _coded(name: str, found: ColumnType, values: Floats, levels: tuple[str, ...]) -> Column:
    if found == "category" and len(levels) > MOST_LEVELS:
        cause = f"{name} has {len(levels):,} different values, and a category may have {MOST_LEVELS:,}."
        raise Unreadable(cause, "types")
    return Column(name, found, values, levels)
