"""Can an SVM read 26 letters, and which does it confuse?"""

from contextlib import suppress
from math import comb
from pathlib import Path

import numpy as np

from components.colors import BAD, FAINT, GOOD, INK, class_symbol, faded, series_color
from components.figures import Axis, Figure
from components.layers import Boxes, Labels, Layer, Points, Segments
from components.scripts import script
from components.tables import Table
from data.selection import select_rows
from models.arrays import Ints
from models.dataset import Dataset
from models.metrics import accuracy, recall
from models.pairwise import MAX_ITERATIONS, TOLERANCE, Tournament, repeats_training_row, run_tournament
from services.lab import Challenge, Lab, Preset, Question, Tab, register
from services.settings import Choice, Integer, Number, Values
from services.stages import NothingYet, job, stage
from services.tables.catalogue import open_table
from services.view import Readout, View, show

KERNELS = {"linear": "Linear", "rbf": "RBF"}

_select, _repeats = stage(select_rows), stage(repeats_training_row)
_run = job(run_tournament, "Fitting 325 machines")


def view(s: Values) -> View:
    data = _select(open_table("letters"), "lettr", seed=s.seed, max_rows=s.n)
    fits: dict[str, Tournament] = {}
    for kernel, gamma in (("rbf", s.gamma), ("linear", None)):  # two jobs, so γ never refits the linear machines
        with suppress(NothingYet):
            fits[kernel] = _run(data, s.C, gamma)
    if s.kernel not in fits:
        raise NothingYet
    shown, done = fits[s.kernel], {kernel: fit for kernel, fit in fits.items() if fit.finished}
    repeats = _repeats(data)
    novel = accuracy(np.delete(data.test.y, repeats), np.delete(shown.predicted, repeats)) if shown.finished else None
    return View(
        _matrix(shown, data.classes, KERNELS[s.kernel]),
        sentence=_sentence(shown, done, data.classes),
        readouts=_readouts(done),
        side={"recall": _recall_figure(fits, data.classes), "pairs": _pairs_table(shown.counts, data.classes)},
        equation=r"\binom{26}{2}=«n_machines»\ \text{machines} \qquad K_\text{linear}(x,z)=x\cdot z \qquad "
        r"K_\text{RBF}(x,z)=e^{-«gamma»\,\|x-z\|^2} \qquad C=«C»",
        slots={
            "source": data.source,
            "n_train": len(data.train),
            "n_test": len(data.test),
            "n_machines": comb(len(data.classes), 2),
            "rows_per_machine": round(2 * len(data.train) / len(data.classes)),
            "support_per_machine": round(shown.support_per_machine),
            "repeated_rows": _count_repeated(data),
            "repeated_test_rows": len(repeats),
            "novel_accuracy": show(novel, ".1%"),
            "kernel_name": KERNELS[s.kernel],
        },
        notices=[
            f"{fit.unconverged} of the {KERNELS[kernel]} machines had not converged after {MAX_ITERATIONS:,} "
            "iterations, so these are the scores of unfinished machines. Lower C."
            for kernel, fit in fits.items()
            if fit.unconverged
        ]
        + list(data.notices),
        data=data,
        script=lambda: _script(data, s),
    )


@stage
def _count_repeated(data: Dataset) -> int:
    return len(data.X) - len({row.tobytes() for row in data.X})


def _readouts(done: dict[str, Tournament]) -> list[Readout]:
    readouts = []
    for kernel, name in KERNELS.items():
        fit = done.get(kernel)
        readouts += [
            Readout(f"{kernel}_accuracy", f"{name} accuracy", fit and fit.accuracy, ".1%"),
            Readout(f"{kernel}_support", f"{name} support", fit and len(fit.support)),
            Readout(f"{kernel}_seconds", f"{name} seconds", fit and fit.seconds, ".2f", timing=True),
        ]
    return readouts


def _sentence(shown: Tournament, done: dict[str, Tournament], letters: tuple[str, ...]) -> str:
    if len(done) < len(KERNELS):
        return (
            f"With the letters A to {letters[shown.n_classes - 1]}, {comb(shown.n_classes, 2)} machines get "
            f"{shown.accuracy:.1%} of those letters' test rows right. Still fitting."
        )
    first, second, count = _confused_pairs(shown.counts)[0]
    linear, rbf = (int(done[kernel].counts.sum() - done[kernel].counts.trace()) for kernel in KERNELS)
    return (
        f"Of {len(shown.predicted):,} test letters, linear misreads {linear:,} and RBF "
        f"{rbf:,}. No pair here is confused more than {letters[first]} and {letters[second]} ({count} rows)."
    )


def _confused_pairs(counts: Ints) -> list[tuple[int, int, int]]:
    """Every pair with its mistakes in both directions, the worst first."""
    first, second = np.triu_indices(len(counts), 1)
    both = (counts + counts.T)[first, second]
    return [(first[k], second[k], both[k]) for k in np.argsort(-both, kind="stable")]


def _pairs_table(counts: Ints, letters: tuple[str, ...]) -> Table:
    rows = [
        [f"{letters[a]} ⇄ {letters[b]}", counts[a, b], counts[b, a], both]
        for a, b, both in _confused_pairs(counts)[:4]
        if both
    ]
    return Table("Most confused pairs", ["Pair", "→", "←", "Both"], rows)


def _matrix(fit: Tournament, letters: tuple[str, ...], name: str) -> Figure:
    true, read = np.nonzero(fit.counts)
    counts = fit.counts[true, read]
    share = counts / fit.counts.sum(axis=1)[true]
    # A mistake takes its full colour at a tenth of its letter's rows, or few would show beside the diagonal.
    fills = [
        faded(GOOD, round(0.4 * part, 2)) if right else faded(BAD, round(0.08 + 0.55 * min(10 * part, 1), 2))
        for right, part in zip(true == read, share, strict=True)
    ]
    notes = [f"{letters[a]} read as {letters[b]}: {count}" for a, b, count in zip(true, read, counts, strict=True)]
    layers = [
        Boxes(read - 0.5, true - 0.5, read + 0.5, true + 0.5, fills, notes=notes),
        Labels(read, true, [str(count) for count in counts], INK, size=10, halo=False),
    ]
    ticks: dict[float, str] = dict(enumerate(letters))
    x, y = Axis("Read as", (-0.5, 25.5), ticks=ticks, grid=False), Axis("True letter", (25.5, -0.5), ticks=ticks)
    stamp = "Not converged" if fit.unconverged else ""
    return Figure(f"{name} kernel: test rows by true and predicted letter", x, y, layers, stamp=stamp)


def _recall_figure(fits: dict[str, Tournament], letters: tuple[str, ...]) -> Figure:
    at = np.arange(len(letters))
    found = [recall(fits[kernel].counts) if kernel in fits else at * np.nan for kernel in KERNELS]
    layers: list[Layer] = [Segments(at, found[0], at, found[1], FAINT, width=2)]
    for index, (name, shares) in enumerate(zip(KERNELS.values(), found, strict=True)):
        layers.append(
            Points(at, shares, series_color(index), symbol=class_symbol(index), size=7, name=name, notes=letters)
        )
    layers.append(Labels(at, np.fmin(*found), letters, size=10, shift=(0, -11)))
    lowest = 0.5 if np.nanmin(found) >= 0.5 else -0.02
    x, y = Axis("Letter", (-0.7, 25.7), hidden=True), Axis("", (lowest, 1.02), format=".0%")
    return Figure("Recall of each letter", x, y, layers)


def _script(data: Dataset, s: Values) -> str:
    imports = """
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import StandardScaler
        from sklearn.svm import SVC
    """
    body = f"""\
        for kernel in ("linear", "rbf"):
            # SVC fits a machine for each pair of letters. Two solvers agree only to within `tol`, so a test row
            # that lies on a boundary can go either way.
            svm = SVC(kernel=kernel, C={s.C}, gamma={s.gamma}, tol={TOLERANCE})
            model = make_pipeline(StandardScaler(), svm).fit(X_train, y_train)
            print(f"{{kernel}}_accuracy:", model.score(X_test, y_test))
    """
    return script("Letter recognition with linear and RBF SVMs", imports, body, data)


SETTINGS = [
    Choice("kernel", "Show the mistakes of", "rbf", KERNELS, help="Both kernels are fitted. This picks the matrix."),
    Number("C", "Penalty C", 1, 0.01, 10, log=True, help="The price of a margin violation, for both kernels."),
    Number("gamma", "RBF γ", 1 / 16, 0.001, 1, log=True, help="Higher values give each training row a shorter reach."),
    Integer("n", "Rows", 20_000, 500, 20_000, log=True, help="Fewer are drawn at random, letter by letter."),
    Integer("seed", "Seed", 1, 0, 9999, help="Another split.", group="Data options"),
]

PRESETS = [
    Preset("Straight boundaries", {"kernel": "linear"}, "Mistakes spread over the whole matrix."),
    Preset("A higher price", {"C": 10, "n": 3000}, "With few rows, a higher C gives the RBF kernel back its lead."),
    Preset("Few examples", {"n": 500}, "With about 14 training rows a letter, the RBF kernel has no lead left."),
]

CHALLENGES = [
    Challenge(
        "With only 3,000 rows, reach 88% with the RBF kernel.",
        start={"n": 3000},
        free=("C", "gamma"),
        solved=lambda r: r.rbf_accuracy >= 0.88,
        solution={"C": 10},
        hint="Most training rows are support vectors. Is the model too stiff or too free?",
        explanation="These letters have little label noise, so it pays to follow the training rows closely.",
    ),
    Challenge(
        "With 3,000 rows, make the RBF kernel ten points worse than the linear one, by γ alone.",
        start={"n": 3000},
        free=("gamma",),
        solved=lambda r: r.rbf_accuracy <= r.linear_accuracy - 0.1,
        solution={"gamma": 0.003},
        hint="What does the RBF kernel look like when every row is within reach of every other?",
        explanation="For a tiny γ the RBF machine is nearly a linear one with penalty 2γC, which is far too low here.",
    ),
]

QUESTIONS = [
    Question(
        "The table grows from 3,000 rows to 20,000. Which kernel gains more accuracy?",
        ("Linear", "RBF", "They gain about the same"),
        answer=1,
        before={"n": 3000},
        after={"n": 20_000},
        holds=lambda before, after: (
            after.rbf_accuracy - before.rbf_accuracy > 1.5 * (after.linear_accuracy - before.linear_accuracy)
        ),
        explanation="A few hundred rows pin a plane down. A curved boundary can keep using more.",
    )
]

register(
    Lab(
        "/cases/letters",
        title="Letter recognition",
        question="Can an SVM read 26 letters, and which does it confuse?",
        order=2,
        settings=SETTINGS,
        tabs=[Tab("letters", "Letters", view, presets=PRESETS, challenges=CHALLENGES, questions=QUESTIONS)],
        lesson=Path(__file__).with_suffix(".md"),
    )
)
