"""Each group's AUC alone, without the rest of an evaluation."""

from collections.abc import Mapping, Sequence

import numpy as np

from fourfold.analysis.array_arguments import read_arguments
from fourfold.analysis.groups.grouping import Grouping
from fourfold.base.arrays import ColumnLike
from fourfold.core.groups import scan_groups
from fourfold.inputs.missing import Spellings
from fourfold.stats.scores.auc import AUC


def roc_auc_by(
    y_true: ColumnLike,
    y_score: ColumnLike,
    by: ColumnLike,
    *,
    pos_label: object = None,
    one_vs_rest: bool = False,
    lower_is_positive: bool = False,
    sample_weight: ColumnLike | None = None,
    frequency: ColumnLike | None = None,
    drop_missing: bool = False,
    missing: Spellings = None,
    indeterminate: Spellings = None,
    order: Mapping[str, Sequence[object]] | None = None,
    tie_beyond_limit: bool = False,
) -> dict[object, float]:
    """Each group's AUC and nothing else, for when speed matters. One class alone gives NaN.

    >>> roc_auc_by([0, 1, 0, 1], [0.2, 0.9, 0.6, 0.6], ["a", "a", "b", "b"])
    {'a': 1.0, 'b': 0.5}
    """
    sample, _ = read_arguments(locals())
    grouping = Grouping.of(sample.by[0])
    areas = scan_groups(sample.rows(), lower_is_positive, grouping.codes, AUC.of)
    return dict(zip(grouping.values, np.asarray(areas).tolist(), strict=True))
