"""What surrounds every page: the document, the navigation bar and the theme switch."""

from itertools import groupby

import dash
import dash_bootstrap_components as dbc
from dash import Dash, dcc, html
from flask import Response, request

from components.site import site_pages
from services import classroom
from services.config import ROOT, Config
from services.delivery import ASSETS, add_delivery
from services.lab import PARTS, all_labs

_DOCUMENT = """<!DOCTYPE html>
<html lang="en" data-prefix="PREFIX">
<head>
{%metas%}
<title>{%title%}</title>
<script src="ASSETS/js/first-paint.js"></script>
<link rel="icon" href="ASSETS/logo.svg">
STYLES
<script id="plotly" async src="ASSETS/vendor/plotly-cartesian.min.js"></script>
MODULES
{%css%}
</head>
<body>
{%app_entry%}
<noscript>Glassbox needs JavaScript.</noscript>
<footer>{%config%}{%scripts%}{%renderer%}</footer>
</body>
</html>"""


def build_shell(config: Config) -> Dash:
    app = Dash(
        __name__,  # Flask imports this name, and an installed "glassbox" is no module that it can place
        title="Glassbox",
        update_title=None,
        use_pages=True,
        pages_folder="",
        include_pages_meta=False,
        suppress_callback_exceptions=True,
        url_base_pathname=config.prefix,
        assets_folder=str(ROOT / "assets"),
        assets_url_path=ASSETS,
        include_assets_files=False,  # Dash would load each module a second time, under another address
        index_string=_document(config.prefix),
        shared_storage=None,
        enable_mcp=False,
    )
    add_delivery(app.server, config)
    app.server.register_blueprint(classroom.routes, url_prefix=config.prefix.rstrip("/"))
    app.layout = html.Div([_navigation(app), html.Main(dash.page_container)])

    @app.server.after_request
    def mark_missing_page(response: Response) -> Response:
        """Dash answers every address with 200, a missing file's included."""
        path = (request.view_args or {}).get("path")
        is_page = response.status_code == 200 and response.mimetype == "text/html"  # not a refusal, or an old asset
        if path and is_page and request.endpoint == f"{config.prefix}<path:path>":
            pages = {page["path"] for page in dash.page_registry.values()}
            response.status_code = 200 if f"/{path.rstrip('/')}" in pages else 404
        return response

    return app


def _document(prefix: str) -> str:
    def addresses(pattern: str) -> list[str]:
        files = sorted((ROOT / "assets").glob(pattern))
        return [f"{prefix}{ASSETS}/{path.relative_to(ROOT / 'assets').as_posix()}" for path in files]

    styles = [f'<link rel="stylesheet" href="{href}">' for href in addresses("vendor/*.css") + addresses("css/*.css")]
    modules = [f'<script type="module" src="{href}"></script>' for href in addresses("js/*.mjs")]
    fillings = {
        "PREFIX": prefix,
        "ASSETS": prefix + ASSETS,
        "STYLES": "\n".join(styles),
        "MODULES": "\n".join(modules),
    }
    document = _DOCUMENT
    for mark, filling in fillings.items():
        document = document.replace(mark, filling)
    return document


def _navigation(app: Dash) -> html.Nav:
    menus = [
        dbc.DropdownMenu(
            [
                dbc.DropdownMenuItem(
                    [html.Strong(lab.title), html.Small(lab.question)], href=app.get_relative_path(lab.path)
                )
                for lab in labs
            ],
            label=PARTS[part],
            nav=True,
            in_navbar=True,
        )
        for part, labs in groupby(all_labs(), lambda lab: lab.part)
    ]
    menus += [dbc.NavLink(page.title, href=app.get_relative_path(page.path)) for page in site_pages() if page.in_menu]
    brand = dcc.Link(
        [html.Img(src=app.get_asset_url("logo.svg"), alt=""), "Glassbox"],
        href=app.get_relative_path("/"),
        className="brand",
    )
    return html.Nav(
        [
            brand,
            html.Button("Labs", className="btn btn-sm tool menu-button", **{"data-action": "menu"}),
            dbc.Nav(menus, className="parts"),
            html.Button(
                "◐",
                className="btn btn-sm tool theme-button",
                **{"data-action": "theme", "aria-label": "Switch between light and dark"},
            ),
        ],
        className="top",
        **{"aria-label": "Labs"},
    )
