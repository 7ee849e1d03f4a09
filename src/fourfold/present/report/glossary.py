"""What the page says of a metric, in the current language."""

from typing import NamedTuple

from fourfold.analysis.results import Evaluation
from fourfold.base.counts import CELLS
from fourfold.core.definitions import CountMetric
from fourfold.core.spelling import roles_of, spell
from fourfold.language import LANGUAGES, catalogue, say
from fourfold.language.messages import current_language
from fourfold.present.summary.parts import label, short_label


class Entry(NamedTuple):
    key: str
    label: str
    name: str
    meaning: str
    prefer: str
    misleads: str
    names: str
    formula: str
    metric: CountMetric | None

    @property
    def blanks(self) -> str:
        """The formula with a ``{cell}`` for each count."""
        assert self.metric
        return spell(self.metric, [f"{{{cell}}}" for cell in CELLS])

    @property
    def roles(self) -> dict[str, str]:
        assert self.metric
        return {role: " ".join(cells) for role, cells in roles_of(self.metric).items()}


def _other_names(key: str) -> str:
    """Its aliases, and its usual name in the other languages."""
    lang = current_language()
    if key not in catalogue("terms", lang):
        return ""
    own = catalogue("terms", lang)[key]
    names = [*own.get("aliases", ()), *(catalogue("terms", x)[key]["name"] for x in LANGUAGES)]
    others = dict.fromkeys(name for name in names if name != own["name"])
    return say("input.listing.comma").join(others)


def entry(evaluation: Evaluation, key: str) -> Entry:
    """An F-beta that is not among the terms is explained in general."""
    lang = current_language()
    metric = next((m for m in evaluation.options.count_metrics if m.key == key), None)
    own = catalogue("report", lang)["f_beta"]
    texts = catalogue("explain", lang).get(key, own)
    return Entry(
        key,
        label(key),
        short_label(key),
        texts["meaning"],
        texts["prefer"],
        texts.get("misleads", ""),
        _other_names(key),
        spell(metric) if metric else texts["formula"],
        metric,
    )
