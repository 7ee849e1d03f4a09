"""From checked rows, wherever they are kept, to a whole evaluation."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from operator import call
from typing import TypeAlias

import numpy as np

from fourfold.analysis import comparisons
from fourfold.analysis.cluster_bootstrap import with_cluster_bootstrap
from fourfold.analysis.clusters import designs_of, lots_reader
from fourfold.analysis.comparisons import Pairing
from fourfold.analysis.group_scores import group_scores
from fourfold.analysis.groups import breakdown
from fourfold.analysis.matrix import ConfusionMatrix
from fourfold.analysis.models import model_of_matrix, model_of_rates, model_of_sweep
from fourfold.analysis.money import check_no_cost_column, threshold_with_money, with_money
from fourfold.analysis.notes import note, notes_on, prevalences_differ
from fourfold.analysis.options import Options, check_models
from fourfold.analysis.pairs import verdicts_on
from fourfold.analysis.recounts import Pair, Recount, recount
from fourfold.analysis.results import Data, Evaluation, Model, Note, Threshold
from fourfold.analysis.study import Study, describe
from fourfold.analysis.sweep import Sweep
from fourfold.analysis.thresholds import ThresholdMaker
from fourfold.analysis.verdicts import Verdicts
from fourfold.core.decision_rule import DecisionRule
from fourfold.inputs.labels import in_text_order, label_key
from fourfold.language import InputError, Listing, Message, Option, Quoted
from fourfold.language.terms import term_name
from fourfold.stats.design import Design
from fourfold.stats.estimate import Inference
from fourfold.stats.registry import no_such_metric
from fourfold.threads import each

_FEW_GROUPS = 5000  # of all the models. With fewer, threads only wait for each other

Annotate: TypeAlias = Callable[[Model], Model]


def _as_it_is(model: Model) -> Model:
    return model


def analyse(study: Study, options: Options, annotate: Annotate = _as_it_is) -> Evaluation:
    """Evaluate models that share their rows, or most of them.

    ``annotate`` adds where a given threshold came from, which decides what may be tested at it.
    """
    sample = study.rows.in_memory
    if options.methods.bootstrap and sample is None and (study.sweeps or study.is_clustered):
        raise InputError("scale.no_bootstrap", option=Option("bootstrap"), memory=Option("memory"))
    sources: dict[str, Sweep | ConfusionMatrix] = {**study.sweeps, **study.matrices}
    models = list(map(annotate, _models(sources, options, study)))
    pairing, verdicts = comparisons.pairing_of(models, options.baseline), Verdicts()
    notes = list(_not_compared(models, pairing))
    if pairing.pairs or study.by:
        rules = [model.threshold.decision_rule for model in models if model.threshold]
        counted = study.rows.reduce(partial(recount, rules, pairing.pairs, study.is_clustered))
        _check_same_rows(models, counted, study.data)
        tables = {pair: table for pair, table in counted.tables.items() if table.rows}
        verdicts = verdicts_on(list(sources.values()), models, tables, study, options)
        notes += _sharing_nothing(models, [pair for pair in pairing.pairs if pair not in tables])
        models = _with_groups(models, study, counted, options)
    if sample and study.is_clustered and options.methods.bootstrap:
        models = [with_cluster_bootstrap(m, sample, at, options) for at, m in enumerate(models)]
    models = with_money(models, study, options)
    return _concluded(study.data, models, verdicts, notes, options)


def _check_same_rows(models: Sequence[Model], counted: Recount, data: Data) -> None:
    """Spark computes a frame again if it loses its cache, and may then get other rows."""
    again = [
        (model, groups.counts.map(np.sum).cells)
        for model, columns in zip(models, counted.groups, strict=True)
        for groups in columns
    ]
    for pair, table in counted.tables.items():
        both = [models[pair.a], models[pair.b]]
        if all(model.confusion and model.confusion.row_totals.rows == data.rows for model in both):
            again += zip(both, table.matrices, strict=True)
    for model, cells in again:
        rounding = 1e-9 * model.counts.cells.total() if model.counts.weighted else 0
        if not np.allclose(cells.numbers, model.counts.cells.numbers, 0, rounding):
            raise InputError("input.unstable_rows")


def _sharing_nothing(models: Sequence[Model], pairs: Sequence[Pair]) -> Iterator[Note]:
    names = [(Quoted(models[pair.a].name), Quoted(models[pair.b].name)) for pair in pairs]
    if listed := [Message("verdicts.pair", a=a, b=b) for a, b in names]:
        yield Note("no_shared_rows", Message("verdicts.no_shared_rows", pairs=Listing(listed)))


def analyse_counts(
    sources: Mapping[str, Sweep | ConfusionMatrix],
    options: Options,
    annotate: Annotate,
    *,
    independent: bool,
) -> Evaluation:
    """Evaluate matrices and sweeps, which cannot show whether they share their rows."""
    check_models(list(sources))
    if not all(source.row_totals.rows for source in sources.values()):
        raise InputError("input.no_rows")
    check_no_cost_column(options)
    models = with_money(list(map(annotate, _models(sources, options, None))), None, options)
    notes: list[Note] = []
    data, *others = (describe(source.row_totals, {}) for source in sources.values())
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
        pairing = comparisons.pairing_of(models, options.baseline)
        unpaired = dict.fromkeys(pairing.pairs)
        verdicts = verdicts_on(list(sources.values()), models, unpaired, None, options)
        notes += _not_compared(models, pairing)
    elif others:
        notes.append(note("untested"))
    shares = [model.metrics["prevalence"].value for model in models]
    if others and prevalences_differ(shares):
        notes.append(note("prevalence_differs"))
    return _concluded(data, models, verdicts, notes, options)


def analyse_rates(recall: float, specificity: float, options: Options) -> Evaluation:
    check_no_cost_column(options)
    model = model_of_rates(recall, specificity, options, options.methods.under(Design()))
    form = "rates" if options.methods.prevalence else "no_prevalence"
    return _concluded(Data(), [model], Verdicts(), [note("no_counts", None, form)], options)


def analyse_threshold(study: Study, options: Options) -> Threshold:
    if len(study.sweeps) != 1:
        raise InputError("choice.one_model")
    (sweep,), (inference,) = study.sweeps.values(), _inferences(study.sweeps, options, study)
    threshold = _maker(0, sweep, options, inference, study).choose(None)
    return threshold_with_money(threshold, inference, study, options)


def _inferences(
    sources: Mapping[str, Sweep | ConfusionMatrix], options: Options, study: Study | None
) -> list[Inference]:
    if not (study and study.is_clustered):
        return [options.methods.under(Design())] * len(sources)
    designs = designs_of(dict(enumerate(sources.values())), study.rows, options)
    return [options.methods.under(design) for design in designs.values()]


def _maker(
    place: int, sweep: Sweep, options: Options, inference: Inference, study: Study | None
) -> ThresholdMaker:
    if study is None:
        return ThresholdMaker(sweep, options, inference)
    lots = lots_reader(study.rows, place, sweep.lower_is_positive) if study.is_clustered else None
    return ThresholdMaker(sweep, options, inference, lots, study.rows, place)


def _models(
    sources: Mapping[str, Sweep | ConfusionMatrix], options: Options, study: Study | None
) -> list[Model]:
    """``study`` is the way back to the rows, which counts do not have."""
    sweeps = {name: source for name, source in sources.items() if isinstance(source, Sweep)}
    rules: dict[str, DecisionRule] = options.decision_rules(
        {name: s.lower_is_positive for name, s in sweeps.items()}
    )
    goal = options.goal
    if goal and not sweeps and (goal.conditions or not options.cost):
        chosen = Option("require" if goal.conditions else "maximize")
        raise InputError("choice.needs", a=chosen, b=Option("y_score"))
    inferences, models = _inferences(sources, options, study), []
    for place, (name, source) in enumerate(sources.items()):
        if isinstance(source, Sweep):
            maker = _maker(place, source, options, inferences[place], study)
            models.append(model_of_sweep(name, maker, rules.get(name)))
        else:
            models.append(model_of_matrix(name, source, options, inferences[place]))
    return models


def _with_groups(
    models: list[Model], study: Study, counted: Recount, options: Options
) -> list[Model]:
    tests = sum(len(groups.values) for columns in counted.groups for groups in columns)
    for column, by in enumerate(study.by):
        counts = [columns[column] for columns in counted.groups]
        # A group that is one subject describes that subject, whose rows are all the sample.
        if by == study.data.columns.get("cluster"):
            counts = [replace(groups, products=None, products_with_all=None) for groups in counts]
        scores = group_scores(options.score_metrics, models, counts, column, study.rows)
        jobs = [
            partial(breakdown, by, model, groups, own, options, tests)
            for model, groups, own in zip(models, counts, scores, strict=True)
        ]
        found = each(call, jobs) if tests > _FEW_GROUPS else map(call, jobs)
        models = [
            replace(model, breakdowns=(*model.breakdowns, one))
            for model, one in zip(models, found, strict=True)
        ]
    return models


def _not_compared(models: Sequence[Model], pairing: Pairing) -> Iterator[Note]:
    chosen = [model.name for model in models if model.optimism is not None]
    if chosen and pairing.pairs:
        yield note("chosen_threshold", models=Listing(chosen))
    if pairing.best_by:
        best = models[pairing.pairs[0].a]
        yield note("against_best", best=Quoted(best.name), metric=term_name(pairing.best_by))


def _concluded(
    data: Data, models: Sequence[Model], verdicts: Verdicts, notes: list[Note], options: Options
) -> Evaluation:
    for metric in options.wanted_metrics:
        if not any(metric.key in model.metrics for model in models):
            raise no_such_metric(metric, models[0].name)
    return Evaluation(
        data=data,
        options=options,
        models=tuple(models),
        comparisons=verdicts.comparisons,
        conclusions=verdicts.conclusions,
        baseline=verdicts.baseline,
        notes=(*notes_on(data, models), *notes),
    )
