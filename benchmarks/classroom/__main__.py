"""A class on the five headline labs, beside 25 students on the plain-Dash baseline. The browsers share the cores."""

import argparse

from benchmarks.classroom.page import Record
from benchmarks.classroom.runs import (
    BASELINE_STUDENTS,
    SURFACE,
    Lecture,
    class_rows,
    run_baseline,
    run_class,
    run_heavy_jobs,
    spell,
)
from benchmarks.classroom.students import HABITS
from benchmarks.table import print_rows, print_table
from services.process import worker_count

STEP = 25


def print_labs(lecture: Lecture, baseline: Record) -> None:
    def line(name: str, record: Record) -> tuple[object, ...]:
        frames = f"{record.drag_frames / record.drag_seconds:.0f}" if record.drag_seconds else "–"
        waits = (spell(record.waits[kind]) for kind in ("slider", "job", "film"))
        return name, f"{record.requests / lecture.seconds:.0f}", *waits, frames, record.errors.total()

    shares = ", ".join(f"{name} {share:.2f}" for name, share in lecture.cores.items())
    cores = f"{worker_count(None)} cores ({shares})"
    print(f"{lecture.students} students, {lecture.seconds:g} s, {cores}. Waits are median / 95th percentile.\n")
    print_table(
        ("Lab", "Requests a second", "Slider", "Job", "Whole film", "Frames a second of a drag", "Errors"),
        [
            *(line(path, record) for path, record in lecture.labs.items()),
            (f"Plain Dash, {BASELINE_STUDENTS} students", "", spell(baseline.waits["slider"]), "–", "–", "–", 0),
        ],
    )
    for path, record in lecture.labs.items():
        for error, count in record.errors.most_common(3):
            print(f"{path}: {count} × {error}")


def find_largest(first: int, seconds: float, paths: list[str], baseline: Record) -> int:
    """Doubles the class until it is not held, and then halves the gap."""
    held, failed, students = 0, 0, first
    while not failed or failed - held > STEP:
        lecture = run_class(students, seconds, paths)
        held, failed = (students, failed) if lecture.is_held(baseline) else (held, students)
        facts = f"{SURFACE} {spell(lecture.labs[SURFACE].waits['slider'])}, jobs {spell(lecture.waits('job'))}"
        print(
            f"{students}: {'held' if held == students else 'not held'} ({facts}, {lecture.errors} errors)", flush=True
        )
        students = held + max((failed - held) // 2 // STEP, 1) * STEP if failed else 2 * students
    return held


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.classroom", description=__doc__)
    parser.add_argument(
        "what",
        nargs="?",
        choices=("class", "heavy", "largest"),
        default="class",
        help="one class (the default); sliders beside twenty heavy jobs; or a search for the largest class held",
    )
    parser.add_argument("--students", type=int, default=200, help="the class's size, or where the search begins")
    parser.add_argument("--seconds", type=float, help="of each measurement (default: 600 for one class, else 60)")
    parser.add_argument(
        "--labs", nargs="+", choices=HABITS, default=list(HABITS), metavar="PATH", help="default: all five"
    )
    arguments = parser.parse_args()
    seconds = arguments.seconds or (600 if arguments.what == "class" else 60)
    paths = list(dict.fromkeys([SURFACE, *arguments.labs]))
    if arguments.students < len(paths) or seconds < 4:
        parser.error("it takes at least four seconds, and a student for each lab")
    if arguments.what == "heavy":
        return print_rows([run_heavy_jobs(seconds)])
    baseline = run_baseline(min(seconds, 120))
    if arguments.what == "largest":
        print(f"Plain Dash, {BASELINE_STUDENTS} students: {spell(baseline.waits['slider'])}", flush=True)
        return print(f"The largest class held: {find_largest(arguments.students, seconds, paths, baseline)}")
    lecture = run_class(arguments.students, seconds, paths)
    print_labs(lecture, baseline)
    return print_rows(class_rows(lecture, baseline))


if __name__ == "__main__":
    main()
