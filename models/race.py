"""Six learners, timed on more and more rows."""

import time
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.kernel_approximation import Nystroem, RBFSampler
from sklearn.linear_model import SGDClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from models.arrays import Floats
from models.dataset import Dataset
from models.metrics import accuracy
from models.progress import Progress, Steps

METHODS = ("exact", "linear", "nystrom", "fourier", "subsample", "forest")
SUBSAMPLE = 1000
SLOPE_SIZES = 3  # the largest so many: on fewer rows, fixed costs hide the growth

# These bound the time and memory of a race.
MOST_ROWS = 16_000
MOST_COMPONENTS = 200


def learner(method: str, components: int, seed: int) -> Any:
    gamma, C = 0.05, 10.0
    linear = SGDClassifier("hinge", alpha=1e-5, max_iter=20, tol=None, average=True, random_state=seed)
    if method in ("exact", "subsample"):
        return SVC(gamma=gamma, C=C, cache_size=64, max_iter=200_000)
    if method == "nystrom":
        return make_pipeline(Nystroem(gamma=gamma, n_components=components, random_state=seed), linear)
    if method == "fourier":
        return make_pipeline(RBFSampler(gamma=gamma, n_components=components, random_state=seed), linear)
    return linear if method == "linear" else RandomForestClassifier(30, min_samples_leaf=3, random_state=seed)


def sizes_up_to(largest: int) -> tuple[int, ...]:
    return tuple(500 * 2**doublings for doublings in range(int(np.log2(largest / 500)) + 1))


@dataclass(frozen=True)
class Race:
    sizes: tuple[int, ...]
    seconds: Floats  # (methods, sizes) of processor time to fit; NaN until measured
    accuracies: Floats  # (methods, sizes)
    n_support: Floats  # (sizes,) of the exact SVM

    @property
    def done(self) -> int:
        """The number of sizes that every method has finished."""
        return int(np.isfinite(self.seconds).all(axis=0).sum())

    @property
    def slopes(self) -> Floats:
        """(methods,): p in time ∝ nᵖ, by least squares on log–log axes."""
        if self.done < SLOPE_SIZES:
            return np.full(len(METHODS), np.nan)
        last = slice(self.done - SLOPE_SIZES, self.done)
        return np.polyfit(np.log(self.sizes[last]), np.log(self.seconds[:, last]).T, 1)[0]

    def seconds_at(self, n: float) -> Floats:
        """(methods,): between the measured sizes by interpolation, and beyond them along the fitted slopes."""
        last = self.done - 1
        if n > self.sizes[last]:
            # A subsample's rows are fixed. The others read every row, so they must in the end grow at least as n does.
            slopes = np.where(np.array(METHODS) == "subsample", 0, np.maximum(self.slopes, 1))
            return self.seconds[:, last] * (n / self.sizes[last]) ** slopes
        known = np.log(self.sizes[: self.done])
        return np.exp([np.interp(np.log(n), known, row[: self.done]) for row in np.log(self.seconds)])


def run_race(data: Dataset, components: int, seed: int) -> Steps[Race]:
    if len(data.train) > MOST_ROWS or components > MOST_COMPONENTS:
        raise ValueError("this race is too large to run")
    sizes = sizes_up_to(len(data.train))
    seconds, accuracies = np.full((2, len(METHODS), len(sizes)), np.nan)
    n_support = np.full(len(sizes), np.nan)
    for method in METHODS:  # a first call pays for loading code
        learner(method, 10, seed).fit(data.train.X[:50], data.train.y[:50])
    for column, n in enumerate(sizes):
        for row, method in enumerate(METHODS):
            model, used = learner(method, components, seed), min(n, SUBSAMPLE) if method == "subsample" else n
            seconds[row, column] = _timed(partial(model.fit, data.train.X[:used], data.train.y[:used]))
            accuracies[row, column] = accuracy(data.test.y, model.predict(data.test.X))
            if method == "exact":
                n_support[column] = len(model.support_)
            share = (n * (1 + (row + 1) / len(METHODS)) - sizes[0]) / (2 * sizes[-1] - sizes[0])
            yield Progress(share, partial(Race, sizes, seconds.copy(), accuracies.copy(), n_support.copy()))
    return Race(sizes, seconds, accuracies, n_support)


def _timed(work: partial[Any]) -> float:
    """Processor time, which other visitors' work does not inflate. Short work is repeated: some clocks are coarse."""
    started, runs = time.thread_time(), 0
    while not runs or time.thread_time() - started < 0.02:
        work()
        runs += 1
    return (time.thread_time() - started) / runs


def gram_bytes(n: int) -> int:
    return 8 * n * n
