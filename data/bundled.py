"""The tables that come with Glassbox."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pandas as pd
from sklearn.datasets import load_iris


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
