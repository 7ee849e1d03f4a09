"""Checking the rows on each side of ``choose_on`` apart."""

from dataclasses import replace

import numpy as np

from fourfold.base.arrays import Array
from fourfold.inputs.options import ReadingOptions
from fourfold.inputs.raw import places_among
from fourfold.inputs.reader import SampleReader
from fourfold.inputs.roles import CHOOSE_ON, WHERE, Columns
from fourfold.inputs.row_totals import RowTotals
from fourfold.inputs.sample import Sample
from fourfold.inputs.selection import NO_CONDITIONS, Selection, rows_to_choose_on


class SidesReader:
    """Reads the rows to report on and, with ``choose_on``, beside them the derivation's."""

    def __init__(
        self, selection: Selection, options: ReadingOptions, *, is_only_batch: bool = False
    ) -> None:
        self.selection, self.options = selection.anew(), options
        self.sides = [
            SampleReader(options, is_only_batch and not selection.choose_on)
            for _ in range(2 if selection.choose_on else 1)
        ]
        self.rows_taken = 0  # without their frequencies

    @property
    def has_missing(self) -> bool:
        return any(side.missing for side in self.sides)

    def take(self, columns: Columns) -> list[Sample]:
        """Each side's usable rows in one batch, which ``where`` has been through."""
        parts = [columns]
        if columns[CHOOSE_ON]:
            # A row whose value is missing goes to the first reader, which drops or refuses it.
            chooses = rows_to_choose_on(columns)
            parts = [_only(columns, np.flatnonzero(side)) for side in (~chooses, chooses)]
        samples = [side.take(part) for side, part in zip(self.sides, parts, strict=True)]
        self.rows_taken += sum(map(len, samples))
        if columns[CHOOSE_ON] or columns[WHERE]:
            samples = [replace(sample, others=sample.others | NO_CONDITIONS) for sample in samples]
        return samples

    def absorb(self, later: "SidesReader") -> None:
        self.selection.absorb(later.selection)
        self.rows_taken += later.rows_taken
        for side, more in zip(self.sides, later.sides, strict=True):
            side.absorb(more)

    def finish(self) -> list[RowTotals]:
        """Each side's totals. Raises ``InputError`` unless all the rows together make sense."""
        self.selection.check_kept()
        if self.selection.choose_on:
            both = SampleReader(self.options)
            for side in self.sides:
                both.absorb(side)
            both.finish()
            for side, key in zip(self.sides, ("none_to_report", "none_to_choose"), strict=True):
                if not side.rows:
                    raise self.selection.empty_side(key)
        return [side.finish() for side in self.sides]


def _only(columns: Columns, rows: Array) -> Columns:
    return columns.map(lambda _, one: replace(one.only(rows), where=places_among(one.where, rows)))
