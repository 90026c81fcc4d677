"""Panels without axes: tables and short notes."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from components.colors import BAD, GOOD, faded
from models.arrays import Ints
from services.prose import render
from services.view import show
from services.wire import Part


@dataclass(frozen=True)
class Table:
    """The first cell of each row is its heading. Cells are shown as text."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]
    _: KW_ONLY
    fills: Sequence[Sequence[str]] = ()  # a colour or "" for each cell
    strong: Sequence[int] = ()  # rows in bold

    def wire(self) -> dict[str, Any]:
        rows = [[show(cell) for cell in row] for row in self.rows]
        return {"kind": "table", "title": self.title, "table": Part(vars(self) | {"rows": rows})}


def confusion_table(counts: Ints, classes: Sequence[str], title: str = "Test points") -> Table:
    rows, fills = [], []
    for true, (name, row) in enumerate(zip(classes, counts.tolist(), strict=True)):
        shares = [count / max(sum(row), 1) for count in row]
        rows.append([name, *row])
        tints = [
            faded(GOOD if k == true else BAD, 0.1 + 0.3 * share) if share else "" for k, share in enumerate(shares)
        ]
        fills.append(["", *tints])
    return Table(title, ["true ↓ predicted →", *classes], rows, fills=fills)


@dataclass(frozen=True)
class Note:
    """Markdown with $maths$. It must be the project's own text: numbers and users' text go in «slots»."""

    title: str
    markdown: str
    slots: Mapping[str, Any] = field(default_factory=dict)

    def wire(self) -> dict[str, Any]:
        slots = {name: show(value) for name, value in self.slots.items()}
        return {"kind": "note", "title": self.title, "html": Part(render(self.markdown)), "slots": slots}
