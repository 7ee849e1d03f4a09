from functools import partial

import numpy as np
import polars as pl
import pytest
from scipy.special import expit

import fourfold as ff
from fourfold.analysis.comparing.verdicts import weight_of
from fourfold.stats.registry import METRICS, SCORE_METRICS
from tests.oracles import close
from tests.stats.samples import by_metric, codes, sample

ACTUAL, A, B = sample(1500, gap=2)
KIT = ff.ConfusionMatrix(tp=90, fp=30, fn=10, tn=70)
STRICT_KIT = ff.ConfusionMatrix(tp=60, fp=2, fn=40, tn=98)


def words(result):
    return " ".join(map(str, result.conclusions)).replace('"', "")


def noisy(count):
    random = np.random.default_rng(0)
    return {f"m{i}": (A + random.normal(0, 0.1, len(A))).clip(0, 1) for i in range(count)}


def test_the_better_model_is_named_whichever_comes_first():
    for models in ({"good": A, "poor": B}, {"poor": B, "good": A}):
        result = ff.evaluate(ACTUAL, models)
        assert {c["winner"] for c in result.to_dict()["comparisons"]} == {"good"}
        text = words(result)
        assert "good tells the classes apart better than poor" in text
        assert "good misses fewer cases than poor" in text
        assert "A positive from good can be trusted more than one from poor" in text


def test_no_difference_found_is_not_called_equal():
    text = words(ff.evaluate(ACTUAL[:20], {"a": A[:20], "b": B[:20]}))
    assert text.startswith("The data cannot tell a and b apart")
    assert "equal" not in text and "same" not in text


def test_one_error_rate_is_shared_by_all_metrics_and_pairs():
    models = {name: scores >= 0.5 for name, scores in noisy(4).items()}
    found = ff.evaluate(ACTUAL, y_pred=models).comparisons
    assert len(found) == 6 * 5
    first = min(found, key=lambda c: c.p_value / weight_of(METRICS[c.metric]))
    share = weight_of(METRICS[first.metric]) / sum(weight_of(METRICS[c.metric]) for c in found)
    assert first.p_adjusted == close(min(first.p_value / share, 1))
    assert all(c.p_adjusted >= c.p_value for c in found)


def test_auc_has_half_of_the_error_rate():
    markers = {"a": 2 * A[:300], "b": 2 * B[:300]}  # not probabilities, whose losses have a share
    auc = by_metric(ff.evaluate(ACTUAL[:300], markers, threshold=1))["roc_auc"]
    assert auc.p_adjusted >= 2 * auc.p_value and auc.winner == "a"


def ladder():
    """Nine models, the worst first. The last two are equally good."""
    noise = np.random.default_rng(0).normal(size=(9, len(ACTUAL)))
    gaps = [0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 2, 2]
    return {f"m{i}": expit(noise[i] + gap * (ACTUAL - 0.5)) for i, gap in enumerate(gaps)}


def test_among_many_models_the_best_is_tested_against_each_other_one():
    models = ladder()
    result = ff.evaluate(ACTUAL, models)
    best = max(models, key=lambda name: result.model(name).metrics["roc_auc"].value)
    rival = {"m7": "m8", "m8": "m7"}[best]
    aucs = {c.b: c for c in result.comparisons if c.metric == "roc_auc"}
    assert {c.a for c in result.comparisons} == {best} and len(aucs) == 8
    assert [name for name, c in aucs.items() if c.winner != best] == [rival]
    assert f"cannot tell {best} apart from {rival} in" in words(result)
    assert "these models" not in words(result) and "against_best" in codes(result)
    alone = by_metric(ff.evaluate(ACTUAL, {name: models[name] for name in (best, "m0")}))
    assert aucs["m0"].p_value == close(alone["roc_auc"].p_value)
    assert aucs["m6"].p_adjusted >= 36 * aucs["m6"].p_value  # all 36 pairs count


def test_pairs_that_were_not_tested_are_not_called_alike():
    assert "these models apart" in words(ff.evaluate(ACTUAL, noisy(3)))
    assert "these models" not in words(ff.evaluate(ACTUAL, noisy(9)))


def test_the_best_of_many_is_found_from_disk_too(tmp_path):
    frame = pl.DataFrame({"y": ACTUAL, **ladder()})
    pl.concat([frame] * 20).write_parquet(path := tmp_path / "nine.parquet")
    memory, disk = (
        ff.evaluate("y", frame.columns[1:], data=path, memory=size) for size in ("1GB", "1MB")
    )
    assert words(disk) == words(memory) and any(c.metric == "roc_auc" for c in disk.comparisons)
    assert [c.winner for c in disk.comparisons] == [c.winner for c in memory.comparisons]


def test_the_best_of_many_predictions_is_picked_by_balanced_accuracy():
    result = ff.evaluate(ACTUAL, y_pred={name: s >= 0.5 for name, s in ladder().items()})
    assert {c.a for c in result.comparisons} in ({"m7"}, {"m8"})
    assert "balanced accuracy" in str(result.notes[codes(result).index("against_best")].message)


@pytest.mark.parametrize("rows", [12, 200])
def test_a_bootstrap_leaves_the_comparisons_alone(rows):
    actual, models = ACTUAL[:rows], {"a": A[:rows], "b": B[:rows]}
    sweeps = {name: ff.Sweep.from_scores(actual, scores) for name, scores in models.items()}
    for evaluate in (
        partial(ff.evaluate, actual, models, prevalence=0.1),
        partial(ff.evaluate_counts, sweeps, independent=True),
    ):
        usual, resampled = evaluate().to_dict(), evaluate(bootstrap=1000).to_dict()
        assert resampled["models"] != usual["models"]
        assert resampled["comparisons"] == usual["comparisons"]
        assert resampled["conclusions"] == usual["conclusions"]


def test_predictions_are_compared_with_scores_at_the_threshold():
    mixed = by_metric(ff.evaluate(ACTUAL, {"a": A}, y_pred={"b": B >= 0.5}))
    scored = by_metric(ff.evaluate(ACTUAL, {"a": A, "b": B}))
    assert mixed.keys() == scored.keys() - SCORE_METRICS.keys()
    for key, c in mixed.items():
        assert (c.difference, c.p_value) == (scored[key].difference, scored[key].p_value)


def test_counts_are_tested_only_if_called_independent():
    kits = {"lax": KIT, "strict": STRICT_KIT}
    result = ff.evaluate_counts(kits)
    assert not result.comparisons and not result.conclusions and "untested" in codes(result)
    result = ff.evaluate_counts(kits, independent=True)
    assert not any(c.paired for c in result.comparisons)
    assert "lax misses fewer cases" in words(result)
    assert "strict raises fewer false alarms" in words(result)


def test_an_undefined_metric_has_no_p_value():
    silent = ff.ConfusionMatrix(tp=0, fp=0, fn=9, tn=9)
    found = by_metric(ff.evaluate_counts({"a": KIT, "b": silent}, independent=True))["precision"]
    assert np.isnan([found.difference.value, found.p_value, found.p_adjusted]).all()
    assert found.difference.reason


def test_an_undefined_metric_is_said_to_be_untested():
    a, b = ff.ConfusionMatrix(tp=1, fp=0, fn=8, tn=9), ff.ConfusionMatrix(tp=0, fp=0, fn=9, tn=9)
    text = words(ff.evaluate_counts({"a": a, "b": b}, independent=True))
    assert "not tested against b in precision" in text
    assert "apart in recall and specificity." in text


@pytest.mark.parametrize("hits", [25, 45, 50])
def test_models_that_agree_on_a_few_rows_are_not_shown_to_be_the_same(hits):
    actual, predicted = np.repeat([1, 0], 50), np.arange(100) < hits
    result = ff.evaluate(actual, y_pred={"a": predicted, "b": predicted})
    (difference,) = (c.difference for c in result.comparisons if c.metric == "recall")
    none_of_fifty = 1.959964**2 / (50 + 1.959964**2)  # Wilson's upper limit
    assert (difference.low, difference.high) == pytest.approx((-none_of_fifty, none_of_fifty))
