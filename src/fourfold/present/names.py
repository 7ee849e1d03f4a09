"""An evaluation whose long model names are shortened alike in every table, chart and sentence."""

from collections.abc import Mapping
from dataclasses import replace

from fourfold.analysis.results import Evaluation, Model
from fourfold.language import Listing, Message, Quoted, say
from fourfold.language.shortening import LONGEST, ShortName, short_names
from fourfold.present.document import Section, Text


def with_short_names(evaluation: Evaluation, longest: int = LONGEST) -> Evaluation:
    """A model that is alone keeps its name, which crowds out no other."""
    names = [model.name for model in evaluation.models]
    changed = {short.full: short for short in short_names(names, longest) if short != short.full}
    if not changed or len(names) == 1:
        return evaluation

    def name(full: str) -> str:
        return changed.get(full, full)

    if baseline := evaluation.baseline:
        differences = tuple(replace(one, model=name(one.model)) for one in baseline.differences)
        baseline = replace(baseline, name=name(baseline.name), differences=differences)
    return replace(
        evaluation,
        models=tuple(replace(model, name=name(model.name)) for model in evaluation.models),
        comparisons=tuple(
            replace(c, a=name(c.a), b=name(c.b), winner=c.winner and name(c.winner))
            for c in evaluation.comparisons
        ),
        conclusions=tuple(_renamed(message, changed) for message in evaluation.conclusions),
        notes=tuple(
            replace(n, model=n.model and name(n.model), message=_renamed(n.message, changed))
            for n in evaluation.notes
        ),
        baseline=baseline,
    )


def _renamed(message: Message, names: Mapping[str, str]) -> Message:
    """An ``Option`` keeps the full name, which is the one to type."""

    def renamed(value: object) -> object:
        match value:
            case Message():
                return _renamed(value, names)
            case Listing():
                return replace(value, items=list(map(renamed, value.items)))
            case Quoted():
                return Quoted(renamed(value.value))
        return names.get(value, value) if isinstance(value, str) else value

    return Message(message.key, **{key: renamed(value) for key, value in message.values.items()})


def full_names(evaluation: Evaluation) -> Section:
    """What the short names stand for."""
    names = (model.name for model in evaluation.models)
    lines = [
        Text(say("result.of_model", model=name, text=name.full), "item")
        for name in names
        if isinstance(name, ShortName)
    ]
    return Section.of(*lines, heading=say("result.full_names"))


def of_model(evaluation: Evaluation, model: Model, text: Message) -> str:
    """``text``, after the model's name if there are several."""
    several = len(evaluation.models) > 1
    return say("result.of_model", model=model.name, text=text) if several else text.text()
