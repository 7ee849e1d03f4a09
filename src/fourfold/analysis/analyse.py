"""From checked rows, wherever they are kept, to a whole evaluation."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from fourfold.analysis.cluster_bootstrap import with_cluster_bootstrap
from fourfold.analysis.clusters import designs_of
from fourfold.analysis.comparing import comparisons
from fourfold.analysis.comparing.comparisons import Pairing
from fourfold.analysis.comparing.matchup import Pair
from fourfold.analysis.comparing.pairs import verdicts_on
from fourfold.analysis.comparing.verdicts import Verdicts
from fourfold.analysis.contradictions import check_default_thresholds
from fourfold.analysis.groups.measuring import with_groups
from fourfold.analysis.models import model_of_matrix, model_of_rates, model_of_sweep
from fourfold.analysis.money.totals import check_no_cost_column, with_money
from fourfold.analysis.notes import note, notes_on, notes_on_origins, prevalences_differ
from fourfold.analysis.options import Options, check_models
from fourfold.analysis.recounts import recount
from fourfold.analysis.results import Data, Evaluation, Model, Note, Threshold
from fourfold.analysis.study import Study, describe
from fourfold.analysis.sweep import Sources, Sweep, sweeps_among
from fourfold.analysis.thresholds.maker import ThresholdMaker
from fourfold.analysis.thresholds.origins import at_chosen_threshold
from fourfold.inputs.labels import in_text_order, label_key
from fourfold.language import InputError, Listing, Message, Option, Quoted
from fourfold.language.terms import term_name
from fourfold.stats.design import Design
from fourfold.stats.estimate import Inference
from fourfold.stats.registry import no_such_metric


def analyse(study: Study, options: Options, chosen: Mapping[str, Threshold]) -> Evaluation:
    """Evaluate models that share their rows, or most of them.

    ``chosen`` has those of the given thresholds that came from data, by model.
    """
    if study.sweeps or study.is_clustered:
        _check_bootstrap(study, options)
    models = _models(study.sources, options, chosen, study)
    pairing, verdicts = comparisons.pairing_of(models, options.baseline), Verdicts()
    notes = list(_not_compared(models, pairing))
    if pairing.pairs or study.by:
        counted = recount(study, models, pairing.pairs)
        tables = {pair: table for pair, table in counted.tables.items() if table.rows}
        verdicts = verdicts_on(study.sources, models, tables, study, options)
        notes += _sharing_nothing(models, [pair for pair in pairing.pairs if pair not in tables])
        models = with_groups(models, study, counted.groups, options)
    models = with_money(with_cluster_bootstrap(models, study, options), study, options)
    return _concluded(study.data, models, verdicts, notes, options, chosen)


def _check_bootstrap(study: Study, options: Options) -> None:
    if options.methods.bootstrap and study.rows.in_memory is None:
        raise InputError("scale.no_bootstrap", option=Option("bootstrap"), memory=Option("memory"))


def _sharing_nothing(models: Sequence[Model], pairs: Sequence[Pair]) -> Iterator[Note]:
    names = [(Quoted(models[pair.a].name), Quoted(models[pair.b].name)) for pair in pairs]
    if listed := [Message("verdicts.pair", a=a, b=b) for a, b in names]:
        yield Note("no_shared_rows", Message("verdicts.no_shared_rows", pairs=Listing(listed)))


def analyse_counts(
    sources: Sources, options: Options, chosen: Mapping[str, Threshold]
) -> Evaluation:
    """Evaluate matrices and sweeps, which cannot show whether they share their rows."""
    check_models(list(sources))
    if not all(source.row_totals.rows for source in sources.values()):
        raise InputError("input.no_rows")
    check_no_cost_column(options)
    models = with_money(_models(sources, options, chosen, None), None, options)
    notes: list[Note] = []
    data = _data_of_counts(sources, options.independent)
    verdicts = Verdicts()
    if options.independent:
        pairing = comparisons.pairing_of(models, options.baseline)
        unpaired = dict.fromkeys(pairing.pairs)
        verdicts = verdicts_on(sources, models, unpaired, None, options)
        notes += _not_compared(models, pairing)
    elif len(models) > 1:
        notes.append(note("untested"))
    shares = [model.metrics["prevalence"].value for model in models]
    if len(models) > 1 and prevalences_differ(shares):
        notes.append(note("prevalence_differs"))
    return _concluded(data, models, verdicts, notes, options, chosen)


def _data_of_counts(sources: Sources, independent: bool) -> Data:
    """Of models that may each have their own rows, only what they have in common."""
    each = [describe(source.row_totals, {}) for source in sources.values()]
    if len(each) == 1 or (not independent and all(data == each[0] for data in each)):
        return each[0]
    labels = {label_key(d.pos_label): d.pos_label for d in each if d.pos_label is not None}
    return Data(
        pos_label=next(iter(labels.values())) if len(labels) == 1 else None,
        negative_labels=in_text_order({label for d in each for label in d.negative_labels}),
        dropped=sum(data.dropped for data in each),
    )


def analyse_rates(recall: float, specificity: float, options: Options) -> Evaluation:
    check_no_cost_column(options)
    model = model_of_rates(recall, specificity, options, options.methods.under(Design()))
    form = "rates" if options.methods.prevalence else "no_prevalence"
    return _concluded(Data(), [model], Verdicts(), [note("no_counts", None, form)], options, {})


def analyse_threshold(study: Study, options: Options) -> Threshold:
    if len(study.sweeps) != 1:
        raise InputError("choice.one_model")
    if study.is_clustered:
        _check_bootstrap(study, options)
    (sweep,), (inference,) = study.sweeps.values(), _inferences(study.sweeps, options, study)
    threshold = ThresholdMaker(sweep, options, inference, study.rows).choose(None)
    alone = Model(
        name="",
        counts=threshold.confusion.counts,
        confusion=threshold.confusion,
        metrics=threshold.metrics,
        inference=inference,
        threshold=threshold,
    )
    (model,) = with_money(with_cluster_bootstrap([alone], study, options), study, options)
    return model.threshold or threshold


def _inferences(sources: Sources, options: Options, study: Study | None) -> list[Inference]:
    if not (study and study.is_clustered):
        return [options.methods.under(Design())] * len(sources)
    designs = designs_of(dict(enumerate(sources.values())), study.rows, options)
    return [options.methods.under(design) for design in designs.values()]


def _models(
    sources: Sources, options: Options, chosen: Mapping[str, Threshold], study: Study | None
) -> list[Model]:
    """``study`` is the way back to the rows, which counts do not have."""
    sweeps = sweeps_among(sources)
    rules = options.decision_rules({name: s.lower_is_positive for name, s in sweeps.items()})
    goal = options.goal
    if goal and not sweeps and (goal.conditions or not options.cost):
        option = Option("require" if goal.conditions else "maximize")
        raise InputError("choice.needs", a=option, b=Option("y_score"))
    inferences, models = _inferences(sources, options, study), []
    for place, (name, source) in enumerate(sources.items()):
        if not isinstance(source, Sweep):
            models.append(model_of_matrix(name, source, options, inferences[place]))
            continue
        rows = study.rows if study else None
        maker = ThresholdMaker(source, options, inferences[place], rows, place)
        model = model_of_sweep(name, maker, rules.get(name))
        if name in chosen:  # before the comparisons, since it decides what may be tested
            model = at_chosen_threshold(model, source, chosen[name], options)
        models.append(model)
    return models


def _not_compared(models: Sequence[Model], pairing: Pairing) -> Iterator[Note]:
    chosen = [model.name for model in models if model.optimism is not None]
    if chosen and pairing.pairs:
        yield note("chosen_threshold", models=Listing(chosen))
    if pairing.best_by:
        best = models[pairing.pairs[0].a]
        yield note("against_best", best=Quoted(best.name), metric=term_name(pairing.best_by))


def _concluded(
    data: Data,
    models: Sequence[Model],
    verdicts: Verdicts,
    notes: list[Note],
    options: Options,
    chosen: Collection[str],
) -> Evaluation:
    for metric in options.wanted_metrics:
        if not any(metric.key in model.metrics for model in models):
            raise no_such_metric(metric, models[0].name)
    check_default_thresholds([model for model in models if model.name not in chosen])
    reused = [note("not_validated", m.name) for m in models if m.name in chosen and m.optimism]
    return Evaluation(
        data=data,
        options=options,
        models=tuple(models),
        comparisons=verdicts.comparisons,
        conclusions=verdicts.conclusions,
        baseline=verdicts.baseline,
        notes=(
            *reused,
            *notes_on(data, models),
            *notes,
            *(notes_on_origins(data, models) if chosen else ()),
        ),
    )
