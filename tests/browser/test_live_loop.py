import time
from urllib.parse import parse_qsl, urlsplit

import pytest
from selenium.webdriver import ActionChains, Keys

from scripts.serving import serving

PENGUINS = "/svm/surface?data=penguins"
GRAPH = "document.querySelector('[data-panel=main] .js-plotly-plot')"


def assert_shows_its_own_address(page, control, export):
    """The picture, the readouts and the control are those that the address gives when opened afresh."""
    page.ready()
    query = dict(parse_qsl(urlsplit(page.driver.current_url).query))
    assert query[control] == page.find(f"[data-control={control}] .value").get_attribute("value")
    readouts, picture = page.readouts(), page.picture()
    assert readouts["n_support"] == str(export("/svm/surface.json", **query).json["readouts"]["n_support"])
    page.network()
    page.driver.refresh()
    assert page.ready().readouts() == readouts
    assert page.picture() == picture


@pytest.mark.parametrize(("control", "latency"), [("C", 0), ("gamma", 0), ("C", 80)])
def test_the_surface_follows_a_drag_and_ends_on_the_final_value(page, export, control, latency):
    page.open(PENGUINS).network(latency=latency)
    frame, picture = page.frame, page.picture()
    page.hold_and_drag(control)
    assert page.frame >= frame + 3 and page.picture() != picture
    page.release()
    assert_shows_its_own_address(page, control, export)


def test_the_loop_recovers_from_failed_requests(page, export):
    page.open(PENGUINS).network(offline=True)
    picture = page.picture()
    page.hold_and_drag("C")
    page.release()
    page.until("document.querySelector('[data-lab]').dataset.state === 'error'")
    assert "Trying again" in page.find(".waiting").text and page.picture() == picture
    page.network()
    assert_shows_its_own_address(page, "C", export)
    assert all("ERR_INTERNET_DISCONNECTED" in error for error in page.errors())


def test_an_overtaken_answer_is_not_shown(page, export):
    page.open(PENGUINS).network(latency=120)
    page.hold_and_drag("C", moves=8)  # teaches the loop that the server is far, so that it overlaps requests
    page.release()
    page.ready().js("""(() => {
      const plain = fetch;
      let count = 0;
      window.fetch = async (...request) => {
        const delay = count++ % 2 ? 0 : 400;
        const response = await plain(...request);
        await new Promise(resolve => setTimeout(resolve, delay));
        return response;
      };
    })()""")
    page.hold_and_drag("gamma")
    page.release()
    time.sleep(0.8)
    assert_shows_its_own_address(page, "gamma", export)


def test_zoom_stays_put_and_the_canvas_follows_it(page):
    page.open(PENGUINS)
    whole = page.picture()
    page.point_at(36, 14).click_and_hold().move_by_offset(90, -60).move_by_offset(90, -60).release().perform()
    page.until(f"{GRAPH}._fullLayout.xaxis.range[0] > 35")
    zoom = page.js(f"{GRAPH}._fullLayout.xaxis.range")
    assert page.picture() != whole
    page.hold_and_drag("C")
    page.release()
    page.ready().click("[data-action=theme]")
    page.resize(1300, 740)
    time.sleep(0.4)
    assert page.js(f"{GRAPH}._fullLayout.xaxis.range") == zoom


def test_the_camera_stays_put(page):
    page.open(f"{PENGUINS}&view=3d")
    eye = f"{GRAPH}._fullLayout.scene._scene.getCamera().eye"
    opening = page.js(eye)
    scene = page.find("[data-panel=main] .gl-container canvas")
    ActionChains(page.driver).click_and_hold(scene).move_by_offset(60, 10).move_by_offset(60, 10).release().perform()
    time.sleep(0.7)
    turned, frame = page.js(eye), page.frame
    assert turned != pytest.approx(opening, abs=0.05)
    page.type_value("gamma", 5)
    assert page.ready().frame > frame
    assert page.js(eye) == pytest.approx(turned, abs=0.01)


def test_without_webgl_the_flat_twin_is_shown(page):
    refuse = "HTMLCanvasElement.prototype.getContext = (plain => function (kind, ...rest) { return kind === '2d' ? plain.call(this, kind, ...rest) : null })(HTMLCanvasElement.prototype.getContext)"  # noqa: E501
    script = page.driver.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": refuse})
    try:
        page.open("/svm/surface?view=3d")
        assert page.js(f"{GRAPH}._fullLayout.xaxis.title.text") == "x₁"
    finally:
        page.driver.execute_cdp_cmd("Page.removeScriptToEvaluateOnNewDocument", script)


def test_a_bad_link_gets_defaults_limits_and_notices(page):
    page.open("/svm/surface?C=<b>abc</b>&gamma=nan&n=1e9")
    notices = page.find(".notices").get_attribute("textContent")
    assert "“<b>abc</b>”. Using 1." in notices and "Using 0.5." in notices and "Using 2000." in notices
    assert page.driver.current_url.endswith("?n=2000&C=1&gamma=0.5")


def test_controls_appear_when_they_apply_and_take_keys(page):
    page.open("/svm/surface?data=penguins&x2=body_mass_g")
    assert not page.find("[data-control=degree]").is_displayed()
    page.find("[data-control=kernel] select").send_keys("Poly")
    page.ready().find("[data-control=degree] [type=range]").send_keys(Keys.ARROW_RIGHT)
    page.until("location.search.includes('degree=4')")
    page.click("[data-control=data] [value=iris]")
    assert "x2" not in page.ready().driver.current_url and not page.find(".notices").text


def test_no_model_is_explained_over_the_points(page):
    page.open("/svm/surface?data=imbalanced&variant=nu&nu=0.9")
    assert "infeasible" in page.find(".problem").text and page.readouts() == {}
    page.type_value("nu", 0.15)
    assert page.ready().readouts() and not page.find(".problem").is_displayed()


def test_a_job_can_be_cancelled_and_started_again(page):
    page.driver.get(f"{page.url}/svm/landscape?n=2000&seed=77")
    page.until("document.querySelector('.waiting button')?.textContent === 'Cancel'")
    page.click(".waiting button")
    assert "Cancelled" in page.ready().find(".waiting").text
    page.click(".waiting button")
    page.until("document.querySelector('.waiting button').textContent === 'Cancel'")


def test_navigation_under_a_prefix_uses_this_server_alone(page):
    with serving(GLASSBOX_PREFIX="/ml/", GLASSBOX_WEB_WORKERS="1", GLASSBOX_JOB_WORKERS="1") as server:
        page.driver.get(f"{server.url}/ml/no/such/lab")
        assert "no lab" in page.find("h1").text
        assert all("404" in error and "no/such/lab" in error for error in page.errors())
        page.click("a.lab-card[href='/ml/svm/surface']")
        page.ready().type_value("C", 20)
        assert page.ready().driver.current_url == f"{server.url}/ml/svm/surface?C=20"
        page.click(".brand")
        page.find(".lab-card")
        page.driver.back()
        assert page.ready().find("[data-control=C] .value").get_attribute("value") == "20"
        fetched = page.js("performance.getEntriesByType('resource').map(entry => entry.name)")
        assert fetched and all(name.startswith(f"{server.url}/ml/") for name in fetched)


def test_a_page_that_is_no_longer_admitted_asks_for_the_passcode(page):
    with serving(GLASSBOX_PASSCODE="a few words", GLASSBOX_WEB_WORKERS="1", GLASSBOX_JOB_WORKERS="1") as server:
        page.driver.get(f"{server.url}/svm/surface")
        page.find("#passcode").send_keys("a few words\n")
        page.ready().driver.delete_cookie("glassbox-admitted")
        page.type_value("C", 20)
        page.until("document.querySelector('[data-lab]').dataset.state === 'error'")
        assert "passcode" in page.find(".waiting").text
        page.driver.refresh()
        page.find("#passcode").send_keys("a few words\n")
        assert page.ready().readouts()["n_support"]
        assert all("401" in error for error in page.errors())


def test_an_arrow_keys_next_step_is_fetched_ahead_and_is_the_right_picture(page, export):
    requests = "performance.getEntriesByType('resource').filter(entry => entry.name.includes('/live/')).length"
    slider = page.open(PENGUINS).find("[data-control=gamma] [type=range]")
    slider.send_keys(Keys.ARROW_RIGHT)
    page.until(f"{requests} === 3")
    picture = page.ready().picture()
    time.sleep(0.1)
    slider.send_keys(Keys.ARROW_RIGHT)
    assert page.ready().picture() != picture
    page.until(f"{requests} === 4")
    time.sleep(0.3)
    assert page.js(requests) == 4
    assert_shows_its_own_address(page, "gamma", export)
