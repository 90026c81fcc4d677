"""One small table, the ways to save it, and shorthands for reading it back."""

import csv
import io
from datetime import date

import openpyxl

from data.reading.options import Options
from data.reading.reader import read
from data.reading.report import reading_report

HEADER = ["day", "coût", "count", "kind"]
ROWS = [
    [date(2024, 1, 2), 1234.5, 3, "red fox"],
    [date(2024, 1, 13), -0.25, 0, "hare"],
    [date(2024, 2, 1), None, 12, "red fox"],
    [date(2024, 2, 29), 17.0, 7, "hare"],
    [date(2024, 3, 5), 2.125, 7, "red fox"],
    [date(2024, 12, 31), 98765.75, 1, "hare"],
]
EXPECTED = {
    "day": ("date", ["2024-01-02", "2024-01-13", "2024-02-01", "2024-02-29", "2024-03-05", "2024-12-31"]),
    "coût": ("number", ["1234.5", "-0.25", "", "17", "2.125", "98765.75"]),
    "count": ("number", ["3", "0", "12", "7", "7", "1"]),
    "kind": ("category", ["red fox", "hare"] * 3),
}


def saved(separator=",", end="\n", quoting=csv.QUOTE_MINIMAL, dates="%Y-%m-%d", number=str, gap="", label=str):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=end, quoting=quoting)
    writer.writerow(HEADER)
    for day, cost, count, kind in ROWS:
        writer.writerow([day.strftime(dates), gap if cost is None else number(cost), count, label(kind)])
    return text.getvalue()


def reading(content, **options):
    return read(content.encode() if isinstance(content, str) else content, Options(**options))


def cells(content, **options):
    return {each.name: (each.type, list(map(each.label, each.values))) for each in reading(content, **options).columns}


def report(content, **options):
    return reading_report(reading(content, **options), Options(**options))


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def lines_with(extra, at):
    lines = saved().splitlines()
    return "\n".join([*lines[:at], extra, *lines[at:]])
