"""A plan in words: the answer, its reasons, its limits and the paragraph for the protocol."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from fourfold.language import Message, Option, Placeholder, say
from fourfold.language.numbers import decimals, given_percent, number
from fourfold.language.terms import term_name
from fourfold.language.voice import shown
from fourfold.planning.request import Request
from fourfold.present.document import Section, Text
from fourfold.present.summary.numerals import figure_text

if TYPE_CHECKING:
    from fourfold.planning.plan import SampleSize

_FEW_SUBJECTS = 20  # in a class


def method_of(request: Request) -> str:
    """The interval or the test that decides, by its name in a result."""
    methods, is_compared = request.methods, request.against is not None
    if is_compared and request.clusters and not request.is_paired:
        return "mover"
    if request.is_auc and methods.auc_interval == "delong":
        return "obuchowski" if request.clusters else "delong"
    if not is_compared:
        return "score" if request.is_auc else methods.proportion_interval
    if request.margin is not None:
        return "mover"
    return "delong" if request.is_auc else "mcnemar" if request.is_paired else "fisher"


def _short(value: float) -> str:
    """A value that was assumed. A pilot's has more digits than mean anything."""
    exact = f"{value:.10g}"
    return exact if len(exact) <= 7 else number(value)


def _share(value: float) -> str:
    return given_percent(float(_short(value)))


def _amounts(request: Request) -> dict[str, str]:
    """The values and distances on the metric's own scale, which may be a percentage."""
    values = {name: getattr(request, name) or 0 for name in ("value", "above", "against")}
    distances = {name: getattr(request, name) or 0 for name in ("within", "margin")}
    if request.metric not in shown().percentages:
        return {name: _short(value) for name, value in (values | distances).items()}
    points = {name: _share(value).removesuffix("%") for name, value in distances.items()}
    return {name: _share(value) for name, value in values.items()} | {
        name: say("clinical.points", value=value) for name, value in points.items()
    }


def _fields(plan: "SampleSize") -> dict[str, object]:
    """What any of the sentences may mention."""
    request, method = plan.request, method_of(plan.request)
    kind = "method" if request.against is None else "test"
    classes = request.metric if request.metric in ("recall", "specificity") else "flagged"
    return {
        **_amounts(request),
        "metric": term_name(request.metric),
        "method": Message(f"result.{kind}.{method}"),
        "confidence": given_percent(request.methods.confidence),
        "level": given_percent(2 * request.methods.tail),
        "one_sided": given_percent(request.methods.tail),
        "power": given_percent(request.power or 0),
        "achieved": f"{min(plan.power, 0.999):.1%}",
        "correlation": f"{request.correlation or 0:.3g}",
        "prevalence": _share(request.prevalence or 0),
        "prevalence_name": term_name("prevalence"),
        "dropout": given_percent(request.dropout),
        "size": f"{request.size:.3g}" if request.size < 100 else f"{request.size:,.0f}",
        "kind": Message(f"plan.counted.{classes}"),
        "total": _amount(plan, plan.subjects, plan.rows),
        "analysed": _amount(plan, plan.analysed_subjects, plan.analysed_rows),
        "positives": plan.positives,
        "negatives": plan.negatives,
    }


def _amount(plan: "SampleSize", subjects: int, rows: int) -> Message:
    if plan.request.clusters:
        return Message("plan.amount.subjects", count=subjects, rows=rows)
    return Message("plan.amount.rows", count=rows)


def _aim(request: Request) -> str:
    return "assured" if request.within and request.power else request.aim


def _design(request: Request, fields: dict[str, object]) -> Iterator[str]:
    """What is assumed about the rows, in sentences that suit a protocol too."""
    if request.against is not None:
        yield say("plan.design.paired" if request.is_paired else "plan.design.unpaired", **fields)
    if request.flagged:
        yield say("plan.design.flagged", **fields, flagged=_share(request.flagged))
    elif request.prevalence:
        yield say("plan.design.prevalence", **fields)
    else:
        yield say("plan.design.equal" if request.is_auc else "plan.design.chosen", **fields)
    if request.is_auc:
        key = "plan.design.normal" if request.spread == 1 else "plan.design.spread"
        yield say(key, spread=_short(request.spread))
    if (clusters := request.clusters) and clusters.effect:
        yield say("plan.design.pilot_clusters", **fields, effect=f"{clusters.effect:.2f}")
    elif clusters:
        key = "plan.design.clustered_scores" if request.is_auc else "plan.design.clustered"
        yield say(key, **fields, alike=_short(clusters.correlation or 0))


def _answer(plan: "SampleSize", fields: dict[str, object]) -> Iterator[Text]:
    is_flagged_only = plan.request.metric == "precision" and not plan.request.prevalence
    has_one_kind = is_flagged_only or plan.request.classes.positives in (0, 1)
    yield Text(
        say("plan.answer.one_kind" if has_one_kind else "plan.answer.all", **fields), "title"
    )
    if plan.groups == 2:
        yield Text(say("plan.answer.groups"))
    if plan.more_subjects:
        more = _amount(plan, plan.more_subjects, plan.more_rows or 0)
        yield Text(say("plan.answer.more", pilot=plan.pilot_rows, more=more), "title")
    elif plan.pilot_rows:
        yield Text(say("plan.answer.no_more", pilot=plan.pilot_rows), "title")


def _reasons(plan: "SampleSize", fields: dict[str, object]) -> Iterator[str]:
    request = plan.request
    yield say(f"plan.aim.{_aim(request)}", **fields)
    yield say("plan.reason.power" if request.power else "plan.reason.chance", **fields)
    if plan.interval:
        places = decimals(request.value, *plan.interval)
        low, high = (figure_text(end, places, request.metric) for end in plan.interval)
        yield say("plan.reason.interval", **fields, low=low, high=high)
    if request.dropout:
        yield say("plan.reason.dropout", **fields)
    usual = _amount(plan, plan.textbook_subjects, plan.textbook_rows)
    key = "plan.reason.textbook_within" if request.within else "plan.reason.textbook"
    yield say(key, usual=usual, source=plan.textbook_source)


def _cautions(plan: "SampleSize", fields: dict[str, object]) -> Iterator[str]:
    request = plan.request
    yield say(f"plan.caution.{request.aim}", **fields)
    if request.within and not request.power:
        yield say("plan.caution.assure", option=Option("power", 0.8))
    if not request.prevalence:
        yield say("plan.caution.prevalence", option=Option("prevalence", Placeholder("SHARE")))
    if plan.groups == 2:
        yield say("plan.caution.unpaired", option=Option("correlation", Placeholder("VALUE")))
    if not request.is_auc:
        yield say("plan.caution.threshold")
    elif request.spread == 1:
        yield say("plan.caution.spread", option=Option("spread", Placeholder("RATIO")))
    if request.clusters:
        yield say("plan.caution.clusters")
        if plan.analysed_subjects / plan.groups * request.rarest < _FEW_SUBJECTS:
            yield say("plan.caution.few_subjects", fewest=_FEW_SUBJECTS)
    if plan.pilot_rows:
        yield say("plan.caution.pilot", option=Option(request.metric, Placeholder("VALUE")))


def protocol(plan: "SampleSize") -> str:
    request, fields = plan.request, _fields(plan)
    sentences = [say(f"plan.protocol.{_aim(request)}", **fields), *_design(request, fields)]
    if request.dropout:
        sentences.append(say("plan.protocol.dropout", **fields))
    if plan.more_subjects:
        more = _amount(plan, plan.more_subjects, plan.more_rows or 0)
        sentences.append(say("plan.protocol.pilot", more=more))
    return say("plan.protocol.space").join(sentences)


def _items(heading: str, sentences: Iterable[str]) -> Section:
    return Section(say(f"plan.heading.{heading}"), [Text(text, "item") for text in sentences])


def sections(plan: "SampleSize") -> list[Section]:
    fields = _fields(plan)
    return [
        Section.of(*_answer(plan, fields)),
        _items("reasons", _reasons(plan, fields)),
        _items("assumed", _design(plan.request, fields)),
        _items("cautions", _cautions(plan, fields)),
        Section.of(protocol(plan), heading=say("plan.heading.protocol")),
    ]
