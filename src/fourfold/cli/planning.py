"""``fourfold sample-size``."""

from pathlib import Path
from typing import Any

import fourfold
from fourfold.cli.shared import print_json
from fourfold.language.values import share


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
        print_json(planned.to_dict())
    else:
        console().print(planned)
