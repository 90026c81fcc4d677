"""Backpropagation by hand, on a network small enough to show every number."""

from typing import Any

import numpy as np

from components.colors import ACCENT, INK, VALIDATION_COLOR
from components.figures import Axis, Figure
from components.layers import Handle, Lines
from components.scripts import literal
from models.network.assessment import LOSS, assess
from pages.networks.backprop.common import backpropagation_script
from pages.networks.backprop.walk_picture import Walk, arithmetic, diagram, equations
from pages.networks.backprop.walk_settings import LIMIT, PLACES, example_of, network_of, places_in
from services.lab import Challenge, Preset, Question, Tab
from services.settings import Values
from services.view import Readout, View


def view(s: Values) -> View:
    walk = Walk(network_of(s), *example_of(s), s.rate, s.stage, PLACES[s.edit])
    trace, architecture = walk.trace, walk.network.architecture
    columns = {"value": walk.network.theta, "gradient": trace.gradient, "after_step": walk.stepped.theta}
    return View(
        diagram(walk),
        sentence=arithmetic(walk),
        readouts=[
            Readout("loss", "Loss", trace.loss),
            Readout("gradient", f"∂L/∂{walk.place.symbol}", float(walk.place.of(architecture, trace.gradient))),
            Readout("loss_after", "Loss after step", walk.stepped.loss(walk.X, walk.Y)),
        ],
        side={"equations": equations(walk), "slope": _slope(walk)},
        equation=r"\frac{\partial L}{\partial w^1_{11}}=\frac{\partial L}{\partial a^1_1}\,f'(z^1_1)\,x_1"
        r"=(«pull»)(«slope»)(«x1»)=«first_gradient»",
        slots=_slots(walk),
        last_step=len(walk.stages) - 1,
        data=lambda: (
            {"parameter": [place.name for place in places_in(s)]}
            | {
                name: [float(place.of(architecture, theta)) for place in places_in(s)]
                for name, theta in columns.items()
            }
        ),
        script=lambda: _script(walk),
    )


def _slots(walk: Walk) -> dict[str, Any]:
    trace = walk.trace
    return {
        "pull": trace.pull[0][0, 0],
        "slope": trace.slope[0][0, 0],
        "first_delta": trace.delta[0][0, 0],
        "first_gradient": trace.gradient[0],
        "a_out": trace.a[-1][0, 0],
        "y_out": walk.Y[0, 0],
        "delta_out": trace.delta[-1][0, 0],
    }


def _slope(walk: Walk) -> Figure:
    """The loss as the followed parameter alone changes. Its gradient is the tangent's slope."""
    network, place, loss = walk.network, walk.place, walk.trace.loss
    architecture, values = network.architecture, np.linspace(-LIMIT, LIMIT, 161)
    index = int(place.of(architecture, np.arange(network.theta.size, dtype=float)))
    thetas = np.tile(network.theta, (len(values), 1))
    thetas[:, index] = values
    losses = assess(architecture, thetas, (walk.X, walk.Y))[:, 0, LOSS]
    now, reach = network.theta[index], np.array([-1.2, 1.2])
    layers = [
        Lines(values, losses, INK),
        Lines(now + reach, loss + reach * walk.trace.gradient[index], VALIDATION_COLOR, width=2.5, hover=False),
        Handle(now, loss, (place.name, ""), ACCENT),
    ]
    top = 2.0 ** np.ceil(np.log2(max(1.05 * losses.max(), 1e-3)))  # by doublings, so that the axis seldom moves
    return Figure(
        "The gradient is this slope", Axis(place.symbol, (-LIMIT, LIMIT)), Axis("Loss", (-0.06 * top, top)), layers
    )


def _script(walk: Walk) -> str:
    place = walk.place
    gradient = (
        f"db[{place.layer}][{place.unit}, 0]" if place.is_bias else f"dW[{place.layer}][{place.unit}, {place.source}]"
    )
    body = f"""
loss, dW, db = backpropagate()
print("loss:", loss)
print("gradient:", {gradient})

for parameter, gradient in zip(W + b, dW + db):
    parameter -= {literal(walk.rate)} * gradient
print("loss_after:", backpropagate()[0])
"""
    return backpropagation_script("Backpropagation and one step", walk.network, walk.X, walk.Y, body)


TAB = Tab(
    "walk",
    "Step by step",
    view,
    presets=[
        Preset(
            "From the start",
            {"stage": 0},
            "Step forward: z and a fill in to the right, then δ and the gradients to the left.",
        ),
        Preset(
            "Two hidden layers", {"layers": 2}, "The same recursion twice. Each δ now gathers from both units above it."
        ),
        Preset(
            "A saturated unit",
            {"w1_11": 4},
            "Far out on tanh the slope is nearly 0, and so is every gradient into that unit.",
        ),
        Preset(
            "A silent ReLU",
            {"activation": "relu", "w1_11": -1},
            "A negative z gives a = 0 and f′ = 0: no gradient in, and none out.",
        ),
        Preset("Softmax", {"output": "softmax", "stage": 6}, "Still δ = a − y. The two errors are equal and opposite."),
        Preset(
            "Too long a step",
            {"output": "linear", "rate": 3, "stage": 10},
            "The gradient is right only nearby, so the loss rises.",
        ),
    ],
    challenges=[
        Challenge(
            "Make the gradient of w¹₁₁ smaller than 0.01 in size while the loss is still above 1.",
            free=("w1_11", "w1_12", "b1_1"),
            solved=lambda r: abs(r.gradient) < 0.01 and r.loss > 1 and r.edit == "w1_11",
            solution={"w1_11": 4},
            hint="One factor of that gradient is f′(z). Where is tanh flat?",
            explanation="The unit is saturated. The network is badly wrong, yet this weight hardly learns: a small "
            "gradient does not mean a good fit.",
        )
    ],
    questions=[
        Question(
            "The input x₁ is set to 0. What becomes of the gradient of w¹₁₁, the weight that leaves it?",
            ("It becomes 0", "It changes a little", "It equals that unit's δ"),
            answer=0,
            after={"x1": 0},
            holds=lambda before, after: before.gradient != 0 and after.gradient == 0,
            explanation="A weight's gradient is δ times its input. With no input, changing the weight changes nothing.",
        )
    ],
)
