"""The settings by which a lab takes any table (bundled, from the course folder or uploaded), and their loader."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

from data.bundled import BUNDLED
from data.selection import select_rows
from data.table import Table, Task
from models.dataset import Dataset
from models.errors import CannotFit
from services.settings import BadValue, Choice, Setting, Values, shorten
from services.stages import stage
from services.tables.catalogue import open_table, public_tables

_select = stage(select_rows)


@dataclass(frozen=True)
class Way:
    """One way in which a lab uses a table, for the links of the data page."""

    settings: Mapping[str, Any]  # the other settings that it takes
    task: Task | None
    series: bool

    def suits(self, table: Table) -> bool:
        if self.series and not table.roles.ordered:
            return False
        return self.task != "number" or any(table[name].type == "number" for name in table.chosen)


@dataclass(frozen=True)
class TableChoice(Choice):
    """Offers the public tables, and also takes the key of an upload."""

    _: KW_ONLY
    ways: Sequence[Way] = ()

    def parse(self, text: str, earlier: Values) -> Any:
        key = next((key for key in public_tables() if key.casefold() == text.casefold()), text)
        try:
            return open_table(key).key
        except CannotFit as problem:
            cause = f"{self.name} “{shorten(text)}” cannot be opened. {str(problem).rstrip('.')}"
            raise BadValue(cause, self.default_for(earlier)) from None


@dataclass(frozen=True)
class ColumnChoice(Choice):
    """Its options come from the chosen table, so a link may name one while the setting does not apply."""

    def options_for(self, earlier: Values) -> Mapping[str, str]:
        return self.narrow(earlier) if self.narrow else self.options


def table_settings(
    default: str | Callable[[Values], str] = "penguins",
    *,
    task: Task | None = None,
    series: bool = False,
    when: Callable[[Values], bool] | None = None,
    tabs: tuple[str, ...] = (),
    group: str = "",
    link: Mapping[str, Any] | None = None,
    among: Sequence[Setting] = (),
) -> list[Setting]:
    """`table` and `target`. `link` holds the settings that make `when` true, for the links of the data page.

    With `series`, that page offers the lab only for a table in time order.
    `among` is other settings, which come first. If they declare a table already, the two declarations become one.
    """
    table = TableChoice(
        "table",
        "Table",
        default,
        {key: about.title for key, about in BUNDLED.items()},
        help="A bundled table, one from the course folder, or your own from the data page.",
        style="select",
        narrow=_offered_tables,
        when=when,
        tabs=tabs,
        group=group,
        ways=[Way(({"tab": tabs[0]} if tabs else {}) | dict(link or {}), task, series)],
    )
    target = ColumnChoice(
        "target",
        "Predict",
        lambda s: _default_target(chosen_table(s), task),
        _targets(open_table(default), task) if isinstance(default, str) and default in BUNDLED else {},
        help="The column to predict. The table's other chosen columns are the features.",
        style="select",
        narrow=lambda s: _targets(chosen_table(s), task),
        when=when,
        tabs=tabs,
        group=group,
        resets_with=("table",),
    )
    ours: dict[str, Setting] = {"table": table, "target": target}
    merged = [_merged(ours.pop(each.name), each) if each.name in ours else each for each in among]
    return [*merged, *ours.values()]


def chosen_table(s: Values) -> Table:
    return open_table(s.table)


def load_rows(s: Values, *, seed: int | None = None, **how: Any) -> Dataset:
    """The chosen table with all its chosen columns. `how` goes to `select_rows`."""
    return _select(chosen_table(s), s.target, seed=getattr(s, "seed", 0) if seed is None else seed, **how)


def _merged(ours: Setting, theirs: Setting) -> Setting:
    either = replace(ours, tabs=(), when=lambda s: ours.applies(s) or theirs.applies(s))
    if isinstance(either, TableChoice) and isinstance(theirs, TableChoice):
        return replace(either, ways=[*theirs.ways, *either.ways])
    return either


def _offered_tables(s: Values) -> dict[str, str]:
    tables = public_tables()
    return tables if s.table in tables else tables | {s.table: shorten(chosen_table(s).title)}


def _targets(table: Table, task: Task | None) -> dict[str, str]:
    numbers = [name for name in table.chosen if table[name].type == "number"]
    return {name: shorten(name) for name in (numbers if task == "number" and numbers else table.chosen)}


def _default_target(table: Table, task: Task | None) -> str:
    targets = _targets(table, task)
    return table.roles.target if table.roles.target in targets else list(targets)[-1]
