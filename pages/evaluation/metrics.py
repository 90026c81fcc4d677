"""Which scores notice a bad prediction?"""

from pathlib import Path

import numpy as np

from components.colors import ACCENT, BAD, GOOD, INK, MUTED, faded, series_color
from components.figures import Axis, Figure
from components.layers import Boxes, Labels, Lines, Points, Rule, Segments
from components.scores import calibration_lines, existing, interval_figure, regression_readouts, rows_axis
from components.scripts import literal, script
from components.tables import confusion_table
from models.arrays import Floats, Ints
from models.distortion import DAYS, DEVIATION, ErrorParts, distort, error_parts, temperatures
from models.errors import CannotFit
from models.metrics import RegressionScores, exact_interval, kappa, no_information_rate, recall, regression_scores
from services.lab import Challenge, Lab, Preset, Question, Tab, register
from services.settings import Integer, Number, Values
from services.view import Readout, View, show

PREDICTED, OBSERVED = (-2.0, 32.0), (2.0, 28.0)
CLASSES = ("Healthy", "Sick")


def numbers_view(s: Values) -> View:
    y = temperatures(s.seed)
    predicted = distort(y, s.shift, s.scale, s.noise, s.miss, s.seed)
    scores = regression_scores(y, predicted)
    parts = error_parts(y, predicted, scores.slope)
    layers = [
        Segments(y, y, predicted, y, faded(BAD, 0.3), width=1, name="Error"),
        *calibration_lines(scores, PREDICTED),
        Points(predicted, y, series_color(1), name="One day"),
    ]
    day = np.arange(1, DAYS + 1)
    courses = [Lines(day, y, INK, name="Observed"), Lines(day, predicted, series_color(1), name="Predicted")]
    beyond = np.count_nonzero((predicted < PREDICTED[0]) | (predicted > PREDICTED[1]))
    return View(
        Figure(
            "Observed against predicted", Axis("Predicted (°C)", PREDICTED), Axis("Observed (°C)", OBSERVED), layers
        ),
        sentence=_verdict(scores, parts),
        readouts=regression_readouts(scores),
        side={
            "days": Figure("Day by day", Axis("Day", (1, DAYS)), Axis("°C", (-2, 32)), courses),
            "parts": _parts_figure(parts),
        },
        equation=r"\hat y=\bar y+«scale»\,(y-\bar y)+(«shift»)+«noise»\,\varepsilon \qquad "
        r"R^2=1-\frac{\text{MSE}}{\text{var}\,y}=1-\frac{«mse»}{«variance»}=«r2»",
        slots={"mse": round(scores.rmse**2, 9), "variance": y.var(), "days": DAYS}
        | {f"{name}_part": round(part, 9) for name, part in vars(parts).items()},
        notices=[f"The picture's edge hides {beyond} of the {DAYS} days. The scores count them all."] if beyond else [],
        data=lambda: {"day": day, "predicted": predicted, "y": y},
        script=lambda: _numbers_script(y, predicted),
    )


def _verdict(scores: RegressionScores, parts: ErrorParts) -> str:
    if scores.rmse < 1e-9:
        return "A perfect prediction: every day lies on the diagonal, and every score agrees."
    if np.isnan(scores.correlation):
        return f"A constant prediction has no correlation and no calibration line. Its R² is {show(scores.r2, 'z.2f')}."
    unseen = (parts.offset + parts.slope) / scores.rmse**2
    facts = f"misses by {scores.mae:.1f} °C on average and R² is {show(scores.r2, 'z.2f')}"
    correlation = f"The correlation is {show(scores.correlation, '.2f')}"
    if scores.correlation < 0:
        return f"{correlation}: the prediction runs the wrong way. It {facts}."
    if unseen > 0.5:
        return (
            f"{correlation}{', yet' if scores.correlation > 0.8 else ';'} the prediction {facts}: {unseen:.0%} of the "
            "squared error comes from offset and slope, which correlation cannot see."
        )
    return f"{correlation}; the prediction {facts}. Scatter, which every score sees, is {1 - unseen:.0%} of the MSE."


def _parts_figure(parts: ErrorParts) -> Figure:
    sizes, rows, end = np.array([parts.offset, parts.slope, parts.scatter]), np.arange(3), 2 * DEVIATION**2
    layers = [
        Boxes(0 * rows, rows - 0.3, sizes, rows + 0.3, [faded(BAD, 0.6), faded(BAD, 0.6), faded(ACCENT, 0.6)]),
        Rule(x=DEVIATION**2),
        Labels(np.minimum(sizes, 0.85 * end), rows, [f"{size:.1f}" for size in sizes], align="left", shift=(5, 0)),
    ]
    names = rows_axis(["Offset", "Slope", "Scatter"])
    return Figure("Squared error, in parts", Axis("°C² (dashed: R² = 0)", (0, end)), names, layers, weight=0.8)


def _numbers_script(y: Floats, predicted: Floats) -> str:
    body = f"""\
        y = np.array({literal(y)})
        predicted = np.array({literal(predicted)})

        print("rmse:", root_mean_squared_error(y, predicted))
        print("mae:", mean_absolute_error(y, predicted))
        print("r2:", r2_score(y, predicted))

        (var_y, cov), (_, var_predicted) = np.cov(y, predicted)
        print("concordance:", 2 * cov / (var_y + var_predicted + (y.mean() - predicted.mean()) ** 2))
        if np.ptp(predicted) > 0:  # a constant has no correlation with anything
            slope, intercept = np.polyfit(predicted, y, 1)
            print("correlation:", cov / np.sqrt(var_y * var_predicted))
            print("slope:", slope)
            print("intercept:", intercept)
    """
    imports = "from sklearn.metrics import mean_absolute_error, r2_score, root_mean_squared_error"
    return script("Scores for a numeric prediction", imports, body)


def classes_view(s: Values) -> View:
    counts = np.array([[s.true_negatives, s.false_positives], [s.false_negatives, s.true_positives]])
    n, right = int(counts.sum()), int(counts.trace())
    if not n:
        raise CannotFit("There are no cases to score. Raise one of the four counts.")
    (low, high), baseline, agreement = exact_interval(right, n), no_information_rate(counts), kappa(counts)
    shares = [(right, n), *((int(counts[k, k]), int(counts[k].sum())) for k in (1, 0))]
    estimates = np.array([(hit / of, *exact_interval(hit, of)) if of else (np.nan,) * 3 for hit, of in shares])
    axis, names = Axis("Share right", (-0.03, 1.03), format=".0%"), ["All", "Sick", "Healthy"]
    rule = Rule(x=baseline, label="No information")
    verdict = "clearly beats" if low > baseline else "is clearly under" if high < baseline else "cannot be told from"
    return View(
        _mosaic(counts),
        sentence=f"{right / n:.1%} right (95% interval {low:.1%} to {high:.1%}) {verdict} the {baseline:.1%} of "
        "always naming the commoner class.",
        readouts=[
            Readout("accuracy", "Accuracy", right / n, ".1%"),
            Readout("accuracy_low", "Interval from", low, ".1%"),
            Readout("accuracy_high", "Interval to", high, ".1%"),
            Readout("kappa", "Cohen's κ", existing(agreement), ".3f"),
            Readout("no_information_rate", "No information", baseline, ".1%"),
            Readout("sensitivity", "Sick found", existing(recall(counts)[1]), ".1%"),
        ],
        side={
            "intervals": interval_figure("Exact 95% intervals", axis, names, estimates, [ACCENT, MUTED, MUTED], rule),
            "confusion": confusion_table(counts, CLASSES, "Confusion matrix"),
        },
        equation=r"\kappa=\frac{p_\text{right}-p_\text{chance}}{1-p_\text{chance}}"
        r"=\frac{«accuracy»-«chance»}{1-«chance»}=«kappa»",
        slots={"chance": show(counts.sum(axis=0) @ counts.sum(axis=1) / n**2, ".1%"), "cases": n, "right": right},
        data=lambda: {
            "predicted": np.repeat(np.tile(CLASSES, 2), counts.ravel()),
            "y": np.repeat(np.repeat(CLASSES, 2), counts.ravel()),
        },
        script=lambda: _classes_script(counts),
    )


def _mosaic(counts: Ints) -> Figure:
    """Each box's area is its share of the cases."""
    edge = counts[0].sum() / counts.sum()
    called_sick = counts[:, 1] / np.maximum(counts.sum(axis=1), 1)
    there = counts.ravel() > 0
    x0, x1 = np.repeat([0, edge], 2)[there], np.repeat([edge, 1], 2)[there]
    y0 = np.array([called_sick[0], 0, called_sick[1], 0])[there]
    y1 = np.array([1, called_sick[0], 1, called_sick[1]])[there]
    kinds = np.array(["healthy, cleared", "healthy, false alarm", "sick, missed", "sick, found"])[there]
    texts = [f"{count:,} {kind}" for count, kind in zip(counts.ravel()[there], kinds, strict=True)]
    fills = np.array([faded(GOOD, 0.25), faded(BAD, 0.45), faded(BAD, 0.45), faded(GOOD, 0.25)])[there].tolist()
    layers = [
        Boxes(x0, y0, x1, y1, fills, outline="@paper", width=2, notes=texts),
        Labels((x0 + x1) / 2, (y0 + y1) / 2, texts, size=14, bold=True),
    ]
    x = Axis("Share of all cases: healthy, then sick", (0, 1), format=".0%", grid=False)
    return Figure("Every case, by area", x, Axis("Share called sick", (0, 1), format=".0%", grid=False), layers)


def _classes_script(counts: Ints) -> str:
    body = f"""\
        counts = np.array({literal(counts)})  # true class by row, predicted class by column
        n, right = counts.sum(), counts.trace()
        interval = binomtest(right, n).proportion_ci(0.95, method="exact")
        chance = counts.sum(axis=0) @ counts.sum(axis=1) / n**2  # the accuracy of the same predictions, shuffled

        print("accuracy:", right / n)
        print("accuracy_low:", interval.low)
        print("accuracy_high:", interval.high)
        print("kappa:", (right / n - chance) / (1 - chance) if chance < 1 else None)
        print("no_information_rate:", counts.sum(axis=1).max() / n)
    """
    return script("Scores for a confusion matrix", "from scipy.stats import binomtest", body)


def _count(name: str, label: str, default: int, help: str) -> Integer:
    return Integer(name, label, default, 0, 300, help=help, tabs=("classes",))


_NUMBERS = ("numbers",)
SETTINGS = [
    Number("shift", "Shift", 5, -8, 8, unit="°C", help="Added to every prediction.", tabs=_NUMBERS),
    Number("scale", "Scale", 0.6, -1, 2, help="Stretches the predictions about their mean.", tabs=_NUMBERS),
    Number("noise", "Noise", 0, 0, 5, unit="°C", help="The deviation of a random error for each day.", tabs=_NUMBERS),
    Number("miss", "One wild miss", 0, 0, 15, unit="°C", help="A further error on a single day.", tabs=_NUMBERS),
    Integer("seed", "Seed", 0, 0, 9999, help="Other days, and other noise.", tabs=_NUMBERS, group="Data options"),
    _count("true_positives", "Sick, found", 67, "True positives."),
    _count("false_negatives", "Sick, missed", 2, "False negatives."),
    _count("false_positives", "Healthy, false alarm", 4, "False positives."),
    _count("true_negatives", "Healthy, cleared", 110, "True negatives."),
]

NUMBERS = Tab(
    "numbers",
    "A number",
    numbers_view,
    presets=[
        Preset("Always too warm", {"shift": 6, "scale": 1}, "Correlation 1, and a worse R² than guessing the mean."),
        Preset("Noisy but honest", {"shift": 0, "scale": 1, "noise": 2}, "A lower correlation, and a far better RMSE."),
        Preset("Guess the mean", {"shift": 0, "scale": 0}, "This is what R² = 0 means."),
        Preset("One wild miss", {"shift": 0, "scale": 1, "miss": 15}, "RMSE reacts much more than MAE."),
    ],
    challenges=[
        Challenge(
            "Without any shift, keep the correlation above 0.99 and push R² to 0 or below.",
            start={"shift": 0, "scale": 1},
            free=("scale", "noise"),
            solved=lambda r: (r.correlation or 0) > 0.99 and r.r2 <= 1e-9,
            solution={"scale": 2},
            hint="Any positive scale leaves the points on a rising straight line.",
            explanation="At twice the true swing each error is as large as the day's distance from the mean, "
            "so the prediction is no better than the mean.",
        ),
        Challenge(
            "Make RMSE at least three times MAE.",
            start={"shift": 0, "scale": 1, "noise": 1},
            free=("shift", "scale", "noise", "miss"),
            solved=lambda r: r.rmse > 1e-6 and r.rmse >= 3 * r.mae,
            solution={"noise": 0.2, "miss": 15},
            hint="Squaring makes one large error outweigh many small ones.",
            explanation="They are equal when all errors have one size, and furthest apart when one day has them all.",
        ),
    ],
    questions=[
        Question(
            "A noisy forecast is made 5 °C warmer on every day. What happens to its correlation with the truth?",
            ("It falls", "It stays the same", "It rises"),
            answer=1,
            before={"shift": 0, "scale": 1, "noise": 1.5},
            after={"shift": 5},
            holds=lambda before, after: abs(after.correlation - before.correlation) < 1e-9 and after.r2 < 0,
            explanation="Correlation subtracts each series' own mean first, so it cannot see a shift. R² does.",
        )
    ],
)

_RARE = {"true_positives": 0, "false_negatives": 10, "false_positives": 0, "true_negatives": 190}
CLASSIFIED = Tab(
    "classes",
    "A class",
    classes_view,
    presets=[
        Preset("Nobody is sick", _RARE, "High accuracy from a test that never finds anyone. κ is 0."),
        Preset(
            "A tiny test set",
            {"true_positives": 4, "false_negatives": 1, "false_positives": 0, "true_negatives": 5},
            "One mistake in ten cases says little: look at the interval.",
        ),
    ],
    challenges=[
        Challenge(
            "Build a test with at least 90% accuracy whose κ is under 0.1.",
            free=("true_positives", "false_negatives", "false_positives", "true_negatives"),
            solved=lambda r: r.accuracy >= 0.9 and r.kappa is not None and r.kappa < 0.1,
            solution=_RARE,
            hint="How often is “healthy” right when almost everybody is healthy?",
            explanation="With a rare illness, chance agreement is already high, and κ counts only what lies above it.",
        )
    ],
)

register(
    Lab(
        "/evaluation/metrics",
        title="Metrics",
        question="Which scores notice a bad prediction?",
        order=1,
        settings=SETTINGS,
        tabs=[NUMBERS, CLASSIFIED],
        lesson=Path(__file__).with_suffix(".md"),
    )
)
