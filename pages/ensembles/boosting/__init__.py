"""When is one more round too many?"""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from components.data_settings import data_settings
from components.seed_setting import seeded_everywhere
from components.table_settings import chosen_table, table_settings
from pages.ensembles.boosting import curve, newton, plane, rates, turn
from pages.ensembles.boosting.common import MOST_ROUNDS, source_of
from services.lab import Lab, register
from services.settings import Choice, Integer, Number, Player, Values

_WITH_SOURCE = ("turn", "rates", "newton")
_PLAIN = ("turn", "rates", "curve", "plane")
_FOR_NUMBERS = {"squared": "Squared", "absolute": "Absolute"}
_FOR_CLASSES = {"logistic": "Logistic", "exponential": "Exponential"}
_CLOSE_UP = ("curve", "plane", "newton")  # these open on few, large steps


def _is_generated(s: Values) -> bool:
    return s.tab != "plane" and source_of(s) != "table"


def _losses(s: Values) -> Mapping[str, str]:
    numeric = _is_generated(s) or (s.tab != "plane" and chosen_table(s).task_for(s.target) == "number")
    return _FOR_NUMBERS if numeric else _FOR_CLASSES


SETTINGS = [
    Choice(
        "source",
        "Data",
        lambda s: "wave" if s.tab == "newton" else "trough",
        {"trough": "x₁ + x₂²", "wave": "Wave", "table": "Any table"},
        help="Five features of which two matter, the 1-D target, or a table with all its columns.",
        tabs=_WITH_SOURCE,
    ),
    *table_settings(
        when=lambda s: s.source == "table",
        tabs=_WITH_SOURCE,
        link={"source": "table"},
        among=[
            replace(setting, default=1) if setting.name == "seed" else setting  # a sample whose turn is easy to see
            for setting in seeded_everywhere(data_settings(noise=0.3, tabs=("plane",)))
        ],
    ),
    Integer(
        "rows",
        "Rows",
        lambda s: 300 if source_of(s) == "wave" else 400,
        20,
        2000,
        log=True,
        help="Half are for training, a quarter for validation and a quarter for the test.",
        when=_is_generated,
        resets_with=("source",),
        group="Data options",
    ),
    Number(
        "sigma",
        "Noise σ",
        lambda s: 0.15 if source_of(s) == "wave" else 1.2,
        0,
        3,
        help="The standard deviation of the noise in the target.",
        when=_is_generated,
        resets_with=("tab", "source"),
        group="Data options",
    ),
    Integer(
        "depth",
        "Tree depth",
        lambda s: 2 if s.tab in _CLOSE_UP else 3,
        1,
        6,
        help="How many features one tree can combine.",
    ),
    Number(
        "rate",
        "Rate",
        lambda s: 0.3 if s.tab in _CLOSE_UP else 0.05,
        0.005,
        1,
        log=True,
        help="The share of each new tree that is added.",
    ),
    Choice(
        "loss",
        "Loss",
        lambda s: next(iter(_losses(s))),
        _FOR_NUMBERS | _FOR_CLASSES,
        help="What the rounds descend, and what the error curves measure.",
        narrow=_losses,
        tabs=_PLAIN,
        resets_with=("tab", "source", "table", "target"),
    ),
    Number("l2", "Leaf penalty λ", 20, 0, 100, help="Shrinks each leaf, a small one most.", tabs=("newton",)),
    Integer("bins", "Bins", 32, 2, 255, log=True, help="Each feature is cut into this many at most.", tabs=("newton",)),
    Number(
        "subsample",
        "Rows per round",
        1,
        0.1,
        1,
        help="The share of the training rows that each tree sees, drawn afresh.",
        tabs=_PLAIN,
        group="Subsampling and outliers",
    ),
    Integer(
        "outliers",
        "Outliers",
        0,
        0,
        30,
        help="Training rows that get a wild target, or a wrong class.",
        when=lambda s: s.tab == "plane" or _is_generated(s),
        group="Subsampling and outliers",
    ),
    Player(
        "rounds",
        "Round",
        lambda s: {"rates": 100, "curve": 4, "plane": 15, "newton": 300}.get(s.tab, MOST_ROUNDS),
        1,
        MOST_ROUNDS,
        log=True,
        help="How many trees are added up. Moving it never refits.",
        resets_with=("tab",),
        seconds=4,
    ),
]

register(
    Lab(
        "/ensembles/boosting",
        title="Gradient boosting",
        question="When is one more round too many?",
        order=5,
        settings=SETTINGS,
        tabs=[turn.TAB, rates.TAB, curve.TAB, plane.TAB, newton.TAB],
        lesson=Path(__file__).with_name("lesson.md"),
    )
)
