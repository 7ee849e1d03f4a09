"""What a summary says of the rows: those left out, the subjects, and the derivation."""

from collections.abc import Callable, Iterator, Mapping

from fourfold.analysis.flow import Data, Indeterminate
from fourfold.analysis.results import Estimate, Evaluation, Model
from fourfold.inputs.row_totals import RowTotals
from fourfold.language import Listing, Message, Quoted, say
from fourfold.present.summary.numerals import value_text, with_interval


def reasons(left_out: Mapping[str, int]) -> Listing:
    """How many rows were left out for each reason."""
    counts = [Message(f"rows.reason.{key}", count=n) for key, n in left_out.items() if n]
    return Listing(counts)


def exclusions(rows: Data | RowTotals) -> dict[str, int]:
    """How many of the eligible rows no model was judged on, for each reason that a paper gives."""
    counts = {
        "no_prediction": rows.without_prediction if isinstance(rows, Data) else 0,
        "no_truth": rows.without_truth,
        "other_missing" if rows.without_truth else "missing": rows.dropped - rows.without_truth,
        "indeterminate": rows.indeterminate,
        "zero_weight": rows.zero_weight,
    }
    return {reason: count for reason, count in counts.items() if count}


def derivation_exclusions(evaluation: Evaluation) -> dict[str, int]:
    """The same among the rows that met ``choose_on``."""
    found = evaluation.models[0].derivation if evaluation.data.in_derivation else None
    return exclusions(found.confusion.row_totals) if found else {}


def about_flow(data: Data) -> Iterator[str]:
    if (flow := data.flow) and flow["read"] > flow["used"]:
        left_out = reasons(flow["left_out"])
        yield say("rows.flow", read=flow["read"], used=flow["used"], reasons=left_out)


def about_subjects(evaluation: Evaluation) -> Iterator[str]:
    data = evaluation.data
    if data.clusters is not None:
        form = "repeated" if allows_for_subjects(evaluation) else "single"
        column = Quoted(data.columns.get("cluster", "cluster"))
        yield say(f"rows.subjects.{form}", count=data.clusters, column=column)


def sizes(evaluation: Evaluation) -> Listing:
    """Each model with its rows."""
    models = evaluation.models
    sized = [Message("rows.size", model=Quoted(model.name), count=model.rows) for model in models]
    return Listing(sized, len(sized))


def about_own_rows(evaluation: Evaluation) -> Iterator[str]:
    if have_own_rows(evaluation):
        yield say("rows.own", sizes=sizes(evaluation))


def _usual(key: str, share: float) -> str:
    return value_text(Estimate(share), key)


def about_indeterminate(
    found: Indeterminate | None, written: Callable[[str, float], str] = _usual
) -> Message | None:
    if found is None:
        return None

    def span(key: str, worst: float, best: float) -> Message | str:
        low, high = written(key, worst), written(key, best)
        return low if low == high else Message("rows.range", worst=low, best=high)

    return Message(
        "rows.indeterminate",
        count=found.positives + found.negatives,
        positives=found.positives,
        negatives=found.negatives,
        recall=span("recall", found.worst.recall, found.best.recall),
        specificity=span("specificity", found.worst.specificity, found.best.specificity),
    )


def origin(model: Model) -> Message:
    """Which rows chose the threshold of a model that has a derivation."""
    assert model.derivation and model.threshold
    condition, count = model.threshold.chosen_on, model.derivation.rows
    if condition is None:
        return Message("rows.origin.elsewhere", count=count)
    return Message("rows.origin.where", count=count, condition=Quoted(condition))


def about_requirements(model: Model) -> Iterator[Message]:
    """Whether what the threshold was chosen to meet holds on these rows."""
    for requirement in model.derivation.requirements if model.derivation else ():
        key = f"rows.requirement.{requirement.outcome}"
        value = with_interval(requirement.estimate)  # a fraction, as the condition has it
        yield Message(key, condition=requirement.message, value=value)


def have_own_rows(evaluation: Evaluation) -> bool:
    """Whether the models were read from the same rows, but some lack a part of them."""
    rows = evaluation.data.rows
    return rows is not None and any(model.rows != rows for model in evaluation.models)


def allows_for_subjects(evaluation: Evaluation) -> bool:
    """Whether subjects are known, and some have several rows."""
    return any(model.inference.design.clustering for model in evaluation.models)
