"""The log. A request is named by its route: never by its query, body, referrer or any part of its path that a visitor
chose, since those can hold a table's link or contents.
"""

import logging
import time

import dash
from flask import Flask, Response, g, request

from services.config import Config

log = logging.getLogger("glassbox.requests")


def start_logging() -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", datefmt="%Y-%m-%dT%H:%M:%S%z")


def add_request_log(server: Flask, config: Config) -> None:
    forms = ("{}", "/live{}", "/export{}.json", "/export{}.csv", "/export{}.py")
    public = {config.prefix[:-1] + form.format(page["path"]) for page in dash.page_registry.values() for form in forms}

    def route() -> str:
        if request.path.startswith(f"{config.prefix}assets/"):
            return f"{config.prefix}assets/<file>"
        return request.path if request.path in public else str(request.url_rule or "<unknown>")

    def log_exception(exc_info: object) -> None:  # Flask's own names the whole path
        server.logger.exception("Exception on %s %s", request.method, route())

    server.log_exception = log_exception  # type: ignore[method-assign]
    if not config.log_requests:
        return
    log.setLevel(logging.INFO)

    def start_clock() -> None:
        g.arrived = time.perf_counter()

    server.before_request_funcs.setdefault(None, []).insert(0, start_clock)  # ahead of hooks that answer by themselves

    @server.after_request
    def log_request(response: Response) -> Response:
        if not request.path.endswith("/healthz"):
            taken = 1000 * (time.perf_counter() - g.arrived)
            log.info("%s %s %s %d %.0fms", request.remote_addr, request.method, route(), response.status_code, taken)
        return response
