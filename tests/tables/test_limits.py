import io
import os
import re
import tracemalloc
import zipfile

import openpyxl
import pytest
from PIL import Image

from benchmarks.suites.tables import made_up_csv
from data.reading.options import MOST_BYTES, MOST_COLUMNS, MOST_ROWS, MOST_UNPACKED_MB, Options
from data.reading.reader import read


def picture(form):
    Image.effect_noise((64, 64), 50).save(file := io.BytesIO(), form)
    return file.getvalue()


def sheet_with_a_far_cell():
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(file := io.BytesIO())
    return file.getvalue()


def workbook_of_blanks(megabytes):
    archive = zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1)
    with archive, archive.open("xl/worksheets/sheet1.xml", "w") as sheet:
        for _ in range(megabytes):
            sheet.write(b" " * (1 << 20))
    return file.getvalue()


def zipped_csv():
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("marks.csv", "a,b\n1,2")
    return file.getvalue()


REFUSED = {
    "empty": (lambda: b"", "empty"),
    "blank": (lambda: b" \r\n\r\n", "empty"),
    "PNG": (lambda: picture("PNG"), "a picture"),
    "JPEG": (lambda: picture("JPEG"), "a picture"),
    "PDF": (lambda: picture("PDF"), "a PDF"),
    "JSON": (lambda: b'[{"a": 1, "b": 2}]', "JSON"),
    "binary": (lambda: bytes(range(256)) * 9, "not text"),
    "archive": (zipped_csv, "no workbook"),
    "cut workbook": (lambda: sheet_with_a_far_cell()[:2000], "workbook"),
    "unpacks too far": (lambda: workbook_of_blanks(MOST_UNPACKED_MB + 1), "unpacks to 301 MB"),
    "billions of cells": (sheet_with_a_far_cell, "limit of 12,000,000 cells"),
    "a byte too many": (lambda: b"1" * (MOST_BYTES + 1), "limit of 25 MB"),
    "far too large": (lambda: b"1" * (MOST_BYTES + (3 << 20)), "limit of 25 MB"),
    "a column too many": (lambda: (b"1," * MOST_COLUMNS + b"1\n") * 3, "1,000 columns"),
    "a row too many": (lambda: b"a,b\n" + b"1,2\n" * (MOST_ROWS + 1), "500,000 rows"),
    "one endless line": (lambda: b"1," * 1_000_000, "Line 1 is longer"),
    "endless blank lines": (lambda: b"a,b\n" + b"\n" * 20_000_000, "lines"),
    "endless comments": (lambda: b"a,b\n1,2\n3,4\n" + b"#\n" * 1_000_000, "comments"),
}


@pytest.mark.parametrize("kind", REFUSED)
def test_refused_quickly_and_clearly(send, kind):
    make, cause = REFUSED[kind]
    content, started = make(), sum(os.times()[:4])
    response = send(content)
    assert sum(os.times()[:4]) - started < 10  # processor time, with that of the reading process
    assert response.status_code in (400, 413)
    assert re.search(cause, response.json["error"])


def test_20_megabytes_and_200_000_rows_reach_a_lab_which_samples_by_class(send, view):
    content = made_up_csv(200_000)
    assert len(content) > 20 << 20
    saved = send(content).json
    assert saved["rows"] == 200_000
    shown = view("/svm/surface", data="table", table=saved["key"])
    assert any("1,000 of the 200,000 rows" in notice and "by class" in notice for notice in shown.notices)
    assert [int((shown.data.y == label).sum()) for label in range(3)] == [700, 200, 100]


def test_the_most_columns_reach_a_lab(send, view):
    key = send(made_up_csv(40, MOST_COLUMNS)).json["key"]
    assert len(view("/svm/surface", data="table", table=key, x2="x900").data.y) == 40


def test_memory_grows_in_step_with_the_rows():
    """benchmarks/suites/tables.py measures time too, and goes to 200,000 rows."""
    peaks = []
    for rows in (4000, 20_000):
        content = made_up_csv(rows, 4)
        tracemalloc.start()
        read(content, Options())
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 6 * peaks[0]
