import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fourfold.core.decision_rule import COMPARISONS, DecisionRule, threshold_text


@given(st.sampled_from([16, 32, 64]), st.booleans(), st.data())
def test_a_printed_threshold_flags_the_same_rows(width, lower, data):
    pair = data.draw(
        st.lists(st.floats(allow_nan=False, width=width), min_size=2, max_size=2, unique=True)
    )
    scores = np.array(sorted(pair, reverse=not lower), f"float{width}")
    assert DecisionRule.of(threshold_text(*scores), lower).flags(scores).tolist() == [True, False]


def test_a_long_threshold_is_cut_only_as_far_as_the_next_score_allows():
    score = np.float64(0.123456789012)
    assert threshold_text(score, np.float64(0.1)) == "0.1234"
    assert threshold_text(score, np.float64(0.1234566)) == "0.1234567"
    assert threshold_text(score, np.float64(0.2)) == "0.1235"
    assert threshold_text(np.int64(2**53 + 1), np.int64(0)) == "9007199254740993"


@pytest.mark.parametrize("sign", COMPARISONS)
@pytest.mark.parametrize("threshold", [-1.5, -1, 0.5, 1.0])
def test_whole_scores_are_flagged_as_their_floats_are(sign, threshold):
    scores = np.arange(-3, 4)
    expected = [COMPARISONS[sign](score, threshold) for score in scores.tolist()]
    assert DecisionRule(threshold, sign).flags(scores).tolist() == expected
