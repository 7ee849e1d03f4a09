"""What ``sample_size`` returns."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

from fourfold.language import say, speaking
from fourfold.language.voice import current_terms
from fourfold.planning import wording
from fourfold.planning.pilot import Pilot
from fourfold.planning.request import Request
from fourfold.planning.search import expected_limits, power_of, subjects_needed
from fourfold.planning.textbook import textbook
from fourfold.present.console import plain_text
from fourfold.present.document import Section
from fourfold.present.renderers import terminal

if TYPE_CHECKING:
    from rich.console import RenderableType

_SCHEMA = 1


def _up(amount: float) -> int:
    """Rounded up, though not for the last digit of a quotient such as 196 / 0.2."""
    return math.ceil(amount - 1e-12 * abs(amount) - 1e-9)


@dataclass(frozen=True, kw_only=True, repr=False)
class SampleSize:
    """A plan. It prints its reasoning.

    Its counts are what to enrol: in all the ``groups`` together, with those who will drop out, and
    with a pilot's. ``positives`` and ``negatives`` are the rows to expect of each class.
    """

    request: Request
    lang: str
    terms: str
    subjects: int  # the same as the rows, unless there are clusters
    analysed_subjects: int  # those that have to remain
    power: float  # the chance of meeting the aim, with those
    interval: tuple[float, float] | None  # at the expected value, for one model
    textbook_subjects: int
    textbook_source: str
    pilot_rows: int | None = None
    more_subjects: int | None = None  # to enrol beyond the pilot's

    @classmethod
    def of(cls, request: Request, pilot: Pilot | None, lang: str) -> "SampleSize":
        needed, usual = subjects_needed(request), textbook(request)
        staying, groups = 1 - request.dropout, request.groups
        subjects, more = groups * _up(needed / staying), None
        if pilot:  # nobody drops out of the rows that are already there
            lacking = [max(_up(needed - held), 0) for held in pilot.subjects_held(request)]
            more = sum(_up(count / staying) for count in lacking)
            subjects = groups * needed - sum(lacking) + more
        limits = expected_limits(request, needed) if request.against is None else None
        return cls(
            request=request,
            lang=lang,
            terms=current_terms(),
            subjects=subjects,
            analysed_subjects=groups * needed,
            power=power_of(request, needed),
            interval=limits and (float(limits.low), float(limits.high)),
            textbook_subjects=groups * _up(_up(usual.subjects) / staying),
            textbook_source=say(f"plan.source.{usual.source}", lang),
            pilot_rows=pilot.rows if pilot else None,
            more_subjects=more,
        )

    def _rows_of(self, subjects: int) -> int:
        return _up(subjects * self.request.size)

    @property
    def rows(self) -> int:
        return self._rows_of(self.subjects)

    @property
    def positives(self) -> int:
        return round(self.rows * self.request.classes.positives)

    @property
    def negatives(self) -> int:
        return self.rows - self.positives

    @property
    def groups(self) -> int:
        """Two where each of two models has its own rows. They are of equal size."""
        return self.request.groups

    @property
    def analysed_rows(self) -> int:
        return self._rows_of(self.analysed_subjects)

    @property
    def more_rows(self) -> int | None:
        return None if self.more_subjects is None else self._rows_of(self.more_subjects)

    @property
    def textbook_rows(self) -> int:
        return self._rows_of(self.textbook_subjects)

    @property
    def method(self) -> str:
        """The interval or test that is planned for, by its name in a result."""
        return wording.method_of(self.request) + ("+clusters" if self._is_corrected else "")

    @property
    def _is_corrected(self) -> bool:
        return bool(self.request.clusters) and wording.method_of(self.request) != "obuchowski"

    @property
    def protocol(self) -> str:
        """The paragraph for a study protocol."""
        with speaking(self.lang, self.terms):
            return wording.protocol(self)

    def to_dict(self) -> dict[str, object]:
        """Everything, as JSON's types."""
        request, clusters = self.request, self.request.clusters
        asked = "metric value within above against margin correlation power prevalence dropout"
        found = (
            "rows positives negatives subjects groups analysed_rows analysed_subjects pilot_rows"
            " more_rows more_subjects power method"
        )
        return {
            "schema": _SCHEMA,
            **{name: getattr(self, name) for name in found.split()},
            "interval": self.interval and dict(zip(("low", "high"), self.interval, strict=True)),
            "textbook": {
                "rows": self.textbook_rows,
                "subjects": self.textbook_subjects,
                "source": self.textbook_source,
            },
            "assumed": {
                **{name: getattr(request, name) for name in asked.split()},
                "spread": request.spread if request.is_auc else None,
                "confidence": request.methods.confidence,
                "cluster_size": clusters and clusters.size,
                "cluster_correlation": clusters and clusters.correlation,
                "design_effect": clusters and clusters.effect,
            },
            "protocol": self.protocol,
        }

    def _sections(self) -> list[Section]:
        with speaking(self.lang, self.terms):
            return wording.sections(self)

    def __rich__(self) -> "RenderableType":
        return terminal.render(self._sections())

    def __str__(self) -> str:
        return plain_text(self)

    __repr__ = __str__

    def _repr_html_(self) -> str:
        from fourfold.present.renderers import html  # slow to import

        return html.render(self._sections(), self.lang)
