"""Measured fit times against the number of rows."""

import inspect

import numpy as np

from components.colors import class_symbol, faded, series_color
from components.figures import Axis, Figure
from components.layers import Boxes, Labels, Layer, Lines, Points, Rule
from components.scores import existing
from components.scripts import script
from components.tables import Table
from data.curved import curved_data
from models.race import METHODS, SUBSAMPLE, Race, gram_bytes, learner, run_race
from services.lab import Challenge, Preset, Question, Tab
from services.settings import Values
from services.stages import NothingYet, job, stage
from services.view import Readout, View, show

NAMES = dict(zip(METHODS, ("Exact RBF", "Linear", "Nyström", "Fourier", "Subsample", "Forest"), strict=True))
FEATURES, TEST_ROWS, MOST_IMAGINED = 10, 1000, 10_000_000
_TIMES = {1e-3: "1 ms", 0.03: "30 ms", 1: "1 s", 60: "1 min", 3600: "1 hour", 86400: "1 day", 2592000: "30 days"}
_race, _rows = job(run_race, "Timing six learners"), stage(curved_data)


def view(s: Values) -> View:
    data = _rows(int(s.largest), TEST_ROWS, FEATURES, s.seed)
    race = _race(data, s.components, s.seed)
    if not race.done:
        raise NothingYet
    last, chosen = race.done - 1, METHODS.index(s.method)
    measured, seconds = race.sizes[last], race.seconds_at(s.rows)
    guessed = s.rows > measured
    rows = [
        [
            NAMES[method],
            show(race.slopes[k], "z.1f"),
            duration(seconds[k]).replace(" ", "\N{NO-BREAK SPACE}"),
            show(race.accuracies[k, last], ".1%"),
        ]
        for k, method in enumerate(METHODS)
    ]
    return View(
        _times(race, s.rows, chosen),
        sentence=_sentence(race, s.rows, chosen),
        readouts=[
            Readout("slope", "Slope", existing(race.slopes[chosen]), ".2f", timing=True),
            Readout("seconds", "≈ Seconds" if guessed else "Seconds", existing(seconds[chosen]), timing=True),
            Readout("gram_gb", "Full Gram, GB", gram_bytes(s.rows) / 1e9),
            Readout("test_accuracy", f"Test, n = {measured:,}", race.accuracies[chosen, last], ".1%"),
            Readout("n_support", "Support vectors", int(race.n_support[last])),
        ],
        side={
            "table": Table(
                f"{'Extrapolated to' if guessed else 'At'} {s.rows:,} rows",
                ["", "Slope", "≈ Time" if guessed else "Time", "Test"],
                rows,
                strong=[chosen],
            ),
            "accuracy": _accuracies(race, chosen),
        },
        equation=r"\text{time}\propto n^{«slope»} \qquad 8n^2=8\times «rows»^2\ \text{bytes}=«gram_gb»\ \text{GB}",
        slots={
            "measured": measured,
            "exact_slope": show(race.slopes[0], ".2f"),
            "support_share": show(race.n_support[last] / measured, ".0%"),
            "subsample": SUBSAMPLE,
        },
        data=data,
        script=lambda: _script(s),
    )


def duration(seconds: float) -> str:
    for size, unit in ((2 * 86400, "days"), (2 * 3600, "h"), (120, "min"), (1, "s")):
        if seconds >= size:
            return f"{show(float(f'{seconds / max(size // 2, 1):.2g}'))} {unit}"
    return "—" if np.isnan(seconds) else f"{show(float(f'{1000 * seconds:.2g}'))} ms"


def _sentence(race: Race, rows: int, chosen: int) -> str:
    name, measured = NAMES[METHODS[chosen]], race.sizes[race.done - 1]
    start = f"{name} took {duration(race.seconds[chosen, race.done - 1])} for {measured:,} rows on this server"
    if np.isnan(race.slopes[chosen]):
        return f"{start}. The larger sizes are still being timed."
    start += f", and doubling the rows multiplies that by {2 ** race.slopes[chosen]:.1f}."
    if rows <= measured:
        return start
    seconds = race.seconds_at(rows)
    rival = f", against {duration(seconds[0])} for the exact kernel" * (chosen > 0)
    return f"{start} Extrapolated, not measured: {rows:,} rows would take {duration(seconds[chosen])}{rival}."


def _times(race: Race, rows: int, chosen: int) -> Figure:
    measured, low, high = race.sizes[race.done - 1], 2e-4, 1e7
    layers: list[Layer] = [
        Boxes(measured, low, 2 * MOST_IMAGINED, high, faded("@ink", 0.05)),
        Labels([measured], [high / 3], ["Extrapolated"], "@muted", align="left", shift=(6, 0), bold=True),
        Labels([measured], [high / 3], ["Measured"], "@muted", align="right", shift=(-6, 0), bold=True),
        Rule(x=rows, dash="dot"),
    ]
    far, here = race.seconds_at(MOST_IMAGINED), race.seconds_at(rows)
    for k, method in enumerate(METHODS):
        color, width = series_color(k), 3.5 if k == chosen else 1.75
        layers += [
            Lines(race.sizes, race.seconds[k], color, width=width, hover=False),
            Lines(
                [measured, MOST_IMAGINED],
                [race.seconds[k, race.done - 1], far[k]],
                color,
                width=0.7 * width,
                dash="dash",
                hover=False,
            ),
            Points(race.sizes, race.seconds[k], color, symbol=class_symbol(k), name=NAMES[method], notes=NAMES[method]),
        ]
    layers += [
        Points([rows], [here[chosen]], series_color(chosen), size=13, hollow=True, width=2.5, hover=False),
        Labels(
            [rows],
            [here[chosen]],
            ["≈ " * (rows > measured) + duration(here[chosen])],
            size=14,
            bold=True,
            align="right",
            shift=(-10, 12),
        ),
    ]
    across = Axis("Training rows n", (400, 1.2 * MOST_IMAGINED), log=True)
    return Figure(
        "Time to fit, on one core", across, Axis("Processor time", (low, high), log=True, ticks=_TIMES), layers
    )


def _accuracies(race: Race, chosen: int) -> Figure:
    layers: list[Layer] = []
    for k, (method, scores) in enumerate(zip(METHODS, race.accuracies, strict=True)):
        layers += [
            Lines(race.sizes, scores, series_color(k), width=3 if k == chosen else 1.5, hover=False),
            Points(race.sizes, scores, series_color(k), symbol=class_symbol(k), size=6, notes=NAMES[method]),
        ]
    ticks: dict[float, str] = {n: show(n) for n in race.sizes[::-2]}
    across = Axis("Training rows n", (400, 1.25 * race.sizes[-1]), log=True, ticks=ticks)
    return Figure("Test accuracy, measured", across, Axis("", (0.6, 0.92), format=".0%"), layers)


def _script(s: Values) -> str:
    imports = """
        import time
        from typing import Any

        from sklearn.ensemble import RandomForestClassifier
        from sklearn.kernel_approximation import Nystroem, RBFSampler
        from sklearn.linear_model import SGDClassifier
        from sklearn.pipeline import make_pipeline
        from sklearn.svm import SVC
    """
    n = SUBSAMPLE if s.method == "subsample" else int(s.largest)
    body = f"""{inspect.getsource(learner)}

n = {n}
draws = np.random.default_rng({s.seed}).normal(size=({TEST_ROWS} + n, {FEATURES} + 1))
X, noise = draws[:, :-1], draws[:, -1]
y = X[:, 0] * X[:, 1] + X[:, 0] / 2 + 0.25 * noise > 0

started = time.process_time()
model = learner("{s.method}", {s.components}, {s.seed}).fit(X[{TEST_ROWS}:], y[{TEST_ROWS}:])
print("seconds:", time.process_time() - started)  # measured, for n rows
print("test_accuracy:", model.score(X[:{TEST_ROWS}], y[:{TEST_ROWS}]))
print("gram_gb:", 8 * {s.rows} ** 2 / 1e9)
"""
    return script("Timing one learner", imports, body)


TAB = Tab(
    "race",
    "The race",
    view,
    presets=[
        Preset(
            "A million rows",
            {"rows": 1_000_000},
            "Ten times the rows costs the exact kernel far more than ten times the wait.",
        ),
        Preset(
            "Landmarks instead",
            {"rows": 1_000_000, "method": "nystrom"},
            "Much the same accuracy, on a line that climbs far less.",
        ),
        Preset(
            "Quick and wrong", {"method": "linear"}, "No flat boundary fits these data, however many rows there are."
        ),
    ],
    challenges=[
        Challenge(
            "Find how many rows make a full Gram matrix of 16 GB, to within a gigabyte.",
            free=("rows",),
            solved=lambda r: 15 <= r.gram_gb <= 17,
            solution={"rows": 45_000},
            hint="Each pair of rows takes 8 bytes.",
            explanation="Some 45,000 rows fill a laptop. That is why solvers keep only a cache of the matrix's rows.",
        )
    ],
    questions=[
        Question(
            "10,000 rows make a Gram matrix of 0.8 GB. How large is it for 100,000 rows?",
            ("8 GB", "80 GB", "800 GB"),
            answer=1,
            before={"rows": 10_000},
            after={"rows": 100_000},
            holds=lambda before, after: (before.gram_gb, after.gram_gb) == (0.8, 80),
            explanation=(
                "There is one entry for each pair of rows, so ten times the rows is a hundred times the matrix."
            ),
        )
    ],
)
