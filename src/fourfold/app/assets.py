"""The report's own styles and scripts, as files that a browser can keep between pages."""

from collections.abc import Callable

from flask import Blueprint, Response, abort

from fourfold.present.report import report_style, shell

assets = Blueprint("assets", __name__)

_KEPT = {"Cache-Control": "private, max-age=86400"}  # each run has addresses of its own


_TEXTS: dict[str, Callable[[], str]] = {
    "page.css": shell.page_style,
    "report.css": report_style,
    "report.js": shell.page_script,
    "plotly.js": shell.plotly_script,
}


@assets.get("/report/<name>")
def of_report(name: str) -> Response:
    if name not in _TEXTS:
        abort(404)
    kind = "text/css" if name.endswith(".css") else "text/javascript"
    return Response(_TEXTS[name](), mimetype=kind, headers=_KEPT)
