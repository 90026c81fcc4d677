import pytest

from services.lab import all_labs


@pytest.mark.parametrize("lab", all_labs(), ids=lambda lab: lab.path)
def test_each_tab_draws_and_fits_the_screen(page, lab):
    page.open(lab.path)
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
