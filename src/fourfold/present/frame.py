"""An evaluation as one tidy table."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from fourfold.analysis.results import Evaluation, Model

_SCHEMA = {
    **dict.fromkeys(["model", "by", "group", "metric"], pl.String),
    **dict.fromkeys(["value", "low", "high", "held_out"], pl.Float64),
    "method": pl.String,
}


def as_frame(evaluation: Evaluation) -> pl.DataFrame:
    """One row for each model, group and metric. The rows of the whole data have no group."""
    parts = [part for model in evaluation.models for part in _parts(model)]
    return pl.concat(parts, rechunk=True).fill_nan(None)


def _parts(model: Model) -> Iterator[pl.DataFrame]:
    held_out = (model.threshold and model.threshold.held_out) or {}
    overall = [
        (model.name, None, None, key, e.value, e.low, e.high, held_out.get(key), e.method)
        for key, e in model.metrics.items()
    ]
    yield pl.DataFrame(overall, _SCHEMA, orient="row")
    for breakdown in model.breakdowns:
        groups = pl.Series([None if value is None else str(value) for value in breakdown.values])
        for key, found in breakdown.estimates.items():
            undefined = np.isnan(found.value)
            columns = {
                "model": model.name,
                "by": breakdown.by,
                "group": groups,
                "metric": key,
                "value": found.value,
                "low": np.where(undefined, np.nan, found.low),
                "high": np.where(undefined, np.nan, found.high),
                "held_out": None,
                "method": np.where(undefined, np.array(None), found.method).tolist(),
            }
            yield pl.DataFrame(columns, _SCHEMA)
