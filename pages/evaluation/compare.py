"""Is one method really better than another on this table?"""

from dataclasses import replace
from pathlib import Path

import numpy as np

from components.comparison import comparison_settings, comparison_view
from components.table_settings import chosen_table, load_rows, table_settings
from services.lab import Challenge, Lab, Preset, Question, Tab, register
from services.settings import Integer, Values
from services.view import View

MOST_CLASSES = 10  # boosting grows a tree for each class in every round


def view(s: Values) -> View:
    return comparison_view(load_rows(s, max_rows=s.rows, max_classes=_usable_classes(s)), s)


def _usable_classes(s: Values) -> int:
    """A class needs a row in every fold, inner and outer, once its test rows are set aside."""
    if chosen_table(s).task_for(s.target) != "classes":
        return MOST_CLASSES
    sizes = chosen_table(s)[s.target].frequencies
    return int(np.clip(np.count_nonzero(sizes >= max(8, 1.4 * s.folds)), 2, MOST_CLASSES))


_TABLE, _TARGET = table_settings("penguins")
_TEST, _FOLDS, _REPEATS = comparison_settings(repeats=2)
SETTINGS = [
    _TABLE,
    # Every method gets the penguins' species all but perfectly right, which leaves nothing to compare.
    replace(_TARGET, default=lambda s: "sex" if s.table == "penguins" else _TARGET.default_for(s)),
    _TEST,
    _FOLDS,
    replace(_REPEATS, when=lambda s: not chosen_table(s).roles.ordered),
    Integer("rows", "Most rows", 600, 100, 5000, log=True, help="A larger table is subsampled.", group="Data options"),
    Integer("seed", "Seed", 0, 0, 9999, help="Another split, other folds and other fits.", group="Data options"),
]

PRESETS = [
    Preset("Just rank them", {"test": "none"}, "A clear order. Now change the seed."),
    Preset("The plain t-test", {"test": "plain"}, "The same scores, and a far smaller p."),
    Preset(
        "Overlap is no tie",
        {"table": "economics", "target": "pce", "folds": 10, "rows": 400},
        "The SVM's and the forest's boxes overlap, yet the SVM wins every fold. Find that pair's p.",
    ),
    Preset("10 × 3 folds", {"folds": 10, "repeats": 3}, "Three times the work, and no new row: the doubt remains."),
]

CHALLENGES = [
    Challenge(
        "Put another method than the network in first place, with the same table and the same methods.",
        start={"test": "none"},
        free=("seed", "folds", "repeats"),
        solved=lambda r: r.winner != "Network",
        solution={"seed": 1},
        hint="Which rows fall in which fold is an accident.",
        explanation="The gaps are smaller than the luck of the split, which is what the corrected test had said.",
    ),
    Challenge(
        "For the penguins' body mass, get a p under 0.01 without one new row.",
        start={"target": "body_mass_g"},
        free=("test", "repeats", "folds"),
        solved=lambda r: r.smallest_p is not None and r.smallest_p < 0.01,
        solution={"test": "plain"},
        hint="One of the tests believes that every fold is a fresh sample.",
        explanation="That p is false confidence: the folds share their rows, and six pairs were tested.",
    ),
]

QUESTIONS = [
    Question(
        "The plain t-test finds a gap with p < 0.05. What does the corrected test say about the same scores?",
        ("The gap is even clearer", "About the same", "It could well be luck"),
        answer=2,
        before={"test": "plain"},
        after={"test": "corrected"},
        holds=lambda before, after: before.smallest_p < 0.05 and after.smallest_p > 0.2,
        explanation="Overlapping folds hold less evidence than their number suggests, and six pairs give six chances.",
    )
]

register(
    Lab(
        "/evaluation/compare",
        title="Comparing methods",
        question="Is one method really better on this table?",
        order=3,
        settings=SETTINGS,
        tabs=[Tab("compare", "Compare", view, presets=PRESETS, challenges=CHALLENGES, questions=QUESTIONS)],
        lesson=Path(__file__).with_suffix(".md"),
    )
)
