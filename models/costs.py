"""The leading term of each method's cost, with constant factors left out."""

from dataclasses import dataclass
from itertools import pairwise
from math import comb, log2


@dataclass(frozen=True)
class Sizes:
    n: int  # rows
    d: int  # features
    K: int  # classes
    B: int  # trees in a forest
    M: int  # rounds of boosting
    hidden: tuple[int, ...]
    epochs: int  # passes over the rows
    support_share: float
    m: int  # landmarks or random features
    depth: int  # of a boosted tree

    @property
    def outputs(self) -> int:
        """Two classes need only one score."""
        return 1 if self.K == 2 else self.K

    @property
    def weights(self) -> int:
        return sum(into * out for into, out in pairwise((self.d, *self.hidden, self.outputs)))

    @property
    def parameters(self) -> int:
        return self.weights + sum(self.hidden) + self.outputs


@dataclass(frozen=True)
class Cost:
    title: str
    formula: str  # of training
    train: float  # operations
    predict: float  # operations for one row
    stored: float  # numbers


def course_costs(z: Sizes) -> dict[str, Cost]:
    """A full tree has about log₂ n levels and n nodes. Each level looks at every row once for each feature tried."""
    n, d, k, levels = z.n, z.d, z.outputs, log2(z.n)
    s, tried = z.support_share * n, max(int(d**0.5), 1)
    # One-vs-one shares its kernel values at prediction, and each support vector has K − 1 weights.
    duels = comb(z.K, 2) * (2 * n / z.K) ** 2
    linear = Cost("Linear model", "E·n·d·K", z.epochs * n * d * k, d * k, (d + 1) * k)
    kernel = Cost("Kernel SVM", "n²·d", duels * d, s * (d + z.K - 1), s * (d + z.K - 1))
    forest = Cost("Random forest", "B·n·√d·log n", z.B * n * tried * levels, z.B * levels, z.B * n)
    members, on_features = (linear, kernel, forest), z.epochs * n * z.m * k
    boosted = z.M * k * z.depth
    return {
        "linear": linear,
        "kernel": kernel,
        "nystrom": Cost(
            "Nyström",
            "m³ + n·m·(d+m+E·K)",
            z.m**3 + n * z.m * (d + z.m) + on_features,
            z.m * (d + k),
            z.m * (d + k),
        ),
        "fourier": Cost(
            "Random features", "n·m·(d + E·K)", n * z.m * d + on_features, z.m * (d + k), z.m * (d + 1 + k)
        ),
        "network": Cost("Neural network", "6·E·n·W", 6 * z.epochs * n * z.weights, 2 * z.weights, z.parameters),
        "tree": Cost("Decision tree", "n·d·log n", n * d * levels, levels, n),
        "bagging": Cost("Bagging", "B·n·d·log n", z.B * n * d * levels, z.B * levels, z.B * n),
        "forest": forest,
        "adaboost": Cost("AdaBoost", "M·n·d", z.M * n * d, z.M, 3 * z.M),
        "boosting": Cost("Gradient boosting", "M·K·depth·n·d", boosted * n * d, boosted, z.M * k * 2 ** (z.depth + 1)),
        "stacking": Cost(
            "Stacking",
            "6·(its members)",
            6 * sum(each.train for each in members),  # five folds, and a last fit on every row
            sum(each.predict for each in members),
            sum(each.stored for each in members),
        ),
    }
