"""Jobs and stages, through a real server with two web workers and one job worker."""

import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection

import psutil
import pytest
import requests

from tests.server.conftest import StoredTable, at_once, is_gone, jobs, port_of, probe_server, until


@pytest.fixture(scope="module")
def server():
    few_files = ("sh", "-c", 'ulimit -S -n 128 && exec "$@"', "sh")
    with probe_server(few_files, GLASSBOX_QUEUE_LIMIT="20") as running:
        yield running


def test_a_job_shows_progress_and_partial_results_and_is_then_cached(server, probe):
    probe.midway(server, "ann")
    reply = probe.ask(server, "ann")
    assert (reply.job, reply.total, reply.finished) == ({"title": "Squaring", "share": 0.5}, 30, False)
    waiting = probe.export(server)
    assert (waiting.status_code, waiting.json()["progress"]) == (202, 0.5)
    assert psutil.Process(probe.processes()[0]).nice() >= 10
    probe.release()
    probe.assert_right(server, "ann")
    assert all(at_once(8, lambda _: probe.ask(server, "bob", settled=False).finished))
    assert len(probe.processes()) == 1


@pytest.mark.parametrize("manner", ["waits", "stage"])
def test_200_students_opening_one_link_cause_one_computation(server, probe, manner):
    at_once(200, lambda number: probe.ask(server, f"student {number}", manner=manner))
    probe.release()
    probe.assert_right(server, manner=manner)
    at_once(200, lambda number: probe.assert_right(server, f"student {number}", manner=manner))
    assert len(probe.processes()) == 1


def test_sliders_answer_while_a_class_waits_for_one_stage(server, probe):
    with ThreadPoolExecutor(60) as threads:
        try:
            students = [threads.submit(probe.ask, server, f"student {n}", manner="shared") for n in range(60)]
            until(lambda: len(probe.processes("asked")) == 60, 30)
            at_once(4, lambda n: probe.assert_right(server, manner="stage", n=n + 1))
            assert not any(student.done() for student in students)
        finally:
            probe.release()
    assert {student.result().view["sentence"] for student in students} == {"Released."}


def test_web_workers_share_a_stage(server, probe):
    answered_by = set()

    def both_have_answered():
        answered_by.update(at_once(8, lambda _: probe.export(server, manner="stage").json()["readouts"]["process"]))
        return len(answered_by) == 2

    until(both_have_answered)
    assert len(probe.processes()) == 1


def test_a_job_starts_on_release(server, probe):
    reply = probe.ask(server, "ann", settled=False)
    assert reply.putOff and not reply.job
    assert jobs(server) == {"pool": "local", "queued": 0, "running": 0}


def test_cancelling_detaches_one_visitor_and_the_last_one_stops_the_job(server, probe):
    probe.midway(server, "ann")
    probe.midway(server, "bob")
    assert probe.ask(server, "ann", cancelled=True).job is None
    assert jobs(server)["running"] == 1 and probe.ask(server, "bob").total == 30
    probe.ask(server, "bob", cancelled=True)
    assert until(lambda: probe.processes("ended")) == probe.processes()
    assert jobs(server)["running"] == 0

    probe.release()
    probe.assert_right(server, "ann")  # the partial result was not kept as the answer
    assert len(probe.processes()) == 2


def test_new_settings_replace_the_visitors_job(server, probe):
    probe.midway(server, "ann", n=10)
    probe.ask(server, "ann", n=11)
    probe.midway(server, "ann", n=12)
    assert probe.processes("ended", 10)
    assert jobs(server) == {"pool": "local", "queued": 0, "running": 1}
    probe.ask(server, "ann", cancelled=True)


def test_sliders_answer_while_jobs_take_every_worker(server, probe):
    for n in range(20, 30):
        probe.ask(server, f"student {n}", n=n)
    until(lambda: jobs(server) == {"pool": "local", "queued": 9, "running": 1})
    assert all(at_once(10, lambda n: probe.ask(server, "ann", manner="stage", n=n + 1).finished))
    for n in range(20, 30):
        probe.ask(server, f"student {n}", n=n, cancelled=True)
    assert jobs(server) == {"pool": "local", "queued": 0, "running": 0}


def test_no_model_is_an_answer_and_a_bug_is_the_servers_fault(server, probe):
    refused = probe.settle(server, manner="refuses")
    assert (refused.problem, refused.serverFault) == ("No model here.", False)
    assert probe.ask(server, "bob", manner="refuses", settled=False).problem == "No model here."
    assert len(probe.processes()) == 1

    broken = probe.settle(server, manner="breaks")
    assert broken.serverFault and "a bug" not in broken.problem
    assert probe.export(server, manner="breaks").status_code == 503


def test_one_visitor_cannot_fill_the_queue_and_a_full_queue_says_so(server, probe):
    greedy = requests.Session()
    assert {probe.export(server, n=n, session=greedy).status_code for n in range(100, 140)} == {202}
    taken = jobs(server)["queued"] + jobs(server)["running"]
    assert taken <= 7  # the first came before the cookie

    replies = [probe.ask(server, f"student {n}", n=n) for n in range(1, 21)]  # all from the greedy one's address
    assert sum(bool(reply.job) for reply in replies) == 16 - taken
    assert "queue of long computations is full" in replies[-1].problem and replies[-1].serverFault
    probe.assert_right(server, manner="stage", n=50)  # sliders go on

    probe.release()
    until(lambda: jobs(server)["queued"] == 0)
    assert until(lambda: probe.export(server, n=139, session=greedy).json().get("readouts"))["finished"]


def test_silent_connections_hold_up_nobody(server):
    spare = [socket.create_connection(("127.0.0.1", port_of(server))) for _ in range(200)]
    assert requests.get(f"{server.url}/healthz", timeout=15).ok  # a thread for each would take 20 seconds
    for connection in spare:
        connection.close()


def test_more_connections_stay_open_than_the_files_that_the_server_was_started_with(server):
    browsers = [HTTPConnection("127.0.0.1", port_of(server), timeout=60) for _ in range(300)]
    for browser in browsers * 2:
        browser.request("GET", "/healthz")
        reply = browser.getresponse()
        assert (reply.status, reply.will_close) == (200, False) and reply.read()
    for browser in browsers:
        browser.close()


def test_a_web_worker_is_killed_in_the_middle_of_its_own_fit(server, probe):
    table = StoredTable(server.home)
    with ThreadPoolExecutor() as threads:
        lost = threads.submit(probe.ask, server, "ann", manner="shared")
        os.kill(until(probe.processes)[0], signal.SIGKILL)
        assert isinstance(lost.exception(), requests.ConnectionError)
    probe.release()
    assert probe.ask(server, "ann", manner="shared").view["sentence"] == "Released."  # though it died with the turn
    until(lambda: len(server.web_workers()) == 2)
    table.assert_served(server)


@pytest.mark.parametrize("victim", ["job worker", "pool", "web workers"])
def test_killed_in_the_middle_of_a_fit(server, probe, victim):
    table = StoredTable(server.home)
    probe.midway(server, "ann")
    computing = psutil.Process(probe.processes()[0])
    for process in {"job worker": [computing], "pool": [computing.parent()], "web workers": server.web_workers()}[
        victim
    ]:
        process.kill()
        until(lambda pid=process.pid: is_gone(pid))
    if victim != "web workers":
        until(lambda: is_gone(computing.pid))
    probe.release()
    probe.assert_right(server, "ann")
    assert len(probe.processes()) == (1 if victim == "web workers" else 2)
    table.assert_served(server)


def test_a_job_that_kills_its_worker_is_given_up(server, probe):
    assert "stopped its worker twice" in probe.settle(server, manner="crashes").problem
    assert len(probe.processes()) == 2
    probe.release()
    probe.assert_right(server)


def test_time_limit_is_never_cached_and_stopping_the_server_ends_every_process(probe):
    with probe_server(GLASSBOX_JOB_SECONDS="1") as server:
        late = probe.settle(server)
        assert late.serverFault and "limit of 1 seconds" in late.problem
        assert "limit of 1 seconds" in probe.settle(server, manner="hogs", n=5).problem
        until(lambda: is_gone(probe.processes(n=5)[0]))
        probe.release()
        until(lambda: not probe.ask(server, "ann").problem)
        probe.assert_right(server, "ann")

        family = psutil.Process(server.process.pid).children(recursive=True)
        os.kill(server.process.pid, signal.SIGTERM)
        assert server.process.wait(30) == 0
        until(lambda: all(is_gone(process.pid) for process in family))
