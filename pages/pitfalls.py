"""/pitfalls: common mistakes, each with a lab that shows it and a lab that shows the fix."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from dash import dcc, get_relative_path, html

from components.site import hero, register_page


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


def pitfalls_page() -> html.Div:
    lead = (
        "Mistakes that look like good practice. Each opens a lab where you can watch it happen, and then put it right."
    )
    cards = [_card(number, pitfall) for number, pitfall in enumerate(PITFALLS, start=1)]
    return html.Div([hero("Pitfalls", lead), html.Div(cards, className="cards wide")], className="home")


def _card(number: int, pitfall: Pitfall) -> html.Article:
    def link(label: str, address: str) -> dcc.Link:
        return dcc.Link(label, href=get_relative_path(address), title=pitfall.title)

    return html.Article(
        [
            html.H2([html.Span(number), pitfall.title]),
            html.P([pitfall.why, " ", link("See the mistake", pitfall.mistake)]),
            html.P([pitfall.remedy, " ", link("See the fix", pitfall.fix)]),
        ],
        className="pitfall box",
    )


register_page("/pitfalls", "Pitfalls", pitfalls_page, in_menu=True)
