"""The spectrum kernel: two texts are alike if they share runs of k characters."""

import unicodedata
from collections import Counter
from dataclasses import dataclass

import numpy as np

from models.arrays import Floats
from models.svm import solve

PRICE = 10.0  # C


def runs(text: str, k: int) -> Counter[str]:
    """φ(text): how often each run occurs, whatever its case."""
    text = unicodedata.normalize("NFC", text).lower()
    return Counter(text[start : start + k] for start in range(len(text) - k + 1))


@dataclass(frozen=True)
class Reading:
    gram: Floats  # (n + 1, n + 1), the new text last: φ(s)·φ(t)/(‖φ(s)‖‖φ(t)‖), or 0 for a text shorter than k
    decision: float  # f(new text), positive for the second group
    bias: float
    evidence: dict[str, float]  # what each run of the new text adds to f, the strongest first
    n_runs: int  # different ones, in all the texts


def read_text(first: tuple[str, ...], second: tuple[str, ...], new: str, k: int) -> Reading:
    """Only the runs that occur are counted: all the others are 0 in every text."""
    counts = [runs(text, k) for text in (*first, *second, new)]
    seen = sorted(set().union(*counts))
    features = np.array([[count[run] for run in seen] for count in counts], dtype=float)
    features /= np.maximum(np.linalg.norm(features, axis=1, keepdims=True), 1)
    gram = features @ features.T
    y = np.repeat([0, 1], [len(first), len(second)])
    machine = solve(gram[:-1, :-1].copy(), y, PRICE, max_iter=100_000, tol=1e-8)
    adds = (machine.weights[0] @ features[machine.support]) * features[-1]
    evidence = {seen[run]: float(adds[run]) for run in np.argsort(-np.abs(adds)) if abs(adds[run]) > 1e-6}
    return Reading(gram, float(adds.sum() + machine.bias[0]), float(machine.bias[0]), evidence, len(seen))
