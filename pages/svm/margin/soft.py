"""The soft margin: slack, multipliers and the two objectives."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from components.colors import ACCENT, BAD, GOOD, INK, MUTED, faded, series_color
from components.drawable import drawable
from components.figures import Axis, Figure
from components.layers import Labels, Layer, Lines, Points, Rule, Segments
from components.straight import level_lines
from components.surface import data_points, plane_figure
from models.convex import Infeasible
from models.dataset import TRAIN
from models.margin import Margin, support_path
from pages.svm.margin import common
from pages.svm.margin.common import Board
from services.lab import Challenge, Preset, Question, Tab
from services.settings import Choice, Toggle, Values
from services.stages import NothingYet, job
from services.view import Readout, View, show

_CS = tuple(np.logspace(-3, 4, 22).tolist())
_path = job(support_path, "Sweeping C", when=lambda X, labels, problem, Cs: len(X) > 120)


@drawable
def view(s: Values) -> View:
    whole, problem = common.load_board(s), common.problem_of(s)
    try:
        full = common.fit(whole.Z, whole.y, problem)
    except Infeasible as fault:
        return common.no_solution(whole, fault)
    board = _only_support(whole, full) if s.prune else whole
    margin = common.fit(board.Z, board.y, problem)
    layers = common.fitted_street(board, margin)
    readouts = [
        *common.margin_readouts(margin),
        Readout("total_slack", "Total slack", float(margin.slacks.sum())),
        Readout("primal", "Primal", margin.primal, ".6g"),
        Readout("dual", "Dual", margin.dual, ".6g"),
    ]
    sentence = _sentence(margin)
    if not problem.squared:
        usual = common.fit(board.Z, board.y, replace(problem, squared=True))
        w, b = usual.in_units(board.scaler)
        layers.append(level_lines(board.plane.grid, w, b, (-1, 1), ACCENT, dash="dot", name="Margin with ½‖w‖²"))
        readouts.append(Readout("equivalent_C", "Acts like C =", 2 * s.C * margin.norm))
        sentence = _unsquared_sentence(margin, usual)
    if s.prune:
        x, y = whole.data.train.X[~full.support].T
        layers.append(Points(x, y, faded(MUTED, 0.6), symbol="x", size=7, name="Deleted", hover=False))
        moved = float(np.abs(margin.decide(whole.Z) - full.decide(whole.Z)).max())
        readouts.append(Readout("moved", "f moved by", moved, ".4f"))
        sentence = _pruned_sentence(full, margin, moved)
    penalty = r"\frac{1}{2}\|w\|^2" if problem.squared else r"\frac{1}{2}\|w\|"
    return View(
        plane_figure("Points sized by α", board.plane, layers + _marked_points(board, margin)),
        sentence=sentence,
        readouts=readouts,
        side={"hinge": _hinge(board, margin), "share": _share(whole, full)},
        equation=penalty
        + r"+C\sum_i\xi_i=«penalty_value»+«C»\times «total_slack»=«primal» \qquad y_i f(x_i)\ge 1"
        + (r"-\xi_i" if problem.slack else ""),
        slots=common.margin_slots(board, margin)
        | _kinds(margin)
        | {"penalty_value": margin.penalty, "lambda_mean": 1 / (2 * len(board.y) * s.C), "lambda_sum": 1 / (2 * s.C)},
        notices=common.margin_notices(board, margin),
        data=board.data,
        script=lambda: common.margin_script(board, margin),
    )


def _only_support(board: Board, margin: Margin) -> Board:
    """The points cannot be edited while most of them are out of sight."""
    data, kept = board.data, np.flatnonzero(board.data.split == TRAIN)[margin.support]
    rest = replace(data, X=data.X[kept], y=data.y[kept], split=data.split[kept])
    plane = replace(board.plane, data=rest, editing=None)
    return Board(plane, board.scaler, board.Z[margin.support], board.y[margin.support])


def _marked_points(board: Board, margin: Margin) -> list[Layer]:
    data, X, sizes = board.data, board.data.train.X, common.sized(margin.alpha)
    # A point's slack is its distance to its own margin, in units of 1/‖w‖.
    step = (2 * board.y - 1) * margin.slacks / (margin.norm**2 or 1)
    ends = board.scaler.inverse(board.Z + step[:, None] * margin.w)[margin.capped]
    (x0, y0), (x1, y1) = X[margin.capped].T, ends.T
    all_sizes = np.full(len(data.y), 5.0)
    all_sizes[data.split == TRAIN] = sizes
    layers = [
        Segments(x0, y0, x1, y1, BAD, width=1.5 if len(X) < 300 else 0.6, name="Slack ξ"),
        *data_points(data, all_sizes),
    ]
    for rows, color, symbol, name in (
        (margin.support & ~margin.capped, GOOD, "circle", "On: 0 < α < C"),
        (margin.capped, faded(INK, 0.6), "square", "Inside: α = C"),
    ):
        notes = [
            f"α = {show(alpha)}, y·f = {show(f)}"
            for alpha, f in zip(margin.alpha[rows], margin.signed[rows], strict=True)
        ]
        width = 2.5 if symbol == "circle" else 1
        x, y = X[rows].T
        layers.append(
            Points(
                x, y, color, symbol=symbol, size=1.2 * sizes[rows] + 4, hollow=True, width=width, name=name, notes=notes
            )
        )
    if len(X) <= 20:
        rows = margin.support & ~margin.capped
        layers.append(
            Labels(X[rows, 0], X[rows, 1], [f"α = {show(alpha)}" for alpha in margin.alpha[rows]], GOOD, shift=(0, -26))
        )
    return layers


def _sentence(margin: Margin) -> str:
    if not margin.norm:
        return common.NO_DIRECTION
    if not margin.problem.slack:
        return (
            "With ξ left out of the constraint, no slack can help and none is bought. The margin is hard, and "
            "C does nothing."
        )
    if not margin.capped.any():
        return (
            "No α reaches C, so no slack is bought: this is the hard margin, and stays so for every C over "
            f"{show(margin.alpha.max())}."
        )
    _, on, inside = _kinds(margin).values()
    return (
        f"At this price, {inside} of the {len(margin.alpha)} points pull{'s' * (inside == 1)} with the full α = C and "
        f"{on or 'none'} rest{'s' * (on < 2)} on the margin with less. "
        f"The street is {show(margin.width)} wide.{common.play_remark(margin)}"
    )


def _unsquared_sentence(margin: Margin, usual: Margin) -> str:
    if not (margin.norm or usual.norm):
        return common.NO_DIRECTION
    if not margin.norm:
        return (
            "With ‖w‖/2 the optimum is w = 0, and there is no line. With ½‖w‖² the same C gives a margin "
            f"{show(usual.width)} wide."
        )
    if not (margin.capped.any() or usual.capped.any()):
        remedy = "Lower C to part them" if margin.problem.slack else "They differ only once slack is allowed"
        return f"The margin is hard, and both penalties give the same one, {show(margin.width)} wide. {remedy}."
    return (
        f"With ‖w‖/2 the margin is {show(margin.width)} wide; with ½‖w‖² and the same C it is {show(usual.width)}. "
        f"This C acts like {show(2 * margin.problem.C * margin.norm)} in the usual problem."
    )


def _pruned_sentence(full: Margin, pruned: Margin, moved: float) -> str:
    deleted = (
        f"Refitted on the {int(full.support.sum())} support vectors, without the other "
        f"{int((~full.support).sum())} points"
    )
    if moved < 1e-4:
        return f"{deleted}: nothing moved."
    return (
        f"{deleted}: w is the same, but b moved by {show(abs(pruned.b - full.b))}. No α lies between 0 and "
        "C to fix it, so both values are optimal."
    )


def _kinds(margin: Margin) -> dict[str, int]:
    kinds = {"n_outside": ~margin.support, "n_on": margin.support & ~margin.capped, "n_inside": margin.capped}
    return {name: int(rows.sum()) for name, rows in kinds.items()}


def _hinge(board: Board, margin: Margin) -> Figure:
    layers = [
        Lines([-3, 0, 0, 4], [1, 1, 0, 0], MUTED, width=1.25, dash="dot", hover=False),
        Lines([-3, 1, 4], [4, 0, 0], BAD, hover=False),
        Points(margin.signed, margin.slacks, [series_color(label) for label in board.y.tolist()], size=8, hover=False),
    ]
    return Figure("Hinge loss, over the 0–1 loss", Axis("y·f(x)", (-2, 3)), Axis("ξ", (-0.3, 3)), layers)


def _share(board: Board, margin: Margin) -> Figure:
    C = margin.problem.C
    layers: list[Layer] = [Rule(x=C)]
    shares = np.full((2, len(_CS)), np.nan)
    with suppress(NothingYet):
        shares = _path(board.Z, board.y, replace(margin.problem, C=1.0), _CS)
    layers += [
        Lines(_CS, shares[0], ACCENT, name="α > 0"),
        Lines(_CS, shares[1], MUTED, dash="dash", name="α = C"),
        Points([C], [margin.support.mean()], ACCENT, size=10),
    ]
    share = Axis("Share of points", (-0.03, 1.03), format=".0%")
    return Figure(
        "Support vectors against C",
        Axis("C", (_CS[0], _CS[-1]), log=True, ticks={0.01: "0.01", 1: "1", 100: "100"}),
        share,
        layers,
    )


SETTINGS = [
    Toggle("prune", "Delete non-support vectors", False, help="Refits on the points with α > 0 alone.", tabs=("soft",)),
    Choice(
        "penalty",
        "Penalty",
        "squared",
        {"squared": "½‖w‖²", "norm": "‖w‖/2"},
        help="Without the square, C means something else.",
        tabs=("soft",),
        group="The problem as written",
    ),
]

TAB = Tab(
    "soft",
    "Soft margin",
    view,
    presets=[
        Preset(
            "Overlap",
            {"data": "overlap", "C": 1},
            "Every point inside the margin has the same α, however deep it lies.",
        ),
        Preset("Delete the rest", {"data": "overlap", "C": 1, "prune": True}, "Most points go, and the line stays."),
        Preset("A loose b", {"C": 0.1}, "No point rests on the margin, so the street could slide at no cost."),
        Preset(
            "Forget the square",
            {"data": "overlap", "C": 0.03, "penalty": "norm"},
            "The same C gives another margin. Lower it a little, and the line is gone.",
        ),
        Preset(
            "Forget the slack",
            {"data": "overlap", "constraint": "hard"},
            "No C can rescue a constraint that no line meets.",
        ),
    ],
    challenges=[
        Challenge(
            "Make the margin of the nine points wider than 5 while only two of them are support vectors.",
            start={"C": 1},
            free=("C",),
            solved=lambda r: r.margin_width > 5 and r.n_support == 2,
            solution={"C": 0.1},
            hint="Nothing happens until C falls under the two multipliers, which are 2/13.",
            explanation="Both α are held down to C, so w shrinks and the street widens until it meets a third point.",
        )
    ],
    questions=[
        Question(
            "Every point that is no support vector is deleted, and the SVM is fitted again. What "
            "happens to the margin?",
            ("It widens", "It narrows", "Nothing"),
            answer=2,
            before={"data": "overlap", "C": 1},
            after={"prune": True},
            holds=lambda before, after: abs(after.margin_width - before.margin_width) < 1e-6 and after.moved < 1e-6,
            explanation="w = Σ αᵢyᵢxᵢ, and the deleted points had α = 0. Their constraints were not holding anything.",
        )
    ],
)
