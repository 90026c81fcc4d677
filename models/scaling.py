"""The one preparation of features: imputation, scaling and encoding, learned from training rows and applied to any."""

import math
from dataclasses import dataclass

import numpy as np

from models.arrays import Floats, Ints


@dataclass(frozen=True)
class Encoder:
    """Which columns are numbers, and one 0/1 indicator for each category that training saw."""

    numeric: Ints  # (m,)
    feature: Ints  # (indicators,)
    code: Floats  # (indicators,); NaN where the category is "missing"

    def __call__(self, X: Floats) -> Floats:
        """A category that training never saw sets no indicator."""
        cells = X[:, self.feature]
        return ((cells == self.code) | (np.isnan(cells) & np.isnan(self.code))).astype(float)


@dataclass(frozen=True)
class Scaler:
    offset: Floats  # (m,), for the numeric features
    scale: Floats  # (m,)
    fill: Floats | float = 0.0  # (m,): the training mean, which stands in for a missing cell
    encoder: Encoder | None = None

    def __call__(self, X: Floats) -> Floats:
        """(n, d) → (n, m + indicators), with no cell missing."""
        numbers = X[:, self.encoder.numeric] if self.encoder else X
        if math.isnan(numbers.sum()):
            numbers = np.where(np.isnan(numbers), self.fill, numbers)
        scaled = (numbers - self.offset) / self.scale
        return np.hstack([scaled, self.encoder(X)]) if self.encoder else scaled

    @property
    def sources(self) -> Ints:
        """The feature that each prepared column comes from."""
        return np.append(self.encoder.numeric, self.encoder.feature) if self.encoder else np.arange(len(self.offset))

    def column(self, feature: int, values: Floats) -> Floats:
        """`feature` counts the numeric features."""
        return (values - self.offset[feature]) / self.scale[feature]

    def inverse(self, Z: Floats) -> Floats:
        """From the scaled numeric features back to their units."""
        return Z * self.scale + self.offset


def fit_scaler(X: Floats, kind: str = "standard", categorical: tuple[int, ...] = ()) -> Scaler:
    """`standard`: mean 0 and deviation 1. `minmax`: onto [0, 1]. `none`: as measured. Indicators are never scaled."""
    encoder = _fit_encoder(X, categorical) if categorical else None
    if encoder:
        X = X[:, encoder.numeric]
    mean = X.sum(axis=0) / max(len(X), 1)
    if math.isnan(mean.sum()):
        missing = np.isnan(X)
        mean = np.nansum(X, axis=0) / np.maximum(len(X) - missing.sum(axis=0), 1)  # 0 for a column with no cell
        # Rounding must not take the mean off a constant column, which would then have a tiny scale.
        mean = np.fmin(np.fmax(mean, np.fmin.reduce(X)), np.fmax.reduce(X))
        X = np.where(missing, mean, X)
    if kind == "none":
        return Scaler(np.zeros(X.shape[1]), np.ones(X.shape[1]), mean, encoder)
    spread = np.ptp(X, axis=0)
    offset, scale = (mean, X.std(axis=0)) if kind == "standard" else (X.min(axis=0), spread)
    return Scaler(offset, np.where(spread > 0, scale, 1.0), mean, encoder)  # a constant column has no scale


def _fit_encoder(X: Floats, categorical: tuple[int, ...]) -> Encoder:
    seen = [np.unique(X[:, feature]) for feature in categorical]
    numeric = np.delete(np.arange(X.shape[1]), categorical)
    return Encoder(numeric, np.repeat(categorical, [len(codes) for codes in seen]), np.concatenate(seen))
