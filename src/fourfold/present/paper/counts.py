"""A paper's tables of counts: each model's 2×2 table, and what became of every row."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from fourfold.analysis.results import Evaluation, Model
from fourfold.language import say
from fourfold.language.text import printable
from fourfold.present.document import Column, Section, Table, asides
from fourfold.present.paper.performance import lines_of, name_columns
from fourfold.present.summary import rows, sentences
from fourfold.present.summary.numerals import SIGNS, count_text
from fourfold.present.summary.rows import have_own_rows


def matrices(evaluation: Evaluation) -> Iterator[Section]:
    for model in evaluation.models:
        if model.confusion:
            below = asides(_about_threshold(evaluation, model)) + sentences.about_weights(model)
            yield Section.of(_matrix(model), *below, heading=printable(model.name))


def _about_threshold(evaluation: Evaluation, model: Model) -> Iterator[str]:
    """As on the screen, but with a printed sign, and without a threshold that was not used."""
    if (threshold := model.threshold) is None:
        return
    rule = {"rule": SIGNS[threshold.rule], "value": threshold.shown, "reason": threshold.reason}
    yield say("result.threshold", model=model.name, **rule)
    used = replace(model, threshold=replace(threshold, as_observed=None))
    _, *details = sentences.about_threshold(evaluation, used)
    yield from (detail.text for detail in details)


def _matrix(model: Model) -> Table:
    """With its totals, and a column for indeterminate results if there are any."""
    parts, counts = [], list[list[float]]()
    for line in lines_of(model):
        matrix = line.matrix
        assert matrix
        unclear = matrix.row_totals.gaps.indeterminate_mass
        positives = [matrix.tp, matrix.fn, unclear.positives]
        negatives = [matrix.fp, matrix.tn, unclear.negatives]
        counts += [positives, negatives, [a + b for a, b in zip(positives, negatives, strict=True)]]
        parts += [line.part, "", ""]
    classes = [say("result.actual.positive"), say("result.actual.negative"), say("result.total")]
    flagged, cleared, indeterminate = zip(*counts, strict=True)
    figures = {
        say("result.predicted.positive"): flagged,
        say("result.predicted.negative"): cleared,
        say("paper.indeterminate"): indeterminate if any(indeterminate) else (),
        say("result.total"): tuple(map(sum, counts)),
    }
    columns = [Column("", parts), Column("", classes * (len(parts) // len(classes)))]
    columns += [Column(name, list(map(count_text, cells)), True) for name, cells in figures.items()]
    return Table.without_empty(columns)


def flow(evaluation: Evaluation) -> Iterator[Section]:
    data = evaluation.data
    if found := data.flow:
        aside = {"where": data.not_selected, "derivation": data.in_derivation}
        steps = {"read": found["read"], **{step: n for step, n in aside.items() if n}}
        steps |= {**rows.exclusions(data), "used": found["used"]}
        steps |= {"positives": data.positives or 0, "negatives": data.negatives or 0}
        if data.clusters is not None:
            steps["subjects"] = data.clusters
        yield Section.of(_steps(steps))
    if data.in_derivation:
        excluded = rows.derivation_exclusions(evaluation)
        used = data.in_derivation - sum(excluded.values())
        table = _steps({"derivation": data.in_derivation, **excluded, "used": used})
        yield Section.of(table, heading=say("paper.flow.derivation_rows"))
    if have_own_rows(evaluation) or data.in_derivation:
        yield Section.of(_own_rows(evaluation), heading=say("paper.flow.own"))


def _steps(steps: Mapping[str, int]) -> Table:
    names = Column("", [say(f"paper.flow.{step}") for step in steps])
    sizes = Column(say("paper.n"), list(map(count_text, steps.values())), is_numeric=True)
    return Table([names, sizes])


def _own_rows(evaluation: Evaluation) -> Table:
    lines = [line for model in evaluation.models for line in lines_of(model) if line.matrix]
    totals = [line.matrix.row_totals for line in lines if line.matrix]
    figures = {
        "paper.missing": [t.gaps.missing for t in totals],
        "paper.indeterminate": [sum(t.gaps.indeterminate.classes) for t in totals],
        "paper.flow.used": [t.rows for t in totals],
        "result.actual.positive": [t.positives for t in totals],
        "result.actual.negative": [t.negatives for t in totals],
    }
    names, cohorts, _ = name_columns(lines, say("paper.cohort"))
    columns = [
        Column(say(key), list(map(count_text, cells)), True) for key, cells in figures.items()
    ]
    return Table.without_empty([names, cohorts, *columns])
