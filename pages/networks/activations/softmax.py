"""Softmax with a temperature, computed naively and by log-sum-exp."""

import numpy as np
from scipy.stats import entropy

from components.colors import BAD, INK, MUTED, class_symbol, faded, series_color
from components.figures import Axis, Click, Figure
from components.layers import Boxes, Labels, Layer, Lines, Points, Rule
from components.scripts import literal, script
from components.tables import Table
from models.arrays import Floats
from models.softmax import LARGEST_EXPONENT, SMALLEST_EXPONENT, exponentials, naive_softmax, stable_softmax
from services.lab import Challenge, Preset, Question, Tab
from services.settings import Number, Values
from services.view import Readout, View, show

CLASSES = "ABCD"
TEMPERATURES = np.geomspace(0.01, 100, 121)
_TOLERANCE = 1e-9  # on a probability; rounding alone stays far below it


def view(s: Values) -> View:
    scores = np.array([getattr(s, f"score_{name.lower()}") for name in CLASSES])
    z = scores / s.temperature + s.shift
    stable, naive = stable_softmax(z), naive_softmax(z)
    agree = bool((np.abs(naive - stable) < _TOLERANCE).all())
    rows = [
        [name, show(each, ".1f"), power, show(each - z.max(), ".1f")]
        for name, each, power in zip(CLASSES, z, exponentials(z), strict=True)
    ]
    fills = [["", "", "" if 0 < power < np.inf else faded(BAD, 0.2), ""] for power in exponentials(z)]
    return View(
        _bars(stable, naive),
        sentence=_sentence(s, z, stable, agree),
        readouts=[
            Readout("top_probability", "Highest share", float(stable.max()), ".1%"),
            Readout("entropy", "Entropy, bits", float(entropy(stable, base=2)), ".2f"),
            Readout("naive_works", "Naive works", agree),
        ],
        side={
            "numbers": Table("What the computer holds", ["Class", "z", "exp z", "z − max z"], rows, fills=fills),
            "temperature": _temperature_figure(scores, s.temperature, stable),
        },
        equation=r"z_k=\frac{\text{score}_k}{«temperature»}+(«shift»)"
        r"\qquad p_k=\frac{e^{z_k}}{\sum_j e^{z_j}}=\frac{e^{z_k-m}}{\sum_j e^{z_j-m}}\qquad m=\max_j z_j=«largest»",
        slots={
            "largest": show(z.max(), ".1f"),
            "overflow": show(LARGEST_EXPONENT, ".2f"),
            "underflow": show(SMALLEST_EXPONENT, ".2f"),
        },
        marks={"shift": {LARGEST_EXPONENT - scores.max() / s.temperature: "overflow"}},
        data=lambda: {"class": list(CLASSES), "score": scores, "z": z, "naive": naive, "log_sum_exp": stable},
        script=lambda: _script(s, scores),
    )


def _bars(stable: Floats, naive: Floats) -> Figure:
    at, colors = np.arange(len(CLASSES)), [series_color(index) for index in range(len(CLASSES))]
    wrong = ~(np.abs(naive - stable) < _TOLERANCE)
    heights = np.nan_to_num(naive)
    texts = ["NaN" if np.isnan(share) else f"{share:.1%}" for share in naive]
    inks = [BAD if each else INK for each in wrong]
    layers: list[Layer] = [
        Boxes([], [], [], [], MUTED, name="By log-sum-exp"),
        Boxes([], [], [], [], outline=MUTED, name="Naive: exp z ÷ Σ exp z"),
        Boxes(at - 0.42, 0, at - 0.02, stable, colors, radius=3),
        Boxes(
            at + 0.03,
            0,
            at + 0.42,
            heights,
            [faded(color, 0.12) for color in colors],
            outline=colors,
            width=2,
            radius=3,
        ),
        Labels(at - 0.22, stable, [f"{share:.1%}" for share in stable], bold=True, shift=(0, 12)),
        Labels(at + 0.22, heights, texts, inks, bold=True, shift=(0, 12)),
    ]
    x = Axis("Class", (-0.6, len(CLASSES) - 0.4), ticks=dict(enumerate(CLASSES)), grid=False)
    return Figure(
        "The same probabilities, computed two ways", x, Axis("Probability", (-0.01, 1.08), format=".0%"), layers
    )


def _temperature_figure(scores: Floats, temperature: float, stable: Floats) -> Figure:
    layers: list[Layer] = [Rule(x=temperature)]
    for index, curve in enumerate(stable_softmax(scores / TEMPERATURES[:, None]).T):
        color = series_color(index)
        layers.append(Lines(TEMPERATURES, curve, color, width=2.25))
        layers.append(
            Points([temperature], [stable[index]], color, symbol=class_symbol(index), size=9, name=CLASSES[index])
        )
    x = Axis("Temperature", (0.01, 100), log=True, ticks={each: f"{each:g}" for each in (0.01, 0.1, 1, 10, 100)})
    y = Axis("Probability", (-0.03, 1.05), format=".0%")
    return Figure("From one winner to a tie", x, y, layers, click=Click(x="temperature"))


def _sentence(s: Values, z: Floats, stable: Floats, agree: bool) -> str:
    leaders = " and ".join(name for name, each in zip(CLASSES, z, strict=True) if each == z.max())
    answer, top = f"{stable.max():.1%} to {leaders}", show(z.max(), ".1f")
    if agree:
        return f"At a temperature of {show(s.temperature)} both ways give {answer}. The largest z is {top}."
    if z.max() > LARGEST_EXPONENT:
        fault = f"exp({top}) overflows to ∞, and ∞ ÷ ∞ is not a number"
    elif z.max() > 0:
        fault = "Each exponential fits, but their sum overflows to ∞, so the naive shares are all zero"
    elif z.max() < SMALLEST_EXPONENT:
        fault = f"Even the largest exponential, exp({top}), rounds to 0, and 0 ÷ 0 is not a number"
    else:
        fault = f"Exponentials as small as exp({top}) have few digits left, so the naive shares are inexact"
    return f"{fault}. Log-sum-exp subtracts the largest z first, and still gives {answer}."


def _script(s: Values, scores: Floats) -> str:
    body = f"""\
        z = np.array({literal(scores)}) / {s.temperature} + {s.shift}

        with np.errstate(all="ignore"):
            naive = np.exp(z) / np.exp(z).sum()
        log_sum_exp = z.max() + np.log(np.exp(z - z.max()).sum())
        stable = np.exp(z - log_sum_exp)

        print("top_probability:", stable.max())
        print("entropy:", (stable * (log_sum_exp - z)).sum() / np.log(2))
        print("naive_works:", (np.abs(naive - stable) < {_TOLERANCE}).all())
    """
    return script("Softmax, naively and by log-sum-exp", "", body)


_HERE = ("softmax",)

SETTINGS = [
    Number(
        "temperature",
        "Temperature",
        1,
        0.01,
        100,
        log=True,
        help="Divides the scores: low sharpens, high flattens.",
        tabs=_HERE,
    ),
    Number("shift", "Add to every z", 708, -1000, 1000, help="In exact arithmetic this changes nothing.", tabs=_HERE),
    *(
        Number(
            f"score_{name.lower()}",
            f"Score of {name}",
            score,
            -10,
            10,
            help="The class's logit.",
            tabs=_HERE,
            group="Scores",
        )
        for name, score in zip(CLASSES, (2, 1.2, 0.3, -1), strict=True)
    ),
]

TAB = Tab(
    "softmax",
    "Softmax",
    view,
    presets=[
        Preset("No shift", {"shift": 0}, "Both ways agree. Now drag the temperature."),
        Preset("Underflow", {"shift": -800}, "Every exponential rounds to zero."),
        Preset(
            "Too cold",
            {"shift": 0, "temperature": 0.01, "score_a": 8},
            "Ordinary scores overflow at a low temperature.",
        ),
        Preset("Hot", {"shift": 0, "temperature": 20}, "The order stays, and the shares draw level."),
    ],
    challenges=[
        Challenge(
            "Give A at least 99%, without changing a score.",
            start={"shift": 0},
            free=("temperature", "shift"),
            solved=lambda r: r.top_probability >= 0.99,
            solution={"temperature": 0.1},
            hint="Only the differences between the z matter.",
            explanation="A low temperature widens every gap, so softmax approaches a hard maximum.",
        )
    ],
    questions=[
        Question(
            "500 is added to every z. What happens to the highest probability?",
            ("It rises", "It stays the same", "It falls"),
            answer=1,
            before={"shift": 0},
            after={"shift": 500},
            holds=lambda before, after: abs(before.top_probability - after.top_probability) < 1e-12,
            explanation="The common factor e⁵⁰⁰ cancels. Log-sum-exp uses that freedom to keep every exponent at or "
            "under 0.",
        )
    ],
)
