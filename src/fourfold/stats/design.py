"""The sampling design: how the rows were drawn, and so how far another sample could differ.

Every interval, test and promise starts from the effective rows and the variance of independent
rows. Clusters then multiply that variance by a design effect.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from fourfold.base.counts import Counts
from fourfold.core.definitions import CountMetric, Metric
from fourfold.stats.clustering import Clustering
from fourfold.stats.effects import NO_EFFECT, DesignEffect

_CLUSTERED = "+clusters"


@dataclass(frozen=True)
class Design:
    """With no ``clustering`` each row was drawn by itself, so Σw has a variance of about Σw²."""

    clustering: Clustering | None = None

    def of_score(self, metric: Metric | str) -> DesignEffect:
        """The design effect of a score metric, or of the one with this key."""
        key = metric if isinstance(metric, str) else metric.key
        return self.clustering.scores.get(key, NO_EFFECT) if self.clustering else NO_EFFECT

    def with_scores(self, effects: Mapping[str, DesignEffect]) -> "Design":
        return Design(replace(self.clustering or Clustering(), scores=effects))

    def effective(
        self, metric: CountMetric, counts: Counts, tail: float, prevalence: float | None
    ) -> Counts:
        """As many independent rows as would say as much about the metric, at this error rate."""
        if self.clustering is None:
            return counts
        (inflation,) = self.clustering.inflations([metric], counts, tail, prevalence)
        return counts.map(lambda cell: cell / inflation)

    def named(self, method: str) -> str:
        """The name of an interval or a test under this design."""
        if self.clustering is None or method in ("given", "obuchowski") or _CLUSTERED in method:
            return method
        return method + _CLUSTERED
