"""Novelty detection with a one-class SVM."""

from functools import partial

import numpy as np

from components.colors import BAD, ColorScale, faded, series_color
from components.data_settings import plane_as_drawn
from components.drawable import drawable
from components.figures import Axis, Figure
from components.layers import Boxes, Field, Layer, Points, Rule
from components.scores import existing
from components.scripts import script
from components.surface import boundary, data_points, plane_figure, point_size, rings
from components.svm_picture import NOT_CONVERGED, quick_then_full, sharpened
from models.arrays import Mask
from models.dataset import TRAIN, Dataset
from models.kernels import Kernel
from models.novelty import TOLERANCE, Fence, fit_fence
from models.svm import LIVE_BUDGET, SvmSpec
from services.lab import Challenge, Preset, Tab
from services.settings import Values
from services.stages import job
from services.view import Readout, View

_fit = job(
    fit_fence, "Solving", when=lambda X, learned, grid, gamma, nu, budget: budget > LIVE_BUDGET or learned.sum() > 1000
)
_SCALE = ColorScale([(0, "@c0/0"), (0.8, "@c0/0.12"), (0.8, "@c0/0.3"), (1, "@c0/0.5")], -1, 0.25, "Score")


@drawable
def view(s: Values) -> View:
    plane, notices = sharpened(plane_as_drawn(s), SvmSpec(Kernel("rbf", s.gamma)))
    data, grid = plane.data, plane.grid
    normal = (data.y == 0) | (s.normal == "all")
    learned = normal & (data.split == TRAIN)
    fence = quick_then_full(partial(_fit, data.X, learned, grid, s.gamma, s.nu), lambda fit: fit.status)
    flagged, converged = fence.flagged, fence.status == "converged"
    outside, alarms, caught = (_share(flagged[rows]) for rows in (learned, normal & ~learned, ~normal))
    x, y = data.X[flagged == normal].T
    layers = [
        Field(fence.surface, grid.x_range, grid.y_range, _SCALE),
        boundary(grid, fence.surface, name="Fence"),
        *data_points(data),
        rings(data, data.X[fence.support], "Support vector"),
        Points(x, y, BAD, symbol="x", size=point_size(data) + 3, name="Misjudged", hover=False),
    ]
    sentence = f"The fence leaves out {outside:.0%} of the points that it learned from"
    sentence += "." if np.isnan(alarms) else f", and {alarms:.0%} of new normal ones."
    if not np.isnan(caught):
        sentence += f" It flags {caught:.0%} of the other points, none of which it saw."
    title = "Learned from " + ("all training points" if s.normal == "all" else f"{data.class_title(0)} alone")
    return View(
        plane_figure(title, plane, layers, stamp="" if converged else NOT_CONVERGED),
        sentence=sentence,
        readouts=[
            Readout("outside_share", "Outside", outside, ".1%"),
            Readout("nu", "≤ ν ≤", s.nu, ".1%"),
            Readout("support_share", "Support share", _share(fence.support[learned]), ".1%"),
            Readout("false_alarms", "False alarms", existing(alarms), ".1%"),
            Readout("novelties_caught", "Novelties caught", existing(caught), ".1%"),
        ],
        side={"scores": _scores(fence, normal & ~learned, ~normal)},
        equation=r"\text{novel where}\ \sum_{i=1}^{«n_support»}\alpha_i\exp(-«gamma»\,\|x-x_i\|^2)<\rho=«rho»",
        slots={"n_support": int(fence.support.sum()), "rho": fence.rho, "n_train": int(learned.sum())},
        notices=[*notices, *data.notices, *([] if converged else ["The solver has not reached the optimum. Raise ν."])],
        data=data,
        script=lambda: _script(data, s),
    )


def _share(marks: Mask) -> float:
    return float(marks.mean()) if len(marks) else float("nan")


def _scores(fence: Fence, normal: Mask, novel: Mask) -> Figure:
    """Two histograms, back to back."""
    edges = np.linspace(-1, 0.5, 16)
    layers: list[Layer] = []
    for label, (rows, name) in enumerate(((normal, "New, normal"), (novel, "Novel"))):
        shares = np.histogram(fence.scores[rows].clip(-1, 0.5), edges)[0] / max(rows.sum(), 1)
        layers.append(
            Boxes(0, edges[:-1], (2 * label - 1) * shares, edges[1:], faded(series_color(label), 0.8), name=name)
        )
    across = Axis("Share of points", (-1, 1), ticks={-1: "100%", -0.5: "50%", 0: "0", 0.5: "50%", 1: "100%"})
    return Figure("Scores of unseen points", across, Axis("Score", (-1.02, 0.52)), [*layers, Rule(y=0, label="Fence")])


def _script(data: Dataset, s: Values) -> str:
    imports = """
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import StandardScaler
        from sklearn.svm import OneClassSVM
    """
    body = f"""\
        normal = X_train{"" if s.normal == "all" else "[y_train == 0]"}
        svm = OneClassSVM(gamma={s.gamma}, nu={s.nu}, tol={TOLERANCE})
        model = make_pipeline(StandardScaler(), svm).fit(normal)

        # The support vectors on the fence score 0, give or take the solver's tolerance.
        print("outside_share:", np.mean(model.decision_function(normal) < -2 * svm.tol))
        print("support_share:", len(svm.support_) / len(normal))
    """
    return script("A one-class SVM", imports, body, data)


TAB = Tab(
    "novelty",
    "Novelty detection",
    view,
    presets=[
        Preset(
            "Too loose",
            {"data": "rings", "gamma": 0.05},
            "Broad bumps fill the hole, and the inner ring passes as normal.",
        ),
        Preset("Too tight", {"gamma": 20}, "Few training points are outside, yet most new normal ones raise an alarm."),
        Preset(
            "No labels at all", {"data": "blobs", "normal": "all", "gamma": 2}, "The fence finds the three clusters."
        ),
    ],
    challenges=[
        Challenge(
            "Catch 90% of the inner ring, with false alarms on at most 30% of new outer points.",
            start={"data": "rings", "gamma": 0.05, "noise": 0.12, "n": 400},
            free=("gamma", "nu"),
            solved=lambda r: r.novelties_caught >= 0.9 and r.false_alarms <= 0.3,
            solution={"gamma": 1.5},
            hint="The fence needs a hole in it. How wide is one bump, against the ring?",
            explanation=(
                "Bumps narrower than the ring's radius leave its middle low. Much narrower, and gaps open "
                "along the ring."
            ),
        )
    ],
)
