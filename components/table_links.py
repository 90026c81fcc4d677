"""The ways into the labs with one table. A lab is on the list by having declared `table_settings`."""

from contextlib import suppress
from urllib.parse import urlencode

from components.data_settings import chosen_classes
from components.table_settings import TableChoice, Way
from data.table import Table
from data.telling_pair import telling_pair
from models.errors import CannotFit
from services.lab import PARTS, Lab, all_labs
from services.settings import resolve
from services.stages import stage

_pair = stage(telling_pair)


def lab_links(table: Table) -> list[dict[str, str]]:
    return [link for lab in all_labs() for link in _links(lab, table)]


def ways_in(lab: Lab) -> list[Way]:
    return [way for setting in lab.settings if isinstance(setting, TableChoice) for way in setting.ways]


def _links(lab: Lab, table: Table) -> list[dict[str, str]]:
    ways = [way for way in ways_in(lab) if way.suits(table)]
    links = {}
    for way in ways:
        settings = {**way.settings, "table": table.key}
        resolved = resolve(lab.all_settings, settings)
        s, draws_two = resolved.values, "x1" in resolved.applicable
        if draws_two:
            with suppress(CannotFit):  # the lab will say why
                settings["x1"], settings["x2"] = _pair(table, s.target, chosen_classes(s), s.seed)
        tab = lab.tab(s.tab)
        links[tab.key] = {
            "address": f"{lab.path}?{urlencode(settings)}",
            "part": PARTS[lab.part],
            "title": lab.title if tab is lab.tabs[0] else f"{lab.title}: {tab.title}",
            "question": lab.question,
            "uses": "two columns" if draws_two else "all columns",
        }
    return list(links.values())
