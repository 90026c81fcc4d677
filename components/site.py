"""Pages that are not labs. Their modules register them on import, as labs do."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from dash import html


@dataclass(frozen=True)
class SitePage:
    path: str
    title: str
    build: Callable[[], Any]  # called for each visit; a page reads its query in a callback, from dcc.Location
    in_menu: bool


_PAGES: dict[str, SitePage] = {}


def register_page(path: str, title: str, build: Callable[[], Any], *, in_menu: bool = False) -> None:
    _PAGES[path] = SitePage(path, title, build, in_menu)


def hero(title: Any, lead: str) -> html.Header:
    return html.Header([html.H1(title), html.P(lead)], className="hero")


def site_pages() -> list[SitePage]:
    return list(_PAGES.values())
