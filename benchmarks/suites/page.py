"""/svm/surface beside the plain Dash page, and the players against that page's best rate R."""

import http.client
import json
import math
import re
import statistics
import time
import urllib.request
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import count

from benchmarks.baseline import serving_baseline
from benchmarks.classroom.page import callback
from benchmarks.stopwatch import WIFI, opened
from benchmarks.table import ROUNDS, Row, faster, rate
from scripts.serving import chromium, launch_options, serving

PLAYERS = (
    "/networks/optimizers",
    "/networks/playground",
    "/ensembles/boosting",
    "/ensembles/forest",
    "/ensembles/adaboost",
)
SECONDS_OF_REQUESTS = 3


def rows() -> Iterator[Row]:
    taken: dict[str, list[float]] = defaultdict(list)
    with serving_baseline() as plain, serving() as glassbox, chromium() as browser:
        for seed in range(100, 100 + ROUNDS):
            for side, url in (("plain", plain.url), ("ours", f"{glassbox.url}/svm/surface?seed={{}}")):
                with opened(browser, url.format(seed)) as page:
                    taken[f"{side} key"].append(page.key_to_paint("C"))
                    # A slider's next step is fetched ahead, which is of no use when each key goes to the other one.
                    taken[f"{side} jump"].append(page.key_to_paint("gamma", "C"))
                with opened(browser, url.format(seed + 100)) as page:
                    taken[f"{side} drag"].append(page.drag_rate("C"))
                with opened(browser, url.format(seed + 200), **WIFI) as page:
                    taken[f"{side} first"].append(page.first_picture_seconds)
                    taken[f"{side} wifi"].append(page.drag_rate("C"))
            taken["plain updates"].append(_updates_a_second(plain.url, _dash_request(plain.url)))
            taken["ours updates"].append(_updates_a_second(glassbox.url, _live_request(glassbox.url, seed)))
        # 7 R can be more than a 60 Hz screen shows.
        with browser.browser_type.launch(**launch_options("--disable-frame-rate-limit")) as unlimited:
            for path in PLAYERS:
                with opened(unlimited, glassbox.url + path) as page:
                    taken[path] = page.scrub_rates(ROUNDS)

    median = {name: statistics.median(values) for name, values in taken.items()}
    best = 1 / median["plain key"]
    yield faster("Arrow key to painted surface", median["plain key"], median["ours key"], 4)
    yield faster("The same with nothing fetched ahead", median["plain jump"], median["ours jump"], 4)
    yield rate("Frames while dragging", median["plain drag"], median["ours drag"], best, 5)
    yield rate("The same at 80 ms round trip", median["plain wifi"], median["ours wifi"], best, 1.5)
    yield faster("First picture, 10 Mbit/s and 80 ms", median["plain first"], median["ours first"], 2.5)
    ours, theirs = median["ours updates"], median["plain updates"]
    yield Row("Uncached updates", f"{theirs:.0f}/s", f"{ours:.0f}/s", f"{ours / theirs:.1f}×", "8×", ours >= 8 * theirs)
    for path in PLAYERS:
        yield rate(f"Scrubbing {path}", None, median[path], best, 7)


Request = Callable[[float], tuple[str, dict[str, object]]]  # C → the path and the body that a browser would send


def _dash_request(url: str) -> Request:
    with urllib.request.urlopen(f"{url}/_dash-dependencies") as response:
        [redraw] = json.load(response)
    return lambda C: ("/_dash-update-component", callback(redraw, math.log10(C), -0.3))


def _live_request(url: str, seed: int) -> Request:
    def request(C: float) -> tuple[str, dict[str, object]]:
        return "/live/svm/surface", {"settings": {"seed": seed, "C": C}, "settled": False, "held": held}

    held: list[str] = []
    held += re.findall(r'"\$part":"(\w+)"', _post(_connect(url), *request(1)).decode())
    return request


def _updates_a_second(url: str, request: Request) -> float:
    """Four clients, each with one request in flight and every request for a new C."""
    numbers, end = count(1), time.perf_counter() + SECONDS_OF_REQUESTS

    def client(_: int) -> int:
        connection, done = _connect(url), 0
        while time.perf_counter() < end:
            _post(connection, *request(1 + next(numbers) / 1000))
            done += 1
        return done

    with ThreadPoolExecutor(4) as clients:
        return sum(clients.map(client, range(4))) / SECONDS_OF_REQUESTS


def _connect(url: str) -> http.client.HTTPConnection:
    return http.client.HTTPConnection(url.removeprefix("http://"))


def _post(connection: http.client.HTTPConnection, path: str, body: dict[str, object]) -> bytes:
    connection.request("POST", path, json.dumps(body), {"Content-Type": "application/json"})
    response = connection.getresponse()
    if response.status != 200:
        raise RuntimeError(f"{path} answered {response.status}")
    return response.read()
