"""Does a network beat simple rules on a real time series?"""

from dataclasses import replace
from pathlib import Path

from components.table_settings import table_settings
from data.bundled import BUNDLED
from data.socr import GOOGLE_TRENDS
from pages.cases.forecasting import classes, contest, splits
from pages.cases.forecasting.common import MODEL_NAMES
from services.lab import Lab, register
from services.settings import Choice, Integer, Number, Setting, Toggle, Values
from services.tables.catalogue import course_key


def _series_settings() -> list[Setting]:
    table, target = table_settings(lambda s: course_key(GOOGLE_TRENDS) or "economics", task="number", series=True)
    assert isinstance(table, Choice)

    def offered(s: Values) -> dict[str, str]:
        tables = table.options_for(s).items()
        return {key: title for key, title in tables if key == s.table or key not in BUNDLED or BUNDLED[key].time}

    return [replace(table, label="Series", narrow=offered), replace(target, group="Data options")]


_SPLITS = {"chronological": "The latest", "random": "At random"}
SETTINGS = [
    *_series_settings(),
    Choice(
        "model",
        "Model",
        "4",
        MODEL_NAMES,
        help="The numbers are the tanh units in each hidden layer.",
        style="select",
        tabs=("models", "splits"),
    ),
    Choice(
        "classifier",
        "Show",
        "4",
        classes.CLASSIFIER_NAMES,
        help="Both are fitted. The numbers are the tanh units in each hidden layer.",
        tabs=("classes",),
    ),
    Choice(
        "split",
        "Hold out 25%",
        "chronological",
        _SPLITS,
        help="Only the latest rows test what a forecaster will face.",
        tabs=("models", "classes"),
    ),
    Integer("lag", "Lag", 0, 0, 30, unit="steps", help="How old the predictors are. At 0 this is nowcasting."),
    Toggle("own_past", "Add the last value as a predictor", False, help="It is one step old, or as old as the lag."),
    Number(
        "decay",
        "Weight decay",
        lambda s: 0.3 if s.tab == "classes" else 1e-3,
        1e-5,
        10,
        log=True,
        help="The L2 penalty on the weights.",
        group="Fitting",
        resets_with=("tab",),
    ),
    Integer("seed", "Seed", 0, 0, 9999, help="Other starting weights, and another random split.", group="Fitting"),
    Integer("seeds", "Seeds", 10, 1, 20, help="How many seeds to try, counting up.", tabs=("splits",), group="Fitting"),
    Integer(
        "horizon",
        "Horizon",
        40,
        2,
        100,
        unit="rows",
        help="How many rows are scored after each rolling origin.",
        tabs=("splits",),
        group="Data options",
    ),
]

register(
    Lab(
        "/cases/forecasting",
        title="Forecasting",
        question="Does a network beat simple rules on a real series?",
        order=1,
        settings=SETTINGS,
        tabs=[contest.TAB, splits.TAB, classes.TAB],
        lesson=Path(__file__).with_name("lesson.md"),
    )
)
