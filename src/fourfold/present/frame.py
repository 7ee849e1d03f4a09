"""An evaluation as one tidy table."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from fourfold.analysis.groups.breakdown import Breakdown
from fourfold.analysis.results import Evaluation, Model
from fourfold.present.summary.rows import have_own_rows

_SCHEMA = {
    **dict.fromkeys(["model", "by", "group", "metric"], pl.String),
    **dict.fromkeys(["value", "low", "high", "held_out"], pl.Float64),
    "method": pl.String,
}


def as_frame(evaluation: Evaluation) -> pl.DataFrame:
    """One row for each model, group and metric. The rows of the whole data have no group.

    Where they apply, further columns give each model's ``rows`` and its ``derivation`` values.
    """
    parts = [part for model in evaluation.models for part in _parts(model)]
    frame = pl.concat(parts, rechunk=True)
    if have_own_rows(evaluation):
        rows = {model.name: model.rows for model in evaluation.models}
        frame = frame.with_columns(rows=_overall(pl.col("model").replace_strict(rows)))
    derived = [
        (model.name, key, estimate.value)
        for model in evaluation.models
        if model.derivation
        for key, estimate in model.derivation.metrics.items()
    ]
    if derived:
        schema = {"model": pl.String, "metric": pl.String, "derivation": pl.Float64}
        values = pl.DataFrame(derived, schema, orient="row")
        frame = frame.join(values, on=["model", "metric"], how="left", maintain_order="left")
        frame = frame.with_columns(derivation=_overall(pl.col("derivation")))
    return frame.fill_nan(None)


def _overall(value: pl.Expr) -> pl.Expr:
    return pl.when(pl.col("by").is_null()).then(value)


def _parts(model: Model) -> Iterator[pl.DataFrame]:
    held_out = (model.threshold and model.threshold.held_out) or {}
    overall = [
        (model.name, None, None, key, e.value, e.low, e.high, held_out.get(key), e.method)
        for key, e in model.metrics.items()
    ]
    yield pl.DataFrame(overall, _SCHEMA, orient="row")
    for breakdown in model.breakdowns:
        yield _of_groups(model.name, breakdown)


def _of_groups(model: str, breakdown: Breakdown) -> pl.DataFrame:
    """Every group in the first metric, then every group in the next."""
    estimates, size = breakdown.estimates.values(), len(breakdown)
    groups = [None if value is None else str(value) for value in breakdown.values]
    values = np.concatenate([one.value for one in estimates])
    undefined = np.isnan(values)
    methods = np.concatenate([np.broadcast_to(one.method, size) for one in estimates], dtype=object)
    columns = {
        "model": model,
        "by": breakdown.by,
        "group": groups * len(estimates),
        "metric": [key for key in breakdown.estimates for _ in groups],
        "value": values,
        "low": np.where(undefined, np.nan, np.concatenate([one.low for one in estimates])),
        "high": np.where(undefined, np.nan, np.concatenate([one.high for one in estimates])),
        "held_out": None,
        "method": np.where(undefined, np.array(None), methods).tolist(),
    }
    return pl.DataFrame(columns, _SCHEMA)


def between_groups_frame(evaluation: Evaluation) -> pl.DataFrame:
    """One row for each model, breakdown and metric. ``low`` and ``high`` are the gap's limits."""
    schema = {
        **dict.fromkeys(["model", "by", "metric"], pl.String),
        "groups": pl.Int64,
        **dict.fromkeys(["mean", "sd", "gap", "low", "high", "p_value"], pl.Float64),
        **dict.fromkeys(["highest", "lowest"], pl.String),
    }
    rows = [
        (
            *(model.name, one.by, one.metric, one.groups, one.mean, one.sd),
            *(one.gap.value, one.gap.low, one.gap.high, one.p_value),
            *(None if end is None else str(end) for end in (one.highest, one.lowest)),
        )
        for model in evaluation.models
        for one in model.between_groups
    ]
    return pl.DataFrame(rows, schema, orient="row").fill_nan(None)
