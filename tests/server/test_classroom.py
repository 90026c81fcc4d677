"""The load benchmark measures what it says, and a crowd that drags is paced."""

import asyncio
import math
import time

import pytest

from benchmarks.classroom.page import Page, Record, browser_session
from benchmarks.classroom.runs import SURFACE, Lecture
from benchmarks.classroom.students import HABITS, HEAVY_JOB
from scripts.serving import chromium, serving
from services.lab import find_lab
from services.pacing import SHARE, Pacer
from services.settings import Number, Player, resolve


def simulate_drags(monkeypatch, pages, cost=0.004):
    """The share of one worker that they take, and how many frames each gets."""
    now, pacer, due, frames = [0.0], Pacer(), dict.fromkeys(range(pages), 0.0), [0] * pages
    monkeypatch.setattr(time, "perf_counter", lambda: now[0])
    while now[0] < 10:
        page = min(due, key=due.get)
        now[0] = max(now[0], due[page]) + cost
        due[page] = now[0] + pacer.pause(str(page), due[page], cost)
        frames[page] += 1
    return sum(frames) * cost / now[0], frames


def test_a_crowd_that_drags_leaves_most_of_a_worker_and_two_pages_are_not_paced(monkeypatch):
    assert simulate_drags(monkeypatch, 2)[0] == pytest.approx(1)
    for pages in (3, 10, 40):
        taken, frames = simulate_drags(monkeypatch, pages)
        assert taken == pytest.approx(SHARE, abs=0.04) and max(frames) - min(frames) <= 2


def test_a_single_change_in_a_crowd_is_not_paced():
    pacer = Pacer()
    pauses = [pacer.pause(f"dragging {page % 5}", 0, 0.1) for page in range(10)]
    assert pauses[-1] > 0 and pacer.pause("clicking", 0, 0.1) == 0


@pytest.mark.parametrize("path", HABITS)
def test_the_students_move_controls_that_are_there(path):
    lab, habit = find_lab(path), HABITS[path]
    resolved, settings = resolve(lab.all_settings, habit.link), {each.name: each for each in lab.all_settings}
    assert not resolved.faults and not resolved.unknown
    for name in filter(None, (*habit.sliders, habit.job, habit.film)):
        assert name in resolved.applicable and isinstance(settings[name], Player if name == habit.film else Number)
    heavy = resolve(find_lab("/svm/landscape").all_settings, HEAVY_JOB)
    assert not heavy.faults and not heavy.unknown


def test_a_class_is_held_only_if_it_is_quicker_than_the_baseline_with_no_errors_and_no_stuck_jobs():
    def is_held(errors=(), **waits):
        ours, baseline = Record(), Record()
        ours.waits.update(waits)
        ours.errors.update(errors)
        baseline.waits["slider"] = [0.1] * 10
        return Lecture(200, 60, {SURFACE: ours}).is_held(baseline)

    quick = [0.01] * 10
    assert is_held(slider=quick, job=[2])
    assert not any([is_held(), is_held(slider=[*quick, 5]), is_held(["HTTP 500"], slider=quick)])
    assert not is_held(slider=quick, job=[40])


def test_the_replay_sends_what_a_browser_sends():
    """On opening a lab, on a click on a slider, and on pressing play."""
    path, habit = "/networks/optimizers", HABITS["/networks/optimizers"]
    with serving(GLASSBOX_WEB_WORKERS="1") as server:
        with chromium() as browser:
            page, real = browser.new_page(), []
            page.set_default_timeout(90_000)
            page.on("request", lambda request: "/live/" in request.url and real.append(request.post_data_json))
            page.goto(server.url + path)
            page.wait_for_selector("[data-state=ready]")
            page.click("[data-control=kappa] [type=range]", position={"x": 30, "y": 8})
            page.wait_for_url("**kappa=*")
            with page.expect_request(lambda request: len((request.post_data_json or {}).get("steps", ())) > 6):
                page.click("[data-action=play]")
        kappa, replayed, record = real[1]["settings"]["kappa"], [], Record()

        class Recorded(Page):
            async def _post(self, request):
                replayed.append(request | {"settings": dict(request["settings"])})
                return await super()._post(request)

        async def until(condition):
            async with asyncio.timeout(90):
                while not condition() and not record.errors:
                    await asyncio.sleep(0.01)

        async def replay():
            async with browser_session(server.url) as session:
                page = Recorded(session, path, habit.link, record)
                await page.open()
                await until(lambda: page.fitted)
                page.move("kappa", kappa)
                page.start_clock("slider")
                await until(lambda: page.fitted and page.describe()["settled"])
                page.load_film(habit.film)
                await until(lambda: record.waits["film"])
                await page.close(0)

        asyncio.run(replay())

    def comparable(request):
        return request | {"visitor": "", "held": sorted(request["held"])}

    assert not record.errors and [math.isfinite(wait) for wait in record.waits["slider"]] == [True]
    assert list(map(comparable, replayed[:3])) == list(map(comparable, real[:3]))
