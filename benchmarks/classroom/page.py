"""The requests of one open lab: what assets/js/{loop,lab,player}.mjs send for a mouse, and when, with nothing drawn.

A test compares them with a real browser's.
"""

import asyncio
import math
import re
import time
import uuid
from collections import Counter, defaultdict
from collections.abc import Coroutine
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import aiohttp
import orjson

REST_MS, POLL_MS = 180, 120
MOST_FRAMES, MOST_BYTES = 120, 2e6
POSITIONS = 300

_PART = re.compile(rb'"\$part":"(\w+)"')
_DURATION = re.compile(r"dur=([\d.]+)")
_JSON = {"Content-Type": "application/json"}
FAILURES = (aiohttp.ClientError, TimeoutError)


@dataclass
class Record:
    """What the students of one lab met with. Waits count from `begins` on; errors always do."""

    begins: float = 0
    waits: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))  # "slider", "job", "film"
    errors: Counter[str] = field(default_factory=Counter)
    requests: int = 0
    drag_frames: int = 0
    drag_seconds: float = 0

    def waited(self, kind: str, since: float) -> None:
        if since >= self.begins:
            self.waits[kind].append(time.monotonic() - since)


def browser_session(url: str) -> aiohttp.ClientSession:
    """With cookies and connections of its own."""
    return aiohttp.ClientSession(
        url,
        cookie_jar=aiohttp.CookieJar(unsafe=True),  # keeps the cookies of a numeric address
        connector=aiohttp.TCPConnector(limit=6, keepalive_timeout=60),
        timeout=aiohttp.ClientTimeout(total=20),
        raise_for_status=True,
    )


def slider_value(spec: dict[str, Any], share: float) -> float:
    """Sliders have some 300 positions, so students do meet each other's cached results."""
    low, high, share = spec["min"], spec["max"], round(share * POSITIONS) / POSITIONS
    value = low * (high / low) ** share if spec["log"] else low + share * (high - low)
    return min(max(round(value) if spec.get("whole") else float(f"{value:.3g}"), low), high)


class Page:
    def __init__(self, session: aiohttp.ClientSession, path: str, given: dict[str, Any], record: Record) -> None:
        self.session, self.path, self.given, self.record = session, path, dict(given), record
        self.settings: dict[str, dict[str, Any]] = {}
        self.pointer_down = self.fitted = False
        self.frames = 0
        self._visitor = uuid.uuid4().hex
        self._held: list[str] = []
        self._reply: dict[str, Any] = {}
        self._asked = self._sent = self._answered = self._polls = 0
        self._moving = self._watching = self._framed = self._sending = self._polling = False
        self._not_before, self._network = 0.0, math.inf
        self._hurried = asyncio.Event()
        self._timers: dict[str, asyncio.TimerHandle] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._awaited: list[tuple[int, str, float]] = []  # request number, kind of wait, since when
        self._film_of: object = None
        self._has_film = False

    async def open(self) -> None:
        """A first visit, with nothing in the browser's cache."""
        document = (await self._get(self.path)).decode()
        addresses = re.findall(r'(?:src|href)="(/[^"]+)"', document)
        await asyncio.gather(*(self._get(address, unpack=False) for address in [*addresses, "/_dash-layout"]))
        callbacks = orjson.loads(await self._get("/_dash-dependencies"))
        routing = next(each for each in callbacks if "_pages_content" in each["output"])
        async with self.session.post("/_dash-update-component", json=callback(routing, self.path, "")) as response:
            root = (await response.json())["response"]["_pages_content"]["children"]
        self.settings = {each["name"]: each for each in orjson.loads(root["props"]["data-spec"])["settings"]}
        self._ask()

    def move(self, name: str, value: float) -> None:
        """One input event of a slider."""
        if self.settings[name].get("player"):
            self.given[name] = value
            if self._has_film and self._film_of == self._subject(name):
                self._framed = True
                return self._later("rest", REST_MS, self._rest)
            self.load_film(name)
        else:
            self.given[name], self.fitted = value, False
        self._moving = True
        self._later("rest", REST_MS, self._rest)
        return self._ask()

    def release(self) -> None:
        self.pointer_down = False
        self._rest()

    def start_clock(self, kind: str) -> None:
        """A slider's wait ends with the answer to its latest move, and a job's with the finished picture."""
        if self._asked > self._answered and not self._framed:
            self._awaited.append((self._asked, kind, time.monotonic()))

    def load_film(self, player: str) -> None:
        if self.fitted and self._film_of != self._subject(player):
            self._film_of, self._has_film = self._subject(player), False
            self._spawn(self._fetch_film(player))

    async def close(self, patience: float) -> None:
        """A wait that is still open then counts with its length so far."""
        deadline = time.monotonic() + patience
        while self._awaited and time.monotonic() < deadline:
            await asyncio.sleep(0.1)
        for _, kind, since in self._awaited:
            self.record.waited(kind, since)
        for each in (*self._timers.values(), *self._tasks):
            each.cancel()

    def describe(self) -> dict[str, Any]:
        fixed = {"cancelled": False, "webgl": True, "pinned": {}, "challenge": None}
        state = {"settled": not self._moving, "polling": self._polling}
        return {"settings": self.given, "visitor": self._visitor, **state, **fixed}

    def _ask(self, *, polling: bool = False) -> None:
        self._asked, self._polling = self._asked + 1, polling
        if poll := self._timers.pop("poll", None):
            poll.cancel()
        if not self._sending:
            self._sending = True
            self._spawn(self._pump())

    def _rest(self) -> None:
        was_moving, self._moving = self._moving, self._moving and self.pointer_down
        if not self._moving:
            self._not_before = 0
            self._hurried.set()
        if self._framed and not self.pointer_down:  # the film showed a near frame; this fetches the exact one
            self._framed = False
            self._ask()
            self.start_clock("slider")
        elif was_moving and not self._moving and (self._reply.get("putOff") or self._watching):
            self._ask()

    async def _pump(self) -> None:
        """One request in flight, as on any near network, and a pause when requests queue at the server."""
        while self._sent < self._asked:
            if (pause := self._not_before - time.monotonic()) > 0:
                self._hurried.clear()
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._hurried.wait(), pause)
            number = self._sent = self._asked
            started = time.monotonic()
            try:
                body, server_seconds, pause = await self._post(self.describe() | {"held": self._held})
            except FAILURES as failure:
                self.record.errors[describe_failure(failure)] += 1
                self._not_before, self._asked = time.monotonic() + 1, self._asked + 1
                continue
            outside = time.monotonic() - started - server_seconds
            self._network = min(self._network, outside)
            if (queued := outside - self._network) > 0.06:
                pause = max(pause, min(queued, 1) / 2)
            self._not_before = time.monotonic() + (pause if self._moving else 0)
            self._receive(number, body)
        self._sending = False

    def _receive(self, number: int, body: bytes) -> None:
        reply = self._reply = orjson.loads(body)[0]
        parts = [digest.decode() for digest in _PART.findall(body)]
        self._held = list({*parts, *(() if reply["view"] else self._held)})
        self._watching = bool(reply["job"]) or (self._watching and self._moving)
        self._answered = number
        if reply["serverFault"] or reply["corrections"]:
            self.record.errors[reply["problem"] or reply["corrections"][0]] += 1
        self.frames += bool(reply["view"])
        finished = not reply["job"] and not reply["putOff"]
        for wait in [each for each in self._awaited if each[0] <= number and (finished or each[1] == "slider")]:
            self._awaited.remove(wait)
            self.record.waited(*wait[1:])
        if number < self._asked:
            return
        self.fitted, self._polling = bool(reply["view"]) and finished, False
        if reply["job"]:
            longest = 1000 if reply["job"]["share"] else 3000
            self._later("poll", min(POLL_MS * 1.3**self._polls, longest), lambda: self._ask(polling=True))
        self._polls = self._polls + 1 if reply["job"] else 0
        if reply["putOff"] and not self._moving:
            self._ask()

    async def _fetch_film(self, player: str) -> None:
        subject, held, size, have, began = self._film_of, self._held, 0, set[float](), time.monotonic()
        spec = self.settings[player] | {"max": self._reply["view"]["lastStep"] or self.settings[player]["max"]}
        plan = whole = {slider_value(spec, index / (MOST_FRAMES - 1)) for index in range(MOST_FRAMES)}
        while steps := sorted(plan - have)[: 30 if have else 6]:
            try:
                body, _, pause = await self._post(self.describe() | {"player": player, "steps": steps, "held": held})
            except FAILURES as failure:
                self.record.errors[describe_failure(failure)] += 1
                self._film_of = None
                return
            replies = orjson.loads(body)
            if subject != self._subject(player) or any(reply["putOff"] or reply["job"] for reply in replies):
                self._film_of = None if self._film_of == subject else self._film_of
                return
            have.update(steps[: len(replies)])
            held, size = [digest.decode() for digest in _PART.findall(orjson.dumps(replies[-1]))], size + len(body)
            room = max(int((MOST_BYTES - size) * len(have) / size), 2)
            plan = whole if room >= len(whole - have) else plan
            left = sorted(plan - have)
            if len(have) > 6 and room < len(left):
                plan = have | {left[round(index * (len(left) - 1) / (room - 1))] for index in range(room)}
            await asyncio.sleep(pause if plan - have else 0)
        self._has_film = True
        self.record.waited("film", began)

    def _subject(self, player: str) -> dict[str, Any]:
        return self.given | {player: None}

    async def _post(self, request: dict[str, Any]) -> tuple[bytes, float, float]:
        self.record.requests += time.monotonic() > self.record.begins
        async with self.session.post(f"/live{self.path}", data=orjson.dumps(request), headers=_JSON) as response:
            taken, pause = (float(each) / 1000 for each in _DURATION.findall(response.headers["Server-Timing"]))
            return await response.read(), taken, pause

    async def _get(self, address: str, *, unpack: bool = True) -> bytes:
        async with self.session.get(address, auto_decompress=unpack) as response:
            return await response.read()

    def _later(self, name: str, milliseconds: float, action: Any) -> None:
        if earlier := self._timers.get(name):
            earlier.cancel()
        self._timers[name] = asyncio.get_running_loop().call_later(milliseconds / 1000, action)

    def _spawn(self, work: Coroutine[None, None, None]) -> None:
        def ended(task: asyncio.Task[None]) -> None:
            self._tasks.discard(task)
            if not task.cancelled() and (failure := task.exception()):
                self.record.errors[repr(failure)] += 1

        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(ended)


def callback(declared: dict[str, Any], *values: object) -> dict[str, Any]:
    """The body with which Dash's renderer calls a callback of /_dash-dependencies that has several outputs."""
    outputs = [each.split(".") for each in declared["output"].strip(".").split("...")]
    inputs = [each | {"value": value} for each, value in zip(declared["inputs"], values, strict=True)]
    return {
        "output": declared["output"],
        "outputs": [{"id": id, "property": name} for id, name in outputs],
        "inputs": inputs,
        "changedPropIds": [f"{inputs[0]['id']}.{inputs[0]['property']}"],
    }


def describe_failure(failure: Exception) -> str:
    return f"HTTP {failure.status}" if isinstance(failure, aiohttp.ClientResponseError) else type(failure).__name__
