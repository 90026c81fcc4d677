"""The home page and the not-found page."""

from itertools import groupby

from dash import dcc, get_asset_url, get_relative_path, html

from components.site import hero
from services.lab import PARTS, Lab, all_labs


def home_page() -> html.Div:
    lead = (
        "Neural networks, support vector machines and ensembles, fitted for real while you drag. "
        "Each lab answers one question with a picture that moves."
    )
    return html.Div([hero(["See inside the ", html.Span("black box")], lead), *_parts()], className="home")


def missing_page() -> html.Div:
    return html.Div(
        [hero("There is no lab at this address", "Here are the ones that exist."), *_parts()], className="home"
    )


def _parts() -> list[html.Section]:
    return [
        html.Section([html.H2(PARTS[part]), html.Div([_card(lab) for lab in labs], className="cards")])
        for part, labs in groupby(all_labs(), lambda lab: lab.part)
    ]


def picture_name(lab: Lab, theme: str) -> str:
    return f"pictures/{lab.path.strip('/').replace('/', '-')}-{theme}.webp"


def _card(lab: Lab) -> dcc.Link:
    # As backgrounds, only the pictures of the theme in use are fetched.
    pictures = [
        html.Div(
            className=f"card-picture {theme}",
            style={"backgroundImage": f"url({get_asset_url(picture_name(lab, theme))})"},
        )
        for theme in ("light", "dark")
    ]
    activities = sum(len(tab.challenges) + len(tab.questions) for tab in lab.tabs)
    progress = html.Small(**{"data-progress": lab.path, "data-of": activities})
    return dcc.Link(
        [*pictures, html.H3([lab.title, progress]), html.P(lab.question)],
        href=get_relative_path(lab.path),
        className="lab-card box",
    )
