"""A perfect prediction, spoiled on purpose, and what each kind of spoiling adds to the squared error."""

from dataclasses import dataclass

import numpy as np

from models.arrays import Floats

DAYS, MEAN, DEVIATION = 60, 15.0, 4.0


def temperatures(seed: int) -> Floats:
    """Made-up daily values in °C: two waves and some weather."""
    random = np.random.default_rng(seed)
    day, (slow, quick) = np.arange(DAYS), random.uniform(0, 2 * np.pi, 2)
    raw = np.sin(day / 7 + slow) + 0.5 * np.sin(day / 2.1 + quick) + random.uniform(-0.25, 0.25, DAYS)
    return MEAN + DEVIATION * (raw - raw.mean()) / raw.std()


def distort(y: Floats, shift: float, scale: float, noise: float, miss: float, seed: int) -> Floats:
    """ŷ = ȳ + scale·(y − ȳ) + shift + noise·ε, and the middle one is off by a further `miss`."""
    errors = noise * np.random.default_rng([seed, 1]).normal(size=len(y))
    errors[len(y) // 2] += miss
    return y.mean() + scale * (y - y.mean()) + shift + errors


@dataclass(frozen=True)
class ErrorParts:
    """They add up to the mean squared error. Correlation knows of the last one only."""

    offset: float  # (ȳ − mean ŷ)²
    slope: float  # (1 − calibration slope)² · var ŷ
    scatter: float  # (1 − r²) · var y


def error_parts(y: Floats, predicted: Floats, slope: float) -> ErrorParts:
    slope = float(np.nan_to_num(slope))  # a constant prediction has none
    scatter = np.var(y - slope * predicted)
    return ErrorParts(
        float(y.mean() - predicted.mean()) ** 2, float((1 - slope) ** 2 * predicted.var()), float(scatter)
    )
