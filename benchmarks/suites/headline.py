"""The five headline labs against the further goals: 8× on key to paint, and a frame for every move of the mouse."""

import statistics
from collections import defaultdict
from collections.abc import Iterator

from benchmarks.baseline import serving_baseline
from benchmarks.stopwatch import opened
from benchmarks.table import Row, faster
from scripts.serving import chromium, serving

ROUNDS = 3  # of a minute and a half each
SCREEN_RATE = 60  # a browser passes on one move of the mouse for each frame of the screen

# Two sliders of each, which the address sets low enough for five steps of a tenth of the track
LABS = {
    "/svm/surface?C=0.1&gamma=0.03": ("C", "gamma"),
    "/svm/landscape?cell=chosen&C=0.0625&gamma=0.0005": ("C", "gamma"),
    "/networks/optimizers?kappa=5&eta_sgd=0.001": ("kappa", "eta_sgd"),
    "/networks/activations?way=mean_field&depth=10&sigma=0.5": ("sigma", "depth"),
    "/ensembles/boosting?rounds=30&rate=0.02": ("rate", "rounds"),
}


def rows() -> Iterator[Row]:
    taken: dict[str, list[float]] = defaultdict(list)
    with serving_baseline() as plain, serving() as glassbox, chromium() as browser:
        for seed in range(300, 300 + ROUNDS):
            with opened(browser, plain.url) as page:
                taken["plain"].append(page.key_to_paint("C"))
            for address, sliders in LABS.items():
                with opened(browser, f"{glassbox.url}{address}&seed={seed}") as page:
                    taken[f"{address} arrow"].append(page.key_to_paint(sliders[0]))
                    taken[f"{address} jump"].append(page.key_to_paint(*sliders, key="PageUp"))
                    taken[f"{address} drag"].append(page.drag_rate(sliders[0]))
            with opened(browser, f"{glassbox.url}/svm/surface?seed={seed}") as page:
                taken["point"].append(page.point_drag_rate())
    median = {name: statistics.median(values) for name, values in taken.items()}
    for address, sliders in LABS.items():
        path = address.partition("?")[0]
        yield faster(f"{path}: arrow key on {sliders[0]}", median["plain"], median[f"{address} arrow"], 8)
        yield faster(f"{path}: a jump, with nothing fetched ahead", median["plain"], median[f"{address} jump"], 8)
        yield _frames(f"{path}: dragging {sliders[0]}", median[f"{address} drag"])
    yield _frames("/svm/surface: dragging one of 300 points", median["point"])


def _frames(work: str, rate: float) -> Row:
    return Row(work, "", f"{rate:.0f}/s", "", f"{SCREEN_RATE}/s", rate >= 0.95 * SCREEN_RATE)
