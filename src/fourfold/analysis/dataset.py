"""From checked rows, wherever they are kept, to a whole evaluation."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from fourfold.analysis import comparisons
from fourfold.analysis.comparisons import Pairing, Pairs
from fourfold.analysis.groups import breakdown, group_scores
from fourfold.analysis.matrix import ConfusionMatrix
from fourfold.analysis.models import model_of_matrix, model_of_rates, model_of_sweep
from fourfold.analysis.notes import note, notes_on, prevalences_differ
from fourfold.analysis.results import Data, Evaluation, Model, Note
from fourfold.analysis.settings import Settings, check_models, directions
from fourfold.analysis.sweep import Sweep
from fourfold.analysis.tallies import Grouping, Tally, tally
from fourfold.analysis.tradeoffs import Tradeoffs
from fourfold.analysis.verdicts import Verdicts, judge
from fourfold.core.counting import count_cells
from fourfold.core.decision_rule import DecisionRule
from fourfold.core.ranking import Ranking
from fourfold.inputs.census import Census
from fourfold.inputs.columns import Roles
from fourfold.inputs.labels import in_text_order, label_key
from fourfold.inputs.sample import Sample
from fourfold.language import InputError, Listing, Option, Quoted
from fourfold.language.terms import term_name
from fourfold.stats.estimate import Methods


@dataclass(frozen=True)
class Plan:
    """The names of what a sample holds, in its order."""

    scores: Mapping[str, bool]  # and whether lower is positive
    predictions: Sequence[str]
    by: Sequence[str]

    @classmethod
    def of(cls, roles: Roles, lower_is_positive: Any) -> "Plan":
        check_models([*roles.scores, *roles.predictions])
        return cls(directions(roles.scores, lower_is_positive), roles.predictions, roles.by)


def describe(census: Census, roles: Roles) -> Data:
    named = {"label": roles.label, "weight": roles.weight, "frequency": roles.frequency}
    return Data(
        positives=census.positives,
        negatives=census.negatives,
        dropped=census.dropped,
        pos_label=census.pos_label,
        negative_labels=census.rest,
        columns={role: name for role, name in named.items() if name is not None},
    )


@dataclass(frozen=True)
class Dataset:
    """Every model's counts, and a way back to the rows."""

    data: Data
    plan: Plan
    sweeps: Sequence[Sweep]
    matrices: Sequence[ConfusionMatrix]
    # The rows if they are in memory. Otherwise a function that adds up a tally of every batch.
    rows: Sample | Callable[[Callable[[Sample], Tally]], Tally]

    @classmethod
    def in_memory(cls, sample: Sample, plan: Plan, census: Census, roles: Roles) -> "Dataset":
        sweeps = [
            Sweep(Ranking.of(sample.rows(model), lower), census)
            for model, lower in enumerate(plan.scores.values())
        ]
        matrices = [
            ConfusionMatrix.of(count_cells(sample.actual, predicted, sample.weights), census)
            for predicted in sample.predicted
        ]
        return cls(describe(census, roles), plan, sweeps, matrices, sample)


def analyse(dataset: Dataset, settings: Settings) -> Evaluation:
    """Evaluate models that share their rows."""
    plan, rows, methods = dataset.plan, dataset.rows, settings.methods
    sample = rows if isinstance(rows, Sample) else None
    groupings = [Grouping.of(column) for column in sample.by] if sample else []
    sources: list[Sweep | ConfusionMatrix] = [*dataset.sweeps, *dataset.matrices]
    models = _models(dict(zip([*plan.scores, *plan.predictions], sources, strict=True)), settings)
    pairing = comparisons.pairing_of(models)
    pairs, verdicts = pairing.pairs, Verdicts()
    if pairs or plan.by:
        cuts = [model.threshold.decision_rule for model in models if model.threshold]
        counted = (
            tally(cuts, pairs, rows, groupings)
            if isinstance(rows, Sample)
            else rows(partial(tally, cuts, pairs))
        )
        _check_same_rows(models, counted, pairs)
        verdicts = _paired_verdicts(dataset, models, pairs, counted, methods)
        models = list(_with_groups(models, plan, counted, sample, groupings, settings))
    notes = [*([] if sample else _left_out(plan, settings)), *_not_compared(models, pairing)]
    return _concluded(dataset.data, models, verdicts, notes, settings)


def _check_same_rows(models: Sequence[Model], counted: Tally, pairs: Pairs) -> None:
    """A file or a Spark frame is read twice, and may have changed in between."""
    for place, model in enumerate(models):
        again = [g.counts(place, False).map(np.sum).cells.numbers for g in counted.groups]
        for pair, (table, _) in zip(pairs, counted.pairs, strict=True):
            if place in pair:
                (tn, fp), (fn, tp) = table.reshape(2, 2, 2).sum(axis=2 - pair.index(place))
                again.append([tp, fp, fn, tn])
        rounding = 1e-9 * model.counts.cells.total() if model.counts.weighted else 0
        if not all(np.allclose(cells, model.counts.cells.numbers, 0, rounding) for cells in again):
            raise InputError("input.unstable_rows")


def _paired_verdicts(
    dataset: Dataset, models: Sequence[Model], pairs: Pairs, counted: Tally, methods: Methods
) -> Verdicts:
    models = [comparisons.without_bootstrap(model, methods) for model in models]
    rankings = [sweep.ranking for sweep in dataset.sweeps]
    found = comparisons.paired_counts(models, pairs, counted.pairs, methods)
    if isinstance(dataset.rows, Sample):
        found |= comparisons.paired_scores(models, pairs, rankings, dataset.rows, methods)
    tables = {pair: table for pair, (table, _) in zip(pairs, counted.pairs, strict=True)}
    return judge(found, Tradeoffs(models, dict(enumerate(rankings)), tables), methods, paired=True)


def _unpaired_verdicts(
    sources: Iterable[Sweep | ConfusionMatrix],
    models: Sequence[Model],
    pairs: Pairs,
    methods: Methods,
) -> Verdicts:
    models = [comparisons.without_bootstrap(model, methods) for model in models]
    rankings = {place: s.ranking for place, s in enumerate(sources) if isinstance(s, Sweep)}
    found = comparisons.unpaired(models, pairs, methods)
    return judge(found, Tradeoffs(models, rankings, {}), methods, paired=False)


def analyse_counts(
    sources: Mapping[str, Sweep | ConfusionMatrix], settings: Settings, independent: bool
) -> Evaluation:
    """Evaluate matrices and sweeps, which cannot show whether they share their rows."""
    check_models(list(sources))
    if not all(source.census.rows for source in sources.values()):
        raise InputError("input.no_rows")
    models = _models(sources, settings)
    notes: list[Note] = []
    data, *others = (describe(source.census, Roles()) for source in sources.values())
    if others and (independent or any(other != data for other in others)):
        labels = {
            label_key(d.pos_label): d.pos_label for d in (data, *others) if d.pos_label is not None
        }
        label = next(iter(labels.values())) if len(labels) == 1 else None
        rest = in_text_order({other for d in (data, *others) for other in d.negative_labels})
        data = Data(
            pos_label=label, negative_labels=rest, dropped=sum(d.dropped for d in (data, *others))
        )
    verdicts = Verdicts()
    if independent:
        pairing = comparisons.pairing_of(models)
        verdicts = _unpaired_verdicts(sources.values(), models, pairing.pairs, settings.methods)
        notes += _not_compared(models, pairing)
    elif others:
        notes.append(note("untested"))
    shares = [model.metrics["prevalence"].value for model in models]
    if others and prevalences_differ(shares):
        notes.append(note("prevalence_differs"))
    return _concluded(data, models, verdicts, notes, settings)


def analyse_rates(recall: float, specificity: float, settings: Settings) -> Evaluation:
    model = model_of_rates("model", recall, specificity, settings)
    form = "rates" if settings.methods.prevalence else "no_prevalence"
    return _concluded(Data(), [model], Verdicts(), [note("no_counts", None, form)], settings)


def _models(sources: Mapping[str, Sweep | ConfusionMatrix], settings: Settings) -> list[Model]:
    sweeps = {name: source for name, source in sources.items() if isinstance(source, Sweep)}
    cuts: dict[str, DecisionRule] = settings.cuts(
        {name: s.lower_is_positive for name, s in sweeps.items()}
    )
    goal = settings.goal
    if goal and not sweeps and (goal.conditions or not settings.cost):
        chosen = Option("require" if goal.conditions else "maximize")
        raise InputError("choice.needs", a=chosen, b=Option("y_score"))
    return [
        model_of_sweep(name, source, cuts.get(name), settings)
        if isinstance(source, Sweep)
        else model_of_matrix(name, source, settings)
        for name, source in sources.items()
    ]


def _with_groups(
    models: Sequence[Model],
    plan: Plan,
    counted: Tally,
    sample: Sample | None,
    groupings: Sequence[Grouping],
    settings: Settings,
) -> Iterator[Model]:
    tests = len(models) * sum(len(groups.values) for groups in counted.groups)
    for place, model in enumerate(models):
        breakdowns = []
        for column, (by, groups) in enumerate(zip(plan.by, counted.groups, strict=True)):
            scores = None
            if sample and model.curves:
                rows = sample.rows(place)
                scores = group_scores(rows, model, groupings[column].codes, settings.methods)
            counts = groups.counts(place, model.counts.weighted)
            breakdowns.append(breakdown(by, model, counts, groups, scores, settings, tests))
        yield replace(model, breakdowns=tuple(breakdowns))


def _left_out(plan: Plan, settings: Settings) -> list[Note]:
    """What needs every row at hand, and so is not computed from blocks."""
    wanted = {
        "paired": len(plan.scores) > 1,
        "groups": plan.scores and plan.by,
        "bootstrap": plan.scores and settings.methods.bootstrap,
    }
    return [note("left_out", None, form) for form, applies in wanted.items() if applies]


def _not_compared(models: Sequence[Model], pairing: Pairing) -> Iterator[Note]:
    chosen = [model.name for model in models if model.optimism is not None]
    if chosen and pairing.pairs:
        yield note("chosen_threshold", models=Listing(chosen))
    if pairing.best_by:
        best, _ = pairing.pairs[0]
        yield note(
            "against_best", best=Quoted(models[best].name), metric=term_name(pairing.best_by)
        )


def _concluded(
    data: Data, models: Sequence[Model], verdicts: Verdicts, notes: list[Note], settings: Settings
) -> Evaluation:
    return Evaluation(
        data=data,
        settings=settings,
        models=tuple(models),
        comparisons=verdicts.comparisons,
        conclusions=verdicts.conclusions,
        notes=(*notes_on(data, models), *notes),
    )
