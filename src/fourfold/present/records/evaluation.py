"""An evaluation as a record of strict JSON data, and back. Each writer stands beside its reader.

A part is saved field by field (see ``encoding.py``), so these functions name only the fields that
docs/reference.md lays out in another way. Sentences are saved for people, in the current language.
They are never read back: their messages are.
"""

from dataclasses import asdict, replace
from itertools import chain, islice
from pathlib import Path

import numpy as np

from fourfold.analysis.against_chance import against_chance
from fourfold.analysis.comparing.baseline import Baseline
from fourfold.analysis.groups.breakdown import BetweenGroups
from fourfold.analysis.matrix import ConfusionMatrix
from fourfold.analysis.options import Options
from fourfold.analysis.results import (
    Calibration,
    Comparison,
    Curves,
    Data,
    Evaluation,
    Model,
    Note,
    Threshold,
)
from fourfold.analysis.wording import worded_notes
from fourfold.base.counts import Counts
from fourfold.inputs.row_totals import RowTotals
from fourfold.language.voice import current_language, current_terms
from fourfold.present.records.encoding import (
    Record,
    as_columns,
    as_rows,
    decode,
    decode_fields,
    decode_number,
    decode_phrase,
    encode,
    encode_argument,
    encode_fields,
    encode_number,
)
from fourfold.present.records.groups import read_breakdown, write_breakdown, write_groups
from fourfold.present.records.rows import (
    ROW_TOTALS,
    read_derivation,
    read_row_totals,
    write_derivation,
    write_row_totals,
)
from fourfold.present.summary.sentences import in_frequencies
from fourfold.stats.benefit import DecisionCurve, Gains
from fourfold.stats.design import Design

SCHEMA = 1
# The data and the thresholds show the first two, and the others change no result.
_NOT_SAVED = ("pos_label", "lower_is_positive", "table", "memory")


def write_evaluation(evaluation: Evaluation) -> Record:
    """Each model's groups are an iterator. ``is_own_output`` goes by the first three keys."""
    data, options, lang = evaluation.data, evaluation.options, current_language()
    return {
        "schema": SCHEMA,
        "data": {
            name: encode(getattr(data, name))
            for name in ("rows", *ROW_TOTALS, "clusters", "overlap", "flow")
        }
        | ({"negative_labels": list(data.negative_labels)} if data.negative_labels else {}),
        "source": _write_source(data),
        "options": {
            **asdict(options.methods),
            **_write_costs(options),
            "metrics": options.metrics,
            "margin": options.margin,
        },
        "models": [_write_model(model, evaluation) for model in evaluation.models],
        "comparisons": encode(evaluation.comparisons),
        "baseline": encode(evaluation.baseline),
        "conclusions": [conclusion.text() for conclusion in evaluation.conclusions],
        "notes": [encode(note) for note in worded_notes(evaluation, lang)],
        "lang": lang,
        "terms": current_terms(),
        "every_score": not evaluation.is_coarse,
        "details": {
            "arguments": _write_arguments(evaluation),
            "data": encode_fields(
                data, without=[*ROW_TOTALS, "clusters", "overlap", "negative_labels", "paths"]
            ),
            "conclusions": encode(evaluation.conclusions),
        },
    }


def read_evaluation(record: Record) -> Evaluation:
    details = record["details"]
    data = decode_fields(Data, record["data"] | details["data"])
    options = Options.of(details["arguments"] | {"pos_label": data.pos_label})
    return Evaluation(
        data=data,
        options=options,
        models=tuple(_read_model(model, options) for model in record["models"]),
        comparisons=decode(tuple[Comparison, ...], record["comparisons"]),
        conclusions=tuple(map(decode_phrase, details["conclusions"])),
        notes=tuple(decode_fields(Note, note, text="") for note in record["notes"]),
        baseline=decode(Baseline | None, record.get("baseline")),
        is_coarse=not record["every_score"],
    )


def _write_costs(options: Options) -> Record:
    """Each is a number or null, and a column is named apart."""
    prices, columns = options.prices, options.cost_columns
    numbers = {"cost_fp": prices and prices.fp, "cost_fn": prices and prices.fn}
    return numbers | dict.fromkeys(columns) | ({"cost_columns": columns} if columns else {})


def _write_source(data: Data) -> Record | None:
    """For people. It is read back from the details."""
    if data.source_details is None:
        return None
    remarks = [remark.text() for remark in data.remarks]
    return {**data.source_details, "columns": dict(data.columns), "remarks": remarks}


def _write_arguments(evaluation: Evaluation) -> Record:
    """The options that were given, with no path among them."""
    options = evaluation.options
    given = {name: value for name, value in options.given().items() if name not in _NOT_SAVED}
    if "threshold" in given:  # in one spelling, so that the command and Python save the same
        given["threshold"] = {
            model.name: model.threshold.rule + model.threshold.shown
            for model in evaluation.models
            if model.threshold and (model.threshold.chosen_by == "given" or model.derivation)
        }
    if options.files.truth:
        given["truth"] = Path(options.files.truth).name
    return {name: encode_argument(value) for name, value in given.items()}


def _write_model(model: Model, evaluation: Evaluation) -> Record:
    matrix, curves = model.confusion, model.curves
    record: Record = {
        "name": model.name,
        "rows": model.rows,
        "missing": model.missing,
        "indeterminate": encode(model.indeterminate),
        "threshold": model.threshold and _write_threshold(model.threshold),
        "confusion": matrix and encode(matrix.cells),
        "metrics": encode(model.metrics),
        "groups": chain.from_iterable(map(write_groups, model.breakdowns)),
        "between_groups": encode([one for each in model.breakdowns for one in each.between]),
    }
    if test := against_chance(model):
        record["against_chance"] = encode(test)
    if model.derivation:
        record["derivation"] = write_derivation(model.derivation)
    if model.bands:
        record["bands"] = encode(model.bands)
    if model.money:
        record["money"] = encode(model.money)
    if model.true_prevalence:
        record["true_prevalence"] = encode(model.true_prevalence)
    if frequencies := in_frequencies(evaluation, model):
        record["natural_frequencies"] = frequencies
    if curves and curves.calibration:
        record["calibration"] = _write_calibration(curves.calibration)
    if curves and curves.decision:
        treat_none = np.zeros_like(curves.decision.risk)
        record["decision_curve"] = as_rows(curves.decision._asdict() | {"treat_none": treat_none})
    if curves and curves.gains:
        record["gains"] = as_rows(curves.gains._asdict())
    record["details"] = {
        "counts": encode(model.counts),
        "row_totals": matrix and write_row_totals(matrix.row_totals),
        "breakdowns": [write_breakdown(breakdown) for breakdown in model.breakdowns],
        "curves": curves and _write_curves(curves),
    }
    if model.inference.design.clustering:
        record["details"]["design"] = encode(model.inference.design)
    return record


def _read_model(record: Record, options: Options) -> Model:
    details, groups = record["details"], iter(record["groups"])
    between = iter(decode(list[BetweenGroups], record.get("between_groups", [])))
    breakdowns = tuple(
        replace(
            read_breakdown(saved, groups), between=tuple(islice(between, saved.get("between", 0)))
        )
        for saved in details["breakdowns"]
    )
    counts = decode(Counts, details["counts"])
    row_totals = details["row_totals"] and read_row_totals(details["row_totals"])
    model = decode_fields(
        Model,
        record,
        counts=counts,
        confusion=row_totals and ConfusionMatrix.of(counts, row_totals),
        inference=options.methods.under(decode_fields(Design, details.get("design", {}))),
        threshold=None,
        derivation=record.get("derivation") and read_derivation(record["derivation"]),
        breakdowns=breakdowns,
    )
    if details["curves"] is None:
        return model
    curves = _read_curves(record)
    metrics = [*options.count_metrics, *filter(None, [options.cost_by_row])]
    at_threshold = {metric.key: record["metrics"][metric.key] for metric in metrics}
    saved = record["threshold"] | {"counts": details["counts"], "metrics": at_threshold}
    threshold = _read_threshold(saved | {"money": record.get("money")}, row_totals, curves)
    return replace(model, curves=curves, threshold=threshold)


def _write_curves(curves: Curves) -> Record:
    """A coarse copy keeps only its grid. The finer curve would list each row's label and weight."""
    left_out = ["gains", "decision", "score_estimates", *(["thinned"] if curves.grid else [])]
    return encode_fields(curves, without=left_out)


def _read_curves(model: Record) -> Curves:
    saved = dict(model["details"]["curves"])
    if grid := saved["grid"]:
        saved["thinned"] = {"flagged": grid["flagged"], "scores": [], "beyond": [], "distinct": []}
    if "gains" in model:
        saved["gains"] = as_columns(model["gains"], Gains._fields)
    if "decision_curve" in model:
        saved["decision"] = as_columns(model["decision_curve"], DecisionCurve._fields)
    return decode_fields(Curves, saved, score_estimates={})


def _write_threshold(threshold: Threshold) -> Record:
    """Its matrix and metrics are the model's, and are saved there."""
    elsewhere = ["reason", "confusion", "metrics", "money", "resampled", "as_observed"]
    record = encode_fields(threshold, without=elsewhere)
    record = {name: value for name, value in record.items() if value not in (None, [])}
    record |= {"description": threshold.reason.text(), "message": encode(threshold.reason)}
    if threshold.resampled:
        low, high = map(encode_number, threshold.resampled)
        record["range"] = {"low": low, "high": high}
    if other := threshold.as_observed:
        record["as_observed"] = _write_threshold(other) | {
            "confusion": encode(other.confusion.cells),
            "metrics": encode(other.metrics),
            "counts": encode(other.confusion.counts),
            **({"money": encode(other.money)} if other.money else {}),
        }
    return record


def _read_threshold(record: Record, row_totals: RowTotals, curves: Curves) -> Threshold:
    resampled, other = None, record.get("as_observed")
    if "range" in record:
        ends = [decode_number(record["range"][end]) for end in ("low", "high")]
        # They are round numbers in a coarse copy. Otherwise they are scores, in their own type.
        resampled = tuple(ends if curves.grid else np.array(ends, curves.thinned.scores.dtype))
    return decode_fields(
        Threshold,
        record,
        reason=decode_phrase(record["message"]),
        confusion=ConfusionMatrix.of(decode(Counts, record["counts"]), row_totals),
        resampled=resampled,
        as_observed=other and _read_threshold(other, row_totals, curves),
    )


def _write_calibration(fit: Calibration) -> Record:
    """For people. It is read back from the details, which hold the sums behind it."""
    curve, observed = fit.curve, fit.curve.observed
    bins = {"rows": curve.rows, "positives": curve.positives, "predicted": curve.predicted}
    bins |= {"observed": observed.value, "low": observed.low, "high": observed.high}
    return {
        **encode_fields(fit, without=["bins", "curve", "certain"]),
        "bins": as_rows(bins),
        "certain": [encode_fields(end, ["decision_rule", "often_wrong"]) for end in fit.certain],
    }
