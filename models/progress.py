"""How a long computation reports on itself: it is a generator that yields Progress and returns its result."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Generic, TypeVar

R = TypeVar("R")


@dataclass(frozen=True)
class Progress(Generic[R]):
    share: float  # from 0 to 1
    partial: Callable[[], R] | None = None  # the result so far; called only when somebody will see it


Steps = Generator[Progress[R], None, R]


def finish(steps: Steps[R] | R) -> R:
    """Run a computation to its end, with nobody watching."""
    if not isinstance(steps, Generator):
        return steps
    while True:
        try:
            next(steps)
        except StopIteration as end:
            return end.value
