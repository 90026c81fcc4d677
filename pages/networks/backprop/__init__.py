"""Where do the gradients come from?"""

from dataclasses import replace
from pathlib import Path

from pages.networks.backprop import check, walk, walk_settings
from pages.networks.backprop.common import ACTIVATION, OUTPUT
from services.lab import Lab, register

register(
    Lab(
        "/networks/backprop",
        title="Backpropagation",
        question="Where do the gradients come from?",
        order=4,
        settings=[
            OUTPUT,
            ACTIVATION,
            *(replace(setting, tabs=("walk",)) for setting in walk_settings.SETTINGS),
            *(replace(setting, tabs=("check",)) for setting in check.SETTINGS),
        ],
        tabs=[walk.TAB, check.TAB],
        lesson=Path(__file__).with_name("lesson.md"),
    )
)
