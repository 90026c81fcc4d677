"""What one cell looks like, before its column is known."""

import re
import unicodedata
from functools import lru_cache
from typing import Literal

from data.reading.dates import is_date
from data.reading.numerals import is_number

# Missing in any column
BLANKS = frozenset(
    {"", "na", "n/a", "n.a.", "nan", "nat", "null", "<na>", "?", "\\n"}
    | {"#n/a", "#na", "#div/0!", "#value!", "#ref!", "#num!", "#null!", "#name?"}
)
# Missing among numbers or dates, but a fair label among words
BLANKS_AMONG_NUMBERS = BLANKS | {"-", "--", "---", "–", "—", ".", "..", "none", "nil", "missing", "n.d.", "nd"}

_INVISIBLE = re.compile("[\ufeff\u200b\u200e\u200f\x00-\x08\x0e-\x1f\x7f]")


def tidy(text: str) -> str:
    """Without padding, line breaks or invisible characters, and with accents in one form."""
    if text.isascii() and text.isprintable() and " " not in text:
        return text
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())


def kind(text: str) -> Literal["blank", "value", "word"]:
    """A value is a number or a date."""
    return _kind(tidy(text[:80]))


@lru_cache(maxsize=4096)
def _kind(text: str) -> Literal["blank", "value", "word"]:
    if text.casefold() in BLANKS_AMONG_NUMBERS:
        return "blank"
    return "value" if is_number(text) or is_date(text) else "word"
