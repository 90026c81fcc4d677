"""`python -m benchmarks [NAME …]` prints the speed table. Each module in benchmarks/suites/ has a `rows()`."""

import argparse
import importlib
import pkgutil
from pathlib import Path

from benchmarks.table import print_rows
from scripts.serving import app_in_this_process


def main() -> None:
    known = [module.name for module in pkgutil.iter_modules([str(Path(__file__).with_name("suites"))])]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(known)}; default: all")
    names = parser.parse_args().names or known
    if unknown := set(names) - set(known):
        parser.error(f"no such suite: {', '.join(unknown)}")
    with app_in_this_process():
        print_rows(row for name in names for row in importlib.import_module(f"benchmarks.suites.{name}").rows())


if __name__ == "__main__":
    main()
