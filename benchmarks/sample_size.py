"""The power that plans for 80% really have.

python -m benchmarks.sample_size [usual|drawn|violated] [samples]

A plan's studies are drawn at once and judged by Fourfold's own intervals and tests. The first of
each also go through ``evaluate``, which has to give the same limit or p-value.
"""

import sys
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.integrate import quad
from scipy.optimize import brentq
from scipy.special import log_ndtr, ndtr, ndtri

import fourfold as ff
from fourfold.base.counts import Cells, Counts
from fourfold.core.definitions import COUNT_METRICS
from fourfold.stats.cluster_sums import ClusteredRows, Clusters, cell_of_row
from fourfold.stats.clustering import Clustering
from fourfold.stats.count_differences import paired_difference, unpaired_difference
from fourfold.stats.count_intervals import count_estimate
from fourfold.stats.design import Design
from fourfold.stats.differences import correlation_of, square_and_add, welch
from fourfold.stats.effects import NO_EFFECT
from fourfold.stats.estimate import Estimate
from fourfold.stats.paired_table import (
    PairedTable,
)
from fourfold.stats.registry import metric_of
from fourfold.stats.scores.auc import AUC
from fourfold.stats.scores.metric import ValueAndVariance

CHECKED = 2  # samples of each setting
ROWS_AT_ONCE = 1_000_000


class Setting(NamedTuple):
    asked: dict
    violation: str = ""  # "skewed", "wide positives", "uneven" or "mixed"


class Studies(NamedTuple):
    """One study in each line of the arrays."""

    actual: np.ndarray
    scores: list[np.ndarray]  # at a threshold of zero
    subject: np.ndarray  # of each column


def latent_correlation(value: float, of_results: float) -> float:
    """The correlation of normal scores at which being right has this one."""

    def both(r: float) -> float:
        def given(x: float) -> float:
            return ndtr((ndtri(value) - r**0.5 * x) / (1 - r) ** 0.5) ** 2 * np.exp(-x * x / 2)

        return quad(given, -8, 8)[0] / (2 * np.pi) ** 0.5

    wanted = value**2 + of_results * value * (1 - value)
    return brentq(lambda r: both(r) - wanted, 0, 0.999) if of_results else 0


def draw(plan, setting: Setting, values: list[float], count: int, random) -> Studies:
    request, subjects = plan.request, plan.subjects // plan.groups
    size, alike = int(request.size), setting.asked.get("cluster_correlation", 0)
    if not request.is_auc:
        alike = latent_correlation(request.value, alike)
    sizes = np.full(subjects, size)
    if setting.violation == "uneven":
        sizes += np.resize([1 - size, 0, size - 1], subjects)
    subject = np.arange(subjects).repeat(sizes)

    def noise(shared: float = alike) -> np.ndarray:
        own = random.standard_normal((count, len(subject)), np.float32)
        if not shared:
            return own
        of_subject = random.standard_normal((count, subjects), np.float32)[:, subject]
        return shared**0.5 * of_subject + (1 - shared) ** 0.5 * own

    def chosen(share: float) -> np.ndarray:
        if setting.violation == "mixed":
            return noise(0.4) < ndtri(share)
        return (random.random((count, subjects)) < share)[:, subject]

    if request.metric == "precision":  # the rows that are not flagged play no part
        scores = np.where(chosen(request.counted), 1.0, -1.0)
        return Studies(noise() < ndtri(request.value), [scores], subject)
    actual = chosen(request.classes.positives)
    if request.is_auc and not request.prevalence:
        actual = np.broadcast_to(subject % 2 == 0, actual.shape)
    first, r = noise(), request.correlation or 0
    noises = [first, r * first + (1 - r * r) ** 0.5 * noise()] if len(values) > 1 else [first]
    scores = []
    for value, own in zip(values, noises, strict=True):
        if not request.is_auc:
            scores.append(own + np.where(actual, 1, -1) * ndtri(value))
        elif setting.violation == "skewed":  # exponential in both classes
            scores.append(-log_ndtr(-own) * np.where(actual, value / (1 - value), 1))
        else:
            spread = 2 if setting.violation == "wide positives" else request.spread
            shift = (1 + spread**2) ** 0.5 * ndtri(value)
            scores.append(np.where(actual, spread * own + shift, own))
    return Studies(actual, scores, subject)


def clusters_of(studies: Studies) -> Clusters:
    """With each study as a group."""
    count, subjects = len(studies.actual), studies.subject[-1] + 1
    of_row = (np.arange(count)[:, None] * subjects + studies.subject).ravel()
    return Clusters(of_row, count * subjects, np.arange(count).repeat(subjects), count)


def counted(request, studies: Studies, model: int = 0):
    """The matrices, and the metric's estimates."""
    cells = cell_of_row(studies.actual, studies.scores[model] > 0)
    counts, design = Counts(Cells(*((cells == k).sum(axis=1) * 1.0 for k in range(4)))), Design()
    if request.clusters:
        clusters = clusters_of(studies)
        products = clusters.products(clusters.table(cells.ravel(), 4, None))
        design = Design(Clustering(counts, products.ravel()))
    inference = request.methods.under(design)
    return counts, count_estimate(COUNT_METRICS[request.metric], counts, inference)


def placements(actual: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """DeLong's V₁₀ for a positive and V₀₁ for a negative."""
    actual = np.take_along_axis(actual, order := scores.argsort(axis=1), 1)
    m, n = actual.sum(axis=1, keepdims=True), (~actual).sum(axis=1, keepdims=True)
    ordered = np.where(actual, (~actual).cumsum(axis=1) / n, 1 - actual.cumsum(axis=1) / m)
    np.put_along_axis(found := np.empty(actual.shape), order, ordered, 1)
    return found


def sampling(request, studies: Studies, placed: np.ndarray) -> ValueAndVariance:
    actual = studies.actual
    m, n = actual.sum(axis=1) * 1.0, (~actual).sum(axis=1) * 1.0
    value = (placed * actual).sum(axis=1) / m
    residuals = (placed - value[:, None]) / np.where(actual, m[:, None], n[:, None])
    of_positives, of_all = (residuals**2 * actual).sum(axis=1), (residuals**2).sum(axis=1)
    variance = of_positives * m / (m - 1) + (of_all - of_positives) * n / (n - 1)
    effect = NO_EFFECT
    if request.clusters:
        rows = ClusteredRows(actual.ravel(), None, clusters_of(studies))
        effect = rows.sums([(AUC.key, residuals.ravel())]).effects(metric_of)[AUC.key]
    return ValueAndVariance(value, variance, m, n).under(effect)


def count_statistics(request, samples: list[Studies]) -> Iterator[float]:
    """Each study's lower limit of the difference, or its p-value."""
    metric, inference = COUNT_METRICS[request.metric], request.methods.under(Design())
    (counts, first), (others, second) = (
        counted(request, samples[0]),
        counted(request, samples[-1], -1),
    )
    for i, actual in enumerate(samples[0].actual):
        a, b = Estimate.of(*first.at(i)), Estimate.of(*second.at(i))
        if request.is_paired:
            clusters = Clusters.of(samples[0].subject) if request.clusters else None
            flags = (scores[i] > 0 for scores in samples[0].scores)
            table = PairedTable.of(actual, *flags, None, clusters)
            found = paired_difference(metric, a, b, table, inference)
        elif request.margin or request.clusters:
            found = square_and_add(a, b, 0, inference)
        else:
            found = unpaired_difference(metric, a, b, (counts.at(i), others.at(i)), inference)
        yield found.estimate.low if request.margin else found.p_value


def auc_statistics(request, samples: list[Studies]) -> Iterator[float]:
    inference, ends = request.methods.under(Design()), (0, -1)
    placed = [placements(samples[k].actual, samples[k].scores[k]) for k in ends]
    aucs = [sampling(request, samples[k], placed[k]) for k in ends]
    first, second = (AUC.interval(auc, inference) for auc in aucs)
    paired = sampling(request, samples[0], placed[0] - placed[1]) if request.is_paired else None
    for i in range(len(first.value)):
        a, b = Estimate.of(*first.at(i)), Estimate.of(*second.at(i))
        variances, effect = [auc.variance[i] for auc in aucs], NO_EFFECT
        correlation, gap = 0.0, None
        if paired:
            effect = paired.effect.at(i)
            if not request.margin:
                yield effect.p_value(a.value - b.value, paired.variance[i] ** 0.5)
                continue
            correlation = correlation_of(*variances, paired.variance[i])
            if correlation > 0:
                errors = np.sqrt(variances)
                gap = effect.critical_value(inference.tail) * (errors[0] - errors[1])
        elif not (request.margin or request.clusters):
            rows = [len(samples[0].subject)] * 2
            yield welch(variances, rows).p_value(a.value - b.value, sum(variances) ** 0.5)
            continue
        found = square_and_add(a, b, correlation, inference, gap, effect=effect)
        yield found.estimate.low if request.margin else found.p_value


def statistics(request, samples: list[Studies]) -> np.ndarray:
    """For each study, the number that decides: a limit, a reach or a p-value."""
    if request.against is not None:
        return np.fromiter(
            (auc_statistics if request.is_auc else count_statistics)(request, samples), float
        )
    (studies,) = samples
    if request.is_auc:
        auc = sampling(request, studies, placements(studies.actual, studies.scores[0]))
        value, low, high, _ = AUC.interval(auc, request.methods.under(Design()))
    else:
        value, low, high, _ = counted(request, studies)[1]
    return low if request.above else np.maximum(value - low, high - value)


def evaluated(request, samples: list[Studies], i: int) -> float:
    """The same for one study, as a user would get it."""
    methods = {
        name: getattr(request.methods, name)
        for name in ("confidence", "auc_interval", "proportion_interval")
    }

    def result(studies: Studies, names: str, **more) -> ff.Result:
        scores = {name: own[i] for name, own in zip(names, studies.scores, strict=True)}
        flags = {name: own > 0 for name, own in scores.items()}
        columns = {"y_score": scores} if request.is_auc else {"y_pred": flags}
        cluster = studies.subject if request.clusters else None
        return ff.evaluate(studies.actual[i], **columns, cluster=cluster, **methods, **more)

    if request.against is None:
        found = result(samples[0], "a").metric(request.metric)
        return (
            found.low if request.above else max(found.value - found.low, found.high - found.value)
        )
    if request.is_paired:
        both = result(samples[0], "ab")
    elif request.clusters:
        both = result(samples[0], "a", baseline=result(samples[1], "b"), independent=True)
    else:
        pairs = zip("ab", samples, strict=True)
        sweeps = {name: ff.Sweep.from_scores(s.actual[i], s.scores[0][i]) for name, s in pairs}
        both = ff.evaluate_counts(sweeps, independent=True, threshold=0, **methods)
    (test,) = (c for c in both.comparisons if c.metric == request.metric)
    return test.difference.low if request.margin else test.p_value


@np.errstate(divide="ignore", invalid="ignore")
def achieved(setting: Setting, count: int, seed: int = 0) -> tuple[ff.SampleSize, float]:
    """The plan for 80% power, and the share of its studies that meet the aim."""
    plan, random = ff.sample_size(**setting.asked, power=0.8), np.random.default_rng(seed)
    request, found = plan.request, []
    values = [request.value] if request.against is None else list(request.pair)
    by_sample = [values] if plan.groups == 1 else [[value] for value in values]
    while (batch := min(count - len(found), max(ROWS_AT_ONCE // plan.rows, CHECKED))) > 0:
        samples = [draw(plan, setting, own, batch, random) for own in by_sample]
        numbers = statistics(request, samples)
        for i in range(0 if found else CHECKED):
            np.testing.assert_allclose(numbers[i], evaluated(request, samples, i), 1e-6, 1e-9)
        found += list(numbers)
    if request.above or request.margin:
        return plan, np.mean(np.array(found) > (request.above or -request.margin))
    return plan, np.mean(np.array(found) < (request.within or 2 * request.methods.tail))


def aims(value: float, gap: float, correlation: float) -> list[dict]:
    lower = round(value - gap, 3)
    compared = [{"against": lower}, {"against": value, "margin": gap}]
    paired = [{**aim, "correlation": correlation} for aim in compared]
    return [{"within": round(0.7 * gap, 3)}, {"above": lower}, *paired, *compared]


def usual() -> Iterator[Setting]:
    """Every aim for round values."""
    clustered = {"prevalence": 0.4, "cluster_size": 3, "cluster_correlation": 0.3}
    for metric, design in product(("recall", "roc_auc"), ({}, {"prevalence": 0.3}, clustered)):
        for aim in aims(0.9, 0.1, 0.5):
            yield Setting({metric: 0.9, **aim, **design})
    for aim, design in product(aims(0.8, 0.1, 0)[:2], ({}, {"prevalence": 0.3}, clustered)):
        yield Setting({"precision": 0.8, **({"recall": 0.7} if design else {}), **aim, **design})
        yield Setting({"specificity": 0.8, **aim, **design})


def drawn(count: int = 120, seed: int = 1) -> Iterator[Setting]:
    """Settings drawn at random, with up to 1,500 rows so that they are quick."""
    random = np.random.default_rng(seed)
    while count:
        metric = ("recall", "specificity", "roc_auc", "roc_auc")[random.integers(4)]
        value, gap, correlation, prevalence, alike = (
            round(random.uniform(*ends), 2)
            for ends in ((0.7, 0.98), (0.04, 0.2), (0, 0.9), (0.05, 0.7), (0, 0.8))
        )
        asked = {metric: value, **aims(value, gap, correlation)[count % 6]}
        if random.random() < 0.75:
            asked["prevalence"] = prevalence
        if random.random() < 0.4:
            asked |= {"cluster_size": int(random.integers(2, 9)), "cluster_correlation": alike}
        if random.random() < 0.25:
            asked["confidence"] = (0.9, 0.99)[random.integers(2)]
        if random.random() < 0.25 and metric != "roc_auc":
            asked["proportion_interval"] = "exact"
        elif random.random() < 0.25 and metric == "roc_auc" and "against" not in asked:
            asked["auc_interval"] = "delong"
        if random.random() < 0.4 and metric == "roc_auc":
            asked["spread"] = round(2 ** random.uniform(-1, 1.5), 1)
        if ff.sample_size(**asked, power=0.8).rows <= 1500:
            count -= 1
            yield Setting(asked)


def untuned() -> Iterator[Setting]:
    """More of those, which no part of the method was shaped on."""
    return drawn(60, seed=2)


def violated() -> Iterator[Setting]:
    """Populations that are not as the plan assumes."""
    for aim in aims(0.85, 0.1, 0.5)[1:3]:
        for shape, prevalence in product(("skewed", "wide positives"), (0.5, 0.2)):
            yield Setting({"roc_auc": 0.85, **aim, "prevalence": prevalence}, shape)
        clustered = {"prevalence": 0.4, "cluster_size": 4, "cluster_correlation": 0.3}
        for violation, metric in product(("uneven", "mixed"), ("recall", "roc_auc")):
            yield Setting({metric: 0.85, **aim, **clustered}, violation)


def main(part: str = "", samples: str = "4000") -> None:
    for settings in (usual, drawn, untuned, violated):
        if part not in ("", settings.__name__):
            continue
        powers = []
        for seed, setting in enumerate(settings()):
            plan, power = achieved(setting, int(samples), seed)
            powers.append(power)
            asked = " ".join(f"{name}={value}" for name, value in setting.asked.items())
            sizes = f"{plan.rows:6} rows (textbook {plan.textbook_rows:5})"
            print(
                f"{power:.1%} (planned {plan.power:.1%}) {sizes} {asked} {setting.violation}",
                flush=True,
            )
        print(
            f"{settings.__name__}: {len(powers)} settings, {min(powers):.1%} to {max(powers):.1%}"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
