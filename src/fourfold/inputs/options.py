"""The options that say how to read the rows. docs/reference.md explains each."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from fourfold.inputs.label_rule import LabelRule
from fourfold.inputs.missing import USUAL_MISSING, MissingValues, Spellings
from fourfold.inputs.tensors import as_scalar
from fourfold.language import InputError, Option, Quoted

PathName: TypeAlias = str | os.PathLike[str]


@dataclass(frozen=True, kw_only=True)
class ReadingOptions(LabelRule):
    drop_missing: bool | Literal["each"] = False
    missing: Spellings = None
    indeterminate: Spellings = None
    order: Mapping[str, Sequence[object]] | None = None
    tie_beyond_limit: bool = False

    def __post_init__(self) -> None:
        for name in ("pos_label", "pred_positive"):
            vars(self)[name] = as_scalar(vars(self)[name])
        for name in ("missing", "indeterminate"):
            given = vars(self)[name]
            if given is not None and isinstance(given, Iterable) and not isinstance(given, str):
                vars(self)[name] = tuple(given) or None
        if self.drop_missing not in (False, True, "each", None):
            each, found = Option("drop_missing", "each"), Quoted(self.drop_missing)
            raise InputError(
                "rows.bad_drop_missing", all=Option("drop_missing", True), each=each, found=found
            )

    @property
    def missing_values(self) -> MissingValues:
        if self.missing is self.indeterminate is self.pos_label is self.pred_positive is None:
            return USUAL_MISSING
        classes = [self.pos_label, self.pred_positive]
        return MissingValues.of(self.missing, classes, self.indeterminate)


class ScikitLearnReading(ReadingOptions):
    """For functions that take only ``pos_label``, and to which no word means a missing value."""

    has_options = False


@dataclass(frozen=True, kw_only=True)
class FileOptions:
    """What a file leaves open, where its truth is, and how much of it may be in memory."""

    sheet: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    header: int | None = None
    truth: PathName | None = None
    on: str | None = None
    memory: int | str | None = None

    def __post_init__(self) -> None:
        if self.sheet is not None:
            vars(self)["sheet"] = str(self.sheet)
        if self.delimiter in ("tab", "\\t"):
            vars(self)["delimiter"] = "\t"
        delimiter = self.delimiter or ","
        valid = {
            "delimiter": len(delimiter) == 1 and delimiter.isascii() and delimiter not in '"\r\n',
            "decimal": self.decimal in (None, ".", ","),
            "header": self.header is None or (type(self.header) is int and self.header >= 0),
        }
        for name, is_valid in valid.items():
            if not is_valid:
                found = Quoted(getattr(self, name))
                raise InputError(f"files.bad_option.{name}", option=Option(name), found=found)
        if self.on is not None and self.truth is None:
            raise InputError("files.needs_truth", option=Option("on"), truth=Option("truth"))
