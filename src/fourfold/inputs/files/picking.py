"""Picking the truth and the model by their names, when those leave no doubt."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from fourfold.inputs.files.notation import is_number
from fourfold.inputs.labels import label_key
from fourfold.inputs.names import bare_name, sounds_like, usual_names
from fourfold.inputs.roles import LABEL, PREDICTION, SCORE, AnyRole, ColumnNames
from fourfold.inputs.subjects import named_like_ids
from fourfold.language import InputError, Listing, Message, Option, Placeholder, Quoted

# Given a column's name, its distinct values, batch by batch.
Values: TypeAlias = Callable[[str], Iterable[Sequence[object]]]

_SOME_COLUMN = Placeholder("COLUMN")
_MOST_CLASSES = 1000
_MOST_LOOKED_AT = 30  # columns whose first rows are read, to suggest those with two values


@dataclass(frozen=True)
class Picker:
    """The columns to pick from, whatever the format they come in."""

    label_names: Sequence[str]
    model_names: Sequence[str]
    labels_in: Values
    models_in: Values
    pos_label: object

    def complete(self, names: ColumnNames) -> tuple[ColumnNames, list[Message]]:
        """The names with a label and a model, and remarks on those that were picked."""
        remarks = []
        if not names[LABEL]:
            names |= {LABEL: [self._label(names)]}
            remarks.append(Message("files.picked.label", name=Quoted(*names[LABEL])))
        if not (names[SCORE] or names[PREDICTION]):
            role, name = self.model(names, *names[LABEL])
            names |= {role: [name]}
            remarks.append(Message(f"files.picked.{role.name}", name=Quoted(name)))
        return names, remarks

    def _free(self, candidates: Sequence[str], names: ColumnNames) -> list[str]:
        is_one_file = self.label_names is self.model_names
        taken = [
            name for role, name in names if is_one_file or not (role.of_model or role == LABEL)
        ]
        return [name for name in candidates if name and name not in taken]

    def evident_label(self) -> str | None:
        found = _called(self.label_names, "truth")
        return found[0] if len(found) == 1 else None

    def _label(self, names: ColumnNames) -> str:
        free = self._free(self.label_names, names)
        found = _called(free, "truth")
        if len(found) == 1:
            return found[0]
        free = [name for name in free if not _is_model_output(name)]
        if not found and len(free) <= _MOST_LOOKED_AT:
            found = [n for n in free if len(_keys(next(iter(self.labels_in(n)), ()))) == 2]
        free = found or _without_ids(free, names)
        elsewhere = Option("truth", Placeholder("FILE"))
        if not free:
            columns = Listing(self.label_names, 12)
            raise InputError("columns.none_left.label", columns=columns, truth=elsewhere)
        raise InputError(
            "columns.which.label",
            candidates=_candidates(free, usual_names("truth")),
            add=Option("y_true", _SOME_COLUMN),
            truth=elsewhere,
        )

    def model(self, names: ColumnNames, label: str | None) -> tuple[AnyRole, str]:
        """Scores come before predictions, since they tell more."""
        free = _without_ids(self._free(self.model_names, names), names)
        either, of_one = _called(free, "either"), _called(free, "score_of_one")
        hard = [name for name in either if not self._holds_scores(name, label)]
        scores = _called(free, "score") + [name for name in either if name not in hard]
        # Beside .pred_class, tidymodels has a column such as .pred_yes for each class.
        by_class = [name for name in free if name.startswith(".pred_") and name not in either]
        of_one += [name for name in by_class if name == ".pred_1"]
        if of_one and self._one_is_positive(label):
            scores += of_one
        of_zero = _called(free, "score_of_zero") + [n for n in by_class if n == ".pred_0"]
        if len(scores) == 1:
            return SCORE, scores[0]
        if len(hard) == 1 and not (scores or of_one or of_zero or by_class):
            return PREDICTION, hard[0]
        if not free:
            raise InputError("columns.none_left.score", columns=Listing(self.model_names, 12))
        if not scores and len(logits := self._logits(free)) == 2:
            raise InputError("columns.two_logits", logits=Listing(logits), option=Option("y_score"))
        if not scores and (of_one or of_zero or by_class):
            key, scores = "class", list(dict.fromkeys([*of_zero, *of_one, *by_class]))
        else:
            key = "score"
        raise InputError(
            f"columns.which.{key}",
            candidates=_candidates(scores or hard or free, usual_names("score", "either")),
            add=Option("y_pred" if hard and not scores else "y_score", _SOME_COLUMN),
        )

    def _logits(self, names: Sequence[str]) -> list[str]:
        """Those that are called so, or else the items of a list that are no probabilities."""
        if called := [name for name in names if "logit" in bare_name(name)]:
            return called
        items = [name for name in names if name.endswith("]")]
        if [name[-3:] for name in items] != ["[0]", "[1]"]:
            return []
        keys = _keys(value for name in items for value in next(iter(self.models_in(name)), ()))
        return items if any(isinstance(k, float) and not 0 <= k <= 1 for k in keys) else []

    def _one_is_positive(self, label: str | None) -> bool:
        if label is None or _keys([self.pos_label]) - {1}:
            return False
        # Beside other labels, the 1 in a name may be a position in a list of classes.
        labels = next(iter(self.labels_in(label)), ())
        return _keys(labels) <= {-1, 0, 1}

    def _holds_scores(self, name: str, label: str | None) -> bool:
        """Whether there are fractions, or more numbers than two classes would have."""
        numbers: set[object] = set()
        for values in self.models_in(name):
            for value in values:
                if is_number(str(value)):
                    numbers.add(key := label_key(value))
                    if not isinstance(key, int) or len(numbers) > _MOST_CLASSES:
                        return True
        if len(numbers) <= 2 or label is None:
            return len(numbers) > 2
        return len(set().union(*map(_keys, self.labels_in(label)))) <= 2


def _without_ids(candidates: Sequence[str], in_use: ColumnNames) -> list[str]:
    """Never suggest one: in a file that is sorted by class, an id has a fine AUC."""
    ids = named_like_ids(candidates, in_use)
    return [name for name in candidates if name not in ids]


def _is_model_output(name: str) -> bool:
    is_score = bare_name(name) in usual_names("score") or sounds_like("confidence", name)
    return is_score or sounds_like("prediction", name)


def _candidates(names: Sequence[str], hints: frozenset[str]) -> Listing:
    """Those whose names hold a hint come first."""
    alike = [n for n in names if any(len(hint) > 1 and hint in bare_name(n) for hint in hints)]
    return Listing(alike + [name for name in names if name not in alike], 12)


def _called(names: Sequence[str], kind: str) -> list[str]:
    return [name for name in names if bare_name(name) in usual_names(kind)]


def _keys(values: Iterable[object]) -> set[object]:
    return {label_key(value) for value in values if value is not None}
