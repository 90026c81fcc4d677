"""The page of a lab, built from its declaration. assets/js/lab.mjs brings it to life."""

import json
from itertools import groupby
from typing import Any

from dash import get_relative_path, html

from services.lab import PAGE_PARAMETERS, PARTS, Lab, Tab
from services.prose import lesson_source, render
from services.settings import Number, Player, Setting

POINTER_GROUP = "Without a mouse"


def lab_page(lab: Lab) -> html.Div:
    hooks = {"data-lab": lab.path, "data-state": "busy", "data-frame": 0, "data-spec": json.dumps(_spec(lab))}
    words = [html.P(className="sentence"), html.Div(className="notices", role="status")]
    caption = html.Div(words, className="caption", tabIndex=0)
    stage = html.Div([_controls(lab), _centre(lab), caption, _side()], className="stage")
    screen = html.Div([_header(lab), html.Div(className="banners"), stage], className="screen")
    # The key makes React build a new page for another lab, and not reuse elements that scripts have filled.
    return html.Div([screen, _reading(lab)], className="lab", key=lab.path, id=f"lab{lab.path}", **hooks)


def _spec(lab: Lab) -> dict[str, Any]:
    return {
        "path": lab.path,
        "title": lab.title,
        "live": get_relative_path(f"/live{lab.path}"),
        "export": get_relative_path(f"/export{lab.path}"),
        "pageParameters": PAGE_PARAMETERS,
        "settings": [
            {"name": each.name, "label": each.label, "resetsWith": each.resets_with, **each.domain(), **each.widget()}
            for each in lab.all_settings
        ],
        "tabs": {tab.key: _tab_spec(lab, tab) for tab in lab.tabs},
    }


def _tab_spec(lab: Lab, tab: Tab) -> dict[str, Any]:
    def public(declared: object, *names: str) -> dict[str, Any]:
        return {name: getattr(declared, name) for name in names}

    return {
        "lesson": render(lesson_source(lab, tab.key)),
        "wideSide": tab.wide_side,
        "opensIn": tab.opens_in,
        "challenges": [public(each, "goal", "start", "free", "hint", "explanation") for each in tab.challenges],
        "questions": [
            public(each, "prompt", "options", "answer", "before", "after", "explanation") for each in tab.questions
        ],
    }


def _tool(label: str, action: str, title: str = "") -> html.Button:
    return html.Button(label, className="btn btn-sm tool", title=title or None, **{"data-action": action})


def _switch(name: str, label: str, options: dict[str, str], *, hidden: bool) -> html.Div:
    buttons = [html.Button(text, **{"data-sets": name, "data-value": value}) for value, text in options.items()]
    return html.Div(buttons, className=f"segmented {name}s", role="group", hidden=hidden, **{"aria-label": label})


def _header(lab: Lab) -> html.Header:
    title = html.Div([html.P(f"{PARTS[lab.part]} · {lab.title}", className="eyebrow"), html.H1(lab.question)])
    tabs = _switch("tab", "Experiment", {tab.key: tab.title for tab in lab.tabs}, hidden=len(lab.tabs) == 1)
    tools = [_tool("Share", "share"), _tool("Export", "export"), _tool("Present", "present", "Full screen (P)")]
    return html.Header([title, tabs, html.Div(tools, className="tools")], className="lab-header")


def _controls(lab: Lab) -> html.Section:
    def group_of(setting: Setting) -> str:
        return POINTER_GROUP if setting.hidden else setting.group

    # What a gesture writes gets a slider too, so that the keyboard can reach it.
    shown = [
        each for each in lab.settings if not isinstance(each, Player) and (not each.hidden or isinstance(each, Number))
    ]
    groups = ["", *dict.fromkeys(each.group for each in shown), POINTER_GROUP]
    children = []
    for group, members in groupby(sorted(shown, key=lambda each: groups.index(group_of(each))), group_of):
        controls = [_control(setting) for setting in members]
        children += [html.Details([html.Summary(group), *controls], hidden=True)] if group else controls
    actions = [
        _tool("Reset", "reset", "Back to the opening settings"),
        _tool("New sample", "resample", "Draw another random seed"),
        _tool("Pin", "pin", "Keep this model as a ghost, to compare others with"),
    ]
    return html.Section(
        [
            html.Div(children, className="control-list"),
            html.P(className="hint", **{"aria-hidden": "true"}),
            html.Div(actions, className="actions"),
        ],
        className="controls box",
        **{"aria-label": "Settings"},
    )


def _control(setting: Setting) -> html.Div:
    """Filled with native inputs by controls.mjs: a Dash component would re-render React on every step of a drag."""
    return html.Div(className="control", hidden=True, **{"data-control": setting.name, "data-help": setting.help})


def _centre(lab: Lab) -> html.Div:
    waiting = [html.Span(), html.Progress(max="1", **{"aria-label": "Progress"}), _tool("", "job")]
    picture = html.Div(
        [
            html.Div(className="place", **{"data-place": "main"}),
            _switch("view", "View", {"2d": "2-D", "3d": "3-D"}, hidden=True),
            html.Div(waiting, className="waiting", role="status", hidden=True),
            html.P(className="problem", role="alert", hidden=True),
        ],
        className="picture",
    )
    players = [_control(setting) for setting in lab.settings if isinstance(setting, Player)]
    return html.Div(
        [
            html.Div([picture, *players], className="main box"),
            html.Div(className="place row-of-panels", **{"data-place": "under"}),
        ],
        className="centre",
    )


def _side() -> html.Div:
    panels = html.Div(className="place", **{"data-place": "side"})
    return html.Div([html.Dl(className="readouts box"), panels], className="side")


def _reading(lab: Lab) -> html.Div:
    lesson = html.Article([html.Div(className="equation", tabIndex=0), html.Div(className="lesson")], className="box")
    presets = [_presets(tab) for tab in lab.tabs]
    return html.Div([lesson, html.Div([*presets, _activities(lab)])], className="reading")


def _card(title: str, text: str, name: str, value: object) -> html.Button:
    return html.Button([html.Strong(title), html.Span(text)], **{f"data-{name}": json.dumps(value)})


def _presets(tab: Tab) -> html.Section:
    cards = [_card(each.title, each.look_for, "preset", {"tab": tab.key, **each.settings}) for each in tab.presets]
    return html.Section([html.H2("Try this"), *cards], className="presets", hidden=True, **{"data-tab": tab.key})


def _activities(lab: Lab) -> html.Section:
    cards = []
    for tab in lab.tabs:
        cards += [_card("Predict", each.prompt, "question", [tab.key, at]) for at, each in enumerate(tab.questions)]
        cards += [_card("Challenge", each.goal, "challenge", [tab.key, at]) for at, each in enumerate(tab.challenges)]
    return html.Section([html.H2("Check your understanding"), *cards], className="presets activities")
