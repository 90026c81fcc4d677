"""Bias², variance and noise, over fresh training sets."""

from textwrap import dedent

import numpy as np

from components.colors import INK, MUTED, faded, series_color
from components.figures import Axis, Figure
from components.layers import Boxes, Labels, Layer, Lines, Points
from models.arrays import Floats
from models.bagging import LEARNERS, PLACES, SETS, Decomposition
from pages.ensembles.bagging.common import (
    BAGGED,
    NAMES,
    SINGLE,
    TRUTH,
    X_AXIS,
    many_lines,
    repeats_of,
    repeats_source,
    truth_line,
    wave_script,
    y_axis,
)
from services.lab import Challenge, Preset, Question, Tab
from services.settings import Values
from services.view import Readout, View, show

_PARTS = {
    "noise": ("Noise", faded(MUTED, 0.45)),
    "bias2": ("Bias²", series_color(3)),
    "variance": ("Variance", series_color(2)),
}
_ON_SHOW = 15  # training sets


def view(s: Values) -> View:
    repeats = {learner: repeats_of(s, learner) for learner in LEARNERS}
    ours = repeats[s.learner]
    single, bagged = ours.single, ours.bagged[s.bags - 1]
    curves = ours.members[:, : s.bags].mean(axis=1)
    bars = [part for each in repeats.values() for part in (each.single, each.bagged[s.bags - 1])]
    highest = max(part.measured for each in repeats.values() for part in (each.single, *each.bagged))
    return View(
        _bars(bars, LEARNERS.index(s.learner), highest),
        sentence=f"With B = {s.bags}, bagging takes the {NAMES[s.learner].lower()}'s variance from "
        f"{single.variance:.3f} to {bagged.variance:.3f}, and its bias² from {single.bias2:.3f} to {bagged.bias2:.3f}. "
        f"The error {'falls' if bagged.measured < single.measured else 'rises'} by "
        f"{abs(1 - bagged.measured / single.measured):.1%}.",
        readouts=[
            Readout(f"{name}_{part}", f"{label} {title}", getattr(parts, part), ".3f")
            for name, label, parts in (("single", "Single", single), ("bagged", "Bagged", bagged))
            for part, title in (("bias2", "bias²"), ("variance", "variance"), ("measured", "error"))
        ],
        side={
            "single": _curves(f"Single fits to {_ON_SHOW} fresh sets", ours.singles, SINGLE, s.sigma),
            "bagged": _curves("Bagged fits to the same sets", curves, BAGGED, s.sigma),
        },
        equation=r"\text{bias}^2+\text{variance}+\text{noise} \qquad "
        r"=«bagged_bias2»+«bagged_variance»+«noise_part»=«total» \qquad \text{measured}=«bagged_measured»",
        slots={
            "noise_part": show(bagged.noise, ".3f"),
            "total": show(bagged.bias2 + bagged.variance + bagged.noise, ".3f"),
            "sets": SETS,
        },
        data=lambda: {
            "set": np.repeat(np.arange(SETS), len(PLACES)),
            "x": np.tile(PLACES, SETS),
            "truth": np.tile(TRUTH, SETS),
            "single": ours.singles.ravel(),
            "bagged": curves.ravel(),
        },
        script=lambda: _script(s),
    )


def _bars(bars: list[Decomposition], chosen: int, highest: float) -> Figure:
    places = np.array([learner + side for learner in range(len(LEARNERS)) for side in (-0.2, 0.2)])
    top, floor = 1.15 * highest, np.zeros(len(bars))
    layers: list[Layer] = [Boxes([chosen - 0.48], [0], [chosen + 0.48], [top], faded(MUTED, 0.1))]
    for part, (name, color) in _PARTS.items():
        heights = np.array([getattr(bar, part) for bar in bars])
        notes = [f"{name} {height:.3f}" for height in heights]
        layers.append(Boxes(places - 0.17, floor, places + 0.17, floor + heights, color, name=name, notes=notes))
        floor = floor + heights
    measured = [bar.measured for bar in bars]
    layers.append(Points(places, measured, INK, symbol="diamond", size=11, name="Measured error"))
    layers.append(Labels(places, measured, [f"{error:.3f}" for error in measured], bold=True, shift=(0, 16)))
    layers.append(Labels(range(3), [0.97 * top] * 3, [NAMES[name] for name in LEARNERS], size=14, bold=True))
    ticks = dict(zip(places.tolist(), ["Single", "Bagged"] * len(LEARNERS), strict=True))
    across = Axis("", (-0.5, len(LEARNERS) - 0.5), ticks=ticks, grid=False)
    return Figure(
        f"Where the error comes from, over {SETS} training sets", across, Axis("Squared error", (0, top)), layers
    )


def _curves(title: str, curves: Floats, color: str, noise: float) -> Figure:
    layers = [many_lines(curves[:_ON_SHOW], faded(color, 0.3)), Lines(PLACES, curves.mean(axis=0), color, width=2.5)]
    return Figure(title, X_AXIS, y_axis(noise), [*layers, truth_line("")])


def _script(s: Values) -> str:
    body = f"""
        new_targets = target(places) + noise * random.normal(size=singles.shape)
        for name, curves in {{"single": singles, "bagged": members[:, :{s.bags}].mean(axis=1)}}.items():
            print(f"{{name}}_bias2:", np.mean((curves.mean(axis=0) - target(places)) ** 2))
            print(f"{{name}}_variance:", curves.var(axis=0).mean())
            print(f"{{name}}_measured:", np.mean((curves - new_targets) ** 2))
    """
    return wave_script("Bias and variance, with and without bagging", s, repeats_source() + dedent(body))


TAB = Tab(
    "decomposition",
    "Bias and variance",
    view,
    presets=[
        Preset("A stable learner", {"learner": "cubic"}, "Its error is bias, which averaging cannot touch."),
        Preset("A bag of one", {"bags": 1}, "One bootstrap fit is worse than one fit to all the rows."),
        Preset("Loud noise", {"sigma": 0.8}, "The deep tree copies the noise, so its variance grows with it."),
    ],
    challenges=[
        Challenge(
            "Cut the deep tree's variance by 40% with at most 8 samples.",
            start={"bags": 1},
            free=("bags",),
            solved=lambda r: r.bagged_variance < 0.6 * r.single_variance and r.bags <= 8,
            solution={"bags": 8},
            hint="Most of the gain comes early.",
            explanation="The part that averaging can remove falls as 1/B, so eight samples remove seven eighths of it.",
        )
    ],
    questions=[
        Question(
            "Bagging cuts the deep tree's error. What will it do for a cubic, whose error is about as large?",
            ("Cut it by even more", "Next to nothing"),
            answer=1,
            after={"learner": "cubic"},
            holds=lambda before, after: (
                before.bagged_measured < 0.85 * before.single_measured
                and abs(after.bagged_measured / after.single_measured - 1) < 0.03
            ),
            explanation="The cubic is wrong in the same way on every sample, and a mean keeps what all share.",
        )
    ],
)
