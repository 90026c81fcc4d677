"""Where the table is in its file: titles above it, its header, its rows, and notes or totals under it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice, pairwise
from math import nan

import numpy as np

from data.reading.lines import SAMPLE_LINES, Line, Source, is_comment, usual_width
from data.reading.numerals import readings
from data.reading.options import Unreadable, check_shape, quoted
from data.reading.words import kind, tidy
from models.arrays import Ints

CHUNK_CELLS = 100_000
LONGEST_NAME = 120
LONGEST_FOOTER = 20
MOST_SKIPPED = 20_000
BETWEEN = "\0"  # no cell holds it

_TOTAL = re.compile(r"(grand |sub)?totals?:?|sum|summe|gesamt|average|avg|mean", re.IGNORECASE)


@dataclass(frozen=True)
class Cells:
    headings: list[str]  # "" for a column without one
    parts: list[list[str]]  # each column's cells, joined chunk by chunk: a string for each would take 20 times the room
    lines: Ints  # (n,): each row's line in the file
    header: int  # its line, or 0
    notices: list[str]

    def column(self, index: int) -> np.ndarray:
        return np.array(BETWEEN.join(self.parts[index]).split(BETWEEN), dtype=object)


def find_cells(source: Source, header_line: int | None) -> Cells:
    lines = source.lines()
    head = list(islice(lines, SAMPLE_LINES + min(header_line or 0, 1000)))
    if not head:
        raise Unreadable("This sheet is empty.", "sheet") if source.sheet else Unreadable("This file is empty.")
    width, _ = usual_width([line for line in head if line.number >= (header_line or 0)])
    if width < 2:
        cause = f"This has a single column ({quoted(head[-1].cells[0])}). A table needs a target and a feature."
        if re.search(r"[,;\t]", head[-1].cells[0]):
            cause += " Choose its separator, or remove any quotation marks round whole lines."
        raise Unreadable(cause, "separator")
    check_shape(0, width)

    header: Line | None
    if header_line:
        header = next((line for line in head if line.number == header_line), None)
        if header is None:
            raise Unreadable(f"Line {header_line} cannot be the header: it is empty, or far down the file.", "header")
        start = head.index(header) + 1
    else:
        header, start = _find_header(head, width)
        if header and header_line == 0:
            start = head.index(header)
            header = None
        elif not header and header_line is None and start and _could_be_header(head[start - 1], head[start]):
            header = head[start - 1]  # of another width than the rows, which `_headings` then explains
    skipped = [line for line in head[:start] if line is not header]
    headings = _headings(header, head[start:], width) if header else [""] * width

    parts: list[list[str]] = [[] for _ in headings]
    numbers = []
    labels = Counter(line.cells[0].strip() for line in head[start:])
    rows = _rows(chain(head[start:], lines), headings, header, skipped, labels)
    count = 0
    while batch := list(islice(rows, CHUNK_CELLS // width)):
        check_shape(count := count + len(batch), width)
        for column, cells in zip(parts, zip(*(line.cells for line in batch), strict=True), strict=True):
            column.append(BETWEEN.join(cells))
        numbers.append(np.array([line.number for line in batch]))
    if not count:
        raise Unreadable("This table has a header and no rows.", "header")
    notices = [] if header else ["No header was found, so the columns are numbered."]
    if skipped:
        listed = ", ".join(f"line {line.number} ({quoted(' '.join(_filled(line)))})" for line in skipped[:4])
        more = f" and {len(skipped) - 4:,} more" if len(skipped) > 4 else ""
        notices.append(f"Left out, as titles, notes or totals: {listed}{more}.")
    return Cells(headings, parts, np.concatenate(numbers), header.number if header else 0, notices)


def _filled(line: Line) -> list[str]:
    return [text for cell in line.cells if (text := tidy(cell))]


def _could_be_header(line: Line, row: Line) -> bool:
    words = all(kind(cell) == "word" for cell in line.cells)
    return words and len(line.cells) > 1 and line.number + 1 == row.number and not is_comment(line)


def _find_header(head: list[Line], width: int) -> tuple[Line | None, int]:
    """The header if there is one, and the index of the first row."""
    full = [line for line in head if len(line.cells) == width]
    body = full[len(full) // 2 :][:20]
    kinds = list(zip(*([kind(cell) for cell in line.cells] for line in body), strict=True))
    valued = [column for column, seen in enumerate(kinds) if seen.count("value") > seen.count("word")]
    usual_fill = float(np.median([len(_filled(line)) for line in body]))

    def count(line: Line, wanted: str) -> int:
        return sum(kind(line.cells[column]) == wanted for column in valued if column < len(line.cells))

    def is_wide(line: Line) -> bool:
        return len(_filled(line)) > usual_fill / 2 or (usual_fill == 2 and not line.cells[0].strip())

    def is_row(line: Line) -> bool:
        return (
            is_wide(line)
            and len(line.cells) >= width - 1
            and (not valued or count(line, "value") > count(line, "word"))
        )

    first = next((index for index, line in enumerate(head) if is_row(line)), len(head))
    # "Exported, 2024-05-01" can pass for a row of a narrow table, but the header then follows it.
    for index in range(first + 1, min(first + 5, len(head) // 2) if valued else 0):
        line, above = head[index], head[:index]
        apart = len(_filled(line)) > 2 or line.number > above[-1].number + 1
        if apart and count(line, "word") == len(valued) and all(len(_filled(each)) <= 2 for each in above):
            first = index + 1
            break
    worded = [line for line in head[:first] if is_wide(line) and len(line.cells) >= width - 1]
    worded = [line for line in worded if not is_comment(line) or (len(line.cells) == width and line is head[first - 1])]
    if worded:
        header = max(
            worded[::-1] if width == 2 else worded,
            key=lambda line: (not count(line, "value"), _heading_score(line, width)),
        )
    elif first < len(head) and _names_the_columns(head[first], head[first + 1 :], valued):
        header = head[first]
    else:  # a row with many gaps is still a row
        while first and len(head[first - 1].cells) == width and kind(_filled(head[first - 1])[0]) != "word":
            first -= 1
        return None, first
    start = head.index(header) + 1
    while start < first and start < len(head) - 1 and _is_subheading(head[start], valued):
        start += 1
    return header, start


def _is_subheading(line: Line, valued: list[int]) -> bool:
    """Units, or a rule of dashes."""
    kinds = [kind(line.cells[column]) for column in valued if column < len(line.cells)]
    return "value" not in kinds and ("word" in kinds or not re.search(r"[^-=: ]", "".join(line.cells)))


def _heading_score(line: Line, width: int) -> tuple[bool, int]:
    """Group titles and units repeat themselves, or stand in brackets."""
    return len(line.cells) <= width, len({cell for cell in _filled(line) if not re.fullmatch(r"[(\[].*|[-=: ]+", cell)})


def _names_the_columns(line: Line, rows: list[Line], valued: list[int]) -> bool:
    """For a first line that could be a row."""
    cells = [tidy(cell) for cell in line.cells]
    if not valued:  # labels recur in their columns, and names do not
        return not any(
            tidy(below).casefold() == cell.casefold()
            for row in rows
            for cell, below in zip(cells, row.cells, strict=False)
            if cell and row.cells != line.cells
        )
    if any(kind(cells[column]) == "word" for column in valued if column < len(cells)):
        return not _is_like_the_rows(cells, rows, valued)

    def counts_up(texts: list[str]) -> bool:  # years, or the 0, 1, 2 of a program
        numbers = [
            int(text)
            for column in valued
            if column < len(texts) and (text := texts[column].strip()).isdecimal() and len(text) < 5
        ]
        steps = {after - before for before, after in pairwise(numbers)}
        if len(numbers) < max(len(valued) - 1, 2) or len(steps) > 1:
            return False
        return (steps == {1} and numbers[0] == 0 and len(numbers) > 2) or (
            0 < min(steps) <= 10 and 1900 <= numbers[0] <= 2100
        )

    return counts_up(cells) and not any(counts_up(row.cells) for row in rows[:3])


def _is_like_the_rows(cells: list[str], rows: list[Line], valued: list[int]) -> bool:
    """A row with one mistyped number has the others within their columns' ranges. Years or wavelengths do not."""
    within = 0
    for column in valued:
        below = [readings(tidy(row.cells[column]))[0] for row in rows if column < len(row.cells)]
        value = readings(cells[column])[0] if column < len(cells) else nan
        within += any(each <= value for each in below) and any(each >= value for each in below)
    return within > len(valued) / 2


def _headings(header: Line, rows: list[Line], width: int) -> list[str]:
    names = [tidy(cell)[:LONGEST_NAME].strip() for cell in header.cells]
    if names[0] in ("#", "%") and len(names) == width + 1:
        del names[0]
    names[0] = names[0].removeprefix("# ")
    while len(names) > width and not names[-1]:
        names.pop()
    full = [line.cells for line in rows if len(line.cells) == width]
    if len(names) < width and not any(cell.strip() for cells in full for cell in cells[len(names) :]):
        return names + [""] * (width - len(names))  # the rows end in separators
    if len(names) == width - 1 and len({cells[0] for cells in full}) == len(full):
        return ["", *names]  # R gives the row names no heading
    if len(names) != width:
        raise Unreadable(
            f"The header on line {header.number} has {len(names)} names, and the rows have {width} cells. "
            "Put quotation marks round a name or a number that holds the separator, or choose another header line.",
            "separator",
        )
    return names


def _rows(
    lines: Iterable[Line], headings: list[str], header: Line | None, skipped: list[Line], labels: Counter[str]
) -> Iterator[Line]:
    """Every row at full width. Lines that are no rows go to `skipped`. `labels` counts the first rows' first cells."""
    width = len(headings)
    named = max((index + 1 for index, name in enumerate(headings) if name), default=width)
    held: list[Line] = []  # rows if the table goes on after them, and else its footer
    for line in lines:
        cells = line.cells
        lone = not "".join(cells[1:]).strip()
        if (header and cells == header.cells) or (is_comment(line) and (lone or len(cells) != width)):
            skipped.append(line)
            if len(skipped) > MOST_SKIPPED:
                raise Unreadable(f"More than {MOST_SKIPPED:,} lines are comments, or repeat the header. Remove them.")
        elif (
            _TOTAL.fullmatch(cells[0].strip()) or ((lone or 2 * len(cells) <= named) and kind(cells[0]) == "word")
        ) and labels[cells[0].strip()] < 2:  # a class may be called "average"
            held.append(line)
        else:
            if held:
                yield from (_at_width(each, width, named) for each in held)
                held.clear()
            yield line if len(cells) == width else _at_width(line, width, named)
        if len(held) > LONGEST_FOOTER:
            yield _at_width(held.pop(0), width, named)
    if len(held) > 1 and len({line.cells[0] for line in held}) == 1:  # the last class of a sorted file
        yield from (_at_width(each, width, named) for each in held)
    else:
        skipped += held


def _at_width(line: Line, width: int, named: int) -> Line:
    if len(line.cells) < named or "".join(line.cells[width:]).strip():
        fix = (
            "Give each missing cell its separator."
            if len(line.cells) < width
            else "Quote a cell that holds the separator."
        )
        raise Unreadable(
            f"Line {line.number} ({quoted(' '.join(_filled(line)))}) has {len(line.cells)} "
            f"cell{'s' * (len(line.cells) > 1)}, and the table has {width} columns. {fix}",
            "separator",
        )
    return Line(line.number, (line.cells + [""] * width)[:width])
