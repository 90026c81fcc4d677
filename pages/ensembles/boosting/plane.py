"""Round by round on the shared 2-D classes."""

import numpy as np

from components.drawable import drawable
from components.figures import Figure
from components.outliers import load_spoiled_plane, outlier_rings
from components.regions import FROM_LOW_SIDE
from components.surface import boundary, data_points, plane_figure, shading, surface_scene
from data.plane import Plane
from data.regression import VALIDATION_SHARE
from models.arrays import Floats
from models.boosting import Move
from models.dataset import TRAIN
from models.grid import lead
from pages.ensembles.boosting import common
from services.lab import Preset, Question, Tab
from services.settings import Values
from services.view import Readout, Twin, View, show

SURE = 5  # the score at which the shading is full


@drawable
def view(s: Values) -> View:
    plane, spec = load_spoiled_plane(s, VALIDATION_SHARE), common.spec_of(s)
    data, grid = plane.data, plane.grid
    at = common.play(data, spec, common.FEWER_ROUNDS, s.rounds)
    move = at.model.move(data.train, at.round)
    surface = _signed(at.model.surfaces(grid, [at.round])[0])
    pulls = np.abs(move.residuals).max(axis=0)
    test = common.accuracy_readout(at)
    heavy = int(np.searchsorted(np.cumsum(np.sort(pulls)[::-1]), pulls.sum() / 2)) + 1
    title = f"Score, round {at.round}"
    layers = [shading(grid, surface, SURE, "F"), boundary(grid, surface), *data_points(data), *outlier_rings(data, s)]
    return common.round_view(
        Twin(
            lambda: plane_figure(title, plane, layers),
            lambda: surface_scene(title, plane, surface, 2 * SURE, f"F, cut off at ±{2 * SURE}", eye=FROM_LOW_SIDE),
        ),
        data,
        spec,
        at,
        sentence=f"Half of round {at.round}'s pull comes from {heavy} of the {len(pulls)} training points, "
        f"and the largest pseudo-residual is {show(pulls.max())}."
        + ("" if test.value is None else f" The model gets {test.text} of the test points right."),
        readouts=[
            *common.error_readouts(data, at),
            test,
            Readout("largest_residual", "Largest residual", float(pulls.max())),
        ],
        side={"tree": _new_tree(plane, move, pulls, s.rate), "errors": common.error_figure(data, s.loss, at)},
        slots={"n_trees": len(move.trees)},
    )


def _signed(scores: Floats) -> Floats:
    return np.clip(scores[0] if len(scores) == 1 else lead(scores), -1e30, 1e30)


def _new_tree(plane: Plane, move: Move, pulls: Floats, rate: float) -> Figure:
    """Shaded by the class that the round's trees push towards. Points that the round left out are not drawn."""
    steps = (
        _signed(
            np.concatenate([tree.with_value(tree.value.clip(-1e30, 1e30)).surface(plane.grid) for tree in move.trees])
        )
        / rate
    )
    sizes = np.zeros(len(plane.data.y), np.float32)
    sizes[plane.data.split == TRAIN] = move.seen * np.clip(11 * np.sqrt(pulls), 2, 30)
    layers = [shading(plane.grid, steps, 2.5, "Step"), *data_points(plane.data, sizes, held_out=False)]
    trees = "tree" if len(move.trees) == 1 else "trees"
    return plane_figure(f"New {trees}; points sized by residual", plane, layers, bare=True)


_MISLABELLED = {"outliers": 10, "noise": 0.15, "n": 600}

TAB = Tab(
    "plane",
    "On a plane",
    view,
    presets=[
        Preset("The first tree", {"rounds": 1}, "Every point pulls alike at first. Step forward and most fall silent."),
        Preset("Wrong labels", _MISLABELLED, "Under the logistic loss no pseudo-residual can pass 1."),
        Preset(
            "Wrong labels, exponential loss",
            _MISLABELLED | {"loss": "exponential"},
            "AdaBoost's loss has no such limit: the mislabelled points swell.",
        ),
        Preset("Three species", {"data": "penguins"}, "Each round grows one tree for each class."),
        Preset("A staircase", {"view": "3d", "rounds": 60}, "The score is a sum of flat steps."),
    ],
    questions=[
        Question(
            "Stumps leave XOR near chance, even after 300 rounds. What do trees of depth 2 reach?",
            ("Still about 50%", "About 70%", "Over 90%"),
            answer=2,
            before={"data": "xor", "depth": 1, "rounds": 300, "noise": 0.1},
            after={"depth": 2},
            holds=lambda before, after: before.test_accuracy < 0.65 and after.test_accuracy > 0.9,
            explanation="A sum of stumps is f(x₁) + g(x₂). XOR needs the two features together: two levels.",
        )
    ],
)
