"""The one scaler. It is learned from training rows and then applied to any rows."""

from dataclasses import dataclass

import numpy as np

from models.arrays import Floats


@dataclass(frozen=True)
class Scaler:
    offset: Floats  # (d,)
    scale: Floats  # (d,)

    def __call__(self, X: Floats) -> Floats:
        return (X - self.offset) / self.scale

    def column(self, feature: int, values: Floats) -> Floats:
        return (values - self.offset[feature]) / self.scale[feature]

    def inverse(self, Z: Floats) -> Floats:
        return Z * self.scale + self.offset


def fit_scaler(X: Floats, kind: str = "standard") -> Scaler:
    """`standard`: mean 0 and deviation 1. `minmax`: onto [0, 1]. `none`: as measured."""
    if kind == "none":
        return Scaler(np.zeros(X.shape[1]), np.ones(X.shape[1]))
    spread = np.ptp(X, axis=0)
    offset, scale = (X.mean(axis=0), X.std(axis=0)) if kind == "standard" else (X.min(axis=0), spread)
    return Scaler(offset, np.where(spread > 0, scale, 1.0))  # a constant column has no scale
