"""Columns of costs. That of a miss applies to the positives, that of a false alarm to the rest."""

from collections.abc import Sized
from dataclasses import replace

import numpy as np

from fourfold.inputs.options import ReadingOptions
from fourfold.inputs.roles import COST_FN, COST_FP, LABEL, Columns


def is_column(cost: object) -> bool:
    """Whether this argument is a column or its name, and not one number for every row."""
    return isinstance(cost, Sized) and getattr(cost, "ndim", 1) > 0


def with_checked_costs(columns: Columns, rule: ReadingOptions) -> Columns:
    """A cost that is missing in the class that it does not apply to becomes zero."""
    for role in (COST_FP, COST_FN):
        for column in role.of(columns):
            column.refuse((column.values < 0) | np.isinf(column.values), "money.bad_cost")
            if (missing := column.missing()) is None:
                continue
            actual = rule.positive_rows(*LABEL.of(columns))
            matters = missing & (actual if role == COST_FN else ~actual)
            values = np.where(missing, 0, column.values)
            columns |= {role: [replace(column, values=values, nulls=matters)]}
    return columns
