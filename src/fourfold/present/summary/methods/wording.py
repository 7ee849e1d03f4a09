"""What the parts of the methods paragraph share."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from fourfold.analysis.results import Estimate, Evaluation
from fourfold.language import Listing, say
from fourfold.stats.registry import metric_name

_MOST_LISTED = 20


@dataclass(frozen=True)
class Scope:
    """What a document shows of an evaluation. Its methods speak of nothing else."""

    metrics: Collection[str] | None = None  # None for all
    has_calibration: bool = True
    has_decision_curve: bool = True

    def __contains__(self, key: str) -> bool:
        return self.metrics is None or key in self.metrics

    def estimates(self, evaluation: Evaluation) -> Iterator[tuple[str, Estimate]]:
        for model in evaluation.models:
            yield from ((key, one) for key, one in model.metrics.items() if key in self)


def sentence(key: str, /, **values: object) -> str:
    return say(f"report.methods.{key}", **values)


def every(items: Collection[object]) -> Listing:
    """All of them, as far as a sentence can bear. The tables have the rest."""
    return Listing(list(items), _MOST_LISTED)


def named(keys: Collection[str]) -> Listing:
    return every([metric_name(key) for key in dict.fromkeys(keys)])


def has_effective_counts(evaluation: Evaluation) -> bool:
    """With weights or subjects, an exact method is given effective counts, and is exact no more."""
    return any(m.counts.weighted or m.inference.design.clustering for m in evaluation.models)
