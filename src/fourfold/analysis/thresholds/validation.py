"""Derive, then validate: thresholds that were chosen on some rows, judged on others.

On new rows such a threshold is as good as given, so the intervals and tests there are plain.
"""

from dataclasses import replace

from fourfold.analysis.analyse import analyse
from fourfold.analysis.notes import note, notes_on_origins
from fourfold.analysis.options import Options
from fourfold.analysis.results import Evaluation
from fourfold.analysis.study import Study
from fourfold.analysis.thresholds.maker import YOUDEN
from fourfold.analysis.thresholds.origins import as_one_condition, marked, required_by, validating
from fourfold.inputs.roles import GROUP
from fourfold.inputs.sample import Sample
from fourfold.language import InputError, Option, Quoted


def derive_and_validate(derivation: Study, study: Study, options: Options) -> Evaluation:
    """Choose each threshold on the ``derivation``, and judge it on the study's own rows."""
    if not study.sweeps:
        raise InputError("choice.needs", a=Option("choose_on"), b=Option("y_score"))
    condition = as_one_condition(options.choose_on)
    ungrouped = replace(derivation, by=(), rows=derivation.rows.changed(_without_groups))
    try:
        derived = analyse(ungrouped, options.choosing(options.goal or YOUDEN, {}), {})
    except InputError as error:
        details = {"condition": Quoted(condition), "problem": error.message}
        raise InputError("rows.in_derivation", **details) from None
    rules = {m.name: m.threshold.decision_rule for m in derived.models if m.threshold}
    evaluation = analyse(study, options.choosing(options.goal, rules), {})
    models = []
    for model, earlier in zip(evaluation.models, derived.models, strict=True):
        if (chosen := earlier.threshold) is None:
            models.append(validating(model, earlier, ()))
            continue
        chosen_by = chosen.chosen_by if options.goal else "youden"
        chosen = replace(chosen, chosen_by=chosen_by, chosen_on=condition)
        with_origin = marked(model, chosen, study.sweeps[model.name])
        models.append(validating(with_origin, earlier, required_by(options)))
    flow = derived.data.flow
    assert flow
    data = replace(study.data, in_derivation=flow["read"] - flow["left_out"]["where"])
    notes = [*evaluation.notes, *notes_on_origins(data, models)]
    if any(n.code == "few_clusters" for n in derived.notes):
        notes.append(note("few_clusters", None, "derivation", count=derived.data.clusters))
    return replace(evaluation, data=data, models=tuple(models), notes=tuple(notes))


def _without_groups(sample: Sample) -> Sample:
    return replace(sample, others=sample.others | {GROUP: ()})
