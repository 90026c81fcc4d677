"""For a lab in which only some tabs take the shared 2-D data, while all of them draw random numbers."""

from collections.abc import Sequence
from dataclasses import replace

from services.settings import Setting


def seeded_everywhere(settings: Sequence[Setting]) -> list[Setting]:
    return [replace(setting, tabs=(), when=None) if setting.name == "seed" else setting for setting in settings]
