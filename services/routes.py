"""The HTTP endpoints beside Dash's own."""

import time

from flask import Blueprint, Flask, Response, abort, redirect, request
from pydantic import ValidationError
from werkzeug.exceptions import HTTPException

from services import export, live
from services.config import Config
from services.lab import Lab, find_lab

LIVE_REQUEST_BYTES = 200_000

routes = Blueprint("glassbox", __name__)


def add_routes(server: Flask, config: Config) -> None:
    server.register_blueprint(routes, url_prefix=config.prefix.rstrip("/"))
    if config.prefix != "/":
        server.add_url_rule("/healthz", view_func=healthz)
        server.add_url_rule("/", "to_prefix", lambda: redirect(config.prefix))


@routes.get("/healthz")
def healthz() -> Response:
    return export.json_response({"status": "ok"})


@routes.post("/live/<part>/<name>")
def live_update(part: str, name: str) -> Response:
    started = time.perf_counter()
    request.max_content_length = LIVE_REQUEST_BYTES
    try:
        asked = live.LiveRequest.model_validate_json(request.get_data())
    except ValidationError as error:
        abort(400, f"Malformed request: {error.errors()[0]['msg']}")
    body = live.answer(_lab(part, name), asked)
    # The page tells a slow network from a slow server by this header.
    timing = {"Server-Timing": f"app;dur={(time.perf_counter() - started) * 1000:.1f}"}
    return Response(body, mimetype="application/json", headers=timing)


@routes.get("/export/labs.json")
def export_catalogue() -> Response:
    return export.catalogue()


@routes.get("/export/<path:path>")
def export_lab(path: str) -> Response:
    lab_path, _, form = path.rpartition(".")
    if form not in ("json", "csv", "py"):
        abort(404, "An export's address ends in .json, .csv or .py.")
    return export.export(_lab(lab_path), form, request.args.to_dict())


@routes.errorhandler(HTTPException)
def explain(error: HTTPException) -> Response:
    return export.json_response({"error": error.description}, error.code or 500)


def _lab(*path: str) -> Lab:
    return find_lab("/" + "/".join(path)) or abort(404, "There is no such lab. /export/labs.json lists them.")
