"""Comparing with a model of another result, whose rows are gone."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from fourfold.analysis.comparing.against_baseline import (
    concluded,
    differences_of,
    is_flattered,
    plain_difference,
    shared_metrics,
)
from fourfold.analysis.comparing.baseline import Baseline, BaselineDifference
from fourfold.analysis.comparing.comparisons import (
    MetricTest,
    compared_at_threshold,
    compared_in_ranking,
)
from fourfold.analysis.comparing.matchup import ComparedModel, Matchup, Pair
from fourfold.analysis.comparing.pairs import without_bootstrap
from fourfold.analysis.comparing.verdicts import Verdicts, judge
from fourfold.analysis.gate import estimate_of
from fourfold.analysis.money.withheld import without_exposed_costs
from fourfold.analysis.notes import looks_reversed, prevalences_differ
from fourfold.analysis.options import Options
from fourfold.analysis.results import Estimate, Evaluation, Model, Note
from fourfold.inputs.labels import label_key, says_positive
from fourfold.language import InputError, Message, Option, Quoted
from fourfold.language.numbers import percent
from fourfold.stats.differences import square_and_add
from fourfold.stats.registry import COST


class SavedBaseline(NamedTuple):
    evaluation: Evaluation
    model: Model  # one of its models, under a name that no current model has
    file: str | None


def with_saved_baseline(evaluation: Evaluation, saved: SavedBaseline) -> Evaluation:
    """Only samples that the user declares independent get intervals and tests."""
    options, earlier = evaluation.options, saved.evaluation.options
    base = _with_metrics(without_exposed_costs(saved.model), options)
    baseline = Baseline(
        name=base.name,
        is_saved=True,
        file=saved.file,
        confidence=earlier.methods.confidence,
        metrics=base.metrics,
    )
    unlike = dict(_unlike_metrics(options, earlier))
    if obstacle := _obstacle(base, options, earlier):
        verdicts = Verdicts()
        differences = [
            plain_difference(metric, model, base, obstacle)
            for model in evaluation.models
            for metric in shared_metrics(model, base, options)
        ]
    else:
        verdicts, differences = _compared(evaluation, base, unlike)
    differences = [
        replace(one, difference=Estimate(math.nan), obstacle=unlike[one.metric])
        if one.metric in unlike
        else one
        for one in differences
    ]
    notes = [Note("baseline", message) for message in _cautions(evaluation, saved, obstacle)]
    notes += [
        Note("baseline", Message("baseline.note", why=baseline.explain(one)))
        for one in dict.fromkeys(one.obstacle for one in differences)
        if one
    ]
    evaluation = replace(
        evaluation,
        comparisons=verdicts.comparisons,
        conclusions=verdicts.conclusions,
        notes=(*evaluation.notes, *notes),
    )
    return concluded(evaluation, baseline, differences, is_tested=obstacle is None)


def check_labels(own: object, saved: object) -> None:
    """Labels that both call themselves positive, as "yes" and 1 do, are one class."""
    if own is None or saved is None or label_key(own) == label_key(saved):
        return
    if not (says_positive(own) and says_positive(saved)):
        labels = {"own": Quoted(own), "saved": Quoted(saved)}
        raise InputError("baseline.other_label", **labels, option=Option("pos_label"))


def _with_metrics(model: Model, options: Options) -> Model:
    """With any F-beta that only the current result holds. Its matrix gives that."""
    wanted = (metric for metric in options.count_metrics if metric.key != COST.key)
    added = {m.key: estimate_of(model, m) for m in wanted if m.key not in model.metrics}
    return replace(model, metrics={**model.metrics, **{k: e for k, e in added.items() if e}})


def _unlike_metrics(options: Options, earlier: Options) -> Iterator[tuple[str, str]]:
    """The metrics that mean one thing in this result and another in that, each with why."""
    if (options.prices, options.cost_columns) != (earlier.prices, earlier.cost_columns):
        yield COST.key, "costs"
    if options.methods.prevalence != earlier.methods.prevalence:
        yield from ((m.key, "prevalence") for m in options.all_metrics if m.depends_on_prevalence)


def _obstacle(base: Model, options: Options, earlier: Options) -> str | None:
    if base.confusion is None:
        return "rates"
    if not options.independent:
        return "saved"
    return "confidence" if options.methods.confidence != earlier.methods.confidence else None


def _compared(
    evaluation: Evaluation, base: Model, unlike: dict[str, str]
) -> tuple[Verdicts, list[BaselineDifference]]:
    """Every interval and test is MOVER's, which needs only each model's own interval."""
    options, last = evaluation.options, len(evaluation.models)
    # The counts give the usual intervals again. A score metric has only the one that was saved.
    usual = without_bootstrap(base, options).metrics
    counted = {m.key: usual[m.key] for m in options.count_metrics if m.key in base.metrics}
    base = replace(base, metrics={**base.metrics, **counted})
    ranking_metrics = compared_in_ranking(options.score_metrics, [*evaluation.models, base])
    judged = [*ranking_metrics, *compared_at_threshold(paired=False)]
    matchups, tests = {}, []
    for place, given in enumerate(evaluation.models):
        pair, model = Pair(place, last), without_bootstrap(given, options)
        matchups[pair] = Matchup(pair, ComparedModel(model, None), ComparedModel(base, None))
        for metric in (m for m in judged if m in shared_metrics(model, base, options)):
            if metric.key not in unlike and not is_flattered(metric, model, base):
                own, other = model.metrics[metric.key], base.metrics[metric.key]
                difference = square_and_add(own, other, 0, model.inference, ideal=metric.ideal)
                tests.append(MetricTest(pair, metric, difference))
    verdicts = judge(tests, [*evaluation.models, base], matchups, options, base.name)
    return verdicts, list(differences_of(matchups.values(), verdicts.comparisons, options))


def _cautions(
    evaluation: Evaluation, saved: SavedBaseline, obstacle: str | None
) -> Iterator[Message]:
    """What may set the two apart besides the models."""
    model, base, name = evaluation.models[0], saved.model, Quoted(saved.model.name)
    if looks_reversed(base):
        yield Message("baseline.reversed", baseline=name)
    if not (model.confusion and base.confusion):
        return
    if model.counts.weighted != base.counts.weighted:
        yield Message("baseline.weights", baseline=name)
    own, other = (m.metrics["prevalence"].value for m in (model, base))
    is_given = model.inference.prevalence or base.inference.prevalence
    if not is_given and prevalences_differ([own, other]):
        shares = {"own": percent(own), "saved": percent(other)}
        yield Message("baseline.prevalence", baseline=name, **shares, option=Option("prevalence"))
    here, there = model.confusion.row_totals, base.confusion.row_totals
    if obstacle is None and (here.positives, here.negatives) == (there.positives, there.negatives):
        yield Message("baseline.same_size", baseline=name)
