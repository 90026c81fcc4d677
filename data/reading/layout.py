"""Where the table is in its file: titles above it, its header, its rows, and notes or totals under it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice, takewhile

import numpy as np

from data.reading.header import find_top
from data.reading.lines import SAMPLE_LINES, Line, Source, is_comment, usual_width
from data.reading.options import Unreadable, check_shape, listed, quoted
from data.reading.words import kind
from models.arrays import Ints

CHUNK_CELLS = 100_000
LONGEST_FOOTER = 20
MOST_SKIPPED = 20_000
BETWEEN = "\0"  # no cell holds it

_FOOTER = re.compile(
    r"(grand |sub)?totals?|sum|summe|gesamt|average|avg|mean|median|mittelwert|durchschnitt|moyenne|promedio|gemiddelde"
    r"|(total|average|mean) \(.*|[^\W\d_][\w ]*:",
    re.IGNORECASE,
)
# Max may be a student, so these count only under an empty line or another footer.
_STATISTIC = re.compile(r"n|count|min(imum)?|max(imum)?|s\.?[de]\.?|st(andar)?d?\.? ?(dev.*)?|variance", re.IGNORECASE)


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

    header, headings, start, skipped, notices = find_top(head, width, header_line, source.separator)
    parts: list[list[str]] = [[] for _ in headings]
    numbers = []
    rows = _rows(head[start:], lines, headings, header, skipped)
    count = 0
    while batch := list(islice(rows, CHUNK_CELLS // width)):
        check_shape(count := count + len(batch), width)
        for column, cells in zip(parts, zip(*(line.cells for line in batch), strict=True), strict=True):
            column.append(BETWEEN.join(cells))
        numbers.append(np.array([line.number for line in batch]))
    if not count:
        raise Unreadable("This table has a header and no rows.", "header")
    if skipped:
        notices.append(f"Left out, as titles, notes or totals: {listed(list(map(_named, skipped)))}.")
    return Cells(headings, parts, np.concatenate(numbers), header.number if header else 0, notices)


def _named(line: Line) -> str:
    return f"line {line.number} ({quoted(' '.join(line.filled()))})"


def _rows(
    head: list[Line], rest: Iterable[Line], headings: list[str], header: Line | None, skipped: list[Line]
) -> Iterator[Line]:
    """Every row at full width. Lines that are no rows go to `skipped`."""
    width = len(headings)
    named = max((index + 1 for index, name in enumerate(headings) if name), default=width)
    held: list[Line] = []  # rows if the table goes on after them, and else its footer
    margin = min((len(list(takewhile(lambda cell: not cell.strip(), line.cells))) for line in head), default=0)
    labels = Counter(line.cells[margin].strip() for line in head)
    previous = 0
    for line in chain(head, rest):
        cells = line.cells
        label = cells[margin].strip() if margin < len(cells) else ""
        lone = not "".join(cells[margin + 1 :]).strip()
        apart, previous = held or line.number > previous + 1, line.number
        if (header and cells == header.cells) or (is_comment(line) and (lone or len(cells) != width)):
            skipped.append(line)
            if len(skipped) > MOST_SKIPPED:
                raise Unreadable(f"More than {MOST_SKIPPED:,} lines are comments, or repeat the header. Remove them.")
        elif (
            _FOOTER.fullmatch(label)
            or (apart and _STATISTIC.fullmatch(label))
            or ((lone or 2 * len(cells) <= named) and kind(label) == "word")
        ) and labels[label] < 2:  # a class may be called "average"
            held.append(line)
        else:
            if held:
                yield from (_at_width(each, width, named) for each in held)
                held.clear()
            yield line if len(cells) == width else _at_width(line, width, named)
        if len(held) > LONGEST_FOOTER:
            yield _at_width(held.pop(0), width, named)
    if len(held) > 1 and len({line.cells[margin] for line in held}) == 1:  # the last class of a sorted file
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
            f"Line {line.number} ({quoted(' '.join(line.filled()))}) has {len(line.cells)} "
            f"cell{'s' * (len(line.cells) > 1)}, and the table has {width} columns. {fix}",
            "separator",
        )
    return Line(line.number, (line.cells + [""] * width)[:width])
