"""Random valid settings in every lab. Jobs are left out, as during a drag, unless pytest is given --deep."""

import json
import math
import random
import time
import urllib.request

import pytest

from scripts.serving import serving
from services.evaluate import evaluate
from services.lab import all_labs
from services.live import LiveRequest, answer
from services.settings import Choice, Integer, Number, Toggle, resolve
from services.stages import Visit


@pytest.fixture(scope="module")
def elsewhere():
    with serving(GLASSBOX_WEB_WORKERS="1", GLASSBOX_JOB_WORKERS="1", PYTHONHASHSEED="7") as server:
        yield server


def any_value(rng, setting, earlier):
    if isinstance(setting, Choice):
        return rng.choice(list(setting.options_for(earlier)) or [setting.default_for(earlier)])
    if isinstance(setting, Toggle):
        return rng.random() < 0.5
    low, high = setting.low, setting.high
    inside = low * (high / low) ** rng.random() if setting.log else rng.uniform(low, high)
    value = rng.choice([low, high, inside, inside, inside])
    return round(value) if isinstance(setting, Integer) else value


def any_settings(rng, lab, tab):
    given, share = {"tab": tab, "view": rng.choice(["2d", "3d"])}, rng.choice([0.3, 0.6, 1])
    for setting in lab.settings:
        state = resolve(lab.all_settings, given)
        if setting.name in state.applicable and isinstance(setting, Number | Choice | Toggle) and rng.random() < share:
            given[setting.name] = any_value(rng, setting, state.values)
    return given


def finished(ask):
    while (reply := json.loads(ask())[0])["job"]:
        time.sleep(0.05)
    return reply


@pytest.mark.parametrize(
    ("lab", "tab"), [pytest.param(lab, tab.key, id=f"{lab.path}:{tab.key}") for lab in all_labs() for tab in lab.tabs]
)
def test_finite_readouts_or_an_explanation_and_the_same_everywhere(request, elsewhere, lab, tab):
    deep = request.config.getoption("--deep")
    rng = random.Random(f"{lab.path} {tab}")
    for _ in range(20 if deep else 6):
        given = any_settings(rng, lab, tab)
        asked = LiveRequest(settings=given, settled=deep, visitor="any")
        first = finished(lambda asked=asked: answer(lab, asked.model_copy(deep=True)))
        assert not first["corrections"] and not first["serverFault"], given
        if first["putOff"]:
            continue
        shown = evaluate(lab, resolve(lab.all_settings, given).values, Visit("any", deep)).view
        assert first["problem"] or shown.sentence, given
        if shown:
            numbers = {each.name: each.value for each in shown.readouts if isinstance(each.value, float)}
            assert all(map(math.isfinite, numbers.values())) or shown.notices or shown.problem, (given, numbers)
            words = {word.strip(".,;:()+-−%×") for word in " ".join([shown.sentence, *shown.notices]).split()}
            assert not words & {"nan", "inf", "None"}, (given, shown.sentence)

        post = urllib.request.Request(f"{elsewhere.url}/live{lab.path}", asked.model_dump_json().encode())
        cached = finished(lambda asked=asked: answer(lab, asked.model_copy(deep=True)))
        remote = finished(lambda post=post: urllib.request.urlopen(post).read())
        assert cached == first, given
        if remote["putOff"]:  # an earlier test left this job's result in this process alone
            continue
        if timings := {each.name for each in shown.readouts if each.timing} if shown else set():
            first, remote = (
                [row for row in each["view"]["readouts"] if row[0] not in timings] for each in (first, remote)
            )
        assert remote == first, given
