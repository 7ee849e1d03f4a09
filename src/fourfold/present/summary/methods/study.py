"""What the methods paragraph says of the rows, the truth, the results and the thresholds."""

from collections import defaultdict
from collections.abc import Iterator

from fourfold.analysis.results import Evaluation, Model
from fourfold.language import Listing, Message, Quoted
from fourfold.language.numbers import given_percent
from fourfold.language.terms import term_name
from fourfold.present.summary import rows
from fourfold.present.summary.methods.wording import every, has_effective_counts, sentence
from fourfold.present.summary.numerals import SIGNS
from fourfold.present.summary.rows import have_own_rows
from fourfold.stats.resampling.optimism import FOLDS, REPEATS

# The reader's remarks that belong in a paper, and the sentence that says each there.
_REMARKS = {
    "laboratory.ranked.below": "below_limit",
    "laboratory.ranked.above": "above_limit",
    "laboratory.tied": "tied",
    "laboratory.graded": "graded",
    "laboratory.paired": "own_words",
}
_COUNTED = ("below_limit", "above_limit", "tied")  # in the derivation and the validation together


def about_cases(evaluation: Evaluation) -> Iterator[str]:
    for part in (_rows, _truth, _gaps):
        yield from part(evaluation)


def about_results(evaluation: Evaluation) -> Iterator[str]:
    for part in (_results, _thresholds, _validation):
        yield from part(evaluation)


def _rows(evaluation: Evaluation) -> Iterator[str]:
    data = evaluation.data
    if data.rows is not None:
        yield sentence("rows", rows=data.rows, positives=data.positives, negatives=data.negatives)
    elif evaluation.models[0].confusion is None:
        yield sentence("rates")
    if data.clusters is not None:
        yield sentence("subjects", count=data.clusters)
    elif evaluation.options.independent and data.rows is not None:
        yield sentence("independent")
    if where := evaluation.options.where:
        yield sentence("selected", conditions=every(list(where)))
    if (flow := data.flow) is None:
        if data.dropped:
            yield sentence("dropped", count=data.dropped)
        return
    excluded = {"where": data.not_selected, **rows.exclusions(data)}
    if data.in_derivation:
        # These were analysed too, so a paper must not call them excluded.
        yield sentence("split", read=flow["read"], count=data.in_derivation)
        if any(excluded.values()):
            yield sentence("flow_of_others", reasons=rows.reasons(excluded))
        if derived := rows.derivation_exclusions(evaluation):
            yield sentence("flow_of_derivation", reasons=rows.reasons(derived))
        yield sentence("of_validation")
    elif any(excluded.values()):
        yield sentence("flow", read=flow["read"], reasons=rows.reasons(excluded))


def _truth(evaluation: Evaluation) -> Iterator[str]:
    data = evaluation.data
    if data.pos_label is None:
        return
    form = "column" if "label" in data.columns else "label"
    column = Quoted(data.columns.get("label"))
    yield sentence(f"reference.{form}", column=column, label=Quoted(data.pos_label))
    if data.negative_labels:
        yield sentence("reference.negative", labels=Listing(data.negative_labels, 30))


def _gaps(evaluation: Evaluation) -> Iterator[str]:
    """Missing and indeterminate values."""
    data, models = evaluation.data, evaluation.models
    lacking = [_counted(model.name, model.missing) for model in models if model.missing]
    if lacking:
        yield sentence("missing.each", counts=every(lacking))
    elif data.dropped or data.without_prediction:
        yield sentence("missing.complete")
    elif data.pos_label is not None and not data.in_derivation:  # counts alone cannot tell
        yield sentence("missing.none")
    unclear = [
        _counted(model.name, found.positives + found.negatives)
        for model in models
        if (found := model.indeterminate)
    ]
    if unclear:
        yield sentence("indeterminate", counts=every(unclear))
    if have_own_rows(evaluation):
        yield sentence("own_rows", sizes=rows.sizes(evaluation))


def _counted(name: str, count: int) -> Message:
    return Message("report.methods.counted", model=Quoted(name), count=count)


def _results(evaluation: Evaluation) -> Iterator[str]:
    """How results became numbers, and how they were weighted."""
    for remark in evaluation.data.remarks:
        if remark.key in _REMARKS:
            yield as_reported(evaluation, remark).text()
    if any(model.counts.weighted for model in evaluation.models):
        yield sentence("weights")
    if prevalence := evaluation.options.methods.prevalence:
        yield sentence("prevalence", prevalence=given_percent(prevalence))
        if any("average_precision" in model.metrics for model in evaluation.models):
            yield sentence("prevalence_of_scores")


def as_reported(evaluation: Evaluation, remark: Message) -> Message:
    """One of the reader's remarks in a paper's words, if it has any there."""
    if (key := _REMARKS.get(remark.key)) is None:
        return remark
    values = dict(remark.values)
    if key in _COUNTED and evaluation.data.in_derivation:
        values["what"] = Message("report.methods.read.in_both", what=values["what"])
    return Message(f"report.methods.read.{key}", **values)


def _thresholds(evaluation: Evaluation) -> Iterator[str]:
    alike = defaultdict(list)
    for model in evaluation.models:
        if threshold := model.threshold:
            name = Message("input.quoted", text=model.name)  # however long
            sign = SIGNS[threshold.rule]
            rule = Message("report.methods.rule", name=name, rule=sign, value=threshold.shown)
            form = "chosen" if model.optimism else "fixed"
            if threshold.chosen_by == "given" and not (model.optimism or model.derivation):
                form = "given"
            reason = threshold.reason.text()
            if term_name("youden").text() in reason:
                reason = sentence("youden", reason=reason)
            alike[form, reason].append(rule)
    for (form, reason), rules in alike.items():
        yield sentence(f"threshold.{form}", rules=every(rules), reason=reason)
    if (goal := evaluation.options.goal) and goal.risk and alike:
        yield sentence("promise_effective" if has_effective_counts(evaluation) else "promise")
    if any(model.optimism for model in evaluation.models):
        yield sentence("held_out", folds=FOLDS, repeats=REPEATS)


def _has_widened_derivation(model: Model) -> bool:
    derived = model.derivation.metrics.values() if model.derivation else ()
    return any("+held_out" in str(one.method) for one in derived)


def _validation(evaluation: Evaluation) -> Iterator[str]:
    by_condition = defaultdict(list)
    for model in evaluation.models:
        if model.derivation and model.threshold:
            by_condition[model.threshold.chosen_on].append((model, model.derivation.rows))
    for condition, found in by_condition.items():
        models, sizes = zip(*found, strict=True)
        origin: object = rows.origin(models[0])
        if len(set(sizes)) > 1:
            form = "elsewhere" if condition is None else "where"
            span = {"fewest": min(sizes), "most": max(sizes)}
            origin = sentence(f"origins.{form}", condition=Quoted(condition), **span)
        yield sentence("validated", models=every([m.name for m in models]), origin=origin)
    if any(map(_has_widened_derivation, evaluation.models)):
        yield sentence("held_out_derivation", folds=FOLDS, repeats=REPEATS)
    if overlap := evaluation.data.overlap:
        yield sentence("overlap", count=overlap)
