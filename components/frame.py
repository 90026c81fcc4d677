"""The page of a lab, built from its declaration. assets/js/lab.mjs brings it to life."""

import json
from itertools import groupby
from typing import Any

import dash_bootstrap_components as dbc
from dash import get_relative_path, html

from services.lab import PARTS, Lab, Preset, Tab
from services.prose import lesson_source, render
from services.settings import Player, Setting


def lab_page(lab: Lab) -> html.Div:
    hooks = {"data-lab": lab.path, "data-state": "busy", "data-frame": 0, "data-spec": json.dumps(_spec(lab))}
    stage = html.Div([_controls(lab), _centre(lab), _side()], className="stage")
    # The key makes React build a new page for another lab, and not reuse elements that scripts have filled.
    return html.Div([_header(lab), stage, _reading(lab)], className="lab", key=lab.path, id=f"lab{lab.path}", **hooks)


def _spec(lab: Lab) -> dict[str, Any]:
    return {
        "live": get_relative_path(f"/live{lab.path}"),
        "export": get_relative_path(f"/export{lab.path}"),
        "settings": [
            {"name": each.name, "label": each.label, "resetsWith": each.resets_with, **each.domain(), **each.widget()}
            for each in lab.all_settings
        ],
        "tabs": {
            tab.key: {"lesson": render(lesson_source(lab, tab.key)), "wideSide": tab.wide_side, "opensIn": tab.opens_in}
            for tab in lab.tabs
        },
    }


def _header(lab: Lab) -> html.Header:
    title = html.Div([html.P(f"{PARTS[lab.part]} · {lab.title}", className="eyebrow"), html.H1(lab.question)])
    tabs = [_setter(tab.title, "tab", tab.key) for tab in lab.tabs] if len(lab.tabs) > 1 else []
    downloads = [
        html.A(label, className="dropdown-item", href="#", download="", **{"data-export": form})
        for form, label in (("csv", "Data (CSV)"), ("json", "Results (JSON)"), ("py", "Python script"))
    ]
    tools = [
        html.Button("Reset", className="btn btn-sm tool", **{"data-action": "reset"}),
        dbc.DropdownMenu(downloads, label="Export", size="sm", align_end=True, toggle_class_name="tool", color="none"),
    ]
    switch = html.Div(tabs, className="segmented tabs", role="group", hidden=not tabs, **{"aria-label": "Experiment"})
    return html.Header([title, switch, html.Div(tools, className="tools")], className="lab-header")


def _setter(label: str, name: str, value: str) -> html.Button:
    return html.Button(label, **{"data-sets": name, "data-value": value})


def _controls(lab: Lab) -> html.Section:
    shown = [setting for setting in lab.settings if not setting.hidden and not isinstance(setting, Player)]
    groups = ["", *dict.fromkeys(setting.group for setting in shown)]
    children = []
    for group, members in groupby(sorted(shown, key=lambda each: groups.index(each.group)), lambda each: each.group):
        controls = [_control(setting) for setting in members]
        children += [html.Details([html.Summary(group), *controls], hidden=True)] if group else controls
    hint = html.P(className="hint", **{"aria-hidden": "true"})
    return html.Section(
        [html.Div(children, className="control-list"), hint], className="controls box", **{"aria-label": "Settings"}
    )


def _control(setting: Setting) -> html.Div:
    """Filled with native inputs by controls.mjs: a Dash component would re-render React on every step of a drag."""
    return html.Div(className="control", hidden=True, **{"data-control": setting.name, "data-help": setting.help})


def _centre(lab: Lab) -> html.Div:
    views = html.Div(
        [_setter("2-D", "view", "2d"), _setter("3-D", "view", "3d")],
        className="segmented views",
        role="group",
        hidden=True,
        **{"aria-label": "View"},
    )
    waiting = html.Div(
        [html.Span(), html.Progress(max="1"), html.Button(className="btn btn-sm tool", **{"data-action": "job"})],
        className="waiting",
        role="status",
        hidden=True,
    )
    picture = html.Div(
        [
            html.Div(className="place", **{"data-place": "main"}),
            views,
            waiting,
            html.P(className="problem", role="alert", hidden=True),
        ],
        className="picture",
    )
    players = [_control(setting) for setting in lab.settings if isinstance(setting, Player)]
    return html.Div(
        [
            html.Div([picture, *players], className="main box"),
            html.Div(className="place row-of-panels", **{"data-place": "under"}),
            html.Div([html.P(className="sentence"), html.Div(className="notices", role="status")], className="caption"),
        ],
        className="centre",
    )


def _side() -> html.Div:
    return html.Div(
        [html.Dl(className="readouts box"), html.Div(className="place", **{"data-place": "side"})], className="side"
    )


def _reading(lab: Lab) -> html.Div:
    lesson = html.Article([html.Div(className="equation", tabIndex=0), html.Div(className="lesson")], className="box")
    return html.Div([lesson, html.Div([_presets(tab) for tab in lab.tabs])], className="reading")


def _presets(tab: Tab) -> html.Section:
    def button(preset: Preset) -> html.Button:
        settings = json.dumps({"tab": tab.key, **preset.settings})
        return html.Button([html.Strong(preset.title), html.Span(preset.look_for)], **{"data-preset": settings})

    return html.Section(
        [html.H2("Try this"), *map(button, tab.presets)], className="presets", hidden=True, **{"data-tab": tab.key}
    )
