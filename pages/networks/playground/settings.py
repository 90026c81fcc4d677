"""The playground's controls, and the plan of training that they stand for."""

from dataclasses import replace
from functools import partial

from components.data_settings import data_settings
from data.terrain import HEIGHTS
from models.activations import ACTIVATIONS
from models.network.features import FEATURES
from models.network.history import Plan
from models.network.training import Recipe
from models.optimizers import OPTIMIZERS
from services.settings import Choice, Integer, Number, Player, Setting, Toggle, Values

MOST_LAYERS, MOST_UNITS, MOST_EPOCHS = 6, 16, 3000


def plan_of(s: Values) -> Plan:
    strength = {s.penalty: s.decay}
    return Plan(
        tuple(name for name in FEATURES if getattr(s, f"use_{name}")),
        tuple(getattr(s, f"units{layer}") for layer in range(1, s.layers + 1)),
        s.activation,
        s.batch_norm and s.layers > 0,
        Recipe(
            s.optimizer,
            s.rate,
            s.batch,
            strength.get("l1", 0),
            strength.get("l2", 0),
            s.dropout * (s.layers > 0),
            s.start,
        ),
        s.epochs,
        s.patience if s.early_stopping else None,
    )


def _has_hidden(s: Values) -> bool:
    return s.layers > 0


def _width(layer: int) -> Integer:
    return Integer(
        f"units{layer}",
        f"Layer {layer}",
        lambda s: s.units,
        1,
        MOST_UNITS,
        help="The units of this layer alone. The − and + above it in the diagram do the same.",
        when=lambda s: s.layers >= layer,
        resets_with=("units",),
        group="Layer by layer",
    )


def _data() -> list[Setting]:
    """Regression has data of its own, which the same size, noise and seed govern."""
    terrains = {name: name.capitalize() for name in HEIGHTS} | {"penguins": "Penguin mass"}
    terrain = Choice(
        "terrain", "Data", "hills", terrains, help="The height to predict.", style="select", tabs=("regression",)
    )
    settings: list[Setting] = [terrain]
    for setting in data_settings("spiral", n=400, tabs=("network", "surface")):
        if setting.name in ("n", "noise"):
            setting = replace(setting, tabs=(), when=partial(_is_generated, setting))
        settings.append(replace(setting, tabs=()) if setting.name == "seed" else setting)
    return settings


def _is_generated(shared: Setting, s: Values) -> bool:
    return s.terrain in HEIGHTS if s.tab == "regression" else shared.applies(s)


SETTINGS = [
    *_data(),
    Integer(
        "layers", "Hidden layers", 2, 0, MOST_LAYERS, help="Each layer combines the shapes that the one before it made."
    ),
    Integer("units", "Units per layer", 8, 1, MOST_UNITS, help="Sets every hidden layer at once.", when=_has_hidden),
    Choice(
        "activation",
        "Activation",
        "tanh",
        {name: each.title for name, each in ACTIVATIONS.items()},
        help="What each hidden unit does to its weighted sum.",
        style="select",
        when=_has_hidden,
    ),
    Number("rate", "Learning rate η", 0.015, 0.0001, 10, log=True, help="The size of each step."),
    *(
        Toggle(
            f"use_{name}",
            feature.label,
            name in ("x1", "x2"),
            help="An input, made from the standardized x₁ and x₂. A click on it in the diagram does the same.",
            group="Input features",
        )
        for name, feature in FEATURES.items()
    ),
    *map(_width, range(1, MOST_LAYERS + 1)),
    Integer(
        "epochs",
        "Train for",
        300,
        10,
        MOST_EPOCHS,
        log=True,
        unit="epochs",
        help="A longer run continues the same one.",
        group="Training",
    ),
    Choice(
        "optimizer",
        "Optimizer",
        "adam",
        OPTIMIZERS,
        help="How a gradient becomes a step.",
        style="select",
        group="Training",
    ),
    Integer(
        "batch",
        "Batch size",
        32,
        1,
        2000,
        log=True,
        help="Points per step: at most all of the training points.",
        group="Training",
    ),
    Integer("start", "Starting weights", 0, 0, 9999, help="Another random start on the same data.", group="Training"),
    Choice(
        "penalty",
        "Weight decay",
        "none",
        {"none": "None", "l1": "L1", "l2": "L2"},
        help="L1 drives many weights to zero; L2 keeps all of them small.",
        group="Regularization",
    ),
    Number(
        "decay",
        "Strength λ",
        0.003,
        0.00001,
        1,
        log=True,
        help="The price of large weights.",
        when=lambda s: s.penalty != "none",
        group="Regularization",
    ),
    Number(
        "dropout",
        "Dropout",
        0,
        0,
        0.8,
        help="The share of hidden units silenced at random for each training point.",
        when=_has_hidden,
        group="Regularization",
    ),
    Toggle(
        "batch_norm",
        "Batch normalization",
        False,
        help="Standardizes each hidden unit's sum over the batch.",
        when=_has_hidden,
        group="Regularization",
    ),
    Toggle(
        "early_stopping",
        "Early stopping",
        False,
        help="Keeps the epoch with the lowest validation loss.",
        group="Regularization",
    ),
    Integer(
        "patience",
        "Patience",
        50,
        1,
        500,
        log=True,
        unit="epochs",
        help="How long to wait for a lower validation loss.",
        when=lambda s: s.early_stopping,
        group="Regularization",
    ),
    Player(
        "epoch",
        "Epoch",
        lambda s: s.epochs,
        0,
        MOST_EPOCHS,
        help="Passes through the training points so far.",
        resets_with=("epochs",),
        seconds=4,
    ),
]
