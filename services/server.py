"""The production server: gunicorn on POSIX, waitress on Windows.

Nothing here imports NumPy or the app before `build` is called, which on macOS is after the fork.
"""

import ctypes
import gc
import platform
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from flask import Flask

from services.config import Config
from services.process import compile_apart, worker_count

PLATFORM: str = sys.platform
THREADS = 256  # they mostly wait: a whole class for one result, perhaps, and a slider then needs one more
CONNECTIONS = 2000  # of one web worker: a browser keeps up to six open
_M_ARENA_MAX = -8  # of malloc.h


def serve(build: Callable[[], Flask], host: str, port: int, config: Config) -> None:
    address = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
    try:  # before the labs are loaded, which takes a while
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except (OSError, OverflowError) as error:
        sys.exit(f"Glassbox cannot listen on {address}. Choose another --port or --host. {error}")

    _use_one_heap()
    compile_apart()

    def load() -> Flask:
        server = build()
        from services.delivery import pack_first_page
        from services.request_log import start_logging

        pack_first_page(server, config)
        start_logging()
        sys.setswitchinterval(0.0005)  # or a quick request waits 5 ms behind a slow one at each read and write
        gc.set_threshold(5000)  # a reply makes more short-lived objects than the usual 700
        gc.freeze()  # keeps the collector from walking, and so copying, what the workers share
        return server

    def announce() -> None:
        print(f"Glassbox is at http://{address}{config.prefix} (Ctrl+C stops it)", flush=True)

    if PLATFORM == "win32":
        _serve_with_waitress(load(), address, announce)
    else:
        _serve_with_gunicorn(load, address, announce, worker_count(config.web_workers))


def _use_one_heap() -> None:
    """glibc gives threads heaps of their own, and each would grow to hold most of the result cache."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def _make_room_for_connections() -> int:
    """How many may be open. A process usually starts with 1,024 files, and a web worker that runs out of them dies."""
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    files = max(soft, min(hard, 2 * CONNECTIONS))
    resource.setrlimit(resource.RLIMIT_NOFILE, (files, hard))
    return min(files // 2, CONNECTIONS)


def _start_pool() -> None:
    from services import runtime

    runtime.current().jobs.start_pool()


def _serve_with_waitress(server: Flask, address: str, announce: Callable[[], None]) -> None:
    import waitress

    # Forwarded headers are left for the app, which believes them only as GLASSBOX_PROXIES says.
    listener = waitress.create_server(
        server, listen=address, threads=THREADS, connection_limit=500, clear_untrusted_proxy_headers=False
    )
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # as Ctrl+C does
    _start_pool()
    announce()
    listener.run()


def _serve_with_gunicorn(load: Callable[[], Flask], address: str, announce: Callable[[], None], workers: int) -> None:
    from gunicorn.app.base import BaseApplication

    def when_ready(arbiter: Any) -> None:
        for listener in arbiter.LISTENERS:
            # Browsers open spare connections and say nothing on them. Each would hold a thread for five seconds.
            with suppress(AttributeError, OSError):  # only Linux has this
                listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_DEFER_ACCEPT, 60)
        announce()

    # On Linux the workers share one loaded app. On macOS the system's libraries, NumPy's Accelerate among them, are
    # not safe in a child forked after their first use, so there each worker loads the app for itself.
    shared = PLATFORM == "linux"
    options = {
        "bind": address,
        "workers": workers,
        "worker_class": "gthread",
        "threads": THREADS,
        "worker_connections": _make_room_for_connections(),
        "preload_app": shared,
        "timeout": 60 if shared else 600,  # a first load compiles
        "keepalive": 75,
        "graceful_timeout": 10,
        "limit_request_line": 8190,  # links hold drawn points
        "loglevel": "warning",
        "control_socket_disable": True,
        "when_ready": when_ready,
        "post_worker_init": lambda worker: _start_pool(),
    }

    class Application(BaseApplication):
        def load_config(self) -> None:
            for name, value in options.items():
                self.cfg.set(name, value)

        def load(self) -> Flask:
            return load()

    Application().run()
