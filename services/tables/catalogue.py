"""Every table that a lab can take, by the key that stands for it in links."""

from functools import cache

from data.bundled import BUNDLED, bundled_table
from data.table import Table
from models.errors import CannotFit
from services.keys import label
from services.process import code_version


def public_tables() -> dict[str, str]:
    """Key → title. Uploads are never listed."""
    return {key: about.title for key, about in BUNDLED.items()}


def open_table(key: str) -> Table:
    if key in BUNDLED:
        return _bundled(key)
    raise CannotFit("There is no such table.")


def course_table(name: str) -> Table | None:
    return None


@cache
def _bundled(key: str) -> Table:
    table = bundled_table(key)
    label(table, f"{key} {code_version()}")
    return table
