"""The parts of a record that hold a model's groups."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from fourfold.analysis.groups.breakdown import Breakdown
from fourfold.base.counts import CELLS, Cells, ClassSums, Counts
from fourfold.present.records.encoding import (
    Record,
    as_columns,
    decode,
    decode_fields,
    encode,
    encode_estimate,
)
from fourfold.stats.estimate import EstimateArrays
from fourfold.threads import spans

_GROUPS_AT_ONCE = 500  # as records, each of which takes 15 kB


def write_groups(breakdown: Breakdown) -> Iterator[Record]:
    for span in spans(len(breakdown), _GROUPS_AT_ONCE):
        yield from _some_groups(breakdown, span)


def _some_groups(breakdown: Breakdown, span: slice) -> Iterator[Record]:
    """Straight from the arrays where all is finite, since there may be many thousands."""
    metrics = {}
    for key, whole in breakdown.estimates.items():
        found = whole.value[span], whole.low[span], whole.high[span]
        methods = np.broadcast_to(whole.method, len(breakdown))[span]
        metrics[key] = [
            {"value": value, "low": low, "high": high, "method": method}
            for value, low, high, method in zip(
                *(a.tolist() for a in (*found, methods)), strict=True
            )
        ]
        for place in np.flatnonzero(~np.isfinite(sum(found))).tolist():
            # A group's reason follows from its counts, so its message is not saved.
            estimate = breakdown.estimate(key, span.start + place)
            metrics[key][place] = encode_estimate(estimate, with_message=False)
    cell_type = np.float64 if breakdown.counts.weighted else np.int64
    matrices = np.array(breakdown.counts.cells.at(span)).T.astype(cell_type).tolist()
    rows = breakdown.rows[span].tolist()
    for place, estimates in enumerate(zip(*metrics.values(), strict=True)):
        yield {
            "by": breakdown.by,
            "value": breakdown.values[span.start + place],
            "rows": rows[place],
            "confusion": dict(zip(CELLS, matrices[place], strict=True)),
            "metrics": dict(zip(metrics, estimates, strict=True)),
            "clearly_worse": list(breakdown.weak.get(span.start + place, ())),
        }


def write_breakdown(breakdown: Breakdown) -> Record:
    """What its groups do not say."""
    positives = breakdown.class_rows.positives
    squared_weights = encode(breakdown.counts.squared_weights)
    return {
        "by": breakdown.by,
        "positives": positives.tolist(),
        "squared_weights": squared_weights,
        "between": len(breakdown.between),
    }


def read_breakdown(record: Record, groups_left: Iterator[Record]) -> Breakdown:
    """It takes its own groups from those of all the model's breakdowns."""
    groups = list(islice(groups_left, len(record["positives"])))
    columns = as_columns(groups, groups[0])
    positives, rows = np.array(record["positives"]), np.array(columns["rows"])
    cells = decode(Cells, as_columns(columns["confusion"], CELLS))
    estimates = {}
    for key, saved in as_columns(columns["metrics"], groups[0]["metrics"]).items():
        parts = as_columns(saved, EstimateArrays._fields)
        methods = np.array([method or "" for method in parts["method"]])
        estimates[key] = decode_fields(EstimateArrays, parts, method=methods)
    return Breakdown(
        by=record["by"],
        values=columns["value"],
        class_rows=ClassSums(positives, rows - positives),
        counts=decode_fields(Counts, record, cells=cells),
        estimates=estimates,
        weak={place: tuple(keys) for place, keys in enumerate(columns["clearly_worse"]) if keys},
    )
