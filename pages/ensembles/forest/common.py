"""What the forest experiments share."""

from textwrap import dedent

import numpy as np

from components.figures import Axis
from components.preparation_script import preparation_source
from components.rounds import rounds_axis
from components.scores import existing
from components.scripts import script
from components.table_settings import chosen_table, load_rows
from models.arrays import Floats
from models.dataset import Dataset
from models.forest import ForestSpec, OutOfBag
from services.settings import Integer, Values
from services.view import Readout

TREES = 200
TABLE_TABS = ("features", "importance")
METHODS = {"bagging": "Bagging", "forest": "Random forest", "extra": "Extra trees"}
TREES_AXIS = rounds_axis(TREES, "Trees")

_MOST_CELLS = 200_000  # rows × columns: the work of one bagged tree grows with both
SETTINGS = [
    Integer(
        "rows",
        "Most rows",
        2000,
        100,
        5000,
        log=True,
        help="A longer table is sampled down to this many rows, and a very wide one to fewer.",
        tabs=TABLE_TABS,
        group="Data options",
    )
]


def table_columns(s: Values) -> int:
    """The numeric features and the categories' indicators."""
    table = chosen_table(s)
    return max(sum(len(table[name].levels) or 1 for name in table.chosen if name != s.target), 1)


def table_rows(s: Values) -> Dataset:
    return load_rows(s, max_rows=min(s.rows, max(_MOST_CELLS // table_columns(s), 100)))


def table_notices(data: Dataset) -> list[str]:
    leak = "These rows are in time order. A row out of a bag has its neighbours inside, so out-of-bag scores flatter."
    return [*data.notices, *[leak] * data.ordered]


def error_format(data: Dataset) -> str:
    return ".1%" if data.classes else ""


def forest_readouts(data: Dataset, bag: OutOfBag, test_errors: Floats, trees: int, third: Readout) -> list[Readout]:
    style = error_format(data)
    return [
        Readout("oob_error", "Out-of-bag error", existing(bag.errors[trees - 1]), style),
        Readout("test_error", "Test error", existing(test_errors[trees - 1]), style),
        third,
        Readout("tree_error", "One tree's error", existing(bag.tree_error), style),
        Readout("correlation", "Tree correlation", existing(bag.correlation), ".2f"),
        Readout("never_out", "In every bag", int(bag.unscored(trees).sum())),
    ]


def error_axis(data: Dataset, name: str, errors: Floats, *, from_zero: bool = True) -> Axis:
    """Give it every error that the player can reach, so that it holds still."""
    known = errors[~np.isnan(errors)]
    low, high = (float(known.min()), float(known.max())) if known.size else (0.0, 1.0)
    low = 0 if from_zero else low
    room = 0.08 * (high - low) or 0.01
    title = f"{name} {'error' if data.classes else 'squared error'}".strip()
    return Axis(title[0].upper() + title[1:], (low - room / 2, high + room), format=".3~%" if data.classes else "")


def forest_script(title: str, data: Dataset, spec: ForestSpec, columns: int, body: str) -> str:
    """`body` finds a fitted `forest`, its `left_out` rows, the prepared X_train and `error(outputs, y)`."""
    kind = "ExtraTrees" if spec.method == "extra" else "RandomForest"
    kind += "Classifier" if data.classes else "Regressor"
    imports, preparation = preparation_source(data, "none")
    opening = f"""
        prepare = {preparation}.fit(X_train)
        X_train = prepare.transform(X_train)
        forest = {kind}(
            {spec.trees}, max_features={spec.tried(columns)}, max_depth={spec.depth}, min_samples_leaf={spec.leaf},
            bootstrap=True, random_state={spec.seed},
        ).fit(X_train, y_train)
        left_out = np.array([np.bincount(drawn, minlength=len(y_train)) == 0 for drawn in forest.estimators_samples_])

        def outputs(tree, X):
            return {"tree.predict_proba(X)" if data.classes else "tree.predict(X)[:, None]"}

        def error(outputs, y):
            return np.mean({"outputs.argmax(axis=1) != y" if data.classes else "(outputs[:, 0] - y) ** 2"})
    """
    return script(title, f"from sklearn.ensemble import {kind}\n{imports}", dedent(opening) + dedent(body), data)


def errors_source(data: Dataset, *, vote: bool = False) -> str:
    """A `body` that prints the out-of-bag and test errors."""
    say = f"np.eye({len(data.classes)})[outputs(tree, X).argmax(axis=1)]" if vote else "outputs(tree, X)"
    return f"""
        def each_tree(X):
            return np.array([{say} for tree in forest.estimators_])

        scored = left_out.any(axis=0)  # a row that every tree saw has no out-of-bag prediction
        if scored.any():
            total = (each_tree(X_train) * left_out[..., None]).sum(axis=0)[scored]
            print("oob_error:", error(total / left_out.sum(axis=0)[scored, None], y_train[scored]))
        if len(y_test):
            print("test_error:", error(each_tree(prepare.transform(X_test)).mean(axis=0), y_test))
    """
