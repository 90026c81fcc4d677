"""The shipped lectures, homework and pitfalls, and search."""

from urllib.parse import parse_qsl, urlsplit

import pytest

from pages.pitfalls import PITFALLS
from pages.search import find
from services.config import ROOT
from services.lessons import read_lesson

LESSONS = [read_lesson(path) for path in sorted((ROOT / "data" / "lessons").glob("*.md"))]


def test_three_lectures_end_in_two_checkpoints_and_eight_exercises_have_solutions():
    assert [fault for lesson in LESSONS for fault in lesson.faults] == []
    lectures, sheets = ([each for each in LESSONS if each.homework == kind] for kind in (False, True))
    assert (len(lectures), len(sheets), len(PITFALLS)) == (3, 8, 24)
    assert all(step.options and step.solution for lecture in lectures for step in lecture.steps[-2:])
    assert all(step.solution for sheet in sheets for step in sheet.steps)


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.name)
def test_every_step_opens_on_a_model(view, client, lesson):
    for step in lesson.steps:
        shown = view(step.path, **step.settings)
        assert shown.sentence and not shown.problem, step.title
    assert ("solution" in client.get(f"/lessons/{lesson.name}.json").json["steps"][0]) != lesson.homework


@pytest.mark.parametrize("pitfall", PITFALLS, ids=lambda pitfall: pitfall.title)
def test_a_pitfall_opens_its_mistake_and_a_fix_that_differs(view, client, pitfall):
    def opened(address):
        link = urlsplit(address)
        settings = dict(parse_qsl(link.query))
        view(link.path, **settings)  # finishes any job
        return client.post(f"/live{link.path}", json={"settings": settings}).json[0]

    mistake, fix = opened(pitfall.mistake), opened(pitfall.fix)
    assert (mistake["view"] or mistake["problem"]) and not fix["problem"]
    assert fix["view"] and fix["view"] != mistake["view"]


@pytest.mark.parametrize(
    ("query", "address"),
    [
        ("MERCER", "/svm/kernels"),
        ("out of bag", "/ensembles/"),
        ("Nystrom", "/svm/scaling"),
        ("adam", "/networks/optimizers"),
        ("γ", "/svm/"),
        ("gamma", "/svm/"),
        ("random forests", "/ensembles/forest"),
        ("regularisation", "/networks/playground"),
        ("kernal", "/svm/kernels"),
        ("confusion matrix", "/evaluation/metrics"),
        ("ROC", "/svm/surface"),
    ],
)
def test_search_finds_labs_by_their_terms(query, address):
    assert any(entry.address.startswith(address) for entry, _ in find(query)[:3])
