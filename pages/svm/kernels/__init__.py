"""What is the trick?"""

from dataclasses import replace
from pathlib import Path

from components.data_settings import data_settings
from components.kernel_settings import KERNEL, KERNEL_PARAMETERS
from components.seed_setting import seeded_if_random
from models.polynomial import DEGREES
from pages.svm.kernels import cars, explicit, gram, lift, series, strings
from services.lab import Lab, register
from services.settings import Integer, Number, Player

_ON_POINTS = ("lift", "gram", "series")
_GAMMA, *_OTHER_PARAMETERS = KERNEL_PARAMETERS

SETTINGS = [
    *seeded_if_random(data_settings("rings", n=200, noise=0.15, two_classes=True, tabs=_ON_POINTS), ("explicit",)),
    Player("lift", "Lift", lift.STEPS, 0, lift.STEPS, help="From flat to the full height.", tabs=("lift",), seconds=3),
    replace(KERNEL, options=gram.KERNELS, tabs=("gram",)),
    Integer("terms", "Terms", 3, 1, series.MOST_TERMS, help="Where the series is cut.", tabs=("series",)),
    replace(_GAMMA, tabs=("gram", "series"), when=lambda s: s.tab == "series" or _GAMMA.applies(s)),
    *(replace(setting, tabs=("gram",)) for setting in _OTHER_PARAMETERS),
    Integer("d", "Inputs d", 5, 2, 100, log=True, help="Only the first two matter.", tabs=("explicit",)),
    Integer("power", "Degree", 4, DEGREES[0], DEGREES[-1], help="The most inputs in one product.", tabs=("explicit",)),
    Number(
        "C",
        "Penalty C",
        10,
        0.01,
        1000,
        log=True,
        help="The price of each unit of slack.",
        when=lambda s: s.tab != "strings",
    ),
    *strings.SETTINGS,
]

register(
    Lab(
        "/svm/kernels",
        title="Kernels",
        question="What is the trick?",
        order=4,
        settings=SETTINGS,
        tabs=[lift.TAB, cars.TAB, explicit.TAB, series.TAB, gram.TAB, strings.TAB],
        lesson=Path(__file__).with_name("lesson.md"),
    )
)
