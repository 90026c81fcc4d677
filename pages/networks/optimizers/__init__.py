"""Why does the update rule matter?"""

from pathlib import Path

from pages.networks.optimizers import course, race, stability
from services.lab import Lab, register

register(
    Lab(
        "/networks/optimizers",
        title="Optimizer race",
        question="Why does the update rule matter?",
        order=2,
        settings=course.SETTINGS,
        tabs=[race.TAB, stability.TAB],
        lesson=Path(__file__).with_name("lesson.md"),
    )
)
