"""How a long computation reports on itself: it is a generator that yields Progress and returns its result."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any, Generic, TypeVar, overload

R = TypeVar("R")


@dataclass(frozen=True)
class Progress(Generic[R]):
    share: float  # from 0 to 1
    partial: Callable[[], R] | None = None  # the result so far; called only when somebody will see it


Steps = Generator[Progress[R], None, R]


@overload
def finish(steps: Steps[R], between: Callable[[], None] = ...) -> R: ...
@overload
def finish(steps: R, between: Callable[[], None] = ...) -> R: ...
def finish(steps: Steps[R] | R, between: Callable[[], None] = lambda: None) -> R:
    """Run a computation to its end, with nobody watching."""
    if not isinstance(steps, Generator):
        return steps
    while True:
        try:
            next(steps)
        except StopIteration as end:
            return end.value
        between()


def part_of(steps: Steps[R], start: float, end: float) -> Generator[Progress[Any], None, R]:
    """For `yield from`: one part of a longer computation, which fills the bar from `start` to `end`."""
    while True:
        try:
            yield Progress(start + (end - start) * next(steps).share)
        except StopIteration as done:
            return done.value
