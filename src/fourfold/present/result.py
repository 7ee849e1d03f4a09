"""What ``evaluate`` returns."""

import io
import reprlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from copy import deepcopy
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from fourfold.analysis.coarse import with_coarse_scores
from fourfold.analysis.comparing.baseline import Baseline
from fourfold.analysis.gate import estimate_of, failures, unchecked
from fourfold.analysis.groups.pooling import with_small_groups_pooled
from fourfold.analysis.options import Options, find_model
from fourfold.analysis.results import Comparison, Data, Estimate, Evaluation, Model, Note
from fourfold.analysis.true_prevalence import checked_verdicts, true_prevalence
from fourfold.analysis.wording import worded_model, worded_notes
from fourfold.inputs.options import PathName
from fourfold.language import InputError, Listing, Option, speaking
from fourfold.language.voice import current_terms
from fourfold.present.document import Section
from fourfold.present.formats import check_outputs, file_content
from fourfold.present.lacking import is_from_earlier_version
from fourfold.present.records.encoding import Record
from fourfold.present.records.evaluation import write_evaluation
from fourfold.present.records.flat import flattened
from fourfold.present.records.json_text import write_json
from fourfold.present.saving import replacing
from fourfold.present.shown import as_shown
from fourfold.present.summary.screen import sections
from fourfold.stats.conditions import parse_all
from fourfold.stats.registry import find_metric, no_such_metric
from fourfold.threads import lazy

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.axes import Axes
    from rich.console import RenderableType


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """Every model's metrics with their intervals, the comparisons and the notes.

    It is a view of an evaluation in one language and vocabulary. It prints as one screen, and shows
    as tables in a notebook. In memory, or pickled, it holds scores with their labels. What ``save``
    and ``to_dict`` give is coarser.
    """

    evaluation: Evaluation
    lang: str
    saved: Record | None = None  # what the file held, if this was loaded
    terms: str = field(default_factory=current_terms)

    def _speaking(self) -> AbstractContextManager[str]:
        return speaking(self.lang, self.terms)

    @property
    def data(self) -> Data:
        return self.evaluation.data

    @property
    def options(self) -> Options:
        return self.evaluation.options

    @lazy
    def models(self) -> tuple[Model, ...]:
        with self._speaking():
            return tuple(worded_model(model, self.lang) for model in self.evaluation.models)

    @lazy
    def comparisons(self) -> tuple[Comparison, ...]:
        with self._speaking():
            return tuple(
                replace(comparison, difference=comparison.difference.worded(self.lang))
                for comparison in self.evaluation.comparisons
            )

    @property
    def baseline(self) -> Baseline | None:
        """The model that the others are compared with, and every difference from it."""
        return self.evaluation.baseline

    @property
    def conclusions(self) -> tuple[str, ...]:
        with self._speaking():
            return tuple(conclusion.text() for conclusion in as_shown(self.evaluation).conclusions)

    @property
    def notes(self) -> tuple[Note, ...]:
        with self._speaking():
            return tuple(worded_notes(as_shown(self.evaluation), self.lang))

    def model(self, name: str | None = None) -> Model:
        """One model's results. The name may be left out if there is only one."""
        return self.models[self._place_of(name)]

    def _place_of(self, name: str | None) -> int:
        names = [model.name for model in self.evaluation.models]
        with self._speaking():
            if name is None and len(names) > 1:
                raise InputError("input.which_model", models=Listing(names), option=Option("model"))
            return 0 if name is None else names.index(find_model(name, names, "model"))

    def metric(self, name: str, model: str | None = None) -> Estimate:
        """A metric, by any of its names: its value, its interval and that interval's method."""
        found = self.model(model)
        with self._speaking():
            if name in found.metrics:
                return found.metrics[name]
            metric = find_metric(name)
            if (estimate := estimate_of(found, metric)) is None:
                raise no_such_metric(metric, found.name)
            return estimate.worded(self.lang)

    def true_prevalence(self, *, flagged: int, rows: int, model: str | None = None) -> Estimate:
        """The real rate of positives among ``rows`` with no labels, of which it ``flagged`` some.

        The flagged share is corrected for the model's misses and false alarms (Rogan and Gladen).
        ``rows`` includes those with an indeterminate result, which are allowed for too.
        The value is NaN, with a ``reason``, if the model may be no better than chance, or if no
        prevalence would have it flag that share.
        """
        found = self.evaluation.models[self._place_of(model)]
        with self._speaking():
            return true_prevalence(found, *checked_verdicts(flagged, rows)).worded(self.lang)

    def failures(self, conditions: str | Iterable[str]) -> list[str]:
        """A sentence for each condition, such as ``"recall.low>=0.8"``, that a model fails."""
        with self._speaking():
            return [message.text() for message in failures(self.evaluation, parse_all(conditions))]

    def unchecked(self, conditions: str | Iterable[str]) -> list[str]:
        """A sentence for the groups that a condition such as ``"recall.worst>=0.7"`` skips."""
        with self._speaking():
            return [message.text() for message in unchecked(self.evaluation, parse_all(conditions))]

    def to_dict(self, *, every_score: bool = False, flat: bool = False) -> Record:
        """Everything, at full precision, as data that strict JSON can hold.

        Unless ``every_score``, no bin or step of the scores holds fewer than five rows.
        ``flat`` gives only the finite numbers, under names such as ``"new/roc_auc/low"``.
        """
        with self._speaking():
            record = self._record(every_score)
            for model in record["models"]:
                model["groups"] = list(model["groups"])
        return flattened(record) if flat else record

    def _record(self, every_score: bool) -> Record:
        # A loaded result keeps its file's own words, and keys that this version does not know.
        if (saved := self.saved) and (
            is_from_earlier_version(self.evaluation)
            or (
                (saved["lang"], saved.get("terms", "ml")) == (self.lang, self.terms)
                and (every_score or not saved["every_score"])
            )
        ):
            return deepcopy(saved)
        evaluation = self.evaluation if every_score else with_coarse_scores(self.evaluation)
        return write_evaluation(evaluation)

    def to_json(self, *, ascii_only: bool = False, every_score: bool = False) -> str:
        text = io.StringIO()
        self.write_json(text.write, ascii_only=ascii_only, every_score=every_score)
        return text.getvalue()

    def write_json(
        self, write: Callable[[str], object], *, ascii_only: bool = False, every_score: bool = False
    ) -> None:
        """Give ``write`` the text of ``to_json`` in pieces, so that many groups take no memory."""
        with self._speaking():
            write_json(self._record(every_score), ascii_only, write)

    def to_frame(self, *, between_groups: bool = False) -> "pl.DataFrame":
        """A Polars table with one row for each model, group and metric.

        With ``between_groups`` it has each breakdown's mean, SD, largest gap and test instead.
        """
        from fourfold.present.frame import as_frame, between_groups_frame

        return (between_groups_frame if between_groups else as_frame)(self.evaluation)

    def to_text(self, *, all_metrics: bool = False) -> str:
        """What ``print`` shows. With ``all_metrics``, also the rest."""
        from fourfold.present.console import plain_text

        return plain_text(self.for_terminal(all_metrics=all_metrics))

    def for_terminal(self, *, all_metrics: bool = False) -> "RenderableType":
        from fourfold.present.renderers import terminal

        return terminal.render(self._sections(all_metrics))

    def _sections(self, everything: bool) -> list[Section]:
        with self._speaking():
            return sections(as_shown(self.evaluation), everything=everything)

    def save(
        self,
        path: PathName,
        *,
        every_score: bool = False,
        monochrome: bool = False,
        rename: Mapping[str, str] | None = None,
        roc_band: bool | None = None,
    ) -> Path:
        """Write the report (.html), the data (.json), tables (.md) or a paper's (.xlsx, .docx).

        The file appears whole or not at all, and never replaces a file that was read.
        Unless ``every_score``, no bin or step of the scores holds fewer than five rows, and the
        files other than JSON pool the groups that do. The other options are those of ``plot``,
        for the figure in a Word file.
        """
        from fourfold.present.figures.style import FigureStyle

        figure = FigureStyle(title=False, monochrome=monochrome, rename=rename, roc_band=roc_band)
        with self._speaking():
            check_outputs(report=path)
            kind = Path(path).suffix.lower()
            with replacing(path, self.data.paths) as file:
                if kind == ".json":  # which escapes whatever UTF-8 cannot hold
                    self.write_json(lambda text: file.write(text.encode()), every_score=every_score)
                    file.write(b"\n")
                else:
                    file.write(file_content(kind, self.to_send(every_score), figure))
        return Path(path)

    def to_send(self, every_score: bool) -> Evaluation:
        """The evaluation as pages and figures show it."""
        evaluation = self.evaluation
        if not every_score:
            evaluation = with_small_groups_pooled(with_coarse_scores(evaluation))
        with self._speaking():
            return as_shown(evaluation)

    def plot(
        self,
        kind: str = "roc",
        ax: "Axes | None" = None,
        *,
        model: str | None = None,
        title: bool = True,
        monochrome: bool = False,
        rename: Mapping[str, str] | None = None,
        roc_band: bool | None = None,
    ) -> "Axes":
        """Draw a chart on ``ax`` or on a new figure.

        ``rename`` maps models to what the figure calls them. The ROC curves have a confidence band
        if there are one or two, unless ``roc_band`` says otherwise.
        """
        from fourfold.present.figures.drawing import plot
        from fourfold.present.figures.style import FigureStyle

        style = FigureStyle(title=title, monochrome=monochrome, rename=rename, roc_band=roc_band)
        with self._speaking():
            chosen = None if model is None else self.evaluation.models[self._place_of(model)]
            return plot(self.evaluation, kind, ax, chosen, style)

    def save_figures(
        self,
        folder: PathName,
        *,
        figure_format: str = "png",
        every_score: bool = False,
        title: bool = True,
        monochrome: bool = False,
        rename: Mapping[str, str] | None = None,
        roc_band: bool | None = None,
    ) -> list[Path]:
        """Save every chart that applies, as PNG, SVG, PDF or TIFF.

        ``every_score`` is as in ``save``, and the other options are those of ``plot``.
        """
        from fourfold.present.figures.drawing import save_figures
        from fourfold.present.figures.style import FigureStyle

        style = FigureStyle(title=title, monochrome=monochrome, rename=rename, roc_band=roc_band)
        with self._speaking():
            check_outputs(figure_format=figure_format)
            return save_figures(self.to_send(every_score), Path(folder), figure_format, style)

    def __str__(self) -> str:
        return self.to_text()

    def __repr__(self) -> str:
        names = reprlib.repr([model.name for model in self.evaluation.models])
        return f"<Result of {names}: print() shows it>"

    def _repr_html_(self) -> str:
        from fourfold.present.renderers import html

        return html.render(self._sections(everything=False), self.lang)
