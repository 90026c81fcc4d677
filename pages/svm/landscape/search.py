"""One-at-a-time, random and grid search, given the same number of evaluations of the same landscape."""

from collections.abc import Mapping

import numpy as np

from components.colors import INK, MUTED, PAPER, class_symbol, series_color
from components.drawable import drawable
from components.figures import Axis, Click, Figure, Trace, dots_trace, path_trace
from components.landscape import error_scale, landscape_figure, landscape_scene, spell, spell_pair
from components.layers import Layer, Lines, Points, Rule
from components.tables import Table
from models.grid_search import Landscape
from models.search_paths import (
    SearchPath,
    chance_of_a_hit,
    coarse_grid,
    evaluation_budget,
    one_at_a_time,
    random_search,
)
from pages.svm.landscape.tuning import GAMMA_RANGE, Tuning, tune, tuning_script
from services.lab import Challenge, Preset, Question, Tab
from services.settings import Integer, Number, Player, Values
from services.stages import stage
from services.view import Readout, Twin, View

NAMES = {"in_turn": "One at a time", "random": "Random", "grid": "Coarse grid"}
_NUDGE = {"in_turn": (0, 0), "random": (-0.24, 0.22), "grid": (0.24, -0.22)}  # in cells, so that no mark hides another
_GREYS = ("@ink/0", "@ink/0.1", "@ink/0.22", "@ink/0.36", "@ink/0.5")
_START = Click(y="start_gamma")

Paths = Mapping[str, SearchPath]


@drawable
def view(s: Values) -> View:
    tuning = tune(s)
    landscape, budget = tuning.landscape, evaluation_budget(s.size)
    start, spent = landscape.nearest(1, s.start_gamma)[1], min(s.evaluations, budget)
    paths = {
        "in_turn": one_at_a_time(landscape.error, start),
        "random": random_search(landscape.error, s.search_seed),
        "grid": coarse_grid(landscape.error),
    }
    shown = spent if tuning.done else 0
    found = {key: float(path.errors[:shown].min(initial=np.inf)) for key, path in paths.items()}
    colors, greys = (error_scale(landscape.error, len(tuning.data.classes), colors=each) for each in ((), _GREYS))
    title = "Cells tried. Click to move the first sweep"
    hit = chance_of_a_hit(s.size**2, int(landscape.near_best.sum()), budget)
    return View(
        Twin(
            lambda: landscape_figure(
                title, landscape, landscape.error, greys, _marks(landscape, paths, shown), numbers=False, click=_START
            ),
            lambda: landscape_scene(
                title, landscape, landscape.error, colors, _traces(landscape, paths, shown), click=_START
            ),
        ),
        sentence=_sentence(landscape, paths, spent) if tuning.done else tuning.waiting,
        readouts=[
            *tuning.readouts(),
            *(
                Readout(f"error_{key}", name, found[key] if np.isfinite(found[key]) else None, ".1%")
                for key, name in NAMES.items()
            ),
        ],
        side={"progress": _progress(tuning, paths, shown), "found": _found(landscape, paths, shown)},
        equation=r"P(\text{random search finds an outlined cell})="
        r"1-\prod_{i=0}^{«budget»-1}\left(1-\frac{«n_near»}{«n_cells»-i}\right)=«hit»",
        slots={
            "budget": budget,
            "n_cells": s.size**2,
            "n_near": int(landscape.near_best.sum()) if tuning.done else None,
            "hit": f"{hit:.1%}" if tuning.done else None,
            "n_short": _starts_that_stop_short(landscape) if tuning.done else None,
        },
        notices=tuning.notices(),
        last_step=budget,
        data=tuning.data,
        script=(lambda: _script(s, tuning, start, spent)) if tuning.done else None,
    )


@stage
def _starts_that_stop_short(landscape: Landscape) -> int:
    error = landscape.error
    return sum(
        bool(one_at_a_time(error, start).errors.min() > error[landscape.best] + 1e-9) for start in range(len(error))
    )


def _marks(landscape: Landscape, paths: Paths, spent: int) -> list[Layer]:
    layers: list[Layer] = []
    steps = np.array([landscape.Cs[1] / landscape.Cs[0], landscape.gammas[1] / landscape.gammas[0]])
    for index, (key, path) in enumerate(paths.items()):
        rows, columns = path.cells[:spent].T
        right, up = steps ** np.array(_NUDGE[key])
        x, y, color = landscape.Cs[rows] * right, landscape.gammas[columns] * up, series_color(index)
        if key == "in_turn":  # two strokes
            turn = min(len(landscape.Cs), len(x))
            layers.append(Lines(np.insert(x, turn, np.nan), np.insert(y, turn, np.nan), color, width=2.5, hover=False))
        layers.append(Points(x, y, color, symbol=class_symbol(index), size=9, name=NAMES[key], hover=False))
        if spent:
            leader = path.errors[:spent].argmin()
            for ring, width in ((PAPER, 5.5), (color, 3)):
                layers.append(Points([x[leader]], [y[leader]], ring, size=24, hollow=True, width=width, hover=False))
    return [*layers, Points([], [], MUTED, size=14, hollow=True, width=2, name="Best so far")]


def _traces(landscape: Landscape, paths: Paths, spent: int) -> list[Trace]:
    traces, lift = [], 0.015 * np.nan_to_num(landscape.error).max()
    for index, (key, path) in enumerate(paths.items()):
        rows, columns = path.cells[:spent].T
        place = landscape.Cs[rows], landscape.gammas[columns], landscape.error[rows, columns] + lift * (index + 1)
        traces.append(dots_trace(*place, series_color(index), size=4.5, symbol=class_symbol(index), name=NAMES[key]))
    rows, columns = paths["in_turn"].cells[:spent].T
    x, y, z = (
        np.insert(each, min(len(landscape.Cs), spent), np.nan)
        for each in (landscape.Cs[rows], landscape.gammas[columns], landscape.error[rows, columns] + lift)
    )
    return [*traces, path_trace(x, y, z, series_color(0))]


def _progress(tuning: Tuning, paths: Paths, spent: int) -> Figure:
    landscape = tuning.landscape
    budget = evaluation_budget(len(landscape.Cs))
    lowest = landscape.error[landscape.best] if tuning.done else 0
    layers: list[Layer] = [Rule(y=0, color=INK)]
    for index, path in enumerate(paths.values()):
        excess = np.minimum(100 * (path.best_so_far[:spent] - lowest), 100)
        counts = np.arange(1, len(excess) + 1)
        layers.append(Lines(np.repeat(counts, 2)[1:], np.repeat(excess, 2)[:-1], series_color(index), width=2.5))
    x, y = Axis("Evaluations", (0.5, budget + 0.5)), Axis("Percentage points", (-0.5, 10))
    return Figure("Best CV error so far, above the optimum", x, y, layers)


def _found(landscape: Landscape, paths: Paths, spent: int) -> Table:
    rows = [
        [NAMES[key], *(map(spell, landscape.at(path.leader(spent))) if spent else (None, None))]
        for key, path in paths.items()
    ]
    return Table("Where each has got to", ["Search", "C", "γ"], rows)


def _sentence(landscape: Landscape, paths: Paths, spent: int) -> str:
    size, lowest = len(landscape.Cs), landscape.error[landscape.best]
    path = paths["in_turn"]
    (C, gamma), error = map(spell, landscape.at(path.leader(spent))), path.errors[:spent].min()
    if not np.isfinite(error):
        return "One-at-a-time search has tried only cells in which the solver ran out of iterations."
    if spent <= size:
        return f"One-at-a-time search holds γ at {gamma} and sweeps C. Its best so far is {error:.1%}, at C = {C}."
    if spent < len(path.errors):
        return f"It now holds C at {C}, which was chosen for another γ, and sweeps γ. Its best so far is {error:.1%}."
    ends = f"Tuning in turn ends at {spell_pair(*landscape.at(path.leader(spent)))} with {error:.1%}"
    if error <= lowest + 1e-9:
        short = _starts_that_stop_short(landscape)
        return (
            f"{ends}, as low as the whole grid goes. Of the {size} possible starts, {short or 'none'} would do worse."
        )
    size_of_gap = "within" if landscape.near_best[path.leader(spent)] else "more than"
    in_reach = (landscape.error[:, path.leader(spent)[1]] <= lowest + 1e-9).any()
    needs = "a second sweep of C" if in_reach else "both to change"
    return f"{ends}. The optimum, {lowest:.1%}, needs {needs}. The gap is {size_of_gap} one standard error."


def _script(s: Values, tuning: Tuning, start: int, spent: int) -> str:
    ending = f"""\
        # Each search gets what one sweep of C and one of γ cost, and looks its cells up in the table.
        size = len(Cs)
        budget = 2 * size - 1
        start = {start}  # the index of the γ at which C is swept
        kept = error[:, start].argmin()
        lines = np.linspace(0, size - 1, int(budget**0.5)).round().astype(int)
        paths = {{
            "in_turn": [(i, start) for i in range(size)] + [(kept, j) for j in range(size) if j != start],
            "random": [divmod(k, size) for k in np.random.default_rng({s.search_seed}).permutation(size**2)[:budget]],
            "grid": [(i, j) for i in lines for j in lines],
        }}
        for name, cells in paths.items():
            print(f"error_{{name}}:", min(error[cell] for cell in cells[:{spent}]))
    """
    return tuning_script(s, tuning, "One-at-a-time, random and grid search over C and γ", ending)


_HERE = ("search",)

SETTINGS = [
    Number(
        "start_gamma",
        "First sweep at γ",
        4,
        *GAMMA_RANGE,
        log=True,
        help="One-at-a-time search sweeps C at the nearest γ of the grid.",
        tabs=_HERE,
    ),
    Integer("search_seed", "Search seed", 0, 0, 99, help="Another draw of random search's cells.", tabs=_HERE),
    Player("evaluations", "Evaluations", 49, 1, 49, help="How many cells each search has tried.", tabs=_HERE),
]

_STUCK = {"start_gamma": 16}

TAB = Tab(
    "search",
    "Searching it",
    view,
    presets=[
        Preset("Tune in turn, and stop short", _STUCK, "The C that suits γ = 16 is too small for a broader kernel."),
        Preset("Start on the plateau", {"start_gamma": 2**-8}, "C is chosen among models that all miss the curve."),
        Preset("A finer grid", {"size": 25}, "Nearly four times the cells, for twice the evaluations of each search."),
        Preset("Over the valley", {"view": "3d"}, "Both sweeps cut across the valley, and neither follows it."),
    ],
    challenges=[
        Challenge(
            "Find a first sweep from which one-at-a-time search reaches the optimum.",
            start=_STUCK,
            free=("start_gamma",),
            solved=lambda r: r.error_in_turn is not None and r.error_in_turn <= r.cv_error + 1e-9,
            solution={"start_gamma": 0.5},
            hint="The first sweep settles C for good. In which rows is the optimum's C also the best?",
            explanation="It works when the starting γ happens to favour the right C, and you knew which only by "
            "seeing the whole map.",
        )
    ],
    questions=[
        Question(
            "One-at-a-time search starts from another γ. Does it end with the same error?",
            ("Yes: it sweeps every γ afterwards", "No: the start decides which C it keeps"),
            answer=1,
            before=_STUCK,
            after={"start_gamma": 0.5},
            holds=lambda before, after: abs(before.error_in_turn - after.error_in_turn) > 0.01,
            explanation="The second sweep tries every γ, but only with the C that suited the first.",
        )
    ],
)
