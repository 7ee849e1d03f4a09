"""What a summary says of the costs: what they are, their total, and the saving."""

import math
from collections.abc import Iterator

from fourfold.analysis.estimates import WITHHELD_COST
from fourfold.analysis.results import Evaluation, Model
from fourfold.language import Message, Option, Quoted, say
from fourfold.language.numbers import given_percent, number
from fourfold.language.text import printable
from fourfold.present.document import Column, Numeral, Section, Table, asides

_FIGURES = ("total", "saving", "held_out_total", "held_out_saving")


def amount_text(amount: float | None) -> str:
    """Whole from 100 on, and otherwise with enough digits for any currency.

    >>> [amount_text(x) for x in (12345.6, -12.345, 7.0, 0.001234)]
    ['12,346', '-12.35', '7', '0.001234']
    """
    if amount is None or math.isnan(amount):
        return "" if amount is None else say("undefined.word")
    if abs(amount) >= 100:
        return Numeral.of(number(amount, 0), amount)
    return Numeral.of(f"{amount:z.4g}", amount, None)


def about_costs(evaluation: Evaluation) -> Iterator[str]:
    options = evaluation.options
    if (prices := options.prices) is None:
        return
    shown: dict[str, object] = {"cost_fp": f"{prices.fp:,.10g}", "cost_fn": f"{prices.fn:,.10g}"}
    for option, name in options.cost_columns.items():
        shown[option] = Message("money.own", name=Quoted(evaluation.data.columns.get(option, name)))
    yield say("result.costs", fp=shown["cost_fp"], fn=shown["cost_fn"])


def totals(evaluation: Evaluation) -> Section:
    found = {model.name: model.money for model in evaluation.models if model.money}
    if not found:
        return Section.of()
    columns = [Column("", list(map(printable, found)))] if len(evaluation.models) > 1 else []
    for figure in _FIGURES:
        cells = [amount_text(getattr(money, figure)) for money in found.values()]
        columns += [Column(say(f"money.heading.{figure}"), cells, is_numeric=True)] * any(cells)
    notes = [say("money.saving_means"), *_basis(evaluation)]
    if any(money.is_exposed and math.isnan(money.total) for money in found.values()):
        notes.append(_withheld())
    return Section.of(Table(columns), *asides(notes))


def _withheld() -> str:
    return say("money.not_saved", reason=WITHHELD_COST, option=Option("every_score", True))


def _basis(evaluation: Evaluation) -> Iterator[str]:
    if prevalence := evaluation.options.methods.prevalence:
        yield say("money.at_prevalence", prevalence=given_percent(prevalence))
    if any(model.counts.weighted for model in evaluation.models):
        yield say("money.weighted")


def findings(evaluation: Evaluation, model: Model) -> Iterator[str]:
    """For the report, in sentences."""
    if (money := model.money) is None or math.isnan(money.total):
        yield from [_withheld()] if money and money.is_exposed else []
        return

    def compared(total: float, saving: float) -> Message:
        form = "less" if saving > 0 else "more" if saving < 0 else "same"
        figures = {"total": amount_text(total), "saving": amount_text(abs(saving))}
        return Message(f"money.compared.{form}", **figures)

    sentences = [say("money.finding", figures=compared(money.total, money.saving))]
    if money.held_out_total is not None and money.held_out_saving is not None:
        figures = compared(money.held_out_total, money.held_out_saving)
        sentences.append(say("money.held_out", figures=figures))
    yield say("report.space").join([*sentences, *_basis(evaluation)])
