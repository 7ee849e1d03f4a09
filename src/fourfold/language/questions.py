"""Errors and notes as questions with answers, for those who press buttons and type no options.

``_ASKED`` gives a message's question and its offers. An offer makes choices of the message's own
fields, so whatever raises the error need know nothing of this. The wording is in questions.toml.
A message that is not listed has no choices: not every option that one names is advice.
"""

from collections.abc import Iterator, Mapping, Sequence

from fourfold.language.choices import Choice
from fourfold.language.messages import Message, Option, Quoted
from fourfold.language.offers import (
    Found,
    Offer,
    advised,
    clearing,
    confirming_label,
    delimiters,
    each,
    encodings,
    forgetting,
    in_column,
    leaving_out,
    lower_is_positive,
    moving,
    placing,
    predictions_instead,
    setting,
)
from fourfold.language.voice import Voice

_not_measured = in_column("value", "missing", "not_measured")
_no_grade = in_column("doubtful", "missing", "not_measured")
_against_the_rest = each("labels", "pos_label", "against_the_rest", one_vs_rest=True)
_unknown = in_column("labels", "missing", "unknown")
_no_answer = in_column("labels", "indeterminate", "no_answer")
_to_scores = moving("are_scores", "y_pred", "y_score")
_to_predictions = moving("are_predictions", "y_score", "y_pred")
_sheets = each("sheets", "sheet")

# By a message's key: the name of its question, and its offers.
_ASKED: dict[str, tuple[str, Sequence[Offer]]] = {
    # The layout of a file
    "workbook.which_sheet": ("sheet", [_sheets]),
    "files.no_such_sheet": ("sheet", [_sheets]),
    "files.no_sheets": ("stale", [clearing("option")]),
    "files.no_such_header": ("stale", [clearing("option")]),
    **{
        f"files.bad_option.{name}": ("stale", [clearing("option")])
        for name in ("encoding", "delimiter", "decimal", "header")
    },
    "files.undecodable": ("encoding", [encodings]),
    "files.header_or_data": ("header", [advised("is_header", "yes"), advised("is_data", "no")]),
    "files.if_no_header": ("no_header", [advised("is_data")]),
    "files.two_tables": ("table", [advised("lower_table")]),
    "files.one_column_or_two": ("comma", [advised("decimal", "one"), advised("columns", "two")]),
    "files.which_mark": ("mark", [advised("decimal", "decimals"), advised("group", "thousands")]),
    "files.pair_by_id": ("pairing", [advised("by_id")]),
    "formats.or_drop": ("unmatched", [advised("only_shared")]),
    # Which columns
    "columns.which.label": ("truth", [delimiters("candidates"), each("candidates", "add")]),
    "formats.or_by_file": ("truth", [advised("by_file")]),
    "columns.which.score": ("model", [each("candidates", "add")]),
    "columns.none_left.label": ("delimiter", [delimiters("columns")]),
    "columns.none_left.score": ("delimiter", [delimiters("columns")]),
    "columns.which.class": ("class", [each("candidates", "add")]),
    "input.which_is_truth": ("truth", [each("candidates", "y_true")]),
    "input.label_may_be_prediction": ("is_truth", [confirming_label]),
    "input.label_is_prediction": ("stale", [clearing("option")]),
    "input.score_is_confidence": ("confidence", [predictions_instead]),
    "input.scores_as_predictions": ("kind", [_to_scores]),
    "laboratory.may_be_predictions": ("kind", [_to_predictions]),
    "rows.model_without_rows": ("unusable", [leaving_out]),
    # Classes
    "input.which_positive": ("positive", [each("labels", "pos_label")]),
    "input.which_positive_of_one": ("positive", [each("labels", "pos_label", "is_positive")]),
    "input.positive_absent": ("positive", [each("labels", "pos_label")]),
    "input.stray_labels": ("labels", [_unknown]),
    "input.too_many_labels": ("labels", [_unknown, _against_the_rest]),
    "input.three_answers": ("labels", [_no_answer]),
    "input.advice.many": ("labels", [_no_answer, _to_scores]),
    "input.advice.name": ("predicted_positive", [each("labels", "pred_positive"), leaving_out]),
    "laboratory.no_class": ("labels", [_no_answer, advised("real_classes", "confirm")]),
    # Words among the values
    "laboratory.indeterminate": ("meaning", [advised("indeterminate")]),
    "files.if_missing": ("meaning", [advised("nothing_measured")]),
    "files.result_or_missing": ("meaning", [_not_measured]),
    "laboratory.may_be_grades": ("order", [placing, _no_grade]),
    "laboratory.add_to_order": ("order", [placing, _no_grade]),
    "laboratory.measured_beyond": ("limit", [advised("tie"), leaving_out]),
    "laboratory.limits_overlap": ("unusable", [leaving_out]),
    "rows.or_each": ("missing", [advised("each")]),
    "input.missing": ("missing", [advised("drop")]),
    "input.missing_or_other": ("blanks", [advised("blanks_unknown")]),
    # Subjects
    "subjects.crossed": (
        "subjects",
        [each("names", "cluster"), advised("independent", "independent")],
    ),
    "subjects.overlap": ("overlap", [advised("overlap")]),
    # Thresholds
    "choice.mixed_kinds": ("mixed", [advised("choose_alike", "maximize")]),
    "choice.cannot_promise": ("promise", [advised("as_observed")]),
    "choice.way_out": ("promise", [advised("as_observed")]),
    # Options that no longer fit the others
    "choice.not_both": ("either", [clearing("a"), clearing("b")]),
    "choice.needs": ("stale", [clearing("a")]),
    "baseline.no_such_model": ("stale", [clearing("option")]),
    "input.not_in_use": ("stale", [forgetting("name")]),
    "input.no_such_model": ("stale", [forgetting("name")]),
    "laboratory.order_of_no_score": ("stale", [forgetting("name")]),
    "laboratory.order_without_scores": ("stale", [forgetting("name")]),
    "input.class_as_missing": ("stale", [forgetting("value")]),
    "rows.class_left_out": ("stale", [forgetting("value")]),
    # Notes, which ask nothing
    "notes.reversed.higher": ("", [lower_is_positive]),
    "notes.hard_predictions": ("", [_to_predictions]),
    "notes.keep_more": ("", [setting("each", drop_missing="each")]),
    "notes.flags_nothing": ("", [setting("best_f1", maximize="f1")]),
}
# These come first, by a message's key and the option that it is about.
_ASKED_OF_OPTION: dict[tuple[str, str], tuple[str, Sequence[Offer]]] = {
    # Another label for the predictions would also change how the earlier columns are read.
    ("input.positive_absent", "pred_positive"): ("stale", [clearing("option"), leaving_out]),
}


def _asked(
    message: Message, voice: Voice, context: Mapping[str, object]
) -> Iterator[tuple[Message, Choice]]:
    """Each choice with its question. A part's own fields come before those of the other parts."""
    parts = list(message.parts())
    shared = {name: value for part in reversed(parts) for name, value in part.values.items()}
    for part in parts:
        found = Found({**context, **shared, **part.values}, voice)
        question, offers = _ASKED.get(part.key, ("", ()))
        if isinstance(option := found.fields.get("option"), Option):
            question, offers = _ASKED_OF_OPTION.get((part.key, option.name), (question, offers))
        for offer in offers:
            for choice in offer(found):
                yield Message(f"questions.ask.{question}", **found.fields), choice


def question_in(message: Message) -> Message:
    """The question that the first choice answers, or the message itself if it has none."""
    return next((question for question, _ in _asked(message, Voice(), {})), message)


def choices_in(message: Message, voice: Voice, model: str | None = None) -> tuple[Choice, ...]:
    """A note does not name its ``model``, and so is told it."""
    context = {"what": Message("input.column", name=Quoted(model))} if model else {}
    return tuple(choice for _, choice in _asked(message, voice, context))
