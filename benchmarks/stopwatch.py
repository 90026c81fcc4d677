"""Timing a lab in Chromium. Only the page hooks are read, so the baseline and the product are timed alike."""

import statistics
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle, islice

from playwright.sync_api import Browser, Locator, Page

WIFI = {"round_trip_ms": 80, "megabits": 10}

# A frame counts once the browser has painted it.
_WATCH = """() => {
  window.painted = []; window.pressed = [];
  addEventListener('keydown', event => pressed.push(event.timeStamp), true);
  new MutationObserver(() => requestAnimationFrame(() => setTimeout(() => painted.push(performance.now()))))
    .observe(document.querySelector('[data-lab]'), {attributeFilter: ['data-frame']});
}"""
_SCRUB = """async milliseconds => {
  const slider = document.activeElement, end = performance.now() + milliseconds;
  dispatchEvent(new Event('pointerdown'));
  painted.length = 0;
  for (let step = 0; performance.now() < end; step++) {
    slider.value = slider.max * (1 - Math.abs(step % 40 - 20) / 30);
    slider.dispatchEvent(new Event('input'));
    await new Promise(requestAnimationFrame);
  }
  dispatchEvent(new Event('pointerup'));
  return painted.length;
}"""
_LEFTMOST_POINT = """() => {
  const figure = document.querySelector('[data-lab]').lab.panels.all.get('main').content;
  const [to, box] = [figure.mapping(), figure.host.getBoundingClientRect()];
  const { x, y } = figure.spec.layers.find(layer => layer.kind === 'points' && layer.name && !layer.hollow);
  const index = x.indexOf(Math.min(...x));
  return [box.left + to.x(x[index]), box.top + to.y(y[index]), to.right - to.x(x[index]) - 10];
}"""
_AT_REST = "() => (document.querySelector('[data-lab]').dataset.state ?? 'ready') === 'ready'"


class TimedPage:
    def __init__(self, page: Page, first_picture_seconds: float) -> None:
        self.page, self.first_picture_seconds = page, first_picture_seconds

    def rest(self, milliseconds: int = 0) -> None:
        self.page.wait_for_function(_AT_REST, timeout=300_000)
        self.page.wait_for_timeout(milliseconds)

    def slider(self, control: str) -> Locator:
        return self.page.locator(f"[data-control={control}] :is([role=slider], [type=range])").first

    def press(self, key: str) -> float:
        """Seconds from the key to the next painted picture."""
        self.page.evaluate("painted.length = pressed.length = 0")
        self.page.keyboard.press(key)
        self.page.wait_for_function("() => painted.length > 0", timeout=300_000)
        return self.page.evaluate("painted[0] - pressed[0]") / 1000

    def key_to_paint(self, *controls: str, key: str = "ArrowRight") -> float:
        """The median over ten steps to values that this page has not shown before, with these sliders in turn."""
        picture = self.page.locator("[data-panel=main]")
        before = picture.screenshot()
        delays = []
        for control in islice(cycle(controls), 10):
            self.slider(control).focus()
            self.page.wait_for_timeout(400)
            self.rest()
            delays.append(self.press(key))
        if picture.screenshot() == before:
            raise RuntimeError("frames were counted, but the picture did not change")
        return statistics.median(delays)

    def drag_rate(self, control: str, seconds: float = 3) -> float:
        """Frames a second while the mouse sweeps the track once, left to right."""
        thumb = self.slider(control)
        thumb.focus()
        self.page.keyboard.press("Home")
        self.page.wait_for_timeout(1500)
        box, host = thumb.bounding_box(), self.page.locator(f"[data-control={control}]").bounding_box()
        return self._sweep(box["x"] + 6, box["y"] + box["height"] / 2, host["width"] * 0.7, seconds)

    def point_drag_rate(self, seconds: float = 3) -> float:
        """Frames a second while the mouse carries the leftmost training point across the picture."""
        return self._sweep(*self.page.evaluate(_LEFTMOST_POINT), seconds)

    def _sweep(self, x: float, y: float, width: float, seconds: float) -> float:
        self.page.mouse.move(x, y)
        self.page.mouse.down()
        self.page.evaluate("painted.length = 0")
        start = time.perf_counter()
        while (elapsed := time.perf_counter() - start) < seconds:
            self.page.mouse.move(x + width * elapsed / seconds, y)
            time.sleep(0.004)
        frames = self.page.evaluate("painted.length")
        self.page.mouse.up()
        return frames / elapsed

    def scrub_rates(self, seconds: int) -> list[float]:
        """Frames in each second while the player is moved to another fitted frame as often as the browser draws."""
        self.page.locator(".player:visible [type=range]").focus()
        self.page.wait_for_timeout(4000)  # for the film
        return [self.page.evaluate(_SCRUB, 1000) for _ in range(seconds)]


@contextmanager
def opened(browser: Browser, url: str, round_trip_ms: int = 0, megabits: int = 1000) -> Iterator[TimedPage]:
    """The lab in a browser with an empty cache, over an emulated link."""
    with browser.new_page(viewport={"width": 1440, "height": 900}) as page:
        link = page.context.new_cdp_session(page)
        link.send("Network.enable")
        rate = megabits * 125_000
        conditions = {"offline": False, "latency": round_trip_ms, "downloadThroughput": rate, "uploadThroughput": rate}
        link.send("Network.emulateNetworkConditions", conditions)
        start = time.perf_counter()
        page.goto(url)
        page.wait_for_function("() => +document.querySelector('[data-lab]')?.dataset.frame > 0", timeout=300_000)
        timed = TimedPage(page, time.perf_counter() - start)
        timed.rest(1500)
        page.evaluate(_WATCH)
        yield timed
