"""Which line, and which points decide it?"""

from pathlib import Path

from components.data_settings import data_settings
from components.seed_setting import seeded_if_random
from pages.svm.margin import influence, line, soft
from services.lab import Lab, register
from services.settings import Choice, Number

SETTINGS = [
    *seeded_if_random(data_settings("nine", n=80, two_classes=True)),
    Number(
        "C",
        "Penalty C",
        lambda s: 0.02 if s.tab == "soft" and s.data == "nine" else 1,
        0.001,
        10_000,
        log=True,
        help="The price of each unit of slack. High C makes the margin hard.",
    ),
    *line.SETTINGS,
    *soft.SETTINGS,
    *influence.SETTINGS,
    Choice(
        "constraint",
        "Constraint",
        "slack",
        {"slack": "y·f ≥ 1 − ξ", "hard": "y·f ≥ 1"},
        help="Without ξ the margin is hard, whatever C is.",
        group="The problem as written",
    ),
]

register(
    Lab(
        "/svm/margin",
        title="The margin",
        question="Which line, and which points decide it?",
        order=1,
        settings=SETTINGS,
        tabs=[line.TAB, soft.TAB, influence.TAB],
        lesson=Path(__file__).with_name("lesson.md"),
    )
)
