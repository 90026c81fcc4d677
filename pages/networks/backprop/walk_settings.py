"""The small network of the walk-through: each of its numbers is a setting."""

from dataclasses import dataclass

import numpy as np

from models.arrays import Floats
from models.network.network import Architecture, Network, initialize
from services.settings import Choice, Integer, Number, Player, Setting, Values

WIDTH = 2
LIMIT = 4  # of a weight's slider
SUB, SUP = str.maketrans("0123", "₀₁₂₃"), str.maketrans("0123", "⁰¹²³")
# For each layer and unit: its two weights, then its bias
OPENING = [
    [(0.6, -0.5, 0.1), (0.3, 0.9, -0.3)],
    [(-1.2, 0.7, 0.2), (0.6, -0.9, -0.1)],
    [(-1.1, -0.8, 0.3), (0.5, 1.3, 0.1)],
]


@dataclass(frozen=True)
class Place:
    """Of one parameter, counted from 0. The bias comes after a unit's weights."""

    layer: int
    unit: int
    source: int

    @property
    def is_bias(self) -> bool:
        return self.source == WIDTH

    @property
    def name(self) -> str:
        return (
            f"b{self.layer + 1}_{self.unit + 1}"
            if self.is_bias
            else f"w{self.layer + 1}_{self.unit + 1}{self.source + 1}"
        )

    @property
    def symbol(self) -> str:
        head, tail = self.name.split("_")
        return head.translate(SUP) + tail.translate(SUB)

    def of(self, architecture: Architecture, theta: Floats) -> Floats:
        """A view of this one number in θ, or in a gradient."""
        W, b, _ = architecture.split(theta)[self.layer]
        return b[self.unit, ...] if self.is_bias else W[self.unit, self.source, ...]


PLACES = {place.name: place for place in (Place(*index) for index in np.ndindex(len(OPENING), WIDTH, WIDTH + 1))}


def architecture_of(s: Values) -> Architecture:
    return Architecture((WIDTH,) * (s.layers + 1) + (2 if s.output == "softmax" else 1,), s.activation, s.output)


def places_in(s: Values) -> list[Place]:
    units = architecture_of(s).sizes[1:]
    return [place for place in PLACES.values() if place.layer < len(units) and place.unit < units[place.layer]]


def network_of(s: Values) -> Network:
    network = initialize(architecture_of(s))
    for place in places_in(s):
        place.of(network.architecture, network.theta)[...] = getattr(s, place.name)
    return network


def example_of(s: Values) -> tuple[Floats, Floats]:
    target = {"linear": [s.y], "sigmoid": [float(s.label)], "softmax": np.eye(2)[int(s.label)]}[s.output]
    return np.array([[s.x1, s.x2]]), np.array([target])


def _value(place: Place) -> Number:
    return Number(
        place.name,
        f"Value of {place.symbol}",
        OPENING[place.layer][place.unit][place.source],
        -LIMIT,
        LIMIT,
        help="Every number that depends on it follows.",
        when=lambda s: s.edit == place.name,
    )


def _title(place: Place) -> str:
    route = f"unit {place.unit + 1}" if place.is_bias else f"{place.source + 1} → {place.unit + 1}"
    return f"{place.symbol}: layer {place.layer + 1}, {route}"


SETTINGS: list[Setting] = [
    Integer("layers", "Hidden layers", 1, 1, 2, help="With two, δ is passed back twice.", group="Network and example"),
    Choice(
        "edit",
        "Follow",
        "w1_11",
        {name: _title(place) for name, place in PLACES.items()},
        help="The weight or bias to edit and to follow. A click on its edge does the same.",
        style="select",
        narrow=lambda s: {place.name: _title(place) for place in places_in(s)},
    ),
    *map(_value, PLACES.values()),
    Number(
        "rate",
        "Learning rate η",
        0.5,
        0.01,
        30,
        log=True,
        help="The last stage moves each weight by −η times its gradient.",
    ),
    Number("x1", "Input x₁", 1.5, -3, 3, help="The one example's first input.", group="Network and example"),
    Number("x2", "Input x₂", 0.5, -3, 3, help="Its second input.", group="Network and example"),
    Number(
        "y",
        "Target y",
        1,
        -3,
        3,
        help="The number to predict.",
        when=lambda s: s.output == "linear",
        group="Network and example",
    ),
    Choice(
        "label",
        "True class",
        "1",
        {"0": "0", "1": "1"},
        help="The class to predict.",
        when=lambda s: s.output != "linear",
        group="Network and example",
    ),
    Player(
        "stage",
        "Stage",
        lambda s: 4 * s.layers + 5,
        0,
        14,
        help="Forwards, then backwards, then one step.",
        resets_with=("layers",),
        seconds=20,
    ),
]
