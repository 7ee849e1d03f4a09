"""The parts of a record that say which rows a model was judged on, and which chose for it."""

from fourfold.analysis.matrix import ConfusionMatrix
from fourfold.analysis.thresholds.derivation import Derivation
from fourfold.base.counts import Counts
from fourfold.inputs.row_totals import NO_GAPS, Gaps, RowTotals
from fourfold.present.records.encoding import Record, decode, decode_fields, encode, encode_fields

ROW_TOTALS = ("positives", "negatives", "dropped", "pos_label")
_REASONS = ("without_truth", "indeterminate", "zero_weight")  # a model's are in ``data``


def write_row_totals(totals: RowTotals) -> Record:
    record = {key: encode(getattr(totals, key)) for key in ROW_TOTALS}
    return record if totals.gaps == NO_GAPS else record | {"gaps": encode(totals.gaps)}


def read_row_totals(record: Record) -> RowTotals:
    gaps = decode(Gaps, record["gaps"]) if "gaps" in record else NO_GAPS
    reasons = {key: record.get(key, 0) for key in _REASONS}
    return RowTotals(**{key: record[key] for key in ROW_TOTALS}, **reasons, gaps=gaps)


def write_derivation(derivation: Derivation) -> Record:
    matrix = derivation.confusion
    reasons = {key: encode(getattr(matrix.row_totals, key)) for key in _REASONS}
    return {
        "rows": derivation.rows,
        "confusion": encode(matrix.cells),
        **encode_fields(derivation, without=["confusion"]),
        "details": {
            "counts": encode(matrix.counts),
            "row_totals": write_row_totals(matrix.row_totals) | reasons,
        },
    }


def read_derivation(record: Record) -> Derivation:
    details = record["details"]
    counts, row_totals = decode(Counts, details["counts"]), read_row_totals(details["row_totals"])
    return decode_fields(Derivation, record, confusion=ConfusionMatrix.of(counts, row_totals))
