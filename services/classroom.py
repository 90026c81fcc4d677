"""The endpoints behind the lecture features: lessons and QR codes."""

import io

import segno
from flask import Blueprint, Response, request

from services.export import json_response
from services.lessons import UNLISTED, lesson_files, read_lesson

routes = Blueprint("classroom", __name__)


@routes.get("/lessons/<name>.json")
def lesson(name: str) -> Response:
    if name in UNLISTED:
        return json_response(UNLISTED[name].wire())
    path = lesson_files().get(name)
    if path is None:
        return json_response({"error": "There is no such lesson on this server."}, 404)
    found = read_lesson(path)
    return json_response({"error": " ".join(found.faults)}, 422) if found.faults else json_response(found.wire())


@routes.post("/qr.svg")
def qr_code() -> Response:
    """The link is the body, which keeps it out of request logs."""
    request.max_content_length = 8000
    try:
        code = segno.make_qr(request.get_data(), error="L")
    except segno.DataOverflowError:
        return json_response({"error": "This link is too long for a QR code. Copy it instead."}, 400)
    image = io.BytesIO()
    code.save(image, kind="svg", light="white", omitsize=True)
    return Response(image.getvalue(), mimetype="image/svg+xml")
