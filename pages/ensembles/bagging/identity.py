"""ρσ² + (1 − ρ)σ²/B, beside measured variances."""

from textwrap import dedent

import numpy as np

from components.colors import ACCENT, BAD, INK, TINT, ColorScale, evenly, faded, series_color
from components.figures import Axis, Click, Figure, Scene, dots_trace, path_trace, surface_trace
from components.layers import Field, Labels, Layer, Lines, Points, Rule, contours
from models.arrays import Floats
from models.bagging import LEARNERS, MEMBERS, PLACES, SETS, Spread, spread_at, variance_share
from models.grid import Grid
from pages.ensembles.bagging.common import BAGGED, BAGS_AXIS, NAMES, repeats_of, repeats_source, wave_script
from services.lab import Challenge, Preset, Tab
from services.settings import Choice, Number, Values
from services.stages import stage
from services.view import Readout, Twin, View, show

_spread = stage(spread_at)
_SIZES = np.arange(1, MEMBERS + 1)
_GRID = Grid((1, MEMBERS), (0, 1), 2 * MEMBERS - 1)
_SURFACE = variance_share(_GRID.mesh[1], _GRID.mesh[0])
_LEVELS = (0.1, 0.25, 0.5, 0.75)
_RHO, _SHARE = Axis("Correlation ρ", (-0.04, 1), grid=False), Axis("Variance / σ²", (0, 1.2))
_COLORS = dict(zip(LEARNERS, map(series_color, (0, 1, 2)), strict=True))
_TITLE = "Variance of the mean, as a share of σ²"


def view(s: Values) -> View:
    place, fresh = int(np.abs(PLACES - s.x).argmin()), s.draw == "fresh"
    members = {learner: repeats_of(s, learner, fresh=fresh).members[..., place] for learner in LEARNERS}
    spreads = {learner: _spread(each) for learner, each in members.items()}
    ours = spreads[s.learner]
    measured, naive = float(ours.variances[s.bags - 1]), ours.sigma2 / s.bags
    formula = ours.sigma2 * float(variance_share(ours.rho, s.bags))
    cause = "Each fit has its own rows, so they are independent" if fresh else "The fits share one training set"
    return View(
        Twin(lambda: _map(spreads, s.bags), lambda: _scene(spreads, s.bags)),
        sentence=f"{cause}: ρ = {show(ours.rho, '.2f')} at x = {PLACES[place]:.2f}. The mean of {s.bags} has variance "
        f"{show(measured)}, which is {measured / naive:.1f} times σ²/B.",
        readouts=[
            Readout("rho", "Correlation ρ", ours.rho, ".2f"),
            Readout("sigma2", "One fit's σ²", ours.sigma2),
            Readout("floor", "Floor ρσ²", ours.rho * ours.sigma2, ".4f"),
            Readout("measured", "Measured", measured, ".4f"),
            Readout("formula", "By the identity", formula, ".4f"),
            Readout("independent", "σ²/B", naive, ".4f"),
        ],
        side={"variance": _against_size(ours, s.bags), "pair": _pair(members[s.learner], _COLORS[s.learner])},
        equation=r"\text{Var}=\rho\sigma^2+\frac{1-\rho}{B}\sigma^2 \qquad "
        r"=«rho»\cdot«sigma2»+\frac{«unshared»}{«bags»}\cdot«sigma2»=«formula»",
        slots={"sets": SETS, "unshared": show(1 - ours.rho, ".2f"), "place": show(PLACES[place], ".2f")},
        data=lambda: {f"fit_{number}": each for number, each in enumerate(members[s.learner].T, 1)},
        script=lambda: _script(s, place, fresh),
    )


def _map(spreads: dict[str, Spread], bags: int) -> Figure:
    layers: list[Layer] = [
        Field(_SURFACE, _GRID.x_range, _GRID.y_range, ColorScale(TINT, 0, 1, "Variance / σ²", bar=True)),
        contours(_GRID, _SURFACE, _LEVELS, faded(INK, 0.4), width=1),
        Labels([MEMBERS - 2] * len(_LEVELS), _LEVELS, [f"{level:g}" for level in _LEVELS], size=11),
        Rule(x=bags, color=ACCENT),
    ]
    lines = []
    for learner, spread in spreads.items():
        color, share = _COLORS[learner], spread.variances[bags - 1] / spread.sigma2
        layers += [
            Lines([1, MEMBERS], [spread.rho] * 2, color, width=2.5, name=NAMES[learner]),
            Points([bags], [spread.rho], color, size=12, notes=f"Measured {share:.3f}"),
        ]
        lines.append(f"{NAMES[learner]}: formula {variance_share(spread.rho, bags):.2f}, measured {share:.2f}")
    layers.append(Labels([MEMBERS / 2], [0.88], ["\n".join(lines)], bold=True))
    sizes = Axis(BAGS_AXIS.title, (1, MEMBERS + 1), grid=False)
    return Figure(_TITLE, sizes, _RHO, layers, click=Click("bags"))


def _scene(spreads: dict[str, Spread], bags: int) -> Scene:
    scale = ColorScale(evenly("@neutral", ACCENT), 0, 1)
    sheet = _SURFACE[::4, ::2].astype(np.float32), _SURFACE[-1:, ::2].astype(np.float32)
    traces = [surface_trace(_SIZES, np.append(_GRID.y[::4], 1), np.vstack(sheet), scale, opacity=0.75)]
    for learner, spread in spreads.items():
        rho, shares, color = np.full(MEMBERS, spread.rho), spread.variances / spread.sigma2, _COLORS[learner]
        traces.append(dots_trace(_SIZES, rho, shares, color, size=3.5, name=f"{NAMES[learner]}, measured"))
        traces.append(path_trace([bags] * 2, rho[:2], [0, shares[bags - 1]], color))
    return Scene(_TITLE, BAGS_AXIS, _RHO, _SHARE, traces, eye=(1.6, -1.4, 0.7))


def _against_size(spread: Spread, bags: int) -> Figure:
    layers = [
        Rule(x=bags, color=ACCENT),
        Lines(_SIZES, 1 / _SIZES, BAD, dash="dash", name="σ²/B"),
        Points(_SIZES, spread.variances / spread.sigma2, BAGGED, size=5, name="Measured"),
        Lines(_SIZES, variance_share(spread.rho, _SIZES), INK, width=1.5),
    ]
    return Figure("The identity (solid) against σ²/B", BAGS_AXIS, _SHARE, layers, click=Click("bags"), weight=1.2)


def _pair(members: Floats, color: str) -> Figure:
    first, second = members[:, :2].T
    low, high = np.floor(2 * members[:, :2].min()) / 2, np.ceil(2 * members[:, :2].max()) / 2
    dots = Points(first, second, faded(color, 0.5), size=5)
    return Figure("One dot for each training set", Axis("Fit 1 at x", (low, high)), Axis("Fit 2", (low, high)), [dots])


def _script(s: Values, place: int, fresh: bool) -> str:
    body = f"""
        at_x, B = members[:, :, {place}], {s.bags}  # at x = {PLACES[place]:.2f}
        covariance = np.cov(at_x.T, bias=True)  # across the training sets
        sigma2 = covariance.diagonal().mean()
        rho = covariance[~np.eye(len(covariance), dtype=bool)].mean() / sigma2
        print("sigma2:", sigma2)
        print("rho:", rho)
        print("formula:", rho * sigma2 + (1 - rho) * sigma2 / B)
        groups = [at_x[:, first : first + B] for first in range(0, len(covariance) - B + 1, B)]
        print("measured:", np.mean([group.mean(axis=1).var() for group in groups]))
    """
    return wave_script("The variance of a mean of correlated fits", s, repeats_source(fresh=fresh) + dedent(body))


_HERE = ("identity",)
SETTINGS = [
    Number("x", "Place x", 0.5, 0, 1, help="Where the fits are read, to the nearest 0.01.", tabs=_HERE),
    Choice(
        "draw",
        "Each fit gets",
        "bootstrap",
        {"bootstrap": "A resample", "fresh": "New rows"},
        help="A bootstrap sample of one training set, or a whole new set, which only a simulation can afford.",
        tabs=_HERE,
    ),
]

TAB = Tab(
    "identity",
    "The floor",
    view,
    presets=[
        Preset("The surface", {"view": "3d"}, "The measured dots lie on it. It flattens at the height ρ."),
        Preset("Independent fits", {"draw": "fresh"}, "With new rows for each fit, ρ is 0 and σ²/B holds."),
        Preset(
            "No bell curve needed",
            {"draw": "fresh", "learner": "stump", "x": 0.12, "bags": 2},
            "The dots fall in clumps and B is only 2, yet the variance halves.",
        ),
    ],
    challenges=[
        Challenge(
            "Bring the variance of the mean under a twentieth of σ².",
            free=("draw", "bags", "learner"),
            solved=lambda r: r.measured < r.sigma2 / 20,
            solution={"draw": "fresh", "bags": MEMBERS},
            hint="No number of samples gets under ρσ². What sets ρ?",
            explanation="Resamples of one training set stay correlated. Only new rows remove the floor; a random "
            "forest lowers it.",
        )
    ],
)
