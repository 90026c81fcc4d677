"""What the tabs of the margin lab share: the fit in a fixed scaling, its picture and its script."""

from dataclasses import dataclass

import numpy as np

from components.colors import faded, series_color
from components.data_settings import load_plane, unedited_plane
from components.layers import Layer, Lines
from components.scripts import literal, script
from components.straight import street
from components.surface import data_points, plane_figure
from data.plane import Plane
from models.arrays import Floats, Ints
from models.convex import Infeasible
from models.dataset import Dataset
from models.margin import Margin, Problem, fit_margin
from models.scaling import Scaler, fit_scaler
from models.streets import hull
from services.settings import Values
from services.stages import stage
from services.view import Readout, View, show

fit = stage(fit_margin)
outline = stage(hull)


@dataclass(frozen=True)
class Board:
    plane: Plane
    scaler: Scaler
    Z: Floats  # the training points, scaled
    y: Ints

    @property
    def data(self) -> Dataset:
        return self.plane.data

    @property
    def unit(self) -> str:
        return "" if self.plane.same_units else " standard deviations"


def load_board(s: Values) -> Board:
    """Unlike columns are standardized as they were before any edit, so that moving one point cannot move the rest."""
    plane = load_plane(s)
    train = plane.data.train
    scaler = fit_scaler(train.X, "none") if plane.same_units else fit_scaler(unedited_plane(s).data.train.X)
    return Board(plane, scaler, scaler(train.X), train.y)


def fitted_street(board: Board, margin: Margin) -> list[Layer]:
    return street(board.plane.grid, *margin.in_units(board.scaler))


def hulls(board: Board, most: float = 1.0) -> list[Layer]:
    layers: list[Layer] = []
    for label in (0, 1):
        x, y = board.scaler.inverse(outline(board.Z[board.y == label], most)).T
        color = series_color(label)
        layers.append(Lines(x, y, faded(color, 0.7), width=1.25, fill=faded(color, 0.16), hover=False))
    return layers


def no_solution(board: Board, problem: Infeasible) -> View:
    picture = plane_figure("The hulls overlap", board.plane, [*hulls(board), *data_points(board.data)])
    return View(picture, sentence="", problem=str(problem), notices=board.data.notices, data=board.data)


def sized(values: Floats) -> Floats:
    """Pixels across, so that a point's area beyond the smallest follows its value."""
    values = np.nan_to_num(values)
    return 6 + (14 if len(values) <= 15 else 6 if len(values) <= 300 else 2) * np.sqrt(values / (values.max() or 1))


def margin_readouts(margin: Margin) -> list[Readout]:
    return [
        Readout("margin_width", "Margin width", margin.width if margin.norm else None, ".4g"),
        Readout("n_support", "Support vectors", int(margin.support.sum())),
    ]


def margin_slots(board: Board, margin: Margin) -> dict[str, object]:
    w, b = margin.in_units(board.scaler)
    terms = {
        name: f"{'−' if value < 0 else '+'} {show(abs(value))}"
        for name, value in {"w2_term": w[1], "b_term": b}.items()
    }
    return terms | {
        "w1": w[0],
        "w2": w[1],
        "norm": margin.norm,
        "n_train": len(board.y),
        "sum_alpha": margin.alpha.sum(),
    }


def margin_notices(board: Board, margin: Margin) -> list[str]:
    notices = list(board.data.notices)
    if not board.plane.same_units:
        notices.append("The two columns are standardized for the fit, so widths are in standard deviations.")
    return notices


def play_remark(margin: Margin) -> str:
    if not margin.b_play:
        return ""
    return (
        f" No α lies between 0 and C, so w is unique but b could move by ±{show(margin.b_play)}; its middle is drawn."
    )


NO_DIRECTION = "No direction is worth its penalty here, so w = 0: every point gets the same score and there is no line."


def margin_script(board: Board, margin: Margin) -> str:
    problem, scaling = margin.problem, "Z = X_train"
    if not board.plane.same_units:
        scaling = f"Z = (X_train - {literal(board.scaler.offset)}) / {literal(board.scaler.scale)}"
    factor = 1 if problem.squared else 2 * margin.norm
    C, remark = problem.C * factor, "" if problem.squared else "  # C·2‖w‖ has the solution that ‖w‖/2 has with C"
    if not problem.slack:
        C, remark = max(10 * float(margin.alpha.max()) * factor, 1.0), "  # above every α, so the margin is hard"
    body = f"""\
        {scaling}
        C = {C or 1e-12}{remark}
        svm = SVC(kernel="linear", C=C, tol=1e-7).fit(Z, y_train)

        length = np.linalg.norm(svm.coef_)
        print("margin_width:", 2 / length if length > 1e-6 else None)
        if length > 1e-6:  # with w = 0, the multipliers are not unique
            print("n_support:", len(svm.support_))
    """
    return script("The widest margin", "from sklearn.svm import SVC", body, board.data)


def problem_of(s: Values) -> Problem:
    return Problem(s.C, squared=s.tab != "soft" or s.penalty == "squared", slack=s.constraint == "slack")
