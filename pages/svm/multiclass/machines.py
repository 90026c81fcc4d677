"""The binary machines, one at a time."""

import numpy as np

from components.colors import MUTED, class_symbol, faded, series_color
from components.data_settings import load_plane
from components.drawable import drawable
from components.layers import Points
from components.scores import existing
from components.straight import street
from components.surface import plane_figure, point_size, rings
from components.tables import Table
from models.dataset import Dataset
from models.metrics import accuracy
from models.multiclass import Duel
from pages.svm.multiclass.common import NAMES, fit, schemes_script
from services.lab import Preset, Tab
from services.settings import Values
from services.view import Readout, View

_PAGE = 14  # rows of the table


@drawable
def view(s: Values) -> View:
    plane = load_plane(s)
    data, grid, train = plane.data, plane.grid, plane.data.train
    scheme = fit(train, s.scheme, s.C)
    index = min(s.machine, len(scheme.duels)) - 1
    duel, w, b = scheme.duels[index], scheme.w[index], scheme.b[index]
    layers = street(grid, w, b)
    for label in range(scheme.n_classes):
        x, y = train.X[train.y == label].T
        color = series_color(label) if label in (duel.label, *duel.against) else faded(MUTED, 0.25)
        layers += [
            Points(x, y, color, symbol=class_symbol(label), size=point_size(data)),
            Points([], [], series_color(label), symbol=class_symbol(label), name=data.class_title(label)),
        ]
    layers.append(rings(data, train.X[duel.rows][duel.margin.support], "Support vector"))
    first = index // _PAGE * _PAGE
    rows = [[_title(data, each).replace("Class ", ""), *_counts(each)] for each in scheme.duels[first : first + _PAGE]]
    seen, support, wrong = _counts(duel)
    verdict = f"It rests on {support} of them and gets {wrong} wrong."
    if not duel.margin.norm:
        verdict = "No line is worth its penalty, so w = 0 and it gives every point the same score."
    return View(
        plane_figure(_title(data, duel), plane, layers),
        sentence=(
            f"Machine {index + 1} of {len(scheme.duels)} sees {seen} of the {len(train)} training points. {verdict}"
        ),
        readouts=[
            Readout("n_machines", "Machines", len(scheme.duels)),
            Readout("rows_seen", "Rows, summed", sum(int(each.rows.sum()) for each in scheme.duels)),
            Readout(
                "test_accuracy", "Test accuracy", existing(accuracy(data.test.y, scheme.predict(data.test.X))), ".1%"
            ),
        ],
        side={"machines": Table(NAMES[s.scheme], ["", "Rows", "Support", "Wrong"], rows, strong=[index - first])},
        equation=r"f(x)=(«w1»)\,x_1+(«w2»)\,x_2+(«b»)",
        slots={"w1": w[0], "w2": w[1], "b": b, "n_train": len(train)},
        notices=data.notices,
        last_step=len(scheme.duels),
        data=data,
        script=lambda: schemes_script(data, s.C, {"test_accuracy": s.scheme}),
    )


def _title(data: Dataset, duel: Duel) -> str:
    if len(duel.against) > 1:
        return f"{data.class_title(duel.label)} against the rest"
    return f"{data.class_title(duel.against[0])} against {data.class_title(duel.label)}"


def _counts(duel: Duel) -> tuple[int, int, int]:
    return int(duel.rows.sum()), int(duel.margin.support.sum()), int(np.count_nonzero(duel.margin.signed <= 0))


TAB = Tab(
    "machines",
    "Each machine",
    view,
    presets=[
        Preset(
            "Against the rest", {"scheme": "ovr"}, "Every machine sees every point, and the rest outnumber the one."
        ),
        Preset(
            "A hopeless machine",
            {"data": "iris", "scheme": "ovr", "machine": 2},
            "Versicolor lies between the other two species, and no line can cut it out.",
        ),
    ],
)
