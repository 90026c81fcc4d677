"""Points lifted onto a bowl, where a flat plane parts them."""

from dataclasses import dataclass

import numpy as np

from components.colors import ACCENT, INK, MUTED, class_symbol, series_color
from components.drawable import drawable
from components.figures import Axis, Figure, Scene, dots_trace, path_trace
from components.layers import Layer, Lines, Points
from components.scores import existing
from components.scripts import literal, script
from components.straight import level_lines, plane_trace
from components.surface import boundary, data_points, plane_axes, plane_figure, sample_remark, scene_sample, shading
from models.arrays import Floats
from models.grid import Grid
from models.margin import Margin, Problem
from models.metrics import accuracy
from pages.svm.margin.common import NO_DIRECTION, Board, fit, load_board
from services.lab import Preset, Question, Tab
from services.settings import Values
from services.stages import stage
from services.view import Readout, Twin, View, show

STEPS = 40
_HEIGHT = "x₁² + x₂²"


def _lifted(Z: Floats) -> Floats:
    return np.column_stack([Z, (Z**2).sum(axis=1)])


@dataclass(frozen=True)
class Lift:
    board: Board
    margin: Margin  # in the lifted space
    surface: Floats  # its f on the floor
    rim: Lines  # where that is 0
    heights: Floats  # (n_train,)
    top: float


@stage
def _lift(board: Board, C: float) -> Lift:
    grid, points = board.plane.grid, _lifted(board.Z)
    margin = fit(points, board.y, Problem(C))
    surface = margin.decide(_lifted(board.scaler(grid.points()))).reshape(grid.shape)
    top = 1.5 ** np.ceil(np.log(max(1.05 * points[:, 2].max(), 1)) / np.log(1.5))  # in steps, to hold still
    return Lift(board, margin, surface, boundary(grid, surface), points[:, 2], float(top))


@drawable
def view(s: Values) -> View:
    board, share = load_board(s), s.lift / STEPS
    data, lift = board.data, _lift(board, s.C)
    margin, flat = lift.margin, fit(board.Z, board.y, Problem(s.C))
    before, after = (
        accuracy(board.y, (f >= 0).astype(int)) for f in (flat.decide(board.Z), margin.decide(_lifted(board.Z)))
    )
    tested = accuracy(data.test.y, (margin.decide(_lifted(board.scaler(data.test.X))) >= 0).astype(int))
    radius = _radius(margin)
    shadow = f"Its cut through the bowl casts a circle of radius {show(radius)}{board.unit}."
    if radius is None:
        shadow = (
            "It misses the bowl, so every point gets one class."
            if margin.w[2]
            else "It stands upright, and casts a line."
        )
    sentence = (
        f"A line gets {before:.0%} of the training points right. Over the lifted points, a plane gets "
        f"{after:.0%}. {shadow}"
    )
    side = {"edge": _edge_on(lift, share)}
    if s.view == "3d":
        side["floor"] = _floor(lift, bare=True)
    return View(
        Twin(lambda: _floor(lift, bare=False), lambda: _scene(lift, share)),
        sentence=sentence if margin.norm else NO_DIRECTION,
        readouts=[
            Readout("line_accuracy", "Line, train", before, ".1%"),
            Readout("train_accuracy", "Plane, train", after, ".1%"),
            Readout("test_accuracy", "Plane, test", existing(tested), ".1%"),
        ],
        side=side,
        equation=r"\phi(x)=(x_1,\ x_2,\ x_1^2+x_2^2) \qquad f=(«w1»)\,x_1+(«w2»)\,x_2+(«w3»)\,(x_1^2+x_2^2)+(«b»)",
        slots={"w1": margin.w[0], "w2": margin.w[1], "w3": margin.w[2], "b": margin.b, "radius": radius},
        notices=[
            *data.notices,
            *["The columns are standardized before the lift, so the circle looks like an ellipse."] * bool(board.unit),
        ],
        data=data,
        script=lambda: _script(board, s.C),
    )


def _radius(margin: Margin) -> float | None:
    """Completing the square in w₁x₁ + w₂x₂ + w₃(x₁² + x₂²) + b = 0."""
    w, b = margin.w, margin.b
    squared = (w[:2] @ w[:2] / (4 * w[2]) - b) / w[2] if w[2] else 0
    return float(np.sqrt(squared)) if squared > 0 else None


def _floor(lift: Lift, bare: bool) -> Figure:
    plane = lift.board.plane
    layers = [shading(plane.grid, lift.surface, 2.5, "f(x)"), lift.rim, *data_points(plane.data, 3.5 if bare else None)]
    return plane_figure("From above: the plane's shadow", plane, layers, bare=bare)


def _edge_on(lift: Lift, share: float) -> Figure:
    """Seen along the one level direction in the plane, which then is a line."""
    board, w = lift.board, lift.margin.w
    tilt = float(np.linalg.norm(w[:2]))
    across = board.Z @ (w[:2] / tilt if tilt else np.array([1.0, 0.0]))
    window = Grid((-(lift.top**0.5), lift.top**0.5), (-0.05 * lift.top, lift.top))
    layers: list[Layer] = [
        Points(
            across[board.y == label],
            share * lift.heights[board.y == label],
            series_color(label),
            symbol=class_symbol(label),
            size=5,
        )
        for label in (0, 1)
    ]
    layers.append(level_lines(window, np.array([share * tilt, w[2]]), share * lift.margin.b, (0,), ACCENT, width=2.5))
    return Figure(
        "With the plane edge-on", Axis("Along its slope", window.x_range), Axis(_HEIGHT, window.y_range), layers
    )


def _scene(lift: Lift, share: float) -> Scene:
    board, margin = lift.board, lift.margin
    grid, X = board.plane.grid, board.data.train.X
    box = (grid.x_range, grid.y_range, (-0.02 * lift.top, lift.top))
    # Lifting part of the way shrinks every height, the plane's too: share·(w·x + b) + w₃·height = 0.
    w = margin.w[:2] / board.scaler.scale
    normal, offset = np.append(share * w, margin.w[2]), share * (margin.b - float(w @ board.scaler.offset))
    rim = np.column_stack([lift.rim.x, lift.rim.y])
    rim_heights = (((rim - board.scaler.offset) / board.scaler.scale) ** 2).sum(axis=1)
    rim_heights[rim_heights > lift.top] = np.nan
    x, y, z = _bowl(board, float(lift.heights.max()))
    traces = [
        path_trace(x, y, (share * z).astype(np.float32), MUTED, width=1),
        plane_trace(box, normal, offset, ACCENT, 0.25, "Fitted plane"),
        path_trace(lift.rim.x, lift.rim.y, share * rim_heights, ACCENT),
        path_trace(lift.rim.x, lift.rim.y, np.zeros(len(rim), np.float32), INK, name="Its shadow"),
    ]
    shown = scene_sample(board.y)
    for label in (0, 1):
        rows = shown & (board.y == label)
        x, y, z = np.array([*X[rows].T, share * lift.heights[rows]])
        name = board.data.class_title(label)
        traces.append(dots_trace(x, y, z, series_color(label), symbol=class_symbol(label), size=3.5, name=name))
    axes = (*plane_axes(board.plane), Axis(_HEIGHT, box[2]))
    return Scene(
        "Lifted onto a bowl" + sample_remark(shown), *axes, traces, eye=(0.7, -1.95, 0.5), aspect=(1.5, 1, 0.95)
    )


def _bowl(board: Board, height: float) -> Floats:
    """(3, m): a wire frame of rings and ribs."""
    radii, angles = np.meshgrid(np.linspace(0, height**0.5, 9), np.linspace(0, 2 * np.pi, 37))
    wire = np.stack([radii * np.cos(angles), radii * np.sin(angles)], axis=2)
    Z = np.concatenate([[*line, (np.nan, np.nan)] for line in (*wire[::3], *wire.swapaxes(0, 1)[2::2])])
    return np.vstack([board.scaler.inverse(Z).T, (Z**2).sum(axis=1)])


def _script(board: Board, C: float) -> str:
    scaled = f"(X - {literal(board.scaler.offset)}) / {literal(board.scaler.scale)}" if board.unit else "X"
    body = f"""\
        def lift(X):
            Z = {scaled}
            return np.column_stack([Z, (Z**2).sum(axis=1)])

        svm = SVC(kernel="linear", C={C}, tol=1e-6).fit(lift(X_train), y_train)
        print("train_accuracy:", svm.score(lift(X_train), y_train))
        if len(y_test):
            print("test_accuracy:", svm.score(lift(X_test), y_test))
    """
    return script("A linear SVM on lifted points", "from sklearn.svm import SVC", body, board.data)


TAB = Tab(
    "lift",
    "The lift",
    view,
    opens_in="3d",
    presets=[
        Preset("Start flat", {"lift": 0}, "Press play: the outer ring rises faster, and the plane slips in between."),
        Preset("A tilted plane", {"data": "imbalanced"}, "A tilt moves the circle off the centre."),
        Preset("The wrong lift", {"data": "xor"}, "No circle parts these. They need the feature x₁x₂."),
    ],
    questions=[
        Question(
            "The lift solves the rings. What does it do for XOR?",
            ("It solves that too", "Far less: a plane can only cast a circle or a line"),
            answer=1,
            after={"data": "xor"},
            holds=lambda before, after: before.train_accuracy > 0.95 and after.train_accuracy < 0.8,
            explanation=(
                "Each lift suits some shapes. That is why we want very many features, and a cheap way to use them."
            ),
        )
    ],
)
