"""What the tabs share: the data, the grid, and the search over it."""

from dataclasses import dataclass
from textwrap import dedent

import numpy as np

from components.data_settings import data_settings, load_plane
from components.kernel_settings import SCALE
from components.preparation_script import preparation_source
from components.scripts import literal, script
from components.seed_setting import seeded_everywhere
from components.table_settings import load_rows, table_settings
from data.plane import Plane
from models.dataset import TRAIN, Dataset
from models.errors import CannotFit
from models.grid_search import FIT_BUDGET, Landscape, log_spaced, search_grid
from models.splitting import Fold, chronological_folds, make_folds
from services.settings import Integer, Number, Values
from services.stages import NothingYet, job, stage
from services.view import Readout

DATA_SETTINGS = [
    *table_settings(
        tabs=("table",),
        task="classes",
        among=seeded_everywhere(data_settings(n=400, noise=0.3, tabs=("valley", "search"))),
    ),
    Integer(
        "rows",
        "Most rows",
        400,
        100,
        2000,
        log=True,
        help="A larger table is sampled.",
        tabs=("table",),
        group="Data options",
    ),
]

C_RANGE, GAMMA_RANGE = (2.0**-10, 2.0**12), (2.0**-24, 2.0**8)

GRID_SETTINGS = [
    Integer("folds", "Folds", 5, 2, 20, help="Each part of the training rows is held out once."),
    SCALE,
    Integer("size", "Values a side", 13, 3, 25, help="How many values of C, and of γ.", group="Grid"),
    Number("C_min", "Smallest C", 2**-4, C_RANGE[0], 1, log=True, help="The grid's left edge.", group="Grid"),
    Number("C_max", "Largest C", 2**8, 2, C_RANGE[1], log=True, help="The grid's right edge.", group="Grid"),
    Number("gamma_min", "Smallest γ", 2**-8, GAMMA_RANGE[0], 0.5, log=True, help="Its bottom edge.", group="Grid"),
    Number("gamma_max", "Largest γ", 2**4, 1, GAMMA_RANGE[1], log=True, help="Its top edge.", group="Grid"),
]

_search = job(search_grid, "Cross-validating")


@stage
def _folds(data: Dataset, count: int) -> list[Fold]:
    if not data.ordered:  # the rows come shuffled
        return make_folds(data.train.y, count)
    return chronological_folds(
        np.arange(len(data.train)) if data.times is None else data.times[data.split == TRAIN], count
    )


@dataclass(frozen=True)
class Tuning:
    data: Dataset
    plane: Plane | None  # where the model can be drawn
    landscape: Landscape  # as far as it has come

    @property
    def done(self) -> bool:
        return self.landscape.finished

    @property
    def waiting(self) -> str:
        error = self.landscape.error
        return f"{np.isfinite(error).sum()} of the {error.size} cells are scored. The map fills in from the bottom."

    def readouts(self) -> list[Readout]:
        landscape = self.landscape
        C, gamma = landscape.at(landscape.best) if self.done else (None, None)
        return [
            Readout("best_C", "Best C", C),
            Readout("best_gamma", "Best γ", gamma),
            Readout("cv_error", "Best CV error", float(landscape.error[landscape.best]) if self.done else None, ".1%"),
        ]

    def notices(self) -> list[str]:
        notices = list(self.data.notices)
        if self.data.ordered:
            notices.append("The rows are in time order, so each fold fits on the past and scores what follows.")
        if self.done and (blank := np.isnan(self.landscape.error).sum()):
            notices.append(
                f"{blank} grey cells have no score and cannot win: the solver ran out of iterations there. "
                "Lower the largest C, or use fewer points."
            )
        return notices


def tune(s: Values) -> Tuning:
    plane = None if s.tab == "table" else load_plane(s)
    data = plane.data if plane else load_rows(s, task="classes", max_rows=s.rows)
    Cs, gammas = log_spaced(s.C_min, s.C_max, s.size), log_spaced(s.gamma_min, s.gamma_max, s.size)
    try:
        landscape = _search(data.train, Cs, gammas, _folds(data, s.folds), s.scale)
    except NothingYet:
        landscape = Landscape.blank(Cs, gammas, s.folds)
    if landscape.finished and np.isnan(landscape.error).all():
        raise CannotFit("The solver converged in no cell. Lower the smallest C, or scale the features.")
    return Tuning(data, plane, landscape)


def tuning_script(s: Values, tuning: Tuning, title: str, ending: str) -> str:
    """`ending` finds `model`, `Cs`, `gammas` and `error` (C, γ)."""
    data = tuning.data
    imports, preparation = preparation_source(data, s.scale)
    if data.ordered:
        ends = [(len(past), len(past) + len(future)) for past, future in _folds(data, s.folds)]
        folds = f"[(np.arange(start), np.arange(start, end)) for start, end in {ends}]"
    else:
        folds = f"StratifiedKFold({s.folds})"
    limit, leave_out = "", ""
    if blank := np.flatnonzero(np.isnan(tuning.landscape.error)).tolist():
        limit = f", max_iter={FIT_BUDGET * s.folds // len(data.train)}"
        leave_out = f"error.flat[{literal(blank)}] = np.inf  # the solver did not converge in these cells"
    body = f"""\
        Cs = 2 ** np.linspace(np.log2({s.C_min}), np.log2({s.C_max}), {s.size})
        gammas = 2 ** np.linspace(np.log2({s.gamma_min}), np.log2({s.gamma_max}), {s.size})

        # Inside a pipeline, the scaling is learned afresh in each fold.
        model = make_pipeline({preparation}, SVC(kernel="rbf"{limit}))
        folds = {folds}
        search = GridSearchCV(model, {{"svc__C": Cs, "svc__gamma": gammas}}, cv=folds, refit=False)
        search.fit(X_train, y_train)
        error = 1 - search.cv_results_["mean_test_score"].reshape(len(Cs), len(gammas))
        {leave_out}
        best = np.unravel_index(error.argmin(), error.shape)
        print("best_C:", Cs[best[0]])
        print("best_gamma:", gammas[best[1]])
        print("cv_error:", error[best])

    """
    lines = {
        *imports.splitlines(),
        "from sklearn.model_selection import GridSearchCV" + ("" if data.ordered else ", StratifiedKFold"),
        "from sklearn.pipeline import make_pipeline",
        "from sklearn.svm import SVC",
    }
    return script(title, "\n".join(sorted(lines)), dedent(body) + dedent(ending), data)
