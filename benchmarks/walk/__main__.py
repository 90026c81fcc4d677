"""Times each end of each control, in the page and through the export, and lists the slowest."""

import argparse
import sys
from collections import defaultdict

import numpy as np

from benchmarks.table import duration, print_table
from benchmarks.walk.moves import moves
from benchmarks.walk.timing import Wait, baseline_key_to_paint, in_the_page, through_the_export
from scripts.serving import app_in_this_process
from services.settings import Number

KINDS = {"flat": "2-D pictures", "solid": "3-D pictures", "table": "a new table"}


def heading(interface: str, kind: str, wait: Wait) -> str:
    what = "jobs" if wait.job else "sliders" if isinstance(wait.corner.control, Number) else "other controls"
    return f"{interface.capitalize()}, {KINDS[kind]}: {what}"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.walk", description=__doc__)
    parser.add_argument("labs", nargs="*", metavar="LAB", help="paths such as /svm/surface; default: all")
    parser.add_argument("--only", choices=("page", "export"))
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=list(KINDS), help="default: all")
    parser.add_argument("--jobs", action="store_true", help="let the export wait for every job")
    parser.add_argument("--top", type=int, default=5, help="how many of each row's slowest to list")
    arguments = parser.parse_args()
    rows: dict[str, list[Wait]] = defaultdict(list)
    with app_in_this_process():
        baseline, planned = baseline_key_to_paint(), moves(arguments.labs)
        walks = [("page", kind, in_the_page(planned[kind])) for kind in arguments.kinds]
        exported = [kind for kind in arguments.kinds if kind != "solid"]  # an export has no picture
        walks += [("export", kind, through_the_export(planned[kind], arguments.jobs)) for kind in exported]
        for interface, kind, walk in walks:
            for wait in walk if arguments.only in (None, interface) else ():
                rows[name := heading(interface, kind, wait)].append(wait)
                print(f"{wait.seconds:.3f} {name} {wait.corner}", file=sys.stderr)

    def line(name: str) -> tuple[object, ...]:
        seconds = np.array([wait.seconds for wait in rows[name]])
        return name, len(seconds), *map(duration, np.percentile(seconds, [50, 95, 100])), np.sum(seconds > baseline)

    over = f"Over the baseline's {duration(baseline)}"
    print_table(("Moves", "Count", "Median", "95th percentile", "Slowest", over), map(line, sorted(rows)))
    for name in sorted(rows):
        slowest = sorted(rows[name], key=lambda wait: -wait.seconds)[: arguments.top]
        print(name, *(f"{duration(wait.seconds):>9}  {wait.corner}" for wait in slowest), sep="\n")


if __name__ == "__main__":
    main()
