"""The differences between models: their table, and the verdicts in words."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from fourfold.analysis.comparing.baseline import NOT_TESTED
from fourfold.analysis.comparing.margins import WITH_MARGIN
from fourfold.analysis.results import Comparison, Evaluation
from fourfold.language import Listing, Message, say
from fourfold.language.text import printable
from fourfold.present.document import Column, Table, Text, numbers
from fourfold.present.shown import MAIN_METRICS, MOST_MODELS_IN_FULL, wanted_keys
from fourfold.present.summary.labels import short_label
from fourfold.present.summary.numerals import interval_heading, interval_text, p_text, signed_text
from fourfold.present.summary.rows import have_own_rows


def are_tested(evaluation: Evaluation) -> bool:
    return evaluation.comparisons[0].test != NOT_TESTED


def title(evaluation: Evaluation) -> str:
    if not are_tested(evaluation):
        return say("baseline.untested")
    if have_own_rows(evaluation) and evaluation.comparisons[0].paired:
        return say("rows.compared")
    return say("result.compared." + ("paired" if evaluation.comparisons[0].paired else "unpaired"))


def table(evaluation: Evaluation, everything: bool, *, is_wide: bool = False) -> Table:
    """A screen has room for the unadjusted p only if there is one pair. A page ``is_wide``."""
    is_one_pair = has_one_pair(evaluation)
    listed = evaluation.comparisons if everything else main_comparisons(evaluation)
    pairs = list(map(pair_name, listed))
    names = [short_label(c.metric) for c in listed]
    columns = label_columns(pairs, names)
    columns.append(
        numbers(say("result.difference"), (signed_text(c.difference, c.metric) for c in listed))
    )
    if not are_tested(evaluation):
        return Table(columns)
    columns.append(
        Column(
            interval_heading(evaluation), [interval_text(c.difference, c.metric) for c in listed]
        )
    )
    if is_one_pair or is_wide:
        columns.append(numbers(say("result.p"), (p_text(c.p_value) for c in listed)))
    columns.append(numbers(say("result.p_adjusted"), (p_text(c.p_adjusted) for c in listed)))
    tests = [say(f"result.test.{c.base_test}") for c in listed]
    return Table([*columns, Column(say("result.test.heading"), tests)])


def label_columns(pairs: Sequence[str], metrics: Sequence[str]) -> list[Column]:
    """What each row of differences is of. A pair is named once: as the heading, if it is alone."""
    if len(set(pairs)) == 1:
        return [Column(pairs[0], metrics)]
    once = ["" if pair == above else pair for above, pair in pairwise(["", *pairs])]
    return [Column("", once), Column("", metrics)]


def has_one_pair(evaluation: Evaluation) -> bool:
    return len({(c.a, c.b) for c in evaluation.comparisons}) == 1


def main_comparisons(evaluation: Evaluation) -> list[Comparison]:
    """One pair in the main metrics, or several in one metric. Among few models, every win too."""
    keys = [*(MAIN_METRICS if has_one_pair(evaluation) else ["roc_auc"]), *wanted_keys(evaluation)]
    keys += WITH_MARGIN if evaluation.options.margin else ()
    if not any(c.metric in keys for c in evaluation.comparisons):
        keys = ["recall"]
    are_few = len(evaluation.models) <= MOST_MODELS_IN_FULL
    return [c for c in evaluation.comparisons if c.metric in keys or (are_few and c.winner)]


def about_unlisted(evaluation: Evaluation) -> list[Text]:
    """Where to find the figures behind a verdict that the short table lacks."""
    listed = {(c.a, c.b, c.metric) for c in main_comparisons(evaluation)}
    spoken_of = (c for c in evaluation.comparisons if c.metric in MAIN_METRICS or c.winner)
    is_whole = all((c.a, c.b, c.metric) in listed for c in spoken_of)
    return [] if is_whole else [Text(say("rows.unlisted"), "aside")]


def pair_name(comparison: Comparison) -> str:
    name = printable(f"{comparison.a} - {comparison.b}")
    return name if comparison.rows is None else say("rows.pair", pair=name, count=comparison.rows)


def verdicts(evaluation: Evaluation) -> Iterator[Message]:
    """The conclusions, with one sentence for three or more that name the same winner and losers."""
    wins: dict[object, list[Message]] = {}
    for place, one in enumerate(evaluation.conclusions):
        is_win = one.key.startswith("verdicts.better.") and not one.key.endswith("nearer")
        kind = (str(one.values["a"]), *_items(one, "b")) if is_win else place
        wins.setdefault(kind, []).append(one)
    for alike in wins.values():
        if len(alike) < 3:
            yield from alike
        else:
            names = [name for one in alike for name in _items(one, "metrics")]
            values = alike[0].values | {"metrics": Listing(names, len(names))}
            yield Message("verdicts.better.other", **values)


def _items(message: Message, field: str) -> Sequence[object]:
    listing = message.values[field]
    return listing.items if isinstance(listing, Listing) else [listing]
