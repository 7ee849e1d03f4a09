import json
import math

import numpy as np
import pytest
from click.testing import CliRunner
from scipy.stats import binomtest

import fourfold as ff
from fourfold.cli.app import app

COUNTS = ["matrix", "--tp", "80", "--fp", "10", "--fn", "20", "--tn", "890"]


def judge(tp=80, fp=10, fn=20, tn=890, **options):
    return ff.evaluate_counts(ff.ConfusionMatrix(tp=tp, fp=fp, fn=fn, tn=tn), **options)


def width(estimate):
    return estimate.high - estimate.low


def test_the_value_is_rogan_and_gladens():
    found = judge().true_prevalence(flagged=310, rows=10_000)
    assert found.value == pytest.approx((0.031 + 890 / 900 - 1) / (0.8 + 890 / 900 - 1))
    assert found.low < found.value < found.high and found.method == "rogan_gladen"


def test_in_large_samples_the_interval_is_the_delta_methods():
    found = judge(80_000, 10_000, 20_000, 90_000).true_prevalence(flagged=31_000, rows=100_000)
    variance = (0.31 * 0.69 + 0.3**2 * 0.8 * 0.2 + 0.7**2 * 0.1 * 0.9) / 100_000 / 0.7**2
    assert width(found) == pytest.approx(2 * 1.96 * variance**0.5, rel=0.01)


def test_a_surely_perfect_judge_leaves_the_exact_interval_of_its_flags():
    found = judge(10**12, 0, 0, 10**12).true_prevalence(flagged=7, rows=50)
    assert (found.low, found.high) == pytest.approx(binomtest(7, 50).proportion_ci())


def test_swapping_the_classes_or_the_verdicts_changes_nothing_else():
    found = judge().true_prevalence(flagged=310, rows=10_000)
    mirrored = judge(890, 20, 10, 80).true_prevalence(flagged=9690, rows=10_000)
    reversed_ = judge(20, 890, 80, 10).true_prevalence(flagged=9690, rows=10_000)
    assert (1 - mirrored.high, 1 - mirrored.low) == pytest.approx((found.low, found.high))
    assert (reversed_.low, reversed_.high) == pytest.approx((found.low, found.high))


def test_a_judge_that_may_be_useless_allows_any_prevalence():
    found = judge(12, 9, 8, 11).true_prevalence(flagged=500, rows=1000)
    assert math.isnan(found.value) and (found.low, found.high) == (0, 1)
    assert "better than chance" in found.reason


def test_flags_that_no_prevalence_explains_are_refused():
    few = judge(fp=50).true_prevalence(flagged=31, rows=10_000)
    many = judge().true_prevalence(flagged=9900, rows=10_000)
    assert math.isnan(few.value) and math.isnan(few.high) and "none were positive" in few.reason
    assert math.isnan(many.value) and "all were positive" in many.reason


def test_flags_a_little_too_few_give_zero_and_no_narrower_an_interval():
    at_zero = judge(fp=9, tn=891).true_prevalence(flagged=100, rows=10_000)
    below = judge(fp=9, tn=891).true_prevalence(flagged=50, rows=10_000)
    assert below.value == below.low == 0 and below.high == pytest.approx(at_zero.high, rel=0.05)


def test_labels_sampled_by_verdict_allow_for_the_misses_that_they_lack():
    actual, verdict = [1] * 80 + [0] * 120, [1] * 100 + [0] * 100
    result = ff.evaluate(actual, y_pred=verdict, sample_weight=[3.1] * 100 + [96.9] * 100)
    found = result.true_prevalence(flagged=310, rows=10_000)
    assert found.value == pytest.approx(0.0248)
    assert found.high > 0.0248 + 0.969 * 0.02  # 0 of 100 is no surprise at 2%


def test_weights_by_class_change_nothing():
    actual, verdict = [1] * 100 + [0] * 900, [1] * 80 + [0] * 20 + [1] * 10 + [0] * 890
    result = ff.evaluate(actual, y_pred=verdict, sample_weight=[1] * 100 + [40] * 900)
    found, plain = (r.true_prevalence(flagged=310, rows=10_000) for r in (result, judge()))
    assert (found.low, found.high) == pytest.approx((plain.low, plain.high))


def test_subjects_and_a_chosen_threshold_widen_it_and_survive_saving(tmp_path):
    random = np.random.default_rng(0)
    subject = np.arange(100).repeat(4)
    actual = subject < 40
    score = random.normal(size=100)[subject] + random.normal(0, 0.3, 400) + 2 * actual
    result = ff.evaluate(actual, score, cluster=subject)
    found, held_out = (
        result.true_prevalence(flagged=400, rows=1000),
        result.model().threshold.held_out,
    )
    assert found.method == "rogan_gladen+clusters+held_out"
    assert found.value == pytest.approx((0.4 - held_out["fpr"]) / held_out["youden"])
    plain = ff.evaluate_counts(result.model().confusion).true_prevalence(flagged=400, rows=1000)
    assert width(found) > 1.5 * width(plain)
    loaded = ff.load(result.save(tmp_path / "r.json")).true_prevalence(flagged=400, rows=1000)
    assert (loaded.low, loaded.high) == pytest.approx((found.low, found.high))


def test_bare_rates_give_no_interval_and_one_class_no_value():
    found = ff.evaluate_rates(sensitivity=0.8, specificity=0.9).true_prevalence(
        flagged=31, rows=100
    )
    assert found.value == pytest.approx(0.3) and math.isnan(found.low)
    assert "no actual positives" in judge(0, 1, 0, 9).true_prevalence(flagged=1, rows=9).reason


@pytest.mark.parametrize(
    ("flagged", "rows", "named"),
    [
        (0.031, 100, "flagged"),
        (11, 10, "flagged"),
        (-1, 9, "flagged"),
        (0, 0, "rows"),
        (1, "9", "rows"),
    ],
)
def test_bad_counts_are_named(flagged, rows, named):
    with pytest.raises(ff.InputError, match=f"^{named}.*whole number"):
        judge().true_prevalence(flagged=flagged, rows=rows)


def test_the_command_shows_and_saves_it(tmp_path):
    files = [tmp_path / name for name in ("r.json", "r.html")]
    saving = [word for file in files for word in ("--report", str(file))]
    run = CliRunner().invoke(app, [*COUNTS, "--flagged", "310/10000", "--lang", "en", *saving])
    sentence = "true prevalence there is 2.5%"
    assert sentence in " ".join(run.stdout.split()) and sentence in files[1].read_text("utf-8")
    saved = json.loads(files[0].read_text("utf-8"))["models"][0]["true_prevalence"]
    assert saved["estimate"]["low"] == judge().true_prevalence(flagged=310, rows=10_000).low
    assert sentence in " ".join(str(ff.load(files[0])).split())


@pytest.mark.parametrize(
    ("more", "words"),
    [
        (["--flagged", "3.1%"], "Cannot read"),
        (["--flagged", "10000/310"], "come first"),
        ([*COUNTS[1:], "--flagged", "3/10"], "NAME=FLAGGED/ROWS"),
        (["--flagged", "other=3/10"], "other"),
    ],
)
def test_the_command_refuses_what_it_cannot_place(more, words):
    run = CliRunner().invoke(app, [*COUNTS, *more, "--lang", "en"])
    assert run.exit_code == 2 and words in run.stderr
