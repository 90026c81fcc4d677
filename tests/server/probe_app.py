"""`python -m tests.server.probe_app …` is the `glassbox` command, with one lab that runs the probes.

The real labs are left out, which makes it start quickly. PROBE_PLATFORM and PROBE_RELEASE pretend to be others.
"""

import os
from pathlib import Path

import app
import services.process
import services.server
from services.config import Config


def register_probe():
    from components.tables import Note
    from services.lab import Lab, Tab, register
    from services.settings import Integer, Text
    from services.stages import job, stage
    from services.view import Readout, View
    from tests.server import probes

    quick, slow = stage(probes.squares), job(probes.squares_when_released, "Squaring")

    def view(s):
        answer = quick(s.folder, s.n) if s.manner == "stage" else slow(s.folder, s.n, s.manner)
        facts = {"total": int(answer.values.sum()), "finished": answer.finished, "process": os.getpid()}
        readouts = [Readout(name, name, value, "" if name == "finished" else "d") for name, value in facts.items()]
        return View(Note("Probe", "A probe"), sentence="Squared.", readouts=readouts)

    settings = [
        Text("folder", "Folder", "", help="-"),
        Text("manner", "Manner", "waits", help="-"),
        Integer("n", "Count", 10, 1, 10**6, help="-"),
    ]
    tabs, lesson = [Tab("probe", "Probe", view)], Path(__file__).parents[2] / "data" / "README.md"
    register(Lab("/svm/probe", title="Probe", question="?", order=0, settings=settings, tabs=tabs, lesson=lesson))


if __name__ == "__main__":
    if release := os.environ.get("PROBE_RELEASE"):
        services.process.code_version = lambda: release
    services.server.PLATFORM = os.environ.get("PROBE_PLATFORM", services.server.PLATFORM)
    services.process.prepare_process(Config.from_environment())
    import pages

    pages.load_labs = register_probe
    app.main()
