"""The server's half of the live loop: settings in, everything that the page shows out."""

import time
from functools import cache, lru_cache
from typing import Any

from pydantic import BaseModel, Field

from services.challenges import judge
from services.evaluate import evaluate, link_notices
from services.lab import Lab, find_lab
from services.prose import SLOT, lesson_source, typeset
from services.settings import Choice, Resolved, resolve
from services.stages import Visit
from services.turnstile import let_others_pass
from services.view import Twin, View, show
from services.wire import Part, encode

FILM_SECONDS = 0.12  # a batch of frames ends after this long, so that the film can begin


class LiveRequest(BaseModel):
    settings: dict[str, str | bool | float] = Field(default_factory=dict, max_length=200)
    visitor: str = Field("", max_length=64)  # one per open page
    held: set[str] = Field(default_factory=set, max_length=5000)
    settled: bool = True
    cancelled: bool = False
    polling: bool = False  # nothing has changed: the page asks how its job is getting on
    webgl: bool = True
    pinned: dict[str, str | bool | float | None] = Field(default_factory=dict, max_length=100)  # earlier readouts
    challenge: tuple[str, int] | None = None  # tab and position
    # Further values of the player, each of which gets a reply of its own
    player: str = ""
    steps: list[int] = Field(default_factory=list, max_length=120)


def answer(lab: Lab, request: LiveRequest) -> bytes:
    """A JSON list of replies: one, or one for each step that there was time for."""
    started = time.perf_counter()
    if not request.steps:
        visit = Visit(request.visitor, request.settled, request.cancelled)
        return encode([_reply(lab, request.settings, visit, request)], request.held)
    replies = []
    for step in request.steps:
        settings = request.settings | {request.player: step}
        replies.append(encode(_reply(lab, settings, Visit(request.visitor, False), request), request.held))
        if time.perf_counter() - started > FILM_SECONDS:
            break
        let_others_pass()
    return b"[" + b",".join(replies) + b"]"


def _reply(lab: Lab, raw: dict[str, Any], visit: Visit, request: LiveRequest) -> dict[str, Any]:
    resolved = resolve(lab.all_settings, raw)
    outcome = evaluate(lab, resolved.values, visit)
    return {
        "values": vars(resolved.values),
        "given": resolved.given,
        "corrections": link_notices(resolved),
        "controls": Part(_controls(lab, resolved)),
        "job": _job(visit),
        "putOff": visit.put_off,
        "problem": outcome.problem,
        "serverFault": outcome.server_fault,
        "view": outcome.view and _view(lab, resolved, outcome.view, request),
        "challenge": _challenge(lab, request, resolved, None if visit.waiting_for or visit.put_off else outcome.view),
    }


def _controls(lab: Lab, resolved: Resolved) -> dict[str, Any]:
    options = {
        setting.name: list(setting.options_for(resolved.values).items())
        for setting in lab.settings
        if isinstance(setting, Choice) and setting.narrow and setting.name in resolved.applicable
    }
    return {"applicable": resolved.applicable, "options": options}


def _challenge(lab: Lab, request: LiveRequest, resolved: Resolved, view: View | None) -> dict[str, Any] | None:
    for tab in lab.tabs if request.challenge else ():
        for position, challenge in enumerate(tab.challenges):
            if (tab.key, position) == request.challenge:
                return judge(lab, tab.key, challenge, resolved, view)
    return None


def _job(visit: Visit) -> dict[str, Any] | None:
    if not visit.waiting_for:
        return None
    titles, shares = zip(*visit.waiting_for.values(), strict=True)
    return {"title": titles[0], "share": sum(shares) / len(shares)}


def _view(lab: Lab, resolved: Resolved, view: View, request: LiveRequest) -> dict[str, Any]:
    main = view.main
    if isinstance(main, Twin):
        main = main.solid() if resolved.values.view == "3d" and request.webgl else main.flat()
    places = {"main": {"main": main}, "side": view.side, "under": view.under}
    readouts = {readout.name: readout.text for readout in view.readouts}
    known = vars(resolved.values) | readouts | dict(view.slots)
    wanted = _lesson_slots(lab.path, resolved.values.tab) | _slots(view.equation)
    return {
        "panels": [
            {"name": name, "place": place, **panel.wire()}
            for place, panels in places.items()
            for name, panel in panels.items()
        ],
        "twin": isinstance(view.main, Twin),
        "readouts": [
            (each.name, each.label, readouts[each.name], each.value, each.change_from(request.pinned.get(each.name)))
            for each in view.readouts
        ],
        "sentence": view.sentence,
        "equation": Part(typeset(view.equation) if view.equation else ""),
        "slots": {name: show(known.get(name)) for name in wanted},
        "notices": list(view.notices),
        "marks": Part({name: list(marks.items()) for name, marks in view.marks.items()}),
        "lastStep": view.last_step,
    }


@lru_cache(maxsize=1024)
def _slots(text: str) -> frozenset[str]:
    return frozenset(SLOT.findall(text))


@cache
def _lesson_slots(path: str, tab: str) -> frozenset[str]:
    lab = find_lab(path)
    return _slots(lesson_source(lab, tab)) if lab else frozenset()
