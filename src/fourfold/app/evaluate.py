"""The first screen: a file, what its columns are for, and whatever has to be asked.

Beside the form, its address may hold ``before``, the form as it was before this file or this
reading of it, and ``ask``, which shows what stops the evaluation.
"""

import json
from contextlib import suppress
from dataclasses import asdict
from typing import TYPE_CHECKING

from flask import Blueprint, abort, redirect, render_template, request
from flask.typing import ResponseReturnValue

from fourfold.app import layout, samples
from fourfold.app.form import FIELDS, MODELS, READING, Form
from fourfold.app.uploads import UPLOAD_LIMIT, too_large
from fourfold.app.workspace import address, workspace
from fourfold.inputs.name_matching import find_column
from fourfold.language import InputError, speaking
from fourfold.language.choices import Choice
from fourfold.language.offers import Found, leaving_out
from fourfold.language.voice import current_voice

if TYPE_CHECKING:
    from fourfold.description import Description

screen = Blueprint("evaluate", __name__)


def asked_form() -> Form:
    return Form.read(request.query_string.decode(errors="replace"))


@screen.get("/")
def page() -> ResponseReturnValue:
    form = asked_form()
    before = Form.read(request.args["before"]) if "before" in request.args else None
    with speaking(None, form.terms):
        if not form.file:
            return _show("app/start.html", form)
        try:
            description = workspace().description(form)
        except InputError as error:
            return _show("app/unread.html", form, problem=error, before=before)
        if before is not None:
            return redirect(_with_first_choices(form, before, description))
        problem = _what_stops(form) if "ask" in request.args else None
        form = _in_the_files_words(form, description)
        return _show("app/evaluate.html", form, description=description, problem=problem)


def _show(template: str, form: Form, **values: object) -> str:
    return render_template(
        template,
        form=form,
        fields=FIELDS,
        layout=layout,
        samples=samples.NAMES,
        uploads=workspace().uploads,
        limit=UPLOAD_LIMIT,
        too_large=too_large(),
        is_in_the_file=_is_in_the_file,
        leaving_out=_leaving_out,
        as_answer=lambda choice: json.dumps(asdict(choice), default=str),
        **values,
    )


def _is_in_the_file(problem: InputError) -> bool:
    """Whether it points to a cell or a file, which the form cannot correct."""
    return any({"where", "file"} & part.values.keys() for part in problem.message.parts())


def _leaving_out(problem: InputError, form: Form) -> list[Choice]:
    """The choice to go on without the column that holds the bad cell, if that is a model."""
    what = next((part for part in problem.message.parts() if part.key == "input.column"), None)
    found = Found({"what": what}, current_voice())
    return list(leaving_out(found)) if found.column in form.texts(*MODELS) else []


def _with_first_choices(form: Form, before: Form, description: "Description") -> str:
    """The earlier choices if their columns are all here, as in a corrected file, or the evident."""
    names, chosen = {column.name for column in description.columns}, before.texts("y_true", *MODELS)
    if chosen and names.issuperset(chosen):
        kept = form.filled({**before.without(*READING).typed, **form.typed})
        return address(".page", kept, **({} if before.file == form.file else {"kept": "on"}))
    return address(".page", form.filled({**description.options, **form.typed}))


def _what_stops(form: Form) -> InputError | None:
    try:
        workspace().result(form)
    except InputError as error:
        return error
    return None


def _in_the_files_words(form: Form, description: "Description") -> Form:
    """An answer may name a column loosely, and the form has to tick the one that is meant."""
    names = [column.name for column in description.columns]

    def exact(name: str) -> str:
        with suppress(InputError):
            return find_column(name, names)
        return name

    typed = dict(form.typed)
    for option, given in form.typed.items():
        if isinstance(given, dict):
            typed[option] = {exact(score): text for score, text in given.items()}
        elif FIELDS[option].control in ("column", "columns"):
            typed[option] = exact(given) if isinstance(given, str) else [*map(exact, given)]
    return form.filled(typed)


@screen.post("/open")
def open_file() -> ResponseReturnValue:
    """Take a file, pasted cells or a sample. The query is the form so far."""
    before, uploads = asked_form(), workspace().uploads
    if (sample := request.form.get("sample")) in samples.NAMES:
        return redirect(address(".page", samples.opened(str(sample), uploads)))
    if file := request.files.get("file"):
        upload = uploads.add(file.filename or "", file.stream)
    elif (cells := request.form.get("cells", "")).strip():
        upload = uploads.add_cells(cells)
    else:
        return redirect(address(".page", before))
    form = Form(upload.id, before.only("terms").typed)
    return redirect(address(".page", form, before=request.args.get("before", before.query)))


@screen.get("/apply")
def apply() -> ResponseReturnValue:
    """Where every button of the form leads: make its choice, if it has one, and go on."""
    form = asked_form()
    if answer := request.args.get("answer"):
        try:
            form = form.filled(Choice(**json.loads(answer)).applied(form.typed))
        except (AttributeError, TypeError, ValueError):
            abort(400)
    if "before" in request.args:  # the table has yet to be read
        return redirect(address(".page", form, before=request.args["before"]))
    return redirect(address("results.page", form))


@screen.get("/change")
def change() -> ResponseReturnValue:
    """Another vocabulary, or another way to read the file."""
    before = asked_form()
    if terms := request.args.get("to_terms"):
        return redirect(address(".page", before.filled({**before.typed, "terms": terms})))
    form = before.only(*READING, "terms")
    if sheet := request.args.get("to_sheet"):
        form = form.filled({"terms": form.typed.get("terms"), "sheet": sheet})
    return redirect(address(".page", form, before=before.query))
