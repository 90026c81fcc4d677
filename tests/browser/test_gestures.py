"""Clicks and drags on the headline labs' pictures write settings."""

from urllib.parse import parse_qsl, urlsplit

import pytest

from services.view import show


def click(page, *place):
    """Returns the settings in the address, once the page has answered the click."""
    frame, address = page.frame, page.driver.current_url
    (page.point_at if len(place) == 2 else page.point_in_scene)(*place).click().perform()
    page.until(f"document.querySelector('[data-lab]').dataset.frame > {frame} && location.href !== {address!r}")
    return dict(parse_qsl(urlsplit(page.ready().driver.current_url).query))


def test_a_click_on_a_cell_draws_that_cells_model(page, readouts):
    before = page.open("/svm/landscape").picture("boundary")
    written = click(page, 128, 8)
    assert written["cell"] == "chosen" and float(written["C"]) == pytest.approx(128, rel=0.1)
    expected = readouts("/svm/landscape", cell="chosen", C=128, gamma=8)
    assert page.readouts()["cell_cv_error"] == f"{expected.cell_cv_error:.1%}" != page.readouts()["cv_error"]
    assert page.picture("boundary") != before


def test_a_click_moves_the_first_sweep(page, readouts):
    page.open("/svm/landscape?tab=search")
    click(page, 1, 0.5)
    expected = readouts("/svm/landscape", tab="search", start_gamma=0.5)
    assert page.readouts()["error_in_turn"] == f"{expected.error_in_turn:.1%}"


def test_a_click_sets_the_start_of_the_race(page, readouts):
    page.open("/networks/optimizers")
    written = click(page, 3, -2)
    x0, y0 = float(written["x0"]), float(written["y0"])
    assert (x0, y0) == pytest.approx((3, -2), abs=0.06)
    assert page.readouts()["loss_sgd"] == show(readouts("/networks/optimizers", x0=x0, y0=y0).loss_sgd)


def test_a_click_on_the_map_picks_that_run(page):
    page.open("/networks/optimizers?tab=stability")
    for eta, beta, fate in ((0.5, 0.3, "diverging"), (0.001, 0.2, "converging"), (0.05, 0.6, "oscillating")):
        written = click(page, eta, beta)
        assert (float(written["eta_momentum"]), float(written["beta"])) == pytest.approx((eta, beta), rel=0.05)
        assert page.readouts()["fate"] == fate


def test_a_click_sets_the_depth(page):
    page.open("/networks/activations")
    assert click(page, 35, 1e-5)["depth"] == "35" and page.readouts()["bound"] == show(0.25**35)


def test_a_click_on_the_valley_in_3d_picks_that_cell_and_a_turn_picks_none(page, readouts):
    height = readouts("/svm/landscape", cell="chosen", C=1, gamma=1 / 16).cell_cv_error
    written = click(page.open("/svm/landscape?view=3d"), 1, 1 / 16, height)
    assert (float(written["C"]), float(written["gamma"])) == pytest.approx((1, 1 / 16), rel=0.02)
    address = page.driver.current_url
    page.point_in_scene(16, 1 / 64, height).click_and_hold().pause(0.3).move_by_offset(40, 0).release().perform()
    assert page.ready().driver.current_url == address


def test_a_click_on_the_bowl_in_3d_sets_the_start(page):
    written = click(page.open("/networks/optimizers?view=3d"), -3, -2, 92)
    assert (float(written["x0"]), float(written["y0"])) == pytest.approx((-3, -2), abs=0.2)


def test_a_redrawn_surface_has_no_more_points_than_it_was_sent_with_and_a_click_finds_the_right_one(page):
    page.open("/networks/optimizers?view=3d")
    click(page, -3, -2, 92)
    graph = "document.querySelector('[data-panel=main] .js-plotly-plot')"
    across, up = (page.js(f"[...{graph}.data[0].{axis}]") for axis in "xy")
    drawn = page.js(f"{graph}._fullLayout.scene._scene.glplot.objects.find(each => each._field).shape")
    assert drawn == [len(across) + 1, len(up) + 1]
    x, y = across[15], up[10]
    written = click(page, x, y, (20 * x**2 + y**2) / 2)
    assert (float(written["x0"]), float(written["y0"])) == pytest.approx((x, y), abs=0.01)


def test_a_click_on_a_terrace_sets_the_depth(page):
    written = click(page.open("/networks/activations?view=3d&way=bound"), 35, 3.25, 0)
    assert int(written["depth"]) == pytest.approx(35, abs=1)


def test_dragging_the_neurons_input_moves_it_onto_the_flat_end(page):
    page.open("/networks/activations?tab=neuron")
    page.point_at(1, 0.731).click_and_hold().perform()
    page.point_at(5, 0.9).release().perform()
    page.until("location.search.includes('x=')")
    assert float(page.ready().readouts()["slope"]) == pytest.approx(0.0066, abs=5e-4)


@pytest.mark.parametrize("address", ["/svm/landscape?seed=41", "/networks/activations?width=200&depth=50"])
def test_a_surface_that_a_job_fills_in_from_nothing_ends_up_drawn(page, address):
    page.open(f"{address}&view=3d")
    page.until("document.querySelector('[data-panel=main] .js-plotly-plot')?.data?.[0].visible")
    assert page.errors() == []


def test_hovering_over_a_scene_names_its_axes(page):
    page.open("/networks/optimizers?view=3d").point_in_scene(-3, -2, 92).perform()
    label = page.until("document.querySelector('[data-panel=main] .hovertext')?.textContent")
    assert all(f"{name}: " in label for name in ("Weight w₁", "Weight w₂", "Loss"))
