import pytest

import fourfold as ff
from tests.stats.samples import sample

RESULT = ff.evaluate_counts(ff.ConfusionMatrix(tp=80, fp=10, fn=20, tn=90))


@pytest.mark.parametrize(
    "condition", ["recall>=0.8", "感度<=80%", "recall.low>=0.71", "fpr.high<0.18", "f3>=0.8"]
)
def test_conditions_that_hold(condition):
    assert RESULT.failures(condition) == []


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        ("recall>0.8", "it is 0.8"),
        ("recall.low>=0.8", "it is 0.7112"),
        ("precision>=0.8889", "it is 0.88888"),  # rounded, it would seem to pass
        ("f3.low>=0.8", "f3.low>=0.8"),
        ("roc_auc>=0", "undefined"),
    ],
)
def test_a_failure_says_what_was_found(condition, words):
    [failure] = RESULT.failures(["recall>=0", condition])
    assert words in failure


def test_an_undefined_value_fails_either_way():
    result = ff.evaluate_counts(ff.ConfusionMatrix(tp=0, fp=0, fn=5, tn=5))
    assert len(result.failures(["precision>=0", "precision<=1", "precision.high<=1"])) == 3


def test_every_model_is_checked():
    actual, a, _ = sample()
    [failure] = ff.evaluate(actual, {"good": a, "poor": 1 - a}).failures("auc>=0.5")
    assert "poor" in failure


def test_a_chosen_threshold_is_judged_by_its_held_out_estimate():
    result = ff.evaluate(*sample(digits=9)[:2], maximize="f1")
    observed, held_out = result.metric("f1").value, result.model().threshold.held_out["f1"]
    [failure] = result.failures(f"f1>={(observed + held_out) / 2}")
    assert "held-out" in failure
    assert result.failures(f"f1>={held_out}") == []


def test_rounding_of_weights_does_not_fail_an_exact_target():
    result = ff.evaluate([1] * 10, y_pred=[1] * 9 + [0], sample_weight=[0.1] * 10)
    assert result.failures("recall>=0.9") == []
    assert result.failures("recall>0.9")


def test_rates_that_were_typed_in_meet_themselves():
    result = ff.evaluate_rates(sensitivity=0.62, specificity=0.99)
    assert result.failures(["fnr<=0.38", "fpr<=0.01", "specificity>=0.99"]) == []


def test_an_f_beta_of_rates():
    result = ff.evaluate_rates(sensitivity=0.5, specificity=0.9, prevalence=0.5)
    assert result.metric("f3").value == pytest.approx(50 / (50 + 9 * 5 + 1))
    assert result.failures("f3>=0.1") == []


def test_a_gate_never_tunes_its_own_threshold():
    actual, scores, _ = sample()
    drifted = scores - 5  # logits that no longer reach the threshold in use
    result = ff.evaluate(actual, drifted)
    assert result.failures("auc>=0.5") == []
    for condition in ("recall>=0.1", "f3.low>=0.1"):
        with pytest.raises(ff.InputError, match="threshold=VALUE"):
            result.failures(condition)
    assert ff.evaluate(actual, drifted, threshold=0).failures("recall>=0.1")
    assert ff.evaluate(actual, drifted, maximize="youden").failures("recall>=0.1") == []
