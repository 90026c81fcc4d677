"""Four update rules race down one surface."""

from collections.abc import Mapping
from textwrap import dedent

import numpy as np

from components.colors import INK, class_symbol, series_color
from components.descent_picture import Runner, paths_figure, paths_scene, per_step_figure
from components.figures import Click
from components.layers import Handle, Labels
from components.scripts import script
from models.descent import overshoot_limit, stability_limit
from models.loss_surfaces import sharpest_curvature
from models.optimizers import OPTIMIZERS, make_rule
from pages.networks.optimizers.course import COURSES, MOST_STEPS, is_bowl, run, surface_source, terrain_of
from services.lab import Challenge, Preset, Question, Tab
from services.settings import Values
from services.view import Readout, Twin, View, show

Runners = Mapping[str, Runner]

_SET_START = Click("x0", "y0")


def view(s: Values) -> View:
    terrain, course, step = terrain_of(s), COURSES[s.surface], min(s.step, s.steps)
    curvature = sharpest_curvature(terrain.surface)
    limit, momentum_limit = float(stability_limit(curvature)), float(stability_limit(curvature, s.beta))
    constants = {"sgd": (), "momentum": (s.beta,), "rmsprop": (0, s.rho), "adam": (s.beta1, s.beta2)}
    runners = {}
    for index, (key, name) in enumerate(OPTIMIZERS.items()):
        rule = make_rule(key, getattr(s, f"eta_{key}"), *constants[key])
        # Always to the end, so that a run's fate does not depend on how much of it is shown
        whole = run(terrain.surface, rule, (s.x0, s.y0), MOST_STEPS, s.noise, s.seed)
        runners[key] = Runner(
            name, series_color(index), class_symbol(index), whole, step, broad=key in ("sgd", "rmsprop")
        )
    field, sgd = list(runners.values()), runners["sgd"]
    start = [Handle(s.x0, s.y0, ("x0", "y0"), INK), Labels([s.x0], [s.y0], ["Start"], shift=(0, 21), bold=True)]
    title = f"{course.title}: click to set the start"
    losses = [(each, each.run.loss[: step + 1]) for each in field]
    strides = [(each, np.hypot(*np.diff(each.run.path[: step + 1], axis=0).T)) for each in field]
    return View(
        Twin(
            lambda: paths_figure(title, terrain, field, start, click=_SET_START),
            lambda: paths_scene(title, terrain, field, click=_SET_START, eye=course.eye),
        ),
        sentence=_sentence(s, runners, step, curvature),
        readouts=[
            *(Readout(f"loss_{key}", f"{each.name} loss", _loss(each)) for key, each in runners.items()),
            Readout("eta_limit", "SGD's limit", limit),
            *([Readout("sgd_diverged_at", "Diverged at", sgd.run.diverged_at)] if sgd.diverged else []),
        ],
        side={
            "loss": per_step_figure("Loss", "Loss", (1e-8, 1e4), s.steps, losses, weight=1.25),
            "stride": per_step_figure("Length of each step", "Distance", (1e-4, 20), s.steps, strides),
        },
        equation=rf"L(w)={course.formula}\qquad \eta_{{\text{{SGD}}}}=«eta_sgd»"
        r"\qquad \text{limit}=\frac{2}{\lambda_{\max}}=\frac{2}{«curvature»}=«eta_limit»",
        slots={
            "curvature": curvature,
            "half_limit": float(overshoot_limit(curvature)),
            "factor": 1 - s.eta_sgd * curvature,
            "momentum_limit": momentum_limit,
            "build_up": 1 / (1 - s.beta),
            "first_v": 1 - s.beta1,
            "first_s": f"{1 - s.beta2:.3g}",
            "uncorrected": (1 - s.beta1) / (1 - s.beta2) ** 0.5,
            "beta2_text": f"{s.beta2:.4g}",
        },
        marks={"eta_sgd": {limit: "limit"}, "eta_momentum": {momentum_limit: "limit"}},
        last_step=s.steps,
        data=lambda: _columns(runners, s.steps),
        script=lambda: _script(s, step),
    )


def _loss(runner: Runner) -> float | None:
    loss = float(runner.run.loss[runner.step])
    return None if np.isnan(loss) else loss


def _sentence(s: Values, runners: Runners, step: int, curvature: float) -> str:
    if step == 0:
        return f"All four start at a loss of {show(_loss(runners['sgd']))}. Press play."
    if not runners["sgd"].run.gradient[0].any() and not s.noise:
        return "The gradient is exactly zero at the start, so no rule moves. Start elsewhere, or add gradient noise."
    lost = [
        f"{each.name} {'diverged' if each.diverged else 'will diverge'} at step {each.run.diverged_at}: "
        f"{_cause_of_divergence(s, key, curvature)}."
        for key, each in runners.items()
        if each.run.diverged_at is not None
    ]
    racing = sorted((each for each in runners.values() if not each.diverged), key=lambda each: each.run.loss[step])
    standing = (
        [f"After {step} step{'s' * (step > 1)} {racing[0].name} leads, with a loss of {show(_loss(racing[0]))}."]
        if racing
        else []
    )
    return " ".join([*lost, *standing] if lost else [*standing, _sgd_story(s, runners["sgd"], curvature)])


def _cause_of_divergence(s: Values, key: str, curvature: float) -> str:
    limit = float(stability_limit(curvature, s.beta if key == "momentum" else 0))
    if key in ("sgd", "momentum") and getattr(s, f"eta_{key}") > limit:
        return f"its rate is above the limit of {show(limit)}"
    if key == "adam" and s.beta2 < s.beta1**2:  # only then is v/√s unbounded
        return "with β₂ under β₁², it divides a long memory of gradients by a short one"
    return "its rate is too high for this start"


def _sgd_story(s: Values, sgd: Runner, curvature: float) -> str:
    if s.noise:
        return "With noise and a fixed rate, no rule comes to rest: each wanders, the more widely the higher its rate."
    if is_bowl(s):
        if curvature > 1 and np.allclose(
            sgd.run.gradient[0], sgd.run.path[0], rtol=0, atol=1e-12
        ):  # its curvature is 1
            return "SGD starts on the valley floor, so it never meets the steep walls that set its limit."
        return _sgd_on_a_bowl(s.eta_sgd, round(1 - s.eta_sgd * curvature, 12))
    loss, slope = sgd.run.loss[sgd.step], np.hypot(*sgd.run.gradient[sgd.step])
    if s.eta_sgd > stability_limit(curvature):
        return "SGD's rate is above its limit, so it cannot settle in the lowest point."
    if loss < 1e-4:
        return "SGD has reached the lowest point."
    if s.surface == "minima" and slope < 1e-2:
        return f"SGD has settled where the ground is level, at a loss of {show(loss)}: it cannot see the lower valleys."
    return f"SGD is at {show(loss)}, where the slope is {show(slope)}: its next step is {show(s.eta_sgd * slope)} long."


def _sgd_on_a_bowl(eta: float, factor: float) -> str:
    """Each step multiplies the distance from the valley floor by `factor`."""
    if factor < -1:
        return f"SGD is just above its limit: each step lands {-factor:.6g} times as far from the valley floor."
    if factor == -1:
        return "SGD is exactly at its limit, and bounces between the walls for ever."
    if factor < 0:
        return f"SGD zig-zags: each step lands across the valley, {-factor:.3g} times as far from the floor."
    across = "lands on the valley floor in one step" if factor == 0 else "sinks smoothly into the valley"
    return f"SGD {across}, and each step covers {100 * eta:.3g}% of the way that is left along it."


def _columns(runners: Runners, steps: int) -> dict[str, np.ndarray]:
    columns: dict[str, np.ndarray] = {"step": np.arange(steps + 1)}
    for key, each in runners.items():
        w1, w2 = each.run.path[: steps + 1].T
        columns |= {f"w1_{key}": w1, f"w2_{key}": w2, f"loss_{key}": each.run.loss[: steps + 1]}
    return columns


def _script(s: Values, step: int) -> str:
    body = f"""\
        noise = {s.noise} * np.random.default_rng({s.seed}).standard_normal(({step}, 2))

        for name in ("sgd", "momentum", "rmsprop", "adam"):
            w, v, s = np.array([{s.x0}, {s.y0}]), 0, 0
            for t in range(1, {step} + 1):
                g = loss_and_gradient(*w)[1] + noise[t - 1]
                if name == "sgd":
                    w = w - {s.eta_sgd} * g
                elif name == "momentum":
                    v = {s.beta} * v + g
                    w = w - {s.eta_momentum} * v
                elif name == "rmsprop":
                    s = {s.rho} * s + (1 - {s.rho}) * g**2
                    w = w - {s.eta_rmsprop} * g / (np.sqrt(s) + 1e-8)
                else:
                    v = {s.beta1} * v + (1 - {s.beta1}) * g
                    s = {s.beta2} * s + (1 - {s.beta2}) * g**2
                    w = w - {s.eta_adam} * (v / (1 - {s.beta1}**t)) / (np.sqrt(s / (1 - {s.beta2}**t)) + 1e-8)
            print(f"loss_{{name}}:", loss_and_gradient(*w)[0])
    """
    return script("SGD, momentum, RMSProp and Adam on one surface", "", "\n" + surface_source(s) + dedent(body))


TAB = Tab(
    "race",
    "The race",
    view,
    presets=[
        Preset(
            "Zig-zag",
            {"eta_sgd": 0.093},
            "Between half of the limit and the limit, SGD overshoots and still converges.",
        ),
        Preset("Over the limit", {"eta_sgd": 0.11}, "Each overshoot is larger than the last."),
        Preset(
            "Turn the bowl",
            {"surface": "rotated"},
            "SGD and momentum end with the same losses. RMSProp and Adam do not.",
        ),
        Preset(
            "A curved valley", {"surface": "rosenbrock"}, "The walls cap SGD's rate, and the floor is nearly level."
        ),
        Preset(
            "Stall on a saddle",
            {"surface": "saddle", "view": "3d"},
            "Press play: SGD runs down the ridge and waits in the pass.",
        ),
        Preset(
            "Cross a plateau", {"surface": "plateau"}, "RMSProp and Adam keep their stride however faint the slope."
        ),
        Preset(
            "Roll out of a dip",
            {"surface": "minima", "view": "3d"},
            "Momentum coasts past the valley in which SGD stops.",
        ),
        Preset(
            "Noisy gradients", {"noise": 3, "steps": 300}, "Every loss levels off. Lower a rate, and its level falls."
        ),
    ],
    challenges=[
        Challenge(
            "Bring SGD's loss under 0.001 in the 60 steps.",
            free=("eta_sgd",),
            solved=lambda r: r.loss_sgd is not None and r.loss_sgd < 1e-3,
            solution={"eta_sgd": 0.09},
            hint="The slow direction is along the valley. How close to the limit dare you go?",
            explanation="A little zig-zag is a fair price for speed along the floor. The best rate, 2/(κ + 1), lies "
            "just under the limit.",
        ),
        Challenge(
            "Make momentum beat a loss of 10⁻⁸ in the 60 steps, which no rate of SGD can.",
            free=("eta_momentum", "beta"),
            solved=lambda r: r.loss_momentum is not None and r.loss_momentum < 1e-8,
            solution={"eta_momentum": 0.1, "beta": 0.5},
            hint="At β = 0.9 the ball rings for a long time. Add friction, then raise the rate.",
            explanation="Once both directions oscillate, the error shrinks by √β in each step whatever the curvature. "
            "So the best β is the lowest at which they both still do.",
        ),
    ],
    questions=[
        Question(
            "The bowl and the start are turned by 45° together. Whose final loss changes?",
            ("Nobody's", "That of SGD and momentum", "That of RMSProp and Adam", "Everybody's"),
            answer=2,
            before={"surface": "rotated", "angle": 0},
            after={"angle": 45},
            holds=lambda before, after: (
                [
                    bool(np.isclose(getattr(before, f"loss_{key}"), getattr(after, f"loss_{key}"), rtol=1e-6))
                    for key in OPTIMIZERS
                ]
                == [True, True, False, False]
            ),
            explanation="They scale each weight on its own, which can undo a stretch only if it lies along the axes.",
        )
    ],
)
