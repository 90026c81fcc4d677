"""Kernels: K(x, z) is the inner product of x and z in some feature space."""

from dataclasses import dataclass
from math import comb

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import j1

from models.arrays import Floats


@dataclass(frozen=True)
class Kernel:
    name: str = "rbf"
    gamma: float = 1.0
    degree: int = 3
    coef0: float = 0.0

    def __call__(self, X: Floats, Z: Floats) -> Floats:
        """The Gram matrix (n, m) between rows X (n, d) and rows Z (m, d)."""
        match self.name:
            case "linear":  # x·z
                return X @ Z.T
            case "poly":  # (γ x·z + c)^degree
                return _power(self.gamma * (X @ Z.T) + self.coef0, self.degree)
            case "sigmoid":  # tanh(γ x·z + c)
                return np.tanh(self.gamma * (X @ Z.T) + self.coef0)
            case "rbf":  # exp(−γ‖x − z‖²)
                return _decay(cdist(X, Z, "sqeuclidean"), self.gamma)
            case "laplacian":  # exp(−γ‖x − z‖₁)
                return _decay(cdist(X, Z, "cityblock"), self.gamma)
            case "anova":  # (Σₖ exp(−γ(xₖ − zₖ)²))^degree
                return _power(np.sum([self._along(x, z) for x, z in zip(X.T, Z.T, strict=True)], axis=0), self.degree)
            case "bessel":  # 2·J₁(γr)/(γr), which tends to 1 as r → 0
                u = np.maximum(self.gamma * cdist(X, Z), 1e-12)
                return 2 * j1(u) / u
            case "distance":  # −‖x − z‖, which is no inner product
                return -cdist(X, Z)
            case "spline":
                return np.prod([self._along(x, z) for x, z in zip(X.T, Z.T, strict=True)], axis=0)
        raise ValueError(f"unknown kernel {self.name!r}")

    def _along(self, x: Floats, z: Floats) -> Floats:
        """The one-feature kernel (n, m) that this kernel is built from."""
        x, z = x[:, None], z[None, :]
        if self.name == "spline":  # defined on [0, 1] only, so a point outside counts as on the edge
            x, z = np.clip(x, 0, 1), np.clip(z, 0, 1)
            m = np.minimum(x, z)
            return 1 + x * z + x * z * m - (x + z) * m**2 / 2 + m**3 / 3
        return _decay(np.abs(x - z) if self.name == "laplacian" else (x - z) ** 2, self.gamma)

    def expand_on_grid(self, x: Floats, y: Floats, centres: Floats, weights: Floats) -> Floats:
        """Σᵢ weightsᵢ K(centreᵢ, ·) at each point of the grid x × y: weights (P, m) → (P, len(y), len(x)).

        Most kernels are sums of products of one factor per feature. The sum over the grid is then a product of two
        small matrices, some 200 times quicker than a kernel value for every grid point and centre.
        """
        u, v = centres.T
        if self.name in ("rbf", "laplacian", "spline"):
            terms = [(self._along(y, v), self._along(x, u))]
        elif self.name == "anova":  # (a + b)^d = Σₖ C(d, k) aᵏ b^(d−k)
            terms = _binomial_terms(self._along(y, v), self._along(x, u), self.degree)
        elif self.name in ("linear", "poly"):
            gamma, coef0, degree = (self.gamma, self.coef0, self.degree) if self.name == "poly" else (1.0, 0.0, 1)
            terms = _binomial_terms(gamma * np.outer(y, v) + coef0, gamma * np.outer(x, u), degree)
        else:
            rows = [weights @ self(centres, np.column_stack([x, np.full_like(x, height)])) for height in y]
            return np.stack(rows, axis=1)
        total = np.zeros((len(weights), len(y), len(x)))
        for along_y, along_x in terms:
            for sheet, own in zip(total, weights, strict=True):
                used = own != 0  # of many classes, a machine has centres in only two
                sheet += (own[used] * along_y[:, used]) @ along_x[:, used].T
        return total


def _decay(distance: Floats, gamma: float) -> Floats:
    """exp(−γ·distance), in place. The floor keeps products clear of subnormal numbers, which are very slow."""
    distance *= -gamma
    return np.exp(np.maximum(distance, -300, out=distance), out=distance)


def _power(base: Floats, degree: int) -> Floats:
    """Repeated multiplication: `**` is many times slower on negative numbers."""
    result = np.ones_like(base)
    for _ in range(degree):
        result *= base
    return result


def _binomial_terms(a: Floats, b: Floats, degree: int) -> list[tuple[Floats, Floats]]:
    return [(comb(degree, k) * _power(a, k), _power(b, degree - k)) for k in range(degree + 1)]
