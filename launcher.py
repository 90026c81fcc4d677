"""The `glassbox` command of an installed wheel, which holds the whole source tree under one name."""

import sys
from pathlib import Path


def main() -> None:
    sys.path.insert(0, str(Path(__file__).parent))
    import app

    app.main()
