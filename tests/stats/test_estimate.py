"""An estimate stands in for its value."""

import math
import pickle

import numpy as np
import pytest

from fourfold import Estimate

RECALL = Estimate(2 / 3, 0.554, 0.763, "wilson")


def test_it_formats_and_converts_like_its_value():
    assert (f"{RECALL:.3f}", float(RECALL), round(RECALL), round(RECALL, 1)) == (
        "0.667",
        2 / 3,
        1,
        0.7,
    )
    assert np.asarray(RECALL).dtype == np.float64
    assert np.array([RECALL, Estimate(1.0)]).tolist() == [2 / 3, 1]
    assert f"{RECALL}" == "Estimate(0.6667, low=0.554, high=0.763, method='wilson')"
    assert repr(Estimate(0.99996)) == "Estimate(0.99996)"


def test_it_compares_with_a_number_like_its_value():
    assert 0.6 < RECALL < np.float32(0.7) and 2 / 3 <= RECALL <= 2 / 3
    assert RECALL == 2 / 3 and RECALL != 0.554 and hash(RECALL) == hash(2 / 3)
    undefined = Estimate(math.nan)
    assert not (undefined >= 0 or undefined <= 0 or undefined == math.nan)


def test_two_estimates_are_equal_only_with_their_intervals_and_have_no_order():
    assert Estimate(2 / 3) != RECALL
    assert len({Estimate(math.nan), pickle.loads(pickle.dumps(Estimate(math.nan)))}) == 1
    with pytest.raises(TypeError):
        max(RECALL, Estimate(0.7))
