"""`glassbox warm`: fill the shared cache with every picture that a lab offers at the press of a button."""

import multiprocessing
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from typing import Any

from models.errors import CannotFit
from services.lab import Lab, all_labs
from services.settings import resolve
from services.view import Twin


def offered_settings(lab: Lab) -> Iterator[Mapping[str, Any]]:
    """Each tab's default, its presets, and the states that its challenges and questions open on."""
    for tab in lab.tabs:
        states = [{}, *(preset.settings for preset in tab.presets), *(each.start for each in tab.challenges)]
        for question in tab.questions:
            states += [question.before, {**question.before, **question.after}]
        yield from ({"tab": tab.key, **state} for state in states)


def warm(paths: Sequence[str], workers: int, build_app: Callable[[], object]) -> Iterator[str]:
    """A line of report for each lab. Jobs run right here, so no server or job pool need be up."""
    if min(workers, len(paths)) == 1:
        yield from map(warm_lab, paths)
        return
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), initializer=build_app) as pool:
        yield from pool.map(warm_lab, paths)


def warm_lab(path: str) -> str:
    lab = next(lab for lab in all_labs() if lab.path == path)
    started, states = time.perf_counter(), list(offered_settings(lab))
    for settings in states:
        values = resolve(lab.all_settings, settings).values
        with suppress(CannotFit):  # some presets are there to show why a model cannot be fitted
            main = lab.tab(values.tab).view(values).main
            if isinstance(main, Twin):  # either form may have stages of its own
                main.flat()
                main.solid()
    return f"{path}: {len(states)} pictures in {time.perf_counter() - started:.1f} s"
