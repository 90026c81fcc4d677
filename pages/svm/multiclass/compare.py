"""The three schemes side by side."""

import numpy as np

from components.colors import INK, faded, series_color
from components.data_settings import load_plane
from components.drawable import drawable
from components.layers import Handle, Layer, Lines
from components.place_settings import inside
from components.scores import existing
from components.straight import level_lines
from components.surface import data_points, plane_figure
from components.tables import Table
from data.plane import Plane
from models.arrays import Floats
from models.cells import cut_window
from models.dataset import Dataset
from models.grid import Grid
from models.metrics import accuracy
from models.multiclass import SCHEMES, Scheme
from pages.svm.multiclass.common import NAMES, fit, schemes_script
from services.lab import Challenge, Preset, Question, Tab
from services.settings import Values, shorten
from services.stages import stage
from services.view import Readout, View, show


@drawable
def view(s: Values) -> View:
    plane = load_plane(s)
    data, grid = plane.data, plane.grid
    schemes = {name: fit(data.train, name, s.C) for name in SCHEMES}
    maps = {name: _regions(scheme, grid) for name, scheme in schemes.items()}
    scores = {name: accuracy(data.test.y, scheme.predict(data.test.X)) for name, scheme in schemes.items()}
    chosen, (regions, undecided) = schemes[s.scheme], maps[s.scheme]
    probe = inside(grid, (s.x, s.y))
    layers = [
        *regions,
        *_machine_lines(plane, chosen),
        *data_points(data),
        Handle(probe[0, 0], probe[0, 1], ("x", "y")),
    ]
    return View(
        plane_figure(f"{_title(s.scheme)}: drag the handle", plane, layers),
        sentence=_sentence(data, chosen, probe, undecided),
        readouts=[
            *(
                Readout(f"{name}_accuracy", f"{label} test", existing(scores[name]), ".1%")
                for name, label in _SHORT.items()
            ),
            Readout("n_functions", "Functions", len(chosen.b)),
            Readout("undecided_share", "Undecided area", undecided, ".1%"),
            Readout("handle_undecided", "Handle is in it", bool(chosen.undecided(probe)[0])),
        ],
        side={"votes": _votes(data, schemes, probe)}
        | {
            f"other{place}": plane_figure(
                _title(name), plane, [*maps[name][0], *data_points(data, 3, held_out=False)], bare=True
            )
            for place, name in enumerate(name for name in SCHEMES if name != s.scheme)
        },
        equation=_EQUATIONS[s.scheme],
        slots={"n_classes": chosen.n_classes, "n_pairs": len(schemes["ovo"].b)},
        notices=data.notices,
        data=data,
        script=lambda: schemes_script(data, s.C, {f"{name}_accuracy": name for name in SCHEMES}),
    )


_SHORT = {"ovo": "OvO", "ovr": "OvR", "joint": "C–S"}
_EQUATIONS = {
    "ovo": r"\hat y=\text{argmax}_k\ \sum_{j\ne k}[\,k\text{ beats }j\,] \qquad \frac{K(K-1)}{2}=«n_functions»\ "
    r"\text{machines}",
    "ovr": r"\hat y=\text{argmax}_k\  f_k(x) \qquad K=«n_functions»\ \text{machines}",
    "joint": r"\min\ \frac{1}{2}\sum_{k=1}^{«n_functions»}\|w_k\|^2+«C»\sum_i\xi_i \qquad "
    r"f_{y_i}(x_i)-f_k(x_i)\ge 1-\xi_i\quad(k\ne y_i)",
}


def _title(name: str) -> str:
    return f"{NAMES[name]} ({_SHORT[name]})"


@stage
def _regions(scheme: Scheme, grid: Grid) -> tuple[list[Layer], float]:
    """And the share of the window that is undecided."""
    cells = cut_window(grid, *scheme.borders())
    winners = scheme.predict(cells.centres)
    layers: list[Layer] = []
    for label in range(scheme.n_classes):
        x, y = cells.outlines(winners == label)
        layers.append(Lines(x, y, width=0, fill=faded(series_color(label), 0.22), hover=False))
    answers = cut_window(grid, scheme.w, scheme.b) if scheme.name == "ovr" else cells
    undecided = scheme.undecided(answers.centres)
    x, y = answers.outlines(undecided)
    layers.append(Lines(x, y, width=0, fill=faded(INK, 0.25), name="Undecided", hover=False))
    x, y = cells.walls(scheme.predict)
    layers.append(Lines(x, y, INK, width=1.75, name="Boundary", hover=False))
    return layers, float(answers.shares[undecided].sum())


def _machine_lines(plane: Plane, scheme: Scheme) -> list[Layer]:
    layers: list[Layer] = [Lines([], [], faded(INK, 0.5), width=1, dash="dash", name="One machine")]
    for index, duel in enumerate(scheme.duels):
        color = series_color(duel.label) if scheme.name == "ovr" else faded(INK, 0.5)
        layers.append(level_lines(plane.grid, scheme.w[index], scheme.b[index], (0,), color, width=1.1, dash="dash"))
    return layers


def _votes(data: Dataset, schemes: dict[str, Scheme], probe: Floats) -> Table:
    scores = {name: scheme.scores(probe)[:, 0].tolist() for name, scheme in schemes.items()}
    winners = [scheme.predict(probe)[0] for scheme in schemes.values()]
    rows, fills = [], []
    for label in range(len(data.classes)):
        cells = [show(each[label], "d" if name == "ovo" else "+.2f") for name, each in scores.items()]
        rows.append([shorten(data.class_title(label), 12), *cells])
        fills.append(["", *(faded(series_color(label), 0.35) if winner == label else "" for winner in winners)])
    return Table("At the handle", ["", "OvO votes", "OvR f", "C–S f"], rows, fills=fills)


def _sentence(data: Dataset, scheme: Scheme, probe: Floats, undecided: float) -> str:
    scores, winner = scheme.scores(probe)[:, 0], data.class_title(int(scheme.predict(probe)[0]))
    unsure = bool(scheme.undecided(probe)[0])
    if scheme.name == "ovo":
        if unsure:
            here = (
                f"{np.count_nonzero(scores == scores.max())} classes tie on votes, and {winner} wins only "
                "by coming first"
            )
        elif len(scores) == 2:
            here = f"{winner} wins the only duel"
        else:
            here = f"{winner} wins {scores.max()} of its {len(scores) - 1} duels"
        return f"At the handle, {here}. The votes tie on {undecided:.1%} of the picture."
    if scheme.name == "ovr":
        claims = int(np.count_nonzero(scores > 0))
        here = (
            f"{f'{claims} machines say' if claims else 'no machine says'} yes, so the highest score decides: {winner}"
            if unsure
            else f"only {winner} says yes"
        )
        return f"At the handle, {here}. On {undecided:.0%} of the picture, none or several say yes."
    if unsure:
        return "The top scores are equal at the handle, so the earliest of those classes gets it."
    return (
        f"The {len(scores)} scores were trained together, to be compared. At the handle, {winner} leads by "
        f"{np.diff(np.sort(scores))[-1]:.2f}."
    )


TAB = Tab(
    "compare",
    "Three schemes",
    view,
    presets=[
        Preset(
            "A tie",
            {"n": 40, "noise": 0.4, "x": 1.64, "y": 0.36},
            "The duels go round in a circle, and no class wins them all.",
        ),
        Preset("Nobody's land", {"scheme": "ovr"}, "In the dark areas no machine says yes, or two do."),
        Preset(
            "The class in the middle",
            {"data": "iris", "scheme": "ovr"},
            "No line cuts versicolor off from both others, so its machine is useless. Duels have no such trouble.",
        ),
        Preset("One problem", {"scheme": "joint"}, "Scores that were trained together leave no undecided area."),
    ],
    challenges=[
        Challenge(
            "Drag the handle to a place where the one-vs-one votes tie.",
            free=("x", "y"),
            solved=lambda r: r.handle_undecided,
            solution={"x": -0.13, "y": -0.06},
            hint="Look where the machines' lines nearly meet, and zoom in if you like.",
            explanation=(
                "Each machine saw only two classes, so nothing stops A from beating B, B from beating C, and C "
                "from beating A."
            ),
        )
    ],
    questions=[
        Question(
            "Which leaves more of the picture without one clear answer?",
            ("One-vs-one, with its tied votes", "One-vs-rest, where none or several say yes"),
            answer=1,
            after={"scheme": "ovr"},
            holds=lambda before, after: after.undecided_share > 5 * before.undecided_share,
            explanation=(
                "Each machine draws its line tight round its own class, leaving wide gaps and overlaps. Comparing "
                "the scores fills them."
            ),
        )
    ],
)
