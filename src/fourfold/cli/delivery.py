"""What the command does with a result: files, the screen and the exit status."""

import signal
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fourfold.cli.named import new_names_in, verdicts_in
from fourfold.cli.shared import discard_output, needs_ascii
from fourfold.language import InputError, Option, Quoted, say

if TYPE_CHECKING:
    from fourfold.present.result import Result


@dataclass(frozen=True, kw_only=True)
class Delivery:
    everything: bool = False
    as_json: bool = False
    report: Sequence[Path] | None = None
    figures: Path | None = None
    figure_format: str = "png"
    no_title: bool = False
    monochrome: bool = False
    rename: Sequence[str] | None = None
    roc_band: bool | None = None
    every_score: bool = False
    fail_unless: Sequence[str] | None = None
    flagged: Sequence[str] | None = None

    @classmethod
    def taken_from(cls, arguments: Mapping[str, Any]) -> "tuple[Delivery, dict[str, Any]]":
        """From a command's arguments, by name. The others gain the metrics that it needs."""
        rest = dict(arguments)
        delivery = cls(**{f.name: rest.pop(f.name) for f in fields(cls) if f.name in rest})
        rest["metrics"] = [*rest.get("metrics", ()), *delivery.metrics_to_add()]
        return delivery, rest

    def metrics_to_add(self) -> list[str]:
        """Those in the conditions that must be asked for, as any with .diff or .worst may."""
        from fourfold.analysis.gate import is_on_request
        from fourfold.stats.conditions import parse_all

        conditions = parse_all(self.fail_unless or ())
        return [c.metric.key for c in conditions if is_on_request(c.metric) or c.scope]

    def run(self, evaluate: Callable[[], "Result"]) -> None:
        """Write every file or none. A failed condition is a result, and keeps its files."""
        from fourfold.analysis.true_prevalence import with_true_prevalence
        from fourfold.present.saving import together
        from fourfold.stats.conditions import parse_all

        self._check()
        verdicts = verdicts_in(self.flagged or ())
        with together():
            result = evaluate()
            if verdicts:
                result = replace(
                    result, evaluation=with_true_prevalence(result.evaluation, verdicts)
                )
            failures = result.failures(self.fail_unless or ())
            written = self._save(result)
            self._print(result)
        for line in [*written, *result.unchecked(self.fail_unless or ()), *failures]:
            click.echo(line, err=True)
        if failures:
            sys.exit(1)
        for condition in parse_all(self.fail_unless or ()):
            click.echo(say("cli.passed", condition=str(condition)), err=True)

    def _check(self) -> None:
        """A mistake here should not wait for a long read."""
        from fourfold.present.formats import check_outputs
        from fourfold.present.saving import check_destination
        from fourfold.stats.conditions import parse_all

        parse_all(self.fail_unless or ())
        check_outputs(figure_format=self.figure_format)
        for path in self.report or ():
            check_outputs(report=path)
            check_destination(path)
        if self.figures is not None:
            from fourfold.present.figures.drawing import check_figures

            check_figures(self.figures, self.figure_format)
            return
        if any(path.suffix.lower() == ".docx" for path in self.report or ()):
            return  # it has a figure too
        for name in ("no_title", "monochrome", "rename", "roc_band"):
            if getattr(self, name):
                raise InputError("choice.needs", a=Option(name), b=Option("figures"))

    def _save(self, result: "Result") -> list[str]:
        written = []
        rename = new_names_in(self.rename or (), [model.name for model in result.models])
        for path in self.report or ():
            result.save(
                path,
                every_score=self.every_score,
                monochrome=self.monochrome,
                rename=rename,
                roc_band=self.roc_band,
            )
            written.append(say("cli.wrote", path=str(path.expanduser().resolve())))
        if self.figures is not None:
            saved = result.save_figures(
                self.figures,
                figure_format=self.figure_format,
                every_score=self.every_score,
                title=not self.no_title,
                monochrome=self.monochrome,
                rename=rename,
                roc_band=self.roc_band,
            )
            written.append(say("cli.wrote_figures", count=len(saved), path=Quoted(self.figures)))
        return written

    def _print(self, result: "Result") -> None:
        from fourfold.present.console import console

        if self.as_json:
            with _until_reader_stops():
                write, ascii_only = partial(click.echo, nl=False), needs_ascii()
                result.write_json(write, ascii_only=ascii_only, every_score=self.every_score)
                click.echo()
        elif sys.stdout.isatty():
            console().print(result.for_terminal(all_metrics=self.everything))
        else:
            with _until_reader_stops():
                click.echo(result.to_text(all_metrics=self.everything))


@contextmanager
def _until_reader_stops() -> Iterator[None]:
    """A reader that stops early, as ``head`` does, is no reason to lose the files."""
    if hasattr(signal, "SIGPIPE"):
        signal.signal(signal.SIGPIPE, signal.SIG_IGN)
    try:
        yield
    except BrokenPipeError:
        discard_output()
