"""The ways into the labs with one table. A lab is on the list by having declared `table_settings`."""

from urllib.parse import urlencode

from components.table_settings import TableChoice, Way
from data.table import Table
from services.lab import PARTS, Lab, all_labs
from services.settings import resolve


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
        tab = lab.tab(resolved.values.tab)
        links[tab.key] = {
            "address": f"{lab.path}?{urlencode(settings)}",
            "part": PARTS[lab.part],
            "title": lab.title if tab is lab.tabs[0] else f"{lab.title}: {tab.title}",
            "question": lab.question,
            "uses": "two columns" if "x1" in resolved.applicable else "all columns",
        }
    return list(links.values())
