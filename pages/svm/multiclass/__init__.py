"""How do two-class machines decide among many?"""

from dataclasses import replace
from pathlib import Path

from components.data_settings import data_settings
from components.place_settings import place_settings
from components.seed_setting import seeded_if_random
from data.plane import MOST_CLASSES
from pages.svm.multiclass import compare, cost, machines
from pages.svm.multiclass.common import NAMES
from services.lab import Lab, register
from services.settings import Choice, Integer, Number, Player

_ON_POINTS = ("compare", "machines")

SETTINGS = [
    *(
        replace(setting, default=5, group="") if setting.name == "classes" else setting
        for setting in seeded_if_random(data_settings("blobs", n=150, noise=0.3, tabs=_ON_POINTS))
    ),
    Choice(
        "scheme",
        "Scheme",
        "ovo",
        NAMES,
        help="A machine for each pair, one for each class, or one problem for all.",
        style="select",
        narrow=lambda s: {name: NAMES[name] for name in ("ovo", "ovr")} if s.tab == "machines" else NAMES,
        resets_with=("tab",),
    ),
    Number("C", "Penalty C", 1, 0.01, 1000, log=True, help="The price of each unit of slack.", tabs=_ON_POINTS),
    *place_settings(("x", "y"), "Handle", (0.72, 0.8), "compare"),
    Player(
        "machine",
        "Machine",
        1,
        1,
        MOST_CLASSES * (MOST_CLASSES - 1) // 2,
        help="The machine on show.",
        tabs=("machines",),
        seconds=10,
    ),
    Integer("K", "Classes K", 26, 2, cost.MOST_CLASSES, log=True, help="26 is the alphabet.", tabs=("cost",)),
    Integer(
        "rows", "Training rows", 15_000, 1000, 1_000_000, log=True, help="In all classes together.", tabs=("cost",)
    ),
]

register(
    Lab(
        "/svm/multiclass",
        title="Many classes",
        question="How do duels decide among many?",
        order=5,
        settings=SETTINGS,
        tabs=[compare.TAB, machines.TAB, cost.TAB],
        lesson=Path(__file__).with_name("lesson.md"),
    )
)
