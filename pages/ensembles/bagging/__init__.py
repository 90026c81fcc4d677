"""What does averaging fix?"""

from pathlib import Path

from components.data_settings import data_settings
from components.seed_setting import seeded_everywhere
from models.bagging import MEMBERS
from pages.ensembles.bagging import common, decomposition, gain, identity, samples
from services.lab import Lab, register
from services.settings import Player

register(
    Lab(
        "/ensembles/bagging",
        title="Bagging",
        question="What does averaging fix?",
        order=2,
        settings=[
            *common.SETTINGS,
            *identity.SETTINGS,
            *seeded_everywhere(data_settings("overlap", n=400, noise=0.25, tabs=("gain",))),
            *gain.SETTINGS,
            Player(
                "bags",
                "Samples B",
                lambda s: 20 if s.tab == "identity" else MEMBERS,
                1,
                MEMBERS,
                help="How many bootstrap fits are averaged.",
            ),
        ],
        tabs=[samples.TAB, decomposition.TAB, identity.TAB, gain.TAB],
        lesson=Path(__file__).with_name("lesson.md"),
    )
)
