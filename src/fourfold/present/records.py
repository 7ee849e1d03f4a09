"""An evaluation as strict JSON data, and as one tidy table."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from fourfold.analysis.results import Breakdown, Curves, Estimate, Evaluation, Model, Threshold
from fourfold.base.counts import CELLS
from fourfold.language.text import UNPRINTABLE
from fourfold.present.summary.sentences import in_frequencies, note_text

if TYPE_CHECKING:
    import polars as pl

SCHEMA = 1
Record = dict[str, Any]


def json_value(value: Any) -> Any:
    """A number that strict JSON can hold: NaN is null, and infinity is text."""
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return value


def without_controls(text: str) -> str:
    """JSON in which the characters that could steer a terminal are escaped too."""
    return UNPRINTABLE.sub(lambda m: m[0] if m[0] == "\n" else f"\\u{ord(m[0]):04x}", text)


def _estimate(estimate: Estimate) -> Record:
    record = {
        "value": json_value(estimate.value),
        "low": json_value(estimate.low),
        "high": json_value(estimate.high),
        "method": estimate.method,
    }
    return {**record, "reason": estimate.reason.text()} if estimate.reason else record


def _estimates(estimates: Mapping[str, Estimate]) -> Record:
    return {key: _estimate(estimate) for key, estimate in estimates.items()}


def _rows(columns: Mapping[str, Any]) -> list[Record]:
    return [
        dict(zip(columns, map(json_value, row), strict=True))
        for row in zip(*columns.values(), strict=True)
    ]


def _threshold(threshold: Threshold) -> Record:
    record: Record = {
        "value": json_value(threshold.value),
        "rule": threshold.rule,
        "chosen_by": threshold.chosen_by,
    }
    record["text"], record["description"] = threshold.text, threshold.reason.text()
    if threshold.held_out is not None:
        record["held_out"] = {key: json_value(value) for key, value in threshold.held_out.items()}
    if threshold.resampled:
        record["range"] = dict(
            zip(("low", "high"), map(json_value, threshold.resampled), strict=True)
        )
    if other := threshold.as_observed:
        confusion, metrics = other.confusion.cells._asdict(), _estimates(other.metrics)
        record["as_observed"] = {**_threshold(other), "confusion": confusion, "metrics": metrics}
    return record


def _curves(curves: Curves) -> Record:
    record: Record = {}
    if fit := curves.calibration:
        rows, positives, predicted, (observed, low, high, _) = fit.curve
        bins = {"rows": rows, "positives": positives, "predicted": predicted, "observed": observed}
        record["calibration"] = {
            "error": fit.error,
            **_estimates({"intercept": fit.intercept, "slope": fit.slope}),
            "bins": _rows({**bins, "low": low, "high": high}),
            "certain": [
                {
                    "predicted": end.predicted,
                    "rows": json_value(end.rows),
                    "wrong": json_value(end.wrong),
                }
                for end in fit.certain
            ],
        }
    if curves.decision:
        record["decision_curve"] = _rows(
            {**curves.decision._asdict(), "treat_none": 0 * curves.decision.risk}
        )
    if curves.gains:
        record["gains"] = _rows(curves.gains._asdict())
    return record


def _groups(breakdown: Breakdown) -> Iterator[Record]:
    """Straight from the arrays where all is finite, since there may be many thousands."""
    size, columns = len(breakdown), {}
    for key, (value, low, high, method) in breakdown.estimates.items():
        usable = np.isfinite(value + low + high)
        lists = value.tolist(), low.tolist(), high.tolist(), np.broadcast_to(method, size).tolist()
        columns[key] = [
            {"value": v, "low": a, "high": b, "method": m}
            for v, a, b, m in zip(*lists, strict=True)
        ]
        for place in np.flatnonzero(~usable).tolist():
            columns[key][place] = _estimate(breakdown.estimate(key, place))
    whole = np.float64 if breakdown.counts.weighted else np.int64
    matrices = np.array(breakdown.counts.cells).T.astype(whole).tolist()
    for place, (rows, metrics) in enumerate(
        zip(breakdown.class_rows.tolist(), zip(*columns.values(), strict=True), strict=True)
    ):
        yield {
            "by": breakdown.by,
            "value": breakdown.values[place],
            "rows": sum(rows),
            "confusion": dict(zip(CELLS, matrices[place], strict=True)),
            "metrics": dict(zip(columns, metrics, strict=True)),
            "clearly_worse": list(breakdown.weak.get(place, ())),
        }


def _model(evaluation: Evaluation, model: Model) -> Record:
    record = {
        "name": model.name,
        "threshold": model.threshold and _threshold(model.threshold),
        "confusion": model.confusion and model.confusion.cells._asdict(),
        "metrics": _estimates(model.metrics),
        "groups": [group for breakdown in model.breakdowns for group in _groups(breakdown)],
    }
    if frequencies := in_frequencies(evaluation, model):
        record["natural_frequencies"] = frequencies
    return {**record, **(_curves(model.curves) if model.curves else {})}


def as_dict(evaluation: Evaluation) -> Record:
    data, options = evaluation.data, evaluation.options
    fields = ("rows", "positives", "negatives", "dropped", "pos_label")
    costs = dict(zip(("cost_fp", "cost_fn"), options.costs or (None, None), strict=True))
    return {
        "schema": SCHEMA,
        "data": {name: json_value(getattr(data, name)) for name in fields}
        | ({"negative_labels": list(data.negative_labels)} if data.negative_labels else {}),
        "source": data.source_details
        and {
            **data.source_details,
            "columns": dict(data.columns),
            "remarks": [r.text() for r in data.remarks],
        },
        "options": {**vars(options.methods), **costs},
        "models": [_model(evaluation, model) for model in evaluation.models],
        "comparisons": [
            {
                name: _estimate(v) if isinstance(v, Estimate) else json_value(v)
                for name, v in vars(c).items()
            }
            for c in evaluation.comparisons
        ],
        "conclusions": [conclusion.text() for conclusion in evaluation.conclusions],
        "notes": [
            {"code": note.code, "model": note.model, "text": note_text(evaluation, note)}
            for note in evaluation.notes
        ],
    }


def as_frame(evaluation: Evaluation) -> "pl.DataFrame":
    """One row for each model, group and metric. The rows of the whole data have no group."""
    import polars as pl

    texts, numbers = ("model", "by", "group", "metric"), ("value", "low", "high", "held_out")
    schema = {
        **dict.fromkeys(texts, pl.String),
        **dict.fromkeys(numbers, pl.Float64),
        "method": pl.String,
    }

    def frame(rows: int, *columns: Any) -> pl.DataFrame:
        full = [
            c if isinstance(c, Sequence | np.ndarray) and np.shape(c) else [c] * rows
            for c in columns
        ]
        return pl.DataFrame(dict(zip(schema, full, strict=True)), schema=schema, nan_to_null=True)

    frames = []
    for model in evaluation.models:
        held_out = (model.threshold and model.threshold.held_out) or {}
        values = np.array(
            [(e.value, e.low, e.high, held_out.get(k, np.nan)) for k, e in model.metrics.items()]
        )
        methods = [estimate.method for estimate in model.metrics.values()]
        frames.append(
            frame(len(values), model.name, None, None, list(model.metrics), *values.T, methods)
        )
        for breakdown in model.breakdowns:
            names = [None if value is None else str(value) for value in breakdown.values]
            for key, (value, low, high, method) in breakdown.estimates.items():
                used = np.where(np.isnan(value), np.array(None), method).tolist()
                ends = (np.where(np.isnan(value), np.nan, end) for end in (low, high))
                frames.append(
                    frame(
                        len(names), model.name, breakdown.by, names, key, value, *ends, None, used
                    )
                )
    return pl.concat(frames, rechunk=True)
