"""What the reader takes: its limits, and the corrections that a user can make to its guesses."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, ValidationError

from data.table import ColumnType, Task

MOST_MB = 25
MOST_BYTES = MOST_MB << 20
MOST_ROWS = 500_000
MOST_COLUMNS = 1000
MOST_CELLS = 12_000_000
MOST_UNPACKED_MB = 300
MOST_LEVELS = 1000  # of a column that the user calls a category
TOO_LARGE = f"This file is larger than the limit of {MOST_MB} MB. Keep fewer rows or columns."

SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}  # in order of preference
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16-le": "UTF-16",
    "cp1252": "Western",
    "mac-roman": "Western (old Mac)",
    "cp850": "Western (DOS)",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "gb18030": "Chinese (simplified)",
    "big5": "Chinese (traditional)",
    "cp932": "Japanese",
    "cp949": "Korean",
}

Decimal = Literal["point", "comma"]
DateOrder = Literal["day-first", "month-first", "year-first"]


class Unreadable(ValueError):
    """Names the cause and the fix. `option` is the correction that may settle it."""

    def __init__(self, cause: str, option: str = "", sheets: Sequence[str] = ()) -> None:
        super().__init__(cause)
        self.option = option
        self.sheets = list(sheets)  # of a workbook, so that another can be chosen


class Options(BaseModel):
    """Whatever is left out is guessed."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    sheet: str | None = Field(default=None, description="The sheet of a workbook.")
    encoding: Literal[tuple(ENCODINGS)] | None = Field(default=None, description="The encoding of a text file.")  # type: ignore[valid-type]
    separator: Literal[tuple(SEPARATORS)] | None = Field(default=None, description="What stands between cells.")  # type: ignore[valid-type]
    header: NonNegativeInt | None = Field(default=None, description="The line that names the columns; 0 for none.")
    decimal: Decimal | None = Field(default=None, description="The decimal mark.")
    dates: DateOrder | None = Field(default=None, description="How to read 01/02/2024.")
    months: bool | None = Field(default=None, description="Whether Jan-05 is January 2005, and not a day.")
    match_case: bool = Field(default=False, description="Keep labels apart that differ only in case or a final stop.")
    keep_na: bool = Field(default=False, description="Among labels, read NA, null and ? as labels too.")
    missing: list[str] = Field(default=[], max_length=20, description="Codes that mean missing, in every column.")
    missing_in: dict[str, list[str]] = Field(default={}, description="Column → codes that mean missing in it.")
    types: dict[str, ColumnType] = Field(default={}, description="Column → its type.")

    title: str | None = Field(default=None, max_length=200)
    target: str | None = None
    features: list[str] | None = None
    task: Task | None = None
    ordered: bool | None = None
    time: str | None = None


def parse_options(text: str | bytes, given: Mapping[str, Any] | None = None) -> Options:
    """From a JSON object, with `given` on top of it."""
    try:
        return Options.model_validate({**json.loads(text), **(given or {})})
    except ValidationError as error:
        fault = error.errors()[0]
        raise Unreadable(f"The correction {quoted(str(fault['loc'][0]))} is not valid: {fault['msg']}.") from None
    except (ValueError, TypeError, RecursionError) as error:
        raise Unreadable(f"The corrections are not a JSON object: {error}.") from None


def corrections_path(path: Path) -> Path:
    return Path(f"{path}.json")


def options_for_file(path: Path, given: Mapping[str, Any] | None = None) -> Options:
    """The corrections to marks.csv stand beside it, in marks.csv.json."""
    corrections = corrections_path(path)
    return parse_options(corrections.read_bytes() if corrections.is_file() else "{}", given)


def check_size(size: int) -> None:
    if size > MOST_BYTES:
        raise Unreadable(TOO_LARGE)


def check_shape(rows: int, columns: int) -> None:
    for count, limit, what in (
        (columns, MOST_COLUMNS, "columns"),
        (rows, MOST_ROWS, "rows"),
        (rows * columns, MOST_CELLS, "cells"),
    ):
        if count > limit:
            raise Unreadable(f"This table has more than the limit of {limit:,} {what}. Keep fewer.")


def listed(items: Sequence[str]) -> str:
    return ", ".join(items[:4]) + (f" and {len(items) - 4:,} more" if len(items) > 4 else "")


def quoted(text: str) -> str:
    return f"“{text if len(text) <= 40 else text[:39] + '…'}”"
