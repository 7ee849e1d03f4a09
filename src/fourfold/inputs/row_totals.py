"""What is known of the rows behind a matrix or a sweep."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field

from fourfold.base.counts import ClassSums
from fourfold.inputs.coding import Coding
from fourfold.inputs.label_rule import LabelRule
from fourfold.inputs.labels import in_text_order, label_key
from fourfold.language import InputError, Message, Quoted

_NO_ROWS = ClassSums(0, 0)


@dataclass(frozen=True, slots=True)
class Gaps:
    """The rows that have a truth, but no usable value of one model. Batches add up."""

    missing: int = 0
    indeterminate: ClassSums[int] = _NO_ROWS
    indeterminate_mass: ClassSums[float] = _NO_ROWS  # the same rows, with their weights

    def __add__(self, other: "Gaps") -> "Gaps":
        return Gaps(
            self.missing + other.missing,
            self.indeterminate + other.indeterminate,
            self.indeterminate_mass + other.indeterminate_mass,
        )


NO_GAPS = Gaps()


@dataclass(frozen=True, slots=True)
class RowTotals:
    """Row totals include frequencies but never weights. Batches add up, and are checked again."""

    positives: int = 0
    negatives: int = 0
    dropped: int = 0
    pos_label: object = None  # None if no row or argument has named it
    labels: Mapping[Hashable, object] = field(default_factory=dict)  # a few of those seen, by key
    one_vs_rest: bool = False
    rest: tuple[object, ...] = ()  # with one_vs_rest, all the labels counted as negative
    # Beside ``dropped``, which had a missing value, the rows that no model was judged on:
    indeterminate: int = 0
    zero_weight: int = 0
    recoverable: int = 0  # those of ``dropped`` that ``drop_missing="each"`` would use
    without_truth: int = 0  # those of ``dropped`` that have no truth
    remarks: tuple[Message, ...] = ()  # how the predictions were paired with the truth
    codings: Mapping[int, Coding] = field(default_factory=dict)  # of the scores in words, by place
    gaps: Gaps = NO_GAPS  # in the totals of one model
    models: "Mapping[int, RowTotals]" = field(default_factory=dict)  # of those with gaps, by place

    @property
    def rows(self) -> int:
        return self.positives + self.negatives

    def of_model(self, place: int) -> "RowTotals":
        """The totals of one model's own rows. The scores come before the predictions."""
        return self.models.get(place, self)

    def __add__(self, other: "RowTotals") -> "RowTotals":
        named = [one.pos_label for one in (self, other) if one.pos_label is not None]
        if len(set(map(label_key, named))) > 1:
            raise unlike("pos_label", *named)
        rule = LabelRule(
            pos_label=next(iter(named), None), one_vs_rest=self.one_vs_rest or other.one_vs_rest
        )
        labels = dict(list({**self.labels, **other.labels}.items())[:3])
        rule.check_count("y_true", labels)
        return RowTotals(
            positives=self.positives + other.positives,
            negatives=self.negatives + other.negatives,
            dropped=self.dropped + other.dropped,
            without_truth=self.without_truth + other.without_truth,
            pos_label=rule.pos_label,
            labels=labels,
            one_vs_rest=rule.one_vs_rest,
            rest=in_text_order({*self.rest, *other.rest}),
            remarks=tuple(dict.fromkeys([*self.remarks, *other.remarks])),
            indeterminate=self.indeterminate + other.indeterminate,
            zero_weight=self.zero_weight + other.zero_weight,
            gaps=self.gaps if other.gaps is NO_GAPS else self.gaps + other.gaps,
        )


def unlike(aspect: str, a: object, b: object) -> InputError:
    """The error for adding up things that differ in this aspect."""
    what = Message(f"input.aspect.{aspect}")
    return InputError("input.cannot_merge", aspect=what, a=Quoted(a), b=Quoted(b))
