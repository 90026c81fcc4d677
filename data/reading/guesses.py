"""First guesses at the part that each column plays. The user can overrule them all."""

import re
from collections.abc import Sequence

import numpy as np

from data.reading.options import MOST_LEVELS, Options, Unreadable, quoted
from data.table import Column, Roles

USUAL_CODES = (-1, -7, -8, -9, -77, -88, -99, -99.9, -999, -999.9, -9999, -99999, 99, 999, 999.9, 9999, 99999)

_ID_NAME = re.compile(
    r"(?i:(?:^|[\W_])(?:id|uuid|identifier)(?:$|[\W_])|^(?:index|row(?:s|names?| ?number)?|unnamed: ?0)$)|[a-z]I[dD]$"
)
_TARGET_NAME = re.compile(r"target|class|label|y|outcome|response|species|diagnosis|survived", re.IGNORECASE)


def why_unused(column: Column, first: bool, unnamed: bool) -> str:
    """Why a column starts unselected; nothing for one that starts selected."""
    rows = len(column.values)
    if column.distinct < 2:
        return "constant" if column.distinct else "empty"
    if column.type == "date":
        return "date"
    counting = column.type == "number" and column.whole
    if unnamed and first and counting:  # the index of R or pandas, however the rows were shuffled or filtered
        return "row number"
    if unnamed and 2 * column.missing > rows:  # notes beside the table
        return "no name"
    years = counting and 1800 <= column.values[0] <= 2100 and rows <= 300
    if counting and not column.missing and rows >= 5 and not years:
        steps = np.diff(column.values)
        shuffled = column.distinct == rows == np.ptp(column.values) + 1 and rows >= 20
        with_gaps = first and rows >= 20 and steps.min() > 0 and np.median(steps) == 1
        if (steps == 1).all() or shuffled or with_gaps:
            return "row number"
    serial = counting and first and column.distinct > 0.9 * rows >= 18 and np.nanmedian(column.values) >= 100_000
    if serial or _ID_NAME.search(column.name):
        return "ID"
    return "text" if column.type == "text" else ""


def suspected_codes(column: Column) -> dict[str, int]:
    """Values such as −9 that stand apart from the rest of the column, and how often each occurs."""
    if column.type == "category":
        names = {f"{code:g}" for code in USUAL_CODES if code < -1}
        found = {name: index for index, name in enumerate(column.levels) if name in names}
        return {name: int((column.values == index).sum()) for name, index in found.items()}
    if column.type != "number":
        return {}
    values = column.values[~np.isnan(column.values)]
    coded = np.isin(values, USUAL_CODES)
    suspects = {}
    for code, count in zip(*np.unique(values[coded], return_counts=True), strict=True):
        rest = values[~coded | (np.abs(values) < abs(code) / 5)]
        low, high = (rest.min(), rest.max()) if len(rest) else (0, 0)
        if code == -1:  # a class or a rating when the rest stops at 1
            apart = low >= 0 and high > 1
        elif code < 0:
            apart = low >= 0 or code < 3 * low
        else:
            apart = len(rest) > 0 and code > high + (high - low) / 2 and code > 1.5 * high
        if apart:
            suspects[f"{code:g}"] = int(count)
    return suspects


def choose_roles(columns: Sequence[Column], unused: dict[str, str], options: Options) -> Roles:
    """The user's choices, checked, with guesses for the rest."""
    named = {column.name: column for column in columns}
    for name in (options.target, options.time, *(options.features or ())):
        if name is not None and name not in named:
            raise Unreadable(f"There is no column {quoted(name)}.", "target")
    usable = [column for column in columns if not unused[column.name]]
    possible = usable or [each for each in columns if each.type in ("number", "category") and each.distinct > 1]
    if options.target is None and not possible:
        raise Unreadable("No column holds numbers or categories that vary, so there is nothing to predict.", "types")
    target = named[options.target] if options.target is not None else _likely_target(possible)
    features = [each.name for each in usable] if options.features is None else options.features
    features = [name for name in dict.fromkeys(features) if name != target.name]
    for column in (target, *map(named.__getitem__, features)):
        if column.type not in ("number", "category"):
            cause = f"{column.name} is a {column.type} column, and a model takes numbers and categories."
            raise Unreadable(f"{cause} Change its type, or leave it out.", "types")
    if target.distinct < 2:
        raise Unreadable(f"{target.name} does not vary, so there is nothing to predict.", "target")

    task = options.task or target.likely_task
    if task == "number" and target.type != "number":
        raise Unreadable(f"{target.name} holds categories, which cannot be predicted as a number.", "task")
    if task == "classes" and target.distinct > min(MOST_LEVELS, max(len(target.values) // 2, 5)):
        raise Unreadable(f"{target.name} has {target.distinct:,} different values: too many to be classes.", "task")

    time = options.time
    if time is None and options.ordered is None:
        time = likely_time(columns)
    if time is not None and named[time].type not in ("date", "number"):
        raise Unreadable(f"{time} cannot give the time order: it holds neither dates nor numbers.", "time")
    if not features and not (options.ordered or time):
        raise Unreadable(f"Choose at least one feature from which to predict {target.name}.", "features")
    return Roles(target.name, tuple(features), task, bool(options.ordered or time), time)


def _likely_target(columns: Sequence[Column]) -> Column:
    for column in reversed(columns):
        if _TARGET_NAME.fullmatch(column.name) and (column.name.lower() != "y" or column.likely_task == "classes"):
            return column
    categories = [column for column in columns if column.type == "category"]
    only_first = len(categories) == 1 and categories[0] is columns[0]
    return columns[0] if only_first and columns[-1].likely_task == "number" else columns[-1]


def likely_time(columns: Sequence[Column]) -> str | None:
    """A date column by which the rows are sorted, or that gives nearly every row a date of its own."""
    for column in columns:
        if column.type == "date" and column.distinct > 3 and column.missing <= 0.1 * len(column.values):
            steps = np.diff(column.values[~np.isnan(column.values)])
            if steps.min() >= 0 or steps.max() <= 0 or column.distinct > 0.9 * len(column.values):
                return column.name
    return None
