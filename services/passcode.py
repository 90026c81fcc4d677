"""The course passcode. It guards every address but the health check and the app's own static files."""

import hashlib
import hmac
import threading
import unicodedata

from cachetools import TTLCache
from flask import Flask, Response, make_response, redirect, render_template_string, request
from itsdangerous import TimestampSigner
from werkzeug.wrappers import Response as AnyResponse

from services.config import Config
from services.delivery import ASSETS
from services.export import json_response
from services.visitors import set_cookie

ADMITTED_SECONDS = 120 * 86_400  # a term
WRONG_PER_MINUTE = 100  # for each address and web worker: room for the typing of a class that shares one address

_COOKIE = "glassbox-admitted"
_FORM = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Passcode · Glassbox</title>
<script src="{{ assets }}/js/first-paint.js"></script>
<link rel="icon" href="{{ assets }}/logo.svg">
<link rel="stylesheet" href="{{ assets }}/vendor/bootstrap.min.css">
<link rel="stylesheet" href="{{ assets }}/css/theme.css">
</head>
<body>
<main class="mx-auto p-4" style="max-width: 24rem; margin-top: 15vh">
<h1 class="h3 mb-4"><img src="{{ assets }}/logo.svg" alt="" height="32"> Glassbox</h1>
<form method="post" action="{{ action }}">
<input type="hidden" name="next" value="{{ next }}">
<label class="form-label" for="passcode">Course passcode</label>
<input class="form-control mb-3" id="passcode" name="passcode" type="password" required autofocus>
{% if problem %}<p class="text-danger" role="alert">{{ problem }}</p>{% endif %}
<button class="btn btn-primary">Open the labs</button>
</form>
</main>
</body>
</html>"""


class _Gate:
    def __init__(self, passcode: str, prefix: str) -> None:
        self._passcode, self._prefix = _plain(passcode), prefix
        self._open_paths = ("/healthz", f"{prefix}healthz", f"{prefix}passcode")
        # From the passcode alone: every replica agrees, a restart keeps students in, and a new passcode shuts all out.
        self._signer = TimestampSigner(
            hashlib.pbkdf2_hmac("sha256", self._passcode, b"glassbox", 100_000), digest_method=hashlib.sha256
        )
        self._wrong: TTLCache[str | None, list[int]] = TTLCache(10_000, 60)
        self._lock = threading.Lock()

    def guard(self) -> Response | None:
        if request.path in self._open_paths or self._signer.validate(
            request.cookies.get(_COOKIE, ""), ADMITTED_SECONDS
        ):
            return None
        refusal = "This server needs the course passcode.", 401
        if (given := request.authorization) and given.password:  # scripts: curl -u :PASSCODE
            if not (checked := self._refusal(given.password)):
                return None
            refusal = checked
        if request.method == "GET" and "text/html" in request.headers.get("Accept", ""):
            return self._form(request.full_path.removesuffix("?"), "", 401)
        return json_response({"error": refusal[0]}, refusal[1])

    def enter(self) -> AnyResponse:
        request.max_content_length = request.max_form_memory_size = 50_000
        wanted = request.form.get("next", "")
        if not wanted.startswith(self._prefix) or wanted[1:2] in ("/", "\\") or not wanted.isprintable():
            wanted = self._prefix  # never another site
        if refusal := self._refusal(request.form.get("passcode", "")):
            return self._form(wanted, *refusal)
        token = self._signer.sign("in").decode()
        return set_cookie(make_response(redirect(wanted, 303)), _COOKIE, token, ADMITTED_SECONDS)

    def _refusal(self, given: str) -> tuple[str, int] | None:
        with self._lock:
            wrong = self._wrong.setdefault(request.remote_addr, [0])  # counted in place, so that the minute runs out
            if wrong[0] >= WRONG_PER_MINUTE:
                return "Too many wrong passcodes have come from your network. Wait a minute.", 429
            if hmac.compare_digest(_plain(given), self._passcode):
                return None
            wrong[0] += 1
        return "That is not the course passcode.", 401

    def _form(self, wanted: str, problem: str, status: int) -> Response:
        fields = {"assets": self._prefix + ASSETS, "action": f"{self._prefix}passcode", "next": wanted}
        return Response(render_template_string(_FORM, problem=problem, **fields), status)


def add_passcode(server: Flask, config: Config) -> None:
    """Static files are answered earlier, by services/delivery.py."""
    if config.passcode:
        gate = _Gate(config.passcode.get_secret_value(), config.prefix)
        server.before_request(gate.guard)
        server.add_url_rule(f"{config.prefix}passcode", "passcode", gate.enter, methods=["POST"])


def _plain(text: str) -> bytes:
    return unicodedata.normalize("NFKC", text.strip()).encode(errors="replace")
