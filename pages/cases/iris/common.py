"""The flowers, as both tabs take them."""

from data.bundled import MEASURED
from data.selection import select_rows
from models.dataset import Dataset
from models.svm_scores import score_svm
from services.stages import stage
from services.tables.catalogue import open_table

TITLES = MEASURED["iris"].titles
COLUMNS = tuple(TITLES)

_select, score = stage(select_rows), stage(score_svm)


def flowers(features: tuple[str, ...], seed: int) -> Dataset:
    return _select(open_table("iris"), "species", features=features, seed=seed)
