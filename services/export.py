"""The catalogue, and a lab's results as JSON, CSV and a Python script."""

import csv
import io
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import orjson
from flask import Response

from models.dataset import Dataset
from services.evaluate import Outcome, evaluate, link_notices
from services.lab import Lab, all_labs
from services.settings import Resolved, resolve
from services.stages import Visit
from services.turnstile import let_others_pass


def catalogue() -> Response:
    entries = []
    for lab in all_labs():
        defaults = vars(resolve(lab.all_settings, {}).values)
        settings = [
            {"name": each.name, "label": each.label, "default": defaults[each.name], **each.domain(), "help": each.help}
            for each in lab.all_settings
        ]
        entries.append({"path": lab.path, "title": lab.title, "settings": settings})
    return json_response(entries)


def export(lab: Lab, form: str, query: Mapping[str, str]) -> Response:
    resolved = resolve(lab.all_settings, query)
    if resolved.faults:
        return json_response({"error": "; ".join(map(str, resolved.faults))}, 400)
    # Equal addresses are one watcher, so that exports running side by side do not replace each other's jobs.
    visit = Visit(f"export {lab.path} {sorted(resolved.given.items())}")
    outcome = evaluate(lab, resolved.values, visit)
    if outcome.server_fault:
        return json_response({"error": outcome.problem}, 503)
    if visit.waiting_for:
        share = min(share for _, share in visit.waiting_for.values())
        waiting = json_response({"settings": vars(resolved.values), "progress": share}, 202)
        waiting.headers["Retry-After"] = "1"
        return waiting
    if form == "json":
        return json_response(_results(resolved, outcome))
    view = outcome.view
    if form == "csv" and view and view.data:
        columns = view.data.columns() if isinstance(view.data, Dataset) else view.data()
        return _download(lab, form, "text/csv", to_csv(columns))
    if form == "py" and view and view.script:
        return _download(lab, form, "text/x-python", view.script())
    return json_response({"error": outcome.problem or f"This view has no .{form} export."}, 400)


def _results(resolved: Resolved, outcome: Outcome) -> dict[str, Any]:
    view = outcome.view
    notices = [*link_notices(resolved), *(view.notices if view else ()), outcome.problem]
    return {
        "settings": vars(resolved.values),
        "readouts": {readout.name: readout.value for readout in view.readouts} if view else {},
        "notices": [notice for notice in notices if notice],
    }


def to_csv(columns: Mapping[str, Any]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(_cell, columns))
    for row in zip(*(np.asarray(column).tolist() for column in columns.values()), strict=True):
        writer.writerow(map(_cell, row))
        let_others_pass()
    return text.getvalue()


def _cell(value: Any) -> Any:
    """A spreadsheet runs text that starts like a formula; an apostrophe keeps it text."""
    if isinstance(value, str):
        return (
            f"'{value}" if re.match(r"\s*[=+\-@]|[\t\r]", value) and not re.fullmatch(r"[+-][\d.]+", value) else value
        )
    return "" if value != value else value  # NaN is a missing cell


def json_response(content: Any, status: int = 200) -> Response:
    return Response(orjson.dumps(content, option=orjson.OPT_SERIALIZE_NUMPY), status, mimetype="application/json")


def _download(lab: Lab, form: str, mimetype: str, text: str) -> Response:
    name = f"{lab.path.strip('/').replace('/', '_')}.{form}"
    return Response(text, mimetype=mimetype, headers={"Content-Disposition": f'attachment; filename="{name}"'})
