"""`python -m tests.server.probe_app …` is the `glassbox` command, with one lab that runs the probes.

The real labs are left out, which makes it start quickly. PROBE_PLATFORM and PROBE_RELEASE pretend to be others.
While the scratch folder holds a file called `full`, writes into it stop halfway, as they do on a full disk.
"""

import errno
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
    from services.tables.catalogue import open_table
    from services.view import Readout, View
    from tests.server import probes

    quick, slow = stage(probes.squares), job(probes.squares_when_released, "Squaring")
    shared = stage(probes.hold_until_released)

    def view(s):
        if s.table:
            total = int(open_table(s.table).columns[0].values.sum())
            return View(Note("Probe", "A table"), sentence="Summed.", readouts=[Readout("total", "total", total, "d")])
        if s.manner == "holds":
            return View(Note("Probe", "A wait"), sentence=probes.hold_until_released(s.folder, s.n))
        if s.manner == "shared":
            probes.note(s.folder, "asked", s.n)
            return View(Note("Probe", "One wait for all"), sentence=shared(s.folder, s.n))
        answer = quick(s.folder, s.n) if s.manner == "stage" else slow(s.folder, s.n, s.manner)
        facts = {"total": int(answer.values.sum()), "finished": answer.finished, "process": os.getpid()}
        readouts = [Readout(name, name, value, "" if name == "finished" else "d") for name, value in facts.items()]
        return View(Note("Probe", "A probe"), sentence="Squared.", readouts=readouts)

    settings = [
        Text("folder", "Folder", "", help="-"),
        Text("manner", "Manner", "waits", help="-"),
        Text("table", "Table", "", help="-"),
        Integer("n", "Count", 10, 1, 10**6, help="-"),
    ]
    tabs, lesson = [Tab("probe", "Probe", view)], Path(__file__).parents[2] / "data" / "README.md"
    register(Lab("/svm/probe", title="Probe", question="?", order=0, settings=settings, tabs=tabs, lesson=lesson))


def fill_on_request(scratch):
    write = Path.write_bytes

    def write_bytes(path, content):
        if not (path.is_relative_to(scratch) and (scratch / "full").exists()):
            return write(path, content)
        write(path, content[: len(content) // 2])
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    Path.write_bytes = write_bytes


if __name__ == "__main__":
    if release := os.environ.get("PROBE_RELEASE"):
        services.process.code_version = lambda: release
    services.server.PLATFORM = os.environ.get("PROBE_PLATFORM", services.server.PLATFORM)
    services.process.prepare_process(Config.from_environment())
    fill_on_request(Config.from_environment().scratch_folder)
    import pages

    pages.load_labs = register_probe
    app.main()
