"""Round by round: the weights, the new stump, and the vote of all stumps so far."""

import numpy as np

from components.colors import ACCENT, MUTED
from components.drawable import drawable
from components.layers import Points
from components.outliers import outlier_rings
from components.regions import FROM_LOW_SIDE, surface_of
from components.surface import boundary, plane_figure, shading, surface_scene
from components.tree_picture import cut_lines
from data.regression import outlier_rows
from models.dataset import TEST, TRAIN
from pages.ensembles.adaboost.common import Run, run
from services.lab import Challenge, Preset, Question, Tab
from services.settings import Values
from services.view import Readout, Twin, View, show


@drawable
def view(s: Values) -> View:
    now = run(s)
    plane, grid, weights = now.plane, now.plane.grid, now.model.weights[now.index]
    surface = surface_of(now.model.surfaces(grid, [now.at.round])[0])
    layers = [
        shading(grid, surface, 1.2, "Lead in the vote"),
        boundary(grid, surface),
        cut_lines(now.model.trees[now.index], grid, ACCENT, width=2, dash="dash", name=f"New {now.learner}"),
        *now.weighted_points(),
        Points([], [], MUTED, size=14, name="Area: weight"),
        *outlier_rings(now.data, s, now.sizes()),
    ]
    readouts = [Readout("heaviest", "Heaviest point", float(weights.max()), ".1%")]
    sentence = _sentence(now, s)
    if s.outliers:
        spoiled = np.isin(np.flatnonzero(now.data.split == TRAIN), outlier_rows(now.data, s.outliers, s.seed))
        readouts.append(Readout("outlier_weight", "On wrong labels", float(weights[spoiled].sum()), ".0%"))
        sentence = (
            f"Wrong labels are {spoiled.mean():.0%} of the points, and now hold {readouts[-1].text} of the weight."
        )
    title = f"Vote, round {now.at.round}"
    main = Twin(
        lambda: plane_figure(title, plane, layers),
        lambda: surface_scene(title, plane, surface, 1, "Lead in the vote", eye=FROM_LOW_SIDE),
    )
    return now.view(main, sentence, readouts, {"tree": now.tree_figure(), "errors": now.error_figure()})


def _sentence(now: Run, s: Values) -> str:
    model, index = now.model, now.index
    train, test = model.errors[[TRAIN, TEST], index]
    if s.depth == 1 and s.data == "xor" and now.at.round > 1 and test > 0.3:
        return (
            f"After {now.at.round} stumps, {test:.0%} of new points are still wrong. A sum of stumps is f(x₁) + g(x₂), "
            "and no such sum can draw XOR. Trees of depth 2 can."
        )
    return (
        f"{now.learner.capitalize()} {now.at.round} gets {model.epsilons[index]:.0%} of the weight wrong, and earns a "
        f"vote of {show(model.alphas[index])}. Alone it misses {model.wrong[index].mean():.1%} of the training points; "
        f"the vote misses {train:.1%}."
    )


TAB = Tab(
    "vote",
    "Round by round",
    view,
    presets=[
        Preset("From the start", {"rounds": 1}, "Equal weights, one cut. Step forward and watch its mistakes swell."),
        Preset(
            "A circle of stumps",
            {"data": "rings", "rounds": 100},
            "No stump is much good, and together they close a ring.",
        ),
        Preset(
            "XOR with stumps",
            {"data": "xor", "rounds": 200},
            "Each stump is barely better than a coin, and so is the sum.",
        ),
        Preset("A perfect stump", {"data": "nine"}, "With no mistake there is nothing to boost."),
        Preset(
            "Wrong labels",
            {"outliers": 10, "noise": 0.15, "n": 600, "rounds": 100},
            "The ringed points are missed again and again, and soak up the weight.",
        ),
        Preset(
            "Weights beyond floating point",
            {"data": "blobs", "classes": 5, "depth": 4, "variant": "samme", "rounds": 500},
            "Strong trees earn large votes. Only rescaling keeps the weights from overflowing.",
        ),
    ],
    challenges=[
        Challenge(
            "Get the test error on XOR under 10%.",
            start={"data": "xor", "rounds": 200},
            free=("rounds", "depth", "variant"),
            solved=lambda r: r.test_error < 0.1,
            solution={"depth": 2},
            hint="More rounds will not do it. How many features does one stump look at?",
            explanation="Boosting only adds trees up, so whatever needs two features at once must be in one tree.",
        ),
        Challenge(
            "Get every training point of the moons right, with stumps alone.",
            free=("rounds", "variant"),
            solved=lambda r: r.train_error == 0,
            solution={"rounds": 500},
            hint="Every stump beats a coin by a little. Press play.",
            explanation="Each round multiplies a ceiling on the training error by a factor under 1.",
        ),
    ],
    questions=[
        Question(
            "Ten of 450 training labels are wrong: 2%. How much of the weight do they hold after 100 rounds?",
            ("Next to none: they are given up", "Still about 2%", "Over 20%"),
            answer=2,
            before={"outliers": 10, "noise": 0.15, "n": 600, "rounds": 1},
            after={"rounds": 100},
            holds=lambda before, after: before.outlier_weight < 0.03 and after.outlier_weight > 0.2,
            explanation="AdaBoost cannot tell a hard point from a wrong one. Every miss multiplies the weight again.",
        )
    ],
)
