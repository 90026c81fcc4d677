"""The three errors against the round, and the turn of the validation error."""

import numpy as np

from components.colors import ACCENT, FAINT, MUTED, TEST_COLOR, TRAIN_COLOR, faded
from components.figures import Axis, Figure
from components.layers import Boxes, Labels, Layer, Lines, Points, Rule
from components.rounds import Played, part_curves, rounds_figure
from components.scores import existing
from components.tables import confusion_table
from models.arrays import Floats
from models.boosting import Boosted
from models.dataset import TEST, TRAIN, VALIDATION, Dataset
from models.grid import padded
from models.metrics import confusion
from pages.ensembles.boosting import common
from services.lab import Challenge, Preset, Question, Tab
from services.settings import Values, shorten
from services.stages import stage
from services.view import Panel, Readout, View, show

MOST_BARS, MOST_DOTS, MOST_CONFUSED = 7, 200, 5
MILESTONE = 30  # rounds


def view(s: Values) -> View:
    data, spec = common.load_data(s), common.spec_of(s)
    at = common.play(data, spec, common.MOST_ROUNDS, s.rounds)
    errors, best = at.model.errors, at.model.best_round(at.round)
    marks = common.minimum(at, labelled=True)
    if s.source != "table":
        floor = s.sigma**2 if s.loss == "squared" else s.sigma * np.sqrt(2 / np.pi)
        marks += [Rule(y=floor), _floor_label(floor, best)]
    readouts = [
        *common.error_readouts(data, at),
        Readout("best_validation_error", "Best validation", best and existing(errors[VALIDATION, best])),
        Readout("best_test_error", "Test at best", best and existing(errors[TEST, best])),
    ]
    side: dict[str, Panel] = {}
    if not data.classes:
        side["predictions"] = _predictions(data, at)
    elif len(data.test):
        readouts.append(common.accuracy_readout(at))
        if (count := len(data.classes)) <= MOST_CONFUSED:
            predicted = at.model.predict(data.test.X, at.round)
            names = [shorten(data.class_title(label), 12) for label in range(count)]
            side["confusion"] = confusion_table(confusion(data.test.y, predicted, count), names, "Test rows")
    if len(data.features) > 1:
        side["importances"] = _importances(data, at)
    axis = common.error_axis(data, s.loss, errors)
    return common.round_view(
        rounds_figure("Error after each round", axis, at, part_curves(errors[:, 1:], 2.75), marks),
        data,
        spec,
        at,
        sentence=_sentence(data, at),
        readouts=readouts,
        side=side,
        slots={"start": at.model.start[0], "n_validation": len(data.validation), "n_test": len(data.test)},
    )


def _sentence(data: Dataset, at: Played[Boosted]) -> str:
    best, (train, validation, _) = at.model.best_round(at.round), at.model.errors
    error = common.error_word(data)
    if best is None:
        return f"The training {error} is {show(train[at.round])}. With no validation rows, nothing says when to stop."
    if diverged := at.model.diverged_at(at.round):
        return f"The steps are too large: from round {diverged:,} even the training {error} is far above its start."
    now, least = validation[at.round], validation[best]
    if least >= validation[0]:
        return (
            f"No round up to {at.round:,} beats a constant on the validation rows. The training {error} "
            f"has gone from {show(train[0])} to {show(train[at.round])}."
        )
    if now > 1.02 * least:
        rise = f"by {now / least - 1:.0%}" if now < 3 * least else f"from {show(least)} to {show(now)}"
        # A loss for classes also rises while the same rows are right, as the model grows sure of its mistakes.
        cause = "the model has grown too sure" if data.classes else "those trees only memorized"
        if at.model.best_round(at.model.rounds) != best:
            return f"The validation {error} has risen {rise} since round {best:,}, but a later round does better."
        return (
            f"Stop at round {best:,}. Since then the training {error} has gone from {show(train[best])} to "
            f"{show(train[at.round])}, and the validation {error} has risen {rise}: {cause}."
        )
    if best == at.round:
        return f"Round {best:,} is the best yet: the validation {error} was {show(validation[0])}, and is {show(now)}."
    return f"The validation {error} is near its least so far: {show(least)} at round {best:,}, and {show(now)} now."


@stage
def _milestones(model: Boosted, X: Floats) -> Floats:
    """(milestones, n): the predictions, so that a frame of the film adds a few trees to them and not a thousand."""
    return model.start[0] + model.added(X, np.arange(0, model.rounds + 1, MILESTONE))[:, 0]


def _floor_label(floor: float, best: int | None) -> Labels:
    """At the end of the log axis that is further from the minimum's own label."""
    if best and best**2 < common.MOST_ROUNDS:
        return Labels([common.MOST_ROUNDS], [floor], ["The noise alone"], MUTED, align="right", shift=(-5, -10))
    return Labels([1], [floor], ["The noise alone"], MUTED, align="left", shift=(5, -10))


def _predictions(data: Dataset, at: Played[Boosted]) -> Figure:
    span = padded(data.y)
    layers: list[Layer] = [Lines(span, span, FAINT, dash="dash", hover=False)]
    for part, color, name in ((TEST, TEST_COLOR, "Test"), (TRAIN, TRAIN_COLOR, "Train")):
        rows = np.flatnonzero(data.split == part)
        rows = rows[:: len(rows) // (MOST_DOTS + 1) + 1]
        X, (passed, rest) = data.X[rows], divmod(at.round, MILESTONE)
        predicted = _milestones(at.model, X)[passed] + at.model.added(X, [rest], after=at.round - rest)[0, 0]
        layers.append(Points(predicted, data.y[rows], color, size=4.5, hollow=part == TEST, width=1.1, name=name))
    return Figure(
        "Observed against predicted", Axis("Predicted", span), Axis(shorten(data.target, 20), span), layers, weight=1.5
    )


def _importances(data: Dataset, at: Played[Boosted]) -> Figure:
    """The features keep the order of the last round, so that the bars hold still under the player."""
    count = len(data.features)
    kept = np.arange(count)
    if count > MOST_BARS:
        kept = np.argsort(-at.model.importances(count, at.model.rounds), kind="stable")[:MOST_BARS]
    shares, rows = at.model.importances(count, at.round)[kept], np.arange(len(kept))
    names = [
        f"{shorten(data.title(feature), 24)}  {share:.0%}" for feature, share in zip(kept.tolist(), shares, strict=True)
    ]
    layers = [
        Boxes(0, rows - 0.42, shares, rows + 0.42, faded(ACCENT, 0.3), radius=2),
        Labels(np.zeros(len(rows)), rows, names, align="left", shift=(5, 0), halo=False, size=11.5),
    ]
    x, y = Axis("", (0, 1), hidden=True), Axis("", (len(rows) - 0.5, -0.5), hidden=True)
    return Figure("What the splits gained, by feature", x, y, layers)


TAB = Tab(
    "turn",
    "When to stop",
    view,
    presets=[
        Preset("Big steps", {"rate": 0.8}, "The turn comes within a few rounds, and the minimum is a poor one."),
        Preset(
            "Stumps", {"depth": 1}, "This target is a sum of one-feature terms, which is just what stumps add up to."
        ),
        Preset("No noise", {"sigma": 0}, "With nothing to memorize, further rounds do no harm."),
        Preset("Half the rows", {"subsample": 0.5}, "Each tree sees another half. The curves jitter, and still turn."),
        Preset(
            "A real table",
            {"source": "table", "table": "nmes1988", "depth": 2, "rate": 0.2},
            "Every column of a medical survey: a weak signal is used up early.",
        ),
    ],
    challenges=[
        Challenge(
            "Without refitting, get the validation error under 1.62.",
            free=("rounds",),
            solved=lambda r: r.validation_error < 1.62,
            solution={"rounds": 108},
            hint="Drag the player, or click on the curves.",
            explanation="One fit holds every shorter model, so stopping early costs nothing.",
        ),
        Challenge(
            "Get the least validation error under 1.5.",
            free=("depth", "rate", "subsample", "rounds"),
            solved=lambda r: r.best_validation_error < 1.5,
            solution={"depth": 1, "subsample": 0.5},
            hint="Do any two features interact in x₁ + x₂²? And try showing each tree only some of the rows.",
            explanation="No features interact here, so stumps are enough, and subsampling varies their accidents. "
            "After so many tries the validation error flatters: believe the test error.",
        ),
    ],
    questions=[
        Question(
            "The rate falls from 0.2 to 0.02. What happens to the best round?",
            ("It comes sooner", "It stays about the same", "It comes many times later"),
            answer=2,
            before={"rate": 0.2},
            after={"rate": 0.02},
            holds=lambda before, after: after.best_round > 4 * before.best_round,
            explanation="Each tree goes a tenth as far, so it takes roughly ten times as many to cover the same way.",
        )
    ],
)
