"""What the server believes of a proxy, and what it lets a browser do with its pages."""

from functools import cache
from urllib.parse import urlsplit

import dash
from flask import Flask, Response, request
from werkzeug.middleware.proxy_fix import ProxyFix

from services.config import Config


def add_policy(server: Flask, config: Config) -> None:
    app = dash.get_app()
    if count := config.proxies:
        server.wsgi_app = ProxyFix(server.wsgi_app, x_for=count, x_proto=1, x_host=1)  # type: ignore[method-assign]

    @cache  # Dash knows all its inline scripts only after its first request
    def content_policy(*more_scripts: str) -> str:
        sources = {
            "default-src": ["'self'"],
            "script-src": ["'self'", *app.csp_hashes(), *more_scripts],
            "style-src": ["'self'", "'unsafe-inline'"],  # Dash and Plotly write their styles into the page
            "img-src": ["'self'", "data:", "blob:"],  # thumbnails, canvas layers and image exports
            "font-src": ["'self'", "data:"],
            "connect-src": ["'self'", "data:", "blob:"],
            "object-src": ["'none'"],
            "base-uri": ["'none'"],
            "form-action": ["'self'"],
            "frame-ancestors": ["'self'", *config.embed_sites.split()],
        }
        return "; ".join(" ".join([name, *allowed]) for name, allowed in sources.items())

    @server.after_request
    def add_headers(response: Response) -> Response:
        response.headers["X-Content-Type-Options"] = "nosniff"
        if response.mimetype in ("text/html", "image/svg+xml"):
            # The app needs no eval. Playwright's wait_for_function does, so it is allowed on one's own machine.
            local = not config.proxies and urlsplit(request.host_url).hostname in ("localhost", "127.0.0.1", "::1")
            response.headers["Content-Security-Policy"] = content_policy(*["'unsafe-eval'"] * local)
            response.headers["Referrer-Policy"] = "same-origin"  # an address may hold the link to a table
        if request.method == "GET":  # a proxy's cache must not keep a table, or a page that names old assets
            response.headers.setdefault("Cache-Control", "private, no-cache")
        return response
