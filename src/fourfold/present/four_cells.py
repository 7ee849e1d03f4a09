"""The symbols and colours of TP, FP, FN and TN, which results and lessons share."""

from fourfold.base.counts import CELLS
from fourfold.language import say
from fourfold.present.document import Style


def cell_symbols() -> list[str]:
    """What formulas call the four cells."""
    return [say(f"clinical.cells.{cell}") for cell in CELLS]


def style_of(cell: str) -> Style:
    return "correct" if cell in ("tp", "tn") else "wrong"
