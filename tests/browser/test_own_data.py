import pytest
from selenium.webdriver.support.select import Select

from tests.browser.test_every_lab import assert_accessible_in_both_themes, assert_fits_a_phone, prepare_axe

NAMES = ["<b>x</b>", "$x$", "=1+1", '"); import os']
# Semicolons and decimal commas, a row number, −9 for missing, and names that must stay text
FILE = 'no;<b>x</b>;$x$;=1+1;"""); import os"\n' + "".join(
    f"{row + 1};{row % 7},5;{row % 5 + row % 2},25;{-9 if row % 10 == 0 else row % 4};{NAMES[row % 2]}\n"
    for row in range(60)
)


def settle(page, state="ready"):
    page.until(f"document.querySelector('[data-tables]')?.dataset.state === '{state}'")


def choose(page, selector, text):
    Select(page.find(selector)).select_by_visible_text(text)


def paste(page, text):
    page.js("arguments[0].value = arguments[1]", page.find("#pasted"), text)
    page.click("#read-pasted")


def no_markup(page):
    """Neither as HTML, nor as the bold text that Plotly makes of it."""
    return page.js("![...document.querySelectorAll('b, tspan[style*=bold]')].some((each) => each.textContent === 'x')")


@pytest.fixture
def data_page(page):
    page.driver.get(f"{page.url}/data")
    settle(page)
    return page


def test_upload_correct_save_open_in_a_lab_and_delete(data_page, tmp_path):
    page = data_page
    (tmp_path / "My marks.csv").write_text(FILE, encoding="utf-8")
    page.find("#file").send_keys(str(tmp_path / "My marks.csv"))
    page.find(".class-counts")
    assert page.readouts() == {"rows": "60", "columns": "5", "features": "3", "missing": "0"}
    assert "row number" in page.find("[data-column=no]").text
    assert "<b>x</b>\n30 50.0%" in page.find(".class-counts").text and no_markup(page)

    page.click("#code-9")
    page.until("document.querySelector('[data-readout=missing]').textContent === '6'")
    choose(page, "#type-3", "category")
    settle(page)
    assert page.find("#code-9").is_selected()
    prepare_axe(page)
    assert_accessible_in_both_themes(page)
    assert_fits_a_phone(page)

    page.click("#none")
    page.click("#save")
    page.until("document.querySelector('.sheet .refusal').textContent.includes('at least one feature')")
    assert "400" in page.errors()[0]
    for place in (1, 2, 3):
        page.click(f"#feature-{place}")
    page.click("#save")
    page.find(".ways a")
    link = page.driver.current_url
    assert page.readouts() == {"rows": "60", "columns": "4", "features": "3", "missing": "6"}
    assert "category" in page.find("[data-column='=1+1']").text
    assert_accessible_in_both_themes(page)
    assert_fits_a_phone(page)

    page.click(".ways a[href^='/svm/surface']")
    page.ready()
    assert Select(page.find("[data-control=table] select")).first_selected_option.text == "My marks"
    assert (page.find("[data-panel=main] .xtitle").text, page.find("[data-panel=main] .ytitle").text) == (*NAMES[:2],)
    assert no_markup(page)

    page.driver.back()
    page.click(".sheet [aria-label='Delete My marks']")
    page.click("#confirm-delete")
    page.until("document.querySelector('.progress-note').textContent === 'Deleted My marks.'")
    page.driver.get(link)
    settle(page, "error")
    assert "deleted" in page.find(".refusal").text and "404" in page.errors()[0]


def test_names_stay_text_in_every_lab_that_the_page_links_to(data_page):
    page = data_page
    paste(page, FILE)
    page.find(".class-counts")
    choose(page, "#time", "By no")
    page.click("#save")
    page.find(".ways a")
    addresses = page.js("[...document.querySelectorAll('.ways a')].map((link) => link.getAttribute('href'))")
    assert len(addresses) > 3
    for address in addresses:
        page.js(
            "(history.pushState({}, '', arguments[0]), dispatchEvent(new Event('_dashprivate_pushstate')))", address
        )
        page.until(f"document.querySelector('[data-lab]')?.dataset.lab === '{address.partition('?')[0]}'")
        page.ready()
        assert "<b>x</b>" in page.js("document.querySelector('[data-lab]').textContent") and no_markup(page), address


def test_a_doubt_is_asked_and_a_link_alone_cannot_delete(data_page):
    page = data_page
    paste(page, "day\tx\ty\n" + "".join(f"0{day}/02/2024\t{day % 3}\t{day}.5\n" for day in range(1, 10)))
    settle(page, "error")
    assert "day or the month first" in page.find(".refusal").text and "400" in page.errors()[0]
    assert page.js("document.activeElement.id") == "dates" and not page.find("#save").is_enabled()
    choose(page, "#dates", "Day first: 31/12/2024")
    assert "2024-02-01 to 2024-02-09" in page.find("[data-column=day]").text
    assert Select(page.find("#time")).first_selected_option.text == "By day"
    page.click("#save")
    page.find(".ways a")
    assert "Pasted table" in page.find(".own-tables").text

    page.js("localStorage.clear()")  # as in anyone else's browser
    page.driver.refresh()
    page.find(".ways a")
    assert "Delete" not in page.find("main").text and "Your tables" not in page.find("main").text
