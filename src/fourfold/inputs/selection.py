"""Which rows meet the conditions of ``where`` and of ``choose_on``."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import reduce

import numpy as np

from fourfold.base.arrays import Array, Mask
from fourfold.inputs.columns import Categories, without_gaps
from fourfold.inputs.conditions import Condition
from fourfold.inputs.labels import label_key
from fourfold.inputs.raw import RawColumn
from fourfold.inputs.roles import CHOOSE_ON, FREQUENCY, WHERE, AnyRole, ByRole, Columns
from fourfold.language import InputError, Listing, Message, Option, Quoted
from fourfold.language.values import as_list

NO_CONDITIONS: dict[AnyRole, tuple[()]] = {WHERE: (), CHOOSE_ON: ()}
_ROWS_FOR_EXAMPLES, _MOST_EXAMPLES = 10_000, 100


class _Answer(Enum):
    """Not booleans, which ``missing=0`` would take for its own."""

    NO = "no"
    YES = "yes"


@dataclass
class Selection:
    """The conditions, and what one pass through the rows has shown of them."""

    where: Sequence[Condition] = ()
    choose_on: Sequence[Condition] = ()
    not_selected: int = 0
    passed: Counter[Condition] = field(default_factory=Counter)  # in rows
    failed: Counter[Condition] = field(default_factory=Counter)  # not for a missing value
    examples: dict[Condition, set[str]] = field(default_factory=dict)  # of its column's values

    @classmethod
    def of(cls, where: Iterable[str] | None, choose_on: Iterable[str] | None) -> "Selection":
        # An order comes last, so that it need not judge the cells that an equality leaves out.
        keeping = sorted(_conditions("where", where), key=lambda condition: condition.is_order)
        return cls(keeping, _conditions("choose_on", choose_on))

    def anew(self) -> "Selection":
        """For another pass."""
        return Selection(self.where, self.choose_on)

    @property
    def names(self) -> dict[AnyRole, list[str]]:
        """The column of each condition."""
        conditions = {WHERE: self.where, CHOOSE_ON: self.choose_on}
        return {role: [one.column for one in some] for role, some in conditions.items() if some}

    def kept_rows(self, raw: ByRole[RawColumn]) -> Array:
        """The indexes of the rows that meet ``where``."""
        columns, frequency = raw[WHERE], raw.one(FREQUENCY)
        size = len(columns[0])
        rows = np.arange(size)
        for condition, column in zip(self.where, columns, strict=True):
            if len(rows):
                met = self._tested(condition, column.only(rows) if len(rows) < size else column)
                rows = rows[met == 1]
        if frequency is None or len(rows) == size:
            self.not_selected += size - len(rows)
        else:
            self.not_selected += _rows_behind(frequency.only(np.delete(np.arange(size), rows)))
        return rows

    def answers(self, kept: ByRole[RawColumn]) -> dict[AnyRole, list[Categories]]:
        """For each condition, a column that says whether the kept rows meet it, or are missing."""
        found: dict[AnyRole, list[Categories]] = {WHERE: [], CHOOSE_ON: []}
        for column in kept[WHERE]:
            codes = np.zeros(len(column), np.uint8)
            found[WHERE].append(Categories(name=column.name, codes=codes, values=[_Answer.YES]))
        for condition, column in zip(self.choose_on, kept[CHOOSE_ON], strict=True):
            codes, used = without_gaps(self._tested(condition, column), 3)
            values = [(_Answer.NO, _Answer.YES, None)[code] for code in used]
            found[CHOOSE_ON].append(
                Categories(name=column.name, where=column.where, codes=codes, values=[*values])
            )
        return found

    def _tested(self, condition: Condition, column: RawColumn) -> Array:
        """For each row 1 if it meets the condition, 0 if not, and 2 if its value is missing."""
        met, missing = condition.test(column)
        self.passed[condition] += (count := int(np.count_nonzero(met)))
        self.failed[condition] += (others := len(met) - count - int(np.count_nonzero(missing)))
        known = self.examples.setdefault(condition, set())
        if not (count and others) and len(known) < _MOST_EXAMPLES:
            some = column.only(np.arange(0, len(met), len(met) // _ROWS_FOR_EXAMPLES + 1))
            values = some.categories().values[:_MOST_EXAMPLES]
            known.update(str(value).strip() for value in values if value is not None)
        return np.where(missing, 2, met).astype(np.uint8)

    def absorb(self, later: "Selection") -> None:
        self.not_selected += later.not_selected
        self.passed += later.passed
        self.failed += later.failed
        for condition, values in later.examples.items():
            self.examples.setdefault(condition, set()).update(values)

    def check_kept(self) -> None:
        for place, condition in enumerate(self.where):
            if condition in self.examples and not self.passed[condition]:
                key = "selection.none_left" if place else "selection.none_kept"
                raise InputError(key, condition=condition.shown, values=self._values_of(condition))

    def empty_side(self, key: str) -> InputError:
        """The error for a ``choose_on`` that all the rows meet, or none."""
        shown = Listing([condition.shown for condition in self.choose_on])
        rarest = min(self.choose_on, key=lambda condition: self.passed[condition])
        values = self._values_of(rarest) if self.examples.get(rarest) else ""
        return InputError(f"selection.{key}", conditions=shown, values=values)

    def _values_of(self, condition: Condition) -> Message:
        name, values = Quoted(condition.column), self.examples.get(condition, ())
        if not values:
            return Message("selection.no_values", name=name)
        keys = {value: label_key(value) for value in values}
        ordered = sorted(keys, key=lambda value: (isinstance(keys[value], str), keys[value]))
        return Message("selection.values", name=name, values=Listing(ordered, 8))

    @property
    def remarks(self) -> list[Message]:
        """A mistyped value after != leaves out nothing, and would pass unnoticed."""
        if self.where and not self.not_selected:
            return [Message("selection.kept_all", option=Option("where"))]
        idle = (one for one in self.where if one.sign == "!=" and not self.failed[one])
        return [
            Message("selection.no_such_value", condition=one.shown, value=Quoted(one.value))
            for one in idle
        ]


def rows_to_choose_on(columns: Columns) -> Mask:
    """Those that meet every condition of ``choose_on``, by the columns that ``answers`` gave."""
    met = [c.rows_with([v is _Answer.YES for v in c.values]) for c in CHOOSE_ON.of(columns)]
    return reduce(np.logical_and, met)


def _conditions(option: str, given: Iterable[str] | None) -> list[Condition]:
    return [Condition.of(option, text) for text in as_list(given)]


def _rows_behind(frequency: RawColumn) -> int:
    """The sum of the frequencies. One that cannot be read counts once."""
    try:
        times = frequency.numbers().as_frequencies()
    except InputError:
        labels = frequency.categories()
        keys = map(label_key, labels.values)
        times = np.array([key if isinstance(key, int) else 1 for key in keys], float)[labels.codes]
    return int(np.where(np.isfinite(times) & (times >= 0), times, 1).sum())
