import pickle
import re
from fractions import Fraction

import numpy as np
import pytest
from scipy.stats import binom, binomtest
from sklearn.metrics import precision_recall_curve

import fourfold as ff
from fourfold.core.definitions import COUNT_METRICS
from fourfold.stats.resampling import optimism
from tests.oracles import cells_at, close
from tests.stats.samples import R, sample


@pytest.fixture
def few_resamples(monkeypatch):
    """The search is under test, and the resampling after it takes most of the time."""
    monkeypatch.setattr(optimism, "REPEATS", 1)
    monkeypatch.setattr(optimism, "RESAMPLES", 1)


def divide(above, below):
    """None is undefined."""
    return above / below if below else np.inf if above else None


# Where the definition takes a root or can be infinite, something exact that ranks the same.
EXACT = {
    "mcc": lambda tp, fp, fn, tn: divide(
        (tp * tn - fp * fn) * abs(tp * tn - fp * fn), (tp + fp) * (fn + tn) * (tp + fn) * (fp + tn)
    ),
    "lr_positive": lambda tp, fp, fn, tn: divide(tp * (fp + tn), fp * (tp + fn)),
    "lr_negative": lambda tp, fp, fn, tn: divide(fn * (fp + tn), tn * (tp + fn)),
    "diagnostic_odds_ratio": lambda tp, fp, fn, tn: divide(tp * tn, fp * fn),
}


def exactly(key, cells):
    try:
        return EXACT.get(key, COUNT_METRICS[key].formula)(*cells)
    except ZeroDivisionError:
        return None


class Case:
    """A small sample with many ties, and its exact matrix at every threshold."""

    def __init__(self, seed):
        random = np.random.default_rng(seed)
        rows = random.integers(4, 25)
        self.actual = np.r_[True, False, random.random(rows - 2) < 0.4]
        scores = random.integers(0, 10, rows) + random.integers(-2, 4) * self.actual
        weights = random.integers(1, 4, rows) if seed & 1 else None
        self.scores = -scores if seed & 2 else scores
        self.options = {
            "sample_weight": None if weights is None else weights / 10,
            "lower_is_positive": bool(seed & 2),
            "prevalence": 0.2 if seed & 4 else None,
        }
        self.matrices = {}
        for threshold in [np.inf, *np.unique(scores)]:
            tp, fp, fn, tn = map(Fraction, cells_at(self.actual, scores, threshold, weights))
            p, n = (tp + fn, (fp + tn) / 4) if seed & 4 else (1, 1)
            self.matrices[tuple(scores >= threshold)] = tp / p, fp / n, fn / p, tn / n

    def best(self, merit):
        """The rows that the best threshold flags."""
        ranked = [(merit(m), -m[1], m[0], flags) for flags, m in self.matrices.items()]
        return max((entry for entry in ranked if entry[0] is not None), default=[None])[-1]

    def chosen(self, **goal):
        try:
            threshold = ff.choose_threshold(self.actual, self.scores, **self.options, **goal)
        except ff.InputError:
            return None
        return tuple(threshold.predict(self.scores))


@pytest.mark.parametrize("seed", range(8))
def test_every_metric_against_brute_force(seed, blocks, few_resamples):
    case = Case(seed)
    for key, metric in COUNT_METRICS.items():

        def merit(cells, key=key, sign=-1 if metric.better == "lower" else 1):
            value = exactly(key, cells)
            return None if value is None else sign * value

        assert case.chosen(maximize=key) == case.best(merit), key


@pytest.mark.parametrize("seed", range(8, 24))
def test_costs_against_brute_force(seed, blocks, few_resamples):
    case = Case(seed)
    for fp, fn, unit in ((1, 1, 0.1), (1, 3, 1e-20), (7, 2, 1e9), (0, 1, 1), (1, 0, 1)):
        expected = case.best(lambda cells, fp=fp, fn=fn: -fp * cells[1] - fn * cells[2])
        assert case.chosen(cost_fp=fp * unit, cost_fn=fn * unit) == expected, (fp, fn)


@pytest.mark.parametrize("seed", range(24, 40))
def test_observed_conditions_against_brute_force(seed, blocks, few_resamples):
    case = Case(seed)
    for objective, floors in (
        ("recall", {"precision": "0.6"}),
        ("specificity", {"recall": "0.8"}),
        ("f1", {"specificity": "0.5", "npv": "0.75"}),
    ):

        def merit(cells, objective=objective, floors=floors):
            met = all((exactly(key, cells) or 0) >= Fraction(v) for key, v in floors.items())
            return exactly(objective, cells) if met else None

        require = [f"{key}>={floor}" for key, floor in floors.items()]
        assert case.chosen(maximize=objective, require=require, as_observed=True) == case.best(
            merit
        )


@pytest.mark.parametrize("name", R["scores"])
def test_thresholds_agree_with_cutpointr(name):
    goals = {key: {"maximize": key} for key in ("youden", "f1", "accuracy", "kappa")}
    goals["cost"] = {"cost_fp": 1, "cost_fn": 4}
    goals["constrained"] = {"require": "specificity>=0.8", "as_observed": True}
    for key, goal in goals.items():
        # It lists every tie, and the strictest has the fewest false positives.
        found = ff.choose_threshold(R["label"], R["scores"][name], **goal)
        assert found.value == max(R["cutpoints"][name][key]), key


def test_a_result_with_costs_can_be_pickled():
    result = ff.evaluate(*sample()[:2], cost_fp=1, cost_fn=4)
    assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()


def test_the_best_f1_agrees_with_scikit_learn():
    actual, scores, _ = sample(3000, digits=9)
    precision, recall, thresholds = precision_recall_curve(actual, scores)
    best = np.argmax(2 * precision * recall / (precision + recall + 1e-300))
    assert ff.choose_threshold(actual, scores, maximize="f1").value == thresholds[best]


def test_flagging_nothing_is_the_strict_rule_at_the_extreme_score():
    found = ff.choose_threshold([1, 0, 0, 0], [1, 2, 3, 4], maximize="accuracy")
    assert (found.rule, found.value, found.confusion.tn) == (">", 4, 3)
    found = ff.choose_threshold(
        [0, 0, 0, 1], [1, 2, 3, 4], maximize="accuracy", lower_is_positive=True
    )
    assert (found.rule, found.value, found.confusion.tn) == ("<", 1, 3)


def test_the_printed_threshold_gives_the_same_counts(blocks):
    labels, scores = [0, 0, 1, 1], [0.2, 0.99999996, 0.99999997, 0.99999999]
    text = ff.choose_threshold(labels, scores).text
    assert ff.evaluate(labels, scores, threshold=float(text)).metric("accuracy").value == 1
    for seed in range(8):
        actual, scores, _ = sample(30, seed=seed, digits=15)
        found = ff.choose_threshold(actual, scores)
        assert ff.Sweep.from_scores(actual, scores).at(found.rule + found.text) == found.confusion


@pytest.mark.parametrize("confidence", [0.8, 0.95])
def test_a_promise_of_recall_is_the_strictest_that_passes_the_exact_test(confidence, blocks):
    actual, scores, _ = sample(200, digits=9)
    found = ff.choose_threshold(actual, scores, require="感度>=0.8", confidence=confidence)
    ordered = np.sort(scores[actual])[::-1]
    p_values = binom.sf(np.arange(len(ordered)), len(ordered), 0.8)
    enough = ordered[np.argmax(p_values <= 1 - confidence)]
    observed = ordered[int(np.ceil(0.8 * len(ordered))) - 1]
    # More positives may come along, as long as no negative does.
    for threshold, needed in ((found, enough), (found.as_observed, observed)):
        assert threshold.value <= needed
        assert threshold.confusion.fp == np.sum(scores[~actual] >= needed)


def test_a_promise_of_precision_allows_for_the_search():
    actual, scores, _ = sample(3000, gap=2.5, digits=9)
    matrix = ff.choose_threshold(actual, scores, require="precision>=0.9").confusion
    assert 1e-4 < binomtest(matrix.tp, matrix.tp + matrix.fp, 0.9, "greater").pvalue < 0.01


@pytest.mark.parametrize(
    ("require", "aim"),
    [
        ("precision>=0.6", "recall"),
        ("fpr<=0.2", "recall"),
        ("predicted_positive_rate<=0.3", "recall"),
        ("recall>=0.7", "specificity"),
        ("fnr<=0.3", "specificity"),
        ("npv>=0.7", "specificity"),
        (["recall>=0.5", "specificity>=0.5"], "youden"),
    ],
)
def test_a_requirement_alone_maximises_its_counterpart_and_says_so(require, aim):
    actual, scores, _ = sample(600, gap=2)
    found = ff.choose_threshold(actual, scores, require=require)
    assert found.value == ff.choose_threshold(actual, scores, require=require, maximize=aim).value
    assert f"highest {aim}" in str(found.reason).lower()


def test_a_refusal_names_what_can_be_promised_and_the_way_out():
    actual, scores, _ = sample(200, gap=2)
    with pytest.raises(ff.InputError, match="as_observed") as refusal:
        ff.choose_threshold(actual, scores, require="precision>=0.99")
    best = float(re.search(r"promised is \w+ >= (0\.\d+)", str(refusal.value))[1])
    assert ff.choose_threshold(actual, scores, require=f"precision>={best}").confusion.tp
    with pytest.raises(ff.InputError):
        ff.choose_threshold(actual, scores, require=f"precision>={best + 0.001}")
    found = ff.choose_threshold(actual, scores, require="precision>=0.99", as_observed=True)
    assert found.confusion.precision == close(1)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"require": "f1>=0.5"}, "as_observed"),
        ({"require": "recall.low>=0.5"}, "cannot name a limit"),
        ({"require": ["recall>=1", "specificity>=1"], "as_observed": True}, "No threshold gives"),
        ({"maximize": "f1", "cost_fp": 1, "cost_fn": 1}, "together"),
        ({"cost_fp": 1}, "cost_fn"),
        ({"maximize": "roc_auc"}, "roc_auc"),
    ],
)
def test_goals_that_cannot_be_served(options, words):
    with pytest.raises(ff.InputError, match=words):
        ff.choose_threshold(*sample()[:2], **options)
