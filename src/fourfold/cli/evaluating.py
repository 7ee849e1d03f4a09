"""``fourfold evaluate``, ``matrix`` and ``demo``."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import fourfold
from fourfold.cli.delivery import Delivery
from fourfold.cli.named import bands_in
from fourfold.cli.shared import help_text, option, running
from fourfold.language import InputError, Message, Option, Quoted, say
from fourfold.language.messages import current_language
from fourfold.language.text import fold, share
from fourfold.samples import SAMPLE, STUDY_SHEETS

if TYPE_CHECKING:
    from fourfold.present.result import Result


def _in(panel: str) -> Callable[..., object]:
    """Options under one heading of the help. ``--cost-fp`` has the help ``cli.options.cost-fp``."""
    heading = say(f"cli.panels.{panel}")
    return lambda name, metavar=None, key=None, **more: option(
        f"--{name}", f"cli.options.{key or name}", metavar=metavar, rich_help_panel=heading, **more
    )


_column, _counts, _choice, _sure, _output, _file = map(
    _in, ("columns", "counts", "threshold", "intervals", "output", "files")
)

CostFp = Annotated[float | None, _choice("cost-fp", "COST")]
CostFn = Annotated[float | None, _choice("cost-fn", "COST")]
Prevalence = Annotated[float | None, _choice("prevalence", "SHARE", parser=share)]
Confidence = Annotated[float, _sure("confidence", "LEVEL", parser=share)]
ProportionInterval = Annotated[str, _sure("proportion-interval", "NAME")]
Bootstrap = Annotated[int | None, _sure("bootstrap", "N")]
Seed = Annotated[int, _sure("seed", "N")]
Metrics = Annotated[list[str] | None, _output("metric", "KEY")]
Baseline = Annotated[str | None, _output("baseline", "NAME")]
Margin = Annotated[float | None, _output("margin", "DROP", parser=share)]
All = Annotated[bool, _output("all")]
Json = Annotated[bool, _output("json")]
EveryScore = Annotated[bool, _output("every-score")]
Report = Annotated[list[Path] | None, _output("report", "FILE")]
Figures = Annotated[Path | None, _output("figures", "DIR")]
FigureFormat = Annotated[str, _output("figure-format", "NAME")]
NoTitle = Annotated[bool, _output("no-title")]
Monochrome = Annotated[bool, _output("monochrome")]
Rename = Annotated[list[str] | None, _output("rename", "OLD=NEW")]
Flagged = Annotated[list[str] | None, _output("flagged", "N/ROWS")]
FailUnless = Annotated[list[str] | None, _output("fail-unless", "RULE")]
Lang = Annotated[str | None, _output("lang", "LANG")]
Terms = Annotated[str | None, _output("terms", "NAME")]


def evaluate(
    data: Annotated[
        list[str], typer.Argument(help=help_text("cli.files"), metavar="FILE", show_default=False)
    ],
    y_true: Annotated[str | None, _column("label", "COLUMN")] = None,
    y_score: Annotated[list[str] | None, _column("score", "COLUMN")] = None,
    y_pred: Annotated[list[str] | None, _column("pred", "COLUMN")] = None,
    pos_label: Annotated[str | None, _column("positive", "LABEL")] = None,
    pred_positive: Annotated[str | None, _column("pred-positive", "LABEL")] = None,
    one_vs_rest: Annotated[bool, _column("one-vs-rest")] = False,
    lower_is_positive: Annotated[list[str] | None, _column("lower-is-positive", "COLUMN")] = None,
    sample_weight: Annotated[str | None, _column("weight", "COLUMN")] = None,
    frequency: Annotated[str | None, _column("frequency", "COLUMN")] = None,
    cluster: Annotated[str | None, _column("cluster", "COLUMN")] = None,
    independent: Annotated[bool, _column("independent", key="independent-rows")] = False,
    where: Annotated[list[str] | None, _column("where", "RULE")] = None,
    by: Annotated[list[str] | None, _column("by", "COLUMN")] = None,
    drop_missing: Annotated[bool, _column("drop-missing")] = False,
    drop_missing_each: Annotated[bool, _column("drop-missing-each")] = False,
    missing: Annotated[list[str] | None, _column("missing", "VALUE")] = None,
    indeterminate: Annotated[list[str] | None, _column("indeterminate", "VALUE")] = None,
    order: Annotated[list[str] | None, _column("order", "ORDER")] = None,
    tie_beyond_limit: Annotated[bool, _column("tie-beyond-limit")] = False,
    threshold: Annotated[list[str] | None, _choice("threshold", "VALUE")] = None,
    choose_on: Annotated[list[str] | None, _choice("choose-on", "RULE")] = None,
    allow_overlap: Annotated[bool, _choice("allow-overlap")] = False,
    maximize: Annotated[str | None, _choice("maximize", "METRIC")] = None,
    require: Annotated[list[str] | None, _choice("require", "RULE")] = None,
    bands: Annotated[list[str] | None, _choice("bands", "CUTS")] = None,
    as_observed: Annotated[bool, _choice("as-observed")] = False,
    cost_fp: Annotated[str | None, _choice("cost-fp", "COST", "cost-fp-or-column")] = None,
    cost_fn: Annotated[str | None, _choice("cost-fn", "COST", "cost-fn-or-column")] = None,
    prevalence: Prevalence = None,
    confidence: Confidence = 0.95,
    auc_interval: Annotated[str, _sure("auc-interval", "NAME")] = "score",
    proportion_interval: ProportionInterval = "wilson",
    bootstrap: Bootstrap = None,
    seed: Seed = 0,
    metrics: Metrics = None,
    baseline: Baseline = None,
    margin: Margin = None,
    everything: All = False,
    as_json: Json = False,
    report: Report = None,
    figures: Figures = None,
    figure_format: FigureFormat = "png",
    no_title: NoTitle = False,
    monochrome: Monochrome = False,
    rename: Rename = None,
    roc_band: Annotated[bool | None, _output("roc-band/--no-roc-band", key="roc-band")] = None,
    every_score: EveryScore = False,
    table: Annotated[Path | None, _output("table", "FILE")] = None,
    flagged: Flagged = None,
    fail_unless: FailUnless = None,
    lang: Lang = None,
    terms: Terms = None,
    sheet: Annotated[str | None, _file("sheet", "NAME")] = None,
    truth: Annotated[str | None, _file("truth", "FILE")] = None,
    on: Annotated[str | None, _file("on", "COLUMN")] = None,
    encoding: Annotated[str | None, _file("encoding", "NAME")] = None,
    delimiter: Annotated[str | None, _file("delimiter", "CHAR")] = None,
    decimal: Annotated[str | None, _file("decimal", "CHAR")] = None,
    header: Annotated[int | None, _file("header", "LINE")] = None,
    memory: Annotated[str | None, _file("memory", "SIZE")] = None,
) -> None:
    delivery, arguments = Delivery.taken_from(locals())
    with running(lang, terms):
        arguments["threshold"] = _thresholds(threshold or [])
        arguments["bands"] = bands_in(bands) if bands else None
        arguments |= {"cost_fp": _cost(cost_fp), "cost_fn": _cost(cost_fn)}
        arguments["order"] = _orders(order or [])
        if arguments.pop("drop_missing_each"):
            arguments["drop_missing"] = "each"
        arguments["metrics"] = [*(metrics or ()), *delivery.metrics_to_add()]
        delivery.run(lambda: fourfold.evaluate(**arguments))


def _thresholds(typed: list[str]) -> str | dict[str, str] | None:
    """One value for all the models, or ``NAME=VALUE`` for each.

    >>> _thresholds([">=0.5"]), _thresholds(["a=b=0.5", "c=>=2"])
    ('>=0.5', {'a=b': '0.5', 'c': '>=2'})
    """
    named = [re.fullmatch(r"(.*[^<>])[=＝]([<>]?=?[^=]*)", text) for text in typed]
    if len(typed) == 1 and (not named[0] or _is_file(typed[0])):
        return typed[0]
    found = {match[1]: match[2] for match in named if match}
    if len(found) < len(typed):
        raise InputError("cli.thresholds", option=Option("threshold"))
    return found or None


def _is_file(text: str) -> bool:
    """Whether it names a saved result, in whose path an "=" divides nothing."""
    return any(Path(text[: end.end()]).is_file() for end in re.finditer(r"(?i)\.json", text))


def _cost(typed: str | None) -> float | str | None:
    """A number, even if a column has that name, and otherwise a column.

    >>> _cost("２０"), _cost("amount")
    (20.0, 'amount')
    """
    try:
        return None if typed is None else float(fold(typed))
    except ValueError:
        return typed


def _orders(typed: list[str]) -> dict[str, list[str]] | None:
    """``COLUMN=A,B,C`` for each score that is in words.

    >>> _orders(["grade=low, mid,high", "判定＝弱、強"])
    {'grade': ['low', 'mid', 'high'], '判定': ['弱', '強']}
    """
    named = [re.fullmatch("(.+?)[=＝](.+)", text) for text in typed]
    found = {match[1]: re.split(r"\s*[,，、]\s*", match[2]) for match in named if match}
    if len(found) < len(typed):
        raise InputError("cli.orders", option=Option("order"))
    return found or None


def matrix(
    tp: Annotated[list[int] | None, _counts("tp", "N")] = None,
    fp: Annotated[list[int] | None, _counts("fp", "N")] = None,
    fn: Annotated[list[int] | None, _counts("fn", "N")] = None,
    tn: Annotated[list[int] | None, _counts("tn", "N")] = None,
    name: Annotated[list[str] | None, _counts("name", "NAME")] = None,
    independent: Annotated[bool, _counts("independent")] = False,
    sensitivity: Annotated[float | None, _counts("sensitivity", "RATE", parser=share)] = None,
    specificity: Annotated[float | None, _counts("specificity", "RATE", parser=share)] = None,
    prevalence: Prevalence = None,
    cost_fp: CostFp = None,
    cost_fn: CostFn = None,
    confidence: Confidence = 0.95,
    proportion_interval: ProportionInterval = "wilson",
    bootstrap: Bootstrap = None,
    seed: Seed = 0,
    metrics: Metrics = None,
    baseline: Baseline = None,
    margin: Margin = None,
    everything: All = False,
    as_json: Json = False,
    report: Report = None,
    figures: Figures = None,
    figure_format: FigureFormat = "png",
    no_title: NoTitle = False,
    monochrome: Monochrome = False,
    rename: Rename = None,
    flagged: Flagged = None,
    fail_unless: FailUnless = None,
    lang: Lang = None,
    terms: Terms = None,
) -> None:
    delivery, _ = Delivery.taken_from(locals())
    cells = [given or [] for given in (tp, fp, fn, tn)]
    use: dict[str, Any] = {"prevalence": prevalence, "cost_fp": cost_fp, "cost_fn": cost_fn}

    def evaluated() -> "Result":
        use["metrics"] = [*(metrics or ()), *delivery.metrics_to_add()]
        if sensitivity is not None and specificity is not None and not any(cells):
            if baseline is not None or margin is not None:
                asked = Option("margin" if baseline is None else "baseline")
                raise InputError("baseline.needs_counts", option=asked)
            return fourfold.evaluate_rates(sensitivity=sensitivity, specificity=specificity, **use)
        if sensitivity is not None or specificity is not None or not all(cells):
            raise InputError("cli.counts_or_rates")
        return fourfold.evaluate_counts(
            _matrices(name or [], cells), independent=independent, confidence=confidence,
            proportion_interval=proportion_interval, bootstrap=bootstrap, seed=seed,
            baseline=baseline, margin=margin, **use,
        )  # fmt: skip

    with running(lang, terms):
        delivery.run(evaluated)


def _matrices(names: list[str], cells: list[list[int]]) -> "dict[str, fourfold.ConfusionMatrix]":
    from fourfold.analysis.options import check_models

    size = len(cells[0])
    names = names or (["model"] if size == 1 else [f"#{i + 1}" for i in range(size)])
    if any(len(given) != size for given in cells) or len(names) != size:
        raise InputError("cli.uneven_counts")
    check_models(names)
    return {
        name: fourfold.ConfusionMatrix(tp=tp, fp=fp, fn=fn, tn=tn)
        for name, tp, fp, fn, tn in zip(names, *cells, strict=True)
    }


def demo(
    sample: Annotated[Path | None, _output("sample", "FILE")] = None,
    study: Annotated[Path | None, _output("study", "FILE")] = None,
    everything: All = False,
    as_json: Json = False,
    report: Report = None,
    figures: Figures = None,
    figure_format: FigureFormat = "png",
    no_title: NoTitle = False,
    monochrome: Monochrome = False,
    rename: Rename = None,
    every_score: EveryScore = False,
    lang: Lang = None,
    terms: Terms = None,
) -> None:
    delivery, _ = Delivery.taken_from(locals())

    def evaluated() -> "Result":
        result = fourfold.evaluate(
            "diagnosis", ["texture", "outline"], data=SAMPLE, pos_label="malignant", by="size"
        )
        data = replace(result.data, source=Message("cli.sample"))
        return replace(result, evaluation=replace(result.evaluation, data=data))

    with running(lang, terms):
        if sample is not None:
            _write_copy(SAMPLE, sample.expanduser())
        if study is not None:
            sheet = STUDY_SHEETS.get(current_language(), STUDY_SHEETS["en"])
            _write_copy(sheet, study.expanduser())
        if sample or study:
            return
        # Numbered if need be, because the user did not ask to replace anything.
        names = (Path(f"fourfold-demo{f'-{n}' * (n > 1)}.html") for n in count(1))
        replace(delivery, report=report or [next(p for p in names if not p.exists())]).run(
            evaluated
        )
        typer.echo(say("cli.try_next"), err=True)


def _write_copy(original: Path, path: Path) -> None:
    from fourfold.present.saving import replacing

    content = original.read_bytes()
    size = path.stat().st_size if path.is_file() else 0
    if not size:
        with replacing(path) as file:
            file.write(content)
    elif size != len(content) or path.read_bytes() != content:
        raise InputError("output.not_ours", path=Quoted(path))
    typer.echo(say("cli.wrote", path=str(path.resolve())), err=True)
