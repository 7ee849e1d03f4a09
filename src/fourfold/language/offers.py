"""The kinds of answer that a question can offer. Each makes choices of a message's own fields."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from fourfold.language.choices import Choice
from fourfold.language.messages import Listing, Message, Option, Placeholder, Quoted
from fourfold.language.voice import Voice, catalogue

_MOST_ITEMS = 40  # more buttons than this are of no use
_DELIMITERS = ",;:|"
_LISTS = ("y_score", "y_pred", "missing", "indeterminate", "lower_is_positive")


class Found(NamedTuple):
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


Offer: TypeAlias = Callable[[Found], Iterator[Choice]]


def _plain(value: object) -> object:
    if isinstance(value, Message):
        return _plain(value.values["name"])
    return value.value if isinstance(value, Quoted) else value


def _giving(label: str, option: str, value: object, **others: object) -> Choice:
    if option in _LISTS:
        return Choice(label, others, adds={option: [value]})
    return Choice(label, {option: value, **others})


def advised(answer: str, field: str = "option", **others: object) -> Offer:
    """The option in this field as it stands, which is safe since all advice is."""

    def offer(found: Found) -> Iterator[Choice]:
        option = found.option(field)
        if not isinstance(option.value, Placeholder) and not _is_misread(option.name, option.value):
            label = found.label(answer, given=option.value)
            yield _giving(label, option.name, option.value, **others)

    return offer


def each(listing: str, option: str, answer: str = "item", **others: object) -> Offer:
    """Each item of a listing as the option's value. ``option`` may be the field that holds it."""

    def offer(found: Found) -> Iterator[Choice]:
        name = found.option(option).name if option in found.fields else option
        for item in found.items(listing):
            bare = item if isinstance(item, Message) else " ".join(str(item).split())
            label = found.label(answer, item=bare, quoted=Quoted(item))
            yield _giving(label, name, _plain(item), **others)

    return offer


def in_column(field: str, option: str, answer: str) -> Offer:
    """A value, or each of a listing, named for this column alone: elsewhere it may be a result."""

    def offer(found: Found) -> Iterator[Choice]:
        is_one = isinstance(found.fields.get(field), Quoted)
        for value in [found.plain(field)] if is_one else found.items(field):
            if not _is_misread(option, value):
                spelling = f"{found.column or found.fields['what']}={str(value).strip()}"
                yield _giving(found.label(answer, quoted=Quoted(value)), option, spelling)

    return offer


def _is_misread(option: str, value: object) -> bool:
    """In these options, what stands before an equals sign is the name of a column."""
    return option in ("missing", "indeterminate") and "=" in str(value)


def setting(answer: str, **sets: object) -> Offer:
    return lambda found: iter([Choice(found.label(answer), sets)])


def moving(answer: str, source: str, target: str) -> Offer:
    def offer(found: Found) -> Iterator[Choice]:
        if column := found.column:
            yield Choice(found.label(answer), adds={target: [column]}, removes={source: column})

    return offer


def leaving_out(found: Found) -> Iterator[Choice]:
    if column := found.column:
        options = ("y_score", "y_pred", "order")
        yield Choice(found.label("leave_out"), removes=dict.fromkeys(options, column))


def forgetting(field: str) -> Offer:
    """What the option in the message says about this name or value."""

    def offer(found: Found) -> Iterator[Choice]:
        option = found.option("option").name
        if option in (*_LISTS, "order", "threshold"):
            label = found.label("forget", quoted=found.fields[field], option=Option(option))
            yield Choice(label, removes={option: str(found.plain(field))})

    return offer


def clearing(field: str) -> Offer:
    def offer(found: Found) -> Iterator[Choice]:
        option = found.option(field).name
        yield Choice(found.label("clear", option=Option(option)), {option: None})

    return offer


def placing(found: Found) -> Iterator[Choice]:
    """Each place of one grade among those in order so far. The next grade is then asked anew."""
    grades, value = [*map(str, found.items("grades"))], str(found.plain("value")).strip()
    column = found.column or str(found.fields["what"])
    if not grades or len(grades) >= _MOST_ITEMS:
        return
    for place in range(len(grades) + 1):
        order = [*grades[:place], value, *grades[place:]]
        yield Choice(found.label("item", item=" < ".join(order)), adds={"order": {column: order}})


def predictions_instead(found: Found) -> Iterator[Choice]:
    score, prediction = str(found.plain("score")), found.plain("prediction")
    label = found.label("predictions_instead")
    yield Choice(label, adds={"y_pred": [prediction]}, removes={"y_score": score})


def confirming_label(found: Found) -> Iterator[Choice]:
    yield Choice(found.label("is_truth"), {"y_true": found.plain("label")})


def lower_is_positive(found: Found) -> Iterator[Choice]:
    yield _giving(found.label("lower"), "lower_is_positive", found.column)


def encodings(found: Found) -> Iterator[Choice]:
    """A wrong one garbles the names and labels in plain sight. It changes no digit."""
    names = catalogue("questions", found.voice.lang)["encoding"]
    for encoding in found.items("others"):
        yield Choice(names[encoding], {"encoding": encoding})


def delimiters(listing: str) -> Offer:
    """The marks in a table's only name, which may be a whole line that was not divided."""

    def offer(found: Found) -> Iterator[Choice]:
        if len(names := found.items(listing)) == 1:
            for mark in (mark for mark in _DELIMITERS if mark in str(names[0])):
                yield Choice(found.label("divides", quoted=Quoted(mark)), {"delimiter": mark})

    return offer
