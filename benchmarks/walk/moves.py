"""What the walk does. Its seed and its tables are drawn anew, so nothing can have been tuned to them."""

import io
import random
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import pandas as pd

from benchmarks.suites.tables import made_up_csv
from components.table_links import lab_links
from scripts.corners import Corner, corners
from services import runtime
from services.lab import Lab, all_labs
from services.settings import Number
from services.tables.catalogue import open_table

TABLE_ROWS = 20_000


def moves(paths: Sequence[str]) -> dict[str, list[Corner]]:
    """By kind, in the order of the labs and their tabs."""
    seed = random.randrange(1000, 9000)
    labs = [lab for lab in all_labs() if not paths or lab.path in paths]
    tabs = [(lab, tab.key) for lab in labs for tab in lab.tabs]
    links = _links_to_new_tables(seed)
    return {
        "flat": [corner for lab, tab in tabs for corner in corners(lab, tab, seed=seed, view="2d")],
        "solid": [corner for lab, tab in tabs for corner in _sliders(lab, tab=tab, seed=seed + 1, view="3d")],
        "table": [
            corner
            for lab in labs
            for given in links.get(lab.path, ())
            for corner in _sliders(lab, **{"tab": lab.tabs[0].key} | given | {"seed": seed, "view": "2d"})
        ],
    }


def _sliders(lab: Lab, tab: str, **given: Any) -> Iterator[Corner]:
    return (corner for corner in corners(lab, tab, **given) if isinstance(corner.control, Number))


def _links_to_new_tables(seed: int) -> dict[str, list[dict[str, str]]]:
    """For each lab, the settings with which the data page would open it. Only labs for series get the dated table."""
    folder = runtime.current().config.course_folder / "data"
    folder.mkdir(parents=True, exist_ok=True)
    plain = pd.read_csv(io.BytesIO(made_up_csv(TABLE_ROWS, seed=seed)))
    dated = plain.drop(columns="kind").assign(day=pd.date_range("1960-01-01", periods=TABLE_ROWS))
    links: dict[str, list[dict[str, str]]] = {}
    for name, table in (("plain.csv", plain), ("dated.csv", dated)):
        table.to_csv(folder / name, index=False)
        served = set(links)
        for address in (urlsplit(link["address"]) for link in lab_links(open_table(name))):
            if address.path not in served:
                links.setdefault(address.path, []).append(dict(parse_qsl(address.query)))
    return links
