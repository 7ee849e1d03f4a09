"""What the user asks of a figure, and the charts as they then are."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from fourfold.analysis.options import find_model
from fourfold.analysis.results import Evaluation, Model
from fourfold.language import InputError, Listing, Message, Option, Placeholder, Quoted
from fourfold.language.shortening import short_names
from fourfold.present.charts import OF_SEVERAL, charts_of, journal, overlaid
from fourfold.present.charts.shapes import CELL_COLOURS, CELL_INKS, LOOKS, Chart

_LONGEST_NAME = 100  # a figure has room to break a name into lines
# Chosen, because colours of equal brightness would all turn into one grey.
_GREYS = {
    **{look["colour"]: ("#000000", "#595959")[place % 2] for place, look in enumerate(LOOKS)},
    CELL_COLOURS["tp"]: "#333333",
    CELL_COLOURS["fp"]: "#707070",
    CELL_COLOURS["fn"]: "#adadad",
    CELL_COLOURS["tn"]: "#dedede",
    CELL_INKS["fn"]: "#000000",
}


@dataclass(frozen=True, kw_only=True)
class FigureStyle:
    title: bool = True
    monochrome: bool = False
    rename: Mapping[str, str] | None = None  # what to call these models
    roc_band: bool | None = None  # None draws it for one or two curves

    def colour(self, colour: str) -> str:
        """The colour that is drawn in place of this one."""
        if not self.monochrome:
            return colour
        return _GREYS.get(colour) or "#" + f"{round(sum(bytes.fromhex(colour[1:])) / 3):02x}" * 3

    def charts(self, evaluation: Evaluation, kind: str, model: Model | None) -> list[Chart]:
        place = None if model is None else evaluation.models.index(model)
        evaluation = self._renamed(evaluation)
        models = overlaid(evaluation, len(LOOKS)) if place is None else [evaluation.models[place]]
        charts = charts_of(evaluation, kind, models=models)
        if kind in ("roc", "pr"):
            charts = [journal.with_thresholds(chart, models) for chart in charts]
        if kind == "roc":
            charts = [journal.with_roc_bands(c, evaluation, models, self.roc_band) for c in charts]
        if kind in OF_SEVERAL and model is None and len(models) < (count := len(evaluation.models)):
            note = Message("figures.best_of", shown=len(models), count=count)
            charts = [replace(chart, notes=[*chart.notes, note]) for chart in charts]
        return charts

    def _renamed(self, evaluation: Evaluation) -> Evaluation:
        names, given = [model.name for model in evaluation.models], self.rename or {}
        if not isinstance(given, Mapping) or not all(str(new).strip() for new in given.values()):
            raise InputError("figures.rename_shape", example=EXAMPLE_OF_RENAMING)
        changed = {find_model(old, names, "rename"): str(new) for old, new in given.items()}
        shown = [changed.get(name, name) for name in names]
        for new in shown:
            if shown.count(new) > 1:
                alike = Listing([old for old in names if changed.get(old, old) == new])
                details = {"option": Option("rename"), "models": alike, "name": Quoted(new)}
                raise InputError("figures.same_name", **details)
        pairs = zip(evaluation.models, short_names(shown, _LONGEST_NAME), strict=True)
        return replace(evaluation, models=tuple(replace(m, name=n) for m, n in pairs))


class _OldAndNew(Placeholder):
    """In Python, and on the command line."""

    def __repr__(self) -> str:
        return "{OLD: NEW}"

    def __str__(self) -> str:
        return "OLD=NEW"


EXAMPLE_OF_RENAMING = Option("rename", _OldAndNew(""))
