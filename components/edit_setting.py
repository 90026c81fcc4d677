"""The setting that holds a student's edits to the points."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

from data.edits import LONGEST, read_edits, within_limit
from services.settings import BadValue, Text, Values


@dataclass(frozen=True)
class EditList(Text):
    """The browser appends a record for each gesture. The value is the shortest text with the same effect."""

    _: KW_ONLY
    longest: int = LONGEST

    def parse(self, text: str, earlier: Values) -> Any:
        if not text:
            return ""
        try:
            edits = read_edits(text[: 8 * LONGEST])
        except ValueError:
            raise self._refuse(text, "as Glassbox wrote it (was the link cut short?)", "") from None
        kept = within_limit(edits)
        if kept != edits or len(text) > 8 * LONGEST:
            cause = f"The link is full: it holds edits to {len(kept.points)} points, and later ones are left out"
            raise BadValue(cause, kept.text())
        return edits.text() if edits.points else ""
