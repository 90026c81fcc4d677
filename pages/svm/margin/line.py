"""Your line against the best one."""

from dataclasses import replace

import numpy as np

from components.colors import ACCENT, BAD, GOOD, INK, MUTED, faded
from components.drawable import drawable
from components.figures import Axis, Figure
from components.layers import Handle, Layer, Lines, Points, Rule, Segments, band
from components.place_settings import inside, place_settings
from components.straight import level_lines, strip
from components.surface import data_points, plane_figure, point_size, rings
from components.tables import Table
from models.arrays import Floats
from models.convex import Infeasible
from models.margin import Margin
from models.streets import ANGLES, Attempt, closest_pair, judge_line, room, weight_limit
from pages.svm.margin import common
from pages.svm.margin.common import Board
from services.lab import Challenge, Preset, Tab
from services.settings import Toggle, Values
from services.view import Readout, View, show

HIDDEN = "?"  # in place of each of the SVM's numbers, while the student looks for it


@drawable
def view(s: Values) -> View:
    board = common.load_board(s)
    try:
        best = common.fit(board.Z, board.y, common.problem_of(s))
    except Infeasible as problem:
        return common.no_solution(board, problem)
    ends = _ends(s, board)
    yours = judge_line(board.Z, board.y, board.scaler(ends), s.C)
    layers = common.fitted_street(board, best) if s.best else []
    if s.hulls and best.norm:
        layers += _hulls(board, best)
    layers += [*_your_line(board, yours), *data_points(board.data)]
    if s.best:
        layers.append(rings(board.data, board.data.train.X[best.support], "Support vector"))
    layers += [Handle(ends[0, 0], ends[0, 1], ("ax", "ay")), Handle(ends[1, 0], ends[1, 1], ("bx", "by"))]
    shrunk = s.hulls and best.norm and weight_limit(best) < 1
    shown = best if s.best else None
    answers, slots = common.margin_readouts(best), common.margin_slots(board, best)
    if not shown:
        answers = [replace(each, value=HIDDEN) for each in answers]
        slots = dict.fromkeys(slots, HIDDEN) | {"w2_term": "+ ?", "b_term": "+ ?", "n_train": len(board.y)}
    return View(
        plane_figure("Drag the two handles" + (". Slack has shrunk the hulls" if shrunk else ""), board.plane, layers),
        sentence=_sentence(board, shown, yours),
        readouts=[Readout("your_width", "Your width", yours.width, ".4g"), *answers],
        side={"room": _room(board, shown, yours), "scores": _scores(shown, yours, best.problem.slack)},
        equation=r"f(x)=«w1»\,x_1\,«w2_term»\,x_2\,«b_term» \qquad \text{width}=\frac{2}{\|w\|}=\frac{2}{«norm»}"
        r"=«margin_width»",
        slots=slots,
        notices=common.margin_notices(board, best),
        data=board.data,
        script=lambda: common.margin_script(board, best),
    )


def _ends(s: Values, board: Board) -> Floats:
    """(2, 2): the handles, kept in the window and apart."""
    low, high = np.transpose([board.plane.grid.x_range, board.plane.grid.y_range])
    ends = inside(board.plane.grid, (s.ax, s.ay), (s.bx, s.by))
    if (np.abs(ends[1] - ends[0]) < 1e-6 * (high - low)).all():
        ends[1, 1] += 0.05 * (high - low)[1] * (1 if ends[1, 1] < (high + low)[1] / 2 else -1)
    return ends


def _your_line(board: Board, yours: Attempt) -> list[Layer]:
    w = yours.normal / board.scaler.scale
    b = yours.offset - float(w @ board.scaler.offset)
    x, y = board.data.train.X[yours.distances <= 0].T
    return [
        strip(board.plane.grid, w, b, yours.width / 2, faded(ACCENT, 0.16)),
        level_lines(board.plane.grid, w, b, (0,), ACCENT, width=2.25, name="Your line"),
        Points(x, y, BAD, symbol="x", size=point_size(board.data) + 7, hover=False),
    ]


def _hulls(board: Board, best: Margin) -> list[Layer]:
    (x0, y0), (x1, y1) = board.scaler.inverse(closest_pair(board.Z, board.y, best))
    return [*common.hulls(board, weight_limit(best)), Segments(x0, y0, x1, y1, GOOD, width=3, name="Shortest segment")]


def _sentence(board: Board, best: Margin | None, yours: Attempt) -> str:
    if best and not best.norm:
        return common.NO_DIRECTION
    if yours.mistakes:
        mine = f"Your line has {yours.mistakes} of the {len(board.y)} training points on the wrong side."
    else:
        mine = f"Your line has a clear street {show(yours.width)}{board.unit} wide."
    if not best:
        return f"{mine} Move the handles to do better, then show the SVM to compare."
    if best.capped.any():
        return (
            f"{mine} At this C the SVM pays for slack: its street is {show(best.width)} wide, and its objective is "
            f"{show(best.primal)} against your {show(yours.objective)}.{common.play_remark(best)}"
        )
    share = "" if yours.mistakes else f", so you have {yours.width / best.width:.0%} of it"
    return (
        f"{mine} The widest is {show(best.width)}{board.unit}{share}. It rests on {best.support.sum()} points: "
        "drag any other, and nothing moves until that one reaches the street."
    )


def _room(board: Board, best: Margin | None, yours: Attempt) -> Figure:
    """The curve peaks at the answer, so it is hidden along with the SVM."""
    gaps = room(board.Z, board.y) if best else np.full(len(ANGLES), np.nan)
    reach = 0.5 * float(np.ptp(board.scaler.column(1, board.plane.grid.y)))
    layers: list[Layer] = [
        band(ANGLES, 0, np.maximum(gaps, 0), faded(GOOD, 0.3)),
        Rule(y=0, dash="solid"),
        Lines(ANGLES, gaps, MUTED),
    ]
    widest = best.w / best.norm if best and best.norm else np.zeros(2)
    for normal, color, name in ((widest, INK, "SVM"), (yours.normal, ACCENT, "Yours")):
        if normal.any():
            angle = np.degrees(np.arctan2(normal[1], normal[0]))
            layers.append(Points([angle], room(board.Z, board.y, normal[None]), color, size=10, notes=name))
    across = Axis("Direction of w", (-180, 180), ticks={angle: f"{show(angle)}°" for angle in (-180, -90, 0, 90, 180)})
    return Figure("Room between the classes", across, Axis("Gap", (-2 * reach, reach)), layers)


def _scores(best: Margin | None, yours: Attempt, slack: bool) -> Table:
    mine = {"Points on the wrong side": yours.mistakes, "Clear street": yours.width, "½‖w‖² + C Σξ": yours.objective}
    its: list[float | str] = [HIDDEN] * len(mine)
    if best:
        clear = max(float(best.signed.min()), 0) * best.width if best.norm else 0
        its = [int(np.count_nonzero(best.signed <= 0)), clear, best.primal]
    rows = [[name, value, rival] for (name, value), rival in zip(mine.items(), its, strict=True)]
    return Table("Side by side", ["", "Yours", "SVM"], rows if slack else rows[:-1])


SETTINGS = [
    Toggle("best", "Show the SVM", True, help="Hide it, and try to find it by eye.", tabs=("line",)),
    Toggle("hulls", "Convex hulls", lambda s: s.best, help="And the shortest segment between them.", tabs=("line",)),
    *place_settings(("ax", "ay"), "First handle", (0.46, 0.88), "line"),
    *place_settings(("bx", "by"), "Second handle", (0.52, 0.12), "line"),
]

TAB = Tab(
    "line",
    "Which line?",
    view,
    presets=[
        Preset(
            "Find it by eye",
            {"best": False, "hulls": False},
            "Drag the handles until your street is as wide as can be.",
        ),
        Preset(
            "Shrunken hulls",
            {"data": "overlap", "C": 0.3},
            "Overlapping hulls shrink until they part, and the boundary is square to the segment between them.",
        ),
        Preset(
            "Two species",
            {"data": "penguins", "species": "Adelie-Gentoo", "C": 100},
            "A few penguins carry the whole boundary. Drag one of the others towards it.",
        ),
    ],
    challenges=[
        Challenge(
            "Find a line whose street is at least 3.4 wide.",
            start={"best": False, "hulls": False},
            free=("ax", "ay", "bx", "by", "hulls"),
            solved=lambda r: r.your_width >= 3.4,
            solution={"ax": 2, "ay": 8.5, "bx": 11, "by": 2.5},
            hint="Which two points of different classes are closest? Turn on the hulls.",
            explanation="The best line cuts the segment from (4, 5) to (6, 8) in half, at a right angle.",
        )
    ],
)
