"""The HTTP endpoints beside Dash's own."""

import time

from flask import Blueprint, Flask, Response, abort, redirect, request
from pydantic import ValidationError
from werkzeug.exceptions import HTTPException

from services import export, live, runtime
from services.config import Config
from services.lab import Lab, find_lab
from services.pacing import Pacer
from services.passcode import add_passcode
from services.policy import add_policy
from services.process import code_version
from services.request_log import add_request_log
from services.turnstile import in_turn

LIVE_REQUEST_BYTES = 200_000
HTTP_SECONDS = 0.001  # about what a request costs outside its view

_pacer = Pacer()

routes = Blueprint("glassbox", __name__)


def add_routes(server: Flask, config: Config) -> None:
    add_request_log(server, config)
    add_policy(server, config)
    add_passcode(server, config)
    server.register_blueprint(routes, url_prefix=config.prefix.rstrip("/"))
    if config.prefix != "/":
        server.add_url_rule("/healthz", view_func=healthz)
        server.add_url_rule("/", "to_prefix", lambda: redirect(config.prefix))


@routes.get("/healthz")
def healthz() -> Response:
    """Well while sliders work, which they do with no shared cache and no pool."""
    return export.json_response({"status": "ok", "release": code_version(), "jobs": runtime.current().jobs.health()})


@routes.post("/live/<part>/<name>")
def live_update(part: str, name: str) -> Response:
    request.max_content_length = LIVE_REQUEST_BYTES
    try:
        asked = live.LiveRequest.model_validate_json(request.get_data())
    except ValidationError as error:
        abort(400, f"Malformed request: {error.errors()[0]['msg']}")
    arrived, processor = time.perf_counter(), time.thread_time()
    with in_turn(can_wait=asked.polling or bool(asked.steps)):
        started = time.perf_counter()
        body = live.answer(_lab(part, name), asked)
    taken, cost = time.perf_counter() - started, time.thread_time() - processor + HTTP_SECONDS
    pause = _pacer.pause(asked.visitor, arrived, cost) if asked.steps or not asked.settled else 0
    # By the first figure the page tells the work itself from the network and the queue.
    timing = {"Server-Timing": f"app;dur={taken * 1000:.1f}, pause;dur={pause * 1000:.0f}"}
    return Response(body, mimetype="application/json", headers=timing)


@routes.get("/export/labs.json")
def export_catalogue() -> Response:
    return export.catalogue()


@routes.get("/export/<path:path>")
def export_lab(path: str) -> Response:
    lab_path, _, form = path.rpartition(".")
    if form not in ("json", "csv", "py"):
        abort(404, "An export's address ends in .json, .csv or .py.")
    with in_turn():
        return export.export(_lab(lab_path), form, request.args.to_dict())


@routes.errorhandler(HTTPException)
def explain(error: HTTPException) -> Response:
    return export.json_response({"error": error.description}, error.code or 500)


def _lab(*path: str) -> Lab:
    return find_lab("/" + "/".join(path)) or abort(404, "There is no such lab. /export/labs.json lists them.")
