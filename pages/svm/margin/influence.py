"""A multiplier is not a measure of importance."""

import numpy as np

from components.colors import BAD, series_color
from components.drawable import drawable
from components.figures import Axis, Figure
from components.layers import Points
from components.straight import level_lines
from components.surface import data_points, plane_figure
from components.tables import Table
from models.arrays import Floats
from models.convex import Infeasible
from models.dataset import TRAIN
from models.errors import CannotFit
from models.margin import influences
from pages.svm.margin import common
from services.lab import Preset, Tab
from services.settings import Choice, Values
from services.stages import NothingYet, job
from services.view import Readout, View, show

MOST_SUPPORT = 500  # each needs a refit
_influences = job(influences, "Leaving each point out", when=lambda X, labels, problem: len(X) > 40)


@drawable
def view(s: Values) -> View:
    board, problem = common.load_board(s), common.problem_of(s)
    try:
        margin = common.fit(board.Z, board.y, problem)
    except Infeasible as fault:
        return common.no_solution(board, fault)
    if margin.support.sum() > MOST_SUPPORT:
        raise CannotFit(
            f"Each of {margin.support.sum():,} support vectors would need a refit, and the limit is {MOST_SUPPORT}. "
            "Use fewer points, or raise C."
        )
    data, X = board.data, board.data.train.X
    try:
        change = _influences(board.Z, board.y, problem)
        sentence = "Neither class has a second point, so none can be left out."
    except NothingYet:
        change = np.full(len(X), np.nan)
        sentence = "Each support vector will be left out in turn, to see what it changes."
    ranked = [row for row in np.argsort(-change).tolist() if margin.support[row] and not np.isnan(change[row])]
    w: Floats = np.zeros(2)
    b, least, most = 0.0, None, None
    if ranked:
        top = ranked[0]
        w, b = common.fit(np.delete(board.Z, top, 0), np.delete(board.y, top), problem).in_units(board.scaler)
        peers = [row for row in ranked if margin.alpha[row] > (1 - 1e-6) * margin.alpha[ranked].max()]
        least, most = float(change[peers[-1]]), float(change[peers[0]])
        sentence = (
            f"The crossed support vector is missed most: without it, f changes by {show(change[top])}. "
            f"Its α is {show(margin.alpha[top])}."
        )
        if not change[top]:
            sentence = "No support vector would be missed: without any one of them, the others hold f where it is."
        elif most > 1.1 * least:
            sentence += (
                f" Yet {len(peers)} points share the largest α, and leaving one of them out changes f by anything from "
                f"{show(least)} to {show(most)}."
            )
    sizes = np.full(len(data.y), 5.0)
    sizes[data.split == TRAIN] = common.sized(margin.alpha if s.size == "alpha" else change)
    layers = [
        *common.fitted_street(board, margin),
        level_lines(board.plane.grid, w, b, (0,), BAD, dash="dot", name="Without the crossed point"),
        *data_points(data, sizes),
        Points(X[ranked[:1], 0], X[ranked[:1], 1], BAD, symbol="x", size=26, hover=False),
    ]
    shares = margin.alpha / margin.alpha.max(), change / (np.nan_to_num(change).max() or 1)
    scatter = Points(*shares, [series_color(label) for label in board.y.tolist()])
    axes = (Axis(f"{name}, of the largest", (-0.05, 1.08), format=".0%") for name in ("α", "Change"))
    rows = [[f"({show(X[row, 0])}, {show(X[row, 1])})", margin.alpha[row], change[row]] for row in ranked[:4]]
    return View(
        plane_figure(f"Sized by {'α' if s.size == 'alpha' else 'change'}", board.plane, layers),
        sentence=sentence,
        readouts=[
            *common.margin_readouts(margin),
            Readout("least_change", "Top α: least change", least),
            Readout("most_change", "Top α: most change", most),
        ],
        side={
            "scatter": Figure("Measured change against α", next(axes), next(axes), [scatter]),
            "points": Table("The most missed support vectors", ["Point", "α", "Change in f"], rows),
        },
        equation=r"w=\sum_i\alpha_i y_i x_i \qquad \text{change}_i=\sqrt{\frac{1}{«n_train»}\sum_j"
        r"\left(f_{-i}(x_j)-f(x_j)\right)^2}",
        slots=common.margin_slots(board, margin),
        notices=common.margin_notices(board, margin),
        data=data,
        script=lambda: common.margin_script(board, margin),
    )


SETTINGS = [
    Choice(
        "size",
        "Size points by",
        "change",
        {"alpha": "α", "change": "Measured change"},
        help="The multiplier, or how far f moves when the point is left out.",
        tabs=("influence",),
    )
]

TAB = Tab(
    "influence",
    "Is α importance?",
    view,
    presets=[
        Preset(
            "All alike by α", {"data": "overlap", "size": "alpha"}, "Points inside the margin cannot be told apart."
        ),
        Preset("Unalike when measured", {"data": "overlap"}, "The same points: some are missed far more than others."),
    ],
)
