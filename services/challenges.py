"""Checking a challenge against the live model."""

from typing import Any

from services.lab import Challenge, Lab
from services.settings import Player, Resolved, Values, resolve
from services.view import View


def judge(lab: Lab, tab: str, challenge: Challenge, resolved: Resolved, view: View | None) -> dict[str, Any]:
    """`view` is None unless the model is finished. `strayed` names the settings that the challenge holds fixed."""
    free = {name: value for name, value in resolved.given.items() if name in (*challenge.free, "view")}
    allowed = resolve(lab.all_settings, {"tab": tab, **challenge.start, **free}).values
    strayed = []
    for setting in lab.all_settings:
        have, want = getattr(resolved.values, setting.name), getattr(allowed, setting.name)
        if isinstance(setting, Player) and view and view.last_step is not None:
            have, want = min(have, view.last_step), min(want, view.last_step)
        if have != want and setting.name in resolved.applicable:
            strayed.append(setting.label)
    if strayed or view is None or view.problem:
        return {"solved": False, "strayed": strayed}
    facts = Values(**vars(resolved.values) | {readout.name: readout.value for readout in view.readouts})
    try:
        return {"solved": bool(challenge.solved(facts)), "strayed": []}
    except (AttributeError, TypeError):  # a readout that the goal speaks of does not exist at these settings
        return {"solved": False, "strayed": []}
