"""How does a tree choose its cuts?"""

from pathlib import Path

from components.data_settings import data_settings
from pages.ensembles.trees import growth, threshold
from services.lab import Lab, register

register(
    Lab(
        "/ensembles/trees",
        title="Decision trees",
        question="How does a tree choose its cuts?",
        order=1,
        settings=[*data_settings(noise=0.3), *growth.SETTINGS, *threshold.SETTINGS],
        tabs=[growth.TAB, threshold.TAB],
        lesson=Path(__file__).with_name("lesson.md"),
    )
)
