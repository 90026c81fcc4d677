"""How well can chronic illness be predicted when the signal is weak?"""

from dataclasses import replace
from pathlib import Path

from components.comparison import comparison_settings, comparison_view
from data.bundled import BUNDLED
from data.socr import QUALITY_OF_LIFE
from models.illness import with_fewer_training_rows
from pages.cases.health import boosted, forests, preparing
from pages.cases.health.common import BUNDLED_SURVEY, load_patients, shared_slots
from services.lab import Lab, Preset, Tab, register
from services.settings import Choice, Integer, Number, Values
from services.stages import stage
from services.tables.catalogue import course_key
from services.view import View

_fewer = stage(with_fewer_training_rows)


def compare_view(s: Values) -> View:
    data = _fewer(load_patients(s).data, s.rows, s.seed)
    shown = comparison_view(data, s)
    return replace(shown, slots={**shared_slots(data), **shown.slots})


def _tables() -> dict[str, str]:
    """SOCR's comes first where the course folder has it."""
    socr = course_key(QUALITY_OF_LIFE)
    return ({socr: "Quality of life (SOCR)"} if socr else {}) | _BUNDLED


_BUNDLED = {BUNDLED_SURVEY: BUNDLED[BUNDLED_SURVEY].title}
_FORESTS, _BOOSTED, _COMPARE = ("bagging", "forest"), ("adaboost",), ("compare",)
SETTINGS = [
    Choice(
        "table",
        "Table",
        lambda s: next(iter(_tables())),
        _BUNDLED,
        help="SOCR's quality-of-life table is offered once it is in the course folder.",
        style="select",
        narrow=lambda s: _tables(),
    ),
    Integer("trees", "Trees", 100, 10, 300, log=True, help="One for each bootstrap sample.", tabs=_FORESTS),
    Integer("leaf", "Smallest leaf", 1, 1, 200, log=True, help="The fewest people in a leaf.", tabs=_FORESTS),
    Choice(
        "importance",
        "Importance by",
        "permutation",
        forests.IMPORTANCES,
        help="Shuffling out-of-bag rows, or the gain of the splits on training rows.",
        tabs=("forest",),
    ),
    Integer("rounds", "Rounds", 100, 10, 500, log=True, help="Each adds a tree.", tabs=_BOOSTED),
    Integer("depth", "Tree depth", 1, 1, 6, help="1 is a stump.", tabs=_BOOSTED),
    *comparison_settings(repeats=1, tabs=_COMPARE, group="Folds"),
    Integer("rows", "Training rows", 1000, 100, 4000, log=True, help="More rows take longer.", tabs=_COMPARE),
    Number(
        "quantile", "Ill above the quantile", 0.5, 0.25, 0.9, help="Of the training rows' scores. 0.5 is the median."
    ),
    Integer("cap", "Merge counts from", 4, 1, 10, help="This count and all higher ones become one level."),
    Integer("seed", "Seed", 0, 0, 9999, help="Another split, and other trees.", group="Data options"),
]

COMPARE = Tab(
    "compare",
    "Comparison",
    compare_view,
    presets=[
        Preset("The plain t-test", {"test": "plain"}, "The same scores, with narrower intervals and a smaller p.")
    ],
)

register(
    Lab(
        "/cases/health",
        title="Chronic illness",
        question="What can be learned from a weak signal?",
        order=4,
        settings=SETTINGS,
        tabs=[preparing.TAB, forests.BAGGING, forests.FOREST, boosted.TAB, COMPARE],
        lesson=Path(__file__).with_name("lesson.md"),
    )
)
