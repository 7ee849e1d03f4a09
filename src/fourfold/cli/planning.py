"""``fourfold sample-size``."""

import json
from pathlib import Path
from typing import Annotated

import typer

import fourfold
from fourfold.cli.shared import help_text, needs_ascii, option, running
from fourfold.language.text import share


def _number(name: str, *aliases: str, metavar: str = "VALUE") -> object:
    flags = (f"--{flag}" for flag in (name, *aliases))
    text = help_text(f"plan.help.{name}")
    return typer.Option(*flags, help=text, show_default=False, metavar=metavar, parser=share)


def _word(name: str, metavar: str = "NAME", section: str = "plan.help") -> object:
    return option(f"--{name}", f"{section}.{name}", metavar=metavar)


def _value_or_model(text: str | None) -> float | str | None:
    """A share is a value. Anything else, such as 2024, names one of the pilot's models."""
    try:
        return value if 0 < (value := share(text or "")) < 1 else text
    except ValueError:
        return text


def sample_size(
    pilot: Annotated[
        Path | None,
        typer.Argument(help=help_text("plan.help.pilot"), metavar="PILOT.json", show_default=False),
    ] = None,
    recall: Annotated[float | None, _number("recall", "sensitivity")] = None,
    specificity: Annotated[float | None, _number("specificity")] = None,
    precision: Annotated[float | None, _number("precision")] = None,
    roc_auc: Annotated[float | None, _number("roc-auc", "auc")] = None,
    metric: Annotated[str | None, _word("metric")] = None,
    model: Annotated[str | None, _word("model")] = None,
    within: Annotated[float | None, _number("within")] = None,
    above: Annotated[float | None, _number("above")] = None,
    against: Annotated[str | None, _word("against", "VALUE")] = None,
    margin: Annotated[float | None, _number("margin")] = None,
    correlation: Annotated[float | None, _number("correlation")] = None,
    power: Annotated[float | None, _number("power", metavar="SHARE")] = None,
    spread: Annotated[float | None, _number("spread", metavar="RATIO")] = None,
    prevalence: Annotated[float | None, _number("prevalence", metavar="SHARE")] = None,
    cluster_size: Annotated[float | None, _number("cluster-size", metavar="ROWS")] = None,
    cluster_correlation: Annotated[float | None, _number("cluster-correlation")] = None,
    dropout: Annotated[float, _number("dropout", metavar="SHARE")] = 0,
    confidence: Annotated[
        float | None,
        option("--confidence", "cli.options.confidence", metavar="LEVEL", parser=share),
    ] = None,
    auc_interval: Annotated[str | None, _word("auc-interval", section="cli.options")] = None,
    proportion_interval: Annotated[
        str | None, _word("proportion-interval", section="cli.options")
    ] = None,
    as_json: Annotated[bool, option("--json", "cli.options.json")] = False,
    lang: Annotated[str | None, _word("lang", "LANG", "cli.options")] = None,
    terms: Annotated[str | None, _word("terms", section="cli.options")] = None,
) -> None:
    arguments = {**locals(), "against": _value_or_model(against)}
    del arguments["as_json"]
    from fourfold.present.console import console

    with running(lang, terms):
        plan = fourfold.sample_size(**arguments)
        if as_json:
            typer.echo(json.dumps(plan.to_dict(), ensure_ascii=needs_ascii(), indent=2))
        else:
            console().print(plan)
