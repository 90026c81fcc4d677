"""Where the seed of the shared 2-D data applies, in labs that have more use for it than the data do, or none."""

from collections.abc import Sequence
from dataclasses import replace

from services.settings import Setting, Values


def seeded_everywhere(settings: Sequence[Setting]) -> list[Setting]:
    return [replace(setting, tabs=(), when=None) if setting.name == "seed" else setting for setting in settings]


def seeded_if_random(settings: Sequence[Setting], random_tabs: tuple[str, ...] = ()) -> list[Setting]:
    """For fits that draw no random numbers: fixed or drawn points then have no seed, outside `random_tabs`."""

    def narrowed(seed: Setting) -> Setting:
        def applies(s: Values) -> bool:
            return s.tab in random_tabs or (seed.applies(s) and s.data not in ("nine", "drawn"))

        return replace(seed, tabs=(), when=applies)

    return [narrowed(setting) if setting.name == "seed" else setting for setting in settings]
