"""Look at pages: `python -m scripts.screenshot FOLDER '/svm/surface?C=10' …` saves a PNG of each."""

import argparse
from contextlib import nullcontext
from pathlib import Path

from playwright.sync_api import Page

from scripts.serving import chromium, serving

SETTLED = "document.querySelector('main h1') && document.querySelector('[data-lab]')?.dataset.state !== 'busy'"


def open_settled(page: Page, url: str) -> None:
    page.goto(url)
    page.wait_for_function(SETTLED, timeout=180_000)
    page.evaluate("document.fonts.ready")
    page.wait_for_timeout(250)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("addresses", nargs="+")
    parser.add_argument("--size", default="1366x768")
    parser.add_argument("--theme", choices=("light", "dark"), default="light")
    parser.add_argument("--whole", action="store_true", help="the whole page, with its fold-outs open")
    parser.add_argument("--server", help="a running server; by default one is started")
    arguments = parser.parse_args()
    width, height = map(int, arguments.size.split("x"))
    with nullcontext() if arguments.server else serving() as server, chromium() as browser:
        page = browser.new_page(viewport={"width": width, "height": height}, color_scheme=arguments.theme)
        page.on("pageerror", lambda error: print("page error:", error.stack))
        page.on("console", lambda message: message.type == "error" and print("console error:", message.text))
        for number, address in enumerate(arguments.addresses):
            open_settled(page, (server.url if server else arguments.server) + address)
            if arguments.whole:
                page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
            page.screenshot(path=arguments.folder / f"{number}.png", full_page=arguments.whole)
            print(arguments.folder / f"{number}.png", address)


if __name__ == "__main__":
    main()
