"""Builds the Dash app. `python app.py` serves it."""

import argparse
from typing import TYPE_CHECKING

from services.config import Config
from services.process import prepare_process

if TYPE_CHECKING:
    from dash import Dash


def create_app(config: Config | None = None) -> "Dash":
    config = config or Config.from_environment()
    prepare_process(config)  # NumPy and Numba read their settings on import, so the imports follow it

    import pages
    from components.shell import build_shell
    from services import runtime
    from services.routes import add_routes

    pages.load_labs()
    app = build_shell(config)
    pages.register_pages()
    runtime.start(app.server, config)
    add_routes(app.server, config)
    # Dash finishes its set-up in its first request, and concurrent first requests can race with that.
    app.server.test_client().get(config.prefix)
    return app


def main() -> None:
    parser = argparse.ArgumentParser(prog="glassbox", description="Serve the Glassbox labs.")
    parser.add_argument("--host", default="127.0.0.1", help="address to listen on (default: %(default)s)")
    parser.add_argument("--port", type=int, default=8050, help="port to listen on (default: %(default)s)")
    arguments = parser.parse_args()
    try:
        config = Config.from_environment()
    except ValueError as error:
        parser.error(str(error))

    app = create_app(config)
    from services.server import serve

    serve(app.server, arguments.host, arguments.port, config)


if __name__ == "__main__":
    main()
