"""The answer that a reader came for: which model is best, how good it is, and its threshold.

Every claim that one model is ahead rests on a comparison's ``winner``.
"""

import math
from collections.abc import Iterator, Sequence

from fourfold.analysis.comparing.baseline import NOT_TESTED
from fourfold.analysis.notes import looks_reversed
from fourfold.analysis.prevalence import values_in_use
from fourfold.analysis.results import Comparison, Evaluation, Model
from fourfold.analysis.standings import best_first, criterion, least_auc
from fourfold.analysis.thresholds.other import other_threshold
from fourfold.language import Listing, Message, Phrase, Quoted
from fourfold.language.numbers import count, given_percent, percent, percents
from fourfold.present.lacking import is_from_earlier_version
from fourfold.present.names import of_model
from fourfold.present.shown import MOST_MODELS_IN_FULL
from fourfold.present.summary.numerals import SIGNS
from fourfold.stats.registry import metric_name

# The words for an AUC whose whole interval lies above each of these.
_GRADES = {"very_well": 0.9, "well": 0.8, "fairly": 0.7, "above_chance": 0.5}
_MOST_NAMED = 3


class Standing:
    """The first of several models, and what the tests showed of it against each other one."""

    def __init__(self, evaluation: Evaluation) -> None:
        self.evaluation = evaluation
        self.best, *self.others = best_first(evaluation.models)
        self.key = criterion(evaluation.models)
        # Balanced accuracy is not tested, but is higher wherever both its parts are.
        deciding = {"roc_auc"} if self.key == "roc_auc" else {"recall", "specificity"}
        self.ahead: list[str] = []
        self.unclear: list[str] = []
        self.untested: list[str] = []
        self.reversed = [model.name for model in evaluation.models if looks_reversed(model)]
        for other in self.others:
            tests = [c for c in self._tests(other) if c.metric in deciding]
            if len(tests) < len(deciding):
                self.untested.append(other.name)
            elif all(c.winner == self.best.name for c in tests):
                self.ahead.append(other.name)
            elif not (looks_reversed(self.best) or looks_reversed(other)):  # which has no verdict
                self.unclear.append(other.name)

    def _tests(self, other: Model) -> list[Comparison]:
        pair = {self.best.name, other.name}
        own = (c for c in self.evaluation.comparisons if {c.a, c.b} == pair)
        return [c for c in own if c.test != NOT_TESTED and not math.isnan(c.p_adjusted)]

    def _won(self, winner: Model, other: Model) -> list[str]:
        """The metrics in which ``winner`` wins the comparison of the best with ``other``."""
        return [c.metric for c in self._tests(other) if c.winner == winner.name]

    def headline(self) -> Message:
        values = {"best": Quoted(self.best.name), "metric": metric_name(self.key)}
        value, second = (model.metrics[self.key].value for model in (self.best, self.others[0]))
        baseline = self.evaluation.baseline
        if math.isnan(value):
            return Message("answer.best.undefined", **values)
        if math.isclose(value, second, abs_tol=1e-9):
            return Message("answer.best.tied", **values, other=Quoted(self.others[0].name))
        if is_from_earlier_version(self.evaluation):  # which saved no winners
            return Message("answer.best.highest", **values)
        if len(self.ahead) == len(self.others):
            return Message("answer.best.clear", **values, others=self._names(self.ahead))
        if baseline and baseline.name in self.ahead:
            return Message("answer.best.over_baseline", **values, baseline=Quoted(baseline.name))
        if self.unclear:
            return Message("answer.best.unclear", **values)
        return Message(f"answer.best.{'untested' if self.untested else 'highest'}", **values)

    def details(self) -> Iterator[Message]:
        """Whom it beat and whom not, what else it wins against all, and where it loses."""
        is_defined = not math.isnan(self.best.metrics[self.key].value)
        if is_defined and not is_from_earlier_version(self.evaluation):
            yield from self._in_criterion()
            yield from self._in_other_metrics()
            yield from self._about_order()

    def _in_criterion(self) -> Iterator[Message]:
        what = Message(f"answer.in.{self.key}", metric=metric_name(self.key))
        if len(self.unclear) == len(self.others) > 1:
            yield Message("answer.lead.of_nobody", what=what)
        elif self.unclear:
            form = "partly" if self.ahead else "none"
            names = {"ahead": self._names(self.ahead), "others": self._names(self.unclear)}
            yield Message(f"answer.lead.{form}", what=what, **names)
        if self.untested:
            yield Message("answer.lead.untested", what=what, others=self._names(self.untested))
        if self.reversed:
            yield Message("verdicts.unclear.reversed", models=Listing(self.reversed, _MOST_NAMED))

    def _in_other_metrics(self) -> Iterator[Message]:
        tested = [other for other in self.others if self._tests(other)]
        wins = [self._won(self.best, other) for other in tested]
        everywhere = [k for k in (wins[0] if wins else ()) if all(k in won for won in wins)]
        if everywhere := [key for key in everywhere if key != self.key]:
            others = self._names([other.name for other in tested])
            yield Message("answer.lead.everywhere", others=others, metrics=_metrics(everywhere))
        losses = {other.name: lost for other in tested if (lost := self._won(other, other))}
        for name in list(losses)[:_MOST_NAMED]:
            yield Message("answer.lead.behind", other=Quoted(name), metrics=_metrics(losses[name]))
        if rest := list(losses)[_MOST_NAMED:]:
            yield Message("answer.lead.more_behind", others=self._names(rest))

    def _about_order(self) -> Iterator[Message]:
        models = self.evaluation.models
        if self.key != "roc_auc" and any(model.curves for model in models):
            yield Message("answer.lead.at_thresholds")
        if self.key != "roc_auc" and any(model.optimism for model in models):
            yield Message("answer.lead.held_out")
        if len(self.others) >= MOST_MODELS_IN_FULL:
            yield Message("answer.lead.luck", count=len(self.others) + 1)

    def _names(self, names: Sequence[str]) -> Message | Listing:
        if len(names) <= _MOST_NAMED:
            return Listing(names)
        form = "all" if len(names) == len(self.others) else "some"
        return Message(f"answer.others.{form}", count=len(names))


def _metrics(keys: Sequence[str]) -> Listing:
    return Listing([metric_name(key) for key in keys], len(keys))


def grade(model: Model, name: Phrase, picked_from: int = 1) -> Message | None:
    """How well the scores tell the classes apart, as far as the interval bears it out."""
    if (auc := model.metrics.get("roc_auc")) is None or math.isnan(auc.low):
        return None
    if looks_reversed(model):
        return Message("answer.grade.reversed", name=name)
    low = least_auc(model, picked_from)
    otherwise = "picked" if auc.low > _GRADES["above_chance"] else "unshown"
    word = next((word for word, least in _GRADES.items() if low > least), otherwise)
    return Message(f"answer.grade.{word}", name=name, count=picked_from)


def about_ranking(model: Model) -> Message | None:
    if (auc := model.metrics.get("roc_auc")) is None or math.isnan(auc.low):
        return None
    return Message("answer.ranks", share=percents(auc.value, auc.low, auc.high)[0])


def about_rates(model: Model) -> Message | None:
    """The headline of a model that has no ranking to speak of."""
    recall, fpr = (model.metrics[key].value for key in ("recall", "fpr"))
    if math.isnan(recall + fpr):
        return None
    return Message("answer.rates", missed=percent(1 - recall), alarms=percent(fpr))


def about_other_threshold(
    evaluation: Evaluation, model: Model, *, as_typed: bool = False
) -> Message | None:
    """What the best threshold in hindsight gives, where the one in use was not chosen."""
    if (found := other_threshold(model)) is None:
        return None
    if found.gain != "large":
        return Message(f"answer.threshold.{found.gain}")
    sign = found.point.decision_rule.sign
    now, then = model.counts.cells, found.point.counts.cells
    figures = {"fn": then.fn, "fp": then.fp, "fn_now": now.fn, "fp_now": now.fp}
    text = Message(
        f"answer.threshold.{'fewer_misses' if then.fn < now.fn else 'fewer_alarms'}",
        rule=sign if as_typed else SIGNS[sign],
        value=found.shown,
        **{name: count(float(figure)) for name, figure in figures.items()},
    )
    prevalence = model.inference.prevalence
    if model.counts.weighted:
        text = Message("answer.threshold.weighted", text=text)
    elif prevalence:
        text = Message("answer.threshold.observed", text=text)
    if prevalence:  # the sample's counts may show far fewer false alarms than there would be
        precision = percent(float(values_in_use(evaluation, "precision", found.point.counts)))
        figures_there = {"prevalence": given_percent(prevalence), "precision": precision}
        text = Message("answer.threshold.rescaled", text=text, **figures_there)
    return Message("answer.threshold.large", text=text)


def about_poor_default(evaluation: Evaluation, *, as_typed: bool) -> Iterator[str]:
    """A summary is short: only if the best model's default gets most of a class wrong."""
    best = best_first(evaluation.models)[0]
    is_poor = any(best.metrics[key].value < 0.5 for key in ("recall", "specificity"))
    if not (is_poor and best.threshold and best.threshold.chosen_by == "default"):
        return
    text = about_other_threshold(evaluation, best, as_typed=as_typed)
    if text and text.key == "answer.threshold.large":
        yield of_model(evaluation, best, text)
