import pytest


def threshold(page):
    return float(page.ready().readouts()["threshold"])


def test_the_cut_and_its_slider_follow_each_other(page):
    page.open("/ensembles/trees?tab=cut&data=penguins&feature=across")
    grip = page.js("document.querySelector('[data-lab]').lab.panels.all.get('main').content.spec.layers.at(-1)")
    for _ in range(2):  # the second drag must override the slider
        page.type_value("cut", 0.6)
        page.js("document.activeElement.blur()")  # a box that is being typed in keeps its text
        assert threshold(page) == pytest.approx(grip["x"], abs=0.01)
        page.point_at(grip["x"], grip["y"]).click_and_hold().move_by_offset(-50, 0).move_by_offset(
            -70, 0
        ).release().perform()
        assert 41 < threshold(page) < 44
        assert 0.34 < float(page.find("[data-control=cut] .value").get_attribute("value")) < 0.45


def test_a_click_on_the_error_curves_stops_boosting_there(page):
    page.open("/ensembles/boosting")
    late = page.readouts()
    page.point_at(150, 3).click().perform()
    page.until("location.search.includes('rounds=')")
    early = page.ready().readouts()
    assert early["best_round"] == late["best_round"]
    assert float(early["validation_error"]) < float(late["validation_error"])
