"""What a study has to show, and what is assumed about it."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from fourfold.base.counts import ClassSums
from fourfold.stats.estimate import Methods

Aim = Literal["within", "above", "difference", "margin"]


class AssumedClusters(NamedTuple):
    """Subjects with several rows, all of one class."""

    size: float
    correlation: float | None  # of two rows' results. A pilot gives its design effect instead
    effect: float | None = None

    @property
    def textbook_effect(self) -> float:
        """1 + (size − 1) ρ"""
        return self.effect or 1 + (self.size - 1) * (self.correlation or 0)


@dataclass(frozen=True, kw_only=True)
class Request:
    """It counts subjects, which are the rows themselves unless there are ``clusters``."""

    metric: str
    value: float
    within: float | None = None
    above: float | None = None
    against: float | None = None
    margin: float | None = None
    power: float | None = None  # none only for an interval at the expected value
    correlation: float | None = None  # of the two scores. With none, each model has its own rows
    spread: float = 1  # for AUC: the positives' standard deviation over the negatives'
    prevalence: float | None = None
    flagged: float | None = None  # the share of the rows, where precision has a prevalence
    clusters: AssumedClusters | None = None
    dropout: float = 0
    methods: Methods

    @property
    def aim(self) -> Aim:
        if self.against is not None:
            return "difference" if self.margin is None else "margin"
        return "above" if self.within is None else "within"

    @property
    def is_auc(self) -> bool:
        return self.metric == "roc_auc"

    @property
    def is_paired(self) -> bool:
        return self.correlation is not None

    @property
    def groups(self) -> int:
        """How many separate samples there are."""
        return 2 if self.against is not None and not self.is_paired else 1

    @property
    def pair(self) -> tuple[float, float]:
        """The two models' values. A two-sided test has no direction, so the higher comes first."""
        assert self.against is not None
        if self.margin is None and self.value < self.against:
            return self.against, self.value
        return self.value, self.against

    @property
    def lead(self) -> float:
        """How far the expected difference lies above the one that is to be ruled out."""
        a, b = self.pair
        return a - b + (self.margin or 0)

    @property
    def size(self) -> float:
        """The rows of a subject."""
        return self.clusters.size if self.clusters else 1

    @property
    def classes(self) -> ClassSums[float]:
        """Each class's share of the rows. With no prevalence, only useful rows are collected."""
        chosen = {"recall": 1, "specificity": 0, "precision": self.value, "roc_auc": 0.5}
        positives = self.prevalence or chosen[self.metric]
        return ClassSums(positives, 1 - positives)

    @property
    def counted(self) -> float:
        """The share of the rows that are in a proportion's denominator."""
        if self.metric == "precision":
            return self.flagged or 1
        return self.classes.positives if self.metric == "recall" else self.classes.negatives

    @property
    def rarest(self) -> float:
        """The share of the rows in the smallest class that counts."""
        return min(self.classes.classes) if self.is_auc else self.counted
