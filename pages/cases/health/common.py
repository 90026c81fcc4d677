"""The patients, and what the tabs share."""

from typing import Any

from components.colors import MUTED
from components.figures import Axis
from components.layers import Rule
from data.bundled import meanings_of
from data.health import QUALITY_OF_LIFE, SURVEY, Patients, prepare_patients
from models.dataset import Dataset
from models.metrics import confusion, no_information_rate
from services.settings import Values
from services.stages import stage
from services.tables.catalogue import open_table
from services.view import Readout

BUNDLED_SURVEY = "nmes1988"
ACCURACY = Axis("Accuracy", (0.45, 1.02), format=".0%")

_prepare = stage(prepare_patients)


def load_patients(s: Values) -> Patients:
    recipe = SURVEY if s.table == BUNDLED_SURVEY else QUALITY_OF_LIFE
    return _prepare(open_table(s.table), recipe, s.cap, s.quantile, s.seed)


def plain_name(column: str, s: Values) -> str:
    return meanings_of(s.table).get(column, column)


def baseline(data: Dataset) -> float:
    return no_information_rate(confusion(data.test.y, data.test.y, 2))


def baseline_readout(data: Dataset) -> Readout:
    return Readout("no_information_rate", "No information", baseline(data), ".1%")


def baseline_rule(data: Dataset) -> Rule:
    return Rule(y=baseline(data), color=MUTED, label="Always the commoner class")


def shared_slots(data: Dataset) -> dict[str, Any]:
    return {"source": data.source, "ill": data.target, "n_train": len(data.train), "n_test": len(data.test)}
