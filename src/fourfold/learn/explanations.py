"""``explain``: what a term means, shown on a matrix and worked through."""

from collections.abc import Iterator
from dataclasses import dataclass

from rich.console import RenderableType

from fourfold.base.counts import CELLS, Cells
from fourfold.core.definitions import COUNT_METRICS
from fourfold.core.spelling import spell
from fourfold.language import InputError, Listing, Option, say, speaking
from fourfold.learn import names
from fourfold.learn.examples import EXAMPLE, example, hypothesis_grid, uses_counts
from fourfold.learn.working import INDENT, worked
from fourfold.present.console import plain_text
from fourfold.present.document import Block, Section
from fourfold.present.renderers import terminal

# The terms that are drawn with the example models, and the curve that each is drawn with.
CURVE_OF = {
    **dict.fromkeys(("roc_curve", "roc_auc"), "roc_curve"),
    **dict.fromkeys(("pr_curve", "average_precision"), "pr_curve"),
}
_WITH_THRESHOLDS = ("threshold", "trade_off")


@dataclass(frozen=True, repr=False)
class Explanation:
    """A page to print, or to leave as the last line of a notebook's cell.

    ``key`` is the term's key. It is ``None`` for the table of all terms and an ambiguous name.
    """

    key: str | None
    lang: str
    sections: tuple[Section, ...]

    def __rich__(self) -> RenderableType:
        return terminal.render(self.sections, INDENT)

    def __str__(self) -> str:
        return plain_text(self)

    def __repr__(self) -> str:
        return f"<Explanation of {self.key or 'terms'}: print() shows it>"

    def _repr_html_(self) -> str:
        from fourfold.present.renderers import html  # slow to import

        return html.render(self.sections, self.lang)


def explain(
    term: str | None = None,
    *,
    tp: float | None = None,
    fp: float | None = None,
    fn: float | None = None,
    tn: float | None = None,
    lang: str | None = None,
) -> Explanation:
    """Explain a term, given any of its names in any language. With no term, list them all.

    The four counts replace the worked example. A name with several meanings shows each of them.

    >>> print(explain("感度", tp=9, fp=4, fn=1, tn=86))  # doctest: +ELLIPSIS
    Recall
      Of the cases that are actually positive, ...
      recall = TP / (TP + FN) = 9 / (9 + 1) = 9/10 = 0.9
    ...
    """
    with speaking(lang) as spoken:
        cells = _checked({"tp": tp, "fp": fp, "fn": fn, "tn": tn})
        if term is None and cells is None:
            return Explanation(None, spoken, (names.synonyms(spoken),))
        name = "" if term is None else names.as_written(_without_bound(str(term)))
        keys = ["confusion_matrix"] if term is None else names.keys_called(name)
        if len(keys) > 1:
            opening, closing = names.which_one(name, keys, spoken)
            meanings = (_in_brief(key, cells) for key in keys)
            return Explanation(None, spoken, (opening, *meanings, closing))
        sections = _sections(name, keys[0], cells, spoken)
        return Explanation(keys[0], spoken, tuple(s for s in sections if s.blocks))


def _without_bound(name: str) -> str:
    if not {"@", "＠"}.intersection(name):
        return name
    from fourfold.stats.registry import term_of  # slow to import

    return term_of(name)


def _checked(counts: dict[str, float | None]) -> Cells | None:
    given = {cell: count for cell, count in counts.items() if count is not None}
    if not given:
        return None
    if missing := [Option(cell) for cell in CELLS if cell not in given]:
        raise InputError("explain.errors.some_cells", missing=Listing(missing))
    from fourfold.analysis.matrix import ConfusionMatrix  # slow to import, and seldom needed

    return ConfusionMatrix(**given).cells


def formulas(key: str, lang: str) -> list[str]:
    """The term's formula in words, in cells, or both."""
    texts = names.entry(key, lang)
    if "equation" in texts:
        return list(texts["equation"].splitlines())
    sides = [texts.get("formula"), _in_cells(key)]
    return [f"{names.name_of(key).text(lang)} = {side}" for side in sides if side]


def _in_cells(key: str) -> str:
    return spell(COUNT_METRICS[key]) if key in COUNT_METRICS else ""


def _in_brief(key: str, cells: Cells | None) -> Section:
    lines = say(f"explain.{key}.meaning"), worked(key, cells or EXAMPLE)
    return Section.of(*lines, heading=names.title(key))


def _section(heading: str, *parts: Block | str) -> Section:
    return Section.of(*parts, heading=say(f"explain.page.{heading}"))


def _sections(name: str, key: str, cells: Cells | None, lang: str) -> Iterator[Section]:
    """The page of ``key``, for someone who asked for ``name``."""
    texts, why = names.entry(key, lang), names.why_here(name, key, lang, _in_cells(key))
    yield Section.of(texts["meaning"], *filter(None, [why]), heading=names.title(key))
    yield _section("formula", *formulas(key, lang))
    if key == "hypothesis_test" or names.special_reason(name, lang).get("grid"):
        yield hypothesis_grid()
    if key in CURVE_OF or key in _WITH_THRESHOLDS:
        from fourfold.learn.models import drawn_models, trade_off  # slow to import

        yield from drawn_models(CURVE_OF[key]) if key in CURVE_OF else [trade_off()]
    elif uses_counts(key) and not cells:
        yield _section("example", *example(key, None))
    yield _section("example", *texts.get("example", "").splitlines())
    if cells and uses_counts(key):
        yield _section("yours", *example(key, cells))
    elif cells:
        yield _section(
            "yours", say(f"explain.page.{'needs_scores' if _needs_scores(key) else 'no_counts'}")
        )
    yield _section("detail", *texts.get("detail", "").splitlines())
    yield _section("names", *names.other_names(key, lang))
    yield _section("prefer", texts["prefer"])
    yield _section("misleads", texts["misleads"])


def _needs_scores(key: str) -> bool:
    from fourfold.stats.registry import TERMS  # slow to import

    return key in TERMS or key == "calibration"
