import base64
import io
import re
import time
from urllib.parse import parse_qsl, unquote, urlsplit

import numpy as np
import pytest
from PIL import Image
from selenium.webdriver import ActionChains, Keys

LESSON = """# Kernels <b>x</b>
## Smooth
http://elsewhere.example/ml/svm/surface?gamma=0.01
Too *simple*.
## Tight
/svm/surface?gamma=100
- [ ] Under
- [x] Over
Solution: Islands everywhere.
## Another lab
/networks/optimizers
"""


@pytest.fixture
def course(server):
    folder = server.home / "course" / "lessons"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "mine.txt").write_text(LESSON)
    (folder / "sheet.txt").write_text(LESSON.replace("\n", "\nKind: homework\n", 1))
    (folder / "broken.txt").write_text(LESSON.replace("gamma=100", "gamma=lots"))


def press(page, key):
    ActionChains(page.driver).send_keys(key).perform()


def catch_downloads(page):
    page.js("HTMLAnchorElement.prototype.click = function () { window.saved = this.href }")


def downloaded(page):
    page.until("window.saved")
    return page.js("(() => { const address = saved; saved = null; return address })()")


def test_presenting_enlarges_the_lab_and_keys_drive_it(page):
    page.open("/networks/optimizers")
    type_size = "parseFloat(getComputedStyle(document.querySelector('[data-readout]')).fontSize)"
    small = page.js(type_size)
    press(page, "p")
    page.until("document.documentElement.classList.contains('presenting')")
    assert not page.find(".top").is_displayed() and page.js(type_size) > 1.15 * small
    step = page.find(".player .value")
    last = int(step.get_attribute("value"))
    press(page, Keys.ARROW_LEFT)
    page.until(f"document.querySelector('.player .value').value == {last - 1}")
    frame = page.ready().frame
    press(page, " ")
    page.until(f"document.querySelector('.player .value').value == {last}")
    assert page.ready().frame > frame
    press(page, "p")
    assert page.find(".top").is_displayed()


def test_a_presented_lesson_fits_a_projector_and_the_mouse_gives_the_keys_back(page):
    page.resize(1280, 720)
    page.open("/networks/optimizers?eta_sgd=0.093&lesson=1-networks&slide=9").find(".slide")
    press(page, "p")
    page.until(
        "(side => side.scrollHeight <= side.clientHeight)(document.querySelector('.presenting .side .place'))", 10
    )
    page.click("[data-action=pin]")
    page.ready()
    press(page, " ")
    page.until("document.querySelector('[data-action=play]').ariaLabel === 'Pause'", 10)
    assert page.find("[data-action=pin]").text == "Unpin"


def test_playing_asks_for_batches_and_ends_on_the_exact_picture(page):
    page.open("/networks/optimizers")
    final, frame = page.readouts(), page.frame
    page.js("performance.clearResourceTimings()")
    page.click("[data-action=play]")
    page.until(f"document.querySelector('[data-lab]').dataset.frame > {frame + 15}")
    page.until("document.querySelector('[data-action=play]').ariaLabel === 'Play'")
    assert page.ready().readouts() == final
    requests = page.js("performance.getEntriesByType('resource').filter(e => e.name.includes('/live/')).length")
    assert requests < (page.frame - frame) / 2


def test_sharing_gives_the_link_a_qr_code_and_an_embedded_lab_with_all_results(page):
    everything = page.open("/svm/surface?C=10").readouts()
    page.click("[data-action=share]")
    assert page.find("dialog input").get_attribute("value") == f"{page.url}/svm/surface?C=10"
    page.until("document.querySelector('.qr img')?.complete")
    page.click("dialog summary")
    for name in ("data", "kernel"):
        page.click(f"dialog input[value={name}]")
    source = re.search(r'src="(.*?)"', page.find("dialog textarea").get_attribute("value"))[1].replace("&amp;", "&")
    assert source == f"{page.url}/svm/surface?C=10&embed=1&show=C,gamma"

    assert page.open(source.removeprefix(page.url)).readouts() == everything
    visible = "[...document.querySelectorAll('[data-{0}]')].filter(e => e.offsetParent).map(e => e.dataset.{0})"
    assert page.js(visible.format("control")) == ["C", "gamma"]
    assert page.js(visible.format("panel")) == ["main", "roc", "confusion"]
    assert not page.find(".top").is_displayed() and not page.find(".notices").text
    page.resize(800, 620)  # a course page's column
    page.until("innerWidth === 800 && document.documentElement.scrollHeight <= 620", seconds=10)
    page.type_value("C", 3)
    page.ready().click("[data-action=reset]")
    assert page.ready().driver.current_url == source


def test_reset_and_a_new_sample_are_one_click_each(page):
    opening = page.open("/svm/surface").picture()
    page.click("[data-action=resample]")
    assert page.ready().picture() != opening and "seed=" in page.driver.current_url
    page.click("[data-action=reset]")
    assert page.ready().picture() == opening


def test_a_pinned_model_stays_as_a_ghost_with_the_change_in_each_readout(page):
    plain = page.open("/svm/surface?gamma=20").picture()
    before = int(page.open("/svm/surface").readouts()["n_support"])
    page.click("[data-action=pin]")
    page.ready().type_value("gamma", 20)
    change = int(page.ready().readouts()["n_support"]) - before
    assert page.find("[data-readout=n_support] + .change").text == f"+{change}"
    assert page.picture() != plain and "Pinned" in page.find("[data-panel=main] .legend").text
    page.click("[data-action=pin]")
    assert page.ready().picture() == plain


def test_images_hold_the_canvas_layers_in_line_with_the_axes(page):
    page.open("/svm/surface?data=penguins")
    catch_downloads(page)
    page.click("[data-action=export]")
    page.click("[data-image='main.png']")
    pixels = np.asarray(Image.open(io.BytesIO(base64.b64decode(downloaded(page).split(",")[1]))).convert("RGB"))
    where = "document.querySelector('[data-lab]').lab.panels.all.get('main').content.mapping()"
    for (length, depth), strongest in (((35, 20.5), 2), ((55, 19), 0), ((52, 14), 1)):  # Adelie, Chinstrap, Gentoo
        x, y = page.js(f"[{where}.x({length}), {where}.y({depth})]")
        assert pixels[round(3 * (y + 30)), round(3 * x)].argmax() == strongest
    page.click("[data-image='roc.svg']")
    svg = unquote(downloaded(page))
    assert "<image" in svg and "False positive rate" in svg and "AUC" in svg


def test_a_challenge_is_checked_against_the_model_and_remembered(page):
    page.open("/svm/surface").click("[data-challenge]")
    assert page.ready().find(".banner").get_attribute("data-solved") == "false"
    page.type_value("C", 100)
    page.ready().click("[data-control=data] [value=xor]")
    assert "fixed: Data" in page.ready().find(".banner").text
    page.click("[data-control=data] [value=rings]")
    page.ready().type_value("gamma", 0.1)
    assert page.ready().find(".banner").get_attribute("data-solved") == "true"
    assert "done" in page.open("/svm/surface").find("[data-challenge]").get_attribute("class")


def test_a_question_shows_the_result_only_after_the_prediction(page):
    page.open("/svm/surface").click("[data-question]")
    assert page.ready().driver.current_url.endswith("C=0.1") and not page.find(".banner [role=status]").text
    page.click(".banner .options button")
    assert page.ready().driver.current_url.endswith("C=100") and "Not so" in page.find(".banner").text


def test_a_clicker_steps_through_an_instructors_lesson(page, course):
    page.driver.get(f"{page.url}/lessons")
    assert "broken.txt, line 6: gamma must be a number" in page.find(".faults").text
    page.click("a[href*='lesson=mine']")
    assert "Kernels <b>x</b> · 1 of 3" in page.ready().find(".banner").text
    press(page, Keys.PAGE_DOWN)
    page.until("location.search === '?gamma=100&lesson=mine&slide=2'")
    assert "Islands" not in page.find(".banner").text
    page.ready().type_value("C", 3)  # the keyboard is now in a text box
    press(page, Keys.PAGE_DOWN)
    assert "Islands" in page.find(".banner").text and page.find("[data-verdict=right]").text == "Over"
    press(page, Keys.ARROW_RIGHT)
    page.until("document.querySelector('[data-lab=\"/networks/optimizers\"] .banner')?.textContent.includes('3 of 3')")
    press(page, Keys.PAGE_UP)
    page.until("document.querySelector('[data-lab=\"/svm/surface\"] .banner')?.textContent.includes('2 of 3')")
    assert page.ready().find("[data-control=gamma] .value").get_attribute("value") == "100"


def test_homework_gives_each_student_a_seed_and_one_report(page, course):
    def start_as(name):
        page.find(".banner input").send_keys(f"{name}\n")
        return re.search(r"seed=(\d+)", page.until("location.search.includes('seed') && location.search"))[1]

    page.open("/svm/surface?gamma=0.01&lesson=sheet&slide=1")
    first = start_as("Ada")
    page.click("[title='Change the name']")
    page.until("!location.search.includes('seed')")
    seed = start_as("Grace <i>")
    assert seed != first
    page.ready().find(".banner textarea").send_keys("It <u>underfits</u>.")
    accuracy = page.readouts()["test_accuracy"]
    page.click("[data-slide=next]")  # which attaches the picture that it leaves
    page.until("Object.values(localStorage).some(kept => kept.includes('data:image'))")

    page.open("/svm/surface?gamma=100&lesson=sheet&slide=2")
    page.until(f"location.search.includes('seed={seed}')")
    page.js("URL.createObjectURL = blob => blob.text().then(text => window.report = text) && '#'")
    catch_downloads(page)
    page.click("[data-homework=report]")
    report = page.until("window.report")
    for expected in ("Grace &lt;i&gt;", "It &lt;u&gt;underfits", f"seed={seed}", accuracy, 'src="data:image/jpeg'):
        assert expected in report
    assert "Islands" not in report and "gamma=0.01" in report and "gamma=100" not in report and "<table>" in report


def test_a_pitfall_opens_with_its_explanation_and_leads_to_its_fix(page):
    page.driver.get(f"{page.url}/pitfalls")
    mistake, fix = page.find(".pitfall a"), page.find(".pitfall p + p a").get_attribute("href")
    title = mistake.get_attribute("title")
    mistake.click()
    assert f"Mistake: {title}" in page.ready().find(".banner").text
    page.click("[data-slide=next]")
    page.until("location.search.includes('slide=2')")
    assert dict(parse_qsl(urlsplit(page.ready().driver.current_url).query)) == dict(parse_qsl(urlsplit(fix).query))


def test_search_leads_to_a_lab(page):
    page.open("/networks/optimizers")
    press(page, "/")
    page.find("#search-query").send_keys("platt")
    page.click("a.result[href='/svm/surface']")
    assert page.ready().readouts()["n_support"]


def test_on_a_phone_the_picture_stays_in_view_under_a_touched_slider(page):
    page.resize(390, 760)
    page.open("/svm/surface")
    slider = page.find("[data-control=gamma] [type=range]")
    page.js("arguments[0].scrollIntoView({block: 'end', behavior: 'instant'})", slider)
    box, frame = page.js("arguments[0].getBoundingClientRect().toJSON()", slider), page.frame
    for kind, share in [("touchStart", 0.54), *(("touchMove", 0.54 + step / 25) for step in range(8)), ("touchEnd", 0)]:
        points = [{"x": box["x"] + share * box["width"], "y": box["y"] + box["height"] / 2}] if share else []
        page.driver.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        time.sleep(0.03)
    assert page.ready().frame > frame
    picture = page.js("document.querySelector('[data-panel=main]').getBoundingClientRect().toJSON()")
    assert picture["top"] >= 0 and 250 < picture["bottom"] < box["y"]


def test_sliders_and_figures_have_words(page):
    page.open("/svm/surface?C=250&data=penguins")
    slider = page.find("[data-control=C] [type=range]")
    assert (slider.accessible_name, slider.get_attribute("aria-valuetext")) == ("Penalty C", "250")
    summary = page.find("[data-panel=main] canvas").accessible_name
    assert "Bill length (mm)" in summary and f"Support vector: {page.readouts()['n_support']} marked" in summary


def test_notices_leave_the_whole_sentence_in_view_while_presenting(page):
    page.open("/svm/surface?data=penguins&scale=none&gamma=100&C=many&colour=red").click("[data-action=present]")
    caption = "document.querySelector('.caption')"
    assert page.js(f"{caption}.querySelectorAll('.notices p').length") == 3
    page.until(f"{caption}.scrollHeight <= {caption}.clientHeight + 1")
    page.click("[data-action=present]")


def test_the_picture_keeps_its_size_until_a_paused_slider_is_released(page):
    page.open("/svm/surface?C=many&gamma=some&noise=much&colour=red")
    height = "document.querySelector('[data-panel=main]').offsetHeight"
    before = page.js(height)
    page.hold_and_drag("C")  # which clears the notices
    assert page.ready().js(height) == before
    page.release()
    page.until(f"{height} > {before}")
