"""Where codes are used and not their value labels, they must mean the same everywhere."""

from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple, TypeAlias

from fourfold.inputs.answers import names_a_condition
from fourfold.inputs.columns import Numbers
from fourfold.inputs.files.table_reader import TableReader
from fourfold.inputs.labels import label_key, says_positive
from fourfold.inputs.options import ReadingOptions
from fourfold.inputs.roles import LABEL, PREDICTION, ByRole
from fourfold.language import InputError, Message, Quoted

_Column: TypeAlias = tuple[TableReader, str]  # its first file, and its name


class _Codebook(NamedTuple):
    words: Mapping[Hashable, str]  # by code
    place: Message

    def has_word(self, word: object) -> bool:
        return label_key(word) in map(label_key, self.words.values())


def check_codes(columns: ByRole[_Column], reading: ReadingOptions) -> None:
    for role, column in columns:
        if role.kind is Numbers and (books := _codebooks([column])):
            for code in books[0].words:
                _check(code, books)
        elif role == PREDICTION and reading.pred_positive is not None:
            _check_class(reading.pred_positive, [column])
    if reading.pos_label is not None:
        predictions = columns[PREDICTION] if reading.pred_positive is None else ()
        _check_class(reading.pos_label, [*columns[LABEL], *predictions])


def _codebooks(columns: Iterable[_Column]) -> list[_Codebook]:
    books = []
    for first, name in columns:
        for file in first.parts:
            if words := file.table.value_labels(file.find(name)):
                place = Message("files.in_file", place=Quoted(name), file=file.table.source.title)
                books.append(_Codebook(words, place))
    return books


def _check_class(label: object, columns: Iterable[_Column]) -> None:
    books = _codebooks(columns)
    if not any(book.has_word(label) for book in books):
        _check(label_key(label), books)


def _check(code: Hashable, books: Iterable[_Codebook]) -> None:
    """Other words for the same thing do no harm, such as malignant and positive."""
    having = [book for book in books if code in book.words]
    for first, other in ((having[0], book) for book in having[1:]):
        ours, theirs = first.words[code], other.words[code]
        is_moved = first.has_word(theirs) or other.has_word(ours)
        are_opposite = {_side(ours), _side(theirs)} == {True, False}
        if label_key(ours) != label_key(theirs) and (is_moved or are_opposite):
            words = {"ours": Quoted(ours), "theirs": Quoted(theirs)}
            places = {"here": first.place, "there": other.place}
            raise InputError("formats.codes_differ", code=str(code), **words, **places)


def _side(word: str) -> bool | None:
    return names_a_condition(label_key(word)) or says_positive(word)
