"""The sample size that a study needs, from expected values or from a pilot."""

import secrets
import tempfile
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlencode

from flask import Blueprint, current_app, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from fourfold.app.live import chosen, numbers, vocabulary
from fourfold.app.workspace import workspace
from fourfold.language import InputError, Quoted, speaking
from fourfold.planning import wording
from fourfold.planning.arguments import METRICS, sample_size
from fourfold.planning.plan import SampleSize
from fourfold.present.records.loading import load
from fourfold.present.result import Result

screen = Blueprint("sample_size", __name__)

# Each aim, and the fields that state it.
_AIMS = {
    "within": ("within",),
    "above": ("above",),
    "differs": ("against",),
    "no_worse": ("against", "margin"),
}
_ALWAYS = ("prevalence", "power", "dropout", "cluster_size", "cluster_correlation", "confidence")
_METHODS = {"auc_interval": ("score", "delong"), "proportion_interval": ("wilson", "exact")}
_EXAMPLE = {"recall": "90%", "within": "5%", "prevalence": "20%"}
_MOST_PILOTS = 20


class Pilot(NamedTuple):
    name: str
    result: Result

    @property
    def models(self) -> list[str]:
        return [model.name for model in self.result.evaluation.models]


def _pilots() -> dict[str, Pilot]:
    pilots: dict[str, Pilot] = current_app.extensions.setdefault("pilots", {})
    return pilots


def keep_pilot(name: str, result: Result) -> str:
    """Return what the address calls it. The oldest are forgotten."""
    pilots, token = _pilots(), secrets.token_hex(8)
    pilots[token] = Pilot(name, result)
    for old in list(pilots)[:-_MOST_PILOTS]:
        pilots.pop(old, None)
    return token


@screen.get("/sample-size")
def page() -> str:
    metric, aim = chosen("metric", METRICS), chosen("aim", list(_AIMS))
    pilot = _pilots().get(request.args.get("pilot", ""))
    in_use, plan, problem = _fields(metric, aim, pilot), None, None
    with speaking(None, vocabulary(), form=True):
        try:
            plan = _plan(metric, aim, in_use, pilot)
        except InputError as error:
            problem = error
        return render_template(
            "app/sample_size.html",
            metrics=METRICS,
            metric=metric,
            aims=_AIMS,
            aim=aim,
            methods=_METHODS,
            terms=vocabulary(),
            in_use=in_use,
            pilot=pilot,
            example=_EXAMPLE,
            sections=plan and wording.sections(plan),
            problem=problem,
        )


def _fields(metric: str, aim: str, pilot: Pilot | None) -> list[str]:
    """Those that are shown. What the others still hold is kept, and not used."""
    fields = [metric, *_AIMS[aim], *_ALWAYS]
    fields += ["spread", "auc_interval"] if metric == "roc_auc" else ["proportion_interval"]
    if metric == "precision" and (pilot or numbers("prevalence")):
        fields += ["recall", "specificity"]  # either says how many rows are flagged
    if "against" in fields:
        fields.append("correlation")
    if pilot and len(pilot.models) > 1:
        fields += ["model", "other"] if "against" in fields else ["model"]
    if "other" in fields and request.args.get("other"):
        fields.remove("against")
    return fields


def _plan(metric: str, aim: str, in_use: list[str], pilot: Pilot | None) -> SampleSize | None:
    """None while a field that it needs is still empty, which is no mistake."""
    if request.args.get("pilot") and not pilot:
        raise InputError("screens.plan.pilot_gone")
    if refused := request.args.get("refused"):
        raise InputError("screens.plan.no_result", name=Quoted(refused))
    words = [name for name in in_use if name in (*_METHODS, "model", "other")]
    given: dict[str, Any] = numbers(*(name for name in in_use if name not in words))
    given |= {name: request.args[name] for name in words if request.args.get(name)}
    if "other" in given:
        given["against"] = given.pop("other")
    if not {*_AIMS[aim], *(() if pilot else [metric])} <= given.keys():
        return None
    if pilot and "model" in in_use:
        given.setdefault("model", pilot.models[0])
    return sample_size(pilot and pilot.result, metric=metric, terms=vocabulary(), **given)


@screen.post("/sample-size")
def upload() -> ResponseReturnValue:
    """Take a saved result as the pilot. The address still holds all that was typed."""
    file = request.files["file"]
    name = Path(file.filename or "").name
    query = request.args.to_dict()
    for stale in ("pilot", "model", "other", "refused"):
        query.pop(stale, None)
    with tempfile.TemporaryDirectory(dir=workspace().uploads.folder) as folder:
        file.save(path := Path(folder, "pilot.json"))
        try:
            query["pilot"] = keep_pilot(name, load(path))
        except InputError:
            query["refused"] = name
    return redirect(f"{url_for('.page')}?{urlencode(query)}", 303)
