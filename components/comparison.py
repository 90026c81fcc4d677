"""The view of a nested comparison, for every lab that shows one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from components.colors import ACCENT, INK, MUTED, faded, series_color
from components.comparison_script import comparison_script
from components.figures import Axis, Figure
from components.layers import Boxes, Labels, Layer, Lines, Points, Rule, Segments
from components.scores import interval_figure, interval_text
from components.tables import Table
from models.arrays import Floats
from models.comparison import INNER_FOLDS, Comparison, Tuned, compare
from models.contenders import CONTENDERS, HIDDEN_UNITS, NETWORK_ITERATIONS, RATE, SVM_ITERATIONS, TREES
from models.dataset import Dataset
from models.grid import padded
from models.metrics import accuracy, confusion, kappa, mae, mean_auc, no_information_rate, r2, rmse
from models.paired import Difference, holm, paired_differences
from services.settings import Choice, Integer, Setting, Values
from services.stages import job
from services.view import Readout, View, show

NAMES = [contender.name for contender in CONTENDERS.values()]
COLORS = [series_color(index) for index in range(len(NAMES))]
LEVEL = 0.05

_compare = job(compare, "Tuning and scoring")


def comparison_settings(repeats: int, tabs: tuple[str, ...] = (), group: str = "") -> list[Setting]:
    tests = {"corrected": "Corrected", "plain": "Plain", "none": "None"}
    settings = [
        Choice("test", "Paired test", "corrected", tests, help="Only the corrected one allows for overlapping folds."),
        Integer("folds", "Folds", 5, 3, 10, help="Outer folds. Each tunes every method anew.", group=group),
        Integer("repeats", "Repeats", repeats, 1, 3, help="Fresh deals of the same rows into folds.", group=group),
    ]
    return [replace(setting, tabs=tabs) for setting in settings]


def comparison_view(data: Dataset, s: Values) -> View:
    """`s` holds `comparison_settings` and a seed."""
    found = _compare(data, s.folds, 1 if data.ordered else s.repeats, s.seed)
    corrected, finished = s.test != "plain", bool(found.final)
    rows = found.fold_rows if corrected and data.classes else np.inf
    differences = paired_differences(found.scores, found.overlap * corrected, rows) if len(found.scores) > 2 else []
    p = np.array([difference.p for difference in differences])
    p = holm(p) if corrected else p
    spec = ".1%" if data.classes else ""
    means = found.scores.mean(axis=0).tolist() if len(found.scores) else [None] * len(NAMES)
    kind = "accuracy" if data.classes else "rmse"
    readouts = [
        Readout(f"{key}_cv_{kind}", f"{name}, CV", mean, spec)
        for key, name, mean in zip(CONTENDERS, NAMES, means, strict=True)
    ]
    readouts += [
        Readout("smallest_p", "Smallest p", float(p.min()) if finished and s.test != "none" else None, ".3f"),
        Readout("winner", "Best mean", NAMES[_ranking(data, found)[0]] if finished else None),
        Readout(f"winner_test_{kind}", "Winner, test", _winner_on_test(data, found) if finished else None, spec),
    ]
    notices = list(data.notices)
    if found.unconverged:
        notices.append(f"{found.unconverged} SVM fits had not converged after {SVM_ITERATIONS:,} iterations.")
    return View(
        _box_plots(data, found, spec),
        sentence=_sentence(data, found, differences, p, s.test),
        readouts=readouts,
        side={"ranking": _ranking_table(data, found, spec)}
        if s.test == "none"
        else {"differences": _differences_figure(data, differences, p if finished else None, corrected)},
        under={"held_out": _held_out_table(data, found.final)},
        equation=r"t=\frac{\bar d}{\sqrt{\left(\frac{1}{«n_folds»}+«overlap»\right)s_d^2}} \qquad "
        r"«degrees»\ \text{degrees of freedom}",
        slots={
            "source": data.source,
            "n_train": len(data.train),
            "n_test": len(data.test),
            "n_folds": found.folds,
            "degrees": found.folds - 1,
            "overlap": found.overlap * corrected,
            "widening": (1 + found.folds * found.overlap) ** 0.5,
            "n_fits": (found.folds + 1) * sum(INNER_FOLDS * len(each.candidates) + 1 for each in CONTENDERS.values()),
            "hidden_units": HIDDEN_UNITS,
            "network_iterations": NETWORK_ITERATIONS,
            "n_trees": TREES,
            "rate": RATE,
        }
        | {
            f"{key}_grid": "; ".join(f"{name} {', '.join(map(show, values))}" for name, values in each.grid.items())
            for key, each in CONTENDERS.items()
        },
        notices=notices,
        data=data,
        script=lambda: comparison_script(data, s.folds, s.repeats, s.seed, s.test),
    )


def _ranking(data: Dataset, found: Comparison) -> list[int]:
    """The best mean first."""
    means = found.scores.mean(axis=0)
    # Accuracies often tie, and the order of a sum must not decide between them.
    return np.argsort(-means.round(12) if data.classes else means, kind="stable").tolist()


def _ranking_table(data: Dataset, found: Comparison, spec: str) -> Table:
    order = _ranking(data, found) if found.final else []
    rows = [[place, NAMES[k], show(found.scores[:, k].mean(), spec)] for place, k in enumerate(order, start=1)]
    return Table("A league table, with no test", ["Place", "Method", "Mean"], rows, strong=[0])


def _winner_on_test(data: Dataset, found: Comparison) -> float:
    predicted = found.final[_ranking(data, found)[0]].predicted
    return accuracy(data.test.y, predicted) if data.classes else rmse(data.test.y, predicted)


def _sentence(data: Dataset, found: Comparison, differences: Sequence[Difference], p: Floats, kind: str) -> str:
    if not found.final:
        return f"{len(found.scores)} of {found.folds} folds are scored. Each one tunes all four methods anew."
    best = _ranking(data, found)[0]
    beaten = [
        NAMES[each.first + each.second - best]
        for each, chance in zip(differences, p, strict=True)
        if best in (each.first, each.second) and chance < LEVEL
    ]
    means = found.scores.mean(axis=0)
    level = [name for name, mean in zip(NAMES, means, strict=True) if np.isclose(mean, means[best], 1e-12, 0)]
    lead = f"{_listed(level)} {'share the lead' if level[1:] else 'leads'}"
    if kind == "none":
        return f"{lead}. But some method always comes first: with no test, this order may be mere luck."
    test = "the corrected test" if kind == "corrected" else "the plain test, which overstates,"
    if beaten:
        return f"{lead}, and {test} puts {NAMES[best] if level[1:] else 'it'} ahead of {_listed(beaten)}."
    return f"{lead}, but the {kind} test finds no clear winner. Nor does it prove a tie."


def _listed(names: Sequence[str]) -> str:
    return " and ".join(", ".join(names).rsplit(", ", 1))


def _box_plots(data: Dataset, found: Comparison, spec: str) -> Figure:
    scores, at = found.scores, np.arange(len(NAMES))
    # Each fold keeps its own offset, so that its four dots can be joined.
    x = at + np.linspace(-0.14, 0.14, found.folds)[: len(scores), None]
    gap = np.full((len(scores), 1), np.nan)
    joined = np.hstack([x, gap]).ravel(), np.hstack([scores, gap]).ravel()
    layers: list[Layer] = [Lines(*joined, faded(MUTED, 0.35), width=1, name="The same fold", hover=False)]
    bottom, top = padded(scores) if len(scores) else (0, 1)
    if len(scores):
        means = scores.mean(axis=0)
        low, q1, median, q3, high = np.quantile(scores, [0, 0.25, 0.5, 0.75, 1], axis=0)
        layers += [
            Segments(np.tile(at, 2), np.append(low, q3), np.tile(at, 2), np.append(q1, high), COLORS * 2),
            Boxes(at - 0.22, q1, at + 0.22, q3, [faded(color, 0.18) for color in COLORS], outline=COLORS),
            Segments(at - 0.22, median, at + 0.22, median, COLORS, width=3),
            Points(x.ravel(), scores.ravel(), COLORS * len(scores), size=6),
            Points(at, means, INK, symbol="diamond", size=10, name="Mean"),
            Labels(at, np.full(len(at), top), [show(mean, spec) for mean in means], bold=True, shift=(0, 4)),
        ]
    title = "Accuracy" if data.classes else "RMSE (lower is better)"
    y = Axis(title, (bottom, top + 0.1 * (top - bottom)), format=".0%" if data.classes else "")
    kind = "chronological" if data.ordered else "stratified" if data.classes else "shuffled"
    across = Axis("", (-0.5, len(NAMES) - 0.5), ticks=dict(enumerate(NAMES)), grid=False)
    return Figure(f"Predicting {data.target}: the same {found.folds} {kind} folds for all", across, y, layers)


def _differences_figure(data: Dataset, differences: Sequence[Difference], p: Floats | None, corrected: bool) -> Figure:
    """No p is given before the last fold: looking early and often would find a small one by chance."""
    estimates = np.reshape([(each.mean, each.low, each.high) for each in differences], (-1, 3))
    estimates = estimates * (100 if data.classes else 1)
    reach = 1.1 * np.abs(estimates).max(initial=0) or 1.0
    names = [f"{NAMES[each.first]} − {NAMES[each.second]}" for each in differences]
    colors = [MUTED] * len(names) if p is None else [ACCENT if chance < LEVEL else MUTED for chance in p]
    notes = [] if p is None else ["p < 0.001" if chance < 0.001 else f"p = {chance:.3f}" for chance in p]
    title = "Gaps, 95% intervals, " + ("Holm's p" if corrected else "plain p")
    axis = Axis("Points" if data.classes else "RMSE", (-reach, reach))
    return interval_figure(title, axis, names, estimates, colors, Rule(x=0), notes=notes)


def _held_out_table(data: Dataset, final: Sequence[Tuned]) -> Table:
    y, title = data.test.y, f"Then once, on the {len(data.test):,} held-out rows"
    columns = ["Accuracy", "95% interval", "κ", "AUC"] if data.classes else ["RMSE", "MAE", "R²"]
    if data.classes:
        title += f" (no-information rate {no_information_rate(confusion(y, y, len(data.classes))):.1%})"
    rows: list[list[object]] = [[name, *["…"] * (len(columns) + 1)] for name in NAMES]
    for row, tuned in zip(rows, final, strict=False):
        if data.classes:
            counts = confusion(y, tuned.predicted, len(data.classes))
            row[1:] = [
                show(counts.trace() / len(y), ".1%"),
                interval_text(counts.trace(), len(y), 1),
                show(kappa(counts), ".3f"),
                show(mean_auc(y, tuned.scores), ".3f"),
            ]
        else:
            row[1:] = [rmse(y, tuned.predicted), mae(y, tuned.predicted), show(r2(y, tuned.predicted), ".3f")]
        row.append(", ".join(f"{name} {show(value)}" for name, value in tuned.chosen.items()))
    return Table(title, ["", *columns, "Tuned to"], rows)
