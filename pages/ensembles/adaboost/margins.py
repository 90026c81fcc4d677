"""The margins of the training points, and the exponential loss as a ceiling on the error."""

import numpy as np

from components.colors import BAD, MUTED, TEST_COLOR, TRAIN_COLOR, faded
from components.drawable import drawable
from components.figures import Axis, Figure
from components.layers import Boxes, Labels, Layer, Lines
from models.arrays import Floats
from models.dataset import TRAIN
from pages.ensembles.adaboost.common import Run, run
from services.lab import Preset, Tab
from services.settings import Values
from services.view import Readout, View, show

EARLY = 5  # the round that is kept for comparison


@drawable
def view(s: Values) -> View:
    now = run(s)
    model, train, test = now.model, now.data.train, now.data.test
    margins = model.margins(train.X, train.y, now.at.round)
    early = min(EARLY, model.rounds)
    layers: list[Layer] = [
        Boxes(-1.05, 0, 0, 1.03, faded(BAD, 0.07)),
        Labels([-0.5], [0.95], ["Outvoted"], BAD, halo=False),
        _distribution(model.margins(train.X, train.y, early), MUTED, f"Train, round {early}", 1.25),
        _distribution(margins, TRAIN_COLOR, "Train", 3),
    ]
    if len(test):
        layers.append(_distribution(model.margins(test.X, test.y, now.at.round), TEST_COLOR, "Test", 2))
    x, y = Axis("Margin", (-1.05, 1.05)), Axis("Points with at most this margin", (0, 1.03), format=".0%")
    readouts = [
        Readout("smallest_margin", "Least margin", float(margins.min()), ".3f"),
        Readout("exponential_loss", "Exponential loss", model.exponential_loss[now.index]),
        Readout("bound", "Error bound", model.bound()[now.index]),
    ]
    main = Figure(f"Margins after round {now.at.round}", x, y, layers)
    return now.view(main, _sentence(now, margins), readouts, {"bound": now.error_figure(with_bound=True)})


def _distribution(margins: Floats, color: str, name: str, width: float) -> Lines:
    x = np.repeat([-1.05, *np.sort(margins), 1.05], 2)[1:-1]
    y = np.repeat(np.arange(len(margins) + 1) / len(margins), 2)
    return Lines(x.astype(np.float32), y.astype(np.float32), color, width=width, name=name)


def _sentence(now: Run, margins: Floats) -> str:
    errors, bound = now.model.errors[TRAIN, : now.at.round], now.model.bound()[now.index]
    if errors[-1] == 0 and (first := int(errors.argmin()) + 1) < now.at.round:
        then = now.model.margins(now.data.train.X, now.data.train.y, first).min()
        return (
            f"The training error first reached zero at round {first}, and boosting went on working: the smallest "
            f"margin has gone from {show(then, '.3f')} to {show(margins.min(), '.3f')}."
        )
    if bound > 1:
        return (
            f"The training error is {errors[-1]:.1%}. The bound is above 1 and says nothing: SAMME has admitted "
            f"{now.learner}s that get more than half of the weight wrong."
        )
    return (
        f"The training error of {errors[-1]:.1%} lies under its bound of {bound:.1%}. The smallest margin is "
        f"{show(margins.min(), '.3f')}, and the median {show(float(np.median(margins)), '.3f')}."
    )


TAB = Tab(
    "margins",
    "Margins and the bound",
    view,
    wide_side=True,
    presets=[
        Preset(
            "After the last mistake",
            {"depth": 2, "rounds": 500},
            "The error is long since zero, and the left edge still moves.",
        ),
        Preset(
            "Hopeless stumps", {"data": "xor"}, "With ε near ½ each Z is near 1: the bound and the margins hardly move."
        ),
    ],
)
