"""One module for each lab, in a folder for each part. Importing a module registers its lab."""

import importlib
import pkgutil
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import dash

from components.frame import lab_page
from components.site import site_pages
from pages.home import home_page, missing_page
from services.lab import all_labs


def load_labs() -> None:
    for module in pkgutil.walk_packages(__path__, f"{__name__}."):
        importlib.import_module(module.name)


def register_pages() -> None:
    """Needs the Dash app to exist."""
    _register("home", "/", "Glassbox", cache(home_page))
    _register("not_found_404", "/404", "Not found · Glassbox", cache(missing_page))
    for page in site_pages():
        _register(page.path, page.path, f"{page.title} · Glassbox", page.build)
    for lab in all_labs():
        _register(lab.path, lab.path, f"{lab.title} · Glassbox", cache(partial(lab_page, lab)))


def _register(name: str, path: str, title: str, build: Callable[[], Any]) -> None:
    # Dash passes the query as keywords. A lab reads it in the browser, and sends it through the live loop.
    dash.register_page(name, path=path, name=title, title=title, layout=lambda **query: build())
