"""Which column names the subjects, and how many there are. docs/studies.md has the rules."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from operator import add

import numpy as np

from fourfold.base.arrays import Array, Mask
from fourfold.inputs.columns import Title
from fourfold.inputs.dates import is_day
from fourfold.inputs.ids import NO_ID, first_rows
from fourfold.inputs.name_matching import repeated_names, single_names
from fourfold.inputs.roles import CLUSTER, FREQUENCY, LABEL, WEIGHT, ColumnNames
from fourfold.inputs.sample import Sample
from fourfold.inputs.word_lists import words_under
from fourfold.language import (
    InputError,
    Listing,
    Message,
    Option,
    Placeholder,
    Quoted,
)
from fourfold.language.text import fold

GLANCE_ROWS = 1000  # these show whether a column holds ids
_FEWEST_IDS = 10
_FEWEST_TO_MENTION = 3  # two values are rather a yes and a no
_ID_SHARE = 0.9  # of the distinct values
_SEPARATORS = re.compile(r"[\s_.()\-・]")
_JOIN_SUFFIX = re.compile(r"([_.][xy]|\.\.\.\d+)$")  # what pandas and R add to a name that recurs
_NO_ID_AT_ALL = re.compile(r"[+-]?\d*[.,]\d*[1-9]\d*(e.*)?|[\d.]+e[+-]\d+|[\[{].*\S[\]}]", re.S)
_USER_NAME = re.compile(r"[!-~]{1,100}")
# P-0017, a UUID, "Subject 12" or 患者012.
_NUMBERED = re.compile(r"(?=.*\d)([a-z]+ (?=\d+$)|[一-鿿]{1,4} ?)?[!-~]{1,100}")


@cache
def _names(kind: str) -> frozenset[str]:
    return frozenset(map(_plain, words_under("subjects", "names", kind)))


@cache
def _id_names() -> frozenset[str]:
    stems = _names("people") | _names("things")
    return _names("alone") | {stem + ending for stem in stems for ending in _names("endings")}


def _plain(name: str) -> str:
    return _SEPARATORS.sub("", fold(name))


def _says_id(name: str) -> bool:
    """
    >>> _says_id("patient_id"), _says_id("patient_id_x"), _says_id("patient"), _says_id("person_x")
    (True, True, False, False)
    """
    return _plain(_JOIN_SUFFIX.sub("", name)) in _id_names()


def named_like_ids(columns: Sequence[str], in_use: ColumnNames) -> list[str]:
    """The columns that may name the subjects, as far as their names tell.

    >>> columns = ["Patient ID", "site_id", "user", "患者番号", "n_samples", "model_id"]
    >>> from fourfold.inputs.roles import ByRole
    >>> named_like_ids(columns, ByRole({}))
    ['Patient ID', 'user', '患者番号']
    """
    stems = _names("people") | _names("things")
    taken = {name for role, name in in_use if role.of_model or role in (LABEL, WEIGHT, FREQUENCY)}
    free = (name for name in single_names(columns) if name not in taken)
    return [name for name in free if _says_id(name) or _plain(name) in stems]


def check_id_names(columns: Sequence[str], in_use: ColumnNames) -> None:
    """Refuse two columns of one name, as a join leaves them, if they may name the subjects."""
    if ids := named_like_ids(repeated_names(columns), in_use):
        raise InputError("subjects.twice", name=Quoted(ids[0]), option=Option("independent", True))


def look_like_ids(name: str, values: Iterable[object], missing: Collection[str]) -> bool:
    """Whether a column's first values are ids. The less its name says, the more they must.

    >>> look_like_ids("subject", ["S01", "S02"], ()), look_like_ids("subject", ["law", "art"], ())
    (True, False)
    """
    texts = {fold(str(value)) for value in values if value is not None}.difference(missing)
    ids = [text for text in texts if not (_NO_ID_AT_ALL.fullmatch(text) or is_day(text))]
    if not _says_id(name):
        form = _USER_NAME if _plain(name) in _names("people") else _NUMBERED
        ids = [text for text in ids if form.fullmatch(text) or _NUMBERED.fullmatch(text)]
        if not ids:
            return False
    return len(ids) >= _ID_SHARE * len(texts)


@dataclass(frozen=True)
class IdRows:
    """All that counting subjects needs of some rows."""

    keys: Sequence[Array]  # of each column that may name the subjects
    in_derivation: Mask

    @classmethod
    def of(cls, sample: Sample, side: int) -> "IdRows":
        """Side 0 is reported on, and side 1 is the derivation."""
        return cls([ids.keys for ids in CLUSTER.of(sample.others)], np.full(len(sample), side > 0))

    @classmethod
    def joined(cls, parts: Sequence["IdRows"]) -> "IdRows":
        if len(parts) == 1:
            return parts[0]
        keys = [np.concatenate(some) for some in zip(*(part.keys for part in parts), strict=True)]
        return cls(keys, np.concatenate([part.in_derivation for part in parts]))

    def __len__(self) -> int:
        return len(self.in_derivation)

    def only(self, rows: Array) -> "IdRows":
        return IdRows([keys[rows] for keys in self.keys], self.in_derivation[rows])


@dataclass(frozen=True)
class IdCounts:
    """What one column's ids amount to. Batches add up if no id is in two of them."""

    ids: int
    repeats: int  # the rows whose id an earlier row has
    subjects: tuple[int, ...]  # reported on, then in the derivation. A row without an id is one
    overlap: int
    not_within: frozenset[int]  # the other columns in which one of these ids meets two ids

    @classmethod
    def of(cls, rows: IdRows, place: int) -> "IdCounts":
        keys, has_two_sides = rows.keys[place], rows.in_derivation.any()
        ids, lacking = _distinct(keys)
        sides = [(ids, lacking), (0, 0)]
        if has_two_sides:
            sides = [_distinct(keys[~rows.in_derivation]), _distinct(keys[rows.in_derivation])]
        repeats = len(keys) - lacking - ids
        others = [other for other in range(len(rows.keys)) if other != place and repeats]
        return cls(
            ids=ids,
            repeats=repeats,
            subjects=tuple(map(sum, sides)),
            overlap=sum(own for own, _ in sides) - ids,
            not_within=frozenset(o for o in others if not _is_nested(keys, rows.keys[o])),
        )

    def __add__(self, other: "IdCounts") -> "IdCounts":
        return IdCounts(
            self.ids + other.ids,
            self.repeats + other.repeats,
            tuple(map(add, self.subjects, other.subjects)),
            self.overlap + other.overlap,
            self.not_within | other.not_within,
        )


def _distinct(keys: Array) -> tuple[int, int]:
    """How many ids there are, and how many rows without one."""
    lacking = int(np.count_nonzero(keys == NO_ID))
    if not len(keys) or (keys[1:] > keys[:-1]).all():
        return len(keys) - lacking, lacking
    ordered = np.sort(keys)
    return int(np.count_nonzero(ordered[1:] != ordered[:-1])) + (not lacking), lacking


def _is_nested(inner: Array, outer: Array) -> bool:
    """Whether each inner id goes with one outer id, in the rows that have both."""
    both = (inner != NO_ID) & (outer != NO_ID)
    outer = outer[both]
    return np.array_equal(outer.take(first_rows(inner[both])), outer)


@dataclass(frozen=True)
class Subjects:
    """The column that names the subjects, if any does."""

    place: int | None = None  # among the columns in the role of cluster
    counts: IdCounts | None = None
    remarks: tuple[Message, ...] = ()

    @classmethod
    def inferred(
        cls, names: Sequence[str], counts: Sequence[IdCounts], counters: Collection[str] = ()
    ) -> "Subjects":
        """The coarsest column whose ids repeat. ``counters`` restart in each file."""
        remarks, repeating = [], []
        for place, (name, own) in enumerate(zip(names, counts, strict=True)):
            details = {"name": Quoted(name), "count": own.ids, "option": Option("cluster", name)}
            if own.repeats and name in counters:
                remarks.append(Message("subjects.counter", **details))
            elif own.repeats and own.ids >= _FEWEST_IDS:
                repeating.append(place)
            elif own.repeats and own.ids >= _FEWEST_TO_MENTION:
                remarks.append(Message("subjects.too_few_ids", **details))
        if not repeating:
            return cls(remarks=tuple(remarks))
        independent = Option("independent", True)
        outer = [p for p in repeating if not any(p in counts[q].not_within for q in repeating)]
        if not outer:
            raise InputError(
                "subjects.crossed",
                names=Listing([names[place] for place in repeating]),
                option=Option("cluster", Placeholder("COLUMN")),
                independent=independent,
            )
        place = max(outer, key=lambda place: counts[place].repeats)
        taken = Message("subjects.inferred", name=Quoted(names[place]), option=independent)
        return cls(place, counts[place], (taken, *remarks))

    def check(self, title: Title, *, allow_overlap: bool) -> None:
        if self.counts is None:
            return
        if self.counts.overlap and not allow_overlap:
            options = {"choose_on": Option("choose_on"), "option": Option("allow_overlap", True)}
            raise InputError("subjects.overlap", what=title, count=self.counts.overlap, **options)
        if 1 in self.counts.subjects:
            reported, deriving = self.counts.subjects
            side = "all" if not deriving else "reported" if reported == 1 else "derivation"
            raise InputError("subjects.only_one", what=title, rows=Message(f"subjects.rows.{side}"))

    def kept_in(self, sample: Sample) -> Sample:
        """The rows without the other columns that might have named the subjects."""
        if not (columns := sample.others[CLUSTER]):
            return sample
        kept = [] if self.place is None else [columns[self.place]]
        return replace(sample, others=sample.others | {CLUSTER: kept})

    def repeat_in(self, side: int, rows: int) -> bool:
        """Whether some subject has several of one side's rows, which count their frequencies."""
        return self.counts is not None and self.counts.subjects[side] != rows
