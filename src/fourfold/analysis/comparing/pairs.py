"""Setting the models of each pair side by side, on the rows that they share, and judging them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from fourfold.analysis.clusters import designs_of
from fourfold.analysis.comparing import comparisons
from fourfold.analysis.comparing.against_baseline import differences_of
from fourfold.analysis.comparing.baseline import Baseline
from fourfold.analysis.comparing.comparisons import MetricTest
from fourfold.analysis.comparing.matchup import ComparedModel, Matchup, Pair
from fourfold.analysis.comparing.verdicts import Verdicts, judge
from fourfold.analysis.curves import curves_of
from fourfold.analysis.estimates import estimates_at
from fourfold.analysis.options import Options
from fourfold.analysis.results import Model
from fourfold.analysis.row_source import RowSource
from fourfold.analysis.study import Study
from fourfold.analysis.sweep import Sources, Sweep
from fourfold.base.counts import Counts
from fourfold.inputs.row_totals import RowTotals
from fourfold.inputs.sample import Sample
from fourfold.stats.count_intervals import count_estimates
from fourfold.stats.design import Design
from fourfold.stats.paired_table import PairedTable


def verdicts_on(
    sources: Sources,
    models: Sequence[Model],
    tables: Mapping[Pair, PairedTable | None],
    study: Study | None,
    options: Options,
) -> Verdicts:
    """A pair with no table has different rows. The others are models of the ``study``."""
    sides = [
        ComparedModel(
            without_bootstrap(model, options), s.ranking if isinstance(s, Sweep) else None
        )
        for model, s in zip(models, sources.values(), strict=True)
    ]
    metrics = comparisons.compared_in_ranking(options.score_metrics, models)
    inference, on_all_rows, matchups = models[0].inference, [], {}
    tests: list[MetricTest] = []
    for pair, table in tables.items():
        matchup = Matchup(pair, sides[pair.a], sides[pair.b], table)
        have_scores = bool(matchup.a.ranking and matchup.b.ranking)
        if not (table and study):
            held = comparisons.held_by(metrics, matchup.a.model, matchup.b.model)
            tests += [comparisons.ranking_test(m, matchup, None, inference) for m in held]
        elif table.rows == study.data.rows:
            on_all_rows += [matchup] if have_scores else []
        else:
            shared = study.rows.changed(partial(_shared_by, pair))
            if any(models[place].rows != table.rows for place in pair):
                matchup = _on_shared_rows(matchup, table, shared, options)
            if have_scores:
                tests += comparisons.paired_ranking_tests(metrics, [matchup], shared, inference)
        matchups[pair] = matchup
    if study and on_all_rows:
        tests += comparisons.paired_ranking_tests(metrics, on_all_rows, study.rows, inference)
    tests += [test for one in matchups.values() for test in comparisons.threshold_tests(one)]
    verdicts = judge(tests, models, matchups, options, options.baseline)
    if options.baseline is None:
        return verdicts
    differences = tuple(differences_of(matchups.values(), verdicts.comparisons, options))
    return verdicts._replace(baseline=Baseline(name=str(options.baseline), differences=differences))


def without_bootstrap(model: Model, options: Options) -> Model:
    """The model with its usual intervals, which the comparisons are built on."""
    is_redrawn = any(found.base_method == "bootstrap" for found in model.metrics.values())
    return _estimated(model, model.counts, options) if is_redrawn else model


def _estimated(model: Model, counts: Counts, options: Options) -> Model:
    usual = count_estimates(options.count_metrics, counts, model.inference)
    if model.curves:
        usual |= {key: found.interval for key, found in model.curves.score_estimates.items()}
    return replace(model, counts=counts, metrics={**model.metrics, **estimates_at(usual, counts)})


def _shared_by(pair: Pair, sample: Sample) -> Sample:
    return sample.of_models(*pair)


def _on_shared_rows(
    matchup: Matchup, table: PairedTable, shared: RowSource, options: Options
) -> Matchup:
    """Both models again, at their own thresholds, on just the rows that the table counts."""
    given = dict(zip(matchup.pair, (matchup.a, matchup.b), strict=True))
    rankings = shared.rankings(
        {place: side.ranking.lower_is_positive for place, side in given.items() if side.ranking}
    )
    designs: dict[int, Design] = {}
    if rankings and matchup.a.model.inference.design.clustering:
        sweeps = {place: Sweep(ranking, RowTotals()) for place, ranking in rankings.items()}
        designs = designs_of(sweeps, shared, options)

    def sides() -> Iterator[ComparedModel]:
        for (place, (model, _)), (counts, design) in zip(given.items(), table.sides(), strict=True):
            if ranking := rankings.get(place):
                inference = options.methods.under(designs.get(place, design))
                model = replace(model, curves=curves_of(ranking, options, inference))
            model = replace(model, inference=options.methods.under(design))
            yield ComparedModel(_estimated(model, counts, options), ranking)

    a, b = sides()
    return replace(matchup, a=a, b=b, shared_rows=table.rows)
