"""Telling visitors apart, so that they take turns at the job pool. A whole class may share one address."""

import secrets

from flask import Response, after_this_request, g, has_request_context, request

from services import runtime
from services.jobs.ledger import Asker

_COOKIE = "glassbox-visitor"


def asker(watcher: str) -> Asker:
    if not has_request_context():
        return Asker(watcher, watcher)
    address, visitor = request.remote_addr or "", request.cookies.get(_COOKIE, "")[:32]
    if not visitor:
        if not g.get("visitor_named"):
            g.visitor_named = True
            after_this_request(lambda response: set_cookie(response, _COOKIE, secrets.token_urlsafe(12)))
        # Without cookies, a page (which posts) is known by its own name, and a script by its address.
        visitor = watcher if request.method == "POST" else address
    return Asker(watcher, visitor, address)


def set_cookie(response: Response, name: str, value: str, seconds: int | None = None) -> Response:
    config = runtime.current().config
    framed = bool(config.embed_sites) and request.is_secure  # other sites' frames get only partitioned cookies
    response.set_cookie(
        name,
        value,
        max_age=seconds,
        path=config.prefix,
        httponly=True,
        secure=request.is_secure,
        samesite="None" if framed else "Lax",
        partitioned=framed,
    )
    return response
