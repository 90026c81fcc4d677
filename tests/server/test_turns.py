"""The rules of fairness, on a board whose clock the test turns."""

import time

import pytest

from services.jobs.board import Board, Task
from services.jobs.ledger import JOBS_PER_VISITOR, WATCH_SECONDS, Asker, JobFailed
from services.jobs.stores import DiskStore

TASK = Task(abs, (-1,), {})


@pytest.fixture
def board(tmp_path):
    return Board(DiskStore(tmp_path / "board"), limit=50)


def ask(board, key, visitor, address="campus"):
    return board.watch(key, TASK, Asker(f"{visitor} {key}", visitor, address)).state


def test_a_visitor_with_many_tabs_waits_and_the_class_on_the_same_address_does_not(board):
    states = [ask(board, f"tab {number}", "greedy") for number in range(30)]
    assert states == ["queued"] * JOBS_PER_VISITOR + ["held"] * (30 - JOBS_PER_VISITOR)
    assert {ask(board, f"job {number}", f"student {number}") for number in range(30)} == {"queued"}


def test_visitors_take_turns(board):
    for key in ("a1", "a2", "a3", "b1", "b2", "c1"):
        ask(board, key, visitor=key[0])
    order = []
    while claim := board.claim():
        order.append(claim.key)
        board.conclude(claim, b"done")
    assert order == ["a1", "b1", "c1", "a2", "b2", "a3"]


def test_one_address_that_invents_visitors_leaves_room_for_others(board):
    with pytest.raises(JobFailed, match="is full"):
        for number in range(50):
            ask(board, f"job {number}", f"invented {number}")
    assert ask(board, "mine", "ann", address="home") == "queued"
    assert ask(board, "job 0", "bob") == "queued"  # joining a job takes no room
    assert [board.claim().key for _ in range(2)] == ["job 0", "mine"]


def test_a_job_stops_once_nobody_has_asked_after_it_for_a_while(board, monkeypatch):
    now = [time.time()]
    monkeypatch.setattr(time, "time", lambda: now[0])
    for key in ("watched", "abandoned", "never started"):
        ask(board, key, visitor=key)
    watched, abandoned = board.claim(), board.claim()
    for _ in range(WATCH_SECONDS + 1):
        assert board.is_wanted(abandoned)
        now[0] += 1
        for claim in (watched, abandoned):
            board.report(claim, 0.5)
        ask(board, "watched", "watched")
    assert board.is_wanted(watched) and not board.is_wanted(abandoned)
    assert board.claim() is None
