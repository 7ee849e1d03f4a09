"""What the tests of the file reader share."""

from dataclasses import dataclass, field

import pytest

import fourfold as ff
from fourfold.inputs.columns import Categories
from fourfold.inputs.files import open_data
from fourfold.inputs.options import FileOptions, ReadingOptions
from fourfold.inputs.roles import FREQUENCY, GROUP, LABEL, PREDICTION, SCORE, WEIGHT, ByRole
from fourfold.language import LANGUAGES, InputError, speaking


def named(label=None, scores=(), predictions=(), weight=None, frequency=None, by=()):
    single = {LABEL: label, WEIGHT: weight, FREQUENCY: frequency}
    several = {SCORE: scores, PREDICTION: predictions, GROUP: by}
    return ByRole({role: [name] for role, name in single.items() if name is not None} | several)


USUAL = named("label", ("score",))
TINY_BATCH = 128  # a line or two


@dataclass
class Read:
    names: ByRole
    details: dict
    remarks: list
    labels: list = field(default_factory=list)
    scores: list = field(default_factory=list)
    predictions: list = field(default_factory=list)
    weights: list = field(default_factory=list)
    groups: list = field(default_factory=list)
    places: list = field(default_factory=list)
    dtypes: set = field(default_factory=set)


def _listed(column):
    if isinstance(column, Categories):
        assert sorted(set(column.codes.tolist())) == list(range(len(column.values)))
        return [column.values[code] for code in column.codes]
    missing = column.missing()
    values = column.values.tolist()
    return [None if missing is not None and missing[i] else v for i, v in enumerate(values)]


def read(paths, names=USUAL, batch_bytes=1 << 24, pos_label=None, missing=None, **options):
    """Everything in the files, as lists. Of several models or groupings, the first."""
    paths = paths if isinstance(paths, list) else [paths]
    reading = ReadingOptions(pos_label=pos_label, missing=missing)
    with open_data(paths, names, FileOptions(**options), reading) as data:
        for lang in LANGUAGES:
            assert all(message.text(lang) for message in (data.description, *data.remarks))
        found = Read(data.names, data.details, [remark.text("en") for remark in data.remarks])
        lists = {LABEL: found.labels, SCORE: found.scores, PREDICTION: found.predictions}
        lists |= {WEIGHT: found.weights, GROUP: found.groups}
        for batch in data.batches(batch_bytes):
            for role, values in lists.items():
                values += _listed(batch.one(role)) if batch[role] else []
            label = batch.one(LABEL)
            found.places += [str(label.where(i)) for i in range(min(len(label), 20))]
            found.dtypes.update(column.values.dtype.name for column in batch[SCORE][:1])
        return found


def refusal(*arguments, **options):
    """The error that reading gives, as the command words it in English."""
    with speaking("en", command_line=True), pytest.raises(InputError) as caught:
        read(*arguments, **options)
    assert all(caught.value.message.text(lang) for lang in LANGUAGES)
    return str(caught.value)


# Twelve rows whose AUC is 11/12.
LABELS = [1] * 6 + [0] * 6
SCORES = [0.93, 0.85, 0.74, 0.66, 0.58, 0.37, 0.61, 0.44, 0.29, 0.18, 0.12, 0.04]
AUC = pytest.approx(11 / 12)


def auc(data, label=None, score=None, **options):
    return ff.evaluate(label, score, data=data, **options).metric("roc_auc").value
