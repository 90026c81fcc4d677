"""A plane through three real measurements."""

from functools import cache

import numpy as np

from components.colors import ACCENT, INK, class_symbol, series_color
from components.figures import Axis, Figure, Scene, dots_trace
from components.layers import Boxes, Points, Rule
from components.scores import rows_axis
from components.scripts import script
from components.straight import plane_trace, street
from components.surface import rings
from components.tables import Table
from data.bundled import load_table
from models.arrays import Floats
from models.dataset import TRAIN, Dataset
from models.grid import Grid
from models.margin import Margin, Problem
from models.scaling import Scaler
from pages.svm.margin.common import fit, play_remark
from services.lab import Preset, Tab
from services.settings import Values
from services.view import Readout, Twin, View

_COLUMNS = {"wt": "Weight", "hp": "Power", "qsec": "Time"}
_TITLES = ("Weight (1,000 lb)", "Power (hp)", "Quarter mile (s)")
_BOX = ((1.0, 6.0), (30.0, 350.0), (14.0, 23.5))
_TICKS = ((2, 3, 4, 5), (100, 200, 300), (16, 18, 20, 22))


@cache
def _cars() -> Dataset:
    table = load_table("mtcars")
    X, v_shaped = table[list(_COLUMNS)].to_numpy(float), (table["vs"] == 0).to_numpy(int)
    return Dataset(X, v_shaped, np.full(len(X), TRAIN), tuple(_COLUMNS), ("Straight", "V-shaped"), _TITLES)


def view(s: Values) -> View:
    data = _cars()
    scaler = Scaler(data.X.mean(axis=0), data.X.std(axis=0, ddof=1))
    margin = fit(scaler(data.X), data.y, Problem(s.C))
    w, b = margin.in_units(scaler)
    errors, strongest = int(np.count_nonzero(margin.signed <= 0)), list(_COLUMNS.values())[np.abs(margin.w).argmax()]
    rows = [[name, margin.w[k], scaler.scale[k], w[k]] for k, name in enumerate(_COLUMNS.values())]
    return View(
        Twin(lambda: _edge_on(data, margin, w, b), lambda: _scene(data, margin, w, b)),
        sentence=f"A flat plane gets {len(data.y) - errors} of the {len(data.y)} engines right. "
        f"{strongest} counts most "
        f"for each standard deviation.{play_remark(margin)}",
        readouts=[
            *(
                Readout(f"w_{column}", f"w, {name.lower()}", margin.w[k], ".3f")
                for k, (column, name) in enumerate(_COLUMNS.items())
            ),
            Readout("train_errors", "Errors", errors),
            Readout("n_support", "Support vectors", int(margin.support.sum())),
        ],
        side={"weights": _weights(margin.w), "units": Table("Back to real units", ["", "w", "÷ sd", "Per unit"], rows)},
        equation=r"f=(«u1»)\,\text{weight}+(«u2»)\,\text{power}+(«u3»)\,\text{time}+(«b»)",
        slots={"u1": w[0], "u2": w[1], "u3": w[2], "b": b},
        data=data,
        script=lambda: _script(data, s.C),
    )


def _scene(data: Dataset, margin: Margin, w: Floats, b: float) -> Scene:
    traces = [plane_trace(_BOX, w, b, ACCENT, 0.3, "Fitted plane")]
    for label, name in enumerate(data.classes):
        x, y, z = data.X[data.y == label].T
        dots = dots_trace(x, y, z, series_color(label), symbol=class_symbol(label), size=5, name=name)
        traces.append(dots | {"text": _names(data, label), "hoverinfo": "text+x+y+z"})
    x, y, z = data.X[margin.support].T
    traces.append(dots_trace(x, y, z, INK, symbol="circle-open", size=9, name="Support vector"))
    across, along, up = (
        Axis(title, ends, ticks={tick: str(tick) for tick in ticks})
        for title, ends, ticks in zip(_TITLES, _BOX, _TICKS, strict=True)
    )
    return Scene("Engine shape", across, along, up, traces, eye=(1.12, -1.9, 0.34), aspect=(1.1, 1.1, 0.95))


def _edge_on(data: Dataset, margin: Margin, w: Floats, b: float) -> Figure:
    """Across: the time at which the plane lies for each car's weight and power. The plane is then the diagonal."""
    flat = np.column_stack([-(data.X[:, :2] @ w[:2] + b) / w[2], data.X[:, 2]])
    low, high = 4 * np.floor(flat[:, 0].min() / 4), 4 * np.ceil(flat[:, 0].max() / 4)
    window, normal = Grid((min(low, 12.0), max(high, 24.0)), _BOX[2]), np.array([-w[2], w[2]])
    layers = street(window, normal, 0, ACCENT, "Fitted plane")
    for label, name in enumerate(data.classes):
        x, y = flat[data.y == label].T
        layers.append(
            Points(x, y, series_color(label), symbol=class_symbol(label), size=11, name=name, notes=_names(data, label))
        )
    layers.append(rings(data, flat[margin.support], "Support vector"))
    across = Axis("The plane's time for this weight and power (s)", window.x_range)
    return Figure("Engine shape, with the plane edge-on", across, Axis(_TITLES[2], _BOX[2]), layers)


def _names(data: Dataset, label: int) -> list[str]:
    return load_table("mtcars")["name"][data.y == label].tolist()


def _weights(w: Floats) -> Figure:
    rows = np.arange(len(w))
    bars = Boxes(0, rows - 0.3, w, rows + 0.3, [series_color(int(weight > 0)) for weight in w])
    across = Axis("← straight · V-shaped →", (-8, 8))
    return Figure(
        "w, for each standard deviation", across, rows_axis(list(_COLUMNS.values())), [bars, Rule(x=0, dash="solid")]
    )


def _script(data: Dataset, C: float) -> str:
    body = f"""\
        Z = (X_train - X_train.mean(axis=0)) / X_train.std(axis=0, ddof=1)
        svm = SVC(kernel="linear", C={C}, tol=1e-8).fit(Z, y_train)

        for name, weight in zip(FEATURES, svm.coef_[0]):
            print(f"w_{{name}}:", weight)
        print("train_errors:", np.sum(svm.predict(Z) != y_train))
    """
    return script("A plane for engine shape", "from sklearn.svm import SVC", body, data)


TAB = Tab(
    "cars",
    "Cars",
    view,
    opens_in="3d",
    presets=[
        Preset("Edge-on", {"view": "2d"}, "From this side the plane is a line, and the margin is plain to see."),
        Preset("A softer plane", {"C": 0.1}, "With more cars taking part, power counts for more than weight."),
    ],
)
