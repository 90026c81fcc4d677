"""What the tabs of the boosting lab share: the rows, the fit, its readouts, and its script."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from components.colors import INK, VALIDATION_COLOR
from components.figures import Axis, Figure
from components.layers import Labels, Layer, Points
from components.outliers import spoiled
from components.preparation_script import preparation_source
from components.rounds import Played, ceiling, part_curves, playable, rounds_figure
from components.scores import existing
from components.scripts import script
from components.table_settings import load_rows
from data.regression import VALIDATION_SHARE, trough_rows, wave_rows
from models.arrays import Floats
from models.boosting import Boosted, BoostSpec, Curves, boost, round_cost
from models.dataset import SPLIT_NAMES, TEST, VALIDATION, Dataset
from services.settings import Values
from services.stages import stage
from services.view import Panel, Readout, Twin, View

MOST_ROUNDS = 1200
FEWER_ROUNDS = 300  # where each round is looked at, or two models are fitted
JUMPS = {"trough": 15, "wave": 2}  # how far an outlier's target is off

ERROR_NAMES = {
    "squared": "Mean squared error",
    "absolute": "Mean absolute error",
    "logistic": "Log loss",
    "exponential": "Exponential loss",
}
_RESIDUALS = {
    "squared": r"y_i-F(x_i)",
    "absolute": r"\mathrm{sign}(y_i-F(x_i))",
    "logistic": r"y_i-p(x_i)",
    "exponential": r"y_i e^{-y_i F(x_i)}",
}

play = playable(boost, round_cost)
_GENERATORS = {"trough": stage(trough_rows), "wave": stage(wave_rows)}


def source_of(s: Values) -> str:
    return "wave" if s.tab == "curve" else s.source


def load_data(s: Values) -> Dataset:
    source = source_of(s)
    if source == "table":
        return load_rows(s, validation=VALIDATION_SHARE)
    data = _GENERATORS[source](s.rows, s.sigma, s.seed)
    return spoiled(data, s.outliers, s.seed, JUMPS[source]) if s.outliers else data


def spec_of(s: Values) -> BoostSpec:
    return BoostSpec(s.loss, s.depth, s.rate, s.subsample, s.seed)


def round_view(
    main: Panel | Twin,
    data: Dataset,
    spec: BoostSpec,
    at: Played[Boosted],
    *,
    slots: Mapping[str, Any],
    notices: Sequence[str] = (),
    **more: Any,
) -> View:
    """A view of the fit at the player's round. `more` goes to `View`."""
    best = at.model.best_round(at.model.rounds)
    return View(
        main,
        equation=r"F_{«round»}(x)=F_0+«rate»\sum_{m=1}^{«round»}h_m(x) \qquad "
        rf"h_m\text{{ is fitted to }}r_i=-\frac{{\partial L}}{{\partial F}}={_RESIDUALS[spec.loss]}",
        slots={"round": at.round, "n_train": len(data.train), **slots},
        notices=[*notices, *fit_notices(data, at)],
        marks={"rounds": {best: "best"}} if best and at.complete else {},
        last_step=at.last_step,
        data=data,
        script=lambda: _boosting_script(data, spec, at.round),
        **more,
    )


def error_readout(name: str, label: str, errors: Floats, round_number: int) -> Readout:
    """A training error can fall to 10⁻¹⁶ of its start, which reads better as zero."""
    error = errors[round_number]
    return Readout(name, label, existing(error), ".4f" if error < 1e-3 and errors[0] > 1e-2 else "")


def error_word(data: Dataset) -> str:
    """For classes "error" would be read as a share of mistakes."""
    return "loss" if data.classes else "error"


def error_readouts(data: Dataset, at: Played[Boosted]) -> list[Readout]:
    parts, word = zip(SPLIT_NAMES, at.model.errors, strict=True), error_word(data)
    return [
        *(error_readout(f"{part}_error", f"{part.capitalize()} {word}", errors, at.round) for part, errors in parts),
        Readout("best_round", "Best round yet", at.model.best_round(at.round)),
    ]


def accuracy_readout(at: Played[Boosted]) -> Readout:
    return Readout("test_accuracy", "Test accuracy", existing(at.model.accuracies[TEST, at.round]), ".1%")


def divergence(curves: Curves, within: int, whose: str = "The fit") -> list[str]:
    diverged = curves.diverged_at(within)
    cause = "a leaf's step overshot, and the training error rose to over ten times its start. Lower the rate."
    return [f"{whose} diverged at round {diverged:,}: {cause}"] if diverged else []


def fit_notices(data: Dataset, at: Played[Boosted]) -> list[str]:
    return [*divergence(at.model, at.round), *at.notices, *data.notices]


def error_axis(data: Dataset, loss: str, errors: Floats, title: str | None = None) -> Axis:
    """Set by the error of the best constant, which no setting of the trees changes."""
    top = ceiling((1.5 if data.classes else 1.1) * float(np.nanmax(errors[:, 0])))
    return Axis(ERROR_NAMES[loss] if title is None else title, (0, top))


def error_figure(data: Dataset, loss: str, at: Played[Boosted]) -> Figure:
    """The small one, beside another picture."""
    axis = error_axis(data, loss, at.model.errors, "")
    return rounds_figure(ERROR_NAMES[loss], axis, at, part_curves(at.model.errors[:, 1:]), minimum(at))


def minimum(at: Played[Boosted], labelled: bool = False) -> list[Layer]:
    """Marks the least validation error so far."""
    best = at.model.best_round(at.round)
    if best is None:
        return []
    x, y = [best], [at.model.errors[VALIDATION, best]]
    room_below = y[0] > 0.25 * np.nanmax(at.model.errors[:, 0])
    label = Labels(x, y, [f"Validation minimum\nround {best:,}"], INK, shift=(0, -34 if room_below else 40), bold=True)
    return [Points(x, y, VALIDATION_COLOR, symbol="diamond", size=13 if labelled else 9), *[label] * labelled]


def loss_source(data: Dataset, loss: str) -> str:
    """An expression for each row's loss, from y and the scores F."""
    if len(data.classes) > 2:
        return "np.logaddexp.reduce(F, axis=1) - F[np.arange(len(y)), y]"
    return {
        "squared": "(y - F) ** 2",
        "absolute": "np.abs(y - F)",
        "logistic": "np.logaddexp(0, (1 - 2 * y) * F.ravel())",
        "exponential": "np.exp((1 - 2 * y) * F.ravel())",
    }[loss]


def sklearn_script(title: str, data: Dataset, loss: str, family: str, arguments: str, prefix: str = "") -> str:
    """Fits scikit-learn's `family` and prints the errors of its last round, and its best round."""
    kind = family + ("Classifier" if data.classes else "Regressor")
    name = {"logistic": "log_loss", "exponential": loss}.get(loss, f"{loss}_error")
    imports, preparation = preparation_source(data, "none")
    prepared = "X" if data.clean else "prepare.transform(X)"
    lines = [
        *([] if data.clean else [f"prepare = {preparation}.fit(X_train)"]),
        f'model = {kind}(\n    loss="{name}", {arguments}\n)',
        f"model.fit({prepared.replace('X', 'X_train')}, y_train)",
        "",
        "def errors_by_round(X, y):",
        f"    stages = model.{'staged_decision_function' if data.classes else 'staged_predict'}({prepared})",
        f"    return [np.mean({loss_source(data, loss)}) for F in stages]",
        "",
    ]
    for part in SPLIT_NAMES:
        if len(getattr(data, part)):
            lines.append(f'print("{prefix}{part}_error:", errors_by_round(X_{part}, y_{part})[-1])')
    if len(data.validation):
        lines.append(f'print("{prefix}best_round:", np.argmin(errors_by_round(X_validation, y_validation)) + 1)')
    imports = f"from sklearn.ensemble import {kind}\n{'' if data.clean else imports}"
    return script(title, imports, "\n".join(lines), data)


def _boosting_script(data: Dataset, spec: BoostSpec, rounds: int) -> str:
    arguments = (
        f"n_estimators={rounds}, max_depth={spec.depth}, learning_rate={spec.rate!r}, "
        f"subsample={float(spec.subsample)!r}, random_state={spec.seed}"
    )
    return sklearn_script("Gradient boosting", data, spec.loss, "GradientBoosting", arguments)
