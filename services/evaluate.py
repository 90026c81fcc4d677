"""From validated settings to a view. The page and the exports both come through here."""

from dataclasses import dataclass

from models.errors import CannotFit
from services import runtime
from services.jobs.ledger import JobFailed
from services.lab import Lab
from services.settings import Resolved, Values, shorten
from services.stages import NothingYet, Visit, visiting
from services.view import View


@dataclass(frozen=True)
class Outcome:
    view: View | None = None  # None while a job has nothing to show, and after some problems
    problem: str = ""
    server_fault: bool = False


def evaluate(lab: Lab, values: Values, visit: Visit) -> Outcome:
    try:
        with visiting(visit):
            view = lab.tab(values.tab).view(values)
        return Outcome(view, view.problem)
    except NothingYet:
        return Outcome()
    except (CannotFit, JobFailed) as error:
        visit.waiting_for.clear()
        return Outcome(problem=str(error), server_fault=isinstance(error, JobFailed))
    finally:
        if visit.settled:  # new jobs replace this visitor's earlier ones
            runtime.current().jobs.watch_only(visit.watcher, visit.waiting_for)


def link_notices(resolved: Resolved) -> list[str]:
    """What was wrong with the link, and what was done about it."""
    notices = [f"{fault}. Using {_spell(fault.substitute)}." for fault in resolved.faults]
    if resolved.unknown:
        notices.append(f"Ignored, because this lab has no such setting: {shorten(', '.join(resolved.unknown), 120)}.")
    return notices


def _spell(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else shorten(str(value)) or "none"
