"""A condition on one column, such as ``age>=65``, and the rows that meet it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fourfold.base.arrays import Array, Mask
from fourfold.inputs.columns import Categories, Numbers
from fourfold.inputs.dates import has_time_zone, is_day, moment_in_cell, moment_of
from fourfold.inputs.labels import label_key
from fourfold.inputs.missing import USUAL_MISSING
from fourfold.inputs.raw import RawColumn
from fourfold.language import InputError, Option, Quoted
from fourfold.language.text import fold, fold_width
from fourfold.language.values import as_list

_COMPARISONS: dict[str, np.ufunc] = {
    "!=": np.not_equal,
    "<=": np.less_equal,
    ">=": np.greater_equal,
    "=": np.equal,
    "<": np.less,
    ">": np.greater,
}
_OTHER_SIGNS = {"==": "=", "≠": "!=", "≤": "<=", "≦": "<=", "≥": ">=", "≧": ">="}
_SIGN = re.compile("|".join([*_OTHER_SIGNS, *_COMPARISONS]))
_SYNTAX = re.compile(f"(.*?)({_SIGN.pattern})(.*)", re.S)
_ANOTHER_CONDITION = re.compile(
    rf"(\s(and|or)\s|かつ|または|[&|,;、]).*\w\s*({_SIGN.pattern})", re.I
)


class Matches(NamedTuple):
    """A row whose value is missing meets no condition."""

    met: Mask
    missing: Mask


@dataclass(frozen=True)
class Condition:
    option: str  # ``where`` or ``choose_on``
    text: str  # as it was typed
    column: str
    sign: str
    value: str

    @classmethod
    def of(cls, option: str, text: str) -> "Condition":
        """
        >>> Condition.of("where", "age ≧ ６５")
        Condition(option='where', text='age ≧ ６５', column='age', sign='>=', value='６５')
        """
        # Only the signs lose their width, since a column may differ from another in that alone.
        match = _SYNTAX.fullmatch(re.sub("[＝！＜＞]", lambda sign: fold_width(sign[0]), text))
        column, sign, value = (part.strip() for part in match.groups()) if match else ("", "", "")
        if in_quotes := re.fullmatch(r"""(["'])((?:(?!\1).)*)\1""", value):
            value = in_quotes[2]
        elif _ANOTHER_CONDITION.search(value):
            raise InputError("selection.several", condition=Option(option, text))
        if not (column and value.strip()):
            raise InputError("selection.syntax", option=Option(option), found=Quoted(text))
        found = cls(option, text, column, _OTHER_SIGNS.get(sign, sign), value)
        if found.is_order and _SIGN.search(value):  # 40<=age<65, or age<>50
            raise InputError("selection.syntax", option=Option(option), found=Quoted(text))
        if has_time_zone(value):
            raise InputError("selection.time_zone", condition=found.shown)
        if found.is_order and moment_of(value) is None and isinstance(label_key(value), str):
            raise InputError("selection.order_of_text", condition=found.shown, value=Quoted(value))
        return found

    @property
    def is_order(self) -> bool:
        return self.sign not in ("=", "!=")

    @property
    def shown(self) -> Option:
        return Option(self.option, self.text)

    def test(self, column: RawColumn) -> Matches:
        compare, key = _COMPARISONS[self.sign], label_key(column.stored_as(self.value))
        if (moment := moment_of(self.value)) is not None:
            times, missing = self._times(column, moment)
            # A day stands for all of it, so that day<=2024-01-31 includes its evening.
            return Matches(compare(times.astype(moment.dtype), moment) & ~missing, missing)
        if (numbers := self._numbers(column, key)) is not None:
            gaps = numbers.missing()
            missing = np.zeros(len(numbers), bool) if gaps is None else gaps
            with np.errstate(over="ignore"):
                return Matches(compare(numbers.values, key) & ~missing, missing)
        labels, is_missing = self._labels(column, column.categories())
        is_equal = np.array([label_key(value) == key for value in labels.values], bool)
        met = compare(is_equal, True) & ~is_missing
        return Matches(met.take(labels.codes), is_missing.take(labels.codes))

    def _numbers(self, column: RawColumn, key: object) -> Numbers | None:
        """The column as numbers, unless it is to be compared as labels are."""
        if not (self.is_order or isinstance(key, float)):
            return None
        try:
            marked = column.missing.marked_numbers(column.numbers())
            marked.missing()  # which refuses any word that is no missing value
        except InputError as error:
            if not self.is_order:
                return None
            if _holds_dates(column):
                details = {"condition": self.shown, "what": column.title}
                raise InputError("selection.number_for_date", **details) from None
            raise InputError(
                "selection.needs_numbers", condition=self.shown, problem=error.message
            ) from None
        return marked

    def _labels(self, column: RawColumn, labels: Categories) -> tuple[Categories, Mask]:
        """Also which of the values are missing. In region=NA, NA is not."""
        marked = column.missing.marked_groups(labels).values
        usual = USUAL_MISSING.among_labels
        words = {""} if fold(self.value) in usual else usual
        is_missing = [v is None or (isinstance(v, str) and fold(v) in words) for v in marked]
        return labels, np.array(is_missing, bool)

    def _times(self, column: RawColumn, moment: np.datetime64) -> tuple[Array, Mask]:
        """Also which are missing. Text that is no date equals no date, and has no order."""
        if (times := column.timestamps()) is not None:
            return times, np.isnat(times)
        has_time = moment.dtype == "datetime64[us]"
        labels, is_missing = self._labels(
            column, column.categories() if has_time else column.days()
        )
        times = np.array(list(map(moment_in_cell, labels.values)), "datetime64[us]")
        if self.is_order and (is_other := np.isnat(times) & ~is_missing).any():
            first = int(is_other.take(labels.codes).argmax())
            raise InputError(
                "selection.needs_dates",
                condition=self.shown,
                what=column.title,
                value=Quoted(labels.values[labels.codes[first]]),
                where=column.where(first),
            )
        return times.take(labels.codes), is_missing.take(labels.codes)


def _holds_dates(column: RawColumn) -> bool:
    return any(is_day(str(value)) for value in column.days().values)


def condition_texts(option: str, given: object) -> list[str] | None:
    """An option's conditions. A mask, a dictionary or a data frame's expression is none."""
    texts = as_list(given)
    if isinstance(given, Mapping) or not all(isinstance(text, str) for text in texts):
        raise InputError("selection.not_text", option=Option(option), kind=type(given).__name__)
    return list(map(str, texts)) or None
