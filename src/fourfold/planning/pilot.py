"""What a pilot says about the study to come."""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from fourfold.analysis.comparing.pairs import without_bootstrap
from fourfold.analysis.options import find_model
from fourfold.analysis.results import Model
from fourfold.base.arrays import Array, Numeric
from fourfold.base.bisection import bisect
from fourfold.base.counts import ClassSums
from fourfold.core.definitions import COUNT_METRICS
from fourfold.language import InputError, Option, Placeholder, Quoted
from fourfold.language.numbers import number
from fourfold.language.terms import term_name
from fourfold.language.voice import current_language
from fourfold.planning.normal_scores import auc_covariance, score_correlation
from fourfold.planning.request import AssumedClusters, Request
from fourfold.present.records.loading import load
from fourfold.present.result import Result
from fourfold.stats.proportions import z_of
from fourfold.stats.scores.smooth import variance_factor

_WIDEST = 5  # times the other class's standard deviation


@dataclass(frozen=True)
class Pilot:
    result: Result
    model: Model
    other: Model | None  # the one that it is to be compared with

    @classmethod
    def of(cls, pilot: object, model: str | None, against: object) -> "Pilot":
        """From a result or its file, with the names that the user gave."""
        if isinstance(pilot, str | os.PathLike):
            pilot = load(pilot, lang=current_language())
        if not isinstance(pilot, Result):
            raise InputError("plan.error.not_a_pilot", kind=type(pilot).__name__)
        result = replace(pilot, lang=current_language())
        names, other = [one.name for one in result.models], None
        if isinstance(against, str):
            other = result.model(find_model(against, names, "against"))
            if model is None and len(names) == 2:
                model = names[1 - names.index(other.name)]
        if (own := result.model(model)) is other:
            raise InputError("plan.error.itself", option=Option("against"), model=Quoted(own.name))
        return cls(result, own, other)

    def __post_init__(self) -> None:
        for model in self._models:
            if model.confusion is None:
                raise InputError("plan.error.no_rows")
            if model.counts.weighted:
                raise InputError("plan.error.weighted")

    @property
    def _models(self) -> list[Model]:
        return [self.model, self.other] if self.other else [self.model]

    @property
    def _samples(self) -> list[Model]:
        """One model for each separate set of rows."""
        return [self.model] if self.is_paired else self._models

    @property
    def rows(self) -> int:
        return sum(model.rows or 0 for model in self._samples)

    @property
    def prevalence(self) -> float | None:
        share = float(COUNT_METRICS["prevalence"](self.model.counts.cells))
        return share if 0 < share < 1 else None

    @property
    def is_paired(self) -> bool:
        return self.other is not None and self.result.data.rows is not None

    def rate(self, key: str, model: Model) -> float:
        """A metric as it is expected on new rows, without the gain from choosing the threshold."""
        if key in COUNT_METRICS:
            return float(COUNT_METRICS[key](model.expected_counts.cells))
        return self.result.metric(key, model.name).value

    def value(self, key: str, model: Model | None = None) -> float:
        """The same, if a plan can rest on it."""
        model = model or self.model
        if 0 < (value := self.rate(key, model)) < 1:
            return value
        option = Option(key if model is self.model else "against", Placeholder("VALUE"))
        details = {"metric": term_name(key), "model": Quoted(model.name), "option": option}
        if math.isnan(value):
            raise InputError("plan.error.undefined", **details)
        raise InputError("plan.error.perfect", **details, value=number(value, 0))

    def filled_in(
        self, values: Mapping[str, float], key: str, prevalence: float | None
    ) -> dict[str, float]:
        """The values that were given, and the pilot's for the rest."""
        value = values.get(key) or self.value(key)
        if key != "precision":
            return {key: value}
        recall = self.rate("recall", self.model)
        if prevalence and key not in values:  # Bayes' rule
            false_alarms = (1 - prevalence) * (1 - self.rate("specificity", self.model))
            value = prevalence * recall / (prevalence * recall + false_alarms)
        return {**({"recall": recall} if len(values) < 2 else {}), **values, key: value}

    def clusters(self, key: str) -> AssumedClusters | None:
        subjects, inference = self.result.data.clusters, self.model.inference
        clustering = inference.design.clustering
        if not subjects or clustering is None or subjects >= self.rows:
            return None
        effect = inference.design.of_score(key).ratio
        if key in COUNT_METRICS:
            effect = clustering.effect_at(COUNT_METRICS[key], self.model.counts).ratio
        return AssumedClusters(self.rows / subjects, None, max(float(effect), 1))

    def spread(self) -> float:
        """The ratio of the classes' spreads that gives AUC the variance that the pilot found.

        Only a wider smaller class is considered, since that is what takes more rows.
        """
        if not (curves := self.model.curves) or not 0 < curves.auc.value < 1:
            return 1
        value, variance, m, n, _ = curves.auc
        sign = 1 if m <= n else -1

        def modelled(wider: Numeric) -> Array:
            return auc_covariance(value, value, 1, ClassSums(m, n), float(wider) ** sign)

        factor = variance_factor(variance, modelled(1), np.minimum(m, n) * value * (1 - value), 1)
        found = factor * modelled(1)
        return round(float(bisect(lambda wider: modelled(wider) < found, 1, _WIDEST)) ** sign, 2)

    def correlation(self, key: str) -> float:
        """Of the two scores: the one that gives the difference the interval that the pilot found.

        MOVER's distance d² = (1 − r)(x² + y²) + r gap² is solved for the estimates' correlation r.
        """
        names = {model.name for model in self._models}
        found = [c for c in self.result.comparisons if {c.a, c.b} == names and c.metric == key]
        unknown = InputError(
            "plan.error.no_correlation", option=Option("correlation", Placeholder("VALUE"))
        )
        if not found or found[0].rows is not None:
            raise unknown
        difference, a, b = found[0].difference, *map(self.result.model, (found[0].a, found[0].b))
        first, second = (without_bootstrap(m, self.result.options).metrics[key] for m in (a, b))
        x, y = first.value - first.low, second.high - second.value
        gap = x - y
        if key == "roc_auc" and a.curves and b.curves:
            errors = math.sqrt(a.curves.auc.variance), math.sqrt(b.curves.auc.variance)
            gap = z_of(a.inference.tail) * (errors[0] - errors[1])
        shared, most = x * x + y * y - (difference.value - difference.low) ** 2, x * x + y * y
        if math.isnan(shared) or most <= gap**2 or {first.value, second.value} & {0, 1}:
            raise unknown
        of_results = shared / (most - gap**2)
        return min(score_correlation(of_results, first.value, second.value, key == "roc_auc"), 0.99)

    def subjects_held(self, request: Request) -> list[float]:
        """For each group of the study, as many of its subjects as the pilot's rows are worth.

        Where the study has another prevalence, the class that the pilot is shortest of decides.
        """
        held = [0.0] * request.groups
        if request.is_paired and not self.is_paired:  # those rows lack the other model's results
            return held
        for place, model in enumerate(self._samples):
            tp, fp, fn, tn = map(float, model.counts.cells)
            if request.is_auc:
                positives, negatives = request.classes.classes
                rows = min((tp + fn) / positives, (fp + tn) / negatives)
            else:
                denominator = COUNT_METRICS[request.metric].denominator
                rows = float(model.counts.cells.total(denominator)) / request.counted
            held[place] = rows / request.size
        return held
