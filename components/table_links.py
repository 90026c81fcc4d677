"""The ways into the labs with one table. A lab is on the list by having declared `table_settings`."""

from collections.abc import Callable
from functools import cache
from urllib.parse import urlencode

from components.data_settings import chosen_classes
from components.table_settings import TableChoice, Way
from data.table import Table
from data.telling_pair import telling_pair
from models.errors import CannotFit
from services.lab import PARTS, Lab, all_labs
from services.settings import resolve


def lab_links(table: Table) -> list[dict[str, str]]:
    @cache
    def pair(target: str, classes: tuple[str, ...], seed: int) -> dict[str, str]:
        try:
            return dict(zip(("x1", "x2"), telling_pair(table, target, classes, seed), strict=True))
        except CannotFit:  # the lab will say why
            return {}

    return [link for lab in all_labs() for link in _links(lab, table, pair)]


def ways_in(lab: Lab) -> list[Way]:
    return [way for setting in lab.settings if isinstance(setting, TableChoice) for way in setting.ways]


def _links(lab: Lab, table: Table, pair: Callable[..., dict[str, str]]) -> list[dict[str, str]]:
    ways = [way for way in ways_in(lab) if way.suits(table)]
    links = {}
    for way in ways:
        settings = {**way.settings, "table": table.key}
        resolved = resolve(lab.all_settings, settings)
        s, draws_two = resolved.values, "x1" in resolved.applicable
        if draws_two:
            settings |= pair(s.target, chosen_classes(s), s.seed)
        tab = lab.tab(s.tab)
        links[tab.key] = {
            "address": f"{lab.path}?{urlencode(settings)}",
            "part": PARTS[lab.part],
            "title": lab.title if tab is lab.tabs[0] else f"{lab.title}: {tab.title}",
            "question": lab.question,
            "uses": "two columns" if draws_two else "all columns",
        }
    return list(links.values())
