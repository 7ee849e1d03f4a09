"""What an evaluation found. Results are frozen, and round nothing.

They hold no ids and no row order, but they do hold scores with their labels: all of them, in a
small sample. ``coarse.py`` makes the copy that is saved.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from fourfold.analysis.bands import Band
from fourfold.analysis.comparing.baseline import Baseline
from fourfold.analysis.flow import Data, Indeterminate
from fourfold.analysis.groups.breakdown import BetweenGroups, Breakdown, Group
from fourfold.analysis.matrix import ConfusionMatrix
from fourfold.analysis.options import Options
from fourfold.analysis.thresholds.coded_rules import flags_of
from fourfold.analysis.thresholds.derivation import Derivation
from fourfold.base.arrays import ColumnLike, Mask
from fourfold.base.counts import Counts
from fourfold.core.decision_rule import DecisionRule
from fourfold.inputs.limits import Limit
from fourfold.language import Message, Phrase, speaking
from fourfold.language.choices import Choice
from fourfold.language.messages import Worded
from fourfold.language.voice import current_voice
from fourfold.stats.benefit import DecisionCurve, Gains
from fourfold.stats.calibration import Bins, CalibrationCurve
from fourfold.stats.choice import Point
from fourfold.stats.estimate import Estimate, Inference
from fourfold.stats.grid import Grid
from fourfold.stats.recalibration import Certain
from fourfold.stats.resampling.optimism import Optimism
from fourfold.stats.scores.metric import ScoreEstimate, ValueAndVariance
from fourfold.stats.thinning import ThinnedCurve

__all__ = ["Data", "Estimate"]  # for the pages, which import no statistics


@dataclass(frozen=True)
class Money:
    """What the mistakes cost in all, and how much less that is than flagging nothing would."""

    total: float
    saving: float
    # What to expect of as many new rows, if these chose the threshold:
    held_out_total: float | None = None
    held_out_saving: float | None = None
    held_out_groups: tuple[tuple[float, ...], ...] = field(default=(), repr=False)  # per row
    # Where the costs rest on the amounts of so few rows that a saved result leaves them out:
    is_exposed: bool = field(default=False, repr=False)
    exposed_groups: tuple[tuple[int, ...], ...] = field(default=(), repr=False)  # by breakdown


@dataclass(frozen=True, kw_only=True, repr=False)
class Threshold:
    """Where a model draws the line, why there, and what follows.

    A row is predicted positive where ``score rule value``. The rule is ``>=``, or ``<=`` if lower
    is positive. It is strict only if it was given so, flags nothing, or stands at a limit: > 400.
    """

    value: float
    rule: str
    text: str  # a short number that gives the same counts
    chosen_by: str  # "default", "given", "youden", "maximize", "require" or "cost"
    reason: Phrase
    confusion: ConfusionMatrix
    metrics: Mapping[str, Estimate]
    # Only where the score is in grades:
    grade: str | None = None  # the threshold in the user's words
    grades: Mapping[str, float] | None = None  # the number of each
    limits: tuple[Limit, ...] = ()  # those that some results lay beyond
    money: Money | None = None  # if there are costs
    # Only where it was chosen from the data:
    held_out: Mapping[str, float] | None = None  # the metrics to expect on new rows
    optimism: Optimism | None = None
    resampled: tuple[float, ...] | None = None  # how far it moves between resamples
    as_observed: "Threshold | None" = None  # the one that meets the conditions with no margin
    chosen_on: str | None = None  # the condition that selected the rows that chose it
    required: tuple[str, ...] = ()  # the conditions that ``choose_threshold`` had it meet

    @property
    def decision_rule(self) -> DecisionRule:
        return DecisionRule(self.value, self.rule)

    @property
    def shown(self) -> str:
        """What follows the rule when it is printed."""
        return self.text if self.grade is None else self.grade

    @property
    def description(self) -> str:
        """The reason, by its name in the JSON."""
        return str(self.reason)

    def predict(self, y_score: ColumnLike) -> Mask:
        """Which of these scores are predicted positive. A missing score is an error."""
        return flags_of(self.decision_rule, y_score, self.grades or {})

    def __repr__(self) -> str:
        return f"<Threshold {self.rule} {self.shown}: {self.reason}>"


@dataclass(frozen=True, eq=False, repr=False)
class Calibration:
    """Whether the scores can be read as probabilities. Ideally the intercept is 0, the slope 1."""

    bins: Bins
    curve: CalibrationCurve
    error: float  # the mean gap between predicted and observed
    intercept: Estimate
    slope: Estimate
    certain: tuple[Certain, ...]  # the rows at 0 and at 1, which the intercept and slope leave out

    @property
    def is_often_wrong_when_certain(self) -> bool:
        return any(end.often_wrong for end in self.certain)

    def __repr__(self) -> str:
        fit = f"intercept {self.intercept:.3g}, slope {self.slope:.3g}"
        return f"<Calibration: error {self.error:.3g}, {fit}>"


@dataclass(frozen=True, eq=False, repr=False)
class Curves:
    """What the scores give beyond single numbers."""

    thinned: ThinnedCurve
    landmarks: Mapping[str, Point]  # thresholds of note: "youden", "f1" and perhaps "default"
    distinct_scores: int
    auc: ValueAndVariance
    score_estimates: Mapping[str, ScoreEstimate]  # what comparisons use: without the bootstrap
    gains: Gains | None = None
    calibration: Calibration | None = None
    decision: DecisionCurve | None = None
    at_round_numbers: ThinnedCurve | None = None  # what the grid of a saved result is chosen from
    grid: Grid | None = None  # only in a coarse copy, where it replaces every other threshold

    def __repr__(self) -> str:
        return f"<Curves of {self.distinct_scores:,} distinct scores>"


@dataclass(frozen=True)
class TruePrevalence:
    """The real rate of positives among other ``rows``, of which the model ``flagged`` some."""

    flagged: int
    rows: int
    estimate: Estimate


@dataclass(frozen=True, kw_only=True, eq=False)
class Model:
    """One classifier's results."""

    name: str
    counts: Counts = field(repr=False)  # for a model known by its rates, the shares of one row
    confusion: ConfusionMatrix | None
    metrics: Mapping[str, Estimate] = field(repr=False)
    inference: Inference = field(repr=False)  # what gives intervals once the rows are gone
    threshold: Threshold | None = None
    curves: Curves | None = field(default=None, repr=False)
    breakdowns: tuple[Breakdown, ...] = field(default=(), repr=False)
    derivation: Derivation | None = field(default=None, repr=False)  # then these rows validate it
    bands: tuple[Band, ...] = field(default=(), repr=False)  # from the lowest scores up
    money: Money | None = field(default=None, repr=False)  # if there are costs and counts
    true_prevalence: TruePrevalence | None = field(default=None, repr=False)  # from --flagged
    lang: str = field(default="en", repr=False)  # of the groups, which are made only when asked for
    terms: str = field(default="ml", repr=False)  # likewise

    @property
    def rows(self) -> int | None:
        """How many rows this model was judged on."""
        return None if self.confusion is None else self.confusion.row_totals.rows

    @property
    def missing(self) -> int:
        """The rows with a truth in which it had no value, under ``drop_missing="each"``."""
        return 0 if self.confusion is None else self.confusion.row_totals.gaps.missing

    @property
    def indeterminate(self) -> Indeterminate | None:
        return None if self.confusion is None else Indeterminate.of(self.confusion)

    @property
    def groups(self) -> list[Group]:
        with speaking(None, self.terms):
            return [group.worded(self.lang) for breakdown in self.breakdowns for group in breakdown]

    @property
    def between_groups(self) -> list[BetweenGroups]:
        found = (one for breakdown in self.breakdowns for one in breakdown.between)
        with speaking(None, self.terms):
            return [replace(one, gap=one.gap.worded(self.lang)) for one in found]

    @property
    def optimism(self) -> Optimism | None:
        """``None`` unless the threshold was chosen from the data."""
        return self.threshold.optimism if self.threshold else None

    @property
    def expected_counts(self) -> Counts:
        """The matrix to expect on new rows."""
        if self.optimism is None:
            return self.counts
        return self.optimism.removed_from(self.counts)

    @property
    def lower_is_positive(self) -> bool:
        return self.threshold is not None and self.threshold.rule[0] == "<"


@dataclass(frozen=True, repr=False)
class Comparison:
    """Model ``a`` minus model ``b`` in one metric. An undefined p-value is NaN."""

    a: str
    b: str
    metric: str
    paired: bool
    difference: Estimate
    test: str
    p_value: float
    p_adjusted: float  # for all the tests that the verdicts of one result rest on
    winner: str | None = None  # the model that a verdict names
    rows: int | None = None  # those that the two share, if either has others too
    non_inferior: bool | None = None  # with a margin, whether that is shown. False is not "worse"

    @property
    def base_test(self) -> str:
        """The test without its corrections: ``delong`` for ``delong+clusters``."""
        return self.test.partition("+")[0]

    def __repr__(self) -> str:
        return (
            f"<Comparison of {self.metric}, {self.a!r} - {self.b!r}: {self.difference},"
            f" p_adjusted={self.p_adjusted:.3g}, winner={self.winner!r}>"
        )


@dataclass(frozen=True, repr=False)
class Note:
    """Something to know before trusting the numbers. docs/reference.md lists the codes."""

    code: str
    message: Message
    model: str | None = None
    text: str = field(default="", compare=False)  # a ``Result`` words it, in its own language

    @property
    def choices(self) -> tuple[Choice, ...]:
        """The options that it advises, as ``InputError.choices`` has them."""
        from fourfold.language.questions import choices_in

        voice = self.text.voice if isinstance(self.text, Worded) else current_voice()
        return choices_in(self.message, voice, self.model)

    def __str__(self) -> str:
        return self.text or self.message.text()

    def __repr__(self) -> str:
        return f"<Note {self.code}: {str(self)[:60]}...>"


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Evaluation:
    """All that was found, in no language. A ``Result`` shows it, and a record saves it."""

    data: Data
    options: Options
    models: tuple[Model, ...]
    comparisons: tuple[Comparison, ...] = ()
    conclusions: tuple[Message, ...] = ()
    notes: tuple[Note, ...] = ()
    baseline: Baseline | None = None
    is_coarse: bool = False  # whether this is a copy for saving, which describes no individual
