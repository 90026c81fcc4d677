"""What one cell looks like, before its column is known."""

import re
import unicodedata
from functools import lru_cache
from typing import Literal

from data.reading.dates import is_date
from data.reading.numerals import is_number, split_unit

# Missing in any column
BLANKS = frozenset(
    {"", "na", "n/a", "n.a.", "nan", "nat", "null", "<na>", "?", "\\n"}
    | {"#n/a", "#na", "#div/0!", "#value!", "#ref!", "#num!", "#null!", "#name?"}
)
# Missing among numbers or dates, but a fair label among words
BLANKS_AMONG_NUMBERS = BLANKS | {"-", "--", "---", "–", "—", ".", "..", "none", "missing", "n.d.", "nd"}
# Spelt just so, these are sodium, two people and a count of zero.
NO_BLANKS = frozenset({"Na", "Nan", "Nat", "none"})

_INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\ufeff\u200b\u200e\u200f\x00-\x08\x0e-\x1f\x7f]")
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}  # as East Asian keyboards type digits


def tidy(text: str) -> str:
    """Without padding, line breaks or invisible characters, and with accents and widths in one form."""
    if text.isascii() and text.isprintable() and " " not in text:
        return text
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text).translate(_FULL_WIDTH)).split())


def kind(text: str) -> Literal["blank", "value", "word"]:
    """A value is a date, or a number with or without a unit."""
    return _kind(tidy(text[:80]))


@lru_cache(maxsize=4096)
def _kind(text: str) -> Literal["blank", "value", "word"]:
    if text.casefold() in BLANKS_AMONG_NUMBERS:
        return "blank"
    return "value" if is_number(split_unit(text)[0]) or is_date(text) else "word"
