"""The rows of the functions that take arrays and no ``data``."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from fourfold.inputs.options import ReadingOptions
from fourfold.inputs.roles import ROLES
from fourfold.inputs.row_totals import RowTotals
from fourfold.inputs.sample import Sample
from fourfold.inputs.tables import read_arrays

_OPTIONS = [option.name for option in fields(ReadingOptions)]


def read_arguments(
    arguments: Mapping[str, Any], *, is_batch: bool = False
) -> tuple[Sample, RowTotals]:
    """From a function's arguments by name, as ``locals()`` has them. Others are passed over."""
    options = ReadingOptions(**{name: arguments[name] for name in _OPTIONS if name in arguments})
    columns = {role: arguments[role.option] for role in ROLES if role.option in arguments}
    return read_arrays(columns, options, is_batch=is_batch)
