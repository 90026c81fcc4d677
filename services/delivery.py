"""Getting files to the browser quickly: compression, and addresses that may be cached for ever."""

import gzip
import mimetypes
import re
import threading

import brotli
import xxhash
from flask import Flask, Response, abort, request, send_from_directory
from flask_compress import Compress

from services.config import ROOT, Config
from services.process import code_version

ASSETS = f"assets/{code_version()}"  # a new release has new addresses

_FOR_EVER = "public, max-age=31536000, immutable"
_SMALLEST = 600
_SMALLEST_LIVE = 32_000  # above one live update, which would take longer to compress than to compute
_PACKERS = {"br": lambda body: brotli.compress(body, quality=9), "gzip": lambda body: gzip.compress(body, mtime=0)}

_packed: dict[tuple[str, int], bytes] = {}  # by content, so that made-up addresses cannot make it grow
_packing = threading.Lock()


def add_delivery(server: Flask, config: Config) -> None:
    # Windows takes these from its registry, where they are often wrong, and browsers then refuse the file.
    for extension, kind in {".js": "text/javascript", ".mjs": "text/javascript", ".css": "text/css"}.items():
        mimetypes.add_type(kind, extension)
    server.config.update(COMPRESS_ALGORITHM=["br", "gzip"], COMPRESS_MIN_SIZE=_SMALLEST, COMPRESS_REGISTER=False)
    server.config.update(COMPRESS_BR_LEVEL=1, COMPRESS_LEVEL=1)  # on films: a tenth larger, in a quarter of the time
    compress = Compress(server)
    assets, bundles, live = (config.prefix + part for part in ("assets/", "_dash-component-suites/", "live/"))

    @server.before_request
    def send_asset() -> Response | None:
        """A page that an earlier release opened loads its 3-D code late, and is given this release's."""
        if not request.path.startswith(assets):
            return None
        release, _, name = request.path.removeprefix(assets).partition("/")
        if not re.fullmatch("[0-9a-f]{16}", release):
            abort(404)
        response = send_from_directory(ROOT / "assets", name, etag=False)
        response.headers["Cache-Control"] = _FOR_EVER if release == code_version() else "no-store"
        return response

    @server.after_request
    def compress_response(response: Response) -> Response:
        if request.path.startswith((assets, bundles)):
            return _pack_once(response) if response.mimetype in compress.compress_mimetypes_set else response
        if request.path.startswith(live) and (response.content_length or 0) < _SMALLEST_LIVE:
            return response
        return compress.after_request(response)


def pack_first_page(server: Flask, config: Config) -> None:
    """Compress what the first visitor will ask for, before the workers fork and would each do it."""
    client = server.test_client()
    credentials = ("", config.passcode.get_secret_value()) if config.passcode else None
    page = client.get(config.prefix, auth=credentials).text
    for address in re.findall(r'(?:src|href)="(/[^"]+)"', page):
        client.get(address, auth=credentials, headers={"Accept-Encoding": "br"}).close()


def _pack_once(response: Response) -> Response:
    response.vary.add("Accept-Encoding")
    encoding = request.accept_encodings.best_match(_PACKERS)
    if response.status_code != 200 or not encoding:
        return response
    response.direct_passthrough = False
    body = response.get_data()
    key = encoding, xxhash.xxh3_128_intdigest(body)
    if key not in _packed:
        with _packing:
            if key not in _packed:
                _packed[key] = _PACKERS[encoding](body)
    response.set_data(_packed[key])
    response.content_encoding = encoding
    response.headers.pop("Accept-Ranges", None)
    return response
