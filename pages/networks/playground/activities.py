"""The playground's presets, challenges and questions, for each tab."""

from typing import Any

from services.lab import Challenge, Preset, Question

DEEP = {"data": "rings", "layers": 6, "units": 6, "optimizer": "sgd", "rate": 0.1, "epochs": 200}
OVERFITTED = {"data": "moons", "n": 150, "noise": 0.4, "units": 16, "activation": "relu", "rate": 0.01, "epochs": 500}
REMEDIES: dict[str, dict[str, Any]] = {
    "L2 decay": {"penalty": "l2", "decay": 0.01},
    "L1 decay": {"penalty": "l1", "decay": 0.01},
    "Dropout": {"dropout": 0.8},
    "Batch normalization": {"batch_norm": True, "batch": 8},
    "Early stopping": {"early_stopping": True},
}
_LOOK_FOR = {
    "L2 decay": "Small weights cannot make sharp corners, and the validation loss stops climbing.",
    "L1 decay": "Few cuts are left. Inside the network, most edges have faded away.",
    "Dropout": "No unit can count on another, which hinders memorizing. The gap narrows, but does not close.",
    "Batch normalization": "Each batch of 8 is standardized a little differently, and that noise hinders memorizing.",
    "Early stopping": "The same run, cut off where the validation loss was lowest.",
}

NETWORK: dict[str, Any] = {
    "presets": [
        Preset("Watch it learn the spiral", {"epoch": 0}, "Press play. Straight cuts become curls, and edges thicken."),
        Preset(
            "Three cuts make a ring",
            {"data": "rings", "layers": 1, "units": 3},
            "Hover over each unit: one straight cut. Their sum encloses the middle.",
        ),
        Preset(
            "Linear layers and XOR",
            {"data": "xor", "activation": "linear", "layers": 3},
            "Every map is a straight ramp, however deep, so XOR is out of reach.",
        ),
        Preset(
            "The right feature",
            {"data": "xor", "layers": 0, "use_product": True},
            "With x₁x₂ as an input, XOR needs no hidden layer.",
        ),
        Preset(
            "Deep sigmoid stalls",
            DEEP | {"activation": "sigmoid"},
            "The maps fade layer by layer, and so does the gradient on its way back.",
        ),
        Preset(
            "Deep ReLU learns", DEEP | {"activation": "relu"}, "The same depth, data and steps as the sigmoid network."
        ),
        Preset(
            "Three species",
            {"data": "penguins", "layers": 1, "units": 4, "epochs": 100},
            "Real measurements, and a softmax output for each species.",
        ),
        Preset(
            "Too large a step",
            {"activation": "leaky_relu", "optimizer": "sgd", "rate": 10, "batch": 2000},
            "An overshoot meets a steeper slope, which lengthens the next step, until the weights run away.",
        ),
    ],
    "challenges": [
        Challenge(
            "Reach 95% test accuracy on the rings with at most 5 parameters.",
            start={"data": "rings"},
            free=(
                "layers",
                "units",
                "activation",
                "rate",
                "epochs",
                "use_x1",
                "use_x2",
                "use_square1",
                "use_square2",
                "use_product",
                "use_sine1",
                "use_sine2",
            ),
            solved=lambda r: r.test_accuracy >= 0.95 and r.n_parameters <= 5,
            solution={"layers": 0, "use_square1": True, "use_square2": True},
            hint="What is the equation of a circle?",
            explanation="A circle is a straight line in x₁² and x₂². A good feature does the work of a hidden layer.",
        ),
        Challenge(
            "Get six hidden layers to 95% test accuracy without changing their sigmoid activation.",
            start=DEEP | {"activation": "sigmoid"},
            free=("optimizer", "rate", "batch", "batch_norm", "penalty", "decay", "dropout"),
            solved=lambda r: r.test_accuracy >= 0.95,
            solution={"batch_norm": True},
            hint="Each layer's outputs hardly differ from point to point. What would spread them out again?",
            explanation="Batch normalization rescales every layer's sums, which restores signal and gradient. "
            "Adam can do it too, since it divides each tiny gradient by its own size.",
        ),
    ],
    "questions": [
        Question(
            "One hidden layer of linear units fails on XOR. What do six layers of them achieve?",
            ("They solve it", "They get about halfway there", "They fail just the same"),
            answer=2,
            before={"data": "xor", "activation": "linear", "layers": 1, "rate": 0.003},
            after={"layers": 6},
            holds=lambda before, after: abs(after.train_loss - before.train_loss) < 0.01 and after.test_accuracy < 0.8,
            explanation="A product of matrices is one matrix, so any stack of linear layers draws one straight line.",
        )
    ],
}

SURFACE: dict[str, Any] = {
    "presets": [
        Preset(
            "Overfit", OVERFITTED, "Training loss keeps falling while validation loss climbs. Then try each remedy."
        ),
        *(Preset(title, OVERFITTED | remedy, _LOOK_FOR[title]) for title, remedy in REMEDIES.items()),
        Preset(
            "Five classes",
            {"data": "blobs", "classes": 5, "view": "3d", "epochs": 50},
            "A hill for each class, with valleys where two are equally likely.",
        ),
    ],
    "challenges": [
        Challenge(
            "Bring this network's validation loss under 0.6 without making it smaller.",
            start=OVERFITTED,
            free=("penalty", "decay", "dropout", "batch_norm", "batch", "early_stopping", "patience"),
            solved=lambda r: r.validation_loss < 0.6,
            solution=REMEDIES["L2 decay"],
            hint="Open Regularization.",
            explanation="The network was sure of its mistakes, which costs dearly. Each remedy keeps it less sure.",
        )
    ],
}

REGRESSION: dict[str, Any] = {
    "presets": [
        Preset(
            "Folded from flat pieces",
            {"terrain": "saddle", "activation": "relu", "layers": 1, "view": "3d"},
            "Each ReLU adds one crease to a flat sheet.",
        ),
        Preset(
            "Ripples",
            {"terrain": "ripple", "layers": 3, "rate": 0.01},
            "Play it: the broad shape comes first, and the fine detail last.",
        ),
        Preset(
            "Weigh a penguin",
            {"terrain": "penguins", "layers": 0, "epochs": 50},
            "A plane does well here. Add hidden layers and see whether the test R² gains.",
        ),
    ],
}
