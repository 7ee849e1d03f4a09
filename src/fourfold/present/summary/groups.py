"""A breakdown as tables: each group's results, and what the groups show together."""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import reduce

from fourfold.analysis.groups.breakdown import BetweenGroups, Breakdown, Group
from fourfold.analysis.groups.pooling import POOL
from fourfold.analysis.results import Estimate, Evaluation, Model
from fourfold.analysis.standings import weakest
from fourfold.inputs.by import CROSS, MISSING_PART
from fourfold.inputs.names import sounds_like
from fourfold.inputs.periods import Timeline, period_called
from fourfold.language import Listing, Message, Phrase, say
from fourfold.language.numbers import decimals
from fourfold.language.text import capitalised, printable
from fourfold.language.voice import shown
from fourfold.present.console import fits
from fourfold.present.document import Block, Column, Section, Table, Text, asides
from fourfold.present.names import of_model
from fourfold.present.shown import metric_keys, wanted_keys
from fourfold.present.summary.labels import marked, short_label
from fourfold.present.summary.numerals import (
    counts_text,
    figure_text,
    interval_heading,
    interval_text,
    p_text,
    value_text,
    with_interval,
)
from fourfold.stats.grid import FEWEST_ROWS
from fourfold.stats.registry import metric_name

FLAGGED = "predicted_positive_rate"
_MOST_GROUPS, _MOST_PERIODS, _WORST_GROUPS = 6, 12, 5  # of more, a screen shows only the worst
_MOST_WEAK = 20  # clearly worse groups on a screen
MOST_LISTED = 200  # groups in a table that is asked to have them all


def group_phrase(value: object, plain: Callable[[str], Phrase]) -> Phrase:
    """A group's name in any language. ``plain`` makes a phrase of the user's own text."""
    if isinstance(value, Phrase):
        return value
    missing, parts = Message("result.missing_group"), str(value).split(CROSS)
    if len(parts) == 1 or MISSING_PART not in parts:
        return missing if value is None else plain(str(value))
    phrases = (missing if part == MISSING_PART else plain(part) for part in parts)
    return reduce(lambda a, b: Message("groups.crossed", a=a, b=b), phrases)


def group_label(value: object) -> str:
    return printable(group_phrase(value, lambda text: Message("charts.plain", text=text)).text())


def flagged_or_name(key: str) -> Message:
    """The predicted positive rate goes by a shorter name here."""
    return Message("groups.flagged") if key == FLAGGED else metric_name(key)


def heading_of(key: str) -> str:
    return capitalised(say("groups.flagged")) if key == FLAGGED else short_label(key)


def listed_groups(breakdown: Breakdown, usual: int) -> Sequence[int]:
    """All the groups if there is room. Otherwise the worst, with every clearly worse one."""
    if len(breakdown) <= usual:
        return range(len(breakdown))
    return weakest(breakdown, usual, MOST_LISTED)


def table_title(by: str, listed: int, count: int) -> Message:
    form = "all" if listed == count else "worst"
    return Message(f"result.groups.{form}", by=by, shown=listed, count=count)


def table_keys(evaluation: Evaluation, breakdown: Breakdown) -> list[str]:
    """The metrics of each group. The first three are the main ones."""
    *rates, third = shown().rates
    named = (*rates, "roc_auc", third, FLAGGED, *wanted_keys(evaluation), "cost")
    return [key for key in dict.fromkeys(named) if key in breakdown.estimates]


def estimates_of(evaluation: Evaluation, group: Group) -> Mapping[str, Estimate]:
    """The pool of small groups has counts, but no scores."""
    if group.value is not POOL:
        return group.metrics
    of_scores = {metric.key for metric in evaluation.options.score_metrics}
    return {key: one for key, one in group.metrics.items() if key not in of_scores}


def section(
    evaluation: Evaluation, model: Model, breakdown: Breakdown, everything: bool = False
) -> Section:
    if not len(breakdown):
        return Section.of()
    places = listed_groups(breakdown, MOST_LISTED) if everything else _on_screen(breakdown)
    listed, keys = [breakdown[place] for place in places], table_keys(evaluation, breakdown)
    blocks: list[Block] = [_with_rows(evaluation, listed, keys[:3])]
    blocks += [_compact(evaluation, listed, keys[i : i + 2]) for i in range(3, len(keys), 2)]
    if breakdown.weak:
        blocks.append(Text(say("result.groups.marked"), "aside"))
    if len(places) < len(breakdown):
        has_more = not everything and len(breakdown) <= MOST_LISTED
        blocks.append(Text(say(f"result.groups.{'more' if has_more else 'in_json'}"), "aside"))
    if (summary := together(evaluation, breakdown)).blocks:
        blocks += [Text(summary.heading, "title"), *summary.blocks]
    title = table_title(breakdown.by, len(places), len(breakdown))
    return Section(of_model(evaluation, model, title), blocks)


def _on_screen(breakdown: Breakdown) -> Sequence[int]:
    timeline = Timeline.of(breakdown.by, breakdown.values)
    if len(timeline.places) <= _MOST_PERIODS if timeline else len(breakdown) <= _MOST_GROUPS:
        return range(len(breakdown))
    return weakest(breakdown, _WORST_GROUPS, _MOST_WEAK)


def _figures(evaluation: Evaluation, group: Group, key: str) -> list[str]:
    """The value with any n/N, and the interval."""
    estimate, mark = estimates_of(evaluation, group).get(key), "*" * (key in group.clearly_worse)
    value = f"{value_text(estimate, key)}{mark} {counts_text(evaluation, group.confusion, key)}"
    return [value.strip(), interval_text(estimate, key)]


def positives_text(group: Group) -> str:
    totals = group.confusion.row_totals  # which the first release did not save with weights
    return say("result.rows.positives", count=totals.positives) if totals.rows else ""


def _with_rows(evaluation: Evaluation, listed: Sequence[Group], keys: Sequence[str]) -> Table:
    """Two lines for each group: its values, and their intervals."""
    names, sizes = [], []
    for group in listed:
        names += [group_label(group.value), ""]
        sizes += [f"{group.rows:,}", positives_text(group)]
    columns = [Column("", names), Column(say("result.rows.heading"), sizes, is_numeric=True)]
    for key in keys:
        cells = [text for group in listed for text in _figures(evaluation, group, key)]
        columns.append(Column(marked(evaluation, key, heading_of(key)), cells))
    return Table(columns)


def _compact(evaluation: Evaluation, listed: Sequence[Group], keys: Sequence[str]) -> Table:
    columns = [Column("", [group_label(group.value) for group in listed])]
    for key in keys:
        cells = [" ".join(_figures(evaluation, group, key)).strip() for group in listed]
        columns.append(Column(marked(evaluation, key, heading_of(key)), cells))
    return Table(columns)


def between(evaluation: Evaluation, breakdown: Breakdown) -> list[BetweenGroups]:
    keys = {*metric_keys(evaluation, everything=True), FLAGGED}
    return [one for one in breakdown.between if one.groups > 1 and one.metric in keys]


def ends_text(one: BetweenGroups) -> str:
    return f"{group_label(one.highest)} - {group_label(one.lowest)}" if one.gap.value else ""


def together(evaluation: Evaluation, breakdown: Breakdown) -> Section:
    """Each metric's mean and SD, largest gap and test, and how to read them."""
    if not (found := between(evaluation, breakdown)):
        return Section.of()
    most = max(one.groups for one in found)
    caption = say("groups.across", by=printable(breakdown.by), count=most)
    remarks = [say("groups.reading", interval=interval_heading(evaluation))]
    if fewer := [_over(one) for one in found if one.groups < most]:
        remarks.append(say("groups.undefined_in_some", metrics=Listing(fewer, len(fewer))))
    if breakdown.pooled or (breakdown.rows < FEWEST_ROWS).any():
        remarks.append(say("groups.small_left_out", fewest=FEWEST_ROWS))
    texts = [say("report.space").join(remarks), *_fairness(breakdown, found)]
    return Section.of(_gaps(found), *asides(texts), heading=caption)


def _gaps(found: Sequence[BetweenGroups]) -> Table:
    """The two groups stand beside their gap if there is room, and otherwise below it."""
    gaps = [with_interval(one.gap, one.metric) for one in found]
    ends = list(map(ends_text, found))
    columns = [
        Column("", [heading_of(one.metric) for one in found]),
        Column(say("groups.mean"), list(map(mean_and_sd, found))),
        gap := Column(say("groups.gap"), gaps),
        Column(say("result.p"), [p_text(one.p_value) for one in found], is_numeric=True),
    ]
    wide = [*columns, Column(say("groups.ends"), ends)]
    if fits(wide):
        return Table(wide)
    return Table([column.above(ends if column is gap else [""] * len(ends)) for column in columns])


def _over(one: BetweenGroups) -> Message:
    return Message("groups.over", metric=flagged_or_name(one.metric), count=one.groups)


def mean_and_sd(one: BetweenGroups) -> str:
    places = decimals(one.mean)
    mean = figure_text(one.mean, places, one.metric)
    return mean if math.isnan(one.sd) else f"{mean} ± {figure_text(one.sd, places, one.metric)}"


def _fairness(breakdown: Breakdown, found: Sequence[BetweenGroups]) -> Iterator[str]:
    """The gap in specificity is that in the false positive rate."""
    gaps = {one.metric: one.gap for one in found}
    if not shown().fairness:
        return
    if not {"recall", "specificity"} <= gaps.keys() or _is_of_time_or_folds(breakdown):
        return
    odds = max(gaps["recall"], gaps["specificity"], key=float)
    yield say("groups.fairness", odds=value_text(odds))


def _is_of_time_or_folds(breakdown: Breakdown) -> bool:
    by = breakdown.by
    has_period = any(period_called(word) for word in re.split("[*＊×:：]", by))
    return has_period or sounds_like("time_or_fold", by) or bool(Timeline.of(by, breakdown.values))
