"""What both tabs share: the surfaces to race on, and the settings."""

from dataclasses import dataclass
from typing import Any

from components.descent_picture import Terrain
from models.descent import Point, descend
from models.grid import Grid, Range
from models.loss_surfaces import BOWL, MINIMA, PLATEAU, ROSENBROCK, SADDLE, Surface, bowl
from models.optimizers import OPTIMIZERS
from services.settings import Choice, Integer, Number, Player, Setting, Values
from services.stages import stage

MOST_STEPS = 1000
ETA_RANGE, MOST_BETA = (1e-5, 2.0), 0.99
_WINDOW = (-7.0, 7.0), (-5.0, 5.0)

run = stage(descend)


@dataclass(frozen=True)
class Course:
    title: str
    kind: int
    formula: str  # LaTeX
    source: str  # the body of `loss_and_gradient(w1, w2)` in the exported script
    start: Point
    rates: tuple[float, float, float, float]  # in the order of OPTIMIZERS
    steps: int
    top: float  # of the picture's heights
    window: tuple[Range, Range] = _WINDOW
    power: float = 0.5  # of the loss, for evenly spaced contours
    eye: tuple[float, float, float] = (0.75, -1.65, 1.15)


_BOWL_RATES = 0.05, 0.01, 0.1, 0.3

COURSES = {
    "bowl": Course(
        "Bowl",
        BOWL,
        r"\tfrac12(«kappa»\,w_1^2+w_2^2)",
        "return ({kappa} * w1**2 + w2**2) / 2, np.array([{kappa} * w1, w2])",
        (-4, 4),
        _BOWL_RATES,
        60,
        250,
    ),
    "rotated": Course(
        "Rotated bowl",
        BOWL,
        r"\tfrac12(«kappa»\,u^2+v^2),\ (u,v)=w\text{ turned by }«angle»^\circ",
        "cos, sin = np.cos(np.radians({angle})), np.sin(np.radians({angle}))\n"
        "u, v = cos * w1 + sin * w2, cos * w2 - sin * w1\n"
        "return ({kappa} * u**2 + v**2) / 2, {kappa} * u * np.array([cos, sin]) + v * np.array([-sin, cos])",
        (-4, 4),
        _BOWL_RATES,
        60,
        250,
        eye=(1.2, -1.35, 1.15),
    ),
    "rosenbrock": Course(
        "Rosenbrock",
        ROSENBROCK,
        r"(1-w_1)^2+100\,(w_2-w_1^2)^2",
        "gap = w2 - w1**2\nreturn (1 - w1) ** 2 + 100 * gap**2, np.array([-2 * (1 - w1) - 400 * w1 * gap, 200 * gap])",
        (-1.5, 2.6),
        (0.001, 0.001, 0.01, 0.3),
        600,
        600,
        ((-2.8, 2.8), (-1.0, 3.0)),
        power=0.35,
        eye=(0.45, -1.2, 1.7),
    ),
    "saddle": Course(
        "Saddle",
        SADDLE,
        r"\tfrac12 w_1^2+\tfrac1{20}(w_2^2-9)^2",
        "return w1**2 / 2 + (w2**2 - 9) ** 2 / 20, np.array([w1, w2 * (w2**2 - 9) / 5])",
        (-5, 0.0001),
        (0.05, 0.01, 0.05, 0.1),
        80,
        18,
        eye=(1.45, -0.75, 1.35),
    ),
    "plateau": Course(
        "Plateau",
        PLATEAU,
        r"4\,(1-e^{-(w_1^2+w_2^2)/4})",
        "fall = -(w1**2 + w2**2) / 4\nreturn -4 * np.expm1(fall), 2 * np.exp(fall) * np.array([w1, w2])",
        (-4.5, 2.5),
        (0.3, 0.1, 0.05, 0.1),
        120,
        4,
        power=1,
        eye=(0.8, -1.2, 1.55),
    ),
    "minima": Course(
        "Several minima",
        MINIMA,
        r"\tfrac1{10}(w_1^2+w_2^2)+\sin^2w_1+\sin^2w_2",
        "w = np.array([w1, w2])\nreturn (w**2 / 10 + np.sin(w) ** 2).sum(), w / 5 + np.sin(2 * w)",
        (-6, 4.2),
        (0.1, 0.05, 0.05, 0.3),
        120,
        8,
        power=0.7,
        eye=(0.7, -1.3, 1.5),
    ),
}


def surface_of(s: Values) -> Surface:
    kind = COURSES[s.surface].kind
    return bowl(s.kappa, s.angle if s.surface == "rotated" else 0) if kind == BOWL else Surface(kind)


def terrain_of(s: Values) -> Terrain:
    """The window grows to hold a start that was typed outside it."""
    course = COURSES[s.surface]
    across, up = ((min(low, at), max(high, at)) for (low, high), at in zip(course.window, (s.x0, s.y0), strict=True))
    return Terrain(surface_of(s), Grid(across, up, 141), course.top, course.power)


def surface_source(s: Values) -> str:
    body = COURSES[s.surface].source.format(kappa=s.kappa, angle=s.angle)
    return "\n    ".join(["def loss_and_gradient(w1, w2):", *body.splitlines()]) + "\n\n\n"


def is_bowl(s: Values) -> bool:
    return COURSES[s.surface].kind == BOWL


def _start(s: Values) -> Point:
    """It turns with the bowl, so that a rotation changes nothing but the axes."""
    (u, v), (_, _, cos, sin) = COURSES[s.surface].start, surface_of(s)
    return cos * u - sin * v, sin * u + cos * v


def _rate(key: str, help: str, **more: Any) -> Number:
    index = list(OPTIMIZERS).index(key)
    return Number(
        f"eta_{key}",
        f"{OPTIMIZERS[key]} rate",
        lambda s: COURSES[s.surface].rates[index],
        *ETA_RANGE,
        log=True,
        help=help,
        resets_with=("surface",),
        **more,
    )


_RACE = ("race",)
_ADAPTIVE: dict[str, Any] = {"group": "RMSProp and Adam", "tabs": _RACE}
_RUN: dict[str, Any] = {"group": "The run", "resets_with": ("surface",)}

SETTINGS: list[Setting] = [
    Choice(
        "surface",
        "Surface",
        "bowl",
        {key: course.title for key, course in COURSES.items()},
        help="The loss to minimize.",
        style="select",
    ),
    Number(
        "kappa",
        "Condition κ",
        20,
        1,
        200,
        log=True,
        help="Curvature across the valley over that along it.",
        when=is_bowl,
    ),
    Number(
        "angle",
        "Rotation",
        45,
        0,
        90,
        unit="°",
        help="Turns the bowl, and the start with it.",
        when=lambda s: s.surface == "rotated",
    ),
    _rate("sgd", "Each step is η times the gradient.", tabs=_RACE),
    _rate("momentum", "Each step is η times the velocity."),
    Number("beta", "Momentum β", 0.9, 0, MOST_BETA, help="The share of the velocity that is kept. At 0 this is SGD."),
    _rate("rmsprop", "About how far each weight moves in a step.", **_ADAPTIVE),
    Number("rho", "RMSProp ρ", 0.9, 0, 0.999, help="How slowly it forgets squared gradients.", **_ADAPTIVE),
    _rate("adam", "How far each weight moves in the first step.", **_ADAPTIVE),
    Number("beta1", "Adam β₁", 0.9, 0, MOST_BETA, help="How slowly it forgets gradients.", **_ADAPTIVE),
    Number("beta2", "Adam β₂", 0.999, 0, 0.9999, help="How slowly it forgets squared gradients.", **_ADAPTIVE),
    Number("x0", "Start w₁", lambda s: _start(s)[0], *_WINDOW[0], help="A click on the contours sets it too.", **_RUN),
    Number("y0", "Start w₂", lambda s: _start(s)[1], *_WINDOW[1], help="A click on the contours sets it too.", **_RUN),
    Integer(
        "steps",
        "Steps",
        lambda s: COURSES[s.surface].steps,
        1,
        MOST_STEPS,
        log=True,
        help="The length of the race.",
        tabs=_RACE,
        **_RUN,
    ),
    Number(
        "noise",
        "Gradient noise",
        0,
        0,
        10,
        help="Its standard deviation. All four meet the same noise.",
        tabs=_RACE,
        group="Noise",
    ),
    Integer(
        "seed",
        "Seed",
        0,
        0,
        9999,
        help="Another draw of the noise.",
        when=lambda s: s.noise > 0,
        tabs=_RACE,
        group="Noise",
    ),
    Player("step", "Step", MOST_STEPS, 0, MOST_STEPS, help="How many steps are shown.", tabs=_RACE),
]
