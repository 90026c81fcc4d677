"""Getting files to the browser quickly: compression, and addresses that may be cached for ever."""

from importlib.resources import files

from flask import Flask, Request, Response, request
from flask_compress import Compress

from services.config import Config
from services.process import code_version

ASSETS = f"assets/{code_version()}"  # a new release has new addresses
PLOTLY = f"{ASSETS}/vendor/plotly.min.js"


class _CompressedBundles(dict[str, bytes]):
    """Flask-Compress's cache, keeping only the library bundles, which are few, large and constant."""

    def set(self, key: str, value: bytes) -> None:
        if key.endswith(".js") and len(self) < 100:
            self[key] = value


def _bundle_name(asked: Request) -> str:
    return asked.path if "/_dash-component-suites/" in asked.path or asked.endpoint == "plotly" else ""


def add_delivery(server: Flask, config: Config) -> None:
    bundle = files("plotly") / "package_data" / "plotly.min.js"
    server.add_url_rule(
        config.prefix + PLOTLY, "plotly", lambda: Response(bundle.read_bytes(), mimetype="text/javascript")
    )
    server.config.update(
        COMPRESS_ALGORITHM=["br", "gzip"],
        COMPRESS_MIN_SIZE=32_000,  # above one live update, which would take longer to compress than to compute
        COMPRESS_CACHE_BACKEND=_CompressedBundles,
        COMPRESS_CACHE_KEY=_bundle_name,
    )
    Compress(server)

    @server.after_request
    def cache_assets(response: Response) -> Response:
        response.headers["X-Content-Type-Options"] = "nosniff"
        if response.status_code == 200 and request.path.startswith(config.prefix + ASSETS):
            response.headers["Cache-Control"] = "public, max-age=31536000, immutable"
        return response
