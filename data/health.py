"""Chronic illness as two classes, from SOCR's quality-of-life table or from the bundled medical survey."""

from dataclasses import dataclass

import numpy as np

from data.table import Table
from models.arrays import Floats, Ints
from models.dataset import TRAIN, Dataset
from models.errors import CannotFit
from models.splitting import split_rows

MISSING_CODE = -9
FEWEST_ROWS = 50


@dataclass(frozen=True)
class Recipe:
    score: str  # cut into the two classes
    tail: str  # a count whose few large values are merged
    unused: tuple[str, ...] = ()
    coded: bool = False  # −9 stands for a missing answer


SURVEY = Recipe("chronic", "hospital")
QUALITY_OF_LIFE = Recipe("CHRONICDISEASESCORE", "CHARLSONSCORE", ("ID", "INTERVIEWDATE", "CHARLSONSCORE"), coded=True)


@dataclass(frozen=True)
class Patients:
    data: Dataset
    recipe: Recipe
    score: Floats  # (n,)
    cut: float
    tail: Floats  # (n,), before merging
    dropped: int  # rows without both scores
    recoded: int  # cells of the features that held the missing-value code


def prepare_patients(table: Table, recipe: Recipe, cap: int, quantile: float, seed: int) -> Patients:
    for name in (recipe.score, recipe.tail):
        if name not in table or table[name].type != "number":
            raise CannotFit(f"{table.title} needs a numeric column {name}. Replace the file in the course folder.")
    left_out = (recipe.score, *recipe.unused)
    columns = [each for each in table.columns if each.name not in left_out and each.type in ("number", "category")]
    cells = np.column_stack([table[recipe.score].values, table[recipe.tail].values, *(c.values for c in columns)])
    coded = (cells == MISSING_CODE) & recipe.coded
    cells[coded] = np.nan
    kept = np.flatnonzero(~np.isnan(cells[:, :2]).any(axis=1))
    if len(kept) < FEWEST_ROWS or not columns:
        raise CannotFit(f"{table.title} needs other columns, and at least {FEWEST_ROWS} rows with both scores.")
    score, tail, X = cells[kept, 0], cells[kept, 1], cells[kept, 2:]
    features = tuple(column.name for column in columns)
    if recipe.tail in features:
        X[:, features.index(recipe.tail)] = np.minimum(tail, cap)

    # The cut must come from the training rows, so there are no classes to stratify by yet. The score's tenths serve.
    split = split_rows(np.searchsorted(np.quantile(score, np.linspace(0.1, 0.9, 9)), score), seed, test=0.2)
    y, cut = cut_score(score, split, quantile)
    data = Dataset(
        X,
        y,
        split,
        features,
        (f"{recipe.score} ≤ {cut:g}", f"{recipe.score} > {cut:g}"),
        levels=tuple(column.levels for column in columns),
        target=f"{recipe.score} > {cut:g}",
        source=f"{table.title}: {table.credit}",
    )
    return Patients(data, recipe, score, cut, tail, len(table) - len(kept), int(coded[kept, 2:].sum()))


def cut_score(score: Floats, split: Ints, quantile: float) -> tuple[Ints, float]:
    """Class 1 lies above this quantile of the training rows."""
    known = score[split == TRAIN]
    cut = float(np.quantile(known, quantile))
    if cut == known.max():
        raise CannotFit(f"No training row has a score above {cut:g}. Lower the cut.")
    return (score > cut).astype(int), cut
