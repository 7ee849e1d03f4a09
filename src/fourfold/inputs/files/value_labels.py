"""The codes of Stata, SPSS and SAS, and the words that they stand for, such as 1 = benign."""

from collections import Counter
from collections.abc import Hashable, Sequence

import polars as pl

from fourfold.inputs.files.table import FileTable
from fourfold.inputs.labels import label_key
from fourfold.inputs.word_lists import words_under
from fourfold.language import Listing, Message, Quoted
from fourfold.language.text import fold


def in_words(
    table: FileTable, name: str, codes: Sequence[Hashable], *, are_labels: bool
) -> list[str | None]:
    """Each code's value label. An option may name either, so a code that one names stays."""
    labels, missing = dict(table.value_labels(name)), table.request.missing
    times = Counter(labels.values())
    labels |= {code: f"{text} ({code})" for code, text in labels.items() if times[text] > 1}
    classes = set(map(label_key, missing.classes if are_labels else ()))
    if classes & labels.keys() and not classes & set(map(label_key, labels.values())):
        labels = {code: text for code, text in labels.items() if _says_no_value(table, text)}
    for code in missing.codes_in(name, with_indeterminate=are_labels):
        if code not in map(label_key, labels.values()):
            labels.pop(code, None)
    keys = ((code, label_key(code)) for code in codes)
    return [
        None if code is None else labels.get(key, str(code if isinstance(code, str) else key))
        for code, key in keys
    ]


def in_order_of_codes(table: FileTable, name: str) -> tuple[str, ...]:
    codes = sorted(code for code in table.value_labels(name) if isinstance(code, int | float))
    return tuple(filter(None, in_words(table, name, codes, are_labels=False))) if codes else ()


def with_gaps_in_words(table: FileTable, name: str, cells: pl.Series) -> pl.Series:
    """Numbers stay codes, but 99 = "not measured" must be judged as those words would be."""
    named = table.request.missing.codes_in(name, with_indeterminate=True)
    gaps = {
        float(code): text
        for code, text in table.value_labels(name).items()
        if isinstance(code, int | float) and code not in named
        if _says_no_value(table, text) or label_key(text) in named
    }
    if not (gaps and cells.dtype.is_numeric()):
        return cells
    numbers = cells.cast(pl.Float64)
    if not (is_gap := numbers.is_in(list(gaps)).fill_null(False)).any():
        return cells
    texts = numbers.replace_strict(gaps, default=None, return_dtype=pl.String)
    return texts.zip_with(is_gap, numbers.cast(pl.String))


def remarks_on_codes(table: FileTable, name: str) -> list[Message]:
    """For a column that is read as numbers. Only the user can tell if every code is an amount."""
    named = table.request.missing.codes_in(name, with_indeterminate=True)
    codes = [
        Message("formats.code", code=str(code), text=Quoted(text))
        for code, text in table.value_labels(name).items()
        if isinstance(code, int | float)
        if not (_says_no_value(table, text) or named & {code, label_key(text)})
    ]
    return [Message("formats.codes", name=Quoted(name), codes=Listing(codes, 12))] if codes else []


def _says_no_value(table: FileTable, text: str) -> bool:
    missing = table.request.missing
    known = (missing.among_labels, missing.indeterminate, words_under("files", "words", "no_value"))
    return any(fold(text) in texts for texts in known)
