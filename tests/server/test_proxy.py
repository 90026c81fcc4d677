"""The real app under /ml/ behind a real nginx, with a passcode."""

import re
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
import requests
from playwright.sync_api import expect

from benchmarks.classroom.page import callback
from components.site import site_pages
from scripts.serving import chromium, free_port, serving
from services.lab import all_labs
from tests.conftest import APP
from tests.server.conftest import StoredTable, nginx, until

PASSCODE = "größer als 7"
SETTINGS = {
    "GLASSBOX_PREFIX": "/ml/",
    "GLASSBOX_PROXIES": "1",
    "GLASSBOX_PASSCODE": PASSCODE,
    "GLASSBOX_EMBED_SITES": "https://canvas.example.edu, https://*.moodle.example.org/",
    "GLASSBOX_LOG_REQUESTS": "true",
    "GLASSBOX_WEB_WORKERS": "1",
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    home, port = tmp_path_factory.mktemp("home"), free_port()
    around = "server { listen 127.0.0.1:{port}; {shipped} }"
    with (
        (home / "log").open("a") as log,
        nginx("proxy.conf", {":8050": f":{port}"}, around) as proxy,
        ExitStack() as up,
    ):
        site = SimpleNamespace(origin=proxy.url, url=f"{proxy.url}/ml", log=home / "log", table=StoredTable(home))
        site.start = lambda: up.enter_context(serving(port=port, log=log, GLASSBOX_HOME=str(home), **SETTINGS))
        site.stop, site.behind = up.close, site.start().url
        yield site


@pytest.fixture
def student(site):
    with requests.Session() as session:
        assert session.post(f"{site.url}/passcode", data={"passcode": PASSCODE}).ok
        yield session


def test_without_the_passcode_every_route_is_shut(site):
    """Routes are taken from the app, so that one added later is tried too."""
    shut = 0
    for rule in APP.server.url_map.iter_rules():
        path = re.sub(r"<[^>]+>", "x", rule.rule)
        for method in rule.methods - {"HEAD", "OPTIONS"} if not path.startswith(("/assets/", "/healthz")) else ():
            assert requests.request(method, site.url + path).status_code == 401, (method, path)
            shut += 1
    assert shut > 10
    for path in ("/export/svm/surface.csv", f"/export/svm/surface.json?data=table&table={site.table.key}"):
        assert requests.get(site.url + path).status_code == 401
        assert requests.get(site.url + path, cookies={"glassbox-admitted": "in"}).status_code == 401
        assert requests.get(site.url + path, auth=("", "wrong")).status_code == 401
        assert requests.get(site.url + path, auth=("", PASSCODE.encode())).status_code == 200
    assert requests.get(f"{site.url}/healthz").ok


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [("/ml/svm/surface?C=3", "/ml/svm/surface?C=3"), ("//other.example/ml/", "/ml/"), ("/ml/\r\nX: y", "/ml/")],
)
def test_the_passcode_form_leads_on_within_the_site(site, wanted, reached):
    form = {"passcode": PASSCODE, "next": wanted}
    assert requests.post(f"{site.url}/passcode", data=form, allow_redirects=False).headers["Location"] == reached
    refused = requests.post(f"{site.url}/passcode", data=form | {"passcode": "guess"}, allow_redirects=False)
    assert refused.status_code == 401 and "not the course passcode" in refused.text and not refused.cookies


def test_guessing_is_slowed_for_that_address_alone(site):
    def enter(passcode, address):
        headers = {"X-Forwarded-For": address}
        return requests.post(
            f"{site.behind}/ml/passcode", {"passcode": passcode}, headers=headers, allow_redirects=False
        )

    until(lambda: {enter("guess", "192.0.2.1").status_code for _ in range(20)} == {429})
    assert enter(PASSCODE, "192.0.2.2").status_code == 303


def test_cookies_follow_the_forwarded_scheme(site):
    def cookie(base, scheme):
        form, headers = {"passcode": PASSCODE}, {"X-Forwarded-Proto": scheme}
        return requests.post(f"{base}/passcode", form, headers=headers, allow_redirects=False).headers["Set-Cookie"]

    secure = cookie(f"{site.behind}/ml", "https")
    assert all(mark in secure for mark in ("Secure", "HttpOnly", "Path=/ml/", "SameSite=None", "Partitioned"))
    assert "Secure" not in cookie(site.url, "https")  # nginx does not pass on what a visitor claims


def test_only_the_named_sites_may_embed_a_lab(site, student):
    header = student.get(f"{site.url}/svm/surface").headers["Content-Security-Policy"]
    policy = {name: allowed for name, *allowed in map(str.split, header.split(";"))}
    assert policy["frame-ancestors"] == ["'self'", "https://canvas.example.edu", "https://*.moodle.example.org"]
    assert policy["default-src"] == ["'self'"] and not any("unsafe" in source for source in policy["script-src"])


def test_every_address_in_every_page_has_the_prefix(site, student):
    pages = student.get(f"{site.url}/").text + student.get(f"{site.url}/_dash-layout").text
    [routing] = [each for each in student.get(f"{site.url}/_dash-dependencies").json() if "content" in each["output"]]
    for path in ["/", *(page.path for page in site_pages()), "/no/such/lab", *(lab.path for lab in all_labs())]:
        response = student.post(f"{site.url}/_dash-update-component", json=callback(routing, f"/ml{path}", ""))
        assert response.ok
        pages += response.text
    pages = pages.replace("\\u002f", "/").replace("\\", "")
    addresses = set(re.findall(r'(?:(?:src|href)=|"(?:src|href|live|export)": ?)"(/[^"]*)', pages))
    assert len(addresses) > 30 and {each for each in addresses if not each.startswith("/ml/")} == set()


def test_the_log_names_the_visitor_and_never_a_table(site, student):
    rows = "secret_mass,size,kind\n" + "".join(f"{row * 1.5},{row % 7},{'ab'[row % 2]}\n" for row in range(100_000))
    assert len(rows) > 1 << 20  # over nginx's own limit
    key = student.post(f"{site.url}/tables", files={"file": ("secret_mass.csv", rows)}).json()["key"]
    student.headers.update({"X-Forwarded-For": "203.0.113.9", "Referer": f"{site.url}/?table={key}"})
    assert "secret_mass" in student.get(f"{site.url}/tables/{key}").text
    assert "secret_mass" in student.get(f"{site.url}/export/svm/surface.csv?data=table&table={key}").text
    assert student.post(f"{site.url}/live/svm/surface", json={"settings": {"table": key, "x1": "secret_mass"}}).ok
    for path in (
        f"/svm/surface?data=table&table={key}",
        f"/{key}",
        f"/export/{key}.json",
        f"/lessons/{key}.json",
        f"/assets/{key}",
    ):
        student.get(site.url + path)
    log = site.log.read_text()
    assert re.search(r"127\.0\.0\.1 GET /ml/export/svm/surface\.csv 200 \d+ms", log)
    assert "127.0.0.1 POST /ml/live/svm/surface 200" in log
    assert not any(secret in log for secret in (key, "secret_mass", PASSCODE, "203.0.113.9"))


def test_a_student_signs_in_works_and_carries_on_after_a_restart(site, student, export):
    expect.set_options(timeout=90_000)
    with chromium() as browser:
        page, complaints, asked = browser.new_page(viewport={"width": 1366, "height": 768}), [], []
        page.set_default_timeout(90_000)
        lab = page.locator("[data-lab]")

        def set_value(control, value):
            page.locator(f"[data-control={control}] .value").fill(value)
            page.keyboard.press("Enter")

        def assert_shows(**settings):
            expect(lab).to_have_attribute("data-state", "ready")
            count = export("/svm/surface.json", **settings).json["readouts"]["n_support"]
            expect(page.locator("[data-readout=n_support]")).to_have_text(str(count))

        page.goto(f"{site.url}/svm/surface?data=moons&C=0.05")
        page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(str(error)))
        page.on("request", lambda request: asked.append(request.url))
        page.get_by_label("Course passcode").fill(PASSCODE)
        page.keyboard.press("Enter")
        assert_shows(data="moons", C=0.05)
        page.locator("[data-sets=view][data-value='3d']").click()  # loads more code, under the policy
        expect(page.locator("[data-panel=main] .gl-container canvas")).to_have_count(1)
        page.locator("[data-sets=view][data-value='2d']").click()
        expect(lab).to_have_attribute("data-state", "ready")
        assert complaints == []
        assert [url for url in asked if not url.startswith((f"{site.url}/", "data:", "blob:"))] == []

        page.evaluate("window.neverReloaded = true")
        site.stop()
        try:
            set_value("C", "500")
            expect(lab).to_have_attribute("data-state", "error")
            expect(lab).to_contain_text("Trying again")
        finally:
            site.start()
        assert_shows(data="moons", C=500)
        assert page.evaluate("window.neverReloaded")
    rows = requests.get(
        f"{site.url}/export/svm/surface.csv?data=table&table={site.table.key}", auth=("", PASSCODE.encode())
    )
    assert len(rows.text.splitlines()) == 41
