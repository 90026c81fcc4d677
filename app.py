"""Builds the Dash app. `python app.py` serves it, and takes the other commands of `glassbox` too.

NumPy and Numba read their settings on import, so nothing that uses them is imported before `prepare_process`.
"""

import argparse
import json
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from services.config import Config
from services.process import compile_apart, prepare_process, worker_count

if TYPE_CHECKING:
    from dash import Dash

CORRECTIONS = {
    "sheet": "the sheet of a workbook",
    "encoding": "such as utf-8, cp1250 or cp1251",
    "separator": "comma, semicolon, tab, bar or space",
    "header": "the line that names the columns; 0 for none",
    "decimal": "point or comma",
    "dates": "day-first, month-first or year-first",
    "months": "true if Jan-05 is January 2005, false if it is a day",
    "target": "the column to predict",
}


def create_app(config: Config | None = None) -> "Dash":
    config = config or Config.from_environment()
    prepare_process(config)

    import pages
    from components.shell import build_shell
    from components.table_links import lab_links
    from services import runtime
    from services.routes import add_routes
    from services.tables.routes import table_routes

    pages.load_labs()
    app = build_shell(config)
    pages.register_pages()
    runtime.start(app.server, config)
    add_routes(app.server, config)
    app.server.register_blueprint(table_routes(lab_links), url_prefix=config.prefix.rstrip("/"))
    # Dash finishes its set-up in its first request, and concurrent first requests can race with that.
    app.server.test_client().get(config.prefix)
    return app


def serve(arguments: argparse.Namespace, config: Config) -> None:
    from services import server

    prepare_process(config)
    server.serve(lambda: create_app(config).server, arguments.host, arguments.port, config)


def worker(arguments: argparse.Namespace, config: Config) -> None:
    prepare_process(config)
    from services.jobs.celery_pool import work

    work(config)


def warm(arguments: argparse.Namespace, config: Config) -> None:
    prepare_process(config)
    compile_apart()  # so that the server finds this done
    create_app(config)
    from services import warm
    from services.folders import is_writable
    from services.lab import all_labs

    known = [lab.path for lab in all_labs()]
    paths = [f"/{path.strip('/')}" for path in arguments.labs] or known
    if unknown := [path for path in paths if path not in known]:
        sys.exit(f"There is no lab {unknown[0]}. The labs are {', '.join(known)}.")
    if not config.redis_url and not is_writable(config.scratch_folder / "cache"):
        sys.exit(f"Nothing could be kept: {config.scratch_folder / 'cache'} is full or cannot be written.")
    for line in warm.warm(paths, worker_count(config.job_workers), partial(create_app, config)):
        print(line, flush=True)


def inspect(arguments: argparse.Namespace, config: Config) -> None:
    from data.reading.options import Unreadable, options_for_file
    from data.reading.reader import read, read_file
    from data.reading.report import reading_report

    given = {name: value for name in (*CORRECTIONS, "missing") if (value := getattr(arguments, name)) is not None}
    try:
        options = options_for_file(arguments.file, given)
        report = reading_report(read(read_file(arguments.file), options), options)
    except Unreadable as problem:
        flag = f" (--{problem.option})" if problem.option in CORRECTIONS else ""
        sys.exit(f"{arguments.file}: {problem}{flag}")
    print(json.dumps(report, indent=2, ensure_ascii=sys.stdout.encoding.lower() != "utf-8"))


def fetch_data(arguments: argparse.Namespace, config: Config) -> None:
    from data.socr import PUBLISHED
    from services.tables.fetch import NotFetched, fetch_table

    failures = []
    for name, published in PUBLISHED.items():
        try:
            print(fetch_table(published, config.course_folder / "data" / name), flush=True)
        except NotFetched as problem:
            failures.append(str(problem))
    if failures:
        sys.exit("\n".join(failures))


def _port(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 65536:
        raise argparse.ArgumentTypeError("must be a number from 1 to 65535")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="glassbox", description="Without a command, serve the Glassbox labs.")
    parser.add_argument("--host", default="127.0.0.1", help="address to listen on (default: %(default)s)")
    parser.add_argument("--port", type=_port, default=8050, help="port to listen on (default: %(default)s)")
    parser.set_defaults(run=serve)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")

    def command(name: str, run: object, help: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=help, description=help)
        added.set_defaults(run=run)
        return added

    warming = command("warm", warm, "compute every lab's defaults and presets ahead of a lecture")
    warming.add_argument("labs", nargs="*", metavar="LAB", help="such as /svm/surface (default: all)")
    inspecting = command("inspect", inspect, "print how a table is read, as JSON")
    inspecting.add_argument("file", type=Path, metavar="FILE", help="a CSV, TSV, space-separated or Excel file")
    for name, help in CORRECTIONS.items():
        inspecting.add_argument(f"--{name}", help=help)
    inspecting.add_argument("--missing", action="append", metavar="CODE", help="a code for missing cells, such as -9")
    command("fetch-data", fetch_data, "download the two SOCR tables into the course folder")
    command("worker", worker, "run jobs for the servers that share GLASSBOX_REDIS_URL")
    return parser


def main(words: Sequence[str] | None = None) -> None:
    parser = _parser()
    arguments = parser.parse_args(words)
    try:
        config = Config.from_environment()
    except ValueError as error:
        parser.error(str(error))
    arguments.run(arguments, config)


if __name__ == "__main__":
    main()
