"""How do weak stumps add up?"""

from pathlib import Path

from components.data_settings import data_settings
from pages.ensembles.adaboost import alpha, margins, rules, vote
from pages.ensembles.adaboost.common import MOST_ROUNDS, NAMES
from services.lab import Lab, register
from services.settings import Choice, Integer, Player

_FITTED = ("vote", "margins", "alpha")

SETTINGS = [
    *data_settings(tabs=_FITTED),
    Choice(
        "variant",
        "Update",
        "textbook",
        NAMES,
        help="How a tree's error sets its vote and the next weights.",
        style="select",
        tabs=_FITTED,
    ),
    Integer("depth", "Tree depth", 1, 1, 5, help="A tree of depth 1 is a stump: a single cut.", tabs=_FITTED),
    Integer("outliers", "Wrong labels", 0, 0, 30, help="Training points that get a wrong class.", tabs=_FITTED),
    Player(
        "rounds",
        "Round",
        lambda s: {"margins": 200, "alpha": 3}.get(s.tab, 12),
        1,
        MOST_ROUNDS,
        log=True,
        help="How many trees vote. Moving it never refits.",
        tabs=_FITTED,
        seconds=4,
    ),
    *rules.SETTINGS,
]

register(
    Lab(
        "/ensembles/adaboost",
        title="AdaBoost",
        question="How do weak stumps add up?",
        order=4,
        settings=SETTINGS,
        tabs=[vote.TAB, margins.TAB, alpha.TAB, rules.TAB],
        lesson=Path(__file__).with_name("lesson.md"),
    )
)
