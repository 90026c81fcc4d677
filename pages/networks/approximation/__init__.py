"""What does universal approximation promise?"""

from dataclasses import replace
from pathlib import Path

from pages.networks.approximation import decay, reach, width
from services.lab import Lab, register
from services.settings import Integer

EXPERIMENTS = (width, decay, reach)

register(
    Lab(
        "/networks/approximation",
        title="Approximation",
        question="What does universal approximation promise?",
        order=5,
        settings=[
            *(replace(setting, tabs=(each.TAB.key,)) for each in EXPERIMENTS for setting in each.SETTINGS),
            Integer("seed", "Seed", 0, 0, 9999, help="Other random weights, and other noise."),
        ],
        tabs=[each.TAB for each in EXPERIMENTS],
        lesson=Path(__file__).with_name("lesson.md"),
    )
)
