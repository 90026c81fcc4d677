"""Histogram Newton boosting beside plain gradient boosting, on the same rows."""

from dataclasses import replace

from components.colors import ACCENT
from components.figures import Figure
from components.rounds import LIVE, affordable, curve, rounds_figure
from models.boosting import Curves, round_cost
from models.dataset import TEST, TRAIN, VALIDATION
from models.newton_boosting import NewtonSpec, newton_boost, newton_round_cost
from pages.ensembles.boosting import common
from pages.ensembles.boosting.curve import PROBES, X_AXIS, fit_line, wave_axis, wave_layers
from services.lab import Preset, Tab
from services.settings import Values
from services.stages import job
from services.view import Readout, View, show

NEWTON_COLOR = "@c1"

_newton = job(
    newton_boost,
    "Newton boosting",
    when=lambda data, spec, rounds, probes: rounds * newton_round_cost(data, spec) > LIVE,
)


def view(s: Values) -> View:
    data, on_wave = common.load_data(s), s.source == "wave"
    plain, spec = replace(common.spec_of(s), subsample=1), NewtonSpec(s.loss, s.depth, s.rate, s.l2, s.bins)
    rounds, notices = affordable(common.FEWER_ROUNDS, round_cost(data, plain) + newton_round_cost(data, spec))
    newton = _newton(data, spec, rounds, PROBES if on_wave else data.X[:0])
    at = common.play(data, plain, rounds, s.rounds)
    models: dict[str, tuple[Curves, str]] = {"Plain": (at.model, ACCENT), "Newton": (newton, NEWTON_COLOR)}

    def errors(part: int, title: str, small: bool = True) -> Figure:
        curves = [curve(model.errors[part, 1:], color, name) for name, (model, color) in models.items()]
        return rounds_figure(title, common.error_axis(data, s.loss, newton.errors, "" if small else None), at, curves)

    side = {"validation": errors(VALIDATION, "Validation error"), "train": errors(TRAIN, "Training error")}
    if on_wave:
        fits = at.model.scores(PROBES, at.round)[0], newton.probed[at.round - 1]
        lines = [
            fit_line(fit, color, name, width=2.25) for fit, (name, (_, color)) in zip(fits, models.items(), strict=True)
        ]
        main = Figure(f"Both fits after round {at.round}", X_AXIS, wave_axis(data), [*wave_layers(data, s), *lines])
    else:
        del side["validation"]
        main = errors(VALIDATION, "Validation error", small=False)
    readouts = [
        readout
        for (name, (model, _)), prefix in zip(models.items(), ("", "newton_"), strict=True)
        for readout in (
            common.error_readout(f"{prefix}train_error", f"{name}: train", model.errors[TRAIN], at.round),
            common.error_readout(f"{prefix}validation_error", "Validation", model.errors[VALIDATION], at.round),
            common.error_readout(f"{prefix}test_error", "Test", model.errors[TEST], at.round),
        )
    ]
    readouts += [
        Readout("best_round", "Plain: best", at.model.best_round(at.round)),
        Readout("newton_best_round", "Newton: best", newton.best_round(at.round)),
    ]
    part = VALIDATION if len(data.validation) else TRAIN
    arguments = (
        f"max_iter={at.round}, max_depth={s.depth}, learning_rate={s.rate!r}, l2_regularization={s.l2!r},\n"
        f"    max_bins={s.bins}, min_samples_leaf=1, max_leaf_nodes=None, early_stopping=False"
    )
    if s.loss == "absolute":
        notices += (
            "The absolute loss has no curvature: λ weighs on the choice of splits, and each leaf takes a median.",
        )
    return View(
        main,
        sentence=f"After round {at.round} the {'validation' if part else 'training'} error is "
        f"{show(newton.errors[part, at.round])} with {s.bins} bins and λ = {show(s.l2)}, and "
        f"{show(at.model.errors[part, at.round])} with every threshold and no penalty.",
        readouts=readouts,
        side=side,
        equation=r"\text{leaf}=-\frac{G}{H+«l2»} \qquad "
        r"\text{gain}=\frac{G_L^2}{H_L+«l2»}+\frac{G_R^2}{H_R+«l2»}-\frac{G^2}{H+«l2»}",
        slots={"kept_by_one": show(1 / (1 + s.l2), ".0%"), "kept_by_fifty": show(50 / (50 + s.l2), ".0%")},
        notices=[*notices, *common.divergence(newton, at.round, "Newton boosting"), *common.notices(data, at)],
        last_step=at.last_step,
        data=data,
        script=lambda: common.sklearn_script(
            "Newton boosting", data, s.loss, "HistGradientBoosting", arguments, "newton_"
        ),
    )


TAB = Tab(
    "newton",
    "Newton boosting",
    view,
    presets=[
        Preset("Eight bins", {"bins": 8}, "Only seven thresholds exist, however many rounds are added."),
        Preset(
            "No penalty", {"l2": 0, "bins": 255}, "With the squared loss and a bin for each value, the two are one."
        ),
        Preset(
            "Five features",
            {"source": "trough", "l2": 50},
            "The penalty holds back small leaves, so the training rows are memorized far more slowly.",
        ),
    ],
)
