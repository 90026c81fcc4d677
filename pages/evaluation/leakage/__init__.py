"""How does a score come to lie?"""

from pathlib import Path

from components.data_settings import data_settings
from components.seed_setting import seeded_everywhere
from pages.evaluation.leakage import common, scaling, scoring, selection, series
from services.lab import Lab, register
from services.settings import Integer

_IN_TIME = ("series", "scaling")

register(
    Lab(
        "/evaluation/leakage",
        title="Leakage",
        question="How does a score come to lie?",
        order=2,
        settings=[
            *series.SETTINGS,
            *scaling.SETTINGS,
            *selection.SETTINGS,
            Integer("length", "Length", 200, 40, 1000, log=True, help="The steps in each series.", tabs=_IN_TIME),
            Integer(
                "repeats",
                "Repeats",
                50,
                10,
                300,
                log=True,
                help="How many fresh series to try.",
                tabs=_IN_TIME,
                group="Data options",
            ),
            *seeded_everywhere(data_settings(noise=0.45, tabs=scoring.TABS_WITH_PLANE)),
            *scoring.SETTINGS,
            common.FOCUS,
        ],
        tabs=[series.TAB, scaling.TAB, selection.TAB, scoring.TRAINING_TAB, scoring.FOLDS_TAB],
        lesson=Path(__file__).with_name("lesson.md"),
    )
)
