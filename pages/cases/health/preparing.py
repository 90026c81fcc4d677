"""From the published table to two classes and a split."""

import numpy as np

from components.colors import ACCENT, MUTED, faded, series_color
from components.figures import Axis, Figure
from components.layers import Boxes, Labels, Layer, Points, Rule, Segments
from components.scripts import literal, script
from components.tables import Table
from data.health import MISSING_CODE, Patients
from models.dataset import TRAIN
from models.illness import single_feature_aucs
from models.metrics import exact_interval
from pages.cases.health.common import load_patients, plain_name, shared_slots
from services.lab import Challenge, Preset, Tab
from services.settings import Values, shorten
from services.stages import stage
from services.view import Readout, View, show

MOST_BARS = 25

_aucs = stage(single_feature_aucs)


def view(s: Values) -> View:
    patients = load_patients(s)
    data, recipe, aucs = patients.data, patients.recipe, _aucs(patients.data)
    tail = patients.tail[data.split == TRAIN]
    smallest = int(np.unique(np.minimum(tail, s.cap), return_counts=True)[1].min())
    best, share = int(aucs.argmax()), float(data.train.y.mean())
    return View(
        _score_figure(patients, plain_name(recipe.score, s)),
        sentence=f"The cut at {patients.cut:g} calls {share:.0%} of the training rows ill. The best single feature, "
        f"{shorten(plain_name(data.features[best], s))}, has an AUC of {aucs[best]:.2f}; a coin has 0.50.",
        readouts=[
            Readout("n_rows", "Rows kept", len(data.y)),
            Readout("cut", "Cut", patients.cut),
            Readout("best_auc", "Best single AUC", float(aucs[best]), ".3f"),
            Readout("train_share", "Ill in training", share, ".1%"),
            Readout("test_share", "Ill in test", float(data.test.y.mean()), ".1%"),
            Readout("smallest_level", "Smallest level", smallest),
        ],
        side={
            "tail": _tail_figure(patients, s.cap, plain_name(recipe.tail, s)),
            "steps": _steps_table(patients, s.cap),
        },
        equation=r"y=\begin{cases}1 & \text{score}\gt «cut»\\ 0 & \text{otherwise}\end{cases} \qquad "
        r"\text{level}=\min(\text{count},\ «cap»)",
        slots=shared_slots(data)
        | {
            "score": recipe.score,
            "tail": recipe.tail,
            "rarest": int(np.unique(tail, return_counts=True)[1].min()),
            "codes": f"This table writes a missing answer as −9. {patients.dropped:,} rows lack one of the two scores "
            f"and are dropped; {patients.recoded:,} other cells are marked as missing."
            if recipe.coded
            else "This survey has no such codes. SOCR's quality-of-life table, which this page uses when the course "
            "folder has it, writes −9.",
            "tail_use": "The models get the merged levels."
            if recipe.tail in data.features
            else "It is another score of illness, so the models never see it.",
        },
        data=data,
        script=lambda: _script(patients, s),
    )


def _score_figure(patients: Patients, score_name: str) -> Figure:
    data, cut = patients.data, patients.cut
    score = patients.score[data.split == TRAIN]
    whole = not (score % 1).any() and np.ptp(score) < MOST_BARS
    width = 1 if whole else np.ptp(score) / MOST_BARS
    edge = np.floor(cut) + 0.5 if whole else cut  # bars end at the cut, so that none holds both classes
    bars, sizes = np.unique(np.ceil((score - edge) / width), return_counts=True)
    layers: list[Layer] = []
    for label, own in enumerate((bars <= 0, bars > 0)):
        right, notes = edge + width * bars[own], [f"{size:,} people" for size in sizes[own]]
        fill, name = faded(series_color(label), 0.75), ("Healthier", "Ill")[label] + f": {data.classes[label]}"
        layers.append(
            Boxes(right - 0.96 * width, 0 * right, right - 0.04 * width, sizes[own], fill, name=name, notes=notes)
        )
    layers.append(Rule(x=edge, label="The cut"))
    x = Axis(score_name, (score.min() - width, score.max() + width))
    return Figure(data.source, x, Axis("Training rows", (0, 1.1 * sizes.max())), layers)


def _tail_figure(patients: Patients, cap: int, tail_name: str) -> Figure:
    data = patients.data
    tail = patients.tail[data.split == TRAIN]

    def levels(values: np.ndarray, color: str, shift: float, name: str) -> list[Layer]:
        at, level, sizes = np.unique(values, return_inverse=True, return_counts=True)
        ill = np.bincount(level, data.train.y).astype(int)
        low, high = np.transpose([exact_interval(*each) for each in zip(ill, sizes, strict=True)])
        notes = [f"{count:,} of {size:,}" for count, size in zip(ill, sizes, strict=True)]
        return [
            Segments(at + shift, low, at + shift, high, color, width=2),
            Points(at + shift, ill / sizes, color, size=7, name=name, notes=notes),
        ]

    layers = [
        *levels(tail, faded(MUTED, 0.7), 0.12, "As recorded"),
        *levels(np.minimum(tail, cap), ACCENT, -0.12, "Merged"),
    ]
    if tail.max() > cap:
        layers.append(Labels([cap], [0.06], [f"{cap}+"], ACCENT, bold=True))
    x = Axis(tail_name, (tail.min() - 0.6, tail.max() + 0.6))
    return Figure("Share ill, with 95% intervals", x, Axis("", (0, 1.04), format=".0%"), layers)


def _steps_table(patients: Patients, cap: int) -> Table:
    data, code = patients.data, show(MISSING_CODE)
    rows = [["In the table", len(data.y) + patients.dropped]]
    if patients.recipe.coded:
        rows.append([f"Dropped: {code} or nothing in a score", patients.dropped])
    rows += [
        [f"Merged into {cap}+", int((patients.tail >= cap).sum())],
        ["Training", len(data.train)],
        ["Test", len(data.test)],
    ]
    return Table("Rows", ["", "People"], rows)


def _script(patients: Patients, s: Values) -> str:
    train = patients.data.split == TRAIN
    body = f"""\
        score_train = np.array({literal(patients.score[train])})
        score_test = np.array({literal(patients.score[~train])})
        count_train = np.array({literal(patients.tail[train])})

        cut = np.quantile(score_train, {s.quantile})  # the test rows have no say
        print("cut:", cut)
        print("train_share:", np.mean(score_train > cut))
        print("test_share:", np.mean(score_test > cut))
        print("smallest_level:", np.unique(np.minimum(count_train, {s.cap}), return_counts=True)[1].min())
    """
    return script("Chronic illness as two classes", "", body)


TAB = Tab(
    "data",
    "The data",
    view,
    presets=[
        Preset("Leave the tail alone", {"cap": 10}, "The last levels hold a few people each, and say almost nothing."),
        Preset("Only the very ill", {"quantile": 0.9}, "One class is now rare, so a high accuracy will come free."),
    ],
    challenges=[
        Challenge(
            "In the medical survey, merge the hospital stays so that every level has at least 100 training rows.",
            start={"table": "nmes1988", "cap": 10},
            free=("cap",),
            solved=lambda r: r.smallest_level >= 100,
            solution={"cap": 2},
            hint="Watch the last interval shrink.",
            explanation="Merging trades detail that the rows could not support for an estimate that they can.",
        )
    ],
)
