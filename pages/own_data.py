"""/data: bring a table, see how it was read, and take it into the labs. assets/js/data/ draws the server's reports."""

import json
from urllib.parse import urlencode

from dash import dcc, get_relative_path, html

from components.site import hero, register_page
from data.reading import options as reading
from services.tables.catalogue import public_tables


def data_page() -> html.Div:
    lead = "Bring a table, check how it was read, and choose what to predict. Then open it in any lab that takes data."
    spec = {
        "mostBytes": reading.MOST_BYTES,
        "tooLarge": reading.TOO_LARGE,
        "limits": f"CSV, TSV, space-separated or Excel. Up to {reading.MOST_MB} MB, {reading.MOST_ROWS:,} rows and "
        f"{reading.MOST_COLUMNS:,} columns.",
        "separators": list(reading.SEPARATORS),
        "encodings": list(reading.ENCODINGS.items()),
    }
    ready_made = [
        dcc.Link(title, href=get_relative_path(f"/data?{urlencode({'table': key})}"), className="btn btn-sm tool")
        for key, title in public_tables().items()
    ]
    return html.Div(
        [
            hero(["Learn from ", html.Span("your own data")], lead),
            html.Div(**{"data-tables": json.dumps(spec)}),
            html.Section([html.H2("Tables on this server"), html.Div(ready_made, className="options")]),
        ],
        className="home data-page",
    )


register_page("/data", "Your data", data_page, in_menu=True)
