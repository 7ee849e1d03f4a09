"""What the tests of the file reader share."""

from dataclasses import dataclass, field

import pytest

from fourfold.inputs.columns import Categories, Roles
from fourfold.inputs.files import open_data
from fourfold.inputs.missing import MissingValues
from fourfold.language import LANGUAGES, InputError, speaking

USUAL = Roles("label", ("score",))
TINY_BATCH = 128  # a line or two


@dataclass
class Read:
    roles: Roles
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


def read(paths, roles=USUAL, batch_bytes=1 << 24, **options):
    """Everything in the files, as lists. Of several models or groupings, the first."""
    options["missing"] = MissingValues.of(options.get("missing"), [options.get("pos_label")])
    with open_data(paths if isinstance(paths, list) else [paths], roles, **options) as data:
        for lang in LANGUAGES:
            assert all(message.text(lang) for message in (data.description, *data.remarks))
        found = Read(data.roles, data.details, [remark.text("en") for remark in data.remarks])
        for batch in data.batches(batch_bytes):
            found.labels += _listed(batch.label)
            found.weights += _listed(batch.weight) if batch.weight else []
            found.groups += _listed(batch.by[0]) if batch.by else []
            found.predictions += _listed(batch.predictions[0]) if batch.predictions else []
            found.places += [str(batch.label.where(i)) for i in range(min(len(batch.label), 20))]
            if batch.scores:
                found.scores += _listed(batch.scores[0])
                found.dtypes.add(batch.scores[0].values.dtype.name)
        return found


def refusal(*arguments, **options):
    """The error that reading gives, as the command words it in English."""
    with speaking("en", command_line=True), pytest.raises(InputError) as caught:
        read(*arguments, **options)
    assert all(caught.value.message.text(lang) for lang in LANGUAGES)
    return str(caught.value)
