"""What the page says of a metric, in the current language and vocabulary."""

from fourfold.analysis.results import Evaluation
from fourfold.core.spelling import spell
from fourfold.language import LANGUAGES, say
from fourfold.language.voice import wording
from fourfold.present.four_cells import cell_symbols
from fourfold.stats.registry import metric_of


def entry(evaluation: Evaluation, key: str) -> dict[str, str]:
    """Its ``meaning``, ``formula`` and other ``names``, when to ``prefer`` it, how it ``misleads``.

    An F-beta that is not among the terms is explained in general.
    """
    metric = metric_of(key)
    texts = wording("explain").get(metric.term) or wording("report")["f_beta"]
    counted = next((m for m in evaluation.options.count_metrics if m.key == key), None)
    formula = spell(counted, cell_symbols()) if counted else texts["formula"]
    return {**texts, "formula": formula, "names": _other_names(metric.term)}


def _other_names(key: str) -> str:
    """Its aliases, and its usual name in the other languages."""
    if not (own := wording("terms").get(key)):
        return ""
    names = [*own.get("aliases", ()), *(wording("terms", x)[key]["name"] for x in LANGUAGES)]
    others = dict.fromkeys(name for name in names if name != own["name"])
    return say("input.listing.comma").join(others)
