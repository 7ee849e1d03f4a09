"""The functions that run a whole evaluation."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal, TypeAlias

from fourfold.analysis.analyse import analyse, analyse_counts, analyse_rates, analyse_threshold
from fourfold.analysis.band_counts import with_bands
from fourfold.analysis.bands import GivenBands
from fourfold.analysis.matrix import ConfusionMatrix
from fourfold.analysis.money.amounts import with_constant_costs
from fourfold.analysis.notes import note
from fourfold.analysis.options import Names, Options
from fourfold.analysis.results import Evaluation, Threshold
from fourfold.analysis.study import Study
from fourfold.analysis.sweep import Sources, Sweep, sweeps_among
from fourfold.analysis.thresholds.origins import (
    GivenThresholds,
    OneThreshold,
    chosen_from_data,
    with_origin,
)
from fourfold.analysis.thresholds.own_words import (
    codings_of,
    in_own_words,
    threshold_in_words,
    with_numbers_for_words,
)
from fourfold.analysis.thresholds.validation import derive_and_validate
from fourfold.analysis.wording import worded_threshold
from fourfold.base.arrays import ColumnLike
from fourfold.base.checks import checked_number
from fourfold.forks import refuse_stranded_polars
from fourfold.inputs.missing import Spellings
from fourfold.inputs.options import PathName
from fourfold.inputs.roles import ROLES
from fourfold.language import InputError, Option, speaking
from fourfold.present.result import Result
from fourfold.present.saving import check_destination, replacing
from fourfold.request import GivenResult, Request
from fourfold.studies import open_study, with_named_columns

# One column or several: values, or with `data` their names.
OneColumn: TypeAlias = ColumnLike | str | None
SeveralColumns: TypeAlias = OneColumn | Mapping[str, ColumnLike | str]


def evaluate(
    y_true: OneColumn = None,
    y_score: SeveralColumns = None,
    *,
    y_pred: SeveralColumns = None,
    data: object = None,
    pos_label: object = None,
    pred_positive: object = None,
    one_vs_rest: bool = False,
    lower_is_positive: bool | Names = False,
    sample_weight: OneColumn = None,
    frequency: OneColumn = None,
    cluster: OneColumn = None,
    independent: bool = False,
    where: Names | None = None,
    drop_missing: bool | Literal["each"] = False,
    missing: Spellings = None,
    indeterminate: Spellings = None,
    order: Mapping[str, Sequence[object]] | None = None,
    tie_beyond_limit: bool = False,
    by: SeveralColumns = None,
    threshold: GivenThresholds | GivenResult | Mapping[str, OneThreshold | GivenResult] = None,
    choose_on: Names | None = None,
    allow_overlap: bool = False,
    maximize: str | None = None,
    require: Names | None = None,
    as_observed: bool = False,
    cost_fp: float | OneColumn = None,
    cost_fn: float | OneColumn = None,
    prevalence: float | None = None,
    confidence: float = 0.95,
    auc_interval: str = "score",
    proportion_interval: str = "wilson",
    bootstrap: int | None = None,
    seed: int = 0,
    bands: GivenBands = None,
    metrics: Names | None = None,
    baseline: GivenResult | None = None,
    margin: float | None = None,
    lang: str | None = None,
    terms: str | None = None,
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
    arguments = dict(locals())
    with speaking(lang, terms) as spoken:
        arguments = with_named_columns(arguments)
        request = Request(arguments)
        if table is not None:
            _check_table(table)
        columns = {role: arguments[role.option] for role in ROLES}
        with open_study(columns, arguments["data"], request.for_reading) as study:
            evaluation = _evaluation(request, study.sources, study)
            if table is not None:
                evaluation = _write_table(table, study, evaluation)
        return Result(evaluation, spoken)


def _evaluation(request: Request, sources: Sources, study: Study | None) -> Evaluation:
    """The steps in order. Counts come with no ``study``, and so with no way back to their rows."""
    sweeps, derivation = sweeps_among(sources), study.derivation if study else None
    request.settle(list(sweeps), list(sources))
    options = with_constant_costs(study, request.options) if study else request.options
    codings = codings_of(sweeps, derivation.sweeps if derivation else {})
    in_numbers = with_numbers_for_words(options, list(sweeps), codings)
    chosen = chosen_from_data(request.thresholds, list(sweeps))
    if study is None:
        evaluation = analyse_counts(sources, in_numbers, chosen)
    elif derivation:
        evaluation = derive_and_validate(derivation, study, in_numbers)
    else:
        evaluation = analyse(study, in_numbers, chosen)
    evaluation = in_own_words(replace(evaluation, options=options), sources, codings)
    return with_bands(request.with_baseline(evaluation), sweeps, study.rows if study else None)


def _check_table(path: PathName) -> None:
    if not os.fspath(path).lower().endswith(".csv"):
        raise InputError("output.not_csv", option=Option("table"))
    refuse_stranded_polars()
    check_destination(path)


def _write_table(path: PathName, study: Study, evaluation: Evaluation) -> Evaluation:
    from fourfold.present.table import EXCEL_ROWS, write_table

    if not study.sweeps:
        raise InputError("choice.needs", a=Option("table"), b=Option("y_score"))
    with replacing(path, study.data.paths) as file:
        write_table(file, study.sweeps, evaluation.options)
    rows = sum(sweep.ranking.size + 1 for sweep in study.sweeps.values())
    too_long = [note("long_table", count=rows, limit=EXCEL_ROWS)] if rows >= EXCEL_ROWS else []
    return replace(evaluation, notes=(*evaluation.notes, *too_long))


def evaluate_counts(
    counts: ConfusionMatrix | Sweep | Mapping[str, ConfusionMatrix | Sweep],
    *,
    independent: bool = False,
    threshold: GivenThresholds | GivenResult | Mapping[str, OneThreshold | GivenResult] = None,
    maximize: str | None = None,
    require: Names | None = None,
    as_observed: bool = False,
    cost_fp: float | None = None,
    cost_fn: float | None = None,
    prevalence: float | None = None,
    confidence: float = 0.95,
    auc_interval: str = "score",
    proportion_interval: str = "wilson",
    bootstrap: int | None = None,
    seed: int = 0,
    bands: GivenBands = None,
    metrics: Names | None = None,
    baseline: GivenResult | None = None,
    margin: float | None = None,
    lang: str | None = None,
    terms: str | None = None,
) -> Result:
    """Evaluate a matrix, a sweep, or several by name.

    Counts cannot show whether they came from the same rows. ``independent`` says that they did
    not, and has them compared by unpaired methods. The other options are those of ``evaluate``.

    >>> result = evaluate_counts(ConfusionMatrix(tp=50, fp=10, fn=25, tn=75))
    >>> recall = result.metric("recall")
    >>> round(recall.low, 3), round(recall.high, 3), recall.method
    (0.554, 0.763, 'wilson')
    """
    arguments = dict(locals())
    with speaking(lang, terms) as spoken:
        named = counts if isinstance(counts, Mapping) else {"model": counts}
        for source in named.values():
            if not isinstance(source, ConfusionMatrix | Sweep):
                raise InputError("input.not_counts", kind=type(source).__name__)
        sources = {str(name): source for name, source in named.items()}
        return Result(_evaluation(Request(arguments), sources, None), spoken)


def evaluate_rates(
    *,
    sensitivity: float,
    specificity: float,
    prevalence: float | None = None,
    cost_fp: float | None = None,
    cost_fn: float | None = None,
    metrics: Names | None = None,
    lang: str | None = None,
    terms: str | None = None,
) -> Result:
    """Evaluate a test that is known only by its rates. There are no counts, and so no intervals.

    >>> result = evaluate_rates(sensitivity=0.62, specificity=0.99, prevalence=0.01)
    >>> round(result.metric("PPV").value * 161)
    62
    """
    arguments = dict(locals())
    with speaking(lang, terms) as spoken:
        recall = checked_number("sensitivity", sensitivity, "rate")
        specificity = checked_number("specificity", specificity, "rate")
        return Result(analyse_rates(recall, specificity, Options.of(arguments)), spoken)


def choose_threshold(
    y_true: OneColumn,
    y_score: OneColumn,
    *,
    data: object = None,
    pos_label: object = None,
    one_vs_rest: bool = False,
    lower_is_positive: bool = False,
    sample_weight: OneColumn = None,
    frequency: OneColumn = None,
    cluster: OneColumn = None,
    independent: bool = False,
    where: Names | None = None,
    drop_missing: bool | Literal["each"] = False,
    missing: Spellings = None,
    indeterminate: Spellings = None,
    order: Mapping[str, Sequence[object]] | None = None,
    tie_beyond_limit: bool = False,
    maximize: str | None = None,
    require: Names | None = None,
    as_observed: bool = False,
    cost_fp: float | OneColumn = None,
    cost_fn: float | OneColumn = None,
    prevalence: float | None = None,
    confidence: float = 0.95,
    auc_interval: str = "score",
    proportion_interval: str = "wilson",
    bootstrap: int | None = None,
    seed: int = 0,
    lang: str | None = None,
    terms: str | None = None,
    memory: int | str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    header: int | None = None,
    truth: PathName | None = None,
    on: str | None = None,
) -> Threshold:
    """The threshold that best serves a goal, with what to expect of it on new data.

    The options are those of ``evaluate``: ``maximize`` a count metric (by default the Youden
    index) or give ``cost_fp`` and ``cost_fn``, and ``require`` conditions. These hold with the
    stated ``confidence``, unless they are taken ``as_observed``. If no threshold qualifies, it
    raises ``InputError``.

    >>> choose_threshold([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8], maximize="f1").value
    0.35
    """
    arguments = dict(locals())
    with speaking(lang, terms) as spoken:
        arguments = with_named_columns(arguments)
        options, columns = Options.of(arguments), {r: arguments.get(r.option) for r in ROLES}
        with open_study(columns, arguments["data"], options) as study:
            options = with_constant_costs(study, options)
            chosen, (sweep,) = analyse_threshold(study, options), study.sweeps.values()
            chosen = with_origin(threshold_in_words(chosen, sweep.coding), options)
            return worded_threshold(chosen, spoken)
