"""Validation error as a surface over the round and the rate."""

from dataclasses import replace

import numpy as np

from components.colors import INK, VIRIDIS, ColorScale
from components.figures import Axis, Click, Figure, Scene, dots_trace, path_trace, surface_trace
from components.layers import Field, Lines, Points
from components.rounds import affordable, rounds_axis
from models.arrays import Floats
from models.boosting import RateSweep, round_cost, sweep_rates
from models.dataset import VALIDATION
from models.errors import CannotFit
from pages.ensembles.boosting import common
from services.lab import Preset, Tab
from services.settings import Values
from services.stages import NothingYet, job
from services.view import Readout, Twin, View, show

RATES = np.geomspace(0.005, 1, 10)
COLUMNS = 90
RATE_AXIS = Axis(
    "Rate", (RATES[0], RATES[-1]), log=True, ticks={rate: f"{rate:g}" for rate in (0.01, 0.03, 0.1, 0.3, 1)}
)
PICK = Click("rounds", "rate")

_sweep = job(sweep_rates, "Boosting at ten rates")


def view(s: Values) -> View:
    data, spec = common.load_data(s), common.spec_of(s)
    if not len(data.validation):
        raise CannotFit("This table is too small to hold out validation rows. Choose a larger one.")
    rounds, notices = affordable(common.MOST_ROUNDS, len(RATES) * round_cost(data, spec))
    try:
        sweep = _sweep(data, replace(spec, rate=1), RATES, rounds)
    except NothingYet:
        sweep = RateSweep(RATES, np.full((len(RATES), rounds + 1), np.nan))
    at = common.play(data, spec, rounds, s.rounds)
    title = common.ERROR_NAMES[s.loss]
    constant = at.model.errors[VALIDATION, 0]
    least = float(np.nanmin(sweep.validation[:, 1:], initial=constant))
    scale = ColorScale(VIRIDIS, least, max(constant, 1.05 * least, 1e-12), title, bar=True)
    here = at.round, s.rate, at.model.errors[VALIDATION, at.round]
    readouts = common.error_readouts(data, at)
    sentence = "The surface fills in from the highest rate down."
    if sweep.finished:
        rates, best, errors = sweep.valley()
        lowest = errors.argmin()
        readouts += [
            Readout("best_rate", "Best of ten rates", rates[lowest], ".2g"),
            Readout("least_error", "Lowest point", errors[lowest]),
        ]
        sentence = (
            f"The lowest point is {show(errors[lowest])}, at rate {rates[lowest]:.2g} and round {best[lowest]:,}. "
            f"At rate 1 the best is {show(errors[-1])}, at round {best[-1]:,}; at rate {rates[0]:g} it is "
            f"{show(errors[0])}, {'and still falling' if best[0] > 0.98 * rounds else f'at round {best[0]:,}'}."
        )
    errors_by_round = common.error_figure(data, s.loss, at)
    return common.round_view(
        Twin(lambda: _map(sweep, scale, here), lambda: _scene(sweep, scale, here)),
        data,
        spec,
        at,
        sentence=sentence,
        readouts=readouts,
        side={"slice": replace(errors_by_round, title=f"The slice at rate {show(s.rate)}", weight=1.4)},
        slots={"distance": s.rate * at.round},
        notices=notices,
    )


def _sampled(sweep: RateSweep) -> tuple[Floats, Floats]:
    """Rounds evenly spaced on the log axis, and the errors there: (rates, COLUMNS)."""
    rounds = np.geomspace(1, sweep.rounds, COLUMNS)
    errors = np.minimum(sweep.validation, 1e37)  # a diverged fit must still go into single precision
    return rounds, np.array([np.interp(rounds, np.arange(len(row)), row) for row in errors])


def _map(sweep: RateSweep, scale: ColorScale, here: tuple[float, float, float]) -> Figure:
    rates, best, _ = sweep.valley()
    layers = [
        Field(_sampled(sweep)[1], (1, sweep.rounds), (RATES[0], RATES[-1]), scale, exact=True),
        Lines(best, rates, "@c1", width=2.5, name="Best round at each rate"),
        Points(best, rates, "@c1", symbol="diamond"),
        Points([here[0]], [here[1]], INK, size=15, name="Your model"),
    ]
    return Figure("Validation error: click to pick a model", rounds_axis(sweep.rounds), RATE_AXIS, layers, click=PICK)


def _scene(sweep: RateSweep, scale: ColorScale, here: tuple[float, float, float]) -> Scene:
    rounds, errors = _sampled(sweep)
    rates, best, least = sweep.valley()
    span = scale.high - scale.low
    top, lift = scale.high + 0.25 * span, 0.03 * span
    traces = [
        surface_trace(rounds, RATES, np.minimum(errors, top).astype(np.float32), replace(scale, bar=False)),
        path_trace(best, rates, np.minimum(least, top) + lift, "@c1", width=7, name="Best round at each rate"),
        dots_trace([here[0]], [here[1]], [min(here[2], top) + lift], "@bad", size=7, name="Your model"),
    ]
    z = Axis("Validation error", (scale.low - 0.1 * span, top + 2 * lift))
    title = "Validation error" + (f", cut off at {show(top)}" if (errors > top).any() else "")
    return Scene(title, rounds_axis(sweep.rounds), RATE_AXIS, z, traces, click=PICK, eye=(1.6, -1.5, 1.0))


TAB = Tab(
    "rates",
    "Rounds × rate",
    view,
    presets=[
        Preset("As a landscape", {"view": "3d"}, "The valley runs along a diagonal: half the rate, twice the rounds."),
        Preset("Stumps", {"depth": 1}, "The valley is deeper and wider: simple trees overfit slowly."),
    ],
)
