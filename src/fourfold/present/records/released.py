"""Reading the JSON of the first release, which has no ``details``.

It holds numbers and finished sentences. It lacks the counts at other thresholds, the messages
behind the sentences, the winners, and the sums of squared weights. What needs those is left out.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import PureWindowsPath

import numpy as np

from fourfold.analysis.groups.breakdown import Breakdown, Group
from fourfold.analysis.matrix import ConfusionMatrix
from fourfold.analysis.options import Options
from fourfold.analysis.results import (
    Calibration,
    Comparison,
    Curves,
    Data,
    Estimate,
    Evaluation,
    Model,
    Note,
    Threshold,
)
from fourfold.base.arrays import Array
from fourfold.base.counts import CELLS, Cells, ClassSums, Counts
from fourfold.core.definitions import CountMetric
from fourfold.inputs.row_totals import RowTotals
from fourfold.language import Listing, Message, Phrase, say
from fourfold.present.lacking import EARLIER_VERSION
from fourfold.present.records.encoding import (
    Record,
    as_columns,
    decode,
    decode_fields,
    decode_number,
)
from fourfold.present.records.groups import read_breakdown
from fourfold.stats.benefit import DecisionCurve, Gains
from fourfold.stats.calibration import Bins, CalibrationCurve
from fourfold.stats.design import Design
from fourfold.stats.estimate import EstimateArrays
from fourfold.stats.registry import METRICS
from fourfold.stats.resampling.optimism import Optimism
from fourfold.stats.scores.metric import ValueAndVariance
from fourfold.stats.thinning import ThinnedCurve

_JAPANESE = re.compile("[ぁ-ヿ一-鿿]")


class _UnknownWeights(Design):
    """Without the squared weights there is no telling how far another sample could differ."""

    def effective(
        self, metric: CountMetric, counts: Counts, tail: float, prevalence: float | None
    ) -> Counts:
        return counts.map(lambda cell: cell * math.nan)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class _WeightedBreakdown(Breakdown):
    """Each group's rows are known but not their classes, so ``class_rows`` are upper bounds."""

    @property
    def rows(self) -> Array:
        return self.class_rows.positives

    def __getitem__(self, place: int) -> Group:
        group = super().__getitem__(place)
        matrix = ConfusionMatrix.of(group.confusion.counts, RowTotals())
        return replace(group, rows=int(self.rows[place]), confusion=matrix)


class _CurvesWithoutCounts(Curves):
    def __repr__(self) -> str:
        return "<Curves without the counts at each threshold>"


def is_released(record: Record) -> bool:
    return not ({"details", "lang"} & record.keys() or "details" in record["models"][0])


def language_of(record: Record) -> str:
    """It was not saved. A sentence may quote a user's words, so only its full stop tells."""
    models = record["models"]
    sentences = [*record["conclusions"], *(note["text"] for note in record["notes"])]
    sentences += [model.get("natural_frequencies", "") for model in models]
    sentences += record["source"]["remarks"] if record["source"] else []
    ours = [model["threshold"]["description"] for model in models if model["threshold"]]
    ours += [e.get("reason", "") for model in models for e in model["metrics"].values()]
    is_japanese = _JAPANESE.search("".join(ours)) or any(s.endswith("。") for s in sentences)
    return "ja" if is_japanese else "en"


def read_released(record: Record) -> Evaluation:
    data = _data(record)
    keys = dict.fromkeys(key for model in record["models"] for key in model["metrics"])
    added = [key for key in keys if key not in METRICS]
    options = Options.of(record["options"] | {"pos_label": data.pos_label, "metrics": added})
    models = tuple(_model(model, data, options) for model in record["models"])
    comparisons = tuple(
        decode_fields(Comparison, saved, difference=_estimate(saved["difference"]))
        for saved in record["comparisons"]
    )
    lacking = Listing([Message(f"saved.lacks.{part}") for part in _lacking(models, comparisons)])
    return Evaluation(
        data=data,
        options=options,
        models=models,
        comparisons=comparisons,
        conclusions=tuple(map(_as_saved, record["conclusions"])),
        notes=(
            *(_note(note, language_of(record)) for note in record["notes"]),
            *_frequencies_as_observed(record, models),
            Note(EARLIER_VERSION, Message("saved.earlier_version", lacking=lacking)),
        ),
    )


def _frequencies_as_observed(record: Record, models: tuple[Model, ...]) -> Iterator[Note]:
    """At a chosen threshold the summary gives the held-out figures, and the file has the others."""
    for saved, model in zip(record["models"], models, strict=True):
        if model.optimism and "natural_frequencies" in saved:
            text = _as_saved(saved["natural_frequencies"])
            yield Note(EARLIER_VERSION, Message("saved.frequencies", text=text))


def _lacking(models: tuple[Model, ...], comparisons: tuple[Comparison, ...]) -> Iterator[str]:
    if any(model.curves for model in models):
        yield "curves"
    if any(model.counts.weighted for model in models):
        yield "weights"
    if comparisons:
        yield "winners"
    yield "methods"


def _as_saved(text: str | Phrase, **unshown: object) -> Message:
    return Message(
        "saved.text", text=text if isinstance(text, Phrase) else decode(str, text), **unshown
    )


def _note(record: Record, lang: str) -> Note:
    text = record["text"].removeprefix(say("result.of_model", lang, model=record["model"], text=""))
    # Notes are told apart by the phrases in them, and one on groups is known by its "by".
    about = {"by": None} if record["code"] == "weak_groups" else {}
    return decode_fields(Note, record, message=_as_saved(_as_saved(text), **about), text="")


def _data(record: Record) -> Data:
    data = decode_fields(Data, record["data"])
    if (source := record["source"]) is None:
        return data
    # It saved whole paths, and folders name people. This kind of path knows both separators.
    files = [PureWindowsPath(file).name for file in decode(list[str], source["files"])]
    return replace(
        data,
        columns=decode(dict[str, str], source["columns"]),
        source=Message("saved.source", files=Listing(files)),
        source_details={k: v for k, v in source.items() if k not in ("columns", "remarks")},
        remarks=tuple(map(_as_saved, source["remarks"])),
    )


def _estimate(record: Record) -> Estimate:
    reason = _as_saved(record["reason"]) if "reason" in record else None
    return decode_fields(Estimate, record, reason=reason)


def _estimates(records: Record) -> dict[str, Estimate]:
    return {key: _estimate(record) for key, record in records.items()}


def _matrix(record: Record, data: Data) -> ConfusionMatrix:
    """Only sums of weights were saved as floats."""
    cells = decode_fields(Cells, record)
    if all(isinstance(cell, int) for cell in cells):
        return ConfusionMatrix(**cells._asdict())
    counts = Counts(cells, squared_weights=Cells(*[math.nan] * len(CELLS)))
    return ConfusionMatrix.of(counts, RowTotals(data.positives or 0, data.negatives or 0))


def _model(record: Record, data: Data, options: Options) -> Model:
    metrics, methods = _estimates(record["metrics"]), options.methods
    matrix = None if record["confusion"] is None else _matrix(record["confusion"], data)
    if matrix is None:  # known by its rates, so the shares of one row
        shares = (metrics[key].value / 2 for key in ("recall", "fpr", "fnr", "specificity"))
        counts = Counts(Cells(*shares))
    else:
        counts = matrix.counts
    inference = methods.under(Design())
    if counts.weighted:  # only Wilson's limits take their width from the design alone
        inference = replace(methods, bootstrap=0, proportion_interval="wilson").under(
            _UnknownWeights()
        )
    model = Model(
        name=decode(str, record["name"]),
        counts=counts,
        confusion=matrix,
        metrics=metrics,
        inference=inference,
        breakdowns=tuple(
            _breakdown(by, list(groups), counts.weighted)
            for by, groups in groupby(record["groups"], lambda group: group["by"])
        ),
    )
    if record["threshold"] is None:
        return model
    at_threshold = {metric.key: record["metrics"][metric.key] for metric in options.count_metrics}
    saved = record["threshold"] | {"confusion": record["confusion"], "metrics": at_threshold}
    return replace(model, threshold=_threshold(saved, data), curves=_curves(record))


def _threshold(record: Record, data: Data) -> Threshold:
    metrics, optimism, resampled = _estimates(record["metrics"]), None, None
    if held_out := record.get("held_out"):
        falls = (
            metrics[key].value - decode_number(held_out[key]) for key in ("recall", "specificity")
        )
        optimism = Optimism(*falls)
    if "range" in record:
        resampled = tuple(decode_number(record["range"][end]) for end in ("low", "high"))
    return decode_fields(
        Threshold,
        record,
        reason=_as_saved(record["description"]),
        confusion=_matrix(record["confusion"], data),
        metrics=metrics,
        optimism=optimism,
        resampled=resampled,
        as_observed=_threshold(record["as_observed"], data) if "as_observed" in record else None,
    )


def _breakdown(by: str, groups: list[Record], weighted: bool) -> Breakdown:
    positives = [group["confusion"]["tp"] + group["confusion"]["fn"] for group in groups]
    unknown = {cell: [None] * len(groups) for cell in CELLS} if weighted else None
    details = {"by": by, "positives": positives, "squared_weights": unknown}
    breakdown = read_breakdown(details, iter(groups))
    if not weighted:
        return breakdown
    rows = np.array([group["rows"] for group in groups])
    return replace(_WeightedBreakdown(**vars(breakdown)), class_rows=ClassSums(rows, rows))


def _curves(model: Record) -> Curves:
    nothing, unknown = np.zeros(0), np.array(math.nan)
    gains = decision = None
    if "gains" in model:
        columns = as_columns(model["gains"], ("flagged", "captured", "lift", "cumulative_lift"))
        gains = decode_fields(Gains, columns | {"start": [0, *columns["flagged"][:-1]]})
    if "decision_curve" in model:
        decision = decode(DecisionCurve, as_columns(model["decision_curve"], DecisionCurve._fields))
    return _CurvesWithoutCounts(
        thinned=ThinnedCurve(
            flagged=ClassSums(nothing, nothing), scores=nothing, beyond=nothing, distinct=nothing
        ),
        landmarks={},
        distinct_scores=0,
        auc=ValueAndVariance(
            np.array(decode_number(model["metrics"]["roc_auc"]["value"])), unknown, unknown, unknown
        ),
        score_estimates={},
        gains=gains,
        decision=decision,
        calibration=_calibration(model["calibration"]) if "calibration" in model else None,
    )


def _calibration(record: Record) -> Calibration:
    names = ("rows", "positives", "predicted", "observed", "low", "high")
    columns = decode(dict[str, Array], as_columns(record["bins"], names))
    rows, positives, predicted, observed, low, high = columns.values()
    return Calibration(
        bins=Bins(ClassSums(positives, rows - positives), predicted * rows, rows * math.nan),
        curve=CalibrationCurve(rows, positives, predicted, EstimateArrays(observed, low, high, "")),
        error=decode_number(record["error"]),
        intercept=_estimate(record["intercept"]),
        slope=_estimate(record["slope"]),
        certain=(),
    )
