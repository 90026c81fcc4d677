import os
import shutil
import time

import pytest
from dash.testing.browser import Browser
from selenium.webdriver import ActionChains, ChromeOptions
from selenium.webdriver.support.wait import WebDriverWait

from scripts.serving import serving


class LabPage:
    """A page in dash[testing]'s browser, used through the page hooks as a student would use it."""

    def __init__(self, browser, url):
        self.browser, self.driver, self.url = browser, browser.driver, url

    def open(self, address):
        self.driver.get(self.url + address)
        return self.ready()

    def js(self, expression, *arguments):
        return self.driver.execute_script(f"return ({expression})", *arguments)

    def until(self, expression, seconds=60):
        return WebDriverWait(self.driver, seconds, 0.03).until(lambda _: self.js(expression), expression)

    def ready(self):
        self.until("document.querySelector('[data-lab]')?.dataset.state === 'ready'", 120)
        return self

    def find(self, selector):
        return self.browser.wait_for_element(selector, 30)

    def click(self, selector):
        self.js("arguments[0].scrollIntoView({block: 'center', behavior: 'instant'})", self.find(selector))
        self.find(selector).click()

    @property
    def frame(self):
        return int(self.find("[data-lab]").get_attribute("data-frame"))

    def readouts(self):
        cells = "[...document.querySelectorAll('[data-readout]')]"
        return self.js(f"Object.fromEntries({cells}.map(cell => [cell.dataset.readout, cell.textContent]))")

    def picture(self, panel="main"):
        return self.js(f"document.querySelector('[data-panel={panel}] canvas').toDataURL()")

    def type_value(self, control, text):
        box = self.find(f"[data-control={control}] .value")
        self.js("arguments[0].select()", box)
        box.send_keys(f"{text}\n")

    def hold_and_drag(self, control, start=0.1, end=0.8, moves=20):
        """Drags along the slider's track, and leaves the button down."""
        track = self.find(f"[data-control={control}] [type=range]")
        width = track.size["width"]
        actions = ActionChains(self.driver, duration=25)
        actions.move_to_element_with_offset(track, int((start - 0.5) * width), 0).click_and_hold()
        for _ in range(moves):
            actions.move_by_offset(int((end - start) * width / moves), 0)
        actions.perform()

    def release(self):
        ActionChains(self.driver).release().perform()

    def point_at(self, x, y, panel="main"):
        """Mouse actions that start at a place given in the figure's own units."""
        across, down = self.js(
            """(() => {
              const figure = document.querySelector('[data-lab]').lab.panels.all.get(arguments[2]).content;
              const [to, box] = [figure.mapping(), figure.host.getBoundingClientRect()];
              return [box.left + to.x(arguments[0]), box.top + to.y(arguments[1])];
            })()""",
            x,
            y,
            panel,
        )
        return self._pointing(across, down)

    def point_in_scene(self, x, y, z):
        """The same in the main 3-D scene, by way of its camera's matrices."""
        across, down = self.js(
            """(() => {
              const layout = document.querySelector('[data-panel=main] .js-plotly-plot')._fullLayout.scene;
              const { dataScale, glplot } = layout._scene;
              let point = [...[...'xyz'].map((name, k) => layout[name + 'axis'].d2l(arguments[k]) * dataScale[k]), 1];
              for (const name of ['model', 'view', 'projection']) {
                const matrix = glplot.cameraParams[name];
                point = point.map((_, row) => point.reduce((sum, each, k) => sum + matrix[4 * k + row] * each, 0));
              }
              const { left, top, width, height } = glplot.canvas.getBoundingClientRect();
              return [left + (width * (1 + point[0] / point[3])) / 2, top + (height * (1 - point[1] / point[3])) / 2];
            })()""",
            x,
            y,
            z,
        )
        return self._pointing(across, down)

    def _pointing(self, across, down):
        actions = ActionChains(self.driver, duration=25)
        actions.w3c_actions.pointer_action.move_to_location(round(across), round(down))
        actions.w3c_actions.key_action.pause()
        return actions

    def network(self, *, latency=0, offline=False):
        self.driver.execute_cdp_cmd("Network.enable", {})
        conditions = {"offline": offline, "latency": latency, "downloadThroughput": -1, "uploadThroughput": -1}
        self.driver.execute_cdp_cmd("Network.emulateNetworkConditions", conditions)

    def resize(self, width, height):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)

    def errors(self):
        """Console errors since the last call."""
        time.sleep(0.05)
        return [entry["message"] for entry in self.driver.get_log("browser") if entry["level"] == "SEVERE"]


@pytest.fixture(scope="session")
def server():
    with serving(GLASSBOX_WEB_WORKERS="2") as running:
        yield running


@pytest.fixture(scope="session")
def browser():
    if not shutil.which("chromedriver"):
        pytest.fail("The browser tests need chromedriver on PATH. `make browser` provides it, or says how.")
    options = ChromeOptions()
    options.binary_location = os.environ.get("DASH_TEST_CHROMEPATH") or shutil.which("chromium") or ""
    for flag in ("enable-unsafe-swiftshader", "disable-background-networking", "disable-component-update"):
        options.add_argument(f"--{flag}")
    with Browser("chrome", headless=True, options=options, percy_run=False, percy_finalize=False) as opened:
        yield opened


@pytest.fixture
def page(browser, server):
    """A 1366 × 768 page. The test fails if it leaves a console error unread."""
    page = LabPage(browser, server.url)
    page.resize(1366, 768)
    yield page
    errors = page.errors()
    page.release()
    page.network()
    page.driver.get("about:blank")
    page.driver.execute_cdp_cmd("Storage.clearDataForOrigin", {"origin": page.url, "storageTypes": "local_storage"})
    page.errors()
    assert errors == []
