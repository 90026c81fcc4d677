"""The production server: gunicorn on POSIX, waitress on Windows."""

import gc
import os
import sys

from flask import Flask

from services.config import Config
from services.process import worker_count


def serve(server: Flask, host: str, port: int, config: Config) -> None:
    address = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
    print(f"Glassbox is at http://{address}{config.prefix} (Ctrl+C stops it)", flush=True)
    gc.freeze()  # keeps the collector from walking, and so copying, what the workers share
    if sys.platform == "win32":
        _serve_with_waitress(server, address)
    else:
        _serve_with_gunicorn(server, address, worker_count(config.web_workers))


def _serve_with_waitress(server: Flask, address: str) -> None:
    import waitress

    waitress.serve(server, listen=address, threads=8, connection_limit=500)


def _serve_with_gunicorn(server: Flask, address: str, workers: int) -> None:
    from gunicorn.app.base import BaseApplication

    options = {
        "bind": address,
        "workers": workers,
        "worker_class": "gthread",
        "threads": 4,
        "keepalive": 75,
        "graceful_timeout": 10,
        "loglevel": "warning",
        "control_socket_disable": True,
    }
    if sys.platform == "darwin":  # macOS aborts a forked child that touches its system frameworks
        os.environ.setdefault("OBJC_DISABLE_INITIALIZE_FORK_SAFETY", "YES")

    class Application(BaseApplication):
        def load_config(self) -> None:
            for name, value in options.items():
                self.cfg.set(name, value)

        def load(self) -> Flask:
            return server

    Application().run()
