"""Histogram Newton boosting beside plain gradient boosting, on the same rows."""

from components.colors import ACCENT
from components.figures import Figure
from components.rounds import LIVE, affordable, curve, rounds_figure
from models.boosting import BoostSpec, Curves, round_cost
from models.dataset import SPLIT_NAMES, TRAIN, VALIDATION
from models.newton_boosting import NewtonSpec, newton_boost, newton_loss, newton_round_cost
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
    loss = newton_loss(data)
    plain, spec = BoostSpec(loss, s.depth, s.rate, seed=s.seed), NewtonSpec(s.depth, s.rate, s.l2, s.bins)
    error = common.error_word(data)
    rounds, notices = affordable(common.FEWER_ROUNDS, round_cost(data, plain) + newton_round_cost(data, spec))
    newton = _newton(data, spec, rounds, PROBES if on_wave else data.X[:0])
    at = common.play(data, plain, rounds, s.rounds)
    models: dict[str, tuple[Curves, str]] = {"Plain": (at.model, ACCENT), "Newton": (newton, NEWTON_COLOR)}

    def errors(part: int, title: str, small: bool = True) -> Figure:
        curves = [curve(model.errors[part, 1:], color, name) for name, (model, color) in models.items()]
        return rounds_figure(title, common.error_axis(data, loss, newton.errors, "" if small else None), at, curves)

    side = {"validation": errors(VALIDATION, f"Validation {error}"), "train": errors(TRAIN, f"Training {error}")}
    if on_wave:
        fits = at.model.scores(PROBES, at.round)[0], newton.probed[at.round - 1]
        lines = [
            fit_line(fit, color, name, width=2.25) for fit, (name, (_, color)) in zip(fits, models.items(), strict=True)
        ]
        main = Figure(f"Both fits after round {at.round}", X_AXIS, wave_axis(data), [*wave_layers(data, s), *lines])
    else:
        del side["validation"]
        main = errors(VALIDATION, f"Validation {error}", small=False)
    readouts = []
    for (name, (model, _)), prefix in zip(models.items(), ("", "newton_"), strict=True):
        for part, row in zip(SPLIT_NAMES, model.errors, strict=True):
            readouts.append(common.error_readout(f"{prefix}{part}_error", f"{name} {part}", row, at.round))
    readouts += [
        Readout("best_round", "Plain best round", at.model.best_round(at.round)),
        Readout("newton_best_round", "Newton best round", newton.best_round(at.round)),
    ]
    arguments = (
        f"max_iter={at.round}, max_depth={s.depth}, learning_rate={s.rate!r}, l2_regularization={s.l2!r},\n"
        f"    max_bins={s.bins}, min_samples_leaf=1, max_leaf_nodes=None, early_stopping=False"
    )
    return View(
        main,
        sentence=_sentence(at.model, newton, at.round, error),
        readouts=readouts,
        side=side,
        equation=r"\text{leaf}=-\frac{G}{H+«l2»} \qquad "
        r"\text{gain}=\frac{G_L^2}{H_L+«l2»}+\frac{G_R^2}{H_R+«l2»}-\frac{G^2}{H+«l2»}",
        slots={"kept_by_one": show(1 / (1 + s.l2), ".0%"), "kept_by_fifty": show(50 / (50 + s.l2), ".0%")},
        notices=[*notices, *common.divergence(newton, at.round, "Newton boosting"), *common.fit_notices(data, at)],
        last_step=at.last_step,
        data=data,
        script=lambda: common.sklearn_script(
            "Newton boosting", data, loss, "HistGradientBoosting", arguments, "newton_"
        ),
    )


def _sentence(plain: Curves, newton: Curves, within: int, error: str) -> str:
    """At one round the slower learner can look better only because the other has gone too far."""
    bests = plain.best_round(within), newton.best_round(within)
    part = VALIDATION if all(bests) else TRAIN
    now = (
        f"After round {within} the {'validation' if part == VALIDATION else 'training'} {error} is "
        f"{show(plain.errors[part, within])} for plain boosting and {show(newton.errors[part, within])} for Newton."
    )
    if not all(bests):
        return now
    least = [show(model.errors[part, best]) for model, best in zip((plain, newton), bests, strict=True)]
    return f"{now} Stopped at their best rounds so far, they score {least[0]} and {least[1]}."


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
