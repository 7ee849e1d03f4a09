import pickle

import numpy as np

from fourfold.base.counts import Cells, ClassSums, Counts

PLAIN = Counts(Cells(1, 2, 3, 4))
WEIGHTED = Counts(Cells(2.0, 2.0, 2.0, 2.0), Cells(4.0, 4.0, 4.0, 4.0))


def test_plain_counts_are_their_own_squares_when_added_to_weighted_ones():
    assert Counts(Cells(2, 4, 6, 8)) == PLAIN + PLAIN
    assert PLAIN + WEIGHTED == WEIGHTED + PLAIN == Counts(Cells(3, 4, 5, 6), Cells(5, 6, 7, 8))
    assert PLAIN.flagged + WEIGHTED.flagged == ClassSums(3, 4, ClassSums(5, 6))


def test_weights_of_one_are_still_weights_after_pickling():
    ones = Counts(PLAIN.cells, PLAIN.cells)
    assert [pickle.loads(pickle.dumps(c)).weighted for c in (PLAIN, ones)] == [False, True]


def test_matrices_from_the_flagged_rows():
    actual, weight = np.array([True, False, True]), np.array([1.0, 2.0, 3.0])
    rows = ClassSums.of_rows(actual, weight, weight**2)
    counts = Counts.of(rows.map(np.cumsum), rows.map(np.sum))
    assert counts.at(1) == Counts(Cells(tp=1, fp=2, fn=3, tn=0), Cells(tp=1, fp=4, fn=9, tn=0))


def test_rescaling_multiplies_the_squares_twice():
    assert ClassSums(3, 5).rescaled(2, 10) == ClassSums(6, 50, ClassSums(12, 500))
    assert ClassSums(3, 5).rescaled(2, 10, squares=False) == ClassSums(6, 50)
