"""The functions that run a whole evaluation."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import Any

import numpy as np

from fourfold.analysis.analyse import analyse, analyse_counts, analyse_rates
from fourfold.analysis.contradictions import check_columns, check_default_thresholds
from fourfold.analysis.matrix import ConfusionMatrix
from fourfold.analysis.notes import note
from fourfold.analysis.options import Options
from fourfold.analysis.recounts import Grouping
from fourfold.analysis.results import Evaluation, Threshold
from fourfold.analysis.study import Study
from fourfold.analysis.sweep import Sweep
from fourfold.analysis.thresholds import choose
from fourfold.base.checks import checked_number
from fourfold.core.groups import scan_groups
from fourfold.core.sums import STATISTICS
from fourfold.forks import refuse_stranded_polars
from fourfold.inputs.columns import Columns
from fourfold.inputs.labels import LabelRule
from fourfold.inputs.missing import MissingValues, Spellings
from fourfold.inputs.sample import SampleReader
from fourfold.inputs.tables import Arguments
from fourfold.language import InputError, Option, speaking
from fourfold.present.result import Result
from fourfold.present.saving import check_destination, replacing
from fourfold.scale.ranges import Plan

PathName = str | os.PathLike[str]
Conditions = str | Iterable[str] | None

__all__ = ["Result"]

_READING = ("memory", "sheet", "encoding", "delimiter", "decimal", "header", "truth", "on")


def evaluate(
    y_true: Any = None,
    y_score: Any = None,
    *,
    y_pred: Any = None,
    data: Any = None,
    pos_label: Any = None,
    pred_positive: Any = None,
    one_vs_rest: bool = False,
    lower_is_positive: bool | str | Iterable[str] = False,
    sample_weight: Any = None,
    frequency: Any = None,
    drop_missing: bool = False,
    missing: Spellings = None,
    by: Any = None,
    threshold: float | str | Mapping[str, float | str] | None = None,
    maximize: str | None = None,
    require: Conditions = None,
    as_observed: bool = False,
    cost_fp: float | None = None,
    cost_fn: float | None = None,
    prevalence: float | None = None,
    confidence: float = 0.95,
    auc_interval: str = "score",
    proportion_interval: str = "wilson",
    bootstrap: int | None = None,
    seed: int = 0,
    lang: str | None = None,
    table: PathName | None = None,
    memory: int | str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    header: int | None = None,
    truth: PathName | None = None,
    on: str | None = None,
) -> Result:
    """Evaluate one or several models against the true labels.

    ``y_score`` holds scores and ``y_pred`` predicted labels: an array, or ``{name: array}`` for
    several models. With ``data`` (a data frame, a Spark frame, or one or more paths), arguments
    name its columns instead. docs/reference.md describes every option.

    >>> result = evaluate([1, 1, 1, 0, 0, 0], [0.9, 0.6, 0.2, 0.1, 0.2, 0.7])
    >>> round(result.metric("AUC").value, 3), result.model().confusion
    (0.722, ConfusionMatrix(tp=2, fp=1, fn=1, tn=2))
    """
    with speaking(lang) as spoken:
        settings = Options.of(
            threshold=threshold, maximize=maximize, require=require, as_observed=as_observed,
            cost_fp=cost_fp, cost_fn=cost_fn, prevalence=prevalence, confidence=confidence,
            auc_interval=auc_interval, proportion_interval=proportion_interval,
            bootstrap=bootstrap, seed=seed,
        )  # fmt: skip
        given = memory, sheet, encoding, delimiter, decimal, header, truth, on
        reading = dict(zip(_READING, given, strict=True))
        if table is not None:
            if not os.fspath(table).lower().endswith(".csv"):
                raise InputError("output.not_csv", option=Option("table"))
            refuse_stranded_polars()
            check_destination(table)
        arguments = Arguments(y_true, y_score, y_pred, sample_weight, frequency, by)
        rule = LabelRule(pos_label, bool(one_vs_rest), pred_positive)
        reader = SampleReader(
            rule, bool(drop_missing), MissingValues.of(missing, [pos_label, pred_positive])
        )
        with _dataset(
            arguments, data, reader, lower_is_positive, reading, bool(bootstrap)
        ) as study:
            evaluation = analyse(study, settings)
            check_default_thresholds(evaluation.models)
            if table is not None:
                evaluation = _write_table(table, study, evaluation)
        return Result(evaluation, spoken)


def _dataset(
    arguments: Arguments,
    data: Any,
    reader: SampleReader,
    lower_is_positive: Any,
    reading: dict[str, Any],
    bootstrap: bool = False,
) -> AbstractContextManager[Study]:
    """The rows, read in the way that suits where they are."""
    paths = [data] if isinstance(data, str | os.PathLike) else data
    if isinstance(paths, Sequence) and all(isinstance(path, str | os.PathLike) for path in paths):
        from fourfold.scale.files import file_dataset

        return file_dataset(
            paths, arguments.roles(), reader, lower_is_positive, bootstrap, **reading
        )
    for option, value in reading.items():
        if value is not None:
            raise InputError("input.only_for_files", option=Option(option))
    if type(data).__module__.startswith("pyspark.sql"):
        from fourfold.scale.spark import spark_dataset

        return spark_dataset(data, arguments.roles(), reader, lower_is_positive)
    columns = arguments.columns(data, reader.words)
    plan = Plan.of(columns.roles, lower_is_positive)
    sample = reader.take(columns)
    reader.finish()
    named = columns.roles if columns.label.argument is None else replace(columns.roles, label=None)
    study = plan.in_memory(sample, reader.row_totals, named)

    def first_rows(wanted: Callable[[str], bool]) -> Columns:
        return arguments.with_spare_columns(data, wanted).columns(data, reader.words)

    check_columns(study, first_rows, reader.rule, label_was_picked=False)
    return nullcontext(study)


def _write_table(path: PathName, study: Study, evaluation: Evaluation) -> Evaluation:
    from fourfold.present.table import EXCEL_ROWS, write_table

    if not study.sweeps:
        raise InputError("choice.needs", a=Option("table"), b=Option("y_score"))
    with replacing(path, study.data.paths) as file:
        write_table(
            file,
            study.sweeps,
            evaluation.options,
        )
    rows = sum(sweep.ranking.size + 1 for sweep in study.sweeps.values())
    too_long = [note("long_table", count=rows, limit=EXCEL_ROWS)] if rows >= EXCEL_ROWS else []
    return replace(evaluation, notes=(*evaluation.notes, *too_long))


def evaluate_counts(
    counts: ConfusionMatrix | Sweep | Mapping[str, ConfusionMatrix | Sweep],
    *,
    independent: bool = False,
    lang: str | None = None,
    **options: Any,
) -> Result:
    """Evaluate a matrix, a sweep, or several by name.

    Counts cannot show whether they came from the same rows. ``independent`` says that they did
    not, and has them compared by unpaired methods. The ``options`` are those of ``evaluate`` for
    thresholds, costs, prevalence and intervals.

    >>> result = evaluate_counts(ConfusionMatrix(tp=50, fp=10, fn=25, tn=75))
    >>> recall = result.metric("recall")
    >>> round(recall.low, 3), round(recall.high, 3), recall.method
    (0.554, 0.763, 'wilson')
    """
    with speaking(lang) as spoken:
        named = counts if isinstance(counts, Mapping) else {"model": counts}
        for source in named.values():
            if not isinstance(source, ConfusionMatrix | Sweep):
                raise InputError("input.not_counts", kind=type(source).__name__)
        sources = {str(name): source for name, source in named.items()}
        evaluation = analyse_counts(sources, Options.of(**options), independent)
        check_default_thresholds(evaluation.models)
        return Result(evaluation, spoken)


def evaluate_rates(
    *,
    sensitivity: float,
    specificity: float,
    prevalence: float | None = None,
    cost_fp: float | None = None,
    cost_fn: float | None = None,
    lang: str | None = None,
) -> Result:
    """Evaluate a test that is known only by its rates. There are no counts, and so no intervals.

    >>> result = evaluate_rates(sensitivity=0.62, specificity=0.99, prevalence=0.01)
    >>> round(result.metric("PPV").value * 161)
    62
    """
    with speaking(lang) as spoken:
        recall = checked_number("sensitivity", sensitivity, "rate")
        specificity = checked_number("specificity", specificity, "rate")
        settings = Options.of(prevalence=prevalence, cost_fp=cost_fp, cost_fn=cost_fn)
        return Result(analyse_rates(recall, specificity, settings), spoken)


def choose_threshold(
    y_true: Any,
    y_score: Any,
    *,
    data: Any = None,
    pos_label: Any = None,
    one_vs_rest: bool = False,
    lower_is_positive: bool = False,
    sample_weight: Any = None,
    frequency: Any = None,
    drop_missing: bool = False,
    missing: Spellings = None,
    lang: str | None = None,
    **options: Any,
) -> Threshold:
    """The threshold that best serves a goal, with what to expect of it on new data.

    The ``options`` are those of ``evaluate``: ``maximize`` a count metric (by default the Youden
    index) or give ``cost_fp`` and ``cost_fn``, and ``require`` conditions. These hold with the
    stated ``confidence``, unless they are taken ``as_observed``. If no threshold qualifies, it
    raises ``InputError``.

    >>> choose_threshold([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8], maximize="f1").value
    0.35
    """
    with speaking(lang):
        reading = {name: options.pop(name, None) for name in _READING}
        settings = Options.of(threshold=None, **options)
        arguments = Arguments(y_true, y_score, None, sample_weight, frequency, None)
        rule = LabelRule(pos_label, bool(one_vs_rest))
        reader = SampleReader(rule, bool(drop_missing), MissingValues.of(missing, [pos_label]))
        with _dataset(arguments, data, reader, lower_is_positive, reading) as study:
            if len(study.sweeps) != 1:
                raise InputError("choice.one_model")
            return choose(None, next(iter(study.sweeps.values())), settings)


def roc_auc_by(
    y_true: Any,
    y_score: Any,
    by: Any,
    *,
    pos_label: Any = None,
    lower_is_positive: bool = False,
    sample_weight: Any = None,
    frequency: Any = None,
) -> dict[Any, float]:
    """Each group's AUC and nothing else, for when speed matters. One class alone gives NaN.

    >>> roc_auc_by([0, 1, 0, 1], [0.2, 0.9, 0.6, 0.6], ["a", "a", "b", "b"])
    {'a': 1.0, 'b': 0.5}
    """
    reader = SampleReader(LabelRule(pos_label, None), None, MissingValues.of(None, [pos_label]))
    arguments = Arguments(y_true, {"y_score": y_score}, None, sample_weight, frequency, {"by": by})
    sample = reader.take(arguments.columns(None))
    reader.finish()
    grouping, auc = Grouping.of(sample.by[0]), STATISTICS["roc_auc"].of
    areas = scan_groups(sample.rows(), lower_is_positive, grouping.codes, auc)
    return dict(zip(grouping.values, np.asarray(areas).tolist(), strict=True))
