"""Serving benchmarks/plain_dash.py on the same cores as the product."""

import sys
from contextlib import AbstractContextManager

from scripts.serving import Server, serving
from services.process import worker_count


def serving_baseline() -> AbstractContextManager[Server]:
    options = [f"--workers={worker_count(None)}", "--bind=127.0.0.1:{port}", "--preload", "--log-level=warning"]
    return serving([sys.executable, "-m", "gunicorn", *options, "benchmarks.plain_dash:server"])
