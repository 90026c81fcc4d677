import csv
import io
from urllib.request import urlopen

import numpy as np
import pytest
from selenium.webdriver import ActionChains, Keys

LAB = "/svm/surface?kernel=linear&scale=none&C=1000"
FIGURE = "document.querySelector('[data-lab]').lab.panels.all.get('main').content"


def points(page):
    """(x1, x2, y) of each point, as the server reads them from the address."""
    page.ready()
    path, query = page.js("[location.pathname, location.search]")
    rows = list(csv.reader(io.StringIO(urlopen(f"{page.url}/export{path}.csv{query}").read().decode())))
    return np.array([row[:3] for row in rows[1:]], dtype=float).reshape(-1, 3)


def pixel(page, x, y):
    script = f"(() => {{ const to = {FIGURE}.mapping(), box = {FIGURE}.host.getBoundingClientRect(); "
    return page.js(script + f"return {{x: box.left + to.x({x}), y: box.top + to.y({y})}}; }})()")


def mouse(page, *path, release=True):
    for step, place in enumerate(path):
        button(page, "mouseMoved" if step else "mousePressed", place)
    if release:
        button(page, "mouseReleased", path[-1])


def button(page, kind, place):
    event = {"type": kind, "button": "left", "buttons": int(kind != "mouseReleased"), "clickCount": 1}
    page.driver.execute_cdp_cmd("Input.dispatchMouseEvent", event | pixel(page, *place))


def finger(page, *path, release=True):
    for step, place in enumerate(path):
        touch = {"type": "touchMove" if step else "touchStart", "touchPoints": [pixel(page, *place)]}
        page.driver.execute_cdp_cmd("Input.dispatchTouchEvent", touch)
    if release:
        page.driver.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


@pytest.fixture(params=["mouse", "finger"])
def stroke(request, page):
    if request.param == "finger":
        page.resize(390, 800)
    page.driver.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": request.param == "finger"})
    yield lambda *path: {"mouse": mouse, "finger": finger}[request.param](page, *path)
    page.driver.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": False})


def test_add_drag_relabel_erase_and_undo(page, stroke):
    page.open(LAB + "&data=nine")
    nine = points(page)
    stroke((1, 1), (1, 3), (0, 6))
    moved = points(page)
    assert moved[0] == pytest.approx([0, 6, -1], abs=0.1) and np.array_equal(moved[1:], nine[1:])
    page.click("[data-edit=add-1]")
    stroke((12, 2))
    assert points(page)[9] == pytest.approx([12, 2, 1], abs=0.1)
    page.click("[data-edit=relabel]")
    stroke((10, 7))
    assert points(page)[7].tolist() == [10, 7, -1]
    page.click("[data-edit=erase]")
    stroke((1.5, 1.5), (3, 3))
    assert not {(2, 2), (3, 3)} & {tuple(row[:2]) for row in points(page)}
    for _ in range(3):
        page.click("[data-edit=undo]")
    assert np.array_equal(points(page), moved)
    page.click("[data-edit=undo]")
    assert np.array_equal(points(page), nine) and "edits" not in page.js("location.search")
    page.click("[data-edit=redo]")
    assert np.array_equal(points(page), moved) and page.js("scrollX") == 0


def test_the_model_follows_a_held_point_and_the_axes_hold_still(page):
    page.open(LAB + "&data=nine")
    corner, frame, picture = pixel(page, 0, 0), page.frame, page.picture()
    mouse(page, (6, 8), (6, 7), (6, 6), release=False)
    page.until(f"document.querySelector('[data-lab]').dataset.frame > {frame}")
    assert page.picture() != picture
    for kind in ("mouseMoved", "mouseReleased"):
        button(page, kind, (15, 6))
    assert points(page)[6, 0] == pytest.approx(14.5, abs=0.02) and pixel(page, 0, 0) == corner


def test_quick_edits_on_a_slow_network_all_arrive(page):
    page.open(LAB + "&data=nine").click("[data-edit=add-0]")
    page.network(latency=400)
    for x in (-2, -1, 0):
        mouse(page, (x, 9))
    page.click("[data-edit=erase]")
    mouse(page, (-2, 9))
    page.click("[data-edit=relabel]")
    mouse(page, (0, 9))
    assert points(page)[9:] == pytest.approx(np.array([[-1, 9, -1], [0, 9, 1]]), abs=0.1)


def test_undo_brings_back_edits_that_another_data_set_replaced(page):
    page.open(LAB + "&data=nine")
    mouse(page, (1, 1), (0, 6))
    edited = points(page)
    page.click("[data-control=data] [value=xor]")
    assert len(points(page)) == 300 and "edits" not in page.js("location.search")
    ActionChains(page.driver).key_down(Keys.CONTROL).send_keys("z").key_up(Keys.CONTROL).perform()
    assert np.array_equal(points(page), edited)


def test_a_tab_that_opens_in_3d_stays_flat_while_it_is_drawn_on(page):
    page.open("/svm/kernels?data=drawn")
    for label, x in ((0, -1), (1, 0), (0, 1)):
        page.click(f"[data-edit=add-{label}]")
        mouse(page, (x, 0))
        page.ready()
    assert points(page)[:, 2].tolist() == [0, 1, 0]


def test_the_keyboard_adds_and_moves_a_point(page):
    page.open(LAB + "&data=nine").click("[data-edit=add-1]")
    page.find("[data-panel=main] .body").send_keys(Keys.ARROW_RIGHT * 12, Keys.ENTER)
    added = points(page)[9]
    assert added[0] > 7 and added[1:] == pytest.approx([5.5, 1], abs=0.05)
    page.click("[data-edit=move]")
    page.find("[data-panel=main] .body").send_keys(Keys.ENTER, Keys.ARROW_DOWN * 5, Keys.ENTER)
    moved = points(page)[9]
    assert moved[0] == added[0] and moved[1] < 5


def test_the_margin_follows_a_point_only_once_it_is_reached_and_your_line_follows_its_handle(page, stroke):
    page.open("/svm/margin?ax=5&ay=11&bx=5&by=0")
    assert page.readouts()["your_width"] == "2"
    stroke((1, 1), (1, 3), (0, 6))
    assert points(page)[0, 1] > 5 and page.readouts()["margin_width"] == "3.606"
    stroke((0, 6), (1, 7), (3, 7.5))
    assert points(page)[0, 1] > 7 and float(page.readouts()["margin_width"]) < 3.3
    stroke((5, 11), (3, 11), (0, 11))
    page.ready()
    assert page.readouts()["your_width"] == "0"
