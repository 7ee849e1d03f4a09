"""Turning the words among scores into numbers, batch by batch.

``admit`` says which words are results, before rows with missing values are left out. ``scores``
then gives the rows that remain their numbers.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace

import numpy as np

from fourfold.base.arrays import Array, Mask
from fourfold.inputs.answers import indeterminate_offered, sounds_indeterminate
from fourfold.inputs.coding import Coding
from fourfold.inputs.columns import Numbers, Word, Words
from fourfold.inputs.grades import Order, checked_order, given_orders, order_for, ranks, usual_grade
from fourfold.inputs.labels import label_key, says_positive
from fourfold.inputs.limits import Limit
from fourfold.inputs.non_numbers import may_mean_missing
from fourfold.inputs.options import ReadingOptions
from fourfold.inputs.roles import FREQUENCY, SCORE, Columns
from fourfold.language import InputError, Listing, Message, Option, Quoted
from fourfold.language.text import fold

_NOT_YET = np.finfo(np.float64).max  # in place of a word. It is nobody's code for a missing value
_FEW_NUMBERS = 12  # as a scale of grades has, such as 1, 2, 3, 4a, 4b, 5


@dataclass(frozen=True, kw_only=True)
class SecondReading(ReadingOptions):
    """The options, with what a first pass found out about each score."""

    codings: Mapping[int, Coding]


class ReadAgain(InputError):
    """An early batch was read without knowing what a later one holds."""

    reading: SecondReading


@dataclass(slots=True)
class CodingReader:
    options: ReadingOptions
    is_only_batch: bool = False  # then a column of plain numbers needs no look at all
    codings: dict[int, Coding] = field(default_factory=dict)  # by the score's place
    batches: int = 0
    lost_grades: set[int] = field(default_factory=set)  # where a "-" was taken as missing

    def admit(self, columns: Columns) -> Columns:
        """The columns, in which every word among the scores is now a result or a missing value."""
        scores, options = SCORE.of(columns), self.options
        if not options.has_options or not (options.order or any(c.words for c in scores)):
            return columns
        orders = given_orders(options.order, scores) if options.order else {}
        return columns | {
            SCORE: [self._admit(place, c, orders.get(place)) for place, c in enumerate(scores)]
        }

    def _admit(self, place: int, column: Numbers, listed: Order | None) -> Numbers:
        if column.words is None and listed is None:
            return column
        words = column.words or Words(np.full(len(column), -1), [])
        order = listed or self._order_of_type(column, words)
        present = words.present()
        if order:
            known = ranks(order)
            results = {code for code, word in present if label_key(word.text) in known}
        else:
            results = {code for code, word in present if word.limit}
            results |= self._usual_grades(place, column, present)
        for code, word in present:
            if code not in results and word.refusal:
                raise InputError.of(_refusal(column, word, listed))
        is_result = np.isin(words.codes, list(results))
        if is_result.any():
            nulls = None if column.nulls is None else column.nulls & ~is_result
            values = np.where(is_result, _NOT_YET, column.values.astype(np.float64))
            column = replace(column, values=values, nulls=nulls)
        read = Words(np.where(is_result, words.codes, -1), words.words, order, are_read=True)
        return replace(column, words=read if results or order else None)

    def _order_of_type(self, column: Numbers, words: Words) -> Order:
        """Without the categories that are no results. Numbers that rise need no order."""
        missing = self.options.missing_values
        absent = {*missing.among_labels, *missing.indeterminate}
        order = checked_order(
            column.title,
            (
                grade
                for grade in words.order
                if usual_grade(grade) is not None
                or not (fold(grade) in absent or sounds_indeterminate(fold(grade)))
            ),
        )
        numbers = [key for key in ranks(order) if isinstance(key, int | float)]
        if len(numbers) < len(order):
            return order
        if numbers != sorted(numbers):
            details = {"what": column.title, "grades": Listing(order)}
            raise InputError(
                "laboratory.numbers_out_of_order", **details, option=_order_for(column)
            )
        return ()

    def _usual_grades(
        self, place: int, column: Numbers, present: Sequence[tuple[int, Word]]
    ) -> set[int]:
        """A "-" that was named as missing is still a grade, if the column has other grades."""
        grades = {code: word for code, word in present if usual_grade(word.text) is not None}
        if any(word.refusal for word in grades.values()) or self._settled(place, column).usual:
            return set(grades)
        if grades:
            self.lost_grades.add(place)
        return set()

    def _settled(self, place: int, column: Numbers) -> Coding:
        known = self.options.codings if isinstance(self.options, SecondReading) else {}
        return known.get(place) or Coding(title=column.title, name=column.name)

    def scores(self, columns: Columns, present: Mapping[int, Mask]) -> list[Array]:
        """The numbers of admitted columns. ``present`` has the rows of those that lack some."""
        self.batches += 1
        found = []
        for place, column in enumerate(SCORE.of(columns)):
            values = column.values
            if (column.words and column.words.are_read) or not self.is_only_batch:
                frequency = next((own.values for own in FREQUENCY.of(columns)), None)
                values, coding = self._coded(place, column, present.get(place), frequency)
                self._add(place, coding)
            found.append(values)
        return found

    def _coded(
        self, place: int, column: Numbers, present: Mask | None, frequency: Array | None
    ) -> tuple[Array, Coding]:
        coding = Coding(title=column.title, name=column.argument or column.name)
        values, words, is_measured = column.values, column.words, present
        if words:
            is_measured = (words.codes < 0) if present is None else (words.codes < 0) & present
            values, coding = _with_words(column, words, is_measured, frequency, coding)
        if self.options.tie_beyond_limit and (
            limits := [*coding.limits, *self._settled(place, column).limits]
        ):
            is_measured = np.ones(len(values), bool) if is_measured is None else is_measured
            values, is_tied = _tied(values, is_measured, limits)
            is_measured = is_measured & ~is_tied
            coding = replace(coding, tied=_count(is_tied, frequency))
        measured = values if is_measured is None else values[is_measured]
        if len(measured) and not coding.order:
            coding = replace(coding, lowest=float(measured.min()), highest=float(measured.max()))
        return values, coding

    def _add(self, place: int, coding: Coding) -> None:
        self.codings[place] = self.codings[place] + coding if place in self.codings else coding

    def absorb(self, later: "CodingReader") -> None:
        self.batches += later.batches
        self.lost_grades |= later.lost_grades
        for place, coding in later.codings.items():
            self._add(place, coding)

    def finish(self) -> dict[int, Coding]:
        """The codings of the scores that had words, once all the batches agree on them."""
        codings = {place: coding for place, coding in self.codings.items() if not coding.is_plain}
        if self.batches > 1 and not isinstance(self.options, SecondReading):
            for place, coding in codings.items():
                may_tie = self.options.tie_beyond_limit and (coding.tied or coding.contradiction())
                if may_tie or (coding.usual and place in self.lost_grades):
                    again = ReadAgain("laboratory.read_again", what=coding.title)
                    given = {f.name: getattr(self.options, f.name) for f in fields(ReadingOptions)}
                    again.reading = SecondReading(**given, codings=codings)
                    raise again
        for coding in codings.values():
            coding.check()
        return codings


def _with_words(
    column: Numbers, words: Words, is_measured: Mask, frequency: Array | None, coding: Coding
) -> tuple[Array, Coding]:
    values, rank_of = column.values.astype(np.float64), ranks(words.order)
    if words.order:
        numbers, places = np.unique(column.values[is_measured], return_inverse=True)
        for number in numbers:
            if label_key(str(number)) not in rank_of:
                raise InputError.of(_not_listed(column, str(label_key(str(number))), words.order))
        values[is_measured] = np.take([rank_of[label_key(str(n))] for n in numbers], places)
        coding = replace(coding, order=words.order)
    for code, word in words.present():
        rows = words.codes == code
        if words.order:
            values[rows] = rank_of[label_key(word.text)]
        elif word.limit:
            values[rows] = word.limit.score
            count = coding.limits.get(word.limit, 0) + _count(rows, frequency)
            coding = replace(coding, limits={**coding.limits, word.limit: count})
        elif (grade := usual_grade(word.text)) is not None:
            values[rows] = grade
            refusal = word.refusal() if word.refusal else None  # in case other rows hold numbers
            if refusal and grade >= 1:
                refusal = Message(
                    "laboratory.may_be_grades", problem=refusal, option=_order_for(column)
                )
            coding += Coding(title="", name="", usual={grade: word.text.strip()}, refusal=refusal)
    return values, coding


def _tied(values: Array, is_measured: Mask, limits: Sequence[Limit]) -> tuple[Array, Mask]:
    """The values, with each measured one beyond a limit ranked as the results beyond it are."""
    values, is_tied = values.astype(np.float64), np.zeros(len(values), bool)
    for limit in limits:
        beyond = is_measured & (values <= limit.edge if limit.is_lower else values >= limit.edge)
        values[beyond] = limit.score
        is_tied |= beyond
    return values, is_tied


def _count(rows: Mask, frequency: Array | None) -> int:
    return int(np.count_nonzero(rows) if frequency is None else frequency[rows].sum())


def _order_for(column: Numbers) -> Option:
    return order_for(column.argument or column.name)


def _not_listed(column: Numbers, value: str, order: Order) -> Message:
    details = {"what": column.title, "value": Quoted(value), "grades": Listing(order, 12)}
    problem = Message("laboratory.not_in_order", **details)
    if sounds_indeterminate(fold(value)):
        return indeterminate_offered(problem, value)
    doubtful = Listing([value] if may_mean_missing(value) else [])
    return Message(
        "laboratory.add_to_order", problem=problem, option=Option("order"), doubtful=doubtful
    )


def _refusal(column: Numbers, word: Word, listed: Order | None) -> Message:
    """Why a word is no score. Among few or no numbers it may well be a grade."""
    assert word.refusal and column.words
    if listed:
        return _not_listed(column, word.text.strip(), listed)
    numbers = column.values[column.words.codes < 0]
    numbers = np.unique(numbers[np.isfinite(numbers)])
    distinct = len(numbers)
    problem = word.refusal()
    if distinct > _FEW_NUMBERS:
        return problem
    if not distinct and not sounds_indeterminate(fold(word.text)):
        problem = word.problem()  # without the advice for a stray word among numbers
    texts = [other.text.strip() for _, other in column.words.present() if other.refusal]
    if all(says_positive(text) is not None for text in texts) and not distinct:
        return Message("laboratory.may_be_predictions", problem=problem, option=Option("y_pred"))
    start = _start_of_order(word.text.strip(), texts, numbers)
    return Message("laboratory.may_be_grades", problem=problem, option=_order_for(column), **start)


def _start_of_order(text: str, texts: Sequence[str], numbers: Array) -> dict[str, Listing]:
    """For a question: the ``grades`` to place a word among, and the words that may be no grades."""
    if sounds_indeterminate(fold(text)) or len(texts) > _FEW_NUMBERS:
        return {}
    if len(numbers):  # the problem has its own advice on a word among numbers
        return {"grades": Listing([str(label_key(str(number))) for number in numbers])}
    others = (t for t in texts if label_key(t) != label_key(text))
    first = [other for other in others if not sounds_indeterminate(fold(other))][:1]
    doubtful = [word for word in (text, *first) if may_mean_missing(word)]
    return {"grades": Listing(first), "doubtful": Listing(doubtful)}
