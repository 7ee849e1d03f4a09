"""Errors and notes as questions with answers, for those who press buttons and type no options.

``_ASKED`` gives a message's question and its offers. An offer makes choices of the message's own
fields, so whatever raises the error need know nothing of this. The wording is in questions.toml.
A message that is not listed has no choices: not every option that one names is advice.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from fourfold.language.choices import Choice
from fourfold.language.messages import Listing, Message, Option, Placeholder, Quoted, Voice

_MOST_ITEMS = 40  # more buttons than this are of no use
_LISTS = ("y_score", "y_pred", "missing", "indeterminate", "lower_is_positive")


class _Found(NamedTuple):
    """What a message found, and the voice in which to answer it."""

    fields: Mapping[str, object]
    voice: Voice

    def label(self, answer: str, **values: object) -> str:
        return Message(f"questions.answer.{answer}", **{**self.fields, **values}).spoken(self.voice)

    def plain(self, field: str) -> object:
        """A user's name or value, without the words and quotation marks around it."""
        return _plain(self.fields.get(field))

    def items(self, field: str) -> Sequence[object]:
        listing = self.fields.get(field)
        return list(listing.items[:_MOST_ITEMS]) if isinstance(listing, Listing) else []

    def option(self, field: str) -> Option:
        option = self.fields[field]
        assert isinstance(option, Option)
        return option

    @property
    def column(self) -> str | None:
        """The column that it is about. An array is none."""
        return str(self.plain("what")) if isinstance(self.fields.get("what"), Message) else None


_Offer: TypeAlias = Callable[[_Found], Iterator[Choice]]


def _plain(value: object) -> object:
    if isinstance(value, Message):
        return _plain(value.values["name"])
    return value.value if isinstance(value, Quoted) else value


def _giving(label: str, option: str, value: object, **others: object) -> Choice:
    if option in _LISTS:
        return Choice(label, others, adds={option: [value]})
    return Choice(label, {option: value, **others})


def _advised(answer: str, field: str = "option", **others: object) -> _Offer:
    """The option in this field as it stands, which is safe since all advice is."""

    def offer(found: _Found) -> Iterator[Choice]:
        option = found.option(field)
        if not isinstance(option.value, Placeholder) and not _is_misread(option.name, option.value):
            label = found.label(answer, given=option.value)
            yield _giving(label, option.name, option.value, **others)

    return offer


def _each(listing: str, option: str, answer: str = "item", **others: object) -> _Offer:
    """Each item of a listing as the option's value. ``option`` may be the field that holds it."""

    def offer(found: _Found) -> Iterator[Choice]:
        name = found.option(option).name if option in found.fields else option
        for item in found.items(listing):
            bare = item if isinstance(item, Message) else " ".join(str(item).split())
            label = found.label(answer, item=bare, quoted=Quoted(item))
            yield _giving(label, name, _plain(item), **others)

    return offer


def _in_column(field: str, option: str, answer: str) -> _Offer:
    """A value, or each of a listing, named for this column alone: elsewhere it may be a result."""

    def offer(found: _Found) -> Iterator[Choice]:
        is_one = isinstance(found.fields.get(field), Quoted)
        for value in [found.plain(field)] if is_one else found.items(field):
            if not _is_misread(option, value):
                spelling = f"{found.column or found.fields['what']}={str(value).strip()}"
                yield _giving(found.label(answer, quoted=Quoted(value)), option, spelling)

    return offer


def _is_misread(option: str, value: object) -> bool:
    """In these options, what stands before an equals sign is the name of a column."""
    return option in ("missing", "indeterminate") and "=" in str(value)


def _setting(answer: str, **sets: object) -> _Offer:
    return lambda found: iter([Choice(found.label(answer), sets)])


def _moving(answer: str, source: str, target: str) -> _Offer:
    def offer(found: _Found) -> Iterator[Choice]:
        if column := found.column:
            yield Choice(found.label(answer), adds={target: [column]}, removes={source: column})

    return offer


def _leaving_out(found: _Found) -> Iterator[Choice]:
    if column := found.column:
        options = ("y_score", "y_pred", "order")
        yield Choice(found.label("leave_out"), removes=dict.fromkeys(options, column))


def _forgetting(field: str) -> _Offer:
    """What the option in the message says about this name or value."""

    def offer(found: _Found) -> Iterator[Choice]:
        option = found.option("option").name
        if option in (*_LISTS, "order", "threshold"):
            label = found.label("forget", quoted=found.fields[field], option=Option(option))
            yield Choice(label, removes={option: str(found.plain(field))})

    return offer


def _clearing(field: str) -> _Offer:
    def offer(found: _Found) -> Iterator[Choice]:
        option = found.option(field).name
        yield Choice(found.label("clear", option=Option(option)), {option: None})

    return offer


def _other_positive(found: _Found) -> Iterator[Choice]:
    # Another label for the predictions would also change how the earlier columns are read.
    if found.option("option").name == "pred_positive":
        yield from _clearing("option")(found)
        yield from _leaving_out(found)
    else:
        yield from _each("labels", "pos_label")(found)


def _placing(found: _Found) -> Iterator[Choice]:
    """Each place of one grade among those in order so far. The next grade is then asked anew."""
    grades, value = [*map(str, found.items("grades"))], str(found.plain("value")).strip()
    column = found.column or str(found.fields["what"])
    if not grades or len(grades) >= _MOST_ITEMS:
        return
    for place in range(len(grades) + 1):
        order = [*grades[:place], value, *grades[place:]]
        yield Choice(found.label("item", item=" < ".join(order)), adds={"order": {column: order}})


def _predictions_instead(found: _Found) -> Iterator[Choice]:
    score, prediction = str(found.plain("score")), found.plain("prediction")
    label = found.label("predictions_instead")
    yield Choice(label, adds={"y_pred": [prediction]}, removes={"y_score": score})


def _confirming_label(found: _Found) -> Iterator[Choice]:
    yield Choice(found.label("is_truth"), {"y_true": found.plain("label")})


def _lower_is_positive(found: _Found) -> Iterator[Choice]:
    yield _giving(found.label("lower"), "lower_is_positive", found.column)


_not_measured = _in_column("value", "missing", "not_measured")
_no_grade = _in_column("doubtful", "missing", "not_measured")
_against_the_rest = _each("labels", "pos_label", "against_the_rest", one_vs_rest=True)
_unknown = _in_column("labels", "missing", "unknown")
_no_answer = _in_column("labels", "indeterminate", "no_answer")
_to_scores = _moving("are_scores", "y_pred", "y_score")
_to_predictions = _moving("are_predictions", "y_score", "y_pred")
_sheets = _each("sheets", "sheet")

# By a message's key: the name of its question, and its offers.
_ASKED: dict[str, tuple[str, Sequence[_Offer]]] = {
    # The layout of a file
    "workbook.which_sheet": ("sheet", [_sheets]),
    "files.no_such_sheet": ("sheet", [_sheets]),
    "files.no_sheets": ("stale", [_clearing("option")]),
    "files.no_such_header": ("stale", [_clearing("option")]),
    **{
        f"files.bad_option.{name}": ("stale", [_clearing("option")])
        for name in ("encoding", "delimiter", "decimal", "header")
    },
    "files.header_or_data": ("header", [_advised("is_header", "yes"), _advised("is_data", "no")]),
    "files.if_no_header": ("no_header", [_advised("is_data")]),
    "files.two_tables": ("table", [_advised("lower_table")]),
    "files.one_column_or_two": ("comma", [_advised("decimal", "one"), _advised("columns", "two")]),
    "files.which_mark": ("mark", [_advised("decimal", "decimals"), _advised("group", "thousands")]),
    "files.pair_by_id": ("pairing", [_advised("by_id")]),
    "formats.or_drop": ("unmatched", [_advised("only_shared")]),
    # Which columns
    "columns.which.label": ("truth", [_each("candidates", "add")]),
    "formats.or_by_file": ("truth", [_advised("by_file")]),
    "columns.which.score": ("model", [_each("candidates", "add")]),
    "columns.which.class": ("class", [_each("candidates", "add")]),
    "input.which_is_truth": ("truth", [_each("candidates", "y_true")]),
    "input.label_may_be_prediction": ("is_truth", [_confirming_label]),
    "input.label_is_prediction": ("stale", [_clearing("option")]),
    "input.score_is_confidence": ("confidence", [_predictions_instead]),
    "input.scores_as_predictions": ("kind", [_to_scores]),
    "laboratory.may_be_predictions": ("kind", [_to_predictions]),
    "rows.model_without_rows": ("unusable", [_leaving_out]),
    # Classes
    "input.which_positive": ("positive", [_each("labels", "pos_label")]),
    "input.which_positive_of_one": ("positive", [_each("labels", "pos_label", "is_positive")]),
    "input.positive_absent": ("positive", [_other_positive]),
    "input.stray_labels": ("labels", [_unknown]),
    "input.too_many_labels": ("labels", [_unknown, _against_the_rest]),
    "input.three_answers": ("labels", [_no_answer]),
    "input.advice.many": ("labels", [_no_answer, _to_scores]),
    "input.advice.name": ("predicted_positive", [_each("labels", "pred_positive")]),
    "laboratory.no_class": ("labels", [_no_answer, _advised("real_classes", "confirm")]),
    # Words among the values
    "laboratory.indeterminate": ("meaning", [_advised("indeterminate")]),
    "files.if_missing": ("meaning", [_advised("nothing_measured")]),
    "files.result_or_missing": ("meaning", [_not_measured]),
    "laboratory.may_be_grades": ("order", [_placing, _no_grade]),
    "laboratory.add_to_order": ("order", [_placing, _no_grade]),
    "laboratory.measured_beyond": ("limit", [_advised("tie"), _leaving_out]),
    "laboratory.limits_overlap": ("unusable", [_leaving_out]),
    "rows.or_each": ("missing", [_advised("each")]),
    "input.missing": ("missing", [_advised("drop")]),
    "input.missing_or_other": ("blanks", [_advised("blanks_unknown")]),
    # Subjects
    "subjects.crossed": (
        "subjects",
        [_each("names", "cluster"), _advised("independent", "independent")],
    ),
    "subjects.overlap": ("overlap", [_advised("overlap")]),
    # Thresholds
    "choice.mixed_kinds": ("mixed", [_advised("choose_alike", "maximize")]),
    "choice.cannot_promise": ("promise", [_advised("as_observed")]),
    "choice.way_out": ("promise", [_advised("as_observed")]),
    # Options that no longer fit the others
    "choice.not_both": ("either", [_clearing("a"), _clearing("b")]),
    "choice.needs": ("stale", [_clearing("a")]),
    "baseline.no_such_model": ("stale", [_clearing("option")]),
    "input.not_in_use": ("stale", [_forgetting("name")]),
    "input.no_such_model": ("stale", [_forgetting("name")]),
    "laboratory.order_of_no_score": ("stale", [_forgetting("name")]),
    "laboratory.order_without_scores": ("stale", [_forgetting("name")]),
    "input.class_as_missing": ("stale", [_forgetting("value")]),
    "rows.class_left_out": ("stale", [_forgetting("value")]),
    # Notes, which ask nothing
    "notes.reversed.higher": ("", [_lower_is_positive]),
    "notes.hard_predictions": ("", [_to_predictions]),
    "notes.keep_more": ("", [_setting("each", drop_missing="each")]),
    "notes.flags_nothing": ("", [_setting("best_f1", maximize="f1")]),
}


def _asked(
    message: Message, voice: Voice, context: Mapping[str, object]
) -> Iterator[tuple[Message, Choice]]:
    """Each choice with its question. A part's own fields come before those of the other parts."""
    parts = list(message.parts())
    shared = {name: value for part in reversed(parts) for name, value in part.values.items()}
    for part in parts:
        question, offers = _ASKED.get(part.key, ("", ()))
        found = _Found({**context, **shared, **part.values}, voice)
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
