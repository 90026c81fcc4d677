"""The order in which one web process's requests compute."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from services import turnstile
from services.export import to_csv
from services.turnstile import MOST_AT_ONCE, holding, in_turn, let_others_pass


@pytest.fixture
def threads():
    with ThreadPoolExecutor(12) as pool:
        yield pool
    assert not turnstile._running and not turnstile._waiting


@pytest.fixture
def patient(monkeypatch):
    """So that the order does not depend on how busy the machine is."""
    for name, seconds in {"PATIENCE_SECONDS": 30, "DEFERRED_SECONDS": 30, "SLICE_SECONDS": 0}.items():
        monkeypatch.setattr(turnstile, name, seconds)


def until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.001)


def queue(threads, order, name, **how):
    def request():
        with in_turn(**how):
            order.append(name)

    before = len(turnstile._waiting)
    threads.submit(request)
    until(lambda: len(turnstile._waiting) > before)


def test_sliders_go_in_order_and_pass_polls_and_long_work(threads, patient):
    order = []
    with in_turn():
        queue(threads, order, "poll", can_wait=True)
        queue(threads, order, "first slider")
        queue(threads, order, "second slider")
        assert order == []
        let_others_pass()
        order.append("the next step")
    assert order == ["first slider", "second slider", "poll", "the next step"]


def test_what_can_wait_is_not_passed_for_ever(threads, patient, monkeypatch):
    monkeypatch.setattr(turnstile, "DEFERRED_SECONDS", 0.01)
    order = []
    with in_turn():
        queue(threads, order, "poll", can_wait=True)
        time.sleep(0.02)
        queue(threads, order, "slider")
    until(lambda: len(order) == 2)
    assert order == ["poll", "slider"]


def test_slow_turns_run_side_by_side_up_to_a_limit_and_cannot_shut_out_the_one_that_they_wait_for(threads, monkeypatch):
    monkeypatch.setattr(turnstile, "DEFERRED_SECONDS", 30)
    computed, inside = threading.Event(), []

    def equal_request():
        with in_turn():
            inside.append(len(turnstile._running))
            return computed.wait(20)

    with in_turn():
        requests = [threads.submit(equal_request) for _ in range(10)]
        until(lambda: len(inside) == MOST_AT_ONCE - 1)
        time.sleep(0.1)
        assert len(inside) == MOST_AT_ONCE - 1
        let_others_pass()
        assert len(inside) <= MOST_AT_ONCE
        computed.set()
    assert all(request.result() for request in requests)


def test_requests_that_wait_for_a_lock_hold_no_turn_and_queue_again(threads, patient):
    lock, order = threading.Lock(), []

    def equal_request():
        with in_turn():
            order.append("began")
            with holding(lock):
                return turnstile._running == [turnstile._mine.get()]

    def slider():
        with in_turn():
            return "moved"

    with lock:
        requests = [threads.submit(equal_request) for _ in range(10)]
        until(lambda: len(order) == 10)
        assert threads.submit(slider).result(20) == "moved"
    assert all(request.result() for request in requests)


def test_a_slider_passes_a_csv_export_between_its_rows(threads, patient):
    order = []
    with in_turn():
        queue(threads, order, "slider")
        assert to_csv({"x": [1, 2]}) == "x\n1\n2\n"
        assert order == ["slider"]


def test_only_so_much_work_is_left_half_done(threads, patient, monkeypatch):
    monkeypatch.setattr(turnstile, "MOST_PAUSED", 2)
    order = []

    def fit(name):
        with in_turn():
            let_others_pass()
            order.append(name)

    with in_turn():
        for name in range(4):
            threads.submit(fit, name)
            until(lambda ahead=name: len(turnstile._waiting) > ahead)
    until(lambda: len(order) == 4)
    assert order == [2, 3, 0, 1]


def test_a_request_that_fails_gives_up_its_turn(threads, patient):
    with pytest.raises(ZeroDivisionError), in_turn():
        let_others_pass()
        raise ZeroDivisionError
    assert not turnstile._running
