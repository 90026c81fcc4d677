"""The top of a table: titles, the line or two that name its columns, and units under them."""

import re
from collections.abc import Iterable
from itertools import accumulate, chain, dropwhile, pairwise, repeat
from math import nan
from typing import NamedTuple

import numpy as np

from data.reading.lines import Line, is_comment
from data.reading.numerals import readings
from data.reading.options import SEPARATORS, Unreadable, quoted
from data.reading.words import kind, tidy

LONGEST_NAME = 120


class Top(NamedTuple):
    header: Line | None
    headings: list[str]  # "" for a column without one
    start: int  # the index of the first row
    skipped: list[Line]
    notices: list[str]


def find_top(head: list[Line], width: int, header_line: int | None, separator: str) -> Top:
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
    notices = [] if header else ["No header was found, so the columns are numbered."]
    if header_line is None and width <= 3:
        notices += _check_cut_values(head, header, start, SEPARATORS[separator])
    headings = _headings(header, head[start:], width, notices) if header else [""] * width
    if header and skipped and skipped[-1].number == header.number + 1 and _completes(skipped[-1], headings):
        headings = _joined(headings, skipped.pop())
    return Top(header, headings, start, skipped, notices)


def _find_header(head: list[Line], width: int) -> tuple[Line | None, int]:
    """The header if there is one, and the index of the first row."""
    full = [line for line in head if len(line.cells) == width]
    body = full[len(full) // 2 :][:20]
    kinds = list(zip(*([kind(cell) for cell in line.cells] for line in body), strict=True))
    valued = [column for column, seen in enumerate(kinds) if seen.count("value") > seen.count("word")]
    usual_fill = float(np.median([len(line.filled()) for line in body]))

    def count(line: Line, wanted: str) -> int:
        return sum(kind(line.cells[column]) == wanted for column in valued if column < len(line.cells))

    def is_wide(line: Line) -> bool:
        return len(line.filled()) > usual_fill / 2 or (usual_fill == 2 and not line.cells[0].strip())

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
        apart = len(line.filled()) > 2 or line.number > above[-1].number + 1
        if apart and count(line, "word") == len(valued) and all(len(each.filled()) <= 2 for each in above):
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
        while first and len(head[first - 1].cells) == width and kind(head[first - 1].filled()[0]) != "word":
            first -= 1
        return None, first
    start = head.index(header) + 1
    while start < first and start < len(head) - 1 and _is_subheading(head[start], body, valued):
        start += 1
    return header, start


def _could_be_header(line: Line, row: Line) -> bool:
    words = all(kind(cell) == "word" for cell in line.cells)
    return words and len(line.cells) > 1 and line.number + 1 == row.number and not is_comment(line)


def _check_cut_values(head: list[Line], header: Line | None, start: int, mark: str) -> list[str]:
    """The separator may have cut up the values of a lone column, such as 1,5 or 1 234 or Jan 5, 2024."""
    rows = head[start:]
    whole = [mark.join(row.cells) for row in rows]
    if not rows or any(kind(text) == "word" for text in whole):
        return []
    cut = next((text for text in whole if mark in text), whole[0])
    one_value = f"{quoted(cut)} is one value"
    padded = any(re.fullmatch(r"0\d+", cell) for row in rows for cell in row.cells[1:])  # 1,05 is no 1 and 5
    if header:  # such as "Weight, kg"
        return [f"If {one_value}, this file has a single column, and is no table."] * padded
    above = head[start - 1] if start else None
    named = above and len(above.cells) == 1 and above.number + 1 == rows[0].number and not is_comment(above)
    if named or len({len(row.cells) for row in rows}) > 1:
        raise Unreadable(f"This has a single column: {one_value}. A table needs a target and a feature.", "header")
    return [f"Each line is cut into {len(rows[0].cells)} cells. If {one_value}, this is a single column, and no table."]


def _is_subheading(line: Line, rows: list[Line], valued: list[int]) -> bool:
    """Units, or a rule of dashes. A row that says "absent" for each number still shares a label with other rows."""
    labels = {pair for row in rows if row is not line for pair in enumerate(row.cells) if pair[0] not in valued}
    if any(pair in labels and kind(pair[1]) == "word" for pair in enumerate(line.cells)):
        return False
    kinds = [kind(line.cells[column]) for column in valued if column < len(line.cells)]
    return "value" not in kinds and ("word" in kinds or not re.search(r"[^-=: ]", "".join(line.cells)))


def _heading_score(line: Line, width: int) -> tuple[bool, int]:
    """Group titles and units repeat themselves, or stand in brackets."""
    return len(line.cells) <= width, len({cell for cell in line.filled() if not re.fullmatch(r"[(\[].*|[-=: ]+", cell)})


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


def _headings(header: Line, rows: list[Line], width: int, notices: list[str]) -> list[str]:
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
        notices.append(
            "The header is one name short, so the first column is taken for row names, as R writes them. "
            "If it is not, a name is missing, or a number holds the separator."
        )
        return ["", *names]
    if len(names) != width:
        raise Unreadable(
            f"The header on line {header.number} has {len(names)} names, and the rows have {width} cells. "
            "Put quotation marks round a name or a number that holds the separator, or choose another header line.",
            "separator",
        )
    return names


def _completes(line: Line, headings: list[str]) -> bool:
    """The header names groups of columns, and this line names the columns in each."""
    pairs = dropwhile(lambda pair: not pair[0], zip(headings, line.cells, strict=False))
    return any(not name and tidy(cell)[:1].isalpha() for name, cell in pairs)


def _joined(groups: list[str], line: Line) -> list[str]:
    spread: Iterable[str] = accumulate(groups, lambda before, group: group or before)
    names = chain(map(tidy, line.cells), repeat(""))
    return [
        " ".join(dict.fromkeys((group, name))).strip()[:LONGEST_NAME] if name else own
        for own, group, name in zip(groups, spread, names, strict=False)
    ]
