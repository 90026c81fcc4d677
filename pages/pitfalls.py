"""/pitfalls: common mistakes, each with a lab that shows it and a lab that shows the fix."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import parse_qsl

from dash import dcc, get_relative_path, html

from components.site import hero, register_page
from services.lessons import UNLISTED, Lesson, Step


@dataclass(frozen=True)
class Pitfall:
    title: str
    why: str
    mistake: str  # a lab link
    remedy: str
    fix: str  # a lab link


PITFALLS = [
    Pitfall(**entry) for entry in tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))["pitfall"]
]


def _step(title: str, link: str, notes: str) -> Step:
    path, _, query = link.partition("?")
    return Step(title, 0, path, dict(parse_qsl(query, keep_blank_values=True)), [notes])


# As a lesson, each picture has its explanation above it, and the fix is one click from the mistake.
_TOUR = UNLISTED["common-pitfalls"] = Lesson("common-pitfalls", "pitfalls.toml", "Pitfalls")
for _each in PITFALLS:
    _TOUR.steps.append(_step(f"Mistake: {_each.title}", _each.mistake, _each.why))
    _TOUR.steps.append(_step(f"The fix for: {_each.title}", _each.fix, _each.remedy))


def addresses(pitfall: Pitfall) -> tuple[str, str]:
    """Of the mistake, and of the fix."""
    before = 2 * PITFALLS.index(pitfall)
    return _TOUR.address_of(before + 1), _TOUR.address_of(before + 2)


def pitfalls_page() -> html.Div:
    lead = (
        "Mistakes that look like good practice. Each opens a lab where you can watch it happen, and then put it right."
    )
    cards = [_card(number, pitfall) for number, pitfall in enumerate(PITFALLS, start=1)]
    return html.Div([hero("Pitfalls", lead), html.Div(cards, className="cards wide")], className="home")


def _card(number: int, pitfall: Pitfall) -> html.Article:
    def link(label: str, address: str) -> dcc.Link:
        return dcc.Link(label, href=get_relative_path(address), title=pitfall.title)

    mistake, fix = addresses(pitfall)
    return html.Article(
        [
            html.H2([html.Span(number), pitfall.title]),
            html.P([pitfall.why, " ", link("See the mistake", mistake)]),
            html.P([pitfall.remedy, " ", link("See the fix", fix)]),
        ],
        className="pitfall box",
    )


register_page("/pitfalls", "Pitfalls", pitfalls_page, in_menu=True)
