"""What is a margin when there are no classes?"""

from dataclasses import replace
from pathlib import Path

from components.data_settings import data_settings
from components.kernel_settings import KERNEL
from components.seed_setting import seeded_if_random
from pages.svm.regression import novelty, tube
from services.lab import Lab, register
from services.settings import Choice, Integer, Number, Setting, Toggle

_TUBE = ("tube",)


def _in_both_tabs(setting: Setting) -> Setting:
    return replace(setting, tabs=(), when=lambda s: s.tab == "tube" or setting.applies(s))


SETTINGS = [
    *(
        _in_both_tabs(setting) if setting.name in ("n", "noise") else setting
        for setting in seeded_if_random(data_settings(n=200, noise=0.1, tabs=("novelty",)), _TUBE)
    ),
    Integer(
        "outliers",
        "Outliers",
        0,
        0,
        30,
        help="Training points thrown far up or down.",
        tabs=_TUBE,
        group="Data options",
    ),
    Choice(
        "variant",
        "Formulation",
        "epsilon",
        {"epsilon": "ε-SVR", "nu": "ν-SVR"},
        help="Set the tube's width, or the share of points outside it.",
        tabs=_TUBE,
    ),
    Choice(
        "normal",
        "Normal points",
        "first",
        {"first": "First class", "all": "All"},
        help="The points to learn from. Any others are novelties.",
        tabs=("novelty",),
    ),
    Number(
        "epsilon",
        "Half-width ε",
        0.12,
        0,
        1,
        help="Errors smaller than this cost nothing.",
        tabs=_TUBE,
        when=lambda s: s.variant == "epsilon",
    ),
    Number(
        "nu",
        "Share ν",
        lambda s: 0.3 if s.tab == "tube" else 0.1,
        0.01,
        0.99,
        help="At most this share lie outside; at least this share are support vectors.",
        when=lambda s: s.tab == "novelty" or s.variant == "nu",
    ),
    Number("C", "Penalty C", 3, 0.01, 1000, log=True, help="The price of each unit outside the tube.", tabs=_TUBE),
    replace(
        KERNEL,
        options={name: KERNEL.options[name] for name in ("rbf", "laplacian", "spline", "linear")},
        tabs=_TUBE,
        group="Model",
    ),
    Number(
        "gamma",
        "Kernel γ",
        lambda s: 50 if s.tab == "tube" else 0.7,
        0.01,
        1000,
        log=True,
        help="How fast likeness fades with distance. High γ allows tight turns.",
        when=lambda s: s.tab == "novelty" or s.kernel in ("rbf", "laplacian"),
        resets_with=("tab",),
    ),
    Toggle(
        "squared",
        "Compare with squared loss",
        False,
        help="The same kernel and C, paying r² for each error.",
        tabs=_TUBE,
    ),
]

register(
    Lab(
        "/svm/regression",
        title="Regression and novelty",
        question="What is a margin without classes?",
        order=6,
        settings=SETTINGS,
        tabs=[tube.TAB, novelty.TAB],
        lesson=Path(__file__).with_name("lesson.md"),
    )
)
