"""Why tune C and γ together?"""

from pathlib import Path

from pages.svm.landscape import search, tuning, valley
from services.lab import Lab, register

register(
    Lab(
        "/svm/landscape",
        title="Tuning landscape",
        question="Why tune C and γ together?",
        order=3,
        settings=[*tuning.DATA_SETTINGS, *valley.SETTINGS, *search.SETTINGS, *tuning.GRID_SETTINGS],
        tabs=[valley.TAB, search.TAB, valley.TABLE_TAB],
        lesson=Path(__file__).with_name("lesson.md"),
    )
)
