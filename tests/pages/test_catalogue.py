"""What must hold for every lab. A new lab is covered by being registered."""

import json
import math
import runpy

import pytest

from scripts.corners import corners
from scripts.reference import FILE, reference
from services.lab import all_labs
from services.live import LiveRequest, answer
from services.prose import SLOT, lesson_source, render
from services.view import Twin

TABS = [pytest.param(lab, tab, id=f"{lab.path}:{tab.key}") for lab in all_labs() for tab in lab.tabs]
# At full size, these tabs' plain scikit-learn scripts would take a minute between them.
SMALLER_EXPORTS = {
    ("/evaluation/compare", "compare"): {"folds": 3, "repeats": 1, "rows": 100},
    ("/cases/health", "compare"): {"folds": 3, "rows": 100},
    ("/cases/health", "forest"): {"trees": 30},
    ("/cases/forecasting", "splits"): {"seeds": 2},
    ("/cases/letters", "letters"): {"n": 3000},
}


def cases(kind):
    return [
        pytest.param(lab, tab, item, id=f"{lab.path}:{tab.key}:{number}")
        for lab in all_labs()
        for tab in lab.tabs
        for number, item in enumerate(getattr(tab, kind))
    ]


def reply(lab, **settings):
    """As during a drag: work that is a job is left out unless it is cached."""
    return json.loads(answer(lab, LiveRequest(settings=settings, settled=False)))[0]


def assert_picture_or_explanation(answered, settings):
    assert not answered["corrections"], settings
    if not (answered["problem"] or answered["putOff"]):
        words = " ".join([answered["view"]["sentence"], *answered["view"]["notices"]])
        assert answered["view"]["sentence"], settings
        assert not {"nan", "nan%", "inf", "None"} & {word.strip(".,;:()+-−") for word in words.split()}, words


@pytest.mark.parametrize(("lab", "tab"), TABS)
def test_opens_on_a_picture_with_every_slot_filled(view, lab, tab):
    shown = view(lab.path, tab=tab.key)
    assert not shown.problem and shown.sentence and shown.readouts and tab.presets
    known = {setting.name for setting in lab.all_settings} | {each.name for each in shown.readouts} | set(shown.slots)
    lesson = lesson_source(lab, tab.key)
    assert set(SLOT.findall(lesson + shown.equation)) <= known
    assert "$" not in render(lesson) and "<mi>\\" not in render(lesson), "mathematics that was not typeset"
    for form in ("2d", "3d") if isinstance(shown.main, Twin) else ("2d",):
        drawn = reply(lab, tab=tab.key, view=form)["view"]
        assert drawn["panels"][0]["name"] == "main"
        assert "<mi>\\" not in drawn["equation"]["content"]


@pytest.mark.parametrize(("lab", "tab"), TABS)
def test_each_end_of_each_control_gives_a_picture_or_an_explanation(view, lab, tab):
    view(lab.path, tab=tab.key)
    for corner in corners(lab, tab.key):
        assert_picture_or_explanation(reply(lab, **corner.settings), corner.settings)


@pytest.mark.parametrize(("lab", "tab", "preset"), cases("presets"))
def test_preset_opens(view, lab, tab, preset):
    settings = {"tab": tab.key, **preset.settings}
    view(lab.path, **settings)
    assert_picture_or_explanation(reply(lab, **settings), settings)


@pytest.mark.parametrize("lab", all_labs(), ids=lambda lab: lab.path)
def test_has_two_challenges_and_a_question(lab):
    assert sum(len(tab.challenges) for tab in lab.tabs) >= 2
    assert any(tab.questions for tab in lab.tabs)


@pytest.mark.parametrize(("lab", "tab", "challenge"), cases("challenges"))
def test_challenge_fails_at_first_and_its_solution_solves_it(readouts, lab, tab, challenge):
    start = {"tab": tab.key, **challenge.start}
    assert set(challenge.solution) <= set(challenge.free) <= {setting.name for setting in lab.settings}
    assert not challenge.solved(readouts(lab.path, **start))
    assert challenge.solved(readouts(lab.path, **start | challenge.solution))


@pytest.mark.parametrize(("lab", "tab", "question"), cases("questions"))
def test_question_has_the_answer_that_the_model_gives(readouts, lab, tab, question):
    before = {"tab": tab.key, **question.before}
    assert 0 <= question.answer < len(question.options)
    assert question.holds(readouts(lab.path, **before), readouts(lab.path, **before | question.after))


@pytest.mark.parametrize(("lab", "tab"), TABS)
def test_exports_agree_with_the_readouts(view, export, lab, tab, tmp_path, monkeypatch, capsys):
    given = {"tab": tab.key} | SMALLER_EXPORTS.get((lab.path, tab.key), {})
    shown = {readout.name: readout for readout in view(lab.path, **given).readouts}
    assert set(export(f"{lab.path}.json", **given).json["readouts"]) == set(shown)
    assert len(export(f"{lab.path}.csv", **given).text.splitlines()) > 1

    source = export(f"{lab.path}.py", **given).text
    assert not any(f"from {package}" in source for package in ("models", "services", "components", "data", "pages"))
    (tmp_path / "lab.py").write_text(source, encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    capsys.readouterr()
    runpy.run_path("lab.py", run_name="__main__")
    printed = dict(line.split(": ", 1) for line in capsys.readouterr().out.splitlines())
    assert printed and set(printed) <= set(shown)
    for name, text in printed.items():
        value = shown[name].value
        if isinstance(value, str | bool) or value is None:
            assert text == str(value), name
        elif not shown[name].timing:
            assert math.isclose(float(text), value, rel_tol=1e-4, abs_tol=1e-9), name


def test_the_reference_is_up_to_date():
    assert FILE.read_text(encoding="utf-8") == reference(), "run `make reference`"
