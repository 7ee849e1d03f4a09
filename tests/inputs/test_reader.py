import numpy as np
import pytest

from fourfold import InputError
from fourfold.inputs.options import ReadingOptions
from fourfold.inputs.reader import SampleReader
from fourfold.inputs.roles import LABEL, SCORE
from fourfold.inputs.tables import array_columns

LABELS = [0, 0, None, 0, 1, 1, None, 1]
SCORES = [0.1, np.nan, 0.3, 0.4, 0.5, np.nan, 0.7, 0.8]


def reader_of(rows, **options):
    reader = SampleReader(ReadingOptions(**options))
    reader.take(array_columns({LABEL: LABELS[rows], SCORE: SCORES[rows]}))
    return reader


def in_two_parts(**options):
    reader = reader_of(slice(4), **options)
    reader.absorb(reader_of(slice(4, 8), **options))
    return reader


def test_readers_of_parts_add_up_to_the_reader_of_the_whole():
    totals = in_two_parts(drop_missing=True).finish()
    assert totals == reader_of(slice(8), drop_missing=True).finish()
    assert (totals.positives, totals.negatives, totals.dropped) == (2, 2, 4)


def test_readers_of_parts_give_the_error_of_the_whole():
    with pytest.raises(InputError) as whole:
        reader_of(slice(8)).finish()
    with pytest.raises(InputError) as parts:
        in_two_parts().finish()
    assert str(parts.value) == str(whole.value)
