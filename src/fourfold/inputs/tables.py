"""The arguments of ``evaluate``: arrays, or the names of a data frame's columns."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from fourfold.inputs.arrays import as_categories, as_numbers, check_indexes
from fourfold.inputs.columns import Columns, Roles, find_column, position
from fourfold.inputs.missing import USUAL_MISSING, MissingValues
from fourfold.language import InputError, Option

_SEVERAL = ("y_score", "y_pred", "by")
_NUMERIC = ("y_score", "sample_weight", "frequency")


class _Frame:
    """Finds columns by name in a pandas, Polars or Arrow table, or in a dictionary."""

    def __init__(self, data: Any) -> None:
        if not isinstance(data, Mapping) and not hasattr(data, "iloc"):
            import narwhals

            data = narwhals.from_native(data, pass_through=True)
        if not isinstance(data, Mapping) and not hasattr(data, "columns"):
            raise InputError("input.not_a_table", kind=type(data).__name__)
        self.data, self.lazy = data, hasattr(data, "collect")
        names = data.schema.names if hasattr(data, "column_names") else None  # an Arrow batch
        self.keys = names or list(
            data.collect_schema() if self.lazy else getattr(data, "columns", data)
        )

    def is_named_by(self, items: Sequence[Any]) -> bool:
        """Whether these are the names of columns, and not a column's values."""
        if all(isinstance(item, str) for item in items):
            return True
        numbers = all(isinstance(item, int) for item in items) and len(set(items)) == len(items)
        return numbers and (len(items) == 1 or set(items) <= set(self.keys))

    def column(self, name: str) -> tuple[str, Any]:
        """The column's own name, and its values."""
        names = list(map(str, self.keys))
        found = find_column(name, names)
        if self.lazy:  # once, since two runs of a query may order their rows differently
            self.data, self.lazy = self.data.collect(), False
        column = self.data[self.keys[names.index(found)]]
        return found, column.to_native() if hasattr(column, "to_native") else column


class Arguments(NamedTuple):
    y_true: Any
    y_score: Any
    y_pred: Any
    sample_weight: Any
    frequency: Any
    by: Any

    def roles(self) -> Roles:
        """The column names, for data that is not in memory."""
        return Roles(*(_one_or_all(a, _names(a, value)) for a, value in self._asdict().items()))

    def columns(self, data: Any, missing: MissingValues = USUAL_MISSING) -> Columns:
        """The arguments as columns. With ``data``, an argument may name its columns instead."""
        if self.y_true is None:
            raise InputError("input.no_label", option=Option("y_true"))
        frame = None if data is None else _Frame(data)
        roles, given, numbers = [], [], partial(as_numbers, missing=missing)
        for argument, value in self._asdict().items():
            convert, columns = numbers if argument in _NUMERIC else as_categories, []
            for name, values in _named_arrays(argument, value, frame):
                if name is None:
                    column = convert(values, argument)
                    column.name = self._name_for(argument, getattr(values, "name", None))
                else:
                    column = convert(values, name, position)
                columns.append(column)
                given.append((name or argument, values))
            roles.append(_one_or_all(argument, tuple(columns)))
        check_indexes(given)
        return Columns(*roles)

    def with_spare_columns(self, data: Any, wanted: Callable[[str], bool]) -> "Arguments":
        """These arguments, with the table's ``wanted`` columns as further predictions."""
        if data is None:
            return self
        frame = _Frame(data)
        used = {name for a, v in self._asdict().items() for name, _ in _named_arrays(a, v, frame)}
        names = [str(key) for key in frame.keys]
        spare = [n for n in names if wanted(n) and n not in used and names.count(n) == 1]
        given = {name or "y_pred": v for name, v in _named_arrays("y_pred", self.y_pred, frame)}
        return self._replace(y_pred={**given, **{name: name for name in spare}})

    def _name_for(self, argument: str, own: object) -> str:
        """What results call an array that came with no name, or as a named series."""
        if self.y_score is not None and self.y_pred is not None and argument != "by":
            return argument
        usual = {"y_score": "model", "y_pred": "model", "by": "group"}.get(argument, argument)
        return own if own and isinstance(own, str) else usual


def _one_or_all(argument: str, found: tuple[Any, ...]) -> Any:
    return found if argument in _SEVERAL else next(iter(found), None)


def _names(argument: str, value: Any) -> tuple[str, ...]:
    several = isinstance(value, list | tuple) and argument in _SEVERAL
    names = () if value is None else tuple(value) if several else (value,)
    if not all(isinstance(name, str | int) for name in names):
        raise InputError("input.names_needed", option=Option(argument))
    return tuple(map(str, names))


def _named_arrays(argument: str, value: Any, frame: _Frame | None) -> Iterator[tuple[Any, Any]]:
    """Each column in an argument, with its name if it was given one."""
    items = value if isinstance(value, list | tuple) and argument in _SEVERAL else [value]
    if isinstance(value, Mapping) and argument in _SEVERAL:
        for name, item in value.items():
            yield str(name), frame.column(item)[1] if frame and isinstance(item, str) else item
    elif frame and frame.is_named_by(items):
        yield from map(frame.column, _names(argument, value))
    elif value is not None:
        yield None, value
