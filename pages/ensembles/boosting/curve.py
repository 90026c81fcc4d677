"""Round by round on one feature: the fit, the pseudo-residuals, the new tree and its line search."""

from typing import Any

import numpy as np

from components.colors import ACCENT, BAD, FAINT, MUTED, TRAIN_COLOR, faded
from components.figures import Axis, Figure
from components.layers import Layer, Lines, Points, Rule
from components.rounds import ceiling
from data.regression import outlier_rows
from data.shapes import wave
from models.arrays import Floats
from models.boosting import Boosted, Move
from models.dataset import Dataset
from pages.ensembles.boosting import common
from services.lab import Challenge, Preset, Tab
from services.settings import Values
from services.view import Readout, View, show

PROBES = np.linspace(0, 1, 500, dtype=np.float32)[:, None]
X_AXIS = Axis("x", (0, 1))


def view(s: Values) -> View:
    data, spec = common.load_data(s), common.spec_of(s)
    at = common.play(data, spec, common.FEWER_ROUNDS, s.rounds)
    move = at.model.move(data.train, at.round)
    before, after = (at.model.scores(PROBES, rounds)[0] for rounds in (at.round - 1, at.round))
    layers = [
        *wave_layers(data, s),
        fit_line(before, faded(ACCENT, 0.4), "A round earlier", width=1.5),
        fit_line(after, ACCENT, "Fit", width=2.75),
    ]
    off = float(np.sqrt(np.mean((after - wave(PROBES[:, 0])) ** 2)))
    leaves = int(move.trees[0].is_leaf.sum())
    aim = "the residuals" if s.loss == "squared" else "the signs of the residuals"
    was, now = (show(error) for error in at.model.errors[0, at.round - 1 : at.round + 1])
    change = f"stays near {now}" if was == now else f"goes from {was} to {now}"
    return common.round_view(
        Figure(f"The fit after round {at.round}", X_AXIS, wave_axis(data), layers),
        data,
        spec,
        at,
        sentence=f"Tree {at.round} fits {aim} with {leaves} {'leaves' if leaves > 1 else 'leaf'}, and "
        f"{show(100 * s.rate)}% of it is added. The training error {change}.",
        readouts=[*common.error_readouts(data, at), Readout("truth_rmse", "RMSE to truth", off)],
        side={"residuals": _residuals(data, move, s), "errors": common.error_figure(data, s.loss, at)},
        under={"search": _line_search(data, at.model, move, s)},
        slots={"leaves": leaves, "n_seen": int(move.seen.sum())},
    )


def _reach(data: Dataset) -> float:
    return ceiling(1.03 * np.abs(data.train.y).max())


def wave_axis(data: Dataset) -> Axis:
    return Axis("y", (-_reach(data), _reach(data)))


def fit_line(values: Floats, color: str, name: str, **style: Any) -> Lines:
    return Lines(PROBES[:, 0], values.astype(np.float32), color, name=name, **style)


def wave_layers(data: Dataset, s: Values) -> list[Layer]:
    layers: list[Layer] = [
        fit_line(wave(PROBES[:, 0]), MUTED, "Truth", dash="dash", width=1.5),
        Points(data.train.X[:, 0], data.train.y, faded(TRAIN_COLOR, 0.75), size=6, name="Train"),
    ]
    if s.outliers:
        rows = outlier_rows(data, s.outliers, s.seed)
        layers.append(Points(data.X[rows, 0], data.y[rows], BAD, size=13, hollow=True, name="Outlier"))
    return layers


def _residuals(data: Dataset, move: Move, s: Values) -> Figure:
    x, residual, seen = data.train.X[:, 0], move.residuals[0].astype(np.float32), move.seen
    tree = move.trees[0]
    layers: list[Layer] = [
        Rule(y=0, color=FAINT, dash="solid"),
        Points(x[seen], residual[seen], faded(TRAIN_COLOR, 0.75), size=5, name="Residual r"),
    ]
    if s.subsample < 1:
        layers.append(Points(x[~seen], residual[~seen], MUTED, size=4, hollow=True, width=1, name="Left out"))
    if s.loss != "squared":  # else the two are the same
        means = np.bincount(tree.leaves(data.train.X[seen]), residual[seen], len(tree.left)) / tree.weight
        layers.append(fit_line(means[tree.leaves(PROBES)], "@c1", "Leaf means", dash="dot"))
    layers.append(fit_line(tree.predict(PROBES)[:, 0] / s.rate, "@c1", "New tree", width=2.75))
    reach = max(_reach(data), 1.2 * (s.loss == "absolute"))
    return Figure(
        "The pseudo-residuals, and the tree fitted to them", X_AXIS, Axis("r", (-reach, reach)), layers, weight=1.5
    )


def _line_search(data: Dataset, model: Boosted, move: Move, s: Values) -> Figure:
    """For the leaf whose step moves the fit most."""
    tree = move.trees[0]
    leaf = np.argmax(tree.is_leaf * tree.weight * tree.value[:, 0] ** 2 + tree.is_leaf)
    rows = (tree.leaves(data.train.X) == leaf) & move.seen
    reach, chosen = _reach(data), tree.value[leaf, 0] / s.rate
    steps = np.append(np.linspace(-reach, reach, 81), chosen)
    losses = model.loss.value(data.train.y[rows], move.scores[:, rows] + steps[:, None, None]).mean(axis=1)
    layers = [
        Rule(x=0, color=FAINT, dash="solid"),
        Lines(steps[:-1].astype(np.float32), losses[:-1].astype(np.float32), MUTED),
        Points([chosen], [losses[-1]], "@c1", size=11, notes="The leaf's value"),
    ]
    top = reach**2 if s.loss == "squared" else reach
    title = f"Line search in one leaf: γ = {show(chosen)}"
    return Figure(title, Axis("Step γ", (-reach, reach)), Axis("Loss", (-0.04 * top, top)), layers)


TAB = Tab(
    "curve",
    "On a curve",
    view,
    wide_side=True,
    presets=[
        Preset("The first tree", {"rounds": 1, "rate": 1}, "From the mean, one full step. Now step forward."),
        Preset("Too many rounds", {"rounds": 300}, "The fit runs through the points, and away from the truth."),
        Preset(
            "Outliers", {"outliers": 8, "rounds": 40}, "Huge residuals claim whole trees, and the fit grows spikes."
        ),
        Preset(
            "Outliers, absolute loss",
            {"outliers": 8, "rounds": 40, "loss": "absolute"},
            "Every pseudo-residual is ±1, so an outlier pulls no harder than any other point.",
        ),
    ],
    challenges=[
        Challenge(
            "Despite the outliers, bring the fit within 0.15 of the truth.",
            start={"outliers": 8, "rounds": 40},
            free=("loss", "depth", "rate", "rounds", "subsample"),
            solved=lambda r: r.truth_rmse < 0.15,
            solution={"loss": "absolute"},
            hint="Look at how large the outliers' pseudo-residuals are.",
            explanation="The absolute loss keeps only each residual's sign, and its line search takes a median.",
        )
    ],
)
