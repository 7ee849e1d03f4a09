"""What only some vocabularies show: post-test probabilities, and the test against chance."""

from collections.abc import Iterator, Sequence

from fourfold.analysis.against_chance import against_chance
from fourfold.analysis.results import Evaluation, Model
from fourfold.language import Listing, Message, say
from fourfold.language.numbers import p_value
from fourfold.language.text import printable
from fourfold.language.voice import shown
from fourfold.present.document import Column, Section, Table, Text
from fourfold.present.summary.numerals import value_text, with_interval

# The probability of disease after a positive result is the PPV, and after a negative 1 − NPV.
_AFTER = {"positive": "precision", "negative": "false_omission_rate"}


def post_test(evaluation: Evaluation) -> Section:
    models = [model for model in evaluation.models if "prevalence" in model.metrics]
    if not (shown().post_test and models):
        return Section.of()
    columns = [Column("", [printable(m.name) for m in models])] * (len(evaluation.models) > 1)
    before = [value_text(model.metrics["prevalence"], "prevalence") for model in models]
    columns.append(Column(say("clinical.post_test.before"), before, is_numeric=True))
    for result, key in _AFTER.items():
        after = [with_interval(model.metrics[key], key) for model in models]
        columns.append(Column(say(f"clinical.post_test.{result}"), after))
    remarks = {
        "of_sample": evaluation.options.methods.prevalence is None,
        "chosen": any(model.optimism for model in models),
    }
    asides = [Text(say(f"clinical.post_test.{k}"), "aside") for k in remarks if remarks[k]]
    return Section.of(Table(columns), *asides, heading=say("clinical.post_test.title"))


def about_chance(models: Sequence[Model]) -> Iterator[str]:
    """One sentence with these models' p-values, if the vocabulary shows them."""
    results = []
    for model in models if shown().against_chance else ():
        if test := against_chance(model):
            form = "small_p" if test.p_value < 0.001 else "p"
            p = Message(f"clinical.chance.{form}", p=p_value(test.p_value))
            results.append(Message("result.figure", name=model.name, value=p) if models[1:] else p)
    if results:
        yield say("clinical.chance.tested", results=Listing(results, len(results)))


def caveats() -> list[str]:
    return list(filter(None, [say("clinical.caveat")]))
