"""Why do gradients vanish?"""

from pathlib import Path

from pages.networks.activations import dead, depth, functions, neuron, softmax
from services.lab import Lab, register
from services.settings import Integer

_SEED = Integer(
    "seed", "Seed", 0, 0, 9999, help="Other random weights and inputs.", tabs=("depth", "dead"), group="Network"
)

register(
    Lab(
        "/networks/activations",
        title="Activations",
        question="Why do gradients vanish?",
        order=1,
        settings=[*functions.SETTINGS, *depth.SETTINGS, *neuron.SETTINGS, *dead.SETTINGS, *softmax.SETTINGS, _SEED],
        tabs=[depth.TAB, neuron.TAB, dead.TAB, softmax.TAB],
        lesson=Path(__file__).with_name("lesson.md"),
    )
)
