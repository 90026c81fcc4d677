"""One sheet of a workbook as tab-separated text.

This file is also the program that does the converting. A workbook of a few kilobytes can describe a sheet that fills
gigabytes, and the library then ends the process that asked for it, which must not be a web worker.
"""

import csv
import io
import json
import subprocess
import sys
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, PasswordError, SheetVisibleEnum

MEMORY_BYTES = 1 << 30
SECONDS = 90


class BadWorkbook(ValueError):
    pass


def is_workbook(content: bytes) -> bool:
    return content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def sheet_text(content: bytes, sheet: str | None, most_mb: int, most_cells: int) -> tuple[bytes, str, list[str]]:
    """The sheet as UTF-8, its name, and the names of all sheets. By default it is the largest."""
    if zipfile.is_zipfile(io.BytesIO(content)):
        _check_unpacked_size(content, most_mb)
    asked = json.dumps({"sheet": sheet, "most_bytes": most_mb << 18, "most_cells": most_cells}).encode()
    try:
        done = subprocess.run(
            [sys.executable, "-P", __file__], input=asked + b"\n" + content, capture_output=True, timeout=SECONDS
        )
    except subprocess.TimeoutExpired:
        raise BadWorkbook(f"This workbook took more than {SECONDS} seconds to open. Save the sheet as CSV.") from None
    if done.returncode:
        raise BadWorkbook("This workbook is damaged, or too large once unpacked. Copy the table to a new one.")
    text, _, verdict = done.stdout.rpartition(b"\n")
    about = json.loads(verdict)
    if "error" in about:
        raise BadWorkbook(about["error"])
    return text, about["sheet"], about["sheets"]


def _check_unpacked_size(content: bytes, most_mb: int) -> None:
    try:
        size = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist())
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise BadWorkbook("This workbook is damaged. Save it again.") from None
    if size > most_mb << 20:
        raise BadWorkbook(f"This workbook unpacks to {size >> 20:,} MB, and the limit is {most_mb} MB.")


def _convert(content: bytes, sheet: str | None, most_bytes: int, most_cells: int) -> dict[str, Any]:
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    names = workbook.sheet_names
    if sheet is not None and sheet not in names:
        return {"error": f"This workbook has no sheet “{sheet}”. It has: {', '.join(names)}."}
    shown = [each.name for each in workbook.sheets_metadata if each.visible == SheetVisibleEnum.Visible] or names
    sheets = map(workbook.get_sheet_by_name, shown if sheet is None else [sheet])
    chosen = max(sheets, key=lambda each: each.height * each.width)
    if chosen.height * chosen.width > most_cells:
        return {"error": _too_wide(most_cells)}
    writer = csv.writer(sys.stdout, delimiter="\t", lineterminator="\n")
    for row in _unmerged(chosen) if chosen.height else ():
        most_bytes -= writer.writerow(map(_spell, row))
        if most_bytes < 0:
            return {"error": "This sheet holds too much text. Keep fewer rows or columns."}
    return {"sheet": chosen.name, "sheets": names}


def _unmerged(sheet: CalamineSheet) -> Iterator[list[Any]]:
    """A cell that is merged down several rows holds for each of them."""
    margin = sheet.start[1] if sheet.start else 0  # the rows come without it
    carried = defaultdict(list)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for number in range(top + 1, min(bottom, sheet.total_height) + 1) if 0 <= left - margin < sheet.width else ():
            carried[number].append(left - margin)
    above: list[Any] = []
    for number, row in enumerate(sheet.iter_rows()):
        for column in carried[number]:
            row[column] = above[column]
        yield (above := row)


def _too_wide(most_cells: int) -> str:
    return f"A sheet spans more than the limit of {most_cells:,} cells. Copy the table alone to a new workbook."


def _spell(cell: Any) -> str:
    if not isinstance(cell, float):
        return " ".join(str(cell).split())
    text = f"{cell:.15g}"  # all that a spreadsheet shows; the bits beyond are rounding error
    return f"{text}0" if text[-4:-3] == "." and "e" not in text else text  # 1.234 could be taken for thousands


def _main() -> None:
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    sys.stdout = io.TextIOWrapper(sys.stdout.buffer, encoding="utf-8", newline="")
    asked = json.loads(sys.stdin.buffer.readline())
    try:
        verdict = _convert(sys.stdin.buffer.read(), **asked)
    except PasswordError:
        verdict = {"error": "This workbook needs a password. Save it without one."}
    except CalamineError as error:
        other = "This is a damaged workbook, or an archive or document and no workbook. Give the table as CSV or Excel."
        verdict = {"error": _too_wide(asked["most_cells"]) if "limit exceeded" in str(error) else other}
    sys.stdout.write("\n" + json.dumps(verdict))


if __name__ == "__main__":
    _main()
