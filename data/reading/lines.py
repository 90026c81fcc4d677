"""From the bytes of a file to its lines of cells."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice, tee
from typing import NamedTuple

from bs4.dammit import UnicodeDammit

from data.reading import options as limits
from data.reading.options import SEPARATORS, Options, Unreadable, check_size
from data.reading.words import kind, tidy
from data.reading.workbook import BadWorkbook, is_workbook, sheet_text

LONGEST_LINE = 500_000
MOST_LINES = 1_100_000  # a spreadsheet may save its million empty rows
SAMPLE_LINES = 100

_NOT_TABLES = {
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\x00|MM\x00\*|BM....\x00{4}|....ftyp|\s*<svg": "a picture",
    rb"%PDF": "a PDF document",
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a": "a compressed file",
    rb"PAR1|ARROW1|\x89HDF|SQLite format|\$FL[23]|\x93NUMPY": "another program's data file",
    rb"(?i)(?:\xef\xbb\xbf)?\s*<(?:!doctype|html|\?xml|table)": "a web page or XML",
    rb'(?:\xef\xbb\xbf)?\s*(?:\[\s*[\[{]|\{\s*")': "JSON",
    rb"\{\\rtf": "rich text",
}


class Line(NamedTuple):
    number: int
    cells: list[str]

    def filled(self) -> list[str]:
        return [text for cell in self.cells if (text := tidy(cell))]


@dataclass(frozen=True)
class Source:
    text: bytes  # UTF-8
    separator: str
    sheet: str | None = None
    sheets: list[str] = field(default_factory=list)
    encoding: str = "utf-8"  # that the file was read in

    def lines(self) -> Iterator[Line]:
        """Those that hold something."""
        mark = SEPARATORS[self.separator]
        fed, copied = tee(self._physical_lines())
        reader = csv.reader(fed, delimiter=mark, skipinitialspace=True)
        number = 1
        try:
            for cells in reader:
                if reader.line_num == number:
                    next(copied)
                else:
                    _check_quoted_breaks(list(islice(copied, reader.line_num + 1 - number)), mark)
                if "".join(cells).strip().strip("\x1a"):  # DOS ends a file with that
                    yield Line(number, cells)
                number = reader.line_num + 1
        except csv.Error:
            cause = f"Line {number} opens a quotation mark that it never closes, or holds a huge cell. Mend that line."
            raise Unreadable(cause) from None

    def _physical_lines(self) -> Iterator[str]:
        text = io.TextIOWrapper(io.BytesIO(self.text), encoding="utf-8")
        for number, line in enumerate(text, 1):
            if len(line) > LONGEST_LINE:
                raise Unreadable(
                    f"Line {number} is longer than {LONGEST_LINE:,} characters. "
                    f"A table has a line for each row, and at most {limits.MOST_COLUMNS:,} columns."
                )
            yield line.replace("\t", " ").strip() + "\n" if self.separator == "space" else line


def open_source(content: bytes, options: Options) -> Source:
    check_size(len(content))
    if not content:
        raise Unreadable("This file is empty.")
    for signature, what in _NOT_TABLES.items():
        if re.match(signature, content[:200], re.DOTALL):
            raise Unreadable(f"This is {what}, not a table. Give a CSV, TSV, space-separated or Excel file.")
    if is_workbook(content):
        try:
            text, sheet, sheets = sheet_text(content, options.sheet, limits.MOST_UNPACKED_MB, limits.MOST_CELLS)
        except BadWorkbook as problem:
            raise Unreadable(str(problem)) from None
        return Source(text, "tab", sheet, sheets)
    # The chosen encoding, else that of a byte-order mark, else the first of these two that fits.
    decoded = UnicodeDammit(content, [options.encoding] if options.encoding else [], user_encodings=["utf-8", "cp1252"])
    text = (decoded.unicode_markup or "").encode(errors="replace")
    if len(re.findall(rb"[\x00-\x08\x0e-\x19]", text[:2000])) > 2 + len(text[:2000]) / 50:
        raise Unreadable("This is not text. If it is a table, choose its encoding or save it as UTF-8.", "encoding")
    text = text.replace(b"\0", b"")
    if max(text.count(b"\n"), text.count(b"\r")) > MOST_LINES:
        raise Unreadable(f"This file has more than {MOST_LINES:,} lines, and the limit is {limits.MOST_ROWS:,} rows.")
    separator = options.separator or max(SEPARATORS, key=lambda name: _fitness(Source(text, name)))
    return Source(text, separator, encoding=codecs.lookup(decoded.original_encoding or "utf-8").name)


def is_comment(line: Line) -> bool:
    return line.cells[0].startswith(("#", "%", "@", "//"))


def usual_width(lines: list[Line]) -> tuple[int, int]:
    """The commonest number of cells, and how many lines have it. Titles and comments do not count."""
    widths = Counter(len(line.cells) for line in lines if len(line.cells) > 1 and not is_comment(line))
    return max(widths.items(), key=lambda pair: pair[::-1], default=(1, 0))


def _fitness(source: Source) -> tuple[float, ...]:
    """The right separator cuts most lines alike, and frees the most numbers."""
    lines: list[Line] = []
    with suppress(Unreadable):  # the lines before a fault will do; if this separator wins, reading reports it
        lines.extend(islice(source.lines(), SAMPLE_LINES))
    width, count = usual_width(lines)
    last = [line.cells[:50] for line in lines if len(line.cells) == width][-20:]
    if not count:
        return (0,)
    values = sum(kind(cell) == "value" for cells in last for cell in cells) / len(last)
    # A space inside a label or a date is no separator: the pieces still hold the real one.
    commas = {"".join(line.cells).count(",") for line in lines}
    pieces = source.separator == "space" and (
        all(re.search(r"[;|]|\D,|,\D", " ".join(cells)) for cells in last)
        or (count < len(lines) and len(commas) == 1 and 0 not in commas)
        or _tabs_separate(source, spaces_cut_alike=count == len(lines))
    )
    return count >= 0.4 * len(lines), not pieces, round(values), count, values / min(width, 50)


def _tabs_separate(source: Source, spaces_cut_alike: bool) -> bool:
    """Some files mix tabs and spaces. Tabs alone separate if only they cut evenly, or if spaces would cut a value."""
    lines: list[Line] = []
    with suppress(Unreadable):
        lines.extend(islice(Source(source.text, "tab").lines(), SAMPLE_LINES))
    width, count = usual_width(lines)
    last = [line.cells[:50] for line in lines if len(line.cells) == width][-20:]
    spaced = sum(any(" " in cell.strip() and kind(cell) == "value" for cell in cells) for cells in last)
    return count > 0 and ((count == len(lines) and not spaces_cut_alike) or 2 * spaced > len(last))


def _check_quoted_breaks(lines: list[str], mark: str) -> None:
    """A quoted cell may hold line breaks, but not whole rows. In prose, a space or a break follows each comma."""
    cells = next(csv.reader(lines, delimiter=mark, skipinitialspace=True, strict=True))
    separators = max(len(cells) - 1, 1)
    for cell in cells:
        if mark != " " and len(re.findall(re.escape(mark) + r"(?!\s)", cell)) >= separators * cell.count("\n") > 0:
            raise csv.Error
