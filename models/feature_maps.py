"""Explicit features φ(x) whose inner products are, or come near, the RBF kernel exp(−γ‖x − z‖²)."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from models.arrays import Floats, Ints, Mask
from models.kernels import Kernel


@dataclass(frozen=True)
class Series:
    """K = exp(−γ‖x‖²) exp(−γ‖z‖²) Σⱼ (2γ x·z)ʲ/j!, cut after `terms` terms. For two features."""

    gamma: float
    terms: int

    @property
    def kept(self) -> Mask:
        """Term j holds the products x₁ᵃ x₂ᵇ with a + b = j. Indexed by (b, a)."""
        return np.add.outer(np.arange(self.terms), np.arange(self.terms)) < self.terms

    def along(self, x: Floats) -> Floats:
        """(n, terms): exp(−γx²) (√(2γ) x)ᵃ/√a!"""
        steps = np.sqrt(2 * self.gamma / np.arange(1, self.terms)) * x[:, None]
        factors = np.cumprod(np.column_stack([np.exp(-self.gamma * x**2), steps]), axis=1)
        return np.where(np.abs(factors) < 1e-60, 0, factors)  # keeps products clear of slow subnormal numbers

    def __call__(self, Z: Floats) -> Floats:
        b, a = np.nonzero(self.kept)
        return self.along(Z[:, 0])[:, a] * self.along(Z[:, 1])[:, b]

    def on_grid(self, x: Floats, y: Floats, w: Floats) -> Floats:
        """w·φ at each point of the grid x × y: (len(y), len(x))."""
        weights = np.zeros(self.kept.shape)
        weights[self.kept] = w
        return self.along(y) @ weights @ self.along(x).T


@dataclass(frozen=True)
class Nystrom:
    """φ(x) = K(x, L) K(L, L)^(−½): the true features, projected onto those of a few landmarks L."""

    gamma: float
    landmarks: Floats  # (m, d)

    @cached_property
    def whitening(self) -> Floats:
        values, vectors = np.linalg.eigh(Kernel("rbf", self.gamma)(self.landmarks, self.landmarks))
        real = values > 1e-12 * values[-1]  # the others are rounding error
        return vectors[:, real] / np.sqrt(values[real])

    def __call__(self, Z: Floats) -> Floats:
        return Kernel("rbf", self.gamma)(Z, self.landmarks) @ self.whitening

    def on_grid(self, x: Floats, y: Floats, w: Floats) -> Floats:
        return Kernel("rbf", self.gamma).expand_on_grid(x, y, self.landmarks, (self.whitening @ w)[None])[0]


@dataclass(frozen=True)
class Fourier:
    """φ(x) = √(2/m) cos(ω·x + phase), with ω ~ N(0, 2γ I) and uniform phases. Then E φ(x)·φ(z) = K(x, z)."""

    omega: Floats  # (m, d)
    phase: Floats  # (m,)

    def __call__(self, Z: Floats) -> Floats:
        return np.sqrt(2 / len(self.phase)) * np.cos(Z @ self.omega.T + self.phase)

    def on_grid(self, x: Floats, y: Floats, w: Floats) -> Floats:
        """cos(u + v) = cos u cos v − sin u sin v."""
        u, v = np.outer(x, self.omega[:, 0]) + self.phase, np.outer(y, self.omega[:, 1])
        return np.sqrt(2 / len(w)) * ((w * np.cos(v)) @ np.cos(u).T - (w * np.sin(v)) @ np.sin(u).T)


@dataclass(frozen=True)
class MapSpec:
    """A larger size keeps the terms, landmarks or waves of a smaller one."""

    kind: Literal["series", "nystrom", "fourier"]
    gamma: float
    size: int
    seed: int = 0

    def landmark_rows(self, n: int) -> Ints:
        return np.random.default_rng([self.seed, 3]).permutation(n)[: self.size]

    def build(self, Z: Floats) -> Series | Nystrom | Fourier:
        if self.kind == "series":
            return Series(self.gamma, self.size)
        if self.kind == "nystrom":
            return Nystrom(self.gamma, Z[self.landmark_rows(len(Z))])
        omega = np.random.default_rng([self.seed, 3]).normal(0, np.sqrt(2 * self.gamma), (self.size, Z.shape[1]))
        return Fourier(omega, np.random.default_rng([self.seed, 4]).uniform(0, 2 * np.pi, self.size))
