"""The design effect that the analysis will find in a study, and how it varies between samples."""

from typing import NamedTuple

import numpy as np

from fourfold.base.arrays import Array
from fourfold.planning.normal_scores import ResidualShape, residuals
from fourfold.planning.request import Request
from fourfold.stats.effects import (
    NO_EFFECT,
    ClusterSizes,
    DesignEffect,
    ResidualSquares,
    design_effect,
    trust_in,
)


class ExpectedEffect(NamedTuple):
    """For one estimate, where every subject has ``size`` rows."""

    residuals: ResidualShape
    size: float
    subjects: tuple[Array, ...]  # in each class that counts

    @classmethod
    def of(
        cls, request: Request, subjects: tuple[Array, ...], a: float, b: float | None = None
    ) -> "ExpectedEffect":
        """Of a model with the value ``a``, or of its difference from ``b`` on the same rows."""
        return cls(residuals(request, a, b), request.size, subjects)

    @property
    def effective_subjects(self) -> Array:
        """Among how many the variance is spread, if a class of k holds a part 1/k of it."""
        parts = [1 / k for k in self.subjects]
        return np.asarray(sum(parts) ** 2 / sum(part**3 for part in parts))

    @property
    def _informative(self) -> Array:
        """Among how many the squared residuals are spread."""
        unevenness = (self.residuals.kurtosis - 1) * self.residuals.effect / self.size
        informative: Array = 1 + (self.effective_subjects - 1) / (1 + unevenness)
        return informative

    def used(self, observed: Array | None = None) -> DesignEffect:
        """The one that the analysis will use, which leans towards a usual value in few subjects.

        The sample shows the true one, unless another is ``observed``.
        """
        if (size := self.size) == 1:
            return NO_EFFECT
        samples = [ClusterSizes(k * size, k * size, k * size**2) for k in self.subjects]
        seen = np.array(self.residuals.effect) if observed is None else observed
        squares = ResidualSquares(seen, np.array(1), self._informative)
        return design_effect(squares, samples, ClusterSizes(*np.sum(samples, axis=0)))

    @property
    def log_variance_observed(self) -> Array:
        """The variance of the observed effect's logarithm.

        In K subjects of normal rows it is 2 (1 − 1/size) (1 − ρ)² / K.
        """
        within = self.residuals.correlation_within(self.size)
        return 2 * (1 - 1 / self.size) * (1 - within) ** 2 / self._informative

    @property
    def log_variance_used(self) -> Array:
        """The same for the effect that the analysis will use."""
        variance: Array = trust_in(self._informative) ** 2 * self.log_variance_observed
        return variance
