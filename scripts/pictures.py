"""Takes the home page picture of each lab, in both themes, and the README screenshot. Name labs to do only those."""

import io
import sys

from PIL import Image

import pages
from pages.home import picture_name
from scripts.screenshot import open_settled
from scripts.serving import chromium, serving
from services.config import ROOT
from services.lab import all_labs

# At the size of a card, only the picture itself can be read.
BARE = (
    "[data-panel=main] > h2, [data-panel=main] .infolayer, .views, .modebar, .editor { visibility: hidden !important }"
)
PLOT_AREA = """() => {
  const body = document.querySelector('[data-panel=main] .body');
  const { x, y, width, height } = (body.querySelector('.nsewdrag') ?? body).getBoundingClientRect();
  return { x, y, width, height };
}"""
SIZE = (540, 360)


def main() -> None:
    pages.load_labs()
    (ROOT / "assets" / "pictures").mkdir(exist_ok=True)
    with serving() as server, chromium() as browser:
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        open_settled(page, f"{server.url}/svm/surface?data=penguins&C=10")
        page.screenshot(path=ROOT / "docs" / "screenshot.png")
        for lab in (lab for lab in all_labs() if lab.path in sys.argv[1:] or not sys.argv[1:]):
            for theme in ("light", "dark"):
                page.emulate_media(color_scheme=theme)
                open_settled(page, server.url + lab.path)
                page.add_style_tag(content=BARE)
                shot = Image.open(io.BytesIO(page.screenshot(clip=page.evaluate(PLOT_AREA))))
                shot.resize(SIZE, Image.Resampling.LANCZOS).save(ROOT / "assets" / picture_name(lab, theme), quality=82)


if __name__ == "__main__":
    main()
