"""What tells irises apart: a better kernel, or better measurements?"""

from pathlib import Path

from pages.cases.iris import regions, tuning
from services.lab import Lab, register
from services.settings import Integer

SETTINGS = [
    *regions.SETTINGS,
    *tuning.SETTINGS,
    Integer("seed", "Seed", 2, 0, 9999, help="Another split, and other folds.", group="Data options"),
]

register(
    Lab(
        "/cases/iris",
        title="Irises",
        question="A better kernel, or better measurements?",
        order=3,
        settings=SETTINGS,
        tabs=[regions.TAB, tuning.TAB],
        lesson=Path(__file__).with_name("lesson.md"),
    )
)
