"""The closed-form α on the loss curve, beside a numerical line search."""

import numpy as np

from components.colors import ACCENT, BAD, GOOD, INK, MUTED
from components.drawable import drawable
from components.figures import Axis, Figure
from components.layers import Layer, Lines, Points, Rule
from components.rounds import ceiling, curve, rounds_figure
from models.adaboost import error_limit, line_search, loss_step, round_loss
from pages.ensembles.adaboost.common import NAMES, Run, run
from services.lab import Preset, Tab
from services.settings import Values
from services.view import Readout, View


@drawable
def view(s: Values) -> View:
    now = run(s)
    model, index = now.model, now.index
    classes = len(now.data.classes) if s.variant == "samme" else 2  # the others know only right and wrong
    error, step = model.epsilons[index], loss_step(s.variant, model.alphas[index])
    reach = ceiling(2 * _largest_alpha(now) / (2 if s.variant in ("freund", "samme") else 1))
    steps = np.linspace(-0.15 * reach, reach, 120, dtype=np.float32)
    right, wrong = (1 - error) * round_loss(0, steps, classes), error * round_loss(1, steps, classes)
    layers: list[Layer] = [
        Lines(steps, right.astype(np.float32), GOOD, width=1.5, dash="dash", name="Right"),
        Lines(steps, wrong.astype(np.float32), BAD, width=1.5, dash="dot", name="Wrong"),
        Lines(steps, (right + wrong).astype(np.float32), INK, width=3, name="Sum Z"),
    ]
    found, sentence = None, ""
    if not now.perfect:
        found, tried = line_search(model.weights[index], model.wrong[index], classes)
        seen = tried[tried <= reach]
        layers += [
            Points(seen, round_loss(error, seen, classes), MUTED, size=7, notes="A step that the search tried"),
            Points(
                [found], [round_loss(error, found, classes)], "@c1", size=24, hollow=True, width=3, name="Line search"
            ),
            Rule(x=step, color=ACCENT),
            Points([step], [round_loss(error, step, classes)], ACCENT, symbol="diamond", size=11, name="Closed form"),
        ]
        taken = "α" if s.variant == "textbook" else f"{NAMES[s.variant]}'s step, α/2,"
        sentence = f"A line search finds the least loss at {found:.4f} in {len(tried)} tries, and {taken} is {step:.4f}"
        sentence += ": it goes only half of the way." if s.variant == "breiman" else ": the same."
    readouts = [
        Readout("step", "Closed form", step, ".4f"),
        Readout("searched_step", "Line search", found, ".4f"),
        Readout("z", "Loss factor Z", 0 if now.perfect else round_loss(error, step, classes), ".4f"),
    ]
    x = Axis("Step α" if s.variant == "textbook" else "Step α/2", (-0.15 * reach, reach))
    main = Figure(
        f"The loss along {now.learner} {now.at.round}", x, Axis("Weighted exponential loss", (0, 1.6)), layers
    )
    return now.view(main, sentence, readouts, {"tree": now.tree_figure(), "history": _history(now)}, right=1 - error)


def _largest_alpha(now: Run) -> float:
    alphas = now.model.alphas
    return float(alphas[np.isfinite(alphas)].max(initial=0.5))


def _history(now: Run) -> Figure:
    model = now.model
    limit = error_limit(model.spec.variant, len(now.data.classes))
    alphas = np.where(np.isfinite(model.alphas), model.alphas, np.nan)
    curves = [curve(model.epsilons, BAD, "ε", width=1.5), curve(alphas, ACCENT, "α", width=1.5)]
    axis = Axis("", (0, ceiling(1.05 * max(_largest_alpha(now), limit))))
    return rounds_figure("Each round's ε and α", axis, now.at, curves, [Rule(y=limit, label="ε's limit")])


TAB = Tab(
    "alpha",
    "Why this α",
    view,
    presets=[
        Preset("Breiman's half step", {"variant": "breiman"}, "The diamond stops halfway to the bottom."),
        Preset(
            "A late round", {"rounds": 200}, "As ε nears ½ the two parts come into balance, and the best step shrinks."
        ),
        Preset(
            "Three classes", {"data": "blobs", "variant": "samme"}, "SAMME is the exact line search of a K-class loss."
        ),
    ],
)
