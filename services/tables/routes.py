"""The endpoints of the data page. A file is sent with each request, so nothing is kept until its owner saves it."""

import threading
from collections.abc import Callable
from pathlib import PurePath

from flask import Blueprint, Response, abort, request
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from data.reading.options import MOST_BYTES, TOO_LARGE, Options, Unreadable, parse_options
from data.reading.report import table_report
from data.reading.words import tidy
from data.table import Table
from models.errors import CannotFit
from services import runtime
from services.export import json_response
from services.keys import key_prefix
from services.stages import stage
from services.tables import apart
from services.tables.catalogue import GONE, forget_upload, open_table
from services.tables.store import Store, StoreFull

OPTIONS_BYTES = 2 << 20  # they can name a thousand columns three times

_report = stage(table_report)
_reading = threading.Lock()  # the largest file takes some 200 MB to read; waiting ones lie on disk


def table_routes(lab_links: Callable[[Table], list[dict[str, str]]]) -> Blueprint:
    routes = Blueprint("tables", __name__)

    @routes.post("/tables/preview")
    def preview() -> Response:
        options = _sent_options()
        with _reading:
            return json_response(apart.run(apart.preview, request.files["file"].stream, options))

    @routes.post("/tables")
    def save() -> Response:
        options = _sent_options()
        title = tidy(PurePath(request.files["file"].filename or "").stem)[:200] or "Your table"
        with _reading:
            packed, title, rows = apart.run(apart.packed, request.files["file"].stream, options, title)
            try:
                key, secret = _store().save_packed(packed)
            except StoreFull as problem:
                remedy = "Delete a table of yours, or ask whoever runs this server for more room."
                return json_response({"error": f"{problem}. {remedy}"}, 507)
            except OSError as error:
                return json_response({"error": f"The server could not store the table: {error.strerror}."}, 507)
        return json_response({"key": key, "secret": secret, "title": title, "rows": rows}, 201)

    @routes.get("/tables/<key>")
    def describe(key: str) -> Response:
        try:
            table = open_table(key)
            return json_response(_report(table) | {"labs": lab_links(table)})
        except CannotFit as problem:
            abort(404, str(problem))

    @routes.delete("/tables/<key>")
    def delete(key: str) -> Response:
        try:
            deleted = _store().delete(key, request.headers.get("X-Table-Secret", ""))
        except FileNotFoundError:
            abort(404, GONE)
        except OSError as error:
            abort(500, f"The server could not delete the table: {error.strerror}.")
        if not deleted:
            abort(403, "Only its uploader can delete a table, from the browser that uploaded it.")
        forget_upload(_store().path(key))
        return Response(status=204)

    @routes.teardown_app_request
    def forget_late_results(_: BaseException | None) -> None:
        """A table may be deleted while a request is computing from it."""
        if (stem := key_prefix()) and not (path := _store().file(stem)).exists():
            forget_upload(path)

    @routes.errorhandler(Unreadable)
    def explain_file(problem: Unreadable) -> Response:
        return json_response({"error": str(problem), "option": problem.option, "sheets": problem.sheets}, 400)

    @routes.errorhandler(HTTPException)
    def explain(error: HTTPException) -> Response:
        cause = TOO_LARGE if isinstance(error, RequestEntityTooLarge) else error.description
        return json_response({"error": cause}, error.code or 500)

    return routes


def _sent_options() -> Options:
    request.max_content_length = MOST_BYTES + OPTIONS_BYTES
    request.max_form_memory_size = OPTIONS_BYTES
    if "file" not in request.files:
        abort(400, "Send the table as the form's field “file”.")
    return parse_options(request.form.get("options", "{}"))


def _store() -> Store:
    return Store(runtime.current().config)
