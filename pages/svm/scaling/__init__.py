"""Why did SVMs stop scaling?"""

from dataclasses import replace
from pathlib import Path

from components.data_settings import data_settings
from components.kernel_settings import KERNEL_PARAMETERS
from components.seed_setting import seeded_if_random
from models.race import MOST_COMPONENTS, MOST_ROWS, sizes_up_to
from pages.svm.scaling import approximate, costs, race
from services.lab import Lab, register
from services.settings import Choice, Integer, Number

_RACE, _ON_POINTS = ("race",), ("approximate",)

SETTINGS = [
    *seeded_if_random(data_settings(two_classes=True, tabs=_ON_POINTS), _RACE + _ON_POINTS),
    Choice("method", "Learner", "exact", race.NAMES, help="The one to read off.", style="select", tabs=_RACE),
    Integer(
        "rows",
        "Rows n",
        100_000,
        500,
        race.MOST_IMAGINED,
        log=True,
        help="The size to work out the cost for. Nothing this large is run.",
        tabs=("race", "costs"),
    ),
    Choice(
        "largest",
        "Measure up to",
        "8000",
        {str(n): f"{n:,}" for n in sizes_up_to(MOST_ROWS)[3:]},
        help="More rows give surer slopes, and a longer wait.",
        tabs=_RACE,
    ),
    *costs.SETTINGS,
    Integer(
        "components",
        "Features m",
        150,
        10,
        MOST_COMPONENTS,
        log=True,
        help="Nyström's landmarks, or random Fourier features.",
        tabs=("race", "costs"),
        group="More sizes",
    ),
    Choice(
        "map",
        "Features",
        "nystrom",
        {name: race.NAMES[name] for name in ("nystrom", "fourier")},
        help="Likeness to a few training points, or random waves.",
        tabs=_ON_POINTS,
    ),
    Integer(
        "m",
        "How many, m",
        8,
        1,
        approximate.MOST_FEATURES,
        log=True,
        help="More come nearer the exact kernel.",
        tabs=_ON_POINTS,
    ),
    replace(KERNEL_PARAMETERS[0], default=1, when=None, tabs=_ON_POINTS),
    Number("C", "Penalty C", 3, 0.01, 1000, log=True, help="The price of each unit of slack.", tabs=_ON_POINTS),
]

register(
    Lab(
        "/svm/scaling",
        title="Scaling",
        question="Why did SVMs stop scaling?",
        order=7,
        settings=SETTINGS,
        tabs=[race.TAB, approximate.TAB, costs.TAB],
        lesson=Path(__file__).with_name("lesson.md"),
    )
)
