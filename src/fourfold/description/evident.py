"""The choices that a file leaves no doubt about: those that ``evaluate`` would make by itself."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress

import numpy as np

from fourfold.analysis.contradictions import may_be_a_prediction
from fourfold.analysis.options import Options
from fourfold.description.columns import ColumnTally
from fourfold.inputs.files.file_column import distinct_values
from fourfold.inputs.files.picking import Picker
from fourfold.inputs.files.table import SCAN_BYTES
from fourfold.inputs.files.table_reader import TableReader
from fourfold.inputs.label_rule import LabelRule
from fourfold.inputs.labels import speak_for_themselves
from fourfold.inputs.missing import Spellings
from fourfold.inputs.roles import LABEL, SCORE, ByRole
from fourfold.inputs.subjects import IdCounts, IdRows, Subjects
from fourfold.language import InputError
from fourfold.studies import open_study


def evident_options(
    parts: Sequence[TableReader], tallies: Sequence[ColumnTally], missing: Spellings
) -> dict[str, object]:
    by_name = {tally.name: tally for tally in tallies}

    def values(name: str) -> Iterator[list[Hashable]]:
        if name in by_name and (counts := by_name[name].counts) is not None:
            yield list(counts)
        else:
            yield from distinct_values(parts, SCAN_BYTES // 64, name)

    names, options = parts[0].table.names, dict[str, object]()
    picker = Picker(names, names, values, values, pos_label=None)
    label = picker.evident_label()
    scores = [t.name for t in tallies if t.kind == "numbers" and not (t.words or t.problem)]
    with suppress(InputError):
        role, model = picker.model(ByRole({LABEL: [label] if label else []}), label)
        options[role.option] = [model]
        scores = [model] if role == SCORE else scores
    if label in by_name and _is_surely_truth(parts, by_name[label], scores, missing):
        options = {"y_true": label, **_positive(by_name[label]), **options}
    return options | _subjects(tallies, in_parts=len(parts) > 1)


def _positive(label: ColumnTally) -> dict[str, object]:
    if label.counts is None or len(label.counts) != 2 or not speak_for_themselves(label.labels):
        return {}
    return {"pos_label": LabelRule().positive_label(label.labels)}


def _is_surely_truth(
    parts: Sequence[TableReader], label: ColumnTally, scores: Sequence[str], missing: Spellings
) -> bool:
    """A column called "label" may be the prediction, which ``evaluate`` checks unless it is named.

    So it is named only once it has passed that check, beside whatever may be a model's output.
    """
    if not (scores and may_be_a_prediction(label.name)):
        return True
    layout = {**vars(parts[0].table.request), "missing": missing}
    classes = [None] if speak_for_themselves(label.labels) else label.labels.values()
    try:
        for positive in classes:
            reading = {"pos_label": positive, "drop_missing": "each", "independent": True}
            paths = [part.table.source.path for part in parts]
            with open_study({LABEL: None, SCORE: scores}, paths, Options.of(layout | reading)):
                pass
    except InputError:
        return False  # ``evaluate`` will pick it all the same, and ask what it has to
    return True


def _subjects(tallies: Sequence[ColumnTally], *, in_parts: bool) -> dict[str, object]:
    """Among several files an id may merely count each one's rows, so ``evaluate`` decides."""
    ids = [tally for tally in tallies if tally.is_id and not tally.problem]
    if in_parts or not ids:
        return {}
    rows = IdRows([np.concatenate(tally.id_keys) for tally in ids], np.zeros(ids[0].rows, bool))
    counts = [IdCounts.of(rows, place) for place in range(len(ids))]
    with suppress(InputError):
        if (place := Subjects.inferred([tally.name for tally in ids], counts).place) is not None:
            return {"cluster": ids[place].name}
    return {}
