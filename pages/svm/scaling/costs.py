"""What every method of the course costs."""

import re

import numpy as np

from components.colors import ACCENT, faded
from components.figures import Axis, Figure
from components.layers import Boxes
from components.scores import rows_axis
from components.scripts import script
from components.tables import Table
from models.costs import Sizes, course_costs
from models.race import gram_bytes
from services.lab import Preset, Tab
from services.settings import Integer, Number, Text, Values
from services.view import Readout, View, show

_TABS = ("costs",)


def layer_sizes(text: str) -> tuple[int, ...]:
    parts = [part for part in re.split(r"[\s,–-]+", text) if part]
    if len(parts) > 12 or not all(re.fullmatch(r"[1-9][0-9]{0,4}", part) for part in parts):
        raise ValueError("up to 12 whole numbers from 1 to 99999, such as 256-128")
    return tuple(map(int, parts))


def view(s: Values) -> View:
    sizes = Sizes(s.rows, s.d, s.K, s.B, s.M, layer_sizes(s.layers), s.epochs, s.support_share, s.components, s.depth)
    costs = course_costs(sizes)
    listed = list(costs.values())
    rows = [[each.title, each.formula, *map(_count, (each.train, each.predict, each.stored))] for each in listed]
    kernel, forest = costs["kernel"], costs["forest"]
    dearest = max((each for name, each in costs.items() if name != "stacking"), key=lambda each: each.train)
    places = np.arange(len(listed))
    bars = Boxes(
        1,
        places - 0.35,
        [each.train for each in listed],
        places + 0.35,
        [ACCENT if each is kernel else faded(ACCENT, 0.35) for each in listed],
    )
    across = Axis("Operations", (1e2, 1e19), log=True)
    names = rows_axis([each.title for each in listed])
    header = ["", "Grows as", "Train", "Predict", "Store"]
    return View(
        Figure("Operations to train: counted, not timed", across, names, [bars]),
        sentence=f"Stacking aside, the dearest to train here is “{dearest.title}”. The kernel SVM needs "
        f"{show(float(f'{kernel.train / forest.train:.2g}'))} times the forest's work.",
        readouts=[
            Readout("gram_gb", "Full Gram, GB", gram_bytes(s.rows) / 1e9),
            Readout("n_parameters", "Network parameters", sizes.parameters),
            Readout("network_flops", "Its FLOPs a row", 2 * sizes.weights),
        ],
        side={
            "table": Table(
                "Operations to train and to predict a row; numbers stored", header, rows, strong=[listed.index(dearest)]
            )
        },
        equation=(
            r"\frac{\text{kernel SVM}}{\text{forest}}\sim\frac{n\sqrt{d}}{B\log_2 n} \qquad "
            r"n=«rows»,\ d=«d»,\ B=«B»"
        ),
        slots={"n_weights": sizes.weights},
        data=lambda: {
            field: [getattr(each, field) for each in listed]
            for field in ("title", "formula", "train", "predict", "stored")
        },
        script=lambda: _script(sizes),
    )


def _count(value: float) -> str:
    return show(round(value)) if value < 1e4 else show(value, ".0e")


def _script(sizes: Sizes) -> str:
    body = f"""\
        n, layers = {sizes.n}, np.array({[sizes.d, *sizes.hidden, sizes.outputs]})
        weights = layers[:-1] @ layers[1:]
        print("gram_gb:", 8 * n**2 / 1e9)
        print("n_parameters:", weights + layers[1:].sum())
        print("network_flops:", 2 * weights)  # a product and a sum for each weight
    """
    return script("The size of a Gram matrix and of a network", "", body)


SETTINGS = [
    Integer("d", "Features d", 50, 1, 10_000, log=True, help="The columns of the table.", tabs=_TABS),
    Integer("K", "Classes K", 2, 2, 1000, log=True, help="Two classes need only one score.", tabs=_TABS),
    Integer("B", "Trees B", 200, 1, 5000, log=True, help="In a bag or a forest.", tabs=_TABS),
    Integer("M", "Rounds M", 300, 1, 5000, log=True, help="Of boosting.", tabs=_TABS),
    Text(
        "layers",
        "Hidden layers",
        "64-32",
        help="Their sizes, such as 256-128.",
        longest=80,
        check=layer_sizes,
        tabs=_TABS,
    ),
    Integer(
        "epochs",
        "Passes E",
        30,
        1,
        1000,
        log=True,
        help="Over the rows, for networks and linear models.",
        tabs=_TABS,
        group="More sizes",
    ),
    Integer("depth", "Depth", 3, 1, 12, help="Of each gradient-boosted tree.", tabs=_TABS, group="More sizes"),
    Number(
        "support_share",
        "Support share",
        0.3,
        0.01,
        1,
        help="The share of rows that are support vectors.",
        tabs=_TABS,
        group="More sizes",
    ),
]

TAB = Tab(
    "costs",
    "Cost table",
    view,
    wide_side=True,
    presets=[
        Preset("A small table", {"rows": 500, "d": 20}, "On few rows, the kernel SVM costs about what a forest does."),
        Preset(
            "Digits",
            {"rows": 60_000, "d": 784, "K": 10, "layers": "256-128"},
            "The network has 235,146 parameters, however many rows it sees.",
        ),
        Preset(
            "Ten million rows",
            {"rows": 10_000_000},
            "The kernel SVM, and the stack that holds one, grow as n². The rest grow about as n.",
        ),
    ],
)
