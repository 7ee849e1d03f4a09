"""Which label is the positive class. It is never guessed from sort order."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass
from typing import ClassVar

from fourfold.base.arrays import Mask
from fourfold.inputs.answers import (
    indeterminate_offered,
    names_a_condition,
    sounds_indeterminate,
)
from fourfold.inputs.columns import Categories, Title
from fourfold.inputs.labels import (
    SOME_LABEL,
    Labels,
    are_continuous,
    label_key,
    listed_labels,
    opposite_label,
    says_positive,
    shown_label,
    speak_for_themselves,
)
from fourfold.inputs.word_lists import listed_under
from fourfold.language import InputError, Message, Option, Placeholder, Quoted

_NO_ANSWER = Option("indeterminate", Placeholder("VALUE"))


@dataclass(frozen=True, kw_only=True)
class LabelRule:
    """Tells the classes apart label by label, so that every batch of rows gets the same answer.

    The ``check`` methods then confirm, on all the labels seen, that the rule made sense.
    """

    pos_label: object = None
    one_vs_rest: bool = False
    pred_positive: object = None  # the predictions' own positive label, if they have another
    has_options: ClassVar[bool] = True  # whether a message may advise them

    def is_positive(self, value: object) -> bool:
        if self.pos_label is None:
            return bool(says_positive(value))
        return label_key(value) == label_key(self.pos_label)

    def positive_rows(self, truth: Categories) -> Mask:
        return truth.rows_with([self.is_positive(value) for value in truth.values])

    def predicts_positive(self, value: object) -> bool:
        """Like ``is_positive``, but 0/1 predictions may answer yes/no labels."""
        if self.pred_positive is not None:
            return label_key(value) == label_key(self.pred_positive)
        if self.pos_label is None:
            return self.is_positive(value)
        if self._result_pair([label_key(value)]):
            return bool(says_positive(value))
        if self.one_vs_rest:
            return self.is_positive(value)
        in_words = any(isinstance(label_key(v), str) for v in (value, self.pos_label))
        side = says_positive(self.pos_label) if in_words else None
        return self.is_positive(value) or (side is not None and says_positive(value) == side)

    def _result_pair(self, keys: Collection[Hashable]) -> list[str] | None:
        """The words of a test, such as 陽性 and 陰性, if they can only speak of the positive class.

        Were that 良性, or a name that says nothing, 陽性 might mean either class.
        """
        if not keys or not all(isinstance(key, str) for key in keys):
            return None
        if not names_a_condition(label_key(self.pos_label)):
            return None
        pairs = listed_under("laboratory", "words", "results")  # the positive word comes first
        return next((pair for pair in pairs if set(keys) <= set(pair)), None)

    def _refuse_indeterminate(self, what: Title, labels: Labels, truth: Labels) -> None:
        """Stop at a result such as 判定不能, unless it is plainly meant as a class."""
        if not self.has_options:
            return
        for key in filter(sounds_indeterminate, labels):
            others = labels.keys() - {key}
            is_one_of_two = len(others) <= 1 and all(says_positive(k) is None for k in others)
            if key in truth or key in map(label_key, (self.pos_label, self.pred_positive)):
                continue
            if sounds_indeterminate(key, may_be_class=is_one_of_two):
                value = shown_label(labels[key])
                problem = Message("laboratory.has_label", what=what, value=Quoted(value))
                raise InputError.of(indeterminate_offered(problem, value))

    def check_count(self, what: Title, labels: Labels, column: str = "y_true") -> None:
        if len(labels) <= 2 or (self.one_vs_rest and self.pos_label is not None):
            return
        if are_continuous(labels):
            raise InputError("input.continuous_labels", what=what, labels=listed_labels(labels))
        if not self.has_options:
            raise InputError("input.multi_class", what=what, labels=listed_labels(labels))
        raise self._too_many(what, labels, column)

    def _too_many(self, what: Title, labels: Labels, column: str) -> InputError:
        """A third label may be a class, or stand for "unknown", which must not become negative."""
        words: Labels = {key: label for key, label in labels.items() if isinstance(key, str)}
        numbers = labels.keys() - words.keys()
        # A number may be a real value of another column.
        unknown = Option("missing", Placeholder(f"{column}=VALUE" if numbers else "VALUE"))
        if numbers in ({0, 1}, {-1, 1}):
            option = Option("missing", Placeholder("VALUE"))
            return InputError(
                "input.stray_labels", what=what, labels=listed_labels(words), option=option
            )
        return InputError(
            "input.too_many_labels",
            what=what,
            labels=listed_labels(labels),
            unknown=unknown,
            positive=Option("pos_label", SOME_LABEL if self.pos_label is None else self.pos_label),
            option=Option("one_vs_rest", True),
        )

    def check_truth(self, what: Title, labels: Labels, column: str) -> None:
        self._refuse_indeterminate(what, labels, {})
        self.check_count(what, labels, column)
        if self.pos_label is None and not speak_for_themselves(labels):
            key = "input.which_positive" if len(labels) > 1 else "input.which_positive_of_one"
            option = Option("pos_label", SOME_LABEL)
            raise InputError(key, what=what, labels=listed_labels(labels), option=option)
        if self.pos_label is not None and len(labels) > 1:
            _check_present(what, labels, self.pos_label, "pos_label")

    def check_predictions(
        self, what: Title, labels: Labels, truth: Labels, *, is_batch: bool
    ) -> None:
        """With ``is_batch``, later rows may bring more labels."""
        self._refuse_indeterminate(what, labels, truth)
        if self.pred_positive is not None:
            self._check_named_predictions(what, labels, is_batch)
        elif self._result_pair(labels) and not any(map(says_positive, truth)):
            return
        elif self._is_ambiguous(labels, truth):
            raise self._mismatch("input.ambiguous_predictions", what, labels, truth)
        # Among many classes, a few rows may well predict none of those that they have.
        elif not (is_batch and self.one_vs_rest) and not self._matches(labels, truth):
            raise self._mismatch("input.foreign_predictions", what, labels, truth)
        elif not is_batch and len(truth) <= 2 and (strays := self._strays(labels, truth)):
            raise InputError(
                "laboratory.no_class",
                what=what,
                labels=listed_labels(strays),
                truth=listed_labels(truth),
                option=_NO_ANSWER,
                confirm=Option("pred_positive", self.pos_label),
            )

    def _strays(self, labels: Labels, truth: Labels) -> Labels:
        """With ``one_vs_rest``, predictions of no true class: rare classes, or no answers."""
        if not self.one_vs_rest or self.pos_label is None:
            return {}
        known = {*truth, label_key(self.pos_label)}
        return {key: label for key, label in labels.items() if key not in known}

    def remark_on(self, what: Title, labels: Labels, truth: Labels) -> Message | None:
        """How checked predictions were understood, if the true labels do not show it."""
        if self.pred_positive is not None:
            return None
        if (pair := self._result_pair(labels)) and labels.keys() - truth.keys():
            positive, negative = (Quoted(shown_label(labels.get(word, word))) for word in pair)
            words = {"positive": positive, "negative": negative}
            return Message("laboratory.paired", what=what, label=Quoted(self.pos_label), **words)
        if strays := self._strays(labels, truth):
            found = listed_labels(strays)
            return Message("laboratory.no_class_remark", what=what, labels=found, option=_NO_ANSWER)
        return None

    def _check_named_predictions(self, what: Title, labels: Labels, is_batch: bool) -> None:
        if len(labels) > 2 and not self.one_vs_rest:
            raise InputError(
                "input.three_answers", what=what, labels=listed_labels(labels), option=_NO_ANSWER
            )
        may_come_later = len(labels) < 2 or (is_batch and self.one_vs_rest)
        if not may_come_later:
            _check_present(what, labels, self.pred_positive, "pred_positive")

    def _is_ambiguous(self, labels: Labels, truth: Labels) -> bool:
        """Whether the predictions have two readings that flag different rows."""
        if not (speak_for_themselves(labels) and labels):
            return False
        if self.one_vs_rest or not speak_for_themselves(truth):
            # 1 may be the class of that number, or say "yes, the positive class".
            are_answers = any(isinstance(shown_label(v), bool) for v in labels.values())
            are_answers |= len(truth) > 2 and not any(isinstance(key, str) for key in labels)
            return are_answers and any(says_positive(k) != self.is_positive(k) for k in labels)
        if self.pos_label is not None and label_key(self.pos_label) in (0, -1):
            # "Yes" may mean the label 1, or say "yes, the positive class".
            in_words = any(isinstance(shown_label(v), bool | str) for v in labels.values())
            in_numbers = all(type(shown_label(label)) is int for label in truth.values())
            if in_words and in_numbers:
                return True
        # Beside 0, 1 is positive. Beside -1 it is too, except to an outlier detector.
        for ours, theirs in ((labels, truth), (truth, labels)):
            if -1 in ours and theirs.keys() - {-1, 1}:
                return True
        return False

    def _matches(self, labels: Labels, truth: Labels) -> bool:
        named = set() if self.pos_label is None else {label_key(self.pos_label)}
        known = truth.keys() | named
        foreign = labels.keys() - known
        if self.one_vs_rest:
            # A "positive" among foreign labels must not be counted as negative.
            overlooked = any(says_positive(key) for key in foreign if isinstance(key, str))
            overlooked |= any(self.predicts_positive(key) for key in labels.keys() - named)
            return not overlooked and (not foreign or bool(known & labels.keys()))
        if speak_for_themselves(known) and speak_for_themselves(labels):
            side = self.pos_label is None or says_positive(self.pos_label)
            return all(self.predicts_positive(k) == (says_positive(k) == side) for k in labels)
        same_rule = all(self.predicts_positive(key) == (key in named) for key in labels)
        return bool(named) and len(known | foreign) <= 2 and same_rule

    def _mismatch(self, key: str, what: Title, labels: Labels, truth: Labels) -> InputError:
        if not self.has_options:
            advice = Message("input.advice.recode")
        elif len(labels) > 2:
            advice = Message("input.advice.many", option=Option("y_score"), unknown=_NO_ANSWER)
        else:
            advice = Message("input.advice.name", option=Option("pred_positive", SOME_LABEL))
        return InputError(
            key, what=what, labels=listed_labels(labels), truth=listed_labels(truth), advice=advice
        )

    def positive_label(self, labels: Labels) -> object:
        """The positive label as the data spells it. ``None`` if nothing has named it."""
        for value in labels.values():
            if self.is_positive(value):
                return shown_label(value)
        if self.pos_label is not None:
            return shown_label(self.pos_label)
        return next(map(opposite_label, labels.values()), None)


def _check_present(what: Title, labels: Labels, positive: object, option: str) -> None:
    if label_key(positive) not in labels:
        found = {"label": Quoted(positive), "labels": listed_labels(labels)}
        raise InputError("input.positive_absent", what=what, **found, option=Option(option))
