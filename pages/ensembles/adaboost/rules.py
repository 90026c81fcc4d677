"""The Breiman, Freund and SAMME coefficients against the error, for K classes."""

import numpy as np

from components.colors import BAD, INK, faded, series_color
from components.figures import Axis, Click, Figure
from components.layers import Boxes, Dash, Labels, Layer, Lines, Points, Rule
from components.scripts import script
from components.tables import Table
from models.adaboost import VARIANTS, coefficient, error_limit, stress
from pages.ensembles.adaboost.common import NAMES
from services.lab import Preset, Tab
from services.settings import Integer, Number, Values
from services.view import Readout, View, show

ERRORS = np.linspace(0.002, 0.998, 250)
NAMED = VARIANTS[1:]
DASHES: tuple[Dash, ...] = ("dot", "solid", "dash")

SETTINGS = [
    Number(
        "error",
        "Weighted error ε",
        0.6,
        0.01,
        0.99,
        help="The share of the weight that a tree gets wrong.",
        tabs=("rules",),
    ),
    Integer("K", "Classes K", 4, 2, 26, help="Guessing gets 1 − 1/K of the weight wrong.", tabs=("rules",)),
]


def view(s: Values) -> View:
    curves = {variant: coefficient(variant, ERRORS, s.K) for variant in NAMED}
    alphas = {variant: float(coefficient(variant, s.error, s.K)) for variant in VARIANTS}
    earns = {variant: s.error < error_limit(variant, s.K) - 1e-12 for variant in VARIANTS}
    layers: list[Layer] = [
        Boxes(0, -4, 1, 0, faded(BAD, 0.07)),
        Labels([0.15], [-3.4], ["No vote: boosting stops"], BAD, halo=False),
        Rule(x=1 - 1 / s.K, label="Guessing"),
        Rule(x=s.error, color=INK, width=1, dash="solid"),
    ]
    for index, (variant, dash) in enumerate(zip(NAMED, DASHES, strict=True)):
        name = "Breiman and textbook" if variant == "breiman" else NAMES[variant]
        layers.append(Lines(ERRORS, curves[variant], series_color(index), width=2.75, dash=dash, name=name))
        layers.append(Points([s.error], [alphas[variant]], series_color(index), size=11))
    rows = []
    for variant in VARIANTS:
        factor = np.exp(stress(variant, alphas[variant]))
        after = s.error * factor / (s.error * factor + 1 - s.error)
        rows.append([NAMES[variant], *([f"× {show(factor)}", f"{after:.0%}"] if earns[variant] else ["stops", "—"])])
    if earns["freund"]:
        sentence = f"Every rule gives a vote. Freund's is twice Breiman's, and SAMME adds {show(np.log(s.K - 1))}."
    elif earns["samme"]:
        sentence = f"With {s.error:.0%} wrong the tree beats guessing ({1 - 1 / s.K:.0%}), yet only SAMME counts it."
    else:
        sentence = f"At ε = {s.error:.0%} the tree is no better than guessing, and no rule gives it a vote."
    return View(
        Figure(
            "The vote that an error earns",
            Axis("Weighted error ε", (0, 1)),
            Axis("Vote α", (-4, 7)),
            layers,
            click=Click(x="error"),
        ),
        sentence=sentence,
        readouts=[Readout(f"alpha_{variant}", f"{NAMES[variant]} α", alphas[variant], ".3f") for variant in NAMED],
        side={"weights": Table("What becomes of the mistakes", ["", "Weight grows", "New share"], rows)},
        equation=r"L=\ln\frac{1-«error»}{«error»}=«alpha_freund» \qquad \text{Breiman: }\frac{L}{2} "
        r"\qquad \text{Freund: }L \qquad \text{SAMME: }L+\ln(«K»-1)",
        slots={"guessing": show(1 - 1 / s.K, ".0%")},
        data=lambda: {"error": ERRORS} | curves,
        script=lambda: _script(s.error, s.K),
    )


def _script(error: float, n_classes: int) -> str:
    body = f"""
        error, K = {error!r}, {n_classes}
        L = np.log((1 - error) / error)
        print("alpha_breiman:", L / 2)
        print("alpha_freund:", L)
        print("alpha_samme:", L + np.log(K - 1))
    """
    return script("AdaBoost's coefficients", "", body)


TAB = Tab(
    "rules",
    "Three rules",
    view,
    presets=[
        Preset(
            "Two classes",
            {"K": 2, "error": 0.2},
            "SAMME falls on Freund. Only Breiman leaves the mistakes short of half.",
        ),
        Preset("The alphabet", {"K": 26, "error": 0.85}, "Right 15% of the time is far better than guessing among 26."),
    ],
)
