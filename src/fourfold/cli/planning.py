"""``fourfold sample-size``."""

import json
from pathlib import Path
from typing import Any

import click

import fourfold
from fourfold.cli.shared import needs_ascii
from fourfold.language.text import share


def _value_or_model(text: str | None) -> float | str | None:
    """A share is a value. Anything else, such as 2024, names one of the pilot's models."""
    try:
        return value if 0 < (value := share(text or "")) < 1 else text
    except ValueError:
        return text


def plan(
    pilots: list[str], *, against: str | None = None, as_json: bool = False, **others: Any
) -> None:
    from fourfold.present.console import console

    pilot = Path(pilots[0]) if pilots else None
    planned = fourfold.sample_size(pilot, against=_value_or_model(against), **others)
    if as_json:
        click.echo(json.dumps(planned.to_dict(), ensure_ascii=needs_ascii(), indent=2))
    else:
        console().print(planned)
