from importlib.resources import files

import pytest

from components.site import site_pages
from services.lab import all_labs

AXE = (files("axe_playwright_python") / "axe.min.js").read_text(encoding="utf-8")


def assert_accessible_in_both_themes(page):
    for _ in range(2):
        faults = page.driver.execute_async_script(
            """const done = arguments[0];
            axe.run({resultTypes: ['violations']}).then(({violations}) => done(violations
              .filter(({impact}) => ['serious', 'critical'].includes(impact))
              .map(({id, nodes}) => `${id}: ${nodes[0].html.slice(0, 200)} ${nodes[0].failureSummary}`)))"""
        )
        assert faults == []
        page.js("document.querySelector('[data-action=theme]').click()")


def prepare_axe(page):
    page.driver.execute_cdp_cmd("Runtime.evaluate", {"expression": AXE})
    # A colour that is still in transition would be judged half way.
    page.driver.execute_cdp_cmd(
        "Emulation.setEmulatedMedia", {"features": [{"name": "prefers-reduced-motion", "value": "reduce"}]}
    )


def assert_fits_a_phone(page):
    page.resize(390, 800)
    page.until("innerWidth === 390 && document.documentElement.scrollWidth <= 390", seconds=10)
    page.resize(1366, 768)


@pytest.mark.parametrize("lab", all_labs(), ids=lambda lab: lab.path)
def test_each_tab_draws_fits_the_screen_and_is_accessible(page, lab):
    prepare_axe(page.open(lab.path))
    assert_accessible_in_both_themes(page)
    for tab in lab.tabs:
        if tab is not lab.tabs[0]:
            frame = page.frame
            page.click(f"[data-sets=tab][data-value={tab.key}]")
            assert page.ready().frame > frame
        assert page.find("[data-panel=main]").size["height"] > 200
        assert page.find(".sentence").text
        bottoms = page.js("[...document.querySelectorAll('[data-panel]')].map(p => p.getBoundingClientRect().bottom)")
        assert max(bottoms) <= 768, tab.key
        assert page.js("document.documentElement.scrollWidth") <= 1366
    assert_fits_a_phone(page)


@pytest.mark.parametrize("path", ["/", "/404", *(each.path for each in site_pages())])
def test_other_pages_are_accessible_and_fit_a_phone(page, path):
    page.driver.get(page.url + path)
    page.find("main h1")
    prepare_axe(page)
    assert_accessible_in_both_themes(page)
    assert_fits_a_phone(page)
