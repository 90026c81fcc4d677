"""Which pairs of η and β converge, which oscillate and which diverge."""

from textwrap import dedent

import numpy as np

from components.colors import INK, ColorScale, evenly, series_color
from components.descent_picture import Runner, paths_figure, per_step_figure
from components.figures import Axis, Click, Figure
from components.layers import Boxes, Field, Handle, Layer, Lines, Points
from components.scripts import script
from models.arrays import Floats
from models.descent import (
    DIVERGING,
    FATES,
    OSCILLATING,
    Run,
    StabilityMap,
    fastest_momentum,
    map_stability,
    overshoot_limit,
    stability_limit,
)
from models.loss_surfaces import sharpest_curvature
from models.optimizers import make_rule
from pages.networks.optimizers.course import ETA_RANGE, MOST_BETA, is_bowl, run, surface_source, terrain_of
from services.lab import Challenge, Preset, Question, Tab
from services.settings import Values
from services.stages import stage
from services.view import Readout, View, show

STEPS = 200
ETAS, BETAS = np.geomspace(*ETA_RANGE, 84), np.linspace(0, MOST_BETA, 34)
_HUES = np.array([2, 0, 5])  # of the series colours, for each fate
_MOST_DECADES = 24  # a fall in the loss that gets the full colour

_map = stage(map_stability)


def view(s: Values) -> View:
    terrain, start = terrain_of(s), (s.x0, s.y0)
    curvature = sharpest_curvature(terrain.surface)
    chosen = run(terrain.surface, make_rule("momentum", s.eta_momentum, s.beta), start, STEPS)
    runs = _map(terrain.surface, start, ETAS, BETAS, STEPS)
    runner = Runner("The run", series_color(_HUES[chosen.fate]), "circle", chosen, STEPS)
    limit, final = float(stability_limit(curvature, s.beta)), float(chosen.loss[-1])
    small = {"layout": {"showlegend": False}, "click": Click("x0", "y0")}
    return View(
        _figure(s, runs, chosen.loss[0], curvature),
        sentence=_sentence(s, chosen, limit),
        readouts=[
            Readout("loss_momentum", "Final loss", None if np.isnan(final) else final),
            Readout("eta_limit_momentum", "Limit at this β", limit),
            Readout("eta_limit", "Limit at β = 0", stability_limit(curvature)),
            Readout("fate", "The run is", FATES[chosen.fate]),
        ],
        side={
            "path": paths_figure(
                "Its path", terrain, [runner], [Handle(*start, ("x0", "y0"), INK)], weight=1.2, **small
            ),
            "loss": per_step_figure("Its loss", "Loss", (1e-16, 1e4), STEPS, [(runner, chosen.loss)]),
        },
        equation=r"v\leftarrow «beta»\,v+g\qquad w\leftarrow w-«eta_momentum»\,v"
        r"\qquad \text{stable if }\eta<\frac{2(1+\beta)}{\lambda_{\max}}=«eta_limit_momentum»",
        slots={
            "n_runs": runs.fate.size,
            "n_steps": STEPS,
            "curvature": curvature,
            "overshoot": overshoot_limit(curvature, s.beta),
            "root_beta": s.beta**0.5,
        },
        marks={"eta_momentum": {limit: "limit"}},
        data=lambda: {
            "eta": np.tile(ETAS, len(BETAS)),
            "beta": np.repeat(BETAS, len(ETAS)),
            "fate": np.array(FATES)[runs.fate.ravel()],
            "final_loss": runs.final_loss.ravel(),
        },
        script=lambda: _script(s),
    )


def _strength(runs: StabilityMap, first_loss: float) -> Floats:
    """From 0 to 1, by the decades that the loss has fallen. The root gives the first few of them room."""
    with np.errstate(all="ignore"):
        decades = np.nan_to_num(np.log10(first_loss / runs.final_loss))
    return np.where(runs.fate == DIVERGING, 0.4, np.sqrt(np.clip(decades / _MOST_DECADES, 0, 1)))


def _figure(s: Values, runs: StabilityMap, first_loss: float, curvature: float) -> Figure:
    scale = ColorScale(evenly("@ink/0.12", "@ink/0.95"), 0, 1)
    betas = np.linspace(0, 1, 100) ** 2
    layers: list[Layer] = [
        Field(_strength(runs, first_loss), ETA_RANGE, (0, MOST_BETA), scale, smooth=False, classes=_HUES[runs.fate]),
        *(
            Boxes([], [], [], [], series_color(hue), name=fate.capitalize())
            for hue, fate in zip(_HUES, FATES, strict=True)
        ),
        Lines(stability_limit(curvature, betas), betas, name="Limit", hover=False),
        Lines(
            overshoot_limit(curvature, betas[:-1]),
            betas[:-1],
            width=1.5,
            dash="dash",
            name="Overshooting begins",
            hover=False,
        ),
    ]
    if is_bowl(s):
        eta, beta = fastest_momentum(s.kappa)
        layers.append(Points([eta], [beta], "#ffd23f", symbol="star", size=16, name="Fastest in theory"))
    layers.append(Handle(s.eta_momentum, s.beta, ("eta_momentum", "beta"), INK))
    x = Axis("Rate η", ETA_RANGE, log=True, grid=False)
    y = Axis("Momentum β", (-0.01, 1), grid=False)
    title = "Click a run. The stronger the colour, the lower its final loss"
    return Figure(title, x, y, layers, click=Click("eta_momentum", "beta"))


def _sentence(s: Values, chosen: Run, limit: float) -> str:
    opening = f"With η = {show(s.eta_momentum)} and β = {show(s.beta)} the run"
    if chosen.fate == DIVERGING:
        return f"{opening} diverged at step {chosen.diverged_at}. The limit for this β is {show(limit)}."
    ending = f"in {STEPS} steps its loss goes from {show(chosen.loss[0])} to {show(chosen.loss[-1])}"
    if s.eta_momentum > limit:
        return f"{opening} is above the limit of {show(limit)}, so it cannot settle in the lowest point: {ending}."
    return f"{opening} {'swings to and fro' if chosen.fate == OSCILLATING else 'does not oscillate'}, and {ending}."


def _script(s: Values) -> str:
    body = f"""\
        w, v = np.array([{s.x0}, {s.y0}]), 0
        for _ in range({STEPS}):
            v = {s.beta} * v + loss_and_gradient(*w)[1]
            w = w - {s.eta_momentum} * v
        print("loss_momentum:", loss_and_gradient(*w)[0])
    """
    return script("One run of gradient descent with momentum", "", "\n" + surface_source(s) + dedent(body))


TAB = Tab(
    "stability",
    "Map of η and β",
    view,
    presets=[
        Preset(
            "Plain SGD, zig-zagging",
            {"eta_momentum": 0.09, "beta": 0},
            "The bottom row is SGD: smooth, then zig-zag, then lost.",
        ),
        Preset(
            "Safe beyond SGD's limit", {"eta_momentum": 0.13, "beta": 0.45}, "Momentum moves the limit to the right."
        ),
        Preset("Too little friction", {"beta": 0.99}, "The ball is still ringing at the end."),
        Preset(
            "No longer a bowl",
            {"surface": "rosenbrock"},
            "The lines hold near the minimum. On the way there, the curvature differs.",
        ),
    ],
    challenges=[
        Challenge(
            "On a bowl with κ = 200, reach a loss under 10⁻¹⁰.",
            start={"kappa": 200, "eta_momentum": 0.005, "beta": 0},
            free=("eta_momentum", "beta"),
            solved=lambda r: r.loss_momentum is not None and r.loss_momentum < 1e-10,
            solution={"eta_momentum": 0.015, "beta": 0.78},
            hint="No run that avoids oscillating is fast enough.",
            explanation="The steps that SGD needs grow like κ, and those of well-tuned momentum like √κ.",
        )
    ],
    questions=[
        Question(
            "At η = 0.15, plain SGD diverges on this bowl. What happens when momentum β = 0.7 is added?",
            ("It diverges sooner", "It diverges later", "It converges"),
            answer=2,
            before={"eta_momentum": 0.15, "beta": 0},
            after={"beta": 0.7},
            holds=lambda before, after: before.fate == "diverging" and after.loss_momentum < 1e-10,
            explanation="Successive gradients across the valley point opposite ways, so they partly cancel in the "
            "velocity.",
        )
    ],
)
