"""`python -m benchmarks [NAME …]` prints the speed table. Each module in benchmarks/suites/ has a `rows()`."""

import argparse
import importlib
import os
import pkgutil
import tempfile
from pathlib import Path

from scripts.serving import COMPILED
from services.config import Config
from services.process import prepare_process


def main() -> None:
    known = [module.name for module in pkgutil.iter_modules([str(Path(__file__).with_name("suites"))])]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(known)}; default: all")
    names = parser.parse_args().names or known
    if unknown := set(names) - set(known):
        parser.error(f"no such suite: {', '.join(unknown)}")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        os.environ["GLASSBOX_HOME"] = home
        os.environ.setdefault("NUMBA_CACHE_DIR", str(COMPILED))
        prepare_process(Config.from_environment())
        print("| Work | Baseline | Glassbox | Result | Target | Met |\n| --- | --- | --- | --- | --- | --- |")
        for name in names:
            for row in importlib.import_module(f"benchmarks.suites.{name}").rows():
                cells = (row.work, row.baseline, row.product, row.result, row.target, "yes" if row.met else "**no**")
                print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
