"""Clicks and drags on the headline labs' pictures write settings."""

from urllib.parse import parse_qsl, urlsplit

import pytest


def click(page, x, y, panel="main"):
    """Returns the settings in the address, once the page has answered the click."""
    frame, address = page.frame, page.driver.current_url
    page.point_at(x, y, panel).click().perform()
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
