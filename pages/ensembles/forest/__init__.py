"""Why does more randomness help?"""

from pathlib import Path

from components.data_settings import data_settings
from components.seed_setting import seeded_everywhere
from components.table_settings import table_settings
from pages.ensembles.forest import common, features, importance, surface
from services.lab import Lab, register
from services.settings import Choice, Integer, Player

_OPENING_TABLES = {"surface": "penguins", "features": "letters", "importance": "nmes1988"}

register(
    Lab(
        "/ensembles/forest",
        title="Random forest",
        question="Why does more randomness help?",
        order=3,
        settings=[
            *table_settings(
                lambda s: _OPENING_TABLES[s.tab],
                tabs=common.TABLE_TABS,
                among=seeded_everywhere(data_settings(noise=0.3, tabs=("surface",))),
            ),
            Choice(
                "method",
                "Method",
                "forest",
                {"bagging": "Bagging", "forest": "Forest", "extra": "Extra"},
                help="A split tries every feature, a random few, or a random few at random thresholds.",
                tabs=("surface", "importance"),
            ),
            *features.SETTINGS,
            *importance.SETTINGS,
            Integer(
                "leaf",
                "Smallest leaf",
                1,
                1,
                50,
                log=True,
                help="The fewest distinct rows that a leaf may hold.",
                group="Model",
            ),
            *surface.SETTINGS,
            *common.SETTINGS,
            Player(
                "trees",
                "Trees",
                common.TREES,
                1,
                common.TREES,
                log=True,
                help="How many of the trees take part. All are grown already.",
                tabs=("surface", "features"),
                seconds=4,
            ),
        ],
        tabs=[surface.TAB, features.TAB, importance.TAB],
        lesson=Path(__file__).with_name("lesson.md"),
    )
)
