"""The second screen: the report, its files, and the code that repeats it."""

import json
import shutil
import tempfile
from io import BytesIO
from pathlib import Path
from typing import Any

from flask import Blueprint, Response, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from fourfold.app.code import as_command, as_python
from fourfold.app.evaluate import asked_form
from fourfold.app.sample_size import keep_pilot
from fourfold.app.workspace import address, workspace
from fourfold.language import InputError, speaking
from fourfold.language.voice import current_language
from fourfold.present.report import report_body, report_json
from fourfold.present.result import Result

screen = Blueprint("results", __name__)

DOWNLOADS = {
    "excel": "tables.xlsx",
    "word": "paper.docx",
    "figures": "figures.zip",
    "report": "report.html",
}
FIGURE_FORMATS = ("png", "tiff", "pdf", "svg")
_DOWNLOAD_PATIENCE = 3600  # a page of progress could not lead to a file


@screen.get("/results")
def page() -> ResponseReturnValue:
    form = asked_form()
    if not form.file:
        return render_template("app/no_results.html")
    with speaking(None, form.terms):
        try:
            result = workspace().result(form)
        except InputError:
            return redirect(address("evaluate.page", form, ask="on"))
        upload, options = workspace().upload(form), {**form.options(), "lang": current_language()}
        return render_template(
            "app/results.html",
            form=form,
            upload=upload,
            result=result,
            report=report_body(result.to_send(every_score=True)),
            downloads=DOWNLOADS,
            figure_formats=FIGURE_FORMATS,
            command=as_command(upload.path.name, options),
            python=as_python(upload.path.name, options),
        )


@screen.get("/results/data.js")
def data() -> Response:
    """Every stop of the slider takes far longer to word than the page, which need not wait."""
    form = asked_form()
    with speaking(None, form.terms):
        text = report_json(workspace().result(form, _DOWNLOAD_PATIENCE).to_send(every_score=True))
    script = f'document.getElementById("report-data").textContent = {json.dumps(text)};'
    return Response(script, mimetype="text/javascript")


@screen.get("/results/plan")
def plan() -> ResponseReturnValue:
    """Take the result as the pilot of the next study."""
    form = asked_form()
    pilot = keep_pilot(workspace().upload(form).path.name, workspace().result(form))
    return redirect(url_for("sample_size.page", pilot=pilot, terms=form.terms))


@screen.get(f"/download/<any({', '.join(DOWNLOADS)}):kind>")
def download(kind: str) -> ResponseReturnValue:
    form = asked_form()
    result = workspace().result(form, _DOWNLOAD_PATIENCE)
    with workspace().drawing, tempfile.TemporaryDirectory(dir=workspace().uploads.folder) as folder:
        path = Path(folder, DOWNLOADS[kind])
        _save(result, path, request.args.to_dict())
        content = BytesIO(path.read_bytes())
    answer = send_file(content, as_attachment=True, download_name=path.name)
    answer.headers["Cache-Control"] = "no-store"
    return answer


def _save(result: Result, path: Path, asked: dict[str, str]) -> None:
    names = (
        (model.name, asked.get(f"rename.{n}", "").strip()) for n, model in enumerate(result.models)
    )
    style: dict[str, Any] = {
        "every_score": asked.get("every_score") == "on",
        "monochrome": asked.get("monochrome") == "on",
        "rename": {old: new for old, new in names if new},
    }
    if path.suffix != ".zip":
        result.save(path, **style)
        return
    folder, figure_format = path.with_suffix(""), asked.get("figure_format", FIGURE_FORMATS[0])
    result.save_figures(folder, figure_format=figure_format, title="no_title" not in asked, **style)
    shutil.make_archive(str(folder), "zip", folder)
