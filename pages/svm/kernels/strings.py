"""A kernel on texts."""

from urllib.parse import quote

import numpy as np

from components.colors import TINT, ColorScale, faded, series_color
from components.figures import Axis, Figure
from components.layers import Field, Labels, Rule
from components.scripts import literal, script
from components.tables import Table
from models.errors import CannotFit
from models.strings import PRICE, Reading, read_text
from services.lab import Preset, Tab
from services.settings import Integer, Text, Values, shorten
from services.stages import stage
from services.view import Readout, View, show

MOST_TEXTS = 6
_LONGEST_IN_LINK = 1100  # for each of three boxes, so that a link fits a 4 KB request line
_read = stage(read_text)


def view(s: Values) -> View:
    first, second = _lines(s.first), _lines(s.second)
    if not (first and second and s.text):
        raise CannotFit("Type at least one text in each group, one to a line, and a new text to place.")
    reading, texts = _read(first, second, s.text, s.k), (*first, *second, s.text)
    groups = ["A"] * len(first) + ["B"] * len(second) + ["?"]
    short = sum(len(text) < s.k for text in texts)
    rows = [[f"“{run.replace(' ', '␣')}”", show(adds, "+.3f")] for run, adds in list(reading.evidence.items())[:12]]
    fills = [["", faded(series_color(int(adds > 0)), 0.25)] for adds in list(reading.evidence.values())[:12]]
    return View(
        _matrix(reading, texts, groups),
        sentence=_sentence(reading, s.k),
        readouts=[
            Readout("decision", "f(new text)", reading.decision, "+.3f"),
            Readout("group", "Group", _group(reading)),
            Readout("n_runs", "Different runs", reading.n_runs),
        ],
        side={
            "evidence": Table(
                "Runs that tell: − for A, + for B",
                ["Run", "Adds to f"],
                [*rows, ["Bias b", show(reading.bias, "+.3f")]],
                fills=[*fills, ["", ""]],
            )
        },
        equation=(
            r"K(s,t)=\frac{\phi(s)\cdot\phi(t)}{\|\phi(s)\|\,\|\phi(t)\|} \qquad \phi_u(s)=\text{times that the "
            r"run }u\text{ occurs in }s"
        ),
        slots={"possible": 27**s.k},
        notices=[f"Texts shorter than k have no runs, and are like nothing: {short} here."] * bool(short),
        data=lambda: {"text": list(texts), "y": groups, "split": ["train"] * (len(texts) - 1) + ["test"]},
        script=lambda: _script(first, second, s.text, s.k),
    )


def _lines(text: str) -> tuple[str, ...]:
    return tuple(line.strip() for line in text.splitlines() if line.strip())


def _group(reading: Reading) -> str:
    return "neither" if abs(reading.decision) < 1e-6 else "AB"[reading.decision > 0]


def _sentence(reading: Reading, k: int) -> str:
    if not reading.evidence:
        return f"No run of {k} in the new text tells the groups apart, so its score is just the bias. Try another k."
    run, adds = next(iter(reading.evidence.items()))
    verdict = "lies on the boundary" if _group(reading) == "neither" else f"goes to group {_group(reading)}"
    return (
        f"The new text {verdict}. Its most telling run is “{run.replace(' ', '␣')}”, which points to {'AB'[adds > 0]}."
    )


def _matrix(reading: Reading, texts: tuple[str, ...], groups: list[str]) -> Figure:
    n = len(texts)
    across, down = (index.ravel() for index in np.meshgrid(range(n), range(n)))
    names = [
        f"{group}{groups[:place].count(group) + 1}" if group != "?" else "New" for place, group in enumerate(groups)
    ]
    edges = (groups.count("A") - 0.5, n - 1.5)
    layers = [
        Field(reading.gram, (0, n - 1), (0, n - 1), ColorScale(TINT, 0, 0.6, "K"), smooth=False, exact=True),
        Labels(
            across,
            down,
            [f"{100 * value:.0f}" if value else "" for value in reading.gram.ravel()],
            size=11,
            halo=False,
        ),
        *(Rule(x=edge, dash="solid") for edge in edges),
        *(Rule(y=edge, dash="solid") for edge in edges),
    ]
    rows = {place: f"{shorten(text, 26)}  {name}" for place, (text, name) in enumerate(zip(texts, names, strict=True))}
    return Figure(
        "How alike the texts are, in %",
        Axis("", (-0.5, n - 0.5), ticks=dict(enumerate(names)), grid=False),
        Axis("", (n - 0.5, -0.5), ticks=dict(rows.items()), grid=False),
        layers,
    )


def _script(first: tuple[str, ...], second: tuple[str, ...], new: str, k: int) -> str:
    imports = """
        import unicodedata

        from sklearn.feature_extraction.text import CountVectorizer
        from sklearn.metrics.pairwise import cosine_similarity
        from sklearn.svm import SVC
    """
    body = f"""\
        first = {literal(first)}
        second = {literal(second)}
        new = {literal(new)}

        def runs(text, k={k}):
            text = unicodedata.normalize("NFC", text).lower()
            return [text[start : start + k] for start in range(len(text) - k + 1)]

        gram = cosine_similarity(CountVectorizer(analyzer=runs).fit_transform([*first, *second, new]))
        svm = SVC(kernel="precomputed", C={PRICE}, tol=1e-8).fit(gram[:-1, :-1], [0] * len(first) + [1] * len(second))
        print("decision:", svm.decision_function(gram[-1:, :-1])[0])
    """
    return script("An SVM on texts, by the spectrum kernel", imports, body)


def _check(text: str) -> None:
    if len(_lines(text)) > MOST_TEXTS:
        raise ValueError(f"at most {MOST_TEXTS} lines")
    if len(quote(text, errors="replace")) > _LONGEST_IN_LINK:
        raise ValueError("shorter, to fit in a link")


def _box(name: str, label: str, *texts: str) -> Text:
    about = "One text to a line." if len(texts) > 1 else "The text to place in a group."
    return Text(
        name, label, "\n".join(texts), help=about, longest=300, lines=len(texts), check=_check, tabs=("strings",)
    )


SETTINGS = [
    _box(
        "first",
        "Group A",
        "the weather is nice",
        "where is the station",
        "nothing in the house",
        "thinking of the night",
    ),
    _box(
        "second",
        "Group B",
        "das wetter ist schön",
        "ich suche den bahnhof",
        "nichts ist im haus",
        "ich denke an die nacht",
    ),
    _box("text", "New text", "ich sehe das licht"),
    Integer(
        "k",
        "Run length k",
        2,
        1,
        8,
        help="Short runs are shared by all texts, and long ones by none.",
        tabs=("strings",),
    ),
]

TAB = Tab(
    "strings",
    "Texts",
    view,
    presets=[
        Preset("Runs too long", {"k": 7}, "Each text is like itself alone, as with a huge γ."),
        Preset(
            "DNA",
            {
                "first": "GCTATAAAGGC\nCTATAAATCGG\nGGCGTATAAAC",
                "second": "GCCGCGTCAGC\nTGCCGCGATCG\nACGTCCGCGGT",
                "text": "ACGTATAAAGC",
                "k": 4,
            },
            "Made-up sequences. The kernel finds the shared motif, wherever it sits.",
        ),
    ],
)
