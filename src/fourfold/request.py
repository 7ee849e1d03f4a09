"""Another result, or its file, as an argument: for its thresholds, or as the ``baseline``."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from fourfold.analysis.comparing.against_baseline import with_named_baseline
from fourfold.analysis.comparing.saved_baseline import (
    SavedBaseline,
    check_labels,
    with_saved_baseline,
)
from fourfold.analysis.options import IfPresent, Options, find_model
from fourfold.analysis.results import Evaluation, Model, Threshold
from fourfold.analysis.thresholds.origins import GivenThresholds, with_origin, with_plain_thresholds
from fourfold.inputs.options import PathName
from fourfold.language import InputError, Listing, Option, Placeholder, Quoted
from fourfold.language.voice import current_language
from fourfold.present.result import Result
from fourfold.stats.resampling.optimism import Optimism

# A result or its file, perhaps with the name of one of its models.
GivenResult: TypeAlias = PathName | Result | tuple[PathName | Result, str]

_FILE_AND_MODEL = re.compile(r"(.+?\.json)(?::(.+))?", re.IGNORECASE | re.DOTALL)


class _Earlier(NamedTuple):
    result: Result
    wanted: str | None  # the name of one of its models

    def model(self, among: Sequence[Model], option: str, namesake: object = None) -> Model:
        """The one that is named, or the only one, or else the namesake."""
        models = {model.name: model for model in among}
        if self.wanted is not None:
            return models[find_model(self.wanted, list(models), option)]
        if len(among) == 1:
            return among[0]
        if isinstance(namesake, str) and namesake in models:
            return models[namesake]
        example = "FILE.json:NAME" if self.result.saved else Placeholder("(result, NAME)")
        details = {"option": Option(option), "example": Option(option, example)}
        raise InputError("saved.which_model", models=Listing(list(models)), **details)

    @property
    def scored(self) -> list[Model]:
        if scored := [model for model in self.result.evaluation.models if model.threshold]:
            return scored
        raise InputError("saved.no_threshold")

    def threshold(self, model: Model) -> Threshold:
        """The model's threshold, as ``choose_threshold`` gave it on the rows that chose it."""
        threshold, derivation = model.threshold, model.derivation
        assert threshold
        if derivation is None:
            return with_origin(replace(threshold, metrics=model.metrics), self.result.options)
        return replace(
            threshold,
            confusion=derivation.confusion,
            metrics=derivation.metrics,
            required=tuple(one.condition for one in derivation.requirements),
            optimism=Optimism(),  # it came from data, though by how much it flatters was not saved
        )


def names_a_file(text: str) -> bool:
    """Whether this, as a threshold or a baseline, would be taken for the path of a saved result."""
    return bool(_FILE_AND_MODEL.fullmatch(text))


def _earlier(given: object) -> _Earlier | None:
    """The result that an argument stands for, if it stands for one."""
    source, wanted = given if isinstance(given, tuple) and len(given) == 2 else (given, None)
    if isinstance(given, str):
        if not (file := _FILE_AND_MODEL.fullmatch(given)):
            return None
        source, wanted = file.groups()
    if isinstance(source, str | os.PathLike):
        from fourfold.present.records.loading import load

        source = load(source, lang=current_language())
    return _Earlier(source, wanted) if isinstance(source, Result) else None


class Request:
    """A function's arguments, with the results that they refer to.

    The models' names are known only once the rows are read, so ``settle`` completes it then.
    """

    def __init__(self, arguments: Mapping[str, Any]) -> None:
        self._arguments, given = arguments, arguments["threshold"]
        self._results: list[Result] = []  # those that gave a threshold
        self._saved: SavedBaseline | None = None
        self.thresholds: GivenThresholds
        if isinstance(given, Mapping):
            self.thresholds = {name: self._resolved(one, name) for name, one in given.items()}
        else:
            self.thresholds = self._resolved(given, None)
        self.options = self._options()

    def _options(self, **changed: object) -> Options:
        arguments = {**self._arguments, "threshold": self.thresholds, **changed}
        return Options.of(with_plain_thresholds(arguments))

    @property
    def for_reading(self) -> Options:
        """Beside another result, ``independent`` speaks of the two samples, and not of the rows.

        So an id that repeats still counts, unless that result's rows were declared independent too.
        """
        given, cluster = self._arguments["baseline"], self._arguments.get("cluster")
        file = _FILE_AND_MODEL.fullmatch(given) if isinstance(given, str) else None
        if not self.options.independent or (file and not Path(file[1]).expanduser().is_file()):
            return self.options  # such a name may be a model's
        if (earlier := _earlier(given)) is None:
            return self.options
        other = earlier.result.evaluation
        of_rows = other.options.independent and not (other.baseline and other.baseline.is_saved)
        return replace(self.options, independent=of_rows and cluster is None)

    def _resolved(self, given: object, name: object) -> Any:
        """What was given for this model or for all, with a result's thresholds in its place."""
        if (earlier := _earlier(given)) is None:
            return given
        self._results.append(earlier.result)
        scored = earlier.scored
        if name is None and earlier.wanted is None and len(scored) > 1:
            return {IfPresent(model.name): earlier.threshold(model) for model in scored}
        return earlier.threshold(earlier.model(scored, "threshold", name))

    def settle(self, scores: Sequence[str], names: Sequence[str]) -> None:
        """Match the thresholds to these scores, and find the baseline among all the models."""
        thresholds, baseline = self.thresholds, self._arguments["baseline"]
        if isinstance(thresholds, dict) and any(isinstance(n, IfPresent) for n in thresholds):
            if others := [name for name in scores if name not in thresholds]:
                saved = Listing(list(thresholds))
                raise InputError("saved.which_threshold", names=Listing(others), saved=saved)
            self.thresholds = {name: thresholds[name] for name in scores}
        if baseline is not None or self._results:
            self.options = self._options(baseline=self._baseline(baseline, names))

    def _baseline(self, given: object, names: Sequence[str]) -> str | None:
        """Its name among the models, or for another result's a name that none of them has."""
        if given is None:
            return None
        earlier = None if isinstance(given, str) and given in names else _earlier(given)
        if earlier is None:
            return _named(given, names)
        result, only = earlier.result, names[0] if len(names) == 1 else None
        model = earlier.model(result.evaluation.models, "baseline", only)
        model = replace(model, name=_apart(model.name, names))
        file = result.data.paths[0].name if result.saved else None
        self._saved = SavedBaseline(result.evaluation, model, file)
        return _apart(file or model.name, names)

    def with_baseline(self, evaluation: Evaluation) -> Evaluation:
        """With its differences from the baseline. The other results' files are inputs too."""
        earlier = [result.evaluation for result in self._results]
        earlier += [self._saved.evaluation] if self._saved else []
        for other in earlier:
            check_labels(evaluation.data.pos_label, other.data.pos_label)
            data = replace(evaluation.data, paths=(*evaluation.data.paths, *other.data.paths))
            evaluation = replace(evaluation, data=data)
        if self._saved:
            return with_saved_baseline(evaluation, self._saved)
        return evaluation if self.options.baseline is None else with_named_baseline(evaluation)


def _apart(name: str, names: Sequence[str]) -> str:
    while name in names:
        name += " (baseline)"
    return name


def _named(given: object, names: Sequence[str]) -> str:
    option = Option("baseline")
    if not isinstance(given, str | int):
        raise InputError("baseline.bad_kind", option=option, kind=type(given).__name__)
    try:
        name = find_model(given, names, "baseline")
    except InputError:
        details = {"option": option, "name": Quoted(given), "models": Listing(names)}
        raise InputError("baseline.no_such_model", **details) from None
    if len(names) == 1:
        raise InputError("baseline.alone", name=Quoted(name))
    return name
