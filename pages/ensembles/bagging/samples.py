"""Bootstrap fits of one training set, and the rows that each leaves out."""

import numpy as np

from components.colors import ACCENT, INK, MUTED, faded
from components.figures import Axis, Click, Figure
from components.layers import Layer, Lines, Points, Rule
from data.shapes import wave
from models.arrays import Floats
from models.bagging import MEMBERS, PLACES, Bag, bag_one_set, running_mean
from models.dataset import TRAIN, Dataset
from pages.ensembles.bagging.common import (
    BAGGED,
    BAGS_AXIS,
    NAMES,
    SINGLE,
    TRUTH,
    X_AXIS,
    many_lines,
    truth_line,
    wave_script,
    y_axis,
)
from services.lab import Preset, Tab
from services.settings import Values
from services.stages import stage
from services.view import Readout, View

_bag = stage(bag_one_set)
_TRAIL = 12  # earlier fits on show


def view(s: Values) -> View:
    bag = _bag(wave, s.learner, s.rows, s.sigma, s.seed)
    curves, counts = running_mean(bag.members), bag.counts[s.bags - 1]
    errors, single = np.mean((curves - TRUTH) ** 2, axis=1), float(np.mean((bag.single - TRUTH) ** 2))
    bagged, drawn = float(errors[s.bags - 1]), counts > 0
    layers = [
        many_lines(bag.members[max(s.bags - _TRAIL, 0) : s.bags], faded(MUTED, 0.3), name="Latest fits"),
        Lines(PLACES, bag.single, SINGLE, width=1.5, name="Single fit"),
        truth_line(),
        Lines(PLACES, curves[s.bags - 1], BAGGED, width=3.5, name="Bagged"),
        Points([], [], INK, name="In the bag"),
        Points(
            bag.x[drawn],
            bag.y[drawn],
            faded(INK, 0.75),
            size=6 * np.sqrt(counts[drawn]),
            notes=[f"Drawn {count}×" for count in counts[drawn]],
        ),
        Points(bag.x[~drawn], bag.y[~drawn], ACCENT, hollow=True, name="Out of bag", notes="Not drawn"),
    ]
    expected = (1 - 1 / s.rows) ** s.rows
    return View(
        Figure(
            f"{NAMES[s.learner]}: the mean of {s.bags}. The dots show sample {s.bags}", X_AXIS, y_axis(s.sigma), layers
        ),
        sentence=f"Sample {s.bags} leaves out {np.sum(~drawn)} of the {s.rows} rows. {_verdict(single, bagged)}: the "
        f"squared distance to the truth goes from {single:.3f} to {bagged:.3f}.",
        readouts=[
            Readout("single_error", "Single error", single, ".3f"),
            Readout("bagged_error", "Bagged error", bagged, ".3f"),
            Readout("out_share", "Rows left out", float(np.mean(bag.counts[: s.bags] == 0)), ".1%"),
        ],
        side={"errors": _errors(errors, single, s.bags), "left_out": _left_out(bag, s.bags)},
        equation=r"\hat f_{\text{bag}}(x)=\frac{1}{«bags»}\sum_{b=1}^{«bags»}\hat f_b(x) \qquad "
        r"P(\text{left out})=\left(1-\frac{1}{«rows»}\right)^{«rows»}=«expected»\approx\frac{1}{e}",
        slots={"expected": expected, "never_out": int((bag.counts[: s.bags] > 0).all(axis=0).sum())},
        data=Dataset(bag.x[:, None], bag.y, np.full(s.rows, TRAIN), ("x",)),
        script=lambda: _script(s),
    )


def _verdict(single: float, bagged: float) -> str:
    if bagged < 0.9 * single:
        return "Averaging helps"
    return "Averaging makes little difference" if bagged < 1.1 * single else "Here the average is worse than one fit"


def _errors(errors: Floats, single: float, bags: int) -> Figure:
    top = 0.25 * 2 ** np.ceil(np.log2(max(errors.max(), single, 0.2) / 0.24))  # coarse, so that it seldom moves
    layers = [
        Rule(x=bags, color=ACCENT),
        Rule(y=single, color=SINGLE, dash="solid", width=2, label="Single fit"),
        Lines(np.arange(1, MEMBERS + 1), errors, BAGGED, width=2.5),
    ]
    return Figure("Distance to the truth", BAGS_AXIS, Axis("Mean square", (0, top)), layers, click=Click("bags"))


def _left_out(bag: Bag, bags: int) -> Figure:
    numbers, shares = np.arange(1, bags + 1), np.mean(bag.counts[:bags] == 0, axis=1)
    layers: list[Layer] = [
        Points(numbers, shares, faded(ACCENT, 0.5), size=5),
        Rule(y=1 / np.e, label="1/e"),
        Lines(numbers, shares.cumsum() / numbers, ACCENT, width=2.5),
    ]
    share = Axis("Share of rows", (0.1, 0.62), format=".0%")
    return Figure("Left out of each sample, and the mean", BAGS_AXIS, share, layers, click=Click("bags"))


def _script(s: Values) -> str:
    body = f"""
        x, y = draw_rows()
        seeds = np.random.RandomState({s.seed}).randint(2**31 - 1, size={s.bags})
        samples = [np.random.RandomState(seed).randint(0, n, n) for seed in seeds]  # n rows, with replacement
        bagged = np.mean([fit(x[drawn], y[drawn]) for drawn in samples], axis=0)

        print("single_error:", np.mean((fit(x, y) - target(places)) ** 2))
        print("bagged_error:", np.mean((bagged - target(places)) ** 2))
        print("out_share:", np.mean([1 - len(set(drawn)) / n for drawn in samples]))
    """
    return wave_script("Bagging one training set", s, body)


TAB = Tab(
    "samples",
    "Bootstrap fits",
    view,
    presets=[
        Preset("One sample", {"bags": 1}, "Large dots were drawn more than once, and hollow ones never. Press play."),
        Preset("A stump", {"learner": "stump"}, "One step, in many places, averages to a ramp."),
        Preset("A cubic", {"learner": "cubic"}, "The mean of cubics is a cubic, and nearly the same one."),
    ],
)
