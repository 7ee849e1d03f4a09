"""Opening a saved result. The file is data from anywhere, so all of it is checked at once."""

import json
import math
import os
import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from fourfold.analysis.options import check_models
from fourfold.analysis.results import Evaluation, Model, Threshold
from fourfold.core.decision_rule import COMPARISONS
from fourfold.core.definitions import COUNT_METRICS
from fourfold.inputs.options import PathName
from fourfold.inputs.own_output import is_own_output
from fourfold.language import LANGUAGES, InputError, Quoted, speaking
from fourfold.language.vocabulary import VOCABULARIES
from fourfold.present.records import released
from fourfold.present.records.encoding import Record
from fourfold.present.records.evaluation import SCHEMA, read_evaluation
from fourfold.present.result import Result
from fourfold.stats.count_intervals import value_of
from fourfold.stats.registry import NUMBER, metric_of

# What reading or showing data of the wrong shape raises.
_DAMAGE = (ArithmeticError, AssertionError, AttributeError, LookupError, TypeError, ValueError)


def load(path: PathName, *, lang: str | None = None, terms: str | None = None) -> Result:
    """Open what ``save`` or ``--json`` wrote as JSON, in its own ``lang`` and ``terms`` or others.

    The result prints, plots, saves and checks conditions as the saved one did, and serves as a
    ``threshold`` or a ``baseline``. Raises ``InputError`` for any other file, or a damaged one.
    """
    with speaking(lang, terms):
        if not isinstance(path, str | os.PathLike):
            raise InputError("saved.not_a_path", kind=type(path).__name__)
        if isinstance(path, str) and re.match(r'\s*\{\s*"', path):
            raise InputError("saved.is_text")
        file = Path(path).expanduser()
        record = _parsed(file)
        try:
            with np.errstate(all="ignore"):
                result = _checked(record, terms)
        except (*_DAMAGE, RecursionError) as error:
            raise InputError("saved.damaged", path=Quoted(file)) from error
    evaluation = replace(result.evaluation, data=replace(result.data, paths=(file.resolve(),)))
    return Result(evaluation, lang or result.lang, record, result.terms)


def _parsed(file: Path) -> Record:
    path = Quoted(file)
    try:
        content = file.read_bytes()
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        raise InputError("saved.cannot_read", path=path, cause=cause) from error
    try:
        record = json.loads(content)  # it knows UTF-16, which PowerShell's ">" writes
    except (ValueError, RecursionError) as error:
        is_cut_short = content.lstrip().startswith(b"{") and is_own_output(file)
        raise InputError(f"saved.{'damaged' if is_cut_short else 'other'}", path=path) from error
    schema = record.get("schema") if isinstance(record, dict) else None
    if type(schema) is int and schema > SCHEMA:
        raise InputError("saved.later_schema", path=path, found=schema, known=SCHEMA)
    if type(schema) is not int or schema != SCHEMA or not {"data", "models"} & record.keys():
        raise InputError("saved.other", path=path)
    return dict(record)


def _checked(record: Record, terms: str | None) -> Result:
    json.dumps(record, allow_nan=False)
    saved_terms = record.get("terms", VOCABULARIES[0])
    _require(saved_terms in VOCABULARIES)
    if released.is_released(record):
        result = Result(released.read_released(record), released.language_of(record))
    else:
        _require(record["lang"] in LANGUAGES and isinstance(record["every_score"], bool))
        result = Result(read_evaluation(record), record["lang"])
        # Some numbers are saved twice: for people, and in the details.
        _require(_agree(record, result.to_dict(every_score=True)))
    _check_evaluation(result.evaluation)
    result = replace(result, terms=terms or saved_terms)
    with speaking(None, result.terms):
        _rehearse(replace(result, saved=record))
    return result


def _require(is_sound: object) -> None:
    if not is_sound:
        raise ValueError("the parts of the record do not fit together")


def _agree(saved: object, written: object) -> bool:
    """Whether the numbers are the same. Another version may word things or add keys."""
    if isinstance(written, dict) and isinstance(saved, dict):
        return all(_agree(saved[key], written[key]) for key in saved.keys() & written.keys())
    if isinstance(written, list) and isinstance(saved, list):
        return len(saved) == len(written) and all(map(_agree, saved, written))
    return saved == written or (isinstance(saved, str) and isinstance(written, str))


def _check_evaluation(evaluation: Evaluation) -> None:
    names = [model.name for model in evaluation.models]
    check_models(names)
    for model in evaluation.models:
        _check_model(model)
    if baseline := evaluation.baseline:
        _require(baseline.is_saved != (baseline.name in names))
        for one in baseline.differences:
            _require(one.model in names and metric_of(one.metric).key == one.metric)
            _require(one.obstacle is None or baseline.explain(one.obstacle).text())
        names.append(baseline.name)
    for comparison in evaluation.comparisons:
        _require({comparison.a, comparison.b} <= {*names})
        _require(metric_of(comparison.metric).key == comparison.metric)


def _check_model(model: Model) -> None:
    _require(min(model.counts.cells.numbers) >= 0)
    for key, estimate in model.metrics.items():
        metric = metric_of(key)
        _require(metric.key == key and not estimate.value > metric.high + 1e-9)
        _require(not estimate.low > estimate.high)
        if key in COUNT_METRICS:
            value = value_of(COUNT_METRICS[key], model.counts, model.inference.prevalence)
            _require(np.isclose(estimate.value, value, equal_nan=True))
    if model.threshold:
        _check_threshold(model.threshold)


def _check_threshold(threshold: Threshold) -> None:
    _require(threshold.rule in COMPARISONS and re.fullmatch(f"{NUMBER}|-?inf", threshold.text))
    _require(not math.isnan(threshold.value))
    _require((threshold.held_out is None) == (threshold.optimism is None))
    _require(threshold.held_out is None or threshold.held_out.keys() == threshold.metrics.keys())
    if threshold.as_observed:
        _check_threshold(threshold.as_observed)


def _rehearse(result: Result) -> None:
    """Work out all that can be shown, so that no damage comes to light later."""
    from fourfold.present.charts import KINDS, charts_of
    from fourfold.present.report import report_json
    from fourfold.present.summary.screen import sections

    result.to_dict(flat=True)
    sent = result.to_send(every_score=False)
    for lang in LANGUAGES:
        with speaking(lang):
            sections(result.evaluation, everything=True)
    for kind in KINDS:
        charts_of(sent, kind)
    report_json(sent)
