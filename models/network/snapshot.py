"""One epoch of a run, looked at closely: its scores, its surface, and what each unit outputs over the plane."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models.arrays import Floats, Mask
from models.dataset import Dataset, Rows
from models.grid import Grid, lead
from models.metrics import accuracy, r2
from models.network.history import History
from models.network.network import Network


@dataclass(frozen=True)
class Snapshot:
    data: Dataset
    history: History
    epoch: int

    @cached_property
    def network(self) -> Network:
        return self.history.network_at(self.epoch)

    @property
    def scores(self) -> Floats:
        return self.history.scores[self.epoch]

    def predict(self, X: Floats) -> NDArray[Any]:
        """(n,): a class, or the target in its own units."""
        encoding = self.history.encoding
        z = self.network.scores(encoding.inputs(X))
        if not self.data.classes:
            return encoding.target.inverse(z)[:, 0]
        return z.argmax(axis=1) if z.shape[1] > 1 else (z[:, 0] > 0) * 1

    def score(self, rows: Rows) -> float:
        """Accuracy, or R² for a numeric target."""
        return (accuracy if self.data.classes else r2)(rows.y, self.predict(rows.X)) if len(rows) else math.nan

    def surface(self, grid: Grid) -> Floats:
        """The log-odds for two classes; for more, each one's against its best rival; or the standardized target."""
        z = self.network.scores(self.history.encoding.inputs(grid.points())).T.reshape(-1, *grid.shape)
        return lead(z) if len(z) > 1 else z[0]

    def outputs(self, grid: Grid) -> Floats:
        """(outputs, size, size)."""
        return self.network.predict(self.history.encoding.inputs(grid.points())).T.reshape(-1, *grid.shape)

    def hidden_maps(self, grid: Grid) -> list[Floats]:
        """(units, size, size) for each hidden layer."""
        a = self.network.signals(self.history.encoding.inputs(grid.points())).a
        return self.network.architecture.by_layer(a.reshape(-1, *grid.shape))[1:-1]

    def flattest_layer(self) -> float:
        """The largest share, among the hidden layers, of units and training points at which |f′| is under 0.01."""
        slope = self.network.signals(self.history.encoding.inputs(self.data.train.X)).slope
        hidden = self.network.architecture.by_layer(slope)[1:-1]
        return max((float(np.mean(abs(each) < 0.01)) for each in hidden), default=0.0)

    @cached_property
    def dead(self) -> list[Mask]:
        """For each hidden layer, the ReLUs that are silent on every training point, and so get no gradient."""
        architecture = self.network.architecture
        if architecture.activation != "relu":
            return [np.zeros(size, bool) for size in architecture.sizes[1:-1]]
        a = self.network.signals(self.history.encoding.inputs(self.data.train.X)).a
        return [layer.max(axis=1) == 0 for layer in architecture.by_layer(a)[1:-1]]
