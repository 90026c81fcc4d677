"""The 13 × 13 × 5 landscape against GridSearchCV: the search alone, and through a running server's export."""

import time
from collections.abc import Iterator
from functools import partial
from urllib.request import urlopen

from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from benchmarks.table import Row, race
from data.plane import generated_plane
from models.dataset import Rows
from models.grid_search import log_spaced, search_grid
from models.progress import finish
from models.splitting import make_folds
from scripts.serving import serving

CS, GAMMAS, NOISE = log_spaced(2**-4, 2**8, 13), log_spaced(2**-8, 2**4, 13), 0.3


def _moons(seed: int) -> Rows:
    return generated_plane("moons", 300, NOISE, 2, seed).data.train


def _grid_search_cv(seed: int) -> None:
    train = _moons(seed)
    model = make_pipeline(StandardScaler(), SVC())
    GridSearchCV(model, {"svc__C": CS, "svc__gamma": GAMMAS}, cv=5, refit=False).fit(train.X, train.y)


def _search(seed: int) -> None:
    train = _moons(seed)
    finish(search_grid(train, CS, GAMMAS, make_folds(train.y, 5)))


def _export(url: str, seed: int) -> None:
    while True:
        with urlopen(f"{url}/export/svm/landscape.json?n=300&noise={NOISE}&seed={seed}") as response:
            if response.status == 200:
                return
        time.sleep(0.02)


def rows() -> Iterator[Row]:
    yield race("13 × 13 × 5 landscape", _grid_search_cv, _search, 5)
    with serving() as server:
        _export(server.url, 0)  # starts the job workers
        yield race("The same as a job, through the JSON export", _grid_search_cv, partial(_export, server.url), 5)
