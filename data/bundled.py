"""The tables that come with Glassbox."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_iris

from data.table import Column, Roles, Table, Task


@dataclass(frozen=True)
class Measurements:
    """A real table of numeric measurements and a class."""

    titles: dict[str, str]  # column → its name with units
    classes: tuple[str, ...]
    opens_on: tuple[str, str]
    credit: str


MEASURED = {
    "iris": Measurements(
        {
            "sepal_length_cm": "Sepal length (cm)",
            "sepal_width_cm": "Sepal width (cm)",
            "petal_length_cm": "Petal length (cm)",
            "petal_width_cm": "Petal width (cm)",
        },
        ("setosa", "versicolor", "virginica"),
        ("petal_length_cm", "petal_width_cm"),
        "Anderson's irises (Fisher 1936)",
    ),
    "penguins": Measurements(
        {
            "bill_length_mm": "Bill length (mm)",
            "bill_depth_mm": "Bill depth (mm)",
            "flipper_length_mm": "Flipper length (mm)",
            "body_mass_g": "Body mass (g)",
        },
        ("Adelie", "Chinstrap", "Gentoo"),
        ("bill_length_mm", "bill_depth_mm"),
        "Palmer penguins (Kristen Gorman and Palmer Station LTER)",
    ),
}


@cache
def load_table(name: str) -> pd.DataFrame:
    """Shared by all callers: copy it before changing it."""
    if name == "iris":
        iris = load_iris()
        table = pd.DataFrame(iris.data, columns=list(MEASURED[name].titles))
        return table.assign(species=iris.target_names[iris.target])
    return pd.read_csv(Path(__file__).with_name(f"{name}.csv"))


@dataclass(frozen=True)
class Bundled:
    title: str
    credit: str
    target: str
    task: Task
    unused: tuple[str, ...] = ()
    time: str | None = None


BUNDLED = {
    "penguins": Bundled("Penguins", MEASURED["penguins"].credit, "species", "classes", ("year",)),
    "iris": Bundled("Iris", MEASURED["iris"].credit, "species", "classes"),
    "nmes1988": Bundled(
        "Medical survey", "US National Medical Expenditure Survey 1987–88 (Deb and Trivedi 1997)", "chronic", "number"
    ),
    "letters": Bundled(
        "Letters", "Letter Recognition (Slate 1991, UCI Machine Learning Repository)", "lettr", "classes"
    ),
    "mtcars": Bundled("Cars", "Motor Trend 1974 (Henderson and Velleman 1981)", "mpg", "number", ("name",)),
    "economics": Bundled(
        "US economy", "FRED (Federal Reserve Bank of St. Louis), 1967–2015", "unemploy", "number", time="date"
    ),
}

_MEANINGS = {
    "economics": {
        "unemploy": "people out of work",
        "pce": "consumer spending",
        "pop": "population",
        "psavert": "savings rate",
        "uempmed": "median weeks out of work",
    },
    "nmes1988": {
        "visits": "doctor's visits",
        "nvisits": "other office visits",
        "ovisits": "outpatient, doctor",
        "novisits": "outpatient, other",
        "emergency": "emergency visits",
        "hospital": "hospital stays",
        "health": "self-rated health",
        "chronic": "chronic conditions",
        "adl": "limited in daily life",
        "afam": "African-American",
        "school": "years of school",
        "insurance": "private insurance",
    },
}


def meanings_of(table: str) -> dict[str, str]:
    """Plain words for the columns of a bundled table whose names do not explain themselves."""
    return _MEANINGS.get(table, {})


@cache
def bundled_table(name: str) -> Table:
    about = BUNDLED[name]
    columns = tuple(_column(cells, is_date=title == about.time) for title, cells in load_table(name).items())
    features = tuple(each.name for each in columns if each.name not in (about.target, about.time, *about.unused))
    roles = Roles(about.target, features, about.task, bool(about.time), about.time)
    return Table(about.title, columns, roles, about.credit, name)


def _column(cells: pd.Series, is_date: bool) -> Column:
    if is_date:
        return Column(cells.name, "date", cells.to_numpy("datetime64[s]").astype(float))
    if pd.api.types.is_numeric_dtype(cells):
        return Column(cells.name, "number", cells.to_numpy(float))
    codes, levels = pd.factorize(cells, sort=True)
    return Column(cells.name, "category", np.where(codes < 0, np.nan, codes), tuple(levels))
