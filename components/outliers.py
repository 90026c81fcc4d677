"""Training labels spoiled on purpose, for the boosting labs."""

from dataclasses import replace

from components.data_settings import load_plane
from components.layers import Layer
from components.surface import rings
from data.plane import Plane
from data.regression import outlier_rows, with_outliers
from models.arrays import Floats
from models.dataset import Dataset
from services.settings import Values
from services.stages import stage

spoiled = stage(with_outliers)


def load_spoiled_plane(s: Values, validation: float = 0) -> Plane:
    """The shared 2-D data, with `s.outliers` training points given a wrong class."""
    plane = load_plane(s, validation)
    return replace(plane, data=spoiled(plane.data, s.outliers, s.seed)) if s.outliers else plane


def outlier_rings(data: Dataset, s: Values, sizes: Floats | None = None) -> list[Layer]:
    """`sizes` are those of all the points, where they differ."""
    if not s.outliers:
        return []
    rows = outlier_rows(data, s.outliers, s.seed)
    marks = rings(data, data.X[rows], "Mislabelled")
    return [marks if sizes is None else replace(marks, size=1.3 * sizes[rows] + 7, width=1.5)]
